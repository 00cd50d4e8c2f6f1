"""The rules of a conversation that all vendors enforce, each in its own words."""

from dataclasses import dataclass

from .neutral import Message, Refusal


@dataclass(frozen=True)
class Rules:
    """One format's error messages. They may use {ids}, {index} and {name}."""

    unanswered: str
    unknown_result: str
    dropped: str = ""
    edited: str = ""
    changed_past: str = ""
    results_come_next: bool = True  # all in the one message after the calls
    takes_partial_results: bool = False
    dropped_code: str | None = None
    call_under_none: Refusal | None = None  # if the model tries a call although the tool choice is "none"


def check_results(messages: list[Message], rules: Rules) -> None:
    """Every call has one result, and every result has its call.

    Gemini's ids are optional. Without them a result goes by name, and the pair is given an id here.
    """
    waiting: list[tuple[Message, int]] = []  # a turn, and the number of a call in it

    def refuse_if_waiting() -> None:
        if waiting:
            ids = ", ".join(turn.calls[n].id or turn.calls[n].name for turn, n in waiting)
            raise Refusal(rules.unanswered.format(ids=ids, index=waiting[0][0].index))

    for message in messages:
        for result in message.results:
            for turn, number in waiting:
                call = turn.calls[number]
                if call.id == result.id if call.id and result.id else call.name == result.name:
                    result.id = call.id or f"call_{turn.index}_{number}"
                    turn.calls[number] = call.with_id(result.id)
                    waiting.remove((turn, number))
                    break
            else:
                raise Refusal(rules.unknown_result.format(ids=result.id or result.name, index=message.index))
        if message.results and rules.takes_partial_results:
            waiting.clear()
        if rules.results_come_next:
            refuse_if_waiting()
        waiting += [(message, number) for number in range(len(message.calls))]
    refuse_if_waiting()


def check_echo(echo: Message, issued: list[list[str]], rules: Rules, *, in_progress: bool) -> None:
    """A turn comes back with the seals that it was issued with.

    Once the user has spoken again, vendors let the seals be left out, but never changed.
    """
    if echo.seals in issued:
        return
    first = echo.calls[0] if echo.calls else None
    details = {"ids": first.id if first else "", "name": first.name if first else "", "index": echo.index}
    if not any(set(echo.seals) <= set(seals) for seals in issued):
        raise Refusal(rules.edited.format(**details))
    if in_progress:
        raise Refusal(rules.dropped.format(**details), code=rules.dropped_code)
