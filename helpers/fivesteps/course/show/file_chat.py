"""A chat with a data file: upload it, check how it was read, choose its columns, and ask."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from fivesteps.agent import Agent, Run
from fivesteps.course import privacy
from fivesteps.providers import Model, ModelError

from .asking import Lesson, LocalOffer, NotRecorded, ask, dated
from .blocks import folded, note, stack
from .errors import error_view
from .inputs import QuestionBox, Uploader
from .panel import Panel, ipywidgets
from .reading import Doubts, ReadingOptions, reading_of
from .runs import transcript
from .source import wire
from .view import View, small, visible

if TYPE_CHECKING:
    from fivesteps.tables import Table

_WRAP = {"flex_flow": "row wrap", "align_items": "center"}
_NO_MODEL = (
    "No model is running, so nothing was sent. Replay holds only the suggested questions, "
    "on the sample with the ticks that it began with."
)
_CHANGE_MODE = 'For anything else, add mode="local" to start(...), and run the cells again.'


class Chat(Panel):
    """`table` is the file as it was read, and `run` the latest run. Only a question reaches the model."""

    def __init__(
        self,
        model: Model,
        path: Path,
        exclude: Sequence[str],
        questions: Sequence[str],
        lesson: Lesson | None,
    ) -> None:
        from fivesteps.tables import DoubtfulLines

        ui = ipywidgets()
        self.model = model
        self.table: Table | None = None
        self.run: Run | None = None
        self.shared: dict[str, Any] = {}  # a checkbox for each column
        self._name = path.name
        self._source: Path | None = path  # None until an upload has arrived
        self._folder: TemporaryDirectory[str] | None = None  # holds the upload, while a table may read it
        self._expected_size: int | None = None  # of the upload that is on its way
        self._exclude = exclude  # of the first file
        self._private: set[str] = set()  # names once unticked stay so, in this file and the next
        self._unanswered: tuple[str, Run | None] | None = None  # what the offer of a local model would ask

        self.offer: LocalOffer | None = None
        if lesson and lesson.mode == "replay":
            self.offer = LocalOffer(lesson, self._guarded(self._ask_locally))
        self.consent = _checkbox("Send my file's data to Gemini", False)
        self.consent.observe(lambda _: self._enable(), "value")
        self._terms = ui.VBox()
        if not privacy.is_sample(path):
            self._ask_consent()
        self.uploader = Uploader(self._guarded(self._announced), self._guarded(self._arrived))
        self.options = ReadingOptions(self._guarded(self._load))
        self.doubts = Doubts(self.options)
        self.question = QuestionBox(questions, self._guarded(self._ask))
        self.question.widget.observe(self._on_typed, "value")
        self.ask = ui.Button(description="Ask", button_style="primary")
        self.follow_up = ui.Button(description="Ask as a follow-up")
        self.ask.on_click(lambda _: self._guarded(self._ask)())
        self.follow_up.on_click(lambda _: self._guarded(self._ask)(follow_up=True))
        self.reading, self.preview, self.screen = ui.HTML(), ui.HTML(), ui.HTML()
        self._ticks = ui.Box(layout=_WRAP)
        limit = ui.HTML(small(f"Up to {self.uploader.limit_mb} MB."))
        top = ui.Box([self.uploader.widget, limit], layout=_WRAP)
        bar = ui.Box([self.question.widget, self.ask, self.follow_up], layout=_WRAP)
        parts = [
            top,
            self.options.widget,
            self.reading,
            self.doubts.widget,
            self._ticks,
            self.preview,
            self._terms,
            bar,
            self.screen,
        ]
        if self.offer:
            parts.append(self.offer.widget)
        self.widget = ui.VBox(parts)

        try:
            self._use(self._read(path))  # any other error on the first file is the cell's own
        except DoubtfulLines as error:
            self._refuse(error)
        self._enable()

    def _guarded(self, action: Callable[..., None]) -> Callable[..., None]:
        """In a callback, an exception would go to a log that nobody reads."""

        def guarded(*arguments: Any, **keywords: Any) -> None:
            self.ask.disabled = self.follow_up.disabled = True
            try:
                action(*arguments, **keywords)
            except Exception as error:
                self._show(error_view(error))
            finally:
                self._enable()

        return guarded

    def _enable(self) -> None:
        self.ask.disabled = not self._can_ask()
        self.follow_up.disabled = self.ask.disabled or self.run is None

    def _can_ask(self) -> bool:
        lacks_consent = self._terms.children and not self.consent.value
        return self.table is not None and bool(self._columns()["include"]) and not lacks_consent

    def _ask_consent(self) -> None:
        """The model may have been chosen for the sample, so ask again for each file of the user's own."""
        notice = privacy.data_notice(self.model)
        if notice:
            self.consent.value = False
            self._terms.children = [ipywidgets().HTML(note(notice)._repr_html_()), self.consent]

    # The file.

    def _announced(self, name: str, size: int) -> None:
        from fivesteps.tables.options import listed

        self._name, self._source, self._expected_size = name, None, size
        if self.table is None:  # the first file may never have loaded
            self._private |= set(listed(self._exclude))
        self._exclude = ()
        self.options.clear()
        self._ask_consent()
        limit = self.uploader.limit_mb
        if size <= limit * 10**6:
            self._drop_table(note(f"Waiting for {name}. If this message stays, upload it again."))
            return
        self._expected_size = None
        too_big = (
            f"{name} was not read: it is {size / 10**6:,.1f} MB, and an upload here takes up to {limit} MB. "
            "Give its path to show.chat(...) in this cell instead."
        )
        self._drop_table(note(too_big, "bad"))

    def _arrived(self, content: bytes) -> None:
        if len(content) != self._expected_size:
            return
        if self._folder:
            self._folder.cleanup()
        self._folder = TemporaryDirectory(prefix="fivesteps-", ignore_cleanup_errors=True)
        ending = re.search(r"\.[A-Za-z0-9]{1,10}\Z", self._name)  # the rest of the name is not to be trusted
        copy = Path(self._folder.name) / f"upload{ending[0] if ending else ''}"
        copy.write_bytes(content)
        self._source = copy
        self._load()

    def _drop_table(self, why: View) -> None:
        """The old table goes first, so that it can never answer in a new file's place."""
        if self.table:
            self.table.close()
        self.table, self.run, self.shared, self._ticks.children = None, None, {}, []
        self.reading.value, self.preview.value = why._repr_html_(), ""
        self.doubts.offer([])
        self._show()

    def _load(self) -> None:
        if self._source is None:
            return
        self._drop_table(note(f"Reading {self._name}."))
        try:
            table = self._read(self._source)
        except Exception as error:
            self._refuse(error)
        else:
            self._use(table)

    def _refuse(self, error: Exception) -> None:
        from fivesteps.tables import DoubtfulLines

        self._drop_table(note(f"{self._name} was not read. {error}", "bad"))
        if isinstance(error, DoubtfulLines):
            self.doubts.offer([each["line"] for each in error.lines])
        if "--" in str(error):
            self.options.unfold()

    def _read(self, path: Path) -> "Table":
        from fivesteps.tables import load

        return load(path, progress=False, **self.options.keywords())

    # Its columns.

    def _use(self, table: "Table") -> None:
        self._private |= set(table.left_out(self._exclude))
        for column in table.columns:
            box = self.shared[column.name] = _checkbox(column.name, column.name not in self._private)
            box.observe(lambda _: self._guarded(self._share)(), "value")
        self._ticks.children = list(self.shared.values())
        label = "The model may see the ticked columns:"
        self.reading.value = stack(reading_of(self._name, table), View(small(label), label))._repr_html_()
        self.table = table
        self._share()

    def _columns(self) -> dict[str, Any]:
        ticked = [name for name, box in self.shared.items() if box.value]
        return {"include": ticked, "exclude": [name for name in self.shared if name not in ticked]}

    def _share(self) -> None:
        """The conversation starts afresh, since its history may hold a column that is now private."""
        columns, self.run, self.preview.value = self._columns(), None, ""
        self._private |= set(columns["exclude"])
        if self.table is None or not columns["include"]:
            self._show(note("Tick at least one column."))
            return
        self._preview([self.question.widget.value.strip()])
        self._show()

    def _on_typed(self, change: Any) -> None:
        if change.new.strip():
            self._preview([change.new.strip()])  # not guarded: that would disable Ask in mid-click

    def _preview(self, questions: list[str]) -> None:
        """The tools depend on the question, and on those before it."""
        columns = self._columns()
        if self.table is None or not columns["include"]:
            return
        told = self.table.preview(**columns, questions=questions)
        told["instructions"] = dated(self.table.instructions())
        title = (
            f"What the model is told with “{questions[-1]}”" if questions[-1] else "What the model is told"
        )
        self.preview.value = folded(title, wire(told, limit=None))._repr_html_()

    # The conversation.

    def _ask(self, follow_up: bool = False) -> None:
        if not self._can_ask():  # Enter works even while the buttons do not
            return
        question = self.question.take()
        if question:
            self._answer(question, self.run if follow_up else None)

    def _ask_locally(self) -> None:
        if self._unanswered and self.offer:  # a second click finds none
            question, earlier = self._unanswered
            self._show(note("Getting the model ready."))
            self.offer.accept()
            self._answer(question, earlier)

    def _answer(self, question: str, earlier: Run | None) -> None:
        from fivesteps.evaluation.cautions import cautions
        from fivesteps.tables import statements

        self._show(note("Waiting for the model."))
        try:
            self.run = self._run(question, earlier)
        except ModelError as error:
            self._show(note(f"“{question}” has no answer. {error}", "bad"))
        except NotRecorded:
            if self.offer is None:
                self._show(note(f"“{question}” has no answer. {_NO_MODEL} {_CHANGE_MODE}"))
                return
            self._show(note(f"“{question}” has no answer yet. {_NO_MODEL}"))
            self._unanswered = question, earlier
            self.offer.show()
        else:
            self._preview([each.question for each in self.run.exchanges])
            self._show(*map(_beside_the_answer, statements(self.run) + cautions(self.run)))

    def _run(self, question: str, earlier: Run | None) -> Run:
        assert self.table
        agent = Agent(
            self.model, self.table.toolbox(**self._columns()), instructions=self.table.instructions()
        )
        try:
            return ask(agent, question, earlier)
        except NotRecorded:
            if self.offer and self.offer.accepted:
                return self.offer.ask(agent, question, earlier)
            raise

    def _show(self, *remarks: View) -> None:
        self._unanswered = None  # whatever is shown next, the offer was for what came before
        if self.offer:
            self.offer.hide()
        story = stack(*([transcript(self.run, limit=None)] if self.run else []), *remarks)
        self.screen.value = story._repr_html_()
        hint = "Run the notebook for an upload button, a tick for each column, and a box for your question."
        parts = [View(small(hint), hint)]
        if self.table:
            shared = ", ".join(self._columns()["include"])
            parts.append(note(f"{self._name}: {self.table.rows:,} rows. Shared with the model: {shared}."))
            parts += map(note, self.table.remarks())
        self.view = stack(*parts, *([story] if story.text else []))


def chat(
    model: Model,
    path: str | os.PathLike[str],
    *,
    exclude: Sequence[str] = (),
    questions: Sequence[str] = (),
    lesson: Lesson | None = None,
) -> Chat:
    """Ask about `path`, or about an uploaded file. `questions` are suggestions.

    Given the `lesson`, the panel offers a local model for what replay cannot answer.

    The plain way, with `table = load(path)`, is
    `Agent(model, table.toolbox(exclude), instructions=table.instructions()).ask(question)`.
    """
    return Chat(model, Path(path), exclude, questions, lesson)


def _beside_the_answer(line: str) -> View:
    return note(line, "bad") if line.startswith("Caution") else note(line)


def _checkbox(name: str, ticked: bool) -> Any:
    # A label may be read as HTML and as LaTeX, so their signs give way to full-width twins.
    label = visible(name).translate(str.maketrans("<>&$\\", "＜＞＆＄＼"))
    layout = {"width": "auto", "margin": "0 16px 0 0"}
    return ipywidgets().Checkbox(value=ticked, description=label, indent=False, layout=layout)
