"""Checks for lesson 19: a late result, a safe moment to reconnect, and a click that never comes."""

import asyncio
import inspect
import threading
from dataclasses import dataclass, field
from itertools import product
from random import Random
from typing import Any

from google.genai import types

from fivesteps.conversation import Call, Json, Result, User
from fivesteps.course.exercises import attempt, draws, exercise, look_at
from fivesteps.shop import CITIES
from fivesteps.tools import Toolbox, tool
from fivesteps.workers import submit

PATIENCE = 3  # seconds, for an answer that should take a twentieth of one


@exercise()
def late_response(answer: Any) -> None:
    for random, still_wanted, worked in product(list(draws(2)), (True, False), (True, False)):
        result = _some_result(random, worked)
        tried = f"a {'success' if worked else 'failure'}, with still_wanted={still_wanted}"
        trial = attempt(answer, result, still_wanted, tried=tried)
        trial.expect(trial.value is not None, "a FunctionResponse", hint="A call with no result stays open.")
        trial.expect(isinstance(trial.value, types.FunctionResponse | dict), "a FunctionResponse")
        sent = dict(trial.value)
        body = {"output" if worked else "error": result.value}
        hint = ""
        if "scheduling" in (sent.get("response") or {}):
            hint = "scheduling is a field beside response, not a key in it."
        for name, expected in {"id": result.call.id, "name": result.call.name, "response": body}.items():
            got = sent.get(name)
            trial.expect(got == expected, f"{name}={expected!r}", got=f"{name}={got!r}", hint=hint)
        wanted = "SILENT"
        if still_wanted:
            wanted = "WHEN_IDLE" if worked else "INTERRUPT"
        scheduling = sent.get("scheduling") or "WHEN_IDLE"
        scheduling = getattr(scheduling, "value", scheduling)
        trial.expect(scheduling == wanted, f"the scheduling {wanted}", got=scheduling)


def _some_result(random: Random, worked: bool) -> Result:
    call = Call(f"call_{random.randint(10, 99)}", random.choice(["stock", "best_seller", "forecast"]), {})
    if worked:
        return Result(call, f'{{"city": "{random.choice(CITIES)}"}}')
    return Result(call, '{"error": "timeout", "message": "No result within 10 s."}', "timeout")


_NOT_COVERED: dict[str, Json] = {
    "tool_call": {"tool_call": {"function_calls": [{"id": "call_1", "name": "refund", "args": {}}]}},
    "speech": {"server_content": {"output_transcription": {"text": "Cluj sold"}}},
    "turn_complete": {"server_content": {"turn_complete": True}},
    "not resumable": {"session_resumption_update": {"new_handle": "", "resumable": False}},
    "an empty update": {"session_resumption_update": {}},  # false and "" may be left off the wire
}
_HARMLESS: dict[str, Json] = {
    "go_away": {"go_away": {"time_left": "50s"}},
    "usage_metadata": {"usage_metadata": {"total_token_count": 90}},
}


@exercise()
def safe_handle(answer: Any) -> None:
    _expect_handle(answer, ["handle A"], "A")
    _expect_handle(answer, ["handle A", "handle B"], "B")
    for name in _HARMLESS:
        _expect_handle(answer, ["handle A", name], "A", hint=f"{name} changes nothing.")
    for name in _NOT_COVERED:
        _expect_handle(answer, ["handle A", name], None, hint="Handle A does not cover what came after it.")
    _expect_handle(answer, [], None)
    _expect_handle(answer, ["go_away"], None)
    for random in draws(12):
        earlier = random.choices([*_NOT_COVERED, *_HARMLESS, "handle A"], k=random.randint(1, 4))
        handle = f"H{random.randint(10, 99)}"
        safe = [*earlier, f"handle {handle}", *random.choices(list(_HARMLESS), k=random.randint(0, 2))]
        _expect_handle(answer, safe, handle)
        _expect_handle(answer, [*safe, random.choice(list(_NOT_COVERED)), "go_away"], None)


def _expect_handle(answer: Any, names: list[str], expected: str | None, hint: str = "") -> None:
    received = [types.LiveServerMessage.model_validate(_message(name)) for name in names]
    tried = f"these messages: {', '.join(names) or 'none yet'}"
    attempt(answer, received, tried=tried).expect_value(expected, hint=hint)


def _message(name: str) -> Json:
    if name.startswith("handle "):
        return {"session_resumption_update": {"new_handle": name.removeprefix("handle "), "resumable": True}}
    return (_NOT_COVERED | _HARMLESS)[name]


@dataclass
class _Scene:
    """One held write, and what becomes of it."""

    click: tuple[bool, User] | None
    seconds: float = 30
    click_after: float = 0.02
    write_takes: float = 0
    records: list[Json] = field(default_factory=list)
    gave_up: bool = False
    blocked_the_loop: bool = False

    async def play(self, answer: Any) -> Any:
        loop = asyncio.get_running_loop()

        @tool(writes=True)
        def refund() -> str:
            """Refund an order."""
            loop_is_free = threading.Event()
            loop.call_soon_threadsafe(loop.call_later, self.write_takes, loop_is_free.set)
            self.blocked_the_loop = not loop_is_free.wait(PATIENCE)
            return "refunded"

        toolbox = Toolbox([refund])
        waiting = await toolbox.call_async("refund", {}, user=User(1, "manager"))
        click: asyncio.Future[Any] = loop.create_future()

        def press() -> None:
            if self.click and not click.cancelled():
                click.set_result(self.click)

        if self.click_after:
            loop.call_later(self.click_after, press)
        else:
            press()
        settling = asyncio.ensure_future(answer(waiting, click, self.seconds))
        await asyncio.wait([settling], timeout=PATIENCE * 3 if self.click else PATIENCE)
        self.records = list(toolbox.audit.records)
        if settling.cancelled():  # asyncio's own exception would pass through the check
            raise RuntimeError("CancelledError: it awaited something that had been cancelled.")
        self.gave_up = not settling.done()
        return None if self.gave_up else settling.result()


@exercise()
def settle(answer: Any) -> None:
    look_at(answer).expect(inspect.iscoroutinefunction(answer), "a function made with async def")
    for random in draws(2):
        manager, analyst = User(random.randint(10, 49), "manager"), User(random.randint(50, 99), "analyst")
        _expect_settled(answer, _Scene((True, manager)), "a manager clicks Approve", "ok")
        _expect_settled(answer, _Scene((False, manager)), "a manager clicks Deny", "denied")
        _expect_settled(answer, _Scene((True, analyst)), "an analyst clicks Approve", "denied")
    _expect_settled(answer, _Scene(None, seconds=0.05), "nobody clicks, with seconds=0.05", "denied")
    slow = _Scene((True, manager), seconds=0.2, click_after=0, write_takes=0.3)
    _expect_settled(answer, slow, "a manager approves in time, and the write outlasts the limit", "ok")


_SETTLE_HINTS = {
    "needs_approval": "A write that is left waiting can still be run by a later click.",
    "outcome_unknown": "The write was abandoned halfway. Let the limit cover only the click.",
}


def _expect_settled(answer: Any, scene: _Scene, tried: str, outcome: str) -> None:
    # On a thread of its own, because the notebook's event loop is busy running this check.
    trial = attempt(lambda: submit(lambda: asyncio.run(scene.play(answer))).result(), tried=tried)
    trial.expect(not scene.gave_up, "a result", got="nothing: it was still waiting when the check gave up")
    hint = "decide() would keep the listener from hearing anything. Use await and decide_async."
    trial.expect(
        not scene.blocked_the_loop, "other tasks to go on meanwhile", got="they stood still", hint=hint
    )
    record = scene.records[-1]
    hint = _SETTLE_HINTS.get(record["outcome"], "")
    trial.expect(record["outcome"] == outcome, f"the outcome {outcome}", got=record["outcome"], hint=hint)
    by = str(scene.click[1].id) if scene.click else None
    trial.expect(
        record["decided_by"] == by, f"decided_by {by} in the audit log", got=str(record["decided_by"])
    )
    is_its_result = isinstance(trial.value, Result) and (trial.value.error or "ok") == outcome
    trial.expect(is_its_result, "the write's Result", hint="Await decide_async, and return what it gives.")
