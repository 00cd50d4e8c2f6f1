"""The words that tools, providers and the loop share: call, result and turn."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

Json = dict[str, Any]

Failure = Literal[
    # The five that every tool loop meets.
    "tool_failed",
    "bad_arguments",
    "unknown_tool",
    "timeout",
    "unusable_result",
    # The guards.
    "forbidden",
    "rate_limited",
    "needs_approval",
    "denied",
    "outcome_unknown",
    "not_run",
]

Stop = Literal[
    "answered",  # finished, with text and no call
    "calls",  # finished, and waits for results
    "paused",  # a server tool needs more time: send the history again as it is
    "truncated",  # cut short by a token or context limit
    "refused",  # the model declined
    "blocked",  # the vendor's filter stopped the prompt or the reply
    "malformed",  # the vendor could not make a valid call of what the model wrote
    "call_as_text",  # a call arrived as prose, because the server's tool parser is off or wrong
    "empty",  # finished with nothing to say
]


@dataclass(frozen=True)
class Call:
    """A model's request to run a tool. Nothing in it can be trusted yet."""

    id: str
    name: str
    arguments: Any  # a dict; or, if what the model wrote is not valid JSON, that text


@dataclass(frozen=True)
class Result:
    """What goes back to the model for one call."""

    call: Call
    content: str  # always valid JSON, within the toolbox's cap
    error: Failure | None = None
    started: float = field(default=0.0, compare=False, repr=False)  # on time.perf_counter()
    seconds: float = field(default=0.0, compare=False, repr=False)
    exception: BaseException | None = field(default=None, compare=False, repr=False)  # for you, not the model

    @property
    def ok(self) -> bool:
        return self.error is None

    @property
    def value(self) -> Any:
        """The content, parsed."""
        return json.loads(self.content)


@dataclass(frozen=True)
class Usage:
    """Token counts, with one meaning on every vendor."""

    input_tokens: int = 0  # includes the cached ones
    output_tokens: int = 0  # includes reasoning
    cached_tokens: int = 0
    cache_write_tokens: int = 0  # also a part of input_tokens

    @property
    def total_tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cached_tokens + other.cached_tokens,
            self.cache_write_tokens + other.cache_write_tokens,
        )


@dataclass(frozen=True)
class Turn:
    """One reply of the model, and the results that its calls got."""

    text: str
    calls: list[Call]
    stop: Stop
    vendor_stop: str | None = None  # the vendor's own word for `stop`
    refusal: str = ""  # where the vendor keeps a refusal apart from the text
    usage: Usage = Usage()
    model: str = ""  # as the reply names it
    results: list[Result] = field(default_factory=list)
    cached: bool = False  # taken from a CallCache, so no request was made
    items: list[Json] = field(default_factory=list, repr=False)  # what joins the history, untouched
    request: Json = field(default_factory=dict, compare=False, repr=False)  # wire JSON
    reply: Json = field(default_factory=dict, compare=False, repr=False)  # wire JSON; a stream is assembled
    started: float = field(default=0.0, compare=False, repr=False)  # on time.perf_counter()
    seconds: float = field(default=0.0, compare=False, repr=False)
