"""How a run's history grows, and what a follow-up inherits. Each function returns a new run."""

import zlib
from collections.abc import Sequence
from typing import TypeVar

from pydantic_core import to_json

from fivesteps.conversation import Exchange, Result, RunState, Turn, copy_with, new_id
from fivesteps.providers.codecs import Codec
from fivesteps.tools.definition import Tool

R = TypeVar("R", bound=RunState)

# What ended a run in one of these ways would end every follow-up too, if it stayed in the history.
_SPOILS_FOLLOW_UPS = ("blocked", "refused", "context_overflow")
_LEFT_OUT = "(A question was left out here.)"


def with_question(run: R, question: str, codec: Codec) -> R:
    """The start of a new run, on this one's history."""
    history, exchanges = run.history, run.exchanges
    if run.status in _SPOILS_FOLLOW_UPS:
        history, exchanges = history[: exchanges[-1].start], exchanges[:-1]
        writes = _writes_made(run)
        if writes:  # or the model might ask for them again
            exchanges = (*exchanges, Exchange(_LEFT_OUT, len(history)))
            history = (*history, *codec.user_items(_LEFT_OUT), *codec.answer_items(writes))
    return copy_with(
        run,
        id=new_id(),
        question=question,
        history=(*history, *codec.user_items(question)),
        exchanges=(*exchanges, Exchange(question, len(history))),
        status="running",
        answer=None,
        turns=(),
        error=None,
        decisions={},
    )


def _writes_made(run: RunState) -> str:
    lines = []
    for result in run.results:
        if result.call.id in run.decisions and result.error in (None, "outcome_unknown", "unusable_result"):
            arguments = to_json(result.call.arguments).decode()
            lines.append(f"I ran {result.call.name} with {arguments}. Outcome: {result.error or 'ok'}.")
    return "\n".join(lines)


def with_turn(run: R, turn: Turn) -> R:
    """The turn joins the history untouched. A forced choice ends here, or it would repeat for ever."""
    choice = "none" if run.tool_choice == "none" else "auto"
    return copy_with(run, turns=(*run.turns, turn), history=(*run.history, *turn.items), tool_choice=choice)


def with_results(run: R, results: list[Result], codec: Codec) -> R:
    """The last turn's results join the history together, so not while any of them waits."""
    turns = (*run.turns[:-1], copy_with(run.turns[-1], results=results))
    if any(result.error == "needs_approval" for result in results):
        return copy_with(run, turns=turns, status="needs_approval")
    history = (*run.history, *codec.result_items(results))
    return copy_with(run, turns=turns, history=history, status="running")


def with_answer(run: R, answer: str, codec: Codec) -> R:
    """An answer that code has worded. The user has read it, so a follow-up's model must read it too."""
    history = run.history
    if answer.strip():  # vendors refuse an empty turn
        history = (*history, *codec.answer_items(answer))
    return copy_with(run, history=history, status="answered", answer=answer)


def with_unique_write_ids(run: R, turn: Turn, tools: Sequence[Tool]) -> tuple[R, Turn]:
    """Some servers use the same ids on every turn. An approval names an id, and must fit one write only."""
    writes = {tool.name for tool in tools if tool.writes}
    if not any(call.name in writes for call in turn.calls):
        return run, turn
    used, calls = list(run.write_ids), []
    for call in turn.calls:
        if call.name in writes:
            if call.id in used:
                call = copy_with(call, id=f"{call.id}#{len(used) + 1}", models_id=call.id)
            used.append(call.id)
        calls.append(call)
    return copy_with(run, write_ids=tuple(used)), copy_with(turn, calls=calls)


def with_latest_exchanges(run: R, keep: int | None, codec: Codec) -> R:
    """Drop all but the `keep` exchanges before this run's own. Whole ones, so no call loses its result."""
    if keep is None or len(run.exchanges) <= keep + 1:
        return run
    kept = run.exchanges[-(keep + 1) :]
    dropped_items = kept[0].start
    return copy_with(
        run,
        history=codec.after_a_change(run.history[dropped_items:]),
        exchanges=tuple(Exchange(each.question, each.start - dropped_items) for each in kept),
    )


def with_offer(run: R, tools: Sequence[Tool], instructions: str | None, codec: Codec) -> R:
    """Note which tools and instructions go with the history. A new role or a new release changes them."""
    described = [instructions, [(tool.name, tool.description, tool.schema) for tool in tools]]
    offer = f"{zlib.crc32(to_json(described, inf_nan_mode='null')):08x}"
    if offer == run.offer:
        return run
    return copy_with(run, offer=offer, history=codec.after_a_change(run.history))
