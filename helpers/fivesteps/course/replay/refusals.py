"""Refuse a request in words for the learner, and have a notebook show those words and no SDK frames."""

import json
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

from fivesteps.conversation import Json
from fivesteps.course.errors import SetupError

_recent: deque[str] = deque(maxlen=20)


def refusal(message: str, format: str = "") -> Json:
    """A 400, because every SDK raises its text at once. An exception would be retried, or hidden."""
    _recent.appendleft(message)
    content_type = "text/plain; charset=utf-8"
    if format != "anthropic":  # whose SDK shows plain text best; OpenAI's shows none of it
        content_type = "application/json"
        message = json.dumps({"error": {"code": 400, "message": message, "status": "FAILED_PRECONDITION"}})
    return {
        "status": {"code": 400, "message": "Bad Request"},
        "headers": {"content-type": [content_type]},
        "body": {"string": message.encode("utf-8")},
    }


def refusal_in(error: BaseException) -> str | None:
    """Our message, if that is what an exception reports. Each SDK wraps and escapes it in its own way."""
    if isinstance(error, BaseExceptionGroup):
        return next(filter(None, map(refusal_in, error.exceptions)), None)
    for message in list(_recent):
        first_sentence = message.partition(". ")[0]
        if first_sentence in str(error):
            return message
    return None


@contextmanager
def shown_plainly() -> Iterator[None]:
    """Only the display changes, so `except` works as it would on a vendor's 400."""
    from IPython.core.getipython import get_ipython

    shell = get_ipython()
    if shell is None:
        yield
        return
    show_traceback = shell.showtraceback

    def show(exc_tuple: Any = None, *arguments: Any, **options: Any) -> None:
        _, error, frames = exc_tuple or sys.exc_info()
        message = error and refusal_in(error)
        if message:
            exc_tuple = (SetupError, SetupError(message), frames)
        show_traceback(exc_tuple, *arguments, **options)

    with patch.object(shell, "showtraceback", show):
        yield
