"""Connection pools, shared by every model, so that a new one needs no new handshake.

Sharing is safe because a pool keeps no cookies, and belongs to one process and one event loop.
"""

import os
import ssl
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any

from fivesteps.providers.clients.shortcut import TakesFirstAttempts, TakesFirstAttemptsAsync

_PROXY_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
_TRUST_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR")
MOST_CONNECTIONS = 1000


@dataclass(frozen=True)
class Network:
    """All that tells one pool from another."""

    httpx: ModuleType  # httpx or httpx2, whichever the SDK is built on
    proxies: tuple[str, ...] | None  # None: go direct, whatever the environment says
    trust: tuple[str, ...]

    @classmethod
    def as_now(cls, httpx: ModuleType, uses_proxies: bool) -> "Network":
        names = [*_PROXY_VARIABLES, *map(str.lower, _PROXY_VARIABLES)]
        proxies = tuple(os.environ.get(name, "") for name in names) if uses_proxies else None
        return cls(httpx, proxies, tuple(os.environ.get(name, "") for name in _TRUST_VARIABLES))

    @property
    def tls(self) -> ssl.SSLContext:
        return _tls(self.trust)

    def settings(self) -> dict[str, Any]:
        return {
            "verify": self.tls,
            "trust_env": self.proxies is not None,
            "follow_redirects": True,
            "limits": self.httpx.Limits(max_connections=MOST_CONNECTIONS, max_keepalive_connections=100),
        }


def _without_cookies(pool: Any) -> Any:
    """A cookie that one key was given must not go out with another."""
    pool.cookies.extract_cookies = lambda response: None
    return pool


@cache
def blocking_pool(network: Network) -> Any:
    pool = type("Pool", (TakesFirstAttempts, network.httpx.Client), {})
    return _without_cookies(pool(**network.settings()))


_async_pools: dict[Any, dict[Network, Any]] = {}  # by event loop
_closers: dict[Any, AsyncIterator[None]] = {}
_inherited: list[Any] = []


async def async_pool(network: Network) -> Any:
    import asyncio

    loop = asyncio.get_running_loop()
    if loop not in _async_pools:
        _forget_closed_loops()
        _async_pools[loop] = {}
        _closers[loop] = _closing_with(loop)
        await anext(_closers[loop])
    pools = _async_pools[loop]
    if network not in pools:
        pools[network] = _without_cookies(_new_async_pool(network))
    return pools[network]


def _new_async_pool(network: Network) -> Any:
    from urllib.request import getproxies

    from fivesteps.providers.clients.aiohttp_transport import aiohttp_transport

    pool = type("Pool", (TakesFirstAttemptsAsync, network.httpx.AsyncClient), {})
    if network.proxies is not None and getproxies().keys() & {"http", "https", "all"}:
        return pool(**network.settings())  # so proxies work just as in blocking code
    transport = aiohttp_transport(network.httpx, network.tls, MOST_CONNECTIONS)
    return pool(**network.settings(), transport=transport)


async def _closing_with(loop: Any) -> AsyncIterator[None]:
    """A loop that shuts down finishes its async generators. asyncio has no other hook for that moment."""
    try:
        yield
    finally:
        del _closers[loop]
        for pool in _async_pools.pop(loop).values():
            await pool.aclose()


def _forget_closed_loops() -> None:
    """A loop that was closed without being shut down would keep its sockets for ever."""
    for loop in list(_async_pools):
        if loop.is_closed():
            _async_pools.pop(loop, None)
            _closers.pop(loop, None)


@cache
def _tls(trust: tuple[str, ...]) -> ssl.SSLContext:
    """The trust store, loaded once for each setting of it: loading it is most of the cost of a client."""
    import httpx2

    return httpx2.create_ssl_context()


def _leave_the_parents_pools() -> None:
    """Two processes that shared a socket would read each other's replies."""
    blocking_pool.cache_clear()
    _inherited.append((dict(_async_pools), dict(_closers)))  # kept, so nothing here ever closes them
    _async_pools.clear()
    _closers.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_the_parents_pools)
