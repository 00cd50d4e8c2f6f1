"""A job is one call's work, with its deadline. This is how it starts, ends, and is told to stop."""

import contextvars
import inspect
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from fivesteps.workers import in_background

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

GivenUp = Literal["timed_out", "cancelled", "held_up"]

_current: contextvars.ContextVar["Job | None"] = contextvars.ContextVar("job", default=None)


@dataclass(eq=False)
class Job:
    function: Callable[..., Any]  # the tool's own, which tells what the work may share
    work: Callable[[], Any]  # gives a value, or something to await
    encode: Callable[[Any], str]
    timeout: float
    takes_turns: bool  # waits in the line, so that it runs alone
    order: object = None  # no job overtakes an earlier one with the same `order`
    loop: "AbstractEventLoop | None" = None  # where async work runs; None gives it a loop of its own
    context: contextvars.Context = field(default_factory=contextvars.copy_context)

    started: float = 0.0  # on time.perf_counter(); 0 until it starts
    seconds: float = 0.0
    ended: bool = False
    given_up: GivenUp | None = None
    value: str = ""
    exception: BaseException | None = None
    stoppers: list[Callable[[], object]] = field(default_factory=list)
    when_ended: list[Callable[[], object]] = field(default_factory=list)

    def start(self, on_a_thread: Callable[[Callable[[], None]], None] = in_background) -> None:
        self.started = time.perf_counter()
        self.context.run(_current.set, self)
        try:
            if self.loop and inspect.iscoroutinefunction(self.function):
                self.loop.call_soon_threadsafe(self._start_task, context=self.context)
            else:
                on_a_thread(partial(self.context.run, self._run))
        except RuntimeError as refused:  # no thread to be had, or the loop has closed
            self._end(exception=refused)

    def give_up(self, why: GivenUp) -> None:
        """Stop waiting for the work, and call whatever it registered with `stop_with`."""
        self.given_up = why
        if self.started:
            self.seconds = time.perf_counter() - self.started
            if self.stoppers:
                in_background(self._keep_stopping)

    def _run(self) -> None:
        try:
            value = self.work()
            if inspect.isawaitable(value):
                from fivesteps.tools.own_loop import wait_for  # asyncio is slow to import

                value = wait_for(_stoppable(value), self.loop)
            self._end(self.encode(value))
        except BaseException as exception:  # SystemExit too
            self._end(exception=exception)

    def _start_task(self) -> None:
        async def run() -> None:
            try:
                if self.given_up:
                    raise TimeoutError("This call was given up before it began.")
                self._end(self.encode(await _stoppable(self.work())))
            except BaseException as exception:
                self._end(exception=exception)

        assert self.loop
        self._task = self.loop.create_task(run())  # kept, because a loop holds its tasks weakly

    def _end(self, value: str = "", exception: BaseException | None = None) -> None:
        self.value, self.exception = value, exception
        if not self.given_up:
            self.seconds = time.perf_counter() - self.started
        self.ended = True
        for tell in self.when_ended:
            tell()
        # Both refer back to this job, which would leave it, and all it holds, to the garbage collector.
        self.when_ended, self.context = [], contextvars.Context()

    def _keep_stopping(self) -> None:
        """Again and again, because DuckDB drops an interrupt that is sent before the query starts."""
        while self.stoppers:
            for stopper in list(self.stoppers):
                with suppress(Exception):
                    stopper()
            time.sleep(0.02)


@contextmanager
def stop_with(stopper: Callable[[], object]) -> Iterator[None]:
    """Inside a tool, say how to stop what it is about to do: `with stop_with(cursor.interrupt): ...`"""
    job = _current.get()
    if job is None:
        yield
        return
    job.stoppers.append(stopper)
    try:
        if job.given_up:
            raise TimeoutError("This call has already timed out, or been cancelled.")
        yield
    finally:
        job.stoppers.remove(stopper)


async def _stoppable(awaitable: Awaitable[Any]) -> Any:
    """Await the work in this task, which giving up the job cancels."""
    import asyncio

    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    first_time = threading.Lock()

    def cancel() -> None:
        if task and first_time.acquire(blocking=False):  # a second time would cancel its clean-up
            loop.call_soon_threadsafe(task.cancel)

    with stop_with(cancel):
        return await awaitable
