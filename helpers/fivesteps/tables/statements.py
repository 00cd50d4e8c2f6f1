"""What to show beside an answer about a table."""

from typing import Any

from fivesteps import Run
from fivesteps.tables.likeness import phrase_of, stems
from fivesteps.tables.wording import GIVE_ALL


def statements(run: Run) -> list[str]:
    """What each call computed, and a caution if none met the whole question. None is the model's wording."""
    results = [each.value for each in run.results if each.ok and each.call.name == "aggregate"]
    lines = [f"Computed: {result['computed']}." for result in results if "computed" in result]
    if results and all("caution" in result for result in results):
        lines.append(f"Caution: {results[-1]['caution']}")
    if results and run.answer and all(_names_no_group(run.answer, result) for result in results):
        lines.append("Caution: the result has a figure for each group, and the answer names none of them.")
    elif results and run.answer and all(_drops_a_group(run.answer, result) for result in results):
        lines.append("Caution: the result has a figure for each group, and the answer leaves some out.")
    has_other_sources = run.previous is not None or any(each.ok for each in run.results)
    if not results and has_other_sources and any(map(str.isdigit, run.answer or "")):
        lines.append("Caution: no figure was computed for this question.")
    return lines


def _names_no_group(answer: str, result: dict[str, Any]) -> bool:
    """A small model may give one group's figure as that of all. Periods have too many wordings to tell."""
    worded = _group_names(result)
    together = next(iter(result.get("together", {}).values()), None)
    gives_the_whole = together is not None and str(together).partition(".")[0] in answer.replace(",", "")
    return len(worded) > 1 and not gives_the_whole and not any(_is_in(answer, name) for name in worded)


def _drops_a_group(answer: str, result: dict[str, Any]) -> bool:
    wants_all = str(result.get("note")).startswith(GIVE_ALL)
    return wants_all and not all(_is_in(answer, name) for name in _group_names(result))


def _group_names(result: dict[str, Any]) -> list[str]:
    names = [next(iter(row.values())) for row in result.get("rows", ())]
    return [phrase_of(name) for name in names if isinstance(name, str) and not name[:1].isdigit()]


def _is_in(answer: str, name: str) -> bool:
    """In any form, so that "factories" names Factory."""
    return name in phrase_of(answer) or stems(name) <= stems(answer)
