"""What the checks of lessons 01 to 04 share: generated turns, and ways to judge what is sent after them."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any
from unittest.mock import patch

from fivesteps.conversation import Json
from fivesteps.course.exercises import Trial, attempt, draws
from fivesteps.course.exercises.learners_code import variables
from fivesteps.practice import call, script, turn
from fivesteps.practice.scripts import Script
from fivesteps.providers.errors import status_and_message
from fivesteps.tools import ToolError

CITIES = ("Bucharest", "Cluj", "Iasi", "Brasov", "Sibiu", "Oradea")
ABROAD = ("Paris", "Vienna", "Sofia")
PRODUCTS = ("kettle", "lamp", "mug", "blanket", "teapot", "towel")

# Each turn's calls, and what the model puts before them.
_SHAPES = [
    (["revenue", "failure", "stock"], ["thinking", "a remark"]),
    (["revenue"], []),
    (["failure", "revenue"], ["a remark"]),
    (["stock", "revenue", "revenue", "failure"], ["thinking"]),
]


@dataclass(frozen=True)
class Wanted:
    """A call of the model's, and what its function gives."""

    name: str
    arguments: Json
    returns: Json | None = None
    error: str = ""

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(repr, self.arguments.values()))})"


class Walk:
    """A turn with calls, played by a script, and stand-ins for the functions that it calls."""

    def __init__(self, random: Random, kinds: list[str], opening: list[str]) -> None:
        cities = random.sample(CITIES, len(kinds))
        self.wanted = [_wanted(random, kind, city) for kind, city in zip(kinds, cities, strict=True)]
        self.thinks = "thinking" in opening
        self.ran: list[Wanted] = []
        self.functions = {"revenue": self.revenue, "stock": self.stock}
        self.description = f"a turn that holds {', '.join([*opening, *map(str, self.wanted)])}"

        remarks = ["Let me look."] if "a remark" in opening else []
        thinking = "I need some figures." if self.thinks else ""
        calls = [call(each.name, **each.arguments) for each in self.wanted]
        self.practice = script(turn(*remarks, *calls, thinking=thinking), "Done.", repeat=True)

    def attempt(self, answer: Any, *arguments: Any) -> Trial:
        """The lesson's own `result_for` reads the global `functions`, so that holds the stand-ins too."""
        hints = {ToolError: "Catch it, and make its message the result of that call."}
        with patch.dict(variables().get("functions", {}), self.functions):
            return attempt(answer, *arguments, self.functions, tried=self.description, hints=hints)

    def expect_results(self, trial: Trial, sent: list[Any]) -> None:
        """`sent` is the content of each call's result, or None where it has none."""
        for wanted, content in zip(self.wanted, sent, strict=True):
            trial.expect(content is not None, "a result for every call", got=f"no result for {wanted}")
            if wanted.returns:
                whole = all(str(value) in str(content) for value in wanted.returns.values())
                expected = f"the result of {wanted} to hold what the function returned, {wanted.returns}"
                trial.expect(whole, expected, got=content)
            else:
                expected = f"the result of {wanted} to hold the message of its ToolError, {wanted.error!r}"
                trial.expect(wanted.error in str(content), expected, got=content)
            times = self.ran.count(wanted)
            trial.expect(times == 1, "each call to run once", got=f"{wanted} ran {times} times")

    def expect_flags(self, trial: Trial, results: list[Json]) -> None:
        for wanted, result in zip(self.wanted, results, strict=True):
            if wanted.error:
                expected = f'"is_error": True on the result of {wanted}, which raised ToolError'
                trial.expect(result.get("is_error") is True, expected, got=result)
            else:
                expected = f"no is_error flag on the result of {wanted}, which worked"
                trial.expect(not result.get("is_error"), expected, got=result)

    def revenue(self, city: str, month: str) -> Json:
        return self._run("revenue", {"city": city, "month": month})

    def stock(self, product: str) -> Json:
        return self._run("stock", {"product": product})

    def _run(self, name: str, arguments: Json) -> Json:
        for wanted in self.wanted:
            if (wanted.name, wanted.arguments) == (name, arguments):
                self.ran.append(wanted)
                if wanted.returns is None:
                    raise ToolError(wanted.error)
                return dict(wanted.returns)
        raise ValueError(f"The model did not ask for {name} with {arguments}.")


def walks() -> Iterator[Walk]:
    for random, (kinds, opening) in zip(draws(len(_SHAPES)), _SHAPES, strict=True):
        yield Walk(random, kinds, opening)


def _wanted(random: Random, kind: str, city: str) -> Wanted:
    month = f"2026-{random.randint(1, 5):02}"
    if kind == "failure":
        city = random.choice(ABROAD)
        return Wanted("revenue", {"city": city, "month": month}, error=f"We do not sell in {city}.")
    if kind == "stock":
        arguments = {"product": random.choice(PRODUCTS)}
        return Wanted("stock", arguments, arguments | {"left": random.randint(100, 999)})
    arguments = {"city": city, "month": month}
    return Wanted("revenue", arguments, arguments | {"revenue_lei": f"{random.uniform(1e3, 9e4):,.2f}"})


def send(trial: Trial, practice: Script, request: Callable[[], object]) -> tuple[Json, str]:
    """The wire JSON of a request that holds the answer's value, and the API's refusal, if any."""
    before = len(practice.requests)
    error = attempt(request, may_raise=Exception).error
    refusal = status_and_message(error)[1] if error else ""
    trial.expect(len(practice.requests) > before, "items in this API's format, which its SDK can send")
    return practice.requests[-1], refusal


def expect_accepted(trial: Trial, refusal: str) -> None:
    trial.expect(not refusal, "a request that the API accepts", got=f"HTTP 400: {refusal}")


def results_after(trial: Trial, sent: list[Any], history: Sequence[Json], said: list[Json]) -> list[Json]:
    """What follows the history and the model's turn in a flat list of items, as on Responses."""
    flat = all(isinstance(item, dict) for item in sent)
    trial.expect(flat, "a flat list of items", hint="Unpack each list into the new one, with *.")
    kinds = ", ".join(str(item.get("type") or item.get("role")) for item in sent)
    start, end = len(history), len(history) + len(said)
    expected = f"a list that starts with the whole history, which has {len(history)} items"
    trial.expect(sent[:start] == list(history), expected, got=f"[{kinds}]")
    trial.expect(
        _without_nulls(sent[start:end]) == _without_nulls(said),
        f"after the history, the whole turn untouched: {', '.join(item['type'] for item in said)}",
        got=f"after the history: [{', '.join(kinds.split(', ')[start:])}]",
        hint="Send back every item of the turn as it came, and only then the results.",
    )
    return sent[end:]


def tied_to(trial: Trial, ids: list[str], results: list[Json], kind: str, key: str) -> list[Json]:
    """The result of each call in `ids`, or {} where it has none."""
    for result in results:
        trial.expect(result.get("type") == kind, f'each result to have "type": "{kind}"', got=result)
        trial.expect(result.get(key) in ids, f"each result's {key} to be one of {ids}", got=result)
    by_id = {result[key]: result for result in results}
    trial.expect(len(by_id) == len(results), "one result for each call", got=[each[key] for each in results])
    return [by_id.get(id, {}) for id in ids]


def ran_past_the_end(trial: Trial, practice: Script) -> bool:
    """If so, drop the error: it tells how to mend a script, which the learner can't see."""
    errors = [reply["error"] for reply in practice.replies if reply.get("error")]
    if not re.search(r"\bscript\b", json.dumps(errors)):
        return False
    trial.error = None
    return True


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_without_nulls(item) for item in value]
    return value
