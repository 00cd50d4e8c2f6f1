"""One turn's calls, from their checks to their audit records."""

from collections.abc import Sequence

from fivesteps import tracing
from fivesteps.conversation import Result, User
from fivesteps.drivers import Actions
from fivesteps.tools.audit import AuditLog, Verdict
from fivesteps.tools.execution import Checked, Executor
from fivesteps.tools.jobs import Job
from fivesteps.tools.waiting import Waiter


class TurnOfCalls:
    """However `running` ends, even by Ctrl-C or a cancellation, each call has a result and a record."""

    def __init__(
        self,
        checked: Sequence[tuple[Checked | Result, tracing.Span]],
        user: User | None,
        executor: Executor,
        audit: AuditLog,
        waiter: Waiter,
    ) -> None:
        self._checked, self._user = checked, user
        self._executor, self._audit, self._waiter = executor, audit, waiter
        self.results: list[Result] = []

    def running(self) -> Actions[list[Result]]:
        jobs: dict[int, Job] = {}
        for position, (each, span) in enumerate(self._checked):
            if isinstance(each, Checked):
                with tracing.inside(span):
                    jobs[position] = self._executor.job(each)
        try:
            if jobs:
                yield self._waiter.running(list(jobs.values()))
        finally:
            for position, (each, span) in enumerate(self._checked):
                self._record(each, jobs.get(position), span)
        return self.results

    def _record(self, checked: Checked | Result, job: Job | None, span: tracing.Span) -> None:
        verdict: Verdict
        if isinstance(checked, Checked):
            assert job
            result, verdict = self._executor.outcome(checked, job), "allowed"
        elif checked.error == "needs_approval":
            result, verdict = checked, "waiting"
        else:
            result, verdict = checked, "refused"
        tracing.end_call(span, result, self._audit.add(result, self._user, verdict))
        self.results.append(result)
