"""Saves each reply as it arrives, for `fivesteps record` and for tests that record."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from fivesteps.course.choices import Choices
from fivesteps.course.replay.cassette import Exchange, Recording
from fivesteps.course.replay.requests import Asked
from fivesteps.course.replay.secrets import keys_in_use

REFUSAL_FILE = "refused.txt"  # an exception here would only make the SDK send the request again


@dataclass
class Recorder:
    """A request that `reusable` or this recording already holds is not sent again."""

    path: Path
    recording: Recording
    reusable: Recording
    keys: set[str]  # as they were before the lesson hid them
    refuse: Callable[[str], object]  # is told where a key is, in an exchange that was not kept
    lock: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def if_asked_for(cls, lesson: str, choices: Choices) -> "Recorder | None":
        """Nothing is recorded unless `fivesteps record` has asked for it."""
        folder = os.environ.get("FIVESTEPS_RECORD_TO")
        if not folder:
            return None
        path, reusable = Path(folder) / f"{lesson}.json", Recording()
        for earlier in filter(None, os.environ.get("FIVESTEPS_RECORD_REUSE", "").split(os.pathsep)):
            exchanges = Recording.load(Path(earlier)).exchanges
            reusable.exchanges |= {key: each for key, each in exchanges.items() if each.is_reply}
        refuse = partial(path.with_name(REFUSAL_FILE).write_text, encoding="utf-8")
        return cls(path, Recording(Recording.load(path).exchanges, choices), reusable, keys_in_use(), refuse)

    def find(self, asked: Asked) -> Exchange | None:
        return self.recording.exchanges.get(asked.key) or self.reusable.exchanges.get(asked.key)

    def keep(self, exchange: Exchange) -> None:
        with self.lock:
            if exchange.asked.key in self.recording.exchanges:
                return
            if place := exchange.where_a_key_is(self.keys | keys_in_use()):
                self.refuse(place)
                return
            self.recording.exchanges[exchange.asked.key] = exchange
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.recording.save(self.path)
