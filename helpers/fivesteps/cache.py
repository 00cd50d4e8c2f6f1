"""Remember a question's calls, never their results: the tools run again, so the data stays fresh."""

import hashlib
import json
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from typing import Protocol

from fivesteps.conversation import Json, Turn, Usage, User
from fivesteps.providers import Model

MOST_IN_MEMORY = 1000


class Entries(Protocol):
    """The two methods of a mapping that the cache uses. A dict has them, and so has RedisStore."""

    def get(self, key: str, /) -> str | None: ...
    def __setitem__(self, key: str, text: str, /) -> None: ...


class CallCache:
    """Saves the first request of a repeated question. Its calls still pass the toolbox's checks."""

    def __init__(
        self,
        store: Entries | None = None,
        *,
        seconds: float = 3600,
        today: Callable[[], date] = date.today,
    ) -> None:
        self.store: Entries = _Latest() if store is None else store
        self.seconds, self.today = seconds, today

    def find(self, model: Model, user: User | None, request: Json) -> Turn | None:
        text = self.store.get(self._key(model, user, request))
        if text is None:
            return None
        entry = json.loads(text)
        if entry["expires"] <= time.time():
            return None
        turn = model.read(entry["reply"])
        return replace(turn, cached=True, usage=Usage(), request=request, started=time.perf_counter())

    def keep(self, model: Model, user: User | None, turn: Turn) -> None:
        """For a first turn whose calls all worked. A write has not run by then, so it is never kept."""
        if turn.cached or model.codec.carried_over([turn]):  # the vendor's side of it can't be used twice
            return
        entry = {"expires": time.time() + self.seconds, "reply": turn.reply}
        self.store[self._key(model, user, turn.request)] = json.dumps(entry)

    def _key(self, model: Model, user: User | None, request: Json) -> str:
        """The request holds the tools and the conversation. The date gives "last month" its meaning."""
        parts = [user and [user.id, user.role], self.today().isoformat(), model.format, model.name, request]
        return "fivesteps:calls:1:" + hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


class _Latest(dict[str, str]):
    """The default store, which drops its oldest entry when it is full."""

    _lock = threading.Lock()

    def __setitem__(self, key: str, value: str) -> None:
        with self._lock:
            self.pop(key, None)
            if len(self) >= MOST_IN_MEMORY:
                del self[next(iter(self))]
            super().__setitem__(key, value)
