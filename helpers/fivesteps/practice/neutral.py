"""The one form of request and reply that every wire format is read into and written from."""

import base64
import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from ..conversation import Json
from .turns import ScriptedCall, ScriptedTurn


@dataclass
class Refusal(Exception):
    """A request that gets an HTTP error, which each format words in its own shape."""

    message: str
    status: int = 400
    param: str | None = None
    code: str | None = None


class Hang(Exception):
    """A request that gets no answer."""


class Fragment(dict[str, Any]):
    """A stream event that carries a piece of the turn, so a stream may pause or break off before it."""


@dataclass
class SentResult:
    id: str
    content: str
    name: str = ""

    @property
    def value(self) -> Any:
        try:
            return json.loads(self.content)
        except ValueError:
            return self.content


@dataclass
class Message:
    role: Literal["user", "model", "results"]
    text: str = ""
    calls: list[ScriptedCall] = field(default_factory=list)
    results: list[SentResult] = field(default_factory=list)
    seals: list[str] = field(default_factory=list)  # one for each thing that must come back untouched
    thoughts: list[str] = field(default_factory=list)  # signatures that are tied to all that came before
    index: int = 0  # its place in the request, for error messages


@dataclass
class Request:
    messages: list[Message]
    choice: str = "auto"  # or "required" or "none"
    allowed: list[str] | None = None  # the tools that the choice is limited to
    parallel: bool = True
    previous: str | None = None  # the id of a stored reply that this request continues
    preamble: str = ""  # the instructions and tools, where thoughts are tied to them
    needs_thoughts: bool = False  # only thinking with a budget does; adaptive thinking goes on without
    format: str = ""
    body: Json = field(default_factory=dict)
    # The rest matters only to a real model, so only the formats that the relay translates fill it in.
    model: str = ""
    instructions: str = ""
    tools: list[Json] = field(default_factory=list)
    schema: Json | None = None  # of the answer; {} asks for any JSON
    settings: Json = field(default_factory=dict)  # under their Chat Completions names

    @property
    def turns(self) -> list[Message]:
        return [message for message in self.messages if message.role == "model"]

    def context(self, end: int | None = None) -> str:
        """A digest of everything before a message, however its text was spelled."""
        return digest(self.preamble, [(m.role, m.text, m.calls, m.results) for m in self.messages[:end]])


@dataclass(frozen=True)
class Reply:
    turn: ScriptedTurn
    id: str
    input_tokens: int
    output_tokens: int
    model: str = "scripted"
    signature: str = ""  # base64; a relayed reply has none
    created: int = 0

    @property
    def malformed(self) -> bool:
        """For the formats whose arguments are a dict, and so cannot be broken text."""
        turn = self.turn
        return turn.stop == "malformed" or (not turn.stop and not all(c.is_object for c in turn.calls))

    def argument_text(self, id: str, arguments: Json) -> str:
        """A call's arguments as the model wrote them, which in a cut call is more than the dict holds."""
        return next((c.arguments for c in self.turn.calls if c.id == id), json.dumps(arguments))


def joined(messages: Iterable[Message]) -> list[Message]:
    """Merge neighbours of one role, for the formats that spread a turn over several items."""
    merged: list[Message] = []
    for message in messages:
        if merged and (last := merged[-1]).role == message.role != "user":
            last.text += message.text
            last.calls += message.calls
            last.results += message.results
            last.seals += message.seals
        else:
            merged.append(message)
    return merged


def text_of(content: Any) -> str:
    """The text in a string, or in a list of content blocks."""
    if isinstance(content, str):
        return content
    return "".join(block.get("text") or "" for block in content or [])


def pieces(text: str) -> list[str]:
    """Split text as a stream would: a few characters at a time, with no regard for JSON."""
    size = max(6, len(text) // 40)
    return [text[start : start + size] for start in range(0, len(text), size)]


def digest(*values: Any) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


def signature_seal(signature: str) -> str:
    """Gemini's SDK sends a signature back in URL-safe base64, so only the bytes count."""
    return base64.urlsafe_b64decode(signature + "==").hex()
