"""Checks for lesson 06: errors meant for the model, results cut by rows, and runs that end badly."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from fivesteps import Agent, Tool, Toolbox, ToolError, tool
from fivesteps.conversation import Json
from fivesteps.course.checks.tool_answers import as_tool, sent
from fivesteps.course.exercises import attempt, attempt_tool, draws, exercise
from fivesteps.practice import Script, call, fail, script, turn
from fivesteps.shop import CITIES

TOWNS = ("Arad", "Bacau", "Deva", "Galati", "Pitesti", "Suceava", "Tulcea", "Zalau")
PASSWORD = "plum-jam-42"


class CourierError(Exception):
    """A kind of exception that no answer can know by name."""


@dataclass
class Couriers:
    days_to: dict[str, int]
    outage: type[Exception] | None = None

    @property
    def cities(self) -> list[str]:
        return list(self.days_to)

    def days(self, city: str) -> int:
        if self.outage:
            raise self.outage(f"login refused for shop/{PASSWORD}")
        return self.days_to[city]


@exercise(starter="07887005")
def delivery_tool(answer: Any) -> None:
    def build(couriers: Couriers) -> Tool:
        return as_tool(attempt(answer, couriers, tried="delivery_tool(couriers)").value, ["city"])

    for random in draws(2):
        couriers = Couriers({town: random.randint(1, 9) for town in random.sample(TOWNS, 6)})
        delivery_days = build(couriers)
        for town in couriers.cities[:2]:
            attempt_tool(delivery_days, {"city": town}).expect_value(couriers.days(town))
        _try_unknown_city(delivery_days, random.choice(CITIES), couriers)

    for outage in (ConnectionError, TimeoutError, IndexError, ValueError, RuntimeError, CourierError):
        _try_outage(build(Couriers({"Arad": 2}, outage)), outage)


def _try_unknown_city(delivery_days: Tool, city: str, couriers: Couriers) -> None:
    tried = f"{city!r}, which is not in couriers.cities"
    trial = attempt_tool(delivery_days, {"city": city}, tried=tried, may_raise=Exception)
    expected = f"a ToolError that lists {', '.join(couriers.cities)}"
    trial.expect(isinstance(trial.error, ToolError), expected, hint="Only a ToolError tells the model why.")
    trial.expect(
        set(couriers.cities) <= set(re.findall(r"\w+", str(trial.error))),
        expected,
        hint="Write the ToolError's text yourself, from couriers.cities.",
    )


def _try_outage(delivery_days: Tool, outage: type[Exception]) -> None:
    tried = f"'Arad', a known city, while couriers.days raises {outage.__name__}"
    trial = attempt_tool(delivery_days, {"city": "Arad"}, tried=tried, may_raise=Exception)
    expected, hint = "the exception left for the toolbox to log", "Catch only KeyError."
    trial.expect(PASSWORD not in sent(trial), expected, got="the model was sent a password", hint=hint)
    trial.expect(trial.error is not None, expected, hint=hint)
    trial.expect(not isinstance(trial.error, ToolError), expected, got="nothing was logged", hint=hint)


@exercise()
def fit_rows(answer: Any) -> None:
    for random, count in zip(draws(4), (3, 12, 1, 0), strict=True):
        rows = [{"city": random.choice(["Deva", "Drobeta-Turnu Severin", "Iasi"])} for _ in range(count)]
        sizes = [len(_with_first(kept, rows)) for kept in range(count + 1)]
        # Mistakes show where one more row only just fits, or only just does not.
        caps = {size + step for size in sizes for step in (-1, 0, 1)} | {10_000}
        for cap in sorted(caps - {sizes[0] - 1}, reverse=True):
            _try_cap(answer, rows, cap, fitting=sum(size <= cap for size in sizes) - 1)


def _with_first(count: int, rows: list[Json]) -> str:
    return json.dumps({"rows": rows[:count], "missing": len(rows) - count})


def _try_cap(answer: Any, rows: list[Json], cap: int, fitting: int) -> None:
    trial = attempt(answer, rows, cap, tried=f"{len(rows)} rows of different lengths, with a cap of {cap}")
    best = _with_first(fitting, rows)
    trial.expect(not trial.changed_input, "the caller's list left as it was", got="the list was changed")
    trial.expect(isinstance(trial.value, str), f"this text: {best}")
    trial.expect(
        len(trial.value) <= cap,
        f"{cap} characters at most",
        got=f"{len(trial.value)} characters: {trial.value}",
        hint="Measure the whole text, with its keys and its real count.",
    )
    try:
        found = json.loads(trial.value)
    except ValueError:
        trial.fail(f"valid JSON: {best}", got=trial.value, hint="Drop whole rows, and never slice the text.")
    # JSON with fewer spaces may rightly hold more rows.
    right = [json.loads(_with_first(count, rows)) for count in range(fitting, len(rows) + 1)]
    trial.expect(found in right, f"the first {fitting}, in {len(best)} characters: {best}", got=trial.value)


SORRY = "Sorry, I could not look that up."


def days(city: str) -> Json:
    """How many days a parcel takes."""
    if city not in CITIES:
        raise ToolError("Unknown city.")
    return {"days": 2, "margin_of_error": 1}


@tool(writes=True)
def book(city: str) -> str:
    """Book a courier."""
    return "Booked."


def _stories() -> Iterator[tuple[str, Script, str]]:
    """What happened, the script that makes it happen, and what the customer should see."""
    good, failed, invalid = call("days", city="Cluj"), call("days", city="Paris"), call("days")
    yield "answered after a call that worked", script(good, "Two days."), "Two days."
    yield "answered after its only call failed", script(failed, "Nine days."), SORRY
    yield "answered with no call", script("Hello."), "Hello."
    yield (
        "answered after a failed call, then a good one",
        script(failed, good, "It takes two."),
        "It takes two.",
    )
    yield (
        "answered after a good call, then a failed one",
        script(good, failed, "Two to Cluj."),
        "Two to Cluj.",
    )
    yield "answered after a good and a bad call in one turn", script([good, invalid], "Two."), "Two."
    yield "answered after two calls that were refused", script([invalid, call("weeks")], "A week."), SORRY
    yield "reached its step limit on calls that worked", script(good, repeat=True), SORRY
    yield "was cut short in its answer", script(good, turn("It takes twenty", stop="truncated")), SORRY
    yield "waits for approval", script([good, call("book", city="Cluj")], "Booked."), SORRY
    yield "never reached the vendor", script(fail(503)), SORRY


@exercise(starter="bce51df8")
def text_for(answer: Any) -> None:
    toolbox = Toolbox([days, book])
    for story, played, right in _stories():
        run = Agent(played.connect("openai-responses", retries=0), toolbox, max_steps=3).ask("How long?")
        worked = [result.ok for result in run.results]
        tried = f"a run that {story} (status {run.status!r}, answer {run.answer!r}, results ok: {worked})"
        attempt(answer, run, tried=tried).expect_value(right)
