"""Checks for lesson 10: calls put together from fragments, and only from a turn that finished."""

import json
from random import Random
from typing import Any

from fivesteps.conversation import Json
from fivesteps.course.exercises import attempt, draws, exercise
from fivesteps.practice import call, script, turn
from fivesteps.practice.turns import Step
from fivesteps.shop import CITIES


def _arguments(random: Random) -> Json:
    return {"city": random.choice(CITIES), "month": f"2026-0{random.randint(1, 6)}"}


def _events(step: Step) -> list[Any]:
    asked: Any = [{"role": "user", "content": "Hello"}]
    client = script(step).anthropic()
    return list(client.messages.create(model="scripted", max_tokens=1024, messages=asked, stream=True))


@exercise()
def anthropic_calls(answer: Any) -> None:
    for random in draws(2):
        first, second = _arguments(random), _arguments(random)
        _expect_calls(answer, "one call", [("revenue", first)])
        _expect_calls(answer, "two calls to one tool", [("revenue", first), ("revenue", second)])
        three = [("stock", first), ("list_cities", {}), ("revenue", second)]
        _expect_calls(answer, "text, then three calls, one without arguments", three, text="Let me look.")
    _expect_calls(answer, "text and no call, which stops with end_turn", [], text="Good morning.")

    whole = call("revenue", city="Cluj", month="2026-05")
    cut_short = _events(turn(whole, call("list_cities"), stop="truncated"))
    unfinished = {
        "stops with max_tokens, just after a call's name": [e for e in cut_short if not _fills(e, index=1)],
        "stops with refusal": _events(turn("I can't help with that.", stop="refused")),
        "stops with pause_turn": _events(turn("Searching.", stop="paused")),
    }
    events = _events(turn("Let me look.", whole, whole))
    ending = [event.type for event in events].index("message_delta")
    for kept in range(ending, -1, -1):
        unfinished[f"breaks off after {kept} of its {len(events)} events, with no stop reason"] = events[
            :kept
        ]
    for what, stream in unfinished.items():
        trial = attempt(answer, stream, tried=f"a stream that {what}", may_raise=Exception)
        hint = "After the loop, look at the stop reason that message_delta brought, if it came at all."
        trial.expect(trial.refused, "a ValueError", hint=hint)
        trial.expect(isinstance(trial.error, ValueError), "a ValueError")


def _fills(event: Any, index: int) -> bool:
    return bool(event.type == "content_block_delta" and event.index == index)


def _expect_calls(answer: Any, what: str, calls: list[tuple[str, Json]], text: str = "") -> None:
    events = _events(turn(text, *(call(name, **arguments) for name, arguments in calls)))
    hints: Any = {}
    if ("list_cities", {}) in calls:
        hints[json.JSONDecodeError] = "A call without arguments sends no text at all: that is trap 2."
    trial = attempt(answer, events, tried=f"a stream of {what}", hints=hints)
    pairs = trial.value
    if isinstance(pairs, list | tuple) and all(isinstance(pair, list | tuple) for pair in pairs):
        pairs = [tuple(pair) for pair in pairs]
    if calls and pairs == [(name, {}) for name, _ in calls]:
        trial.fail(repr(calls), hint="A block's input is a placeholder. Join each delta's partial_json.")
    trial.expect(pairs == calls, repr(calls))


@exercise()
def city_so_far(answer: Any) -> None:
    for random in draws(2):
        city, month = _arguments(random).values()
        _expect_city(answer, json.dumps({"city": city, "month": month}), city)
        _expect_city(answer, json.dumps({"month": month, "city": city}, separators=(",", ":")), city)
    _expect_city(answer, json.dumps({"sort_by": "city", "city": "Iași"}), "Iași")  # arrives as Ia\u0219i


def _expect_city(answer: Any, text: str, city: str) -> None:
    written = json.dumps(city)
    complete = text.index(written) + len(written)
    for length in range(len(text), -1, -1):
        hints: Any = {}
        if length == 0:
            hints[ValueError] = "Before the first fragment, there is nothing to read."
        trial = attempt(answer, text[:length], hints=hints)
        trial.expect_value(city if length >= complete else None)
