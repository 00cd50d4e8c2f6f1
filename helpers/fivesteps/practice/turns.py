"""What a script is made of: calls, turns and failures, in no vendor's format."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias, get_args

from pydantic_core import from_json, to_json

from ..conversation import Json

Stop = Literal["truncated", "refused", "blocked", "malformed", "paused", "empty"]
BreakOff = Literal["drop", "end", "error"]


@dataclass(frozen=True)
class ScriptedCall:
    name: str
    arguments: str  # text, as a model writes it, so it need not be valid JSON
    id: str = ""

    def with_id(self, id: str) -> "ScriptedCall":
        return replace(self, id=id)

    @property
    def is_object(self) -> bool:
        """Whether the formats that carry arguments as a dict can carry these."""
        try:
            return isinstance(from_json(self.arguments or "{}", allow_inf_nan=False), dict)
        except ValueError:
            return False

    @property
    def fields(self) -> Json:
        """The arguments as far as they can be read: a cut call loses its unfinished field."""
        try:
            value = from_json(self.arguments, allow_partial=True, allow_inf_nan=False)
        except ValueError:
            return {}
        return value if isinstance(value, dict) else {}

    def cut(self) -> "ScriptedCall":
        """This call, ended halfway through its last value."""
        if not self.is_object:
            return self
        last = to_json(next(reversed(self.fields.values()))).decode() if self.fields else ""
        return replace(self, arguments=self.arguments[: -1 - (len(last) + 1) // 2])


@dataclass(frozen=True)
class ScriptedTurn:
    text: str = ""
    calls: tuple[ScriptedCall, ...] = ()
    thinking: str = ""
    stop: Stop | None = None
    raw: dict[str, list[Json]] = field(default_factory=dict)
    extra: Json = field(default_factory=dict)
    break_off: BreakOff | None = None
    same_index: bool = False
    delay: float = 0.0
    go_away: float | None = None


@dataclass(frozen=True)
class Fault:
    status: int | Literal["hang"]
    times: int
    then: "Step | None"


Part: TypeAlias = str | ScriptedCall
Step: TypeAlias = Part | Sequence[Part] | ScriptedTurn | Fault | Callable[[list[Any]], "Step"]


def call(name: str, /, **arguments: Any) -> ScriptedCall:
    """A call to a tool. `call(...).with_id("x")` chooses its id."""
    return ScriptedCall(name, to_json(arguments).decode())


def raw_call(name: str, arguments: str | Json, *, id: str = "") -> ScriptedCall:
    """A call whose argument text is sent just as given, broken or not."""
    return ScriptedCall(name, arguments if isinstance(arguments, str) else json.dumps(arguments), id)


def turn(
    *parts: Part,
    thinking: str = "",
    stop: Stop | None = None,
    raw: dict[str, list[Json]] | None = None,
    extra: Json | None = None,
    break_off: BreakOff | bool = False,
    same_index: bool = False,
    delay: float = 0.0,
    go_away: float | None = None,
) -> ScriptedTurn:
    """A turn of text and calls.

    Args:
        thinking: Sent as the format's reasoning item, thinking block or thought, which must be echoed.
        stop: Why the turn ended, if not normally.
        raw: Vendor-shaped items by format, such as a server tool's. They precede the text.
        extra: Fields to add to the top of the reply, such as Anthropic's `container`.
        break_off: Stop a stream before its last fragment: "drop" (or True) the connection,
            "end" as if all were well, or send an "error" event.
        same_index: Stream every Chat Completions call with index 0, as some servers do.
        delay: Seconds to wait before each fragment of a stream. In a Live session, seconds that
            each fragment of speech takes to play.
        go_away: In a Live session, begin with a warning that the connection closes in this many seconds.
    """
    for part in parts:
        if not isinstance(part, str | ScriptedCall):
            raise TypeError(f"A turn is made of text and call(...), not of {type(part).__name__}.")
    if stop not in (None, *get_args(Stop)):
        raise ValueError(f"Unknown stop {stop!r}. Choose from {', '.join(get_args(Stop))}.")
    if break_off not in (True, False, *get_args(BreakOff)):
        raise ValueError(f"Unknown break_off {break_off!r}. Choose from {', '.join(get_args(BreakOff))}.")
    if stop == "empty" and parts:
        raise ValueError('An empty turn has no text or call. Write turn(stop="empty").')
    return ScriptedTurn(
        text="".join(part for part in parts if isinstance(part, str)),
        calls=tuple(part for part in parts if isinstance(part, ScriptedCall)),
        thinking=thinking,
        stop=stop,
        raw=raw or {},
        extra=extra or {},
        break_off="drop" if break_off is True else break_off or None,
        same_index=same_index,
        delay=delay,
        go_away=go_away,
    )


def fail(status: int | Literal["hang"], *, times: int = 1, then: Step | None = None) -> Fault:
    """Answer `times` requests with an HTTP error, or not at all, and `then` play a turn.

    Without `then`, every request fails.
    """
    if status != "hang" and status not in range(400, 600):
        raise ValueError(f'fail() takes an HTTP status from 400 to 599, or "hang", not {status!r}.')
    return Fault(status, times, None if then is None else spelt_out(then))


def spelt_out(step: Step) -> ScriptedTurn | Fault | Callable[[list[Any]], Step]:
    """Expand the short ways to write a turn."""
    if isinstance(step, ScriptedTurn | Fault) or callable(step):
        return step
    return turn(*step) if isinstance(step, list | tuple) else turn(step)  # type: ignore[arg-type]
