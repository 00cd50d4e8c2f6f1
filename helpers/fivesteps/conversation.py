"""The words that everything shares: user, call, result, turn, run and event. All of it is plain data."""

import json
import secrets
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

Json = dict[str, Any]
T = TypeVar("T")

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
    "cancelled",
]

Stop = Literal[
    "answered",  # finished, with text and no call
    "calls",  # finished, and waits for results
    "paused",  # a server tool needs more time: send the history again as it is
    "truncated",  # cut short by the limit on output tokens
    "context_overflow",  # the conversation is longer than the model can read
    "refused",  # the model declined
    "blocked",  # the vendor's filter stopped the prompt or the reply
    "malformed",  # the vendor could not make a valid call of what the model wrote
    "call_as_text",  # a call arrived as prose, because the server's tool parser is off or wrong
    "empty",  # finished with nothing to say
]

# Each status that a run can have, and what it means.
REASONS = {
    "running": "The run has not finished.",
    "answered": "The question was answered.",
    "needs_approval": "A write waits for a person: approve or deny it with resume().",
    "step_limit": "The model used all its turns (max_steps) without answering.",
    "token_limit": "The run used up its token_budget.",
    "truncated": "The model's turn was cut short, so none of its calls ran. Allow more output tokens.",
    "context_overflow": "The conversation is too long for the model. "
    "Drop its oldest exchanges with resume(keep_exchanges=N), or ask for less.",
    "refused": "The model declined to answer.",
    "blocked": "The vendor's filter blocked the question or the reply.",
    "malformed": "The model kept writing calls that the vendor could not read.",
    "call_as_text": "A call arrived as text, so it did not run. Check the server's tool parser and template.",
    "empty": "The model's reply was empty.",
    "unavailable": "The request failed. Nothing is lost: resume() sends it again.",
    "cancelled": "The run was stopped before it finished. resume() goes on from there.",
    "interrupted": "The process that ran this has gone. resume() goes on from there.",
}


def new_id() -> str:
    return secrets.token_hex(16)


def copy_with(original: T, **changes: Any) -> T:
    """A copy of a plain record with some fields changed. Neither `__init__` nor `__post_init__` runs.

    The loop uses it because dataclasses.replace, which runs both, would cost a tenth of its CPU.
    """
    unknown = changes.keys() - vars(original).keys()
    if unknown:
        raise TypeError(f"{type(original).__name__} has no field {unknown.pop()!r}.")
    copy = object.__new__(type(original))
    vars(copy).update(vars(original), **changes)
    return copy


@dataclass(frozen=True)
class User:
    """The signed-in person, as your application knows them. A model never sees or sets this."""

    id: int | str
    role: str | None = None


@dataclass(frozen=True)
class Call:
    """A model's request to run a tool. Nothing in it can be trusted yet."""

    id: str
    name: str
    arguments: Any  # a dict; or, if what the model wrote is not valid JSON, that text
    models_id: str | None = field(default=None, repr=False)  # set when we had to give the call a new id

    @property
    def wire_id(self) -> str:
        """The id under which the result goes back."""
        return self.models_id or self.id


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
    cache_write_tokens: int = 0  # a part of the input too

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
    refusal: str = ""  # the vendor's reason, where it keeps one apart from the text
    usage: Usage = Usage()
    model: str = ""  # as the reply names it
    results: list[Result] = field(default_factory=list)
    cached: bool = False  # taken from a CallCache, so no request was made
    items: list[Json] = field(default_factory=list, repr=False)  # what joins the history, untouched
    request: Json = field(default_factory=dict, compare=False, repr=False)  # wire JSON
    reply: Json = field(default_factory=dict, compare=False, repr=False)  # wire JSON; a stream is assembled
    started: float = field(default=0.0, compare=False, repr=False)  # on time.perf_counter()
    seconds: float = field(default=0.0, compare=False, repr=False)
    id: str = field(default_factory=new_id, compare=False, repr=False)  # one for each request, to bill by


class ModelError(Exception):
    """A request that gave no turn. If `transient`, the same request may work later."""

    run: Any = None  # the agent attaches the run so far

    def __init__(
        self,
        message: str,
        *,
        status: int | None = None,
        transient: bool = False,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.transient = transient
        self.retry_after = retry_after  # seconds, if the server said how long to wait


@dataclass(frozen=True)
class Exchange:
    """One question of a conversation. All that followed from it is in the history, up to the next one."""

    question: str
    start: int  # the position of the question in the history


@dataclass(frozen=True)
class Decision:
    """A person's word on one write."""

    approved: bool
    by: User | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class RunState:
    """One question, and all that has followed from it. It never changes; going on makes a new one."""

    question: str
    status: str = "running"  # a key of REASONS
    answer: str | None = None
    turns: tuple[Turn, ...] = field(default=(), repr=False)
    error: ModelError | None = field(default=None, repr=False)
    user: User | None = field(repr=False)
    id: str = field(repr=False)
    conversation_id: str = field(repr=False)  # shared by a run and its follow-ups
    format: str = field(repr=False)  # of the history
    history: tuple[Json, ...] = field(repr=False)  # the whole conversation, as wire JSON
    exchanges: tuple[Exchange, ...] = field(repr=False)  # those in the history; the last is this run's
    tool_choice: str = field(default="auto", repr=False)  # for the next request
    offer: str = field(default="", repr=False)  # a fingerprint of the tools and instructions last sent
    write_ids: tuple[str, ...] = field(default=(), repr=False)  # of every write in the conversation
    decisions: dict[str, Decision] = field(default_factory=dict, repr=False)  # by the id of the call

    @property
    def reason(self) -> str:
        """The status as a sentence, with the server's own words if it had any."""
        if self.error:
            return f"{REASONS[self.status]} {self.error}"
        if self.status == "context_overflow" and self.turns[-1].refusal:
            return f"{REASONS[self.status]} The server said: {self.turns[-1].refusal}"
        return REASONS[self.status]

    @property
    def results(self) -> list[Result]:
        return [result for turn in self.turns for result in turn.results]

    @property
    def usage(self) -> Usage:
        return sum((turn.usage for turn in self.turns), Usage())

    @property
    def waiting(self) -> list[Call]:
        """The writes that need a decision, with the exact arguments that they would run with."""
        return [deepcopy(result.call) for result in self.results if result.error == "needs_approval"]


@dataclass(frozen=True)
class Event:
    """Something that has just happened in a run. `kind` says which of the last four fields are filled."""

    kind: Literal["text", "turn", "call", "result", "waiting", "end"]
    run: Any = field(repr=False)  # as it stands
    text: str = ""  # text: the piece that has arrived; end: the answer, if there is one
    turn: Turn | None = None  # turn
    call: Call | None = None  # call, result, waiting
    result: Result | None = None  # result
