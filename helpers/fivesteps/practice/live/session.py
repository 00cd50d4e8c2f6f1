"""One connection of a Live session, as state and messages, with no I/O.

The script's next turn is played whenever a real model would speak: when the user has finished, when the
last blocking call has its result, and when a call that does not block gets a result that is not SILENT.
"""

import math
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from ...conversation import Json
from ..actor import Actor
from ..formats.gemini import fields, listed, read_result
from ..neutral import Hang, Refusal, digest, pieces
from ..turns import ScriptedTurn
from . import messages
from .messages import INVALID, POLICY, Close, Setup

FORMAT = "gemini-live"
NEVER = math.inf


@dataclass
class Memory:
    """All that the server remembers of a conversation, and so all that a handle brings back."""

    turns: int = 0
    call_ids: list[str] = field(default_factory=list)  # every one so far, in order
    results: list[tuple[int, Any]] = field(default_factory=list)  # since the last turn, by place in call_ids


class Session:
    def __init__(self, actor: Actor, handles: dict[str, Memory]) -> None:
        self._actor, self._handles = actor, handles
        self._setup: Setup | None = None
        self._memory = Memory()
        self._blocking: list[str] = []  # ids of the calls that have no result yet
        self._background: list[str] = []
        self._owes_a_turn = False
        self._speech_ends = NEVER  # these are times on the caller's clock
        self._connection_ends = NEVER

    @property
    def next_alarm(self) -> float:
        """When `wake` is due, unless a message comes first."""
        return min(self._speech_ends, self._connection_ends)

    def hear(self, message: Json, now: float) -> Iterator[Json]:
        """What the server sends on a message from the client. Raises Close."""
        try:
            yield from self._read(fields(message))
            yield from self._go_on(now)
        except Refusal as refusal:
            raise Close.of(refusal) from refusal
        except (KeyError, TypeError, AttributeError) as error:
            raise Close(INVALID, f"The message does not have the shape that Live needs: {error}.") from error

    def wake(self) -> Iterator[Json]:
        """What the server sends when `next_alarm` has come. Raises Close."""
        now = self.next_alarm
        if now == self._connection_ends:
            raise Close(
                POLICY,
                "Connection aborted because the client failed to close the connection "
                "after receiving a GoAway signal.",
            )
        yield from self._end_turn()
        yield from self._go_on(now)

    def _read(self, message: Json) -> Iterator[Json]:
        if len(message) != 1:
            raise Close(INVALID, "A message must have exactly one field.")
        [(kind, body)] = message.items()
        if (kind == "setup") != (self._setup is None):
            raise Close(INVALID, "The first message, and only the first, must be setup.")
        body = fields(body)
        if kind == "setup":
            yield from self._begin(messages.read_setup(body))
        elif kind == "client_content":
            yield from self._interrupt()
            self._owes_a_turn = bool(body.get("turn_complete"))
        elif kind == "realtime_input":  # a script hears no audio, only the marks round it
            if body.keys() & {"text", "activity_start"}:
                yield from self._interrupt()
            if body.keys() & {"text", "activity_end", "audio_stream_end"}:
                self._owes_a_turn = True
        elif kind == "tool_response":
            for response in listed(body["function_responses"]):
                yield from self._take(fields(response))
        else:
            raise Close(INVALID, f"The practice server does not know the message {kind}.")

    def _begin(self, setup: Setup) -> Iterator[Json]:
        if setup.handle:
            if setup.handle not in self._handles:
                raise Close(POLICY, "BidiGenerateContent session not found or expired")
            self._memory = deepcopy(self._handles[setup.handle])
        self._setup = setup
        yield {"setupComplete": {}}
        yield from self._report_resumption()

    def _take(self, response: Json) -> Iterator[Json]:
        id = response["id"]
        if id not in self._memory.call_ids:
            raise Close(INVALID, f"No function call of this session has the id {id!r}.")
        if id not in self._blocking + self._background:
            return  # answered or cancelled already, and a result can cross a cancellation on the wire
        result = read_result({"response": {}} | response, 0)
        self._memory.results.append((self._memory.call_ids.index(id), result.value))
        if id in self._blocking:
            self._blocking.remove(id)
            self._owes_a_turn = True
            return
        if not response.get("will_continue"):
            self._background.remove(id)
        scheduling = response.get("scheduling")
        if scheduling != "SILENT":
            self._owes_a_turn = True
        if scheduling == "INTERRUPT" and not self._blocking:
            yield from self._interrupt()
        if scheduling == "SILENT" and not self._is_in_a_turn:
            yield from self._report_resumption()

    @property
    def _is_in_a_turn(self) -> bool:
        return bool(self._blocking) or self._speech_ends != NEVER

    def _interrupt(self) -> Iterator[Json]:
        if not self._is_in_a_turn:
            return
        if self._blocking:
            yield messages.cancellation(self._blocking)
            self._blocking = []
        yield messages.content(interrupted=True)
        yield from self._end_turn()

    def _go_on(self, now: float) -> Iterator[Json]:
        if not self._owes_a_turn or self._is_in_a_turn:
            return
        self._owes_a_turn = False
        results = [value for _, value in sorted(self._memory.results, key=lambda pair: pair[0])]
        try:
            turn = self._actor.turn_at(self._memory.turns, FORMAT, results)
        except Hang:
            return
        except Refusal as refusal:
            raise Close.of(refusal) from refusal
        self._memory.turns += 1
        self._memory.results = []
        yield from self._play(turn, now)

    def _play(self, turn: ScriptedTurn, now: float) -> Iterator[Json]:
        assert self._setup
        _check_playable(turn)
        if turn.go_away is not None:
            self._connection_ends = now + turn.go_away
            yield messages.go_away(turn.go_away)
        yield from messages.speech(turn.text, self._setup.transcribes)
        if turn.calls:
            yield from self._ask_for_calls(turn, self._setup)
        if self._blocking:
            return  # the turn stays open
        yield messages.content(generationComplete=True)
        if turn.delay:  # speech is sent faster than it is played, and the turn lasts until it has been
            self._speech_ends = now + turn.delay * len(pieces(turn.text))
        else:
            yield from self._end_turn()

    def _ask_for_calls(self, turn: ScriptedTurn, setup: Setup) -> Iterator[Json]:
        turn_number = self._memory.turns
        calls = [call.with_id(call.id or f"call_{turn_number}_{n}") for n, call in enumerate(turn.calls, 1)]
        for call in calls:
            self._memory.call_ids.append(call.id)
            (self._blocking if call.name in setup.blocking else self._background).append(call.id)
        yield messages.tool_call(calls)
        yield from self._report_resumption()

    def _end_turn(self) -> Iterator[Json]:
        self._speech_ends = NEVER
        yield messages.content(turnComplete=True)
        yield from self._report_resumption()

    def _report_resumption(self) -> Iterator[Json]:
        assert self._setup
        if not self._setup.sends_handles:
            return
        handle = ""
        if not (self._blocking or self._background or self._owes_a_turn):
            handle = f"handle_{digest(self._memory)}"
            self._handles[handle] = deepcopy(self._memory)
        yield messages.resumption(handle)


def _check_playable(turn: ScriptedTurn) -> None:
    has_broken_call = not all(call.is_object for call in turn.calls)
    if turn.stop not in (None, "empty") or turn.raw or turn.extra or turn.break_off or has_broken_call:
        raise Close(
            INVALID, "A Live session can't play a turn with stop, raw, extra, break_off or a broken call."
        )
