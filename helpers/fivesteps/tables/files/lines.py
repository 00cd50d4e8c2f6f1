"""Describe a file's lines: their figures, what they lack, and any label such as Total."""

import re
from dataclasses import dataclass
from enum import Enum

from fivesteps.tables.cells import Connection
from fivesteps.tables.files.dates import DATE
from fivesteps.tables.files.labels import find_label
from fivesteps.tables.files.layout import Layout


class Look(Enum):
    ROW = "like any row"
    ODD = "a little unlike the rows"
    SUMMARY = "like a summary"


@dataclass(eq=False)
class Line:
    number: int
    figures: list[float]  # one for each column of figures, with 0 for none
    cells: tuple[str | None, ...] = ()
    label: str = ""  # its kind, such as "total" or "average"
    plain: bool = False  # the label is all that its cell says
    texts: int = 0  # how many cells it has beside its figures
    gaps: tuple[int, ...] = ()  # the columns where it lacks the text, id or date that most rows have
    empty: tuple[int, ...] = ()  # the columns of any kind that most rows fill, and it does not
    keyed: bool = False  # it has an id or a date wherever the other rows do
    keyless: bool = False  # it lacks one. In a table with no such column, a line is neither
    undated: bool = False
    bare: bool = False  # no word or key says what its figures are
    has_figures: bool = True
    rows: int = 1  # more, for a stretch of ordinary rows that is only summed
    outside: bool = False  # it stands above or below all the lines that are plainly rows
    is_last_word: bool = False  # it ends the table, and its only text may mean Total in some language
    look: Look = Look.ROW

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass(frozen=True)
class Verdict:
    """Why a line is not data, or may not be."""

    reason: str
    doubtful: bool = False


Verdicts = dict[Line, Verdict]


def read_lines(db: Connection, layout: Layout, source: str = "lines") -> list[Line]:
    found = db.execute(
        f"""SELECT line, [{", ".join(layout.figures.values())}], COLUMNS('^c') FROM {source}
        WHERE NOT {layout.is_blank} ORDER BY line"""
    ).fetchall()
    return [_describe(layout, *facts) for facts in found]


def _describe(layout: Layout, number: int, figures: list[float | None], *cells: str | None) -> Line:
    cells = tuple(None if cell == "NULL" else cell for cell in cells)  # as in the subtotals of SQL's ROLLUP
    texts = [cell for i, cell in enumerate(cells) if cell and i not in layout.figures]
    numbers = {i for i, figure in zip(layout.figures, figures, strict=True) if figure is not None}
    own = [cell for i, cell in enumerate(cells[: layout.spacer]) if cell and i not in numbers]
    plain, label = max(map(find_label, own or texts), default=(False, ""))
    lost_keys = [i for i, pattern in layout.keys.items() if not re.fullmatch(pattern, cells[i] or "")]
    gaps = [i for i in layout.usual if i in lost_keys or not (cells[i] or i in layout.figures)]
    keyed = bool(layout.keys) and not lost_keys
    return Line(
        number,
        [figure or 0.0 for figure in figures],
        cells,
        label=label,
        plain=plain,
        texts=len(texts),
        gaps=tuple(gaps),
        empty=tuple(i for i in layout.usual if not cells[i]),
        undated=any(layout.keys[i] == DATE for i in lost_keys),
        keyed=keyed,
        keyless=bool(lost_keys),
        bare=bool(gaps) and not keyed and not any(map(str.isalpha, "".join(texts))),
        has_figures=bool(numbers),
    )
