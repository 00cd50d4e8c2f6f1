"""What the checks of lessons 06 to 09 share. Their answers are tools, which a hostile model may call."""

from collections.abc import Collection
from functools import cache
from typing import Any

from fivesteps import Tool, tool
from fivesteps.course.exercises import Trial, attempt, look_at
from fivesteps.shop import Shop


@cache
def true_shop() -> Shop:
    """The data as it was shipped. No answer gets to touch this copy."""
    return Shop()


def as_tool(answer: Any, parameters: Collection[str], hint: str = "") -> Tool:
    """The answer as a Toolbox would take it. A check can vouch only for parameters that it knows."""
    look_at(answer).expect(callable(answer), "a tool")
    found: Tool = answer
    if not isinstance(answer, Tool):
        found = attempt(tool, answer, tried="making a tool of your function").value
    offered = list(found.schema.get("properties", {}))
    look_at(offered, f"reading what a model can set in {found.name}").expect(
        set(offered) == set(parameters), f"only {' and '.join(parameters)}, as in the starter", hint=hint
    )
    return found


def sent(trial: Trial) -> str:
    """What the model would read."""
    assert trial.result is not None
    return trial.result.content
