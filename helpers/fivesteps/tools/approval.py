"""Writes: each waits for a person, runs at most once, and is recorded before it runs."""

import json
import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from pydantic_core import to_jsonable_python

from fivesteps import tracing
from fivesteps.conversation import Call, Decision, Json, Result, User
from fivesteps.drivers import Actions, drive, drive_async, pause
from fivesteps.tools.access import Who, as_user
from fivesteps.tools.arguments import BadArguments, parse
from fivesteps.tools.audit import AuditLog
from fivesteps.tools.definition import Tool, ToolError
from fivesteps.tools.execution import Checked, Executor, NotRun
from fivesteps.tools.jobs import Job
from fivesteps.tools.waiting import Waiter

log = logging.getLogger("fivesteps")


@dataclass
class Write:
    """One decided write. `running` sets its `result`, unless it is cancelled before the write begins."""

    checked: Checked | Result  # a Result if it must not run after all
    decision: Decision
    user: User | None
    executor: Executor
    audit: AuditLog
    waiter: Waiter
    result: Result | None = None

    def running(self) -> Actions[None]:
        checked = self.checked
        span = tracing.start_call(checked.call, checked.call.name)
        if isinstance(checked, Result):
            self._finish(checked, span)
            return
        with tracing.inside(span):
            job = self.executor.job(checked, first=self._record_the_start)
        job.order = (self.audit, self.user and str(self.user.id))  # one user's writes keep their order
        job.when_ended.append(partial(_log_a_late_end, checked.call, job))
        try:
            yield self.waiter.running([job])
        finally:
            outcome = self.executor.outcome(checked, job)
            if job.started or job.given_up == "held_up":
                self._finish(outcome, span)
            else:  # cancelled while it stood in line, so it can still be run later
                tracing.end_call(span, outcome, None)

    def _record_the_start(self) -> None:
        if not self.audit.add(self.checked.call, self.user, "approved", self.decision.by):
            raise NotRun("its audit record could not be stored")

    def _finish(self, result: Result, span: tracing.Span) -> None:
        self.result = result
        record = self.audit.add(
            result, self.user, "approved" if self.decision.approved else "denied", self.decision.by
        )
        tracing.end_call(span, result, record)


def _log_a_late_end(call: Call, job: Job) -> None:
    """Someone has to find out what became of a write whose outcome was unknown."""
    if job.given_up and job.exception is None:
        log.warning(
            "The write %r (call %r), recorded as outcome_unknown, has now succeeded", call.name, call.id
        )


@dataclass
class _Once:
    lock: threading.Lock = field(default_factory=threading.Lock)
    write: Write | None = None


@dataclass(frozen=True)
class Waiting(Result):
    """The result of a write that has not run. `call.arguments` are the validated ones that it would use."""

    _write_for: Callable[[Decision], Write] = field(kw_only=True, compare=False, repr=False)
    _once: _Once = field(default_factory=_Once, kw_only=True, compare=False, repr=False)

    def decide(self, approve: bool, by: Who = None) -> Result:
        """Run the write or deny it. Only the first decision counts. `by` goes in the audit log."""
        return drive(self.deciding(approve, by))

    async def decide_async(self, approve: bool, by: Who = None) -> Result:
        return await drive_async(self.deciding(approve, by))

    def deciding(self, approve: bool, by: Who) -> Actions[Result]:
        decision, once = Decision(as_decision(approve), as_user(by)), self._once
        while not once.lock.acquire(blocking=False):  # another click got here first
            yield pause(0.02)
        try:
            once.write = once.write or self._write_for(decision)
            if once.write.result is None:
                yield from once.write.running()
            assert once.write.result
            return once.write.result
        finally:
            once.lock.release()


def as_decision(approve: object) -> bool:
    if not isinstance(approve, bool):  # "no" is truthy
        raise TypeError(f"A decision is True or False, not {approve!r}.")
    return approve


def as_shown(call: Call, keywords: Json) -> Call:
    """The call as a person sees it: validated, and with its defaults filled in."""
    return replace(
        call, arguments=_with_all_that_was_sent(to_jsonable_python(keywords), parse(call.arguments))
    )


def _with_all_that_was_sent(shown: Any, sent: Any) -> Any:
    """A pydantic model can leave a field out of its JSON, but the write would still run with it."""
    if isinstance(shown, dict) and isinstance(sent, dict):
        hidden = {key: item for key, item in sent.items() if key not in shown and item is not None}
        return {key: _with_all_that_was_sent(item, sent.get(key)) for key, item in shown.items()} | hidden
    if isinstance(shown, list) and isinstance(sent, list) and len(shown) == len(sent):
        return [_with_all_that_was_sent(*pair) for pair in zip(shown, sent, strict=True)]
    return shown


def keywords_as_approved(tool: Tool, call: Call, shown: Call) -> Json | None:
    """The keywords that mean just what the person saw, or None if the tool no longer reads them so.

    The model's own arguments nearly always do. The shown ones serve when a default is new each time.
    """
    for arguments in (call.arguments, shown.arguments):
        try:
            again = as_shown(call, tool.validate(parse(arguments)))
        except (BadArguments, ToolError):
            continue
        if _in_order(again.arguments) == _in_order(shown.arguments):
            return tool.validate(parse(arguments))  # afresh, since showing uses up an iterator
    return None


def _in_order(value: Any) -> str:
    """JSON with everything sorted, because another process lists a set in another order."""
    if isinstance(value, dict):
        return "{" + ",".join(sorted(json.dumps(key) + _in_order(item) for key, item in value.items())) + "}"
    if isinstance(value, list):
        return "[" + ",".join(sorted(_in_order(item) for item in value)) + "]"
    return json.dumps(value)
