"""What the three SDKs' clients have in common: which one to use, in this process and on this loop."""

import os
from abc import ABC, abstractmethod
from functools import partial
from types import ModuleType
from typing import Any

from fivesteps.conversation import Json, ModelError
from fivesteps.drivers import Action
from fivesteps.providers.clients.pools import Network, async_pool, blocking_pool
from fivesteps.providers.clients.settings import Connection
from fivesteps.providers.clients.streams import AsyncChunks, Chunks, Stream
from fivesteps.workers import Worker, submit


class Client(ABC):
    """Sends wire JSON through an SDK's client: one of ours, or the application's `own`."""

    def __init__(self, connection: Connection, own: Any) -> None:
        self.connection = connection
        self._is_ours = own is None
        self._pid = os.getpid()
        self._has_sent = False
        self._async: tuple[Any, Any] = (None, None)  # a pool, and the SDK's client on it
        if self._is_ours:
            self.network = Network.as_now(self._httpx(), connection.uses_proxies)
            self._blocking = self._make(blocking_pool(self.network))
        else:
            self._blocking, own_async = self._sort_out(own)
            self._async = (None, own_async)

    @property
    def secrets(self) -> list[str]:
        """What no error message may show."""
        client = self._blocking or self._async[1]
        keys = [getattr(client, name, None) for name in ("api_key", "auth_token")]
        texts = [each for each in [*keys, *self.connection.headers.values()] if isinstance(each, str)]
        return " ".join(texts).split()

    def post(self, path: str, body: Json) -> Action:
        """Gives the reply's bytes."""
        return Action(partial(self._reply, path, body), partial(self._reply_async, path, body))

    def _reply(self, path: str, body: Json) -> bytes | str:
        return self._post(self._blocking_client(), path, body)

    async def _reply_async(self, path: str, body: Json) -> bytes | str:
        client = await self._async_client()
        if client is not None:
            return await self._post_async(client, path, body)
        import asyncio

        reply: bytes | str = await asyncio.wrap_future(submit(partial(self._reply, path, body)))
        return reply

    def stream(self, path: str, body: Json) -> Stream:
        def blocking() -> Chunks:
            yield from self._chunks(self._blocking_client(), path, body)

        async def awaitable() -> AsyncChunks:
            client = await self._async_client()
            chunks = _on_a_thread(blocking()) if client is None else self._chunks_async(client, path, body)
            try:
                async for chunk in chunks:
                    yield chunk
            finally:
                await chunks.aclose()

        return Stream(blocking, awaitable)

    def _blocking_client(self) -> Any:
        if self._blocking is None:
            raise ModelError(
                "The client that connect() was given is async. Use ask_async, or a blocking client."
            )
        self._mind_forks()
        return self._blocking

    async def _async_client(self) -> Any:
        """None if the application gave us only a blocking client."""
        self._mind_forks()
        if not self._is_ours:
            return self._async[1]
        pool = await async_pool(self.network)
        its_pool, client = self._async
        if its_pool is not pool:
            client = self._make_like(self._blocking, pool, is_async=True)
            self._async = (pool, client)
        return client

    def _mind_forks(self) -> None:
        if self._pid != os.getpid():
            if self._is_ours:
                self._blocking = self._make_like(self._blocking, blocking_pool(self.network), is_async=False)
            elif self._has_sent:
                raise ModelError(
                    "The client that connect() was given was used before this process forked, so it could "
                    "read another process's replies. Make the client, and call connect(), in each worker."
                )
            self._pid = os.getpid()
        self._has_sent = True

    @abstractmethod
    def _httpx(self) -> ModuleType:
        """httpx or httpx2, whichever the SDK takes."""

    @abstractmethod
    def _make(self, pool: Any) -> Any:
        """A blocking client, from the connection and the environment as it is now."""

    @abstractmethod
    def _make_like(self, client: Any, pool: Any, is_async: bool) -> Any:
        """A client with the same address and key on another pool, whatever the environment says by now."""

    @abstractmethod
    def _sort_out(self, own: Any) -> tuple[Any, Any]:
        """The application's client as (blocking, async), with None for a style that it lacks."""

    @abstractmethod
    def _post(self, client: Any, path: str, body: Json) -> bytes | str: ...
    @abstractmethod
    async def _post_async(self, client: Any, path: str, body: Json) -> bytes | str: ...
    @abstractmethod
    def _chunks(self, client: Any, path: str, body: Json) -> Chunks: ...
    @abstractmethod
    def _chunks_async(self, client: Any, path: str, body: Json) -> AsyncChunks: ...


async def _on_a_thread(chunks: Chunks) -> AsyncChunks:
    """One thread for the whole stream, so that it is closed only after a read that is under way."""
    import asyncio

    worker = Worker()
    try:
        while True:
            chunk = await asyncio.wrap_future(submit(partial(next, chunks, None), on=worker.give))
            if chunk is None:
                return
            yield chunk
    finally:
        submit(chunks.close, on=worker.give)
        worker.retire()
