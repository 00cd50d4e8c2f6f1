"""Stands between the SDKs and the network, and decides for each request: replay it, send it, or refuse it."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any
from urllib.parse import urlsplit

from vcr.cassette import Cassette

from fivesteps.conversation import Json
from fivesteps.course.modes import REPLAY_URL, VENDORS
from fivesteps.course.network import is_this_machine
from fivesteps.course.replay.cassette import Exchange, Recording
from fivesteps.course.replay.misses import explain_miss
from fivesteps.course.replay.recorder import Recorder
from fivesteps.course.replay.refusals import refusal
from fivesteps.course.replay.requests import Asked, read_request
from fivesteps.course.replay.sessions import sessions_guarded
from fivesteps.course.replay.transports import OTHER_LIBRARIES, taped
from fivesteps.course.source import Source
from fivesteps.practice import is_script_url
from fivesteps.providers import VENDOR
from fivesteps.providers.clients import LOOPBACK

MOST_EXCHANGES = 500  # more than any lesson makes; a kernel left asking must not fill the memory
_VENDOR_HOSTS = ("openai.com", "anthropic.com", "googleapis.com")


class Player(Cassette):  # type: ignore[misc]
    """A vcrpy cassette that matches on the body, repeats freely, and answers a miss with an explanation."""

    not_for_a_model = 'Only model requests are recorded. To send this one, use start(..., mode="live").'

    def __init__(
        self, lesson: str, recording: Recording, sources: dict[str, Source], recorder: Recorder | None
    ):
        super().__init__(lesson, skip_patchers=OTHER_LIBRARIES)
        self.lesson, self.recording, self.sources, self.recorder = lesson, recording, sources, recorder
        self.exchanges: deque[Exchange] = deque(maxlen=MOST_EXCHANGES)
        self._modes = {source.mode for source in sources.values()}
        self._listeners: dict[object, Callable[[Exchange], None]] = {}

    @contextmanager
    def playing(self) -> Iterator[None]:
        with taped(self, self._goes_direct), sessions_guarded(self.sources["gemini"]):
            yield

    @contextmanager
    def listening(self, listener: Callable[[Exchange], None]) -> Iterator[None]:
        """Hand each exchange to `listener`, until the block ends."""
        ticket = object()
        self._listeners[ticket] = listener
        try:
            yield
        finally:
            del self._listeners[ticket]

    def _goes_direct(self, url: str, body: Any) -> bool:
        if is_script_url(url):
            return True
        asked = read_request(url, body)
        if asked is None:
            return self._may_fetch(url)
        if self.recorder or self._why_stale(url, asked.format):
            return False
        return asked.is_streamed and self.sources[VENDOR[asked.format]].mode != "replay"

    def _may_fetch(self, url: str) -> bool:
        """For whatever else your own code fetches. In replay that means from this machine only."""
        host = urlsplit(url).hostname or ""
        if url.startswith(REPLAY_URL):
            return False
        if is_this_machine(host) or "live" in self._modes:
            return True
        return "local" in self._modes and not host.endswith(_VENDOR_HOSTS)

    def _why_stale(self, url: str, format: str) -> str | None:
        """Why a client left over from another mode must not send this."""
        source, host = self.sources[VENDOR[format]], urlsplit(url).hostname
        from_replay = url.startswith(REPLAY_URL) and source.mode != "replay"
        from_live = source.mode == "local" and host not in (*LOOPBACK, urlsplit(source.url).hostname)
        if from_replay or from_live:
            return f"This client was made before the switch to {source.mode} mode. Run its cell again."
        return None

    # vcrpy calls these three.

    def can_play_response_for(self, request: Any) -> bool:
        request.answer = self._answer(request)
        request.started = time.perf_counter()
        return request.answer is not None

    def play_response(self, request: Any) -> Any:
        return request.answer

    def append(self, request: Any, response: Json) -> None:
        if asked := read_request(request.uri, request.body):
            origin = {
                "model": asked.body.get("model"),
                "server": self.sources[VENDOR[asked.format]].server,
                "date": date.today().isoformat(),
                "seconds": round(time.perf_counter() - request.started, 3),
            }
            exchange = Exchange.heard(asked, request, response, origin)
            if exchange.is_reply:
                self._note(exchange)

    def _answer(self, request: Any) -> Json | None:
        """The response to play, or None to send the request."""
        asked = read_request(request.uri, request.body)
        if asked is None:
            return refusal(self.not_for_a_model)
        if stale := self._why_stale(request.uri, asked.format):
            return refusal(stale, asked.format)
        if self.sources[VENDOR[asked.format]].mode != "replay":
            found = self.recorder and self.recorder.find(asked)
        elif not (found := self.recording.exchanges.get(asked.key)):
            return refusal(self.why_missed(asked), asked.format)
        return self._note(found).vcr_response if found else None

    def why_missed(self, asked: Asked) -> str:
        if "live" in self._modes:
            vendor = VENDOR[asked.format]
            return (
                f"There is no key for {VENDORS[vendor]}, so its requests are replayed, and this one was not "
                f"recorded. Set {vendor.upper()}_API_KEY and run the set-up cell again, "
                f'or ask lesson.connect("{asked.format}"), which uses the key that you have.'
            )
        return explain_miss(self.lesson, asked, [each.asked for each in self.recording.exchanges.values()])

    def _note(self, exchange: Exchange) -> Exchange:
        self.exchanges.append(exchange)
        for listener in list(self._listeners.values()):
            listener(exchange)
        if self.recorder:
            self.recorder.keep(exchange)
        return exchange
