"""Gemini's Live sessions are WebSockets, which vcrpy does not see. Only live mode may open a real one."""

from contextlib import AbstractContextManager
from typing import Any
from unittest.mock import patch

from websockets.asyncio.client import connect

from fivesteps.course.errors import SetupError
from fivesteps.course.modes import REPLAY_URL
from fivesteps.course.source import Source
from fivesteps.practice import is_script_url


def sessions_guarded(gemini: Source) -> AbstractContextManager[Any]:
    """Also stops a client that was made earlier, with a real key."""
    open_connection = connect.__await__

    def guarded(connection: connect) -> Any:
        if "BidiGenerateContent" in connection.uri and not is_script_url(connection.uri):
            _check_allowed(connection.uri, gemini)
        return open_connection(connection)

    return patch.object(connect, "__await__", guarded)


def _check_allowed(url: str, gemini: Source) -> None:
    if gemini.mode != "live":
        raise SetupError(
            "A Live session can't be replayed, and no local model speaks it, so nothing was sent. "
            'Use script(...).gemini_live(), or set GEMINI_API_KEY and use start(..., mode="live").'
        )
    if url.startswith(REPLAY_URL.replace("http", "wss")):
        raise SetupError("This client was made before the switch to live mode. Run its cell again.")
