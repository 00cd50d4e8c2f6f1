"""Calls that become known one by one, as the results of others come in."""

from collections.abc import Callable, Sequence

from fivesteps.conversation import Call, Result
from fivesteps.drivers import Actions
from fivesteps.tools.calls import TurnOfCalls
from fivesteps.tools.jobs import Job
from fivesteps.tools.waiting import Waiter

NextCalls = Callable[[list[Result]], Sequence[Call]]


class FlowOfCalls:
    """Each call is a turn of its own, but all share one wait, and so one limit on how many run at once."""

    def __init__(
        self,
        next_calls: NextCalls,
        check: Callable[[Sequence[Call]], TurnOfCalls],
        decidable: Callable[[Call, Result], Result],
    ) -> None:
        self._next_calls, self._check, self._decidable = next_calls, check, decidable
        self._open: dict[TurnOfCalls, Call] = {}

    def running(self, waiter: Waiter) -> Actions[None]:
        try:
            yield waiter.running([], more=self._more_jobs)
        finally:
            for turn in self._open:  # after Ctrl-C or a cancellation, each call still gets its record
                turn.finish()

    def _more_jobs(self) -> list[Job]:
        jobs: list[Job] = []
        # Again and again, because a call that fails its checks has its result at once.
        while calls := self._next_calls(self._new_results()):
            for call in calls:
                turn = self._check([call])
                self._open[turn] = call
                jobs += turn.make_jobs()
        return jobs

    def _new_results(self) -> list[Result]:
        results = []
        for turn in [each for each in self._open if each.is_over]:
            call = self._open.pop(turn)
            turn.finish()
            results.append(self._decidable(call, turn.results[0]))
        return results
