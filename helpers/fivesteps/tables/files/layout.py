"""Find what the rows of a table have in common: which columns are filled, and which hold figures or keys."""

import re
from dataclasses import dataclass, field

from fivesteps.tables.cells import Connection
from fivesteps.tables.files.dates import DATE
from fivesteps.tables.files.numbers import is_number, rough_number

SAMPLE = 500  # lines that show what a row of this table looks like
_ID = r"[^ ]*\d[^ ]*"


@dataclass
class Layout:
    """Columns are given by their positions."""

    width: int
    usual: list[int] = field(default_factory=list)  # filled in most rows
    figures: dict[int, str] = field(default_factory=dict)  # each with the SQL for its value
    spacer: int | None = None  # an empty column beyond some figures. Another table may stand beside it
    keys: dict[int, str] = field(default_factory=dict)  # a leading id and the first date, with their patterns

    @property
    def is_dated(self) -> bool:
        return DATE in self.keys.values()

    @property
    def is_blank(self) -> str:
        return "(" + " AND ".join(f"c{i} IS NULL" for i in range(self.width)) + ")"


def find_layout(db: Connection, width: int, mark: str | None) -> Layout:
    rows = [row[1:] for row in db.execute(f"FROM lines LIMIT {SAMPLE}").fetchall()]
    rows = [row for row in rows if width - row.count(None) >= min(width, 2)]  # not the headings
    layout = Layout(width)
    for i in range(width):
        cells = [row[i] for row in rows if row[i]]
        values = [cell for cell in cells if re.search(r"\d", cell)]
        if not cells and layout.figures and layout.spacer is None:
            layout.spacer = i
        if len(cells) * 2 >= len(rows) > 0:
            layout.usual.append(i)
        if len(values) * 3 <= len(cells):
            continue
        values = values[:: len(values) // 100 + 1]
        fitting = {each: sum(is_number(cell, each) for cell in values) for each in (mark or ".", ".", ",")}
        best = max(fitting, key=fitting.__getitem__)
        if _mostly(DATE, values):
            if i in layout.usual and not layout.is_dated:
                layout.keys[i] = DATE
        elif layout.usual == [i] and i < width - 1 and _mostly(r"[^ .,]*\d[^ .,]*", cells):
            layout.keys[i] = _ID
        elif fitting[best] * 2 >= len(values):
            layout.figures[i] = rough_number(f"c{i}", best)
    if not layout.figures and _ID in layout.keys.values():  # the only numbers are more likely amounts
        first = layout.usual[0]
        layout.figures[first] = rough_number(f"c{first}", ".")
        del layout.keys[first]
    return layout


def _mostly(pattern: str, cells: list[str]) -> bool:
    return sum(bool(re.fullmatch(pattern, cell)) for cell in cells) * 2 >= len(cells)
