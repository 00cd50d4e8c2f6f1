"""`start()`: the one line that every lesson begins with."""

import atexit
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from fivesteps.course import exercises, labels, privacy, show
from fivesteps.course.choices import MAIN_FORMATS, Choices, choose
from fivesteps.course.errors import SetupError
from fivesteps.course.extras import LESSON_EXTRAS, install_extra
from fivesteps.course.modes import VENDORS, choose_mode, environment, find_sources, import_vcrpy
from fivesteps.course.replay.refusals import shown_plainly
from fivesteps.course.source import Source
from fivesteps.paths import CASSETTES, lessons
from fivesteps.providers import VENDOR, Model, connect

if TYPE_CHECKING:
    from fivesteps import Run, Turn
    from fivesteps.course.replay.cassette import Exchange, Recording
    from fivesteps.course.replay.player import Player

T = TypeVar("T")

# These lessons teach one vendor's API, so another's key is of no use in them.
_SUBJECTS = {"01_openai": "openai", "02_anthropic": "anthropic", "03_gemini": "gemini", "19_live": "gemini"}
_SESSIONS = {"19_live"}  # about Gemini Live, which no cassette holds and no local model speaks

_running = ExitStack()  # the current lesson's patches; they outlive the cell, for threads and widgets
atexit.register(_running.close)


@dataclass(frozen=True)
class Lesson:
    name: str
    mode: str
    _player: "Player" = field(repr=False)
    _choices: Choices = field(repr=False)
    _folder: Path = field(default_factory=Path.cwd, repr=False)  # the notebook's, even after a later %cd

    def connect(self, format: str, *, data: str | os.PathLike[str] | None = None, **options: Any) -> Model:
        """Like `connect`, but in live mode a vendor with no key gives way to one that has a key.

        `data` is a file that the model will be told about. One of your own goes to Gemini only if you ask.
        """
        if format not in VENDOR or options.keys() & {"model", "base_url", "api_key", "client"}:
            chosen = format  # you have said where it goes
        else:
            chosen = self._choices.formats.get(format, format)
            options["model"] = self.model(chosen)
        model = connect(chosen, **options)
        is_private = self.mode == "live" and data is not None and not privacy.is_sample(data)
        if is_private and (notice := privacy.data_notice(model)):
            if VENDOR[chosen] != VENDOR[format]:
                raise privacy.gemini_not_asked_for('write lesson.connect("gemini", data=...)')
            _display(show.note(notice, kind="bad"))
        return model

    def model(self, vendor: str) -> str:
        """The model id to ask a vendor for, or to use on a format. In replay it is the recorded one."""
        return self._choices.models.get(MAIN_FORMATS.get(vendor, vendor)) or self._source(vendor).model

    def chat_settings(self) -> dict[str, Any]:
        """`model`, and `reasoning_effort` if it needs that, for a Chat Completions request with tools."""
        settings = {"model": self.model("openai-chat")}
        if self._choices.effort_none:
            settings["reasoning_effort"] = "none"
        return settings

    def is_live(self, vendor: str) -> bool:
        """Whether requests for this vendor really go to it."""
        return self._source(vendor).mode == "live"

    def _source(self, vendor: str) -> Source:
        source = self._player.sources.get(VENDOR.get(vendor, vendor))
        if source is None:
            raise SetupError(f"There is no vendor {vendor!r}. Choose one of: {', '.join(VENDORS)}.")
        return source

    @property
    def exchanges(self) -> list["Exchange"]:
        """The latest 500 requests to a real model. Each has `.request`, `.reply` and `.seconds`."""
        return list(self._player.exchanges)

    @contextmanager
    def watch(self) -> Iterator[list["Exchange"]]:
        """A list that gathers the exchanges of a `with` block."""
        exchanges: list[Exchange] = []
        with self._player.listening(exchanges.append):
            yield exchanges

    @property
    def questions(self) -> list[str]:
        """The questions that the cassette holds."""
        from fivesteps.course.replay.requests import questions_in

        return questions_in(each.asked for each in self._player.recording.exchanges.values())

    @property
    def label(self) -> str:
        """One line on where the replies come from."""
        if self.name in _SESSIONS:
            return labels.session_label(self._source("gemini"))
        if self.mode == "local":
            return labels.local_label(self._source("openai"))
        if self.mode == "live":
            return labels.live_label(self._player.sources, self._choices, _SUBJECTS.get(self.name))
        return labels.replay_label([each.origin for each in self._player.recording.exchanges.values()])

    def first_turn(self, run: "Run") -> "Turn":
        """A run has no turn if the model's server failed, so stop with the reason."""
        if not run.turns:
            raise SetupError(f"The model gave no reply. {run.error}\nThen run the lesson again.")
        return run.turns[0]

    def require_calls(self, calls: Sequence[T] | None) -> Sequence[T]:
        """A walk by hand can't go on without a call, so stop with one sentence."""
        if not calls:
            raise SetupError(
                "The model made no call this time: reword the question, or try a stronger model."
            )
        return calls

    def check(self, exercise: object, answer: Any) -> exercises.Verdict:
        """Try your answer to an exercise, and say what is wrong with it."""
        verdict = exercises.check(self.name, exercise, answer, self._folder)
        _display(verdict.view())
        return verdict

    def solution(self, exercise: object) -> None:
        _display(show.code(exercises.solution_source(self.name, exercise, self._folder)))

    @contextmanager
    def switched_to(self, mode: str) -> Iterator["Lesson"]:
        """Another mode for a `with` block only, so that the clients of other cells go on working."""
        try:
            yield start(self.name, mode, quiet=True)
        finally:
            start(self.name, self.mode, quiet=True)

    def stop(self) -> None:
        """Put the environment and the SDKs back as they were."""
        _running.close()


def start(name: str, mode: str | None = None, *, model: str | None = None, quiet: bool = False) -> Lesson:
    """Choose where replies come from: "replay" (the default), "local" (with `model`) or "live"."""
    mode, path = choose_mode(mode), find_cassette(name)
    if mode == "local" and name in _SESSIONS:
        mode = "replay"
    known = [each.stem for each in [*lessons(), *sorted(Path().glob("*.ipynb"))]]
    if mode == "replay" and not path.exists() and name not in known:  # a lesson may need no cassette
        names = ", ".join(dict.fromkeys(known))
        raise SetupError(f"There is no lesson {name!r} to replay. The lessons are: {names}.")
    if name in LESSON_EXTRAS:
        install_extra(LESSON_EXTRAS[name])
    recording = load_recording(path)

    _running.close()
    try:
        lesson = _begin(name, mode, recording, model)
    except BaseException:
        _running.close()
        _begin(name, "replay", recording)  # a failed switch must not leave earlier clients free to spend
        raise
    if not quiet:
        _display(show.note(lesson.label))
    return lesson


def _begin(name: str, mode: str, recording: "Recording", local_model: str | None = None) -> Lesson:
    from fivesteps.course.replay.player import Player
    from fivesteps.course.replay.recorder import Recorder

    useful_keys = [_SUBJECTS[name]] if name in _SUBJECTS else list(VENDORS)
    sources = find_sources(mode, recording.origins(), local_model, ask_for=useful_keys)
    choices = choose(mode, sources, recording.choices)
    player = Player(name, recording, sources, Recorder.if_asked_for(name, choices))
    _running.enter_context(environment(sources))
    _running.enter_context(player.playing())
    _running.enter_context(shown_plainly())
    if mode == "live":
        _running.enter_context(labels.noting_replays(player))
    return Lesson(name, mode, player, choices)


def load_recording(path: Path) -> "Recording":
    import_vcrpy()
    from fivesteps.course.replay.cassette import Recording

    return Recording.load(path)


def find_cassette(name: str) -> Path:
    """Your own recording, in `cassettes/` beside the notebook, comes before the course's."""
    if folder := os.environ.get("FIVESTEPS_CASSETTES"):  # `fivesteps record` is trying a fresh recording
        return Path(folder) / f"{name}.json"
    own = Path("cassettes", f"{name}.json")
    return own if own.exists() else CASSETTES / f"{name}.json"


def _display(view: object) -> None:
    from IPython.core.getipython import get_ipython
    from IPython.display import display

    (display if get_ipython() else print)(view)
