"""One test's cassette: replay it, or record what it lacks. testing.py makes a pytest fixture of this."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fivesteps.course.modes import environment, find_sources
from fivesteps.course.replay.cassette import Exchange, Recording
from fivesteps.course.replay.misses import explain_with
from fivesteps.course.replay.player import Player
from fivesteps.course.replay.recorder import Recorder
from fivesteps.course.replay.requests import Asked
from fivesteps.course.replay.secrets import keys_in_use
from fivesteps.providers import VENDOR

HOW_TO_RECORD = "To record it, run pytest with --record-cassettes=local, or =live with a key."


class Cassette(Player):
    """Also notes what went wrong, since the code under test may swallow the error that it is given."""

    not_for_a_model = "A cassette holds only model requests. Use a stand-in on loopback for other services."

    def __init__(self, path: Path, mode: str) -> None:
        self.file = path
        self.problems: list[str] = []
        self._used: dict[str, Exchange] = {}
        recording = Recording.load(path)
        recorder = None
        if mode != "replay":
            recorder = Recorder(path, recording, Recording(), keys_in_use(), self._found_a_key)
        super().__init__(path.name, recording, find_sources(mode, recording.origins()), recorder)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with environment(self.sources), self.playing(), self.listening(self._note_use):
            yield

    def drop_unused(self) -> None:
        """After a test has recorded and passed, its file holds only what it asked for."""
        if self._used:
            Recording(self._used).save(self.file)
        else:
            self.file.unlink(missing_ok=True)

    def why_missed(self, asked: Asked) -> str:
        advice = HOW_TO_RECORD
        if self.recorder:
            advice = f"To record it, set {VENDOR[asked.format].upper()}_API_KEY."
        recorded = [each.asked for each in self.recording.exchanges.values()]
        self.problems.append(explain_with([advice], self.lesson, asked, recorded))
        return self.problems[-1]

    def _note_use(self, exchange: Exchange) -> None:
        self._used[exchange.asked.key] = exchange

    def _found_a_key(self, place: str) -> None:
        self.problems.append(f"There is a key in {place}, so that was not recorded. Keep keys out of both.")
