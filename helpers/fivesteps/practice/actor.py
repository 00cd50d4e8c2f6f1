"""Which turn of a script answers a request. It is found from the history, so a cell can be rerun."""

import base64
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from .formats import FORMATS
from .neutral import Hang, Message, Refusal, Reply, Request, digest
from .rules import check_echo
from .turns import Fault, ScriptedCall, ScriptedTurn, Step, spelt_out

Key = tuple[str, int, str, tuple[str, ...]]


@dataclass(frozen=True)
class Place:
    """Where a conversation stands. It is the count of model turns, unless tool choice has moved it."""

    step: int
    held: tuple[ScriptedCall, ...] = ()  # calls held back because parallel calls are off
    spread: int = 1  # over how many turns the last step's calls went out


def key(format: str, position: int, turn: Message) -> Key:
    """What tells a turn that we played when it comes back, even rebuilt without its ids."""
    return format, position, "" if turn.calls else turn.text, tuple(call.name for call in turn.calls)


class Actor:
    def __init__(self, steps: Sequence[Step], repeat: bool, obedient: bool) -> None:
        self.steps = [spelt_out(step) for step in steps]
        self.repeat, self.obedient = repeat, obedient
        self.seals: dict[Key, list[list[str]]] = {}
        self.thoughts: dict[str, set[str]] = {}  # by the context that they were issued in
        self.places: dict[Key, Place] = {}
        self.failures: Counter[tuple[str, int, int]] = Counter()

    def play(self, request: Request) -> Reply:
        self.check_echoes(request)
        self.check_thoughts(request)
        position = len(request.turns)
        turn, following = self.choose(request, self.place_of(request))
        reply = as_reply(turn, request)
        wire = FORMATS[request.format]
        said = wire.said(wire.write(reply, request))
        played = key(request.format, position, said)
        self.places[played] = following
        if said.seals not in self.seals.setdefault(played, []):
            self.seals[played].append(said.seals)
        if said.thoughts:
            self.thoughts.setdefault(request.context(), set()).update(said.thoughts)
        return reply

    def place_of(self, request: Request) -> Place:
        for position, turn in reversed(list(enumerate(request.turns))):
            played = key(request.format, position, turn)
            if played in self.places:
                return self.places[played]
            if turn.calls:  # only text is passed over, such as an answer that `answer_with` worded
                break
        return Place(len(request.turns))

    def check_thoughts(self, request: Request) -> None:
        if not self.thoughts:
            return
        rules, ours = FORMATS[request.format].RULES, set().union(*self.thoughts.values())
        for number, message in enumerate(request.messages):
            issued = self.thoughts.get(request.context(number), set())
            misplaced = set(message.thoughts) - issued
            if misplaced & ours:
                raise Refusal(rules.changed_past.format(index=message.index))
            if misplaced and issued:
                raise Refusal(rules.edited.format(index=message.index))
            awaits_results = message.calls and number == len(request.messages) - 2
            if request.needs_thoughts and awaits_results and issued and not message.thoughts:
                raise Refusal(rules.dropped.format(index=message.index))

    def check_echoes(self, request: Request) -> None:
        position = len(request.turns)
        in_progress = True
        for message in reversed(request.messages):
            in_progress &= message.role != "user"
            if message.role == "model":
                position -= 1
                if issued := self.seals.get(key(request.format, position, message)):
                    check_echo(message, issued, FORMATS[request.format].RULES, in_progress=in_progress)

    def choose(self, request: Request, place: Place) -> tuple[ScriptedTurn, Place]:
        choice, allowed = (request.choice, request.allowed) if self.obedient else ("auto", None)
        if place.held and choice != "none":
            return ScriptedTurn(calls=place.held[:1]), Place(place.step, place.held[1:], place.spread + 1)
        count, start = len(self.steps), self.or_the_last(place.step)
        candidates = list(range(start, count))
        if choice == "required":  # a model that is always forced to call never gets to answer
            candidates += reversed(range(min(start, count)))
        for step in candidates:
            if choice == "required" and step != start and callable(self.steps[step]):
                continue
            turn = self.resolve(step, request.format, last_results(request, place.spread))
            refusal = FORMATS[request.format].RULES.call_under_none
            if refusal and choice == "none" and turn.calls and request.tools:
                raise replace(refusal)
            calls = tuple(call for call in turn.calls if allowed is None or call.name in allowed)
            if calls if choice == "required" else not turn.calls or (calls and choice == "auto"):
                now = len(calls) if request.parallel or not self.obedient else 1
                return replace(turn, calls=calls[:now]), Place(step + 1, calls[now:])
        if not candidates:
            raise self.past_the_end(start)
        names = f" of {', '.join(allowed)}" if allowed else ""
        raise Refusal(f"No turn of the script fits the tool choice '{choice}'{names}. Add one that does.")

    def turn_at(self, number: int, format: str, results: list[Any]) -> ScriptedTurn:
        """For a Live session, which keeps its own place and has no tool choice."""
        number = self.or_the_last(number)
        if number >= len(self.steps):
            raise self.past_the_end(number)
        return self.resolve(number, format, results)

    def or_the_last(self, number: int) -> int:
        return min(number, len(self.steps) - 1) if self.repeat else number

    def past_the_end(self, number: int) -> Refusal:
        return Refusal(
            f"The script has {len(self.steps)} turn(s), and this request asks for turn {number + 1}. "
            "Add a turn, or pass repeat=True to play the last one for ever."
        )

    def resolve(self, number: int, format: str, results: list[Any]) -> ScriptedTurn:
        """Work a step down to a turn, through its functions and failures."""
        step = self.steps[number]
        faults: list[tuple[str, int, int]] = []
        while not isinstance(step, ScriptedTurn):
            if isinstance(step, Fault):
                faults.append(fault := (format, number, len(faults)))
                if step.then is None or self.failures[fault] < step.times:
                    self.failures[fault] += 1
                    if step.status == "hang":
                        raise Hang
                    raise Refusal(f"The script fails this request with {step.status}.", step.status)
                step = spelt_out(step.then)
                continue
            try:
                step = spelt_out(step(results))
            except Exception as error:
                raise Refusal(
                    f"Turn {number + 1} of the script raised {error!r} on the results {results!r:.300}."
                ) from error
        for fault in faults:  # so that a rerun meets the same failures
            del self.failures[fault]
        return step


def last_results(request: Request, spread: int) -> list[Any]:
    """The parsed results of the last `spread` turns that made calls, in the order of the calls."""
    turns: list[list[Any]] = []
    for message in request.messages:
        if message.calls:
            order = [call.id for call in message.calls]
            turns.append([])
        for result in message.results:
            turns[-1].append((order.index(result.id) if result.id in order else len(order), result))
    return [result.value for turn in turns[-spread:] for _, result in sorted(turn, key=lambda pair: pair[0])]


def as_reply(turn: ScriptedTurn, request: Request) -> Reply:
    """Give a turn its ids, signature and usage, all of which depend on nothing but the conversation."""
    format, number = request.format, len(request.turns) + 1
    if turn.stop == "paused" and format != "anthropic":
        raise Refusal(f"The script pauses this turn, which only anthropic can do, not {format}.")
    if turn.go_away is not None:
        raise Refusal(
            f"This turn of the script has go_away, which only a Live session can play, not {format}."
        )
    if turn.raw and format not in turn.raw:
        raise Refusal(f"This turn of the script has raw items for {', '.join(turn.raw)}, but not {format}.")
    prefix = "toolu" if format == "anthropic" else "call"
    calls = [c.with_id(c.id or f"{prefix}_{number}_{n}") for n, c in enumerate(turn.calls, 1)]
    if calls and turn.stop in ("truncated", "malformed"):
        calls[-1] = calls[-1].cut()
    text = turn.text or ("I can't help with that." if turn.stop == "refused" else "")
    turn = replace(turn, text=text, calls=tuple(calls))
    written = turn.thinking + text + "".join(call.name + call.arguments for call in calls)
    # The first bytes read "+/+/" in standard base64, so that a URL-safe echo differs as a real one does.
    signature = base64.b64encode(b"\xfb\xff\xbf" + digest(number, turn.thinking)[:15].encode()).decode()
    history = [(m.role, m.text, m.calls, m.results) for m in request.messages]
    return Reply(
        turn,
        id=digest(history, written),
        input_tokens=(len(str(history)) + len(str(request.body.get("tools", "")))) // 4,
        output_tokens=(len(written) + 3) // 4,
        signature=signature,
    )
