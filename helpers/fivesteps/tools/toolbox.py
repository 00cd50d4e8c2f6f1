"""Step 4: the one door through which every call passes. Check it, run it, record it."""

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Self

from fivesteps import tracing
from fivesteps.conversation import Call, Decision, Result, User
from fivesteps.drivers import Actions, drive, drive_async
from fivesteps.tools.access import RateLimit, Who, as_user
from fivesteps.tools.approval import Waiting, Write, as_shown, keywords_as_approved
from fivesteps.tools.arguments import BadArguments, clip, parse
from fivesteps.tools.audit import AuditLog
from fivesteps.tools.calls import TurnOfCalls
from fivesteps.tools.definition import Tool, ToolError, tool
from fivesteps.tools.execution import Checked, Executor
from fivesteps.tools.flow import FlowOfCalls, NextCalls
from fivesteps.tools.waiting import Waiter

Tools = Iterable[Tool | Callable[..., Any]]


class Toolbox:
    """Runs a model's calls. Whatever the model or a tool does, you get a Result and not an exception."""

    def __init__(
        self,
        tools: Tools = (),
        *,
        max_chars: int = 10_000,  # of one result
        max_calls: int = 32,  # in one turn
        max_parallel: int = 8,
        rate_limit: RateLimit | bool = True,  # True: 120 calls a minute for each signed-in user
        redact: bool = True,
        audit: AuditLog | None = None,
    ) -> None:
        if max_chars < 300 or max_calls < 1 or max_parallel < 1:
            raise ValueError("max_chars must be at least 300, and max_calls and max_parallel at least 1.")
        if not isinstance(rate_limit, RateLimit | bool | None):
            raise TypeError("rate_limit takes RateLimit(calls, seconds), or False for none.")
        self._tools = _by_name(tools)
        self.max_calls, self.max_parallel = max_calls, max_parallel
        self.rate_limit = RateLimit(120, anonymous=False) if rate_limit is True else rate_limit
        self._audit = AuditLog() if audit is None else audit
        self._executor = Executor(max_chars, redact)
        self._waiter = Waiter(max_parallel)

    @property
    def audit(self) -> AuditLog:
        return self._audit

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._tools.values())

    def __getitem__(self, name: str) -> Tool:
        return self._tools[name]

    def __repr__(self) -> str:
        return f"Toolbox([{', '.join(self._tools)}])"

    def offered_to(self, user: Who = None) -> list[Tool]:
        user = as_user(user)
        return [each for each in self if each.permits(user)]

    def for_questions(self, questions: Sequence[str]) -> "Toolbox":
        """The toolbox for the last of a conversation's questions. Override it to narrow the offer."""
        return self

    def with_tools(self, tools: Tools) -> Self:
        """A toolbox of other tools, with the same settings, rate limit and audit log."""
        other = copy.copy(self)
        other._tools = _by_name(tools)
        return other

    def call(self, name: str, arguments: Any = None, *, user: Who = None) -> Result:
        """Run one call. `arguments` is a dict or JSON text."""
        return self.call_all([_one_call(name, arguments)], user=user)[0]

    async def call_async(self, name: str, arguments: Any = None, *, user: Who = None) -> Result:
        return (await self.call_all_async([_one_call(name, arguments)], user=user))[0]

    def call_all(self, calls: Sequence[Call], *, user: Who = None) -> list[Result]:
        """Run one turn's calls. Results come in call order; a write comes back as Waiting."""
        return drive(self._calling(calls, as_user(user)))

    async def call_all_async(self, calls: Sequence[Call], *, user: Who = None) -> list[Result]:
        return await drive_async(self._calling(calls, as_user(user)))

    def refuse(self, calls: Sequence[Call], why: str, *, user: User | None = None) -> list[Result]:
        """Answer and record calls that must not run, such as those of a turn that was cut short."""
        return drive(self.checked(calls, user, refusal=why).running())

    # An agent uses these two, since it needs the results even when the run is cancelled.

    def checked(self, calls: Sequence[Call], user: User | None, refusal: str | None = None) -> TurnOfCalls:
        """A turn's calls, ready to run."""
        checked: list[tuple[Checked | Result, tracing.Span]] = []
        for position, call in enumerate(calls):
            span = tracing.start_call(call, call.name if call.name in self._tools else "unknown")
            if position >= self.max_calls:
                refusal = refusal or f"a turn may make {self.max_calls} calls at most"
            if refusal:
                checked.append((self._executor.not_run(call, refusal), span))
            else:
                checked.append((self._check(call, user, earlier=calls[:position]), span))
        return TurnOfCalls(checked, user, self._executor, self._audit, self._waiter)

    def decided(self, call: Call, shown: Call, decision: Decision, user: User | None) -> Write:
        """A write that a person has approved or denied, ready to run."""
        checked: Checked | Result
        if decision.approved:
            checked = self._check_again(call, shown, user)
        else:
            checked = self._executor.failure(shown, "denied", "A person denied this. Do not ask again.")
        return Write(checked, decision, user, self._executor, self._audit, self._waiter)

    def _calling(self, calls: Sequence[Call], user: User | None) -> Actions[list[Result]]:
        results = yield from self.checked(calls, user).running()
        return [self._decidable(call, result, user) for call, result in zip(calls, results, strict=True)]

    def calling_as_ready(self, next_calls: NextCalls, user: User | None) -> Actions[None]:
        """For a plan: `next_calls` is told of results as they come, and gives the calls that can now run."""
        flow = FlowOfCalls(next_calls, partial(self.checked, user=user), partial(self._decidable, user=user))
        return flow.running(self._waiter)

    def _decidable(self, call: Call, result: Result, user: User | None) -> Result:
        if result.error != "needs_approval":
            return result
        # Copies, so nothing that happens to the arguments from now on can change what runs.
        write_for = partial(self.decided, copy.deepcopy(call), copy.deepcopy(result.call), user=user)
        return Waiting(result.call, result.content, result.error, _write_for=write_for)

    def _check(self, call: Call, user: User | None, earlier: Sequence[Call]) -> Checked | Result:
        fail = self._executor.failure
        if self.rate_limit and not self.rate_limit.allow(user):
            return fail(call, "rate_limited", "Too many calls. Stop, and tell the user to try again later.")
        found = self._tools.get(call.name)
        if found is None or not found.permits(user):
            return self._not_on_offer(call, user)
        if found.writes and any(other.id == call.id for other in earlier):  # one approval must not cover two
            return self._executor.not_run(call, "another call in this turn has the same id")
        try:
            keywords = found.validate(parse(call.arguments))
            if found.writes:
                shown = as_shown(call, keywords)
                return fail(shown, "needs_approval", "Not run: a person must approve this first.")
            return Checked(call, found, keywords, user)
        except (BadArguments, ToolError) as problem:
            parameters = ", ".join(found.schema.get("properties", {})) or "none"
            return fail(call, "bad_arguments", f"{problem} Parameters of {found.name}: {parameters}.")
        except (Exception, SystemExit) as exception:  # from a validator of the tool's own
            return self._executor.crash(call, exception)

    def _check_again(self, call: Call, shown: Call, user: User | None) -> Checked | Result:
        """An approval can come days later, when the user has another role or the tool has changed."""
        found = self._tools.get(call.name)
        if found is None or not found.permits(user):
            return self._not_on_offer(shown, user)
        try:
            keywords = keywords_as_approved(found, call, shown)
        except (Exception, SystemExit) as exception:
            return self._executor.crash(shown, exception)
        if keywords is None:
            return self._executor.not_run(shown, "the tool no longer takes the arguments that were approved")
        return Checked(shown, found, keywords, user)

    def _not_on_offer(self, call: Call, user: User | None) -> Result:
        names = ", ".join(each.name for each in self.offered_to(user)) or "none"
        message = f"There is no tool '{clip(call.name)}' for this user. Available tools: {names}."
        return self._executor.failure(
            call, "forbidden" if call.name in self._tools else "unknown_tool", message
        )


def _by_name(tools: Tools) -> dict[str, Tool]:
    named: dict[str, Tool] = {}
    for each in tools:
        each = each if isinstance(each, Tool) else tool(each)
        if named.setdefault(each.name, each) is not each:
            raise ValueError(f"Two tools are named {each.name!r}: rename one with @tool(name=...).")
    return named


def _one_call(name: str, arguments: Any) -> Call:
    return Call("call", name if isinstance(name, str) else "", arguments)
