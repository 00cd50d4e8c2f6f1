"""Wait, on a worker thread, for an async tool."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

from fivesteps.workers import submit


def wait_for(work: Coroutine[Any, Any, Any], loop: asyncio.AbstractEventLoop | None) -> Any:
    """With no `loop` of the application's, the work gets its own, so one that blocks holds up nothing."""
    if loop:
        return asyncio.run_coroutine_threadsafe(work, loop).result()

    async def main() -> Any:
        asyncio.get_running_loop().set_default_executor(_OnWorkers())
        return await work

    return asyncio.run(main())


class _OnWorkers(ThreadPoolExecutor):
    """Sends `asyncio.to_thread` to our workers, where a stuck call can't keep Python from exiting."""

    def submit(self, function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Future[Any]:
        return submit(partial(function, *args, **keywords))
