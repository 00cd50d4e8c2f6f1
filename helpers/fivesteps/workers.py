"""Threads that can be left behind.

Python can't kill a thread. ThreadPoolExecutor won't do: a stuck thread would keep its place in the pool,
and would keep Python from exiting.
"""

import os
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any

_MOST_IDLE = 32


class Worker:
    """One thread, which runs tasks in the order that they were given."""

    def __init__(self) -> None:
        self._inbox: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        threading.Thread(target=self._serve, name="fivesteps-worker", daemon=True).start()

    def give(self, task: Callable[[], None]) -> None:
        self._inbox.put(task)

    def retire(self) -> None:
        """The thread ends once it has finished what it has."""
        self._inbox.put(None)

    def _serve(self) -> None:
        for task in iter(self._inbox.get, None):
            task()
            del task  # or an idle thread would keep the last result alive


_idle: deque[Worker] = deque()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # threads don't survive a fork


def in_background(task: Callable[[], None]) -> None:
    """Run a task on an idle worker, or on a new one."""
    try:
        worker = _idle.pop()
    except IndexError:
        worker = Worker()

    def run_then_rest() -> None:
        task()
        if len(_idle) < _MOST_IDLE:
            _idle.append(worker)
        else:
            worker.retire()

    worker.give(run_then_rest)


def submit(
    function: Callable[[], Any], on: Callable[[Callable[[], None]], None] = in_background
) -> Future[Any]:
    """Run a function on a worker, for when its outcome is wanted."""
    future: Future[Any] = Future()

    def attempt() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function())
            except BaseException as exception:
                future.set_exception(exception)

    on(attempt)
    return future
