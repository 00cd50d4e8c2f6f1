"""Carry httpx's async requests on aiohttp, which takes a third of the CPU with 1,000 requests in flight.

The SDKs' own version of this keeps cookies, and google-genai has none.
"""

import asyncio
import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import aiohttp

_STARTED_TOGETHER = 16


def aiohttp_transport(httpx: ModuleType, tls: ssl.SSLContext, most_connections: int) -> Any:
    """The classes are made here because some SDKs are built on httpx, and some on httpx2."""
    session = aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(ssl=tls, limit=most_connections, keepalive_timeout=4),
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=False,  # httpx does that
    )

    door = asyncio.Semaphore(_STARTED_TOGETHER)

    async def wait_at_the_door() -> None:
        """Let a crowd in a few at a time, so that the first are on their way while the rest get ready.

        asyncio would take a thousand requests through each step of connecting before it sent any.
        """
        async with door:
            await asyncio.sleep(0)

    @contextmanager
    def as_httpx_errors() -> Iterator[None]:
        """The SDKs go by these to decide on a retry."""
        try:
            yield
        except TimeoutError as error:
            raise httpx.ReadTimeout("timed out") from error
        except aiohttp.ClientConnectionError as error:
            raise httpx.ConnectError(str(error)) from error
        except aiohttp.ClientError as error:
            raise httpx.RemoteProtocolError(str(error)) from error

    class Body(httpx.AsyncByteStream):  # type: ignore[misc, name-defined]
        def __init__(self, response: aiohttp.ClientResponse) -> None:
            self._response = response

        async def __aiter__(self) -> AsyncIterator[bytes]:
            with as_httpx_errors():
                async for chunk in self._response.content.iter_any():
                    yield chunk

        async def aclose(self) -> None:
            self._response.release()  # which drops the connection if the reply was not read to its end

    class Transport(httpx.AsyncBaseTransport):  # type: ignore[misc, name-defined]
        async def handle_async_request(self, request: Any) -> Any:
            await wait_at_the_door()
            seconds = request.extensions.get("timeout", {})
            with as_httpx_errors():
                response = await session.request(
                    request.method,
                    str(request.url),
                    headers=[(name.decode(), value.decode()) for name, value in request.headers.raw],
                    data=request.content,
                    allow_redirects=False,
                    timeout=aiohttp.ClientTimeout(
                        sock_connect=seconds.get("connect"), sock_read=seconds.get("read")
                    ),
                )
            return httpx.Response(response.status, headers=response.raw_headers, stream=Body(response))

        async def aclose(self) -> None:
            await session.close()

    return Transport()
