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
        self._jobs: dict[int, Job] = {}  # by the position of the call
        self.results: list[Result] = []

    def running(self) -> Actions[list[Result]]:
        jobs = self.make_jobs()
        try:
            if jobs:
                yield self._waiter.running(jobs)
        finally:
            self.finish()
        return self.results

    def make_jobs(self) -> list[Job]:
        for position, (each, span) in enumerate(self._checked):
            if isinstance(each, Checked):
                with tracing.inside(span):
                    self._jobs[position] = self._executor.job(each)
        return list(self._jobs.values())

    @property
    def is_over(self) -> bool:
        return all(job.ended or job.given_up for job in self._jobs.values())

    def finish(self) -> None:
        for position, (each, span) in enumerate(self._checked):
            self._record(each, self._jobs.get(position), span)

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
