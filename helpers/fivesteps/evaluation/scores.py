"""Score one run. Each measure points at another thing to mend."""

from dataclasses import dataclass, field
from typing import Any

from fivesteps.agent import Run
from fivesteps.conversation import Call, Json
from fivesteps.evaluation.cases import Case
from fivesteps.evaluation.figures import states, unsupported_figures

MEASURES = ("tool", "arguments", "answer", "supported")


@dataclass(frozen=True)
class Score:
    case: Case
    run: Run = field(repr=False)
    tool: bool  # it called the expected tools, and no others
    arguments: bool  # and made every expected call
    answer: bool  # its answer states every fact
    unsupported: list[str]  # figures that no result, nor the question or the instructions, holds

    @property
    def supported(self) -> bool:
        return self.run.answer is not None and not self.unsupported

    @property
    def mistake(self) -> str | None:
        """The first measure that failed. Later ones often fail because of it."""
        return next((measure for measure in MEASURES if not getattr(self, measure)), None)


def score(case: Case, run: Run) -> Score:
    """Calls count in any order and any turn, so a model may correct itself."""
    calls = [call for turn in run.turns for call in turn.calls]
    tool = {call.name for call in calls} == {expected["name"] for expected in case.calls}
    arguments = tool and all(any(_fits(call, expected) for call in calls) for expected in case.calls)
    answer = run.answer is not None and all(states(run.answer, fact) for fact in case.facts)
    sources = [run.question, run.agent.instructions or "", *(result.content for result in run.results)]
    return Score(case, run, tool, arguments, answer, unsupported_figures(run.answer or "", sources))


def _fits(call: Call, expected: Json) -> bool:
    """Arguments that the case does not name may be anything."""
    if call.name != expected["name"] or not isinstance(call.arguments, dict):
        return False
    return all(_same(call.arguments.get(name), wanted) for name, wanted in expected["arguments"].items())


def _same(given: Any, wanted: Any) -> bool:
    """Neither case nor quotes matter: "cluj" is "Cluj", and "482" is 482."""
    if isinstance(wanted, dict) and wanted.keys() == {"any_of"}:
        return any(_same(given, option) for option in wanted["any_of"])
    return bool(given == wanted) or str(given).casefold() == str(wanted).casefold()
