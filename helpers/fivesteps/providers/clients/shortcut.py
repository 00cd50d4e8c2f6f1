"""Repeat a request that an SDK has built, with a new body.

Building the same address and headers again is over a third of a loop's CPU. So once the SDK has sent a
request, later ones copy it. If one does not succeed, the SDK takes over, and is handed that outcome as its
own first attempt. Retries and errors therefore stay the SDK's.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

_first_attempt: ContextVar[list[Any] | None] = ContextVar("first_attempt", default=None)


def copier_of(request: Any) -> Callable[..., Any]:
    """A function that makes the same request with another `content`."""
    headers = request.headers.copy()
    del headers["Content-Length"]
    make: Callable[..., Any] = type(request)
    return partial(make, "POST", request.url, headers=headers, extensions=request.extensions)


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
