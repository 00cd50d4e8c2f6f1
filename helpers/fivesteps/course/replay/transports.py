"""Put a cassette under the HTTP libraries that the SDKs use."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partialmethod
from importlib import import_module
from importlib.util import find_spec
from typing import Any
from unittest.mock import patch

from vcr.patch import PATCHER_NAMES, patch_cassette

OTHER_LIBRARIES = [name for name in PATCHER_NAMES if name not in ("httpx", "httpx2", "aiohttp")]

Reader = Callable[..., tuple[str, Any]]  # from a method's arguments to the request's URL and body


@contextmanager
def taped(cassette: Any, goes_direct: Callable[[str, Any], bool]) -> Iterator[None]:
    """vcrpy reads every reply to its end, so what it need not see goes round it, and really streams."""

    def route(sender: Any, read: Reader, direct: Any, taped: Any, /, *args: Any, **kwargs: Any) -> Any:
        if goes_direct(*read(sender, *args, **kwargs)):
            return direct(sender, *args, **kwargs)
        return taped.__get__(sender, type(sender))(*args, **kwargs)

    methods = [(owner, name, read, getattr(owner, name)) for owner, name, read in _sending_methods()]
    untaped = [(owner, name, getattr(owner, name)) for owner, name in _in_process_methods()]
    with patch_cassette(cassette), ExitStack() as patches:
        for owner, name, direct in untaped:
            patches.enter_context(patch.object(owner, name, direct))
        for owner, name, read, direct in methods:
            routed = partialmethod(route, read, direct, vars(owner)[name])
            patches.enter_context(patch.object(owner, name, routed))
        yield


def _sending_methods() -> Iterator[tuple[type, str, Reader]]:
    for httpx in map(import_module, ("httpx", "httpx2")):
        yield httpx.HTTPTransport, "handle_request", _read_httpx
        yield httpx.AsyncHTTPTransport, "handle_async_request", _read_httpx
    if find_spec("aiohttp"):
        yield import_module("aiohttp").ClientSession, "_request", _read_aiohttp


def _in_process_methods() -> Iterator[tuple[type, str]]:
    """vcrpy patches these too, but they reach only your own code, whatever the URL."""
    for httpx in map(import_module, ("httpx", "httpx2")):
        yield httpx.WSGITransport, "handle_request"
        yield httpx.ASGITransport, "handle_async_request"
        yield httpx.MockTransport, "handle_request"
        yield httpx.MockTransport, "handle_async_request"


def _read_httpx(transport: Any, request: Any) -> tuple[str, Any]:
    try:
        return str(request.url), request.content
    except RuntimeError:  # RequestNotRead: an upload that streams, which no SDK makes of a model request
        return str(request.url), None


def _read_aiohttp(session: Any, method: str, str_or_url: Any, **options: Any) -> tuple[str, Any]:
    return str(session._build_url(str_or_url)), options.get("data") or options.get("json")
