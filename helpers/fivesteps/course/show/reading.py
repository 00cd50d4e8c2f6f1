"""How a file is read: boxes for the options of `load`, and a view of what came of them."""

import csv
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from . import blocks
from .blocks import folded, note, stack
from .panel import ipywidgets
from .view import View

if TYPE_CHECKING:
    from fivesteps.tables import Table

_FACTS = ("name", "type", "min", "max", "sum", "sums", "unit", "note")
_CHOICES = {"dates": ["dmy", "mdy", "ymd"], "decimal": ["point", "comma"]}
_EXAMPLES = {
    "sheet": "its name",
    "table": "its name",
    "encoding": "cp1250",
    "separator": "; or tab",
    "header": "a line, or 0",
    "text": "Zip, Code",
    "missing": "n/a, unknown",
    "skip": "7, 12-14",
    "keep": "7, 12-14",
}


class ReadingOptions:
    """A box for each option, labelled as the messages of `load` name it: --dates, --skip and so on."""

    def __init__(self, changed: Callable[[], None]) -> None:
        ui = ipywidgets()
        look = {"style": {"description_width": "80px"}, "layout": {"width": "220px"}}
        self.boxes: dict[str, Any] = {}
        for name, choices in _CHOICES.items():
            self.boxes[name] = ui.Dropdown(description=f"--{name}", options=["", *choices], **look)
        for name, example in _EXAMPLES.items():
            self.boxes[name] = ui.Text(
                description=f"--{name}", placeholder=example, continuous_update=False, **look
            )
        self.widget = ui.Accordion([ui.Box(list(self.boxes.values()), layout={"flex_flow": "row wrap"})])
        self.widget.set_title(0, "Options for reading the file")
        self.widget.selected_index = None
        self._changed, self._clearing = changed, False
        for box in self.boxes.values():
            box.observe(self._on_change, "value")

    def _on_change(self, _: object) -> None:
        if not self._clearing:
            self._changed()

    def unfold(self) -> None:
        self.widget.selected_index = 0

    def clear(self) -> None:
        """What settled the last file would misread the next."""
        self._clearing = True
        for box in self.boxes.values():
            box.value = ""
        self._clearing = False
        self.widget.selected_index = None

    def keywords(self) -> dict[str, Any]:
        """The boxes that are filled in, as `load` takes them."""
        from fivesteps.tables import TableError

        typed = {name: box.value.strip() for name, box in self.boxes.items() if box.value.strip()}
        for name in typed.keys() & {"text", "missing"}:
            [typed[name]] = csv.reader([typed[name]], skipinitialspace=True)
        if "header" in typed:
            if not typed["header"].isdecimal():
                raise TableError("--header takes the number of a line, or 0 if no line names the columns.")
            typed["header"] = int(typed["header"])
        return typed


class Doubts:
    """Two buttons that settle all the doubtful lines, by filling in the box for --skip or --keep."""

    def __init__(self, options: ReadingOptions) -> None:
        ui = ipywidgets()
        self._options = options
        self._lines: list[int] = []
        self.skip = ui.Button(description="Leave these lines out", layout={"width": "auto"})
        self.keep = ui.Button(description="Count them as data", layout={"width": "auto"})
        self.skip.on_click(lambda _: self._settle("skip"))
        self.keep.on_click(lambda _: self._settle("keep"))
        self.widget = ui.Box()

    def offer(self, lines: list[int]) -> None:
        self._lines = lines
        self.widget.children = [self.skip, self.keep] if lines else []

    def _settle(self, option: str) -> None:
        box = self._options.boxes[option]
        if self._lines:  # a second click finds none
            box.value = ", ".join(filter(None, [box.value.strip(), *map(str, self._lines)]))


def reading_of(name: str, table: "Table") -> View:
    """The sums to check, folded, and what was left out, in full view."""
    profile = table.profile()
    columns = [{fact: each[fact] for fact in _FACTS if fact in each} for each in profile["columns"]]
    details = [blocks.table(columns, max_rows=len(columns))]
    if profile["skipped"]:
        details.append(blocks.table(profile["skipped"], "Skipped lines"))
    remarks = table.remarks() or ["No line was left out."]
    return stack(folded(f"{name}: {table.rows:,} rows. Check the sums", stack(*details)), *map(note, remarks))
