"""Saves each reply as it arrives, in the kernel that `fivesteps record` runs."""

import os
import threading
from dataclasses import dataclass, field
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
        return cls(path, Recording(Recording.load(path).exchanges, choices), reusable, keys_in_use())

    def find(self, asked: Asked) -> Exchange | None:
        return self.recording.exchanges.get(asked.key) or self.reusable.exchanges.get(asked.key)

    def keep(self, exchange: Exchange) -> None:
        with self.lock:
            if exchange.asked.key in self.recording.exchanges:
                return
            if place := exchange.where_a_key_is(self.keys | keys_in_use()):
                self.path.with_name(REFUSAL_FILE).write_text(place, encoding="utf-8")
                return
            self.recording.exchanges[exchange.asked.key] = exchange
            self.recording.save(self.path)
