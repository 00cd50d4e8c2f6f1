"""A run's events as an async stream."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from typing import Any

import anyio

from fivesteps.conversation import Event
from fivesteps.drivers import Actions, drive_async
from fivesteps.errands import Listener


async def events_of(start: Callable[[Listener], Actions[Any]]) -> AsyncGenerator[Event, None]:
    """The run goes on only when the next event is asked for, and is cancelled when the reader leaves."""
    handed_over: asyncio.Queue[Event | None] = asyncio.Queue()
    reading = True

    async def hand_over(event: Event) -> None:
        if reading:
            handed_over.put_nowait(event)
            if event.kind != "end":
                await handed_over.join()

    running = asyncio.create_task(drive_async(start(hand_over)))
    running.add_done_callback(lambda _: handed_over.put_nowait(None))
    try:
        while event := await handed_over.get():
            yield event
            handed_over.task_done()
        running.result()  # raises what the run raised
    finally:
        reading = False
        running.cancel()
        with anyio.CancelScope(shield=True):  # the run records and saves what it had done
            await asyncio.gather(running, return_exceptions=True)
