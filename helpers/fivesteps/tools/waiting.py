"""Start some jobs, and wait until each has ended or passed its deadline."""

import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING

from fivesteps.drivers import Action
from fivesteps.tools.jobs import GivenUp, Job
from fivesteps.tools.line import current_line
from fivesteps.tools.sharing import thread_bound_connections

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

MoreJobs = Callable[[], Sequence[Job]]

_LONGEST_NAP = 0.2  # a long wait hides Ctrl-C on Windows


class Waiter:
    """Waits for one toolbox's jobs. If the wait is cancelled, the jobs are too."""

    def __init__(self, at_once: int) -> None:
        self._at_once = at_once
        self._apps_loop = _running_loop()

    def running(self, jobs: Sequence[Job], more: MoreJobs = tuple) -> Action:
        """`more` is asked for further jobs at the start, and whenever one may have ended."""
        return Action(partial(self._block, jobs, more), partial(self._await, jobs, more))

    def _block(self, jobs: Sequence[Job], more: MoreJobs) -> None:
        wakes: SimpleQueue[None] = SimpleQueue()  # lighter than a threading.Event
        wake = partial(wakes.put, None)
        with _Batch(jobs, more, self._at_once, self._loop_that_sent_us(), wake) as batch:
            while batch.move_on():
                with suppress(Empty):
                    wakes.get(timeout=batch.nap)

    async def _await(self, jobs: Sequence[Job], more: MoreJobs) -> None:
        import asyncio

        loop, woken = asyncio.get_running_loop(), asyncio.Event()
        self._apps_loop = loop

        def wake() -> None:
            with suppress(RuntimeError):  # a job that was left behind can outlive the loop
                loop.call_soon_threadsafe(woken.set)

        with _Batch(jobs, more, self._at_once, loop, wake) as batch:
            while batch.move_on():
                alarm = loop.call_later(batch.nap, woken.set)
                await woken.wait()
                alarm.cancel()
                woken.clear()

    def _loop_that_sent_us(self) -> "AbstractEventLoop | None":
        """Under `to_thread`, async tools belong on the application's loop, where their pools were made."""
        is_loops_helper = threading.current_thread().name.startswith(("asyncio_", "AnyIO worker"))
        if is_loops_helper and self._apps_loop and self._apps_loop.is_running():
            return self._apps_loop
        return None


def _running_loop() -> "AbstractEventLoop | None":
    if "asyncio" in sys.modules:
        with suppress(RuntimeError):
            return sys.modules["asyncio"].get_running_loop()  # type: ignore[no-any-return]
    return None


class _Batch:
    def __init__(
        self,
        jobs: Sequence[Job],
        more: MoreJobs,
        at_once: int,
        loop: "AbstractEventLoop | None",
        wake: Callable[[], None],
    ) -> None:
        self._at_once, self._wake, self._line = at_once, wake, current_line()
        self._more, self._loop = more, loop
        self._not_begun: deque[Job] = deque()
        self._begun: list[Job] = []  # running, or in the line
        self._to_run_here: deque[Job] = deque()
        self._held_up_since: dict[Job, float] = {}
        self.nap = _LONGEST_NAP  # seconds until something must be looked at again
        self._add(jobs)

    def _add(self, jobs: Sequence[Job]) -> None:
        for job in jobs:
            job.loop = self._loop
            job.when_ended.append(self._wake)
            self._not_begun.append(job)

    def __enter__(self) -> "_Batch":
        return self

    def __exit__(self, *_: object) -> None:
        for job in [*self._not_begun, *reversed(self._begun)]:  # last first, or each would let the next start
            if not job.ended:
                self._give_up(job, "cancelled")

    def move_on(self) -> bool:
        """Do what can be done now. Returns whether there is more to wait for."""
        while self._to_run_here:
            _run_here(self._to_run_here.popleft())
        self._line.pass_an_overdue_job()
        self.nap = _LONGEST_NAP
        self._begun = [job for job in self._begun if not self._is_over(job)]
        self._add(self._more())
        while self._not_begun and len(self._begun) < self._at_once:
            job = self._not_begun.popleft()
            self._begun.append(job)
            self._begin(job)
            self.nap = min(self.nap, job.timeout)
        return bool(self._begun)

    def _begin(self, job: Job) -> None:
        if not job.takes_turns:
            job.start()
            return
        connections = thread_bound_connections(job.function)
        if connections:
            job.stoppers += [each.interrupt for each in connections]
            self._line.join(job, start=partial(self._hand_back, job))
        else:
            self._line.join(job, start=job.start)

    def _hand_back(self, job: Job, _thread: object) -> None:
        self._to_run_here.append(job)
        self._wake()

    def _is_over(self, job: Job) -> bool:
        if job.ended:
            if isinstance(job.exception, KeyboardInterrupt):
                raise job.exception
            return True
        now = time.perf_counter()
        why: GivenUp
        if job.started:  # the wait in the line is not the tool's fault, so its clock starts only now
            since, why = job.started, "timed_out"
        elif self._line.holds_up(job):
            since, why = self._held_up_since.setdefault(job, now), "held_up"
        else:
            return False
        left = since + job.timeout - now
        if left > 0:
            self.nap = min(self.nap, left)
            return False
        self._give_up(job, why)
        return True

    def _give_up(self, job: Job, why: GivenUp) -> None:
        keeps_its_place = why == "cancelled" and job.started  # until it ends, or its own deadline passes
        if job.takes_turns and not keeps_its_place:
            self._line.leave(job)
        job.give_up(why)


def _run_here(job: Job) -> None:
    """For a tool whose sqlite3 connection works on this thread only. Its deadline interrupts the query."""
    deadline = threading.Timer(job.timeout, job.give_up, ["timed_out"])
    deadline.daemon = True
    deadline.start()
    job.start(on_a_thread=lambda run: run())
    deadline.cancel()
    job.stoppers.clear()
