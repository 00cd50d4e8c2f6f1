"""The five steps, written once for every vendor, over plain data.

Nothing here sends, runs or saves anything. The loop yields what it needs done, and is sent the outcome.
"""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from fivesteps.conversation import Call, Decision, Event, Json, ModelError, Result, RunState, Turn, copy_with
from fivesteps.history import with_answer, with_results, with_turn, with_unique_write_ids
from fivesteps.providers.codecs import Codec
from fivesteps.tools.definition import Tool
from fivesteps.tools.results import unknown_outcome

MALFORMED_RETRIES = 2


@dataclass(frozen=True)
class Send:
    """Outcome: the Turn, a ModelError, or None if the run was cancelled."""

    request: Json


@dataclass(frozen=True)
class RunCalls:
    """Outcome: a Result for each call. Given a `refusal`, none runs, and each result says why."""

    calls: Sequence[Call]
    refusal: str | None = None


@dataclass(frozen=True)
class Decide:
    """Outcome: the write's Result, or None if the run was cancelled before the write began."""

    call: Call  # as the model wrote it
    shown: Call  # as the person saw it
    decision: Decision


@dataclass(frozen=True)
class Save:
    run: Any


@dataclass(frozen=True)
class Setup:
    """What stays the same from turn to turn."""

    codec: Codec
    tools: Sequence[Tool]  # those that this user may call
    instructions: str | None
    max_steps: int
    token_budget: int | None
    answer_with: Callable[[list[Result]], str | None] | None


R = TypeVar("R", bound=RunState)
Need = Send | RunCalls | Decide | Save | Event
Loop = Generator[Need, Any, R]


def advance(run: R, setup: Setup) -> Loop[R]:
    """Take turns until there is an answer, or a reason to stop."""
    if run.status == "needs_approval":
        run = yield from act_on_decisions(run, setup)
    while run.status == "running":
        if len(run.turns) >= setup.max_steps:
            run = copy_with(run, status="step_limit")
        elif setup.token_budget is not None and run.usage.total_tokens >= setup.token_budget:
            run = copy_with(run, status="token_limit")
        else:
            run = yield from take_turn(run, setup)
        yield Save(run)
    return run


def take_turn(run: R, setup: Setup) -> Loop[R]:
    # 1. Describe the tools.
    request = setup.codec.request(run.history, setup.tools, setup.instructions, run.tool_choice)
    request |= setup.codec.carried_over(run.turns)

    # 2. Send the conversation with them.
    turn = yield Send(request)
    if turn is None:
        return copy_with(run, status="cancelled")
    if isinstance(turn, ModelError):
        return copy_with(run, status="unavailable", error=turn)

    # 3. The model has picked calls and arguments, or has answered.
    if turn.stop not in ("calls", "answered", "paused"):
        return (yield from discard(run, turn))
    run, turn = with_unique_write_ids(run, turn, setup.tools)
    run = with_turn(run, turn)
    yield Event("turn", run, turn=turn)
    if turn.stop == "answered":
        return copy_with(run, status="answered", answer=turn.text)
    if turn.stop == "paused":  # the vendor's own tools need another request
        return run

    # 4. Our code runs them. A write does not run yet: it waits for a person.
    refusal = None
    if run.tool_choice == "none":  # which some servers ignore
        refusal = "no tool may be used for this question"
    results = yield from run_calls(run, turn.calls, refusal)

    # 5. The results join the history, which the next request sends back.
    run = with_results(run, results, setup.codec)
    if setup.answer_with and all(result.ok for result in results):
        yield Save(run)  # the application's own code comes next, and it may raise
        answer = setup.answer_with(results)
        if answer is not None:
            return with_answer(run, answer, setup.codec)
    return run


def run_calls(run: RunState, calls: Sequence[Call], refusal: str | None) -> Loop[Any]:
    for call in calls:
        yield Event("call", run, call=call)
    results = yield RunCalls(calls, refusal)
    for result in results:
        if result.error != "needs_approval":
            yield Event("result", run, call=result.call, result=result)
    return results


def discard(run: R, turn: Turn) -> Loop[R]:
    """An unfinished turn's calls can look valid. None runs, and the turn stays out of the history."""
    earlier = run.turns
    run = copy_with(run, turns=(*earlier, turn))
    yield Event("turn", run, turn=turn)
    results = yield from run_calls(run, turn.calls, f"the turn was {turn.stop}")
    run = copy_with(run, turns=(*earlier, copy_with(turn, results=results)))

    malformed = sum(each.stop == "malformed" for each in run.turns)
    if turn.stop == "malformed" and malformed <= MALFORMED_RETRIES:
        return run
    return copy_with(run, status=turn.stop)


def act_on_decisions(run: R, setup: Setup) -> Loop[R]:
    """Run or deny the writes that wait, in order, up to the first that has no decision yet."""
    turn = run.turns[-1]

    def with_result(position: int, result: Result) -> R:
        results = list(run.turns[-1].results)
        results[position] = result
        return with_results(run, results, setup.codec)

    for position, held in enumerate(turn.results):
        if held.error != "needs_approval":
            continue
        decision = run.decisions.get(held.call.id)
        if decision is None:
            break
        if decision.approved:
            # If the process dies in mid-write, this is what the next one finds, so it won't write again.
            yield Save(with_result(position, unknown_outcome(held.call)))
        result = yield Decide(turn.calls[position], held.call, decision)
        if result is None:
            break
        run = with_result(position, result)
        yield Save(run)
        yield Event("result", run, call=result.call, result=result)
    if run.status == "needs_approval":
        yield Save(run)
    return run
