"""A chat with a data file: upload it, check how it was read, choose its columns, and ask."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from fivesteps.agent import Agent, Run
from fivesteps.providers import Model

from . import blocks
from .blocks import note, stack
from .errors import error_view
from .panel import Panel, ipywidgets
from .runs import transcript
from .source import wire
from .view import View, escape, small, visible

if TYPE_CHECKING:
    from fivesteps.tables import Table

_FACTS = ("name", "type", "min", "max", "sum", "sums", "unit", "note")
_WRAP = {"flex_flow": "row wrap"}


class Chat(Panel):
    """`table` is the file as it was read, and `run` the latest run. Only a question reaches the model."""

    def __init__(self, model: Model, path: Path, exclude: Sequence[str], questions: Sequence[str]) -> None:
        ui = ipywidgets()
        self.model = model
        self.table: Table | None = None
        self.run: Run | None = None
        self.shared: dict[str, Any] = {}  # a checkbox for each column
        self._name = path.name
        self._source: Path | bytes = path
        self._private: set[str] = set()  # names once unticked stay so, in this file and the next

        look = {"style": {"description_width": "initial"}, "layout": {"width": "210px"}}
        self.upload = ui.FileUpload(description="Your file", multiple=False)
        self.options = {
            "dates": ui.Dropdown(description="dates", options=_choices("dmy", "mdy", "ymd"), **look),
            "decimal": ui.Dropdown(description="decimal", options=_choices("point", "comma"), **look),
            "sheet": ui.Text(description="sheet or table", continuous_update=False, **look),
        }
        self.question = ui.Combobox(
            value=questions[0] if questions else "", options=list(questions), layout={"width": "50%"}
        )
        self.ask = ui.Button(description="Ask", button_style="primary")
        self.follow_up = ui.Button(description="Ask as a follow-up")
        self.reading, self.preview, self.screen = ui.HTML(), ui.HTML(), ui.HTML()
        self._boxes = ui.Box(layout=_WRAP)
        top = ui.Box([self.upload, *self.options.values()], layout=_WRAP)
        bar = ui.Box([self.question, self.ask, self.follow_up], layout=_WRAP)
        self.widget = ui.VBox([top, self.reading, self._boxes, self.preview, bar, self.screen])

        self._load(exclude)  # an error on the first file is the cell's own, so it is raised
        self._enable()
        self.upload.observe(partial(self._guarded, self._uploaded), "value")
        for option in self.options.values():
            option.observe(partial(self._guarded, self._load), "value")
        self.ask.on_click(partial(self._guarded, self._ask))
        self.follow_up.on_click(partial(self._guarded, partial(self._ask, follow_up=True)))

    def _guarded(self, action: Callable[[], None], _event: object) -> None:
        self.ask.disabled = self.follow_up.disabled = True
        try:
            action()
        except Exception as error:  # in a callback it would go to a log that nobody reads
            self._show(error_view(error))
        finally:
            self._enable()

    def _enable(self) -> None:
        self.ask.disabled, self.follow_up.disabled = self.table is None, self.run is None

    def _uploaded(self) -> None:
        files = self.upload.value
        if isinstance(files, dict):  # ipywidgets 7
            files = [{"name": name, **file} for name, file in files.items()]
        for file in files[-1:]:
            self._name, self._source = file["name"], bytes(file["content"])
            for option in self.options.values():  # what settled the last file would misread this one
                option.value = ""
            self._load()

    def _load(self, exclude: Sequence[str] = ()) -> None:
        # The old table goes first, so that a refused file can't leave it to answer in the new one's place.
        self.table, self.run, self.shared, self._boxes.children = None, None, {}, []
        self.reading.value = self.preview.value = ""
        self.table = table = self._read()
        self._private |= set(table.left_out(exclude))
        for column in table.columns:
            box = self.shared[column.name] = _checkbox(column.name, column.name not in self._private)
            box.observe(partial(self._guarded, self._share), "value")
        self._boxes.children = list(self.shared.values())
        self.reading.value = _reading(self._name, table)._repr_html_()
        self._share()

    def _read(self) -> "Table":
        from fivesteps.tables import load

        options: dict[str, Any] = {name: option.value or None for name, option in self.options.items()}
        if isinstance(self._source, Path):
            return load(self._source, progress=False, **options)
        with TemporaryDirectory() as folder:  # of the browser's name for the file, only its ending is used
            ending = re.search(r"\.[A-Za-z0-9]{1,10}\Z", self._name)
            copy = Path(folder) / f"upload{ending[0] if ending else ''}"
            copy.write_bytes(self._source)
            return load(copy, progress=False, **options)

    def _columns(self) -> dict[str, Any]:
        ticked = [name for name, box in self.shared.items() if box.value]
        return {"include": ticked, "exclude": [name for name in self.shared if name not in ticked]}

    def _share(self) -> None:
        """The conversation starts afresh, since its history may hold a column that is now private."""
        assert self.table
        columns, self.run, self.preview.value = self._columns(), None, ""
        self._private |= set(columns["exclude"])
        preview = wire(self.table.preview(**columns), limit=None)
        self.preview.value = _folded("What the model is told", preview)._repr_html_()
        self._show()

    def _ask(self, follow_up: bool = False) -> None:
        from fivesteps.evaluation.cautions import cautions

        assert self.table
        self._show(note("Waiting for the model."))
        agent = Agent(
            self.model, self.table.toolbox(**self._columns()), instructions=self.table.instructions()
        )
        self.run = (self.run if follow_up and self.run else agent).ask(self.question.value)
        self._show(*(note(caution, "bad") for caution in cautions(self.run)))

    def _show(self, *remarks: View) -> None:
        story = stack(*([transcript(self.run, limit=None)] if self.run else []), *remarks)
        self.screen.value = story._repr_html_()
        hint = "Run the notebook for an upload button, a tick for each column, and a box for your question."
        parts = [View(small(hint), hint)]
        if self.table:
            shared = ", ".join(self._columns()["include"])
            parts.append(note(f"{self._name}: {self.table.rows:,} rows. Shared with the model: {shared}."))
        self.view = stack(*parts, *([story] if story.text else []))


def chat(
    model: Model, path: str | os.PathLike[str], *, exclude: Sequence[str] = (), questions: Sequence[str] = ()
) -> Chat:
    """Ask about `path`, or about an uploaded file. `questions` are suggestions.

    The plain way, with `table = load(path)`, is
    `Agent(model, table.toolbox(exclude), instructions=table.instructions()).ask(question)`.
    """
    return Chat(model, Path(path), exclude, questions)


def _choices(*values: str) -> list[tuple[str, str]]:
    return [("from the file", ""), *zip(values, values, strict=True)]


def _checkbox(name: str, ticked: bool) -> Any:
    label = re.sub(r"[^\w .,%#/-]+", " ", visible(name))  # ipywidgets 7 reads it as HTML, and as LaTeX
    layout = {"width": "auto", "margin": "0 16px 0 0"}
    return ipywidgets().Checkbox(value=ticked, description=label, indent=False, layout=layout)


def _reading(name: str, table: "Table") -> View:
    profile = table.profile()
    columns = [{fact: each[fact] for fact in _FACTS if fact in each} for each in profile["columns"]]
    details = stack(
        blocks.table(columns, max_rows=len(columns)), blocks.table(profile["skipped"], "Skipped lines")
    )
    summary = f"{name}: {table.rows:,} rows, {len(profile['skipped']):,} lines skipped. Check the sums"
    label = "The model may see the ticked columns:"
    return stack(_folded(summary, details), *map(note, profile["notes"]), View(small(label), label))


def _folded(summary: str, view: View) -> View:
    heading = f'<summary style="cursor:pointer;display:list-item">{escape(summary)}</summary>'
    return View(f"<details>{heading}{view.html}</details>", f"{visible(summary)}\n{view.text}")
