"""Write waiting code once, and run it blocking or async.

Such code is a generator. Wherever it would wait it yields an Action, and gets back what the action
returned, or has the action's exception raised at that line.
"""

import inspect
from collections.abc import Awaitable, Callable, Generator
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Action:
    """One wait, in both styles."""

    blocking: Callable[[], Any]
    awaitable: Callable[[], Awaitable[Any]]


Actions = Generator[Action, Any, T]


def drive(actions: Actions[T]) -> T:
    go_on: Callable[[Any], Action] = actions.send
    outcome: Any = None
    while True:
        try:
            action = go_on(outcome)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]
        try:
            go_on, outcome = actions.send, action.blocking()
        except BaseException as exception:  # Ctrl-C too, so that the generator can tidy up
            go_on, outcome = actions.throw, exception


async def drive_async(actions: Actions[T]) -> T:
    import asyncio  # slow to import, and blocking programs never need it

    go_on: Callable[[Any], Action] = actions.send
    outcome: Any = None
    cancelled = False
    while True:
        try:
            action = go_on(outcome)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]
        try:
            if cancelled:
                go_on, outcome = actions.send, await _shielded(action.awaitable())
            else:
                go_on, outcome = actions.send, await action.awaitable()
        except GeneratorExit:  # the event loop has gone, so nothing more can be awaited
            raise
        except BaseException as exception:
            cancelled = cancelled or isinstance(exception, asyncio.CancelledError)
            go_on, outcome = actions.throw, exception


def in_thread(function: Callable[[], Any]) -> Action:
    """A short blocking call, such as a save. Cancelling waits for it, so it is never left half known."""

    async def off_the_loop() -> Any:
        import asyncio

        return await seen_through(asyncio.to_thread(function))

    return Action(function, off_the_loop)


async def seen_through(work: Awaitable[T]) -> T:
    """Await it. A cancellation is held back until it has ended."""
    import asyncio

    pending = asyncio.ensure_future(work)
    try:
        return await asyncio.shield(pending)
    except asyncio.CancelledError:
        await _shielded(asyncio.wait([pending]))
        raise


def as_one(start: Callable[[], Actions[Any]]) -> Action:
    """Waiting code, as a single action."""
    return Action(lambda: drive(start()), lambda: drive_async(start()))


def callback(function: Callable[[Any], object], argument: object) -> Action:
    """Call the application's own function, which in async code may be async."""

    def call() -> None:
        returned = function(argument)
        if inspect.iscoroutine(returned):
            returned.close()
            raise TypeError("on_text or on_event is async, and blocking code can't await it. Use ask_async.")

    async def call_async() -> None:
        returned = function(argument)
        if inspect.isawaitable(returned):
            await returned

    return Action(call, call_async)


def done(outcome: object) -> Action:
    """For when there turns out to be nothing to wait for."""

    async def at_once() -> object:
        return outcome

    return Action(lambda: outcome, at_once)


def pause(seconds: float) -> Action:
    import asyncio
    import time

    return Action(lambda: time.sleep(seconds), lambda: asyncio.sleep(seconds))


async def _shielded(awaitable: Awaitable[Any]) -> Any:
    """Under anyio, and so in FastAPI, a cancelled task is cancelled again at every await."""
    import anyio

    with anyio.CancelScope(shield=True):
        return await awaitable
