"""`start()`: the one line that every lesson begins with."""

import atexit
import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from fivesteps.course import exercises, show
from fivesteps.course.extras import LESSON_EXTRAS, install_extra
from fivesteps.course.modes import VENDORS, SetupError, Source, choose_mode, environment, find_sources
from fivesteps.paths import CASSETTES, lessons
from fivesteps.providers import VENDOR

if TYPE_CHECKING:
    from fivesteps.course.replay.cassette import Exchange
    from fivesteps.course.replay.player import Player, Recorder

T = TypeVar("T")

_NOTE_KINDS: dict[str, Literal["good", "bad", "info"]] = {
    "passed": "good",
    "failed": "bad",
    "unsolved": "info",
}

_running = ExitStack()  # the current lesson's patches; they outlive the cell, for threads and widgets
atexit.register(_running.close)


@dataclass(frozen=True)
class Lesson:
    name: str
    mode: str
    _player: "Player" = field(repr=False)

    def model(self, vendor: str) -> str:
        """The model id to ask for. In replay it is the one that was recorded."""
        if (source := self._player.sources.get(VENDOR.get(vendor, vendor))) is None:
            raise SetupError(f"There is no vendor {vendor!r}. Choose one of: {', '.join(VENDORS)}.")
        return source.model

    @property
    def exchanges(self) -> list["Exchange"]:
        """What has crossed the wire to a real model so far. Each has `.request`, `.reply` and `.seconds`."""
        return list(self._player.exchanges)

    @property
    def questions(self) -> list[str]:
        """The questions that the cassette holds."""
        asked = (each.asked.question for each in self._player.recording.exchanges.values())
        return [question for question in dict.fromkeys(asked) if question]

    @property
    def label(self) -> str:
        """One line on where the replies come from."""
        origins, sources = self._player.recording.origins(), self._player.sources
        if self.mode == "local":
            source = sources["openai"]
            return (
                f"Local: replies come from {source.model} on {source.server} (relayed, for Gemini's formats)."
            )
        if self.mode == "live":
            parts = (_live_label(vendor, source, origins.get(vendor)) for vendor, source in sources.items())
            return f"Live, at your cost. {'; '.join(parts)}."
        if not origins:
            return "Replay: every reply in this lesson is a script, written by us and shown in its cell."
        places = dict.fromkeys(f"{each['model']} on {each['server']}" for each in origins.values())
        longest = [place for place in places if not any(other.startswith(place + ",") for other in places)]
        dates = ", ".join(sorted({each["date"] for each in origins.values()}))
        return (
            f"Replay, with no key and no network: replies were recorded from {'; '.join(longest)} ({dates})."
        )

    def require_calls(self, calls: Sequence[T] | None) -> Sequence[T]:
        """A walk by hand can't go on without a call, so stop with one sentence."""
        if not calls:
            raise SetupError(
                "The model made no call this time: reword the question, or try a stronger model."
            )
        return calls

    def check(self, exercise: str, answer: Any) -> exercises.Verdict:
        """Try your answer to an exercise, and say what is wrong with it."""
        verdict = exercises.check(self.name, exercise, answer)
        _display(show.note(verdict.message, kind=_NOTE_KINDS[verdict.status]))
        return verdict

    def solution(self, exercise: str) -> None:
        _display(show.code(exercises.solution_source(self.name, exercise)))

    def stop(self) -> None:
        """Put the environment and the SDKs back as they were."""
        _running.close()


def start(name: str, mode: str | None = None, *, model: str | None = None, quiet: bool = False) -> Lesson:
    """Choose where replies come from: "replay" (the default), "local" (with `model`) or "live"."""
    from fivesteps.course.replay.cassette import Recording
    from fivesteps.course.replay.player import Player

    mode, path = choose_mode(mode), find_cassette(name)
    if mode == "replay" and not path.exists() and name not in (known := [each.stem for each in lessons()]):
        raise SetupError(f"There is no lesson {name!r} to replay. The lessons are: {', '.join(known)}.")
    if name in LESSON_EXTRAS:
        install_extra(LESSON_EXTRAS[name])
    recording = Recording.load(path)

    def begin(mode: str) -> Lesson:
        sources = find_sources(mode, recording.origins(), model)
        player = Player(name, recording, sources, _recorder(name))
        _running.enter_context(environment(sources))
        _running.enter_context(player.playing())
        return Lesson(name, mode, player)

    _running.close()
    try:
        lesson = begin(mode)
    except BaseException:
        begin("replay")  # a failed switch must not leave earlier clients free to spend
        raise
    if not quiet:
        _display(show.note(lesson.label))
    return lesson


def find_cassette(name: str) -> Path:
    """Your own recording, in `cassettes/` beside the notebook, comes before the course's."""
    own = Path(os.environ.get("FIVESTEPS_CASSETTES", "cassettes")) / f"{name}.json"
    return own if own.exists() else CASSETTES / f"{name}.json"


def _recorder(name: str) -> "Recorder | None":
    """Nothing is recorded unless `fivesteps record` has asked for it."""
    from fivesteps.course.replay.cassette import Recording
    from fivesteps.course.replay.player import Recorder

    if not (folder := os.environ.get("FIVESTEPS_RECORD_TO")):
        return None
    path, reusable = Path(folder) / f"{name}.json", Recording()
    for earlier in filter(None, os.environ.get("FIVESTEPS_RECORD_REUSE", "").split(os.pathsep)):
        reusable.exchanges |= Recording.load(Path(earlier)).exchanges
    return Recorder(path, Recording.load(path), reusable)


def _live_label(vendor: str, source: Source, origin: dict[str, Any] | None) -> str:
    if source.mode == "live":
        return f"{VENDORS[vendor]}: {source.model} on {source.server}"
    return f"{VENDORS[vendor]}: no key" + (f", so {origin['model']} is replayed" if origin else "")


def _display(view: object) -> None:
    from IPython.core.getipython import get_ipython
    from IPython.display import display

    (display if get_ipython() else print)(view)
