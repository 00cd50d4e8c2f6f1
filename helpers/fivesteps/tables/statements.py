"""What to show beside an answer about a table."""

from fivesteps import Run


def statements(run: Run) -> list[str]:
    """What each call computed, and a caution if none met the whole question. None is the model's wording."""
    results = [each.value for each in run.results if each.ok and each.call.name == "aggregate"]
    lines = [f"Computed: {result['computed']}." for result in results if "computed" in result]
    if results and all("caution" in result for result in results):
        lines.append(f"Caution: {results[-1]['caution']}")
    has_other_sources = run.previous is not None or any(each.ok for each in run.results)
    if not results and has_other_sources and any(map(str.isdigit, run.answer or "")):
        lines.append("Caution: no figure was computed for this question.")
    return lines
