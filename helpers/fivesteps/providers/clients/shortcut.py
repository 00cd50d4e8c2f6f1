"""Repeat a request that an SDK has built, with a new body.

Building the same address and headers again is over a third of a loop's CPU. So once the SDK has sent a
request, later ones copy it. If one does not succeed, the SDK takes over, and is handed that outcome as its
own first attempt. Retries and errors therefore stay the SDK's.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

Copier = Callable[[bytes], Any]  # makes the same request with another body

_first_attempt: ContextVar[list[Any] | None] = ContextVar("first_attempt", default=None)


def copier_of(request: Any) -> Copier:
    headers = [(name, value) for name, value in request.headers.raw if name.lower() != b"content-length"]
    Request, ByteStream = type(request), type(request.stream)
    url, extensions = request.url, request.extensions

    def copy(body: bytes) -> Any:
        # Given a stream in place of `content`, httpx takes the headers as they are.
        all_headers = [*headers, (b"Content-Length", b"%d" % len(body))]
        again = Request("POST", url, headers=all_headers, stream=ByteStream(body), extensions=extensions)
        again.read()
        return again

    return copy


def succeeded(attempt: Any) -> bool:
    return attempt is not None and not isinstance(attempt, Exception) and attempt.status_code == 200


@contextmanager
def as_first_attempt(outcome: Any) -> Iterator[None]:
    """In this block, the pool's first `send` gives this response, or raises this exception."""
    token = _first_attempt.set([] if outcome is None else [outcome])
    try:
        yield
    finally:
        _first_attempt.reset(token)


class TakesFirstAttempts:
    """Mixed into an httpx client."""

    def send(self, request: Any, **options: Any) -> Any:
        return _handed_over() or super().send(request, **options)  # type: ignore[misc]


class TakesFirstAttemptsAsync:
    async def send(self, request: Any, **options: Any) -> Any:
        return _handed_over() or await super().send(request, **options)  # type: ignore[misc]


def _handed_over() -> Any:
    waiting = _first_attempt.get()
    outcome = waiting.pop() if waiting else None
    if isinstance(outcome, Exception):
        raise outcome
    return outcome
