"""The line in which plain functions and writes take turns.

There is one for the whole process, because two toolboxes can share a connection as easily as two tools.
"""

import contextvars
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from functools import partial

from fivesteps.tools.jobs import Job
from fivesteps.tools.sharing import may_share
from fivesteps.workers import Worker, in_background

Starter = Callable[[Callable[[Callable[[], None]], None]], None]  # starts a job, given a thread to run on


class Line:
    """One job at a time, first come first served.

    A job that is still running at its deadline loses its place, so it can't stop the process. Until it
    really ends, it holds up only the jobs that could tread on it.
    """

    def __init__(self, own_thread: bool) -> None:
        self._own_thread = own_thread  # so that a connection which a tool opens is used where it was made
        self.empty()

    def empty(self) -> None:
        self._lock = threading.RLock()
        self._waiting: deque[tuple[Job, Starter]] = deque()
        self._current: Job | None = None
        self._stuck: list[Job] = []
        self._worker: Worker | None = None

    def join(self, job: Job, start: Starter) -> None:
        # A tool may itself use tools, as a sub-agent does. Those would wait for it for ever in this line.
        job.context.run(_inner_line.set, Line(own_thread=False))
        job.when_ended.insert(0, partial(self.leave, job))
        with self._lock:
            self._waiting.append((job, start))
            self._admit_next()

    def leave(self, job: Job) -> None:
        """For a job that has ended, or that nobody waits for any more."""
        with self._lock:
            still_running = job.started and not job.ended
            if job is self._current:
                self._current = None
                if still_running:
                    self._stuck.append(job)
                    self._let_the_thread_go()
            elif job in self._stuck and not still_running:
                self._stuck.remove(job)
            elif not job.started:
                self._waiting = deque(each for each in self._waiting if each[0] is not job)
            self._admit_next()

    def pass_an_overdue_job(self) -> None:
        """Its own waiter may have been cancelled, or be on an event loop that a later one is blocking."""
        job = self._current
        if job and job.started and time.perf_counter() > job.started + job.timeout:
            self.leave(job)

    def holds_up(self, job: Job) -> bool:
        with self._lock:
            return any(_could_tread_on(stuck, job) for stuck in self._stuck)

    def _admit_next(self) -> None:
        if self._current:
            return
        for job, start in self._waiting:
            if not self.holds_up(job):
                self._waiting.remove((job, start))
                self._current = job
                start(self._on_the_thread)
                return

    def _on_the_thread(self, task: Callable[[], None]) -> None:
        if not self._own_thread:
            in_background(task)
            return
        self._worker = self._worker or Worker()
        self._worker.give(task)

    def _let_the_thread_go(self) -> None:
        if self._worker:
            self._worker.retire()
            self._worker = None


def _could_tread_on(stuck: Job, later: Job) -> bool:
    if stuck.order is not None and stuck.order == later.order:
        return True
    return may_share(stuck.function, later.function)


_PROCESS_LINE = Line(own_thread=True)
_inner_line: contextvars.ContextVar[Line | None] = contextvars.ContextVar("line", default=None)

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_PROCESS_LINE.empty)


def current_line() -> Line:
    return _inner_line.get() or _PROCESS_LINE
