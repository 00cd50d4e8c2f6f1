"""A streamed reply, read as events, in blocking or async code."""

import re
from collections.abc import AsyncGenerator, Callable, Generator
from typing import Any

from pydantic_core import from_json

from fivesteps.conversation import Json
from fivesteps.drivers import Action

Chunk = bytes | Json  # bytes of server-sent events, or one event that the SDK has decoded
Chunks = Generator[Chunk, None, None]
AsyncChunks = AsyncGenerator[Chunk, None]

_NOT_DATA = re.compile(rb"event:|id:|retry:|:")


class Stream:
    """The request is made at the first `next_events`."""

    def __init__(self, open: Callable[[], Chunks], open_async: Callable[[], AsyncChunks]) -> None:
        self._chunks, self._async_chunks = open(), open_async()  # generators, so neither has started
        self._unfinished_line = b""
        self._data = b""  # of the event so far
        self._other_lines: list[bytes] = []
        self._ended = False

    def next_events(self) -> Action:
        """Gives the events that have arrived, which may be none; or None when there will be no more."""
        return Action(self._next, self._next_async)

    def plain_reply(self) -> Any:
        """What a server sent in place of events: usually an error, or a reply that it would not stream."""
        text = b"\n".join(self._other_lines).strip()
        return from_json(text) if text else None

    def close(self) -> Action:
        return Action(self._chunks.close, self._async_chunks.aclose)

    def _next(self) -> list[Json] | None:
        return self._events(next(self._chunks, None))

    async def _next_async(self) -> list[Json] | None:
        return self._events(await anext(self._async_chunks, None))

    def _events(self, chunk: Chunk | None) -> list[Json] | None:
        if isinstance(chunk, dict):
            return [chunk]
        if chunk is None:
            return self._last_events()
        # As bytes, because text would split at U+2028 inside a string too.
        *lines, self._unfinished_line = (self._unfinished_line + chunk).split(b"\n")
        events = []
        for line in lines:
            if line.startswith(b"data:"):
                self._data += line[5:]
            elif not line.strip():  # a blank line ends an event
                data, self._data = self._data.strip(), b""
                if data and data != b"[DONE]":
                    events.append(from_json(data))
            elif not _NOT_DATA.match(line):
                self._other_lines.append(line)
        return events

    def _last_events(self) -> list[Json] | None:
        """The last event may lack its blank line, or may have been cut off."""
        if self._ended:
            return None
        self._ended = True
        try:
            return self._events(b"\n\n")
        except ValueError:
            return None
