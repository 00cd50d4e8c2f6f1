"""Make a job of a call that has passed its checks, and word each outcome for the model."""

import logging
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from fivesteps.conversation import Call, Failure, Json, Result, User
from fivesteps.tools.definition import Tool, ToolError
from fivesteps.tools.jobs import Job
from fivesteps.tools.results import encode, encode_error, unknown_outcome

log = logging.getLogger("fivesteps")


@dataclass(frozen=True)
class Checked:
    """A call that may run, with its validated arguments."""

    call: Call
    tool: Tool
    keywords: Json
    user: User | None


class NotRun(Exception):
    """Raised just before a tool's function, to keep it from running. The text says why."""


class _Unusable(Exception):
    pass


@dataclass(frozen=True)
class Executor:
    max_chars: int
    redact: bool

    def job(self, checked: Checked, first: Callable[[], None] | None = None) -> Job:
        """The deadline covers encoding too. `first` runs right before the function."""
        tool, keywords = checked.tool, checked.keywords
        if tool.user_parameter:
            keywords = {**keywords, tool.user_parameter.name: checked.user}

        def work() -> Any:
            if first:
                first()
            return tool.function(**keywords)

        return Job(tool.function, work, partial(self._encode, tool), tool.timeout, tool.takes_turns)

    def outcome(self, checked: Checked, job: Job) -> Result:
        call = checked.call
        if not job.started:
            return self._never_started(checked, job)
        if checked.tool.writes and (job.given_up or isinstance(job.exception, KeyboardInterrupt)):
            result = unknown_outcome(call)
        elif job.given_up == "timed_out":
            result = self.failure(call, "timeout", f"No result within {job.timeout:g} s. Ask for less.")
        elif job.given_up or isinstance(job.exception, KeyboardInterrupt):
            result = self.failure(call, "cancelled", "The run was cancelled before this call finished.")
        elif job.exception is not None:
            result = self.crash(call, job.exception)
        else:
            return Result(call, job.value, started=job.started, seconds=job.seconds)
        return replace(result, started=job.started, seconds=job.seconds)

    def failure(self, call: Call, kind: Failure, message: str, cause: BaseException | None = None) -> Result:
        return Result(call, encode_error(kind, message, self.max_chars, self.redact), kind, exception=cause)

    def not_run(self, call: Call, why: str) -> Result:
        return self.failure(call, "not_run", f"Not run: {why}.")

    def crash(self, call: Call, exception: BaseException) -> Result:
        """The model gets a reference; the log gets the traceback under the same one."""
        if isinstance(exception, NotRun):
            return self.not_run(call, str(exception))
        if isinstance(exception, ToolError):
            with suppress(Exception):  # even __str__ can raise
                return self.failure(call, "tool_failed", str(exception), exception)
        kind: Failure = "tool_failed"
        message = "The tool failed."
        if isinstance(exception, _Unusable) and exception.__cause__:
            kind, message = "unusable_result", "The tool ran, but its result can't be sent."
            exception = exception.__cause__
        reference = "err-" + secrets.token_hex(4)
        log.error("Tool %r failed, reference %s", call.name, reference, exc_info=exception)
        message += f" Do not repeat the call; give the user the reference {reference}."
        return self.failure(call, kind, message, exception)

    def _never_started(self, checked: Checked, job: Job) -> Result:
        if job.given_up != "held_up":
            return self.not_run(checked.call, "the run was cancelled")
        log.warning(
            "Tool %r was not run, because a call that timed out is still running and may share its data. "
            "Give that tool a way to stop (stop_with), or mark this one parallel=True if it is safe.",
            checked.call.name,
        )
        if checked.tool.writes:
            return self.not_run(checked.call, "an earlier call has not finished")
        return self.failure(checked.call, "timeout", "An earlier call has not finished. Try again later.")

    def _encode(self, tool: Tool, value: Any) -> str:
        try:
            return encode(value, self.max_chars, tool.columns, self.redact)
        except ToolError:
            raise
        except Exception as exception:
            raise _Unusable from exception
