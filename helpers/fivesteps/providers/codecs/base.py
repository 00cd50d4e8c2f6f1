"""What the five formats have in common. A format fills in the abstract methods."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from fivesteps.conversation import Json, Result, Turn

CHOICES = ("auto", "required", "none")  # any other choice is a tool's name


class Unfinished(Exception):
    """The server accepted the request and then failed. `body` is what it said."""

    def __init__(self, body: Any = "the stream ended before its last event") -> None:
        super().__init__(body)
        self.body = body


class ToolSpec(Protocol):
    """All that a model is told of a tool."""

    @property
    def name(self) -> str: ...
    @property
    def description(self) -> str: ...
    @property
    def schema(self) -> Json: ...


@dataclass(frozen=True)
class Options:
    """The arguments of `connect` that shape each request."""

    strict: bool
    parallel_calls: bool
    max_output_tokens: int
    server_tools: tuple[Json, ...]
    extra: Json


class Assembler(Protocol):
    """Makes of a stream's events the reply that a plain request would have got."""

    def add(self, event: Json) -> str:
        """Take one event, and return the text that it adds."""

    def reply(self) -> Json:
        """Raises Unfinished if the last event never came."""


class Codec(ABC):
    """One model's requests and replies, in one wire format."""

    format: ClassVar[str]
    vendor: ClassVar[str]
    assembler: ClassVar[type[Assembler]]
    # Fields that we send unasked, and can do without if a server refuses them; each with its older name.
    dispensable: ClassVar[dict[str, str | None]] = {}

    def __init__(self, model: str, options: Options) -> None:
        self.model = model
        self.options = options

    @abstractmethod
    def user_items(self, text: str) -> list[Json]:
        """What a question adds to the history."""

    @abstractmethod
    def answer_items(self, text: str) -> list[Json]:
        """What an answer that our code worded adds to the history."""

    @abstractmethod
    def result_items(self, results: Sequence[Result]) -> list[Json]:
        """What all the results of one turn add to the history."""

    def request(
        self,
        history: Sequence[Json],
        tools: Sequence[ToolSpec],
        instructions: str | None = None,
        choice: str = "auto",
    ) -> Json:
        """The wire body. `choice` is "auto", "required", "none" or a tool's name."""
        if tools and choice not in CHOICES:
            names = [tool.name for tool in tools]
            if choice not in names:
                raise ValueError(f"The choice {choice!r} is not one of: {', '.join([*CHOICES, *names])}.")
        body = self._body(list(history), instructions)
        if tools or self.options.server_tools:
            body = merged(body, self._tool_fields(tools, choice))
        return merged(body, self.options.extra)

    def carried_over(self, turns: Sequence[Turn]) -> Json:
        """What a run's turns so far add to its next request, outside the history."""
        return {}

    def after_a_change(self, history: tuple[Json, ...]) -> tuple[Json, ...]:
        """The history as it may go back once its start, the tools or the instructions have changed."""
        return history

    @abstractmethod
    def path(self, stream: bool) -> str:
        """Where a request goes, below the client's base URL."""

    def streamed(self, request: Json) -> Json:
        """The body that asks for a stream."""
        return {**request, "stream": True}

    @abstractmethod
    def read(self, reply: Json) -> Turn:
        """The turn in a reply. The stop reason decides whether its calls may run."""

    @abstractmethod
    def _body(self, history: list[Json], instructions: str | None) -> Json:
        """A request without tools."""

    @abstractmethod
    def _tool_fields(self, tools: Sequence[ToolSpec], choice: str) -> Json:
        """What tools add to a request."""


def merged(base: Json, extra: Json) -> Json:
    """`base` with `extra` laid over it, at every depth of objects. A None takes a field of `base` out."""
    both = base | extra
    for key, value in extra.items():
        if value is None:
            del both[key]
        elif isinstance(value, dict) and isinstance(base.get(key), dict):
            both[key] = merged(base[key], value)
    return both
