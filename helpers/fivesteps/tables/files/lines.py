"""Describe a file's lines: their figures, what they lack, and any label such as Total."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import lru_cache

from fivesteps.tables.cells import Connection, literal, one
from fivesteps.tables.files.dates import DATE
from fivesteps.tables.files.numbers import is_number, rough_number
from fivesteps.tables.files.staging import values_of

SAMPLE = 1000  # lines that show what a row of this table looks like
_EDGE = 20  # lines at each end that are always examined

# A label alone never removes a line, and a line in any language can be removed without one.
_TOTAL = (
    "(sub-? ?|sous[- ])?tota(l|ls|le|li|les|ux|al|lt)|sum|[a-z]*summe|(ins)?gesamt[a-z]*|(teil)?ergebnis"
    "|eindtotaal|summa|suma|soma|somme|i alt|razem|ogółem|celkem|spolu|összesen|ukupno|yhteensä|toplam|jumlah"
    "|σύνολο|итого?|всего|разом|общо|[合小总總][计計]|総計|합계|소계|المجموع|الإجمالي|कुल|รวม|tổng cộng"
)
_BALANCE = (
    "(opening|closing|beginning|starting|ending|previous|available|ledger|final) balance|(anfangs|end)saldo"
    "|balance (at|as|on|[bc]/?[fd]|forward)|(brought|carried) (forward|over)|kontostand|übertrag"
    "|saldo (anterior|ini[a-z]+|finale?)|(ancien|nouveau) solde|solde? (au|initial|final)"
)
_AVERAGE = "average|avg|mean|median|durchschnitt|mittelwert|moyenne|promedio"
_ANY = f"{_TOTAL}|{_BALANCE}|{_AVERAGE}|balance|saldo|solde|profit|net [a-z]+"
_COUNT = "count|rows|records|anzahl"
_LABELS = {
    "total": rf"^\W*(grand |overall |genel )?({_TOTAL})( g[eé]n[eé]rale?| geral)? ?(\(.*\))?\W*$",
    "balance": f"(^|[^a-z])({_BALANCE})(?! equity)($|[^a-z])",
    "average": f"(^|[^a-z])({_AVERAGE})($|[^a-z])",
    "count": f"^({_COUNT}):?$",
    "hint": f"(^|[^a-z])({_ANY})($|[^a-z])|^(all|overall|net|{_COUNT}):?$",  # as in Total Fitness
}
_ID = r"[^ ]*\d[^ ]*"


@dataclass
class Layout:
    """What the rows of this table have in common. Columns are given by their positions."""

    is_empty: list[str]  # as SQL, for each column. It is "false" for a full one, which then need not be read
    usual: list[int] = field(default_factory=list)  # filled in most rows
    figures: dict[int, str] = field(default_factory=dict)  # with the decimal mark that seems to fit
    keys: dict[int, str] = field(default_factory=dict)  # a leading id and the first date, with their patterns
    # In a long table, the shapes and the labels that its first lines showed to be those of rows:
    shapes: set[int] = field(default_factory=set)
    names: set[str] = field(default_factory=set)

    @property
    def is_blank(self) -> str:
        return " AND ".join(self.is_empty)


@dataclass(eq=False)
class Line:
    number: int
    figures: list[float]  # one for each column of figures, with 0 for none
    cells: tuple[str | None, ...] = ()
    shape: int = -1  # which of the usual cells it has
    label: str = ""  # a key of `_LABELS`, if any fits
    keyed: bool = False  # it has an id or a date wherever the other rows do
    keyless: bool = False  # it lacks one. In a table with no such column, a line is neither
    lacks: int = 0  # how many of the usual cells, other than figures. In a thin line, a key counts twice
    bare: bool = False  # nothing says what its figures are
    has_figures: bool = True
    repeats: Collection[int] = ()  # places of the figures that other rows have too, as prices are
    rows: int = 1  # more, for a stretch of ordinary rows that is only summed


def find_layout(db: Connection, width: int, mark: str | None) -> Layout:
    rows = [row[1:] for row in db.execute(f"FROM lines LIMIT {SAMPLE}").fetchall()]
    rows = [row for row in rows if width - row.count(None) >= min(width, 2)]  # not the headings
    length, *counts = one(db, "SELECT count(*), count(COLUMNS('^c')) FROM lines")
    layout = Layout([f"c{i} IS NULL" if counts[i] < length else "false" for i in range(width)])
    for i in range(width):
        cells = [row[i] for row in rows if row[i]]
        values = [cell for cell in cells if re.search(r"\d", cell)]
        if len(cells) * 2 >= len(rows) > 0:
            layout.usual.append(i)
        if len(values) * 3 <= len(cells):
            continue
        values = values[:: len(values) // 100 + 1]
        point, comma = (sum(is_number(cell, each) for cell in values) for each in ".,")
        if _mostly(DATE, values):
            if i in layout.usual and DATE not in layout.keys.values():
                layout.keys[i] = DATE
        elif layout.usual == [i] and i < width - 1 and _mostly(r"[^ .,]*\d[^ .,]*", values):
            layout.keys[i] = _ID
        elif point == comma and point * 2 >= len(values):
            layout.figures[i] = mark or "."
        elif max(point, comma) * 2 >= len(values):
            layout.figures[i] = "." if point > comma else ","
    if not layout.figures and _ID in layout.keys.values():  # the only numbers are more likely amounts
        layout.figures[layout.usual[0]] = "."
        del layout.keys[layout.usual[0]]
    return layout


def learn_ordinary(layout: Layout, sample: list[Line], suspects: Collection[int]) -> None:
    """What five lines have and no suspect line does is ordinary, such as a customer called Total Fitness."""
    shapes, names = Counter[int](), Counter[str]()
    for line in sample[_EDGE:-_EDGE]:
        vote = -len(sample) if line.number in suspects else 1
        if line.label:
            names.update({cell: vote for cell in line.cells if cell and _label(cell.lower())})
        else:
            shapes[line.shape] += vote
    layout.shapes = {shape for shape, votes in shapes.items() if votes >= 5}
    layout.names = {name for name, votes in names.items() if votes >= 5}


def read_lines(db: Connection, layout: Layout, source: str) -> list[Line]:
    """The lines of `source`. Where the layout knows ordinary shapes, their stretches are only summed."""
    figures = [rough_number(f"c{i}", mark) for i, mark in layout.figures.items()]
    has_keys = " AND ".join(_is_key(db, layout, i, source) for i in layout.keys)
    shape = [f"(({has_keys or 'true'}) IS TRUE)::INT"]
    shape += [f"({layout.is_empty[i]})::INT * {2 << n}" for n, i in enumerate(layout.usual[:8])]
    found = db.execute(
        f"""SELECT line, shape, [{", ".join(figures)}], COLUMNS('^c')
        FROM (SELECT *, {" + ".join(shape)} AS shape FROM {source})
        WHERE NOT ({layout.is_blank}) AND ({_stands_out(db, layout) if layout.shapes else "true"})
        ORDER BY line"""
    ).fetchall()
    lines = [_describe(layout, *facts) for facts in found]
    seen = Counter(
        pair for line in lines if not (line.label or line.lacks) for pair in enumerate(line.figures)
    )
    for line in lines:
        own = not (line.label or line.lacks)
        line.repeats = [i for i, figure in enumerate(line.figures) if seen[i, figure] > own]
    if layout.shapes:
        lines += _stretches(db, figures, [line.number for line in lines])
    return sorted(lines, key=lambda line: line.number)


def _stands_out(db: Connection, layout: Layout) -> str:
    """As SQL: the line is near an end, has a rare shape, or has a label."""
    first, last = one(db, f"SELECT min(line), max(line) FROM lines WHERE NOT ({layout.is_blank})")
    signs = [f"line NOT BETWEEN {first + _EDGE} AND {last - _EDGE}", f"shape NOT IN {tuple(layout.shapes)}"]
    known = ", ".join(map(literal, ["", *layout.names]))

    def has_label(cell: str) -> str:
        return f"(regexp_matches({cell}, {literal(_LABELS['hint'])}, 'i') AND {cell} NOT IN ({known}))"

    for i in set(range(len(layout.is_empty))) - {*layout.figures, *layout.keys}:
        if one(db, f"SELECT bool_or({has_label('cell')}) FROM {values_of(db, f'c{i}', 'lines')}")[0]:
            signs.append(has_label(f"c{i}"))
    return " OR ".join(signs)


def _stretches(db: Connection, figures: list[str], ends: list[int]) -> list[Line]:
    """Sum what lies between the `ends`. A join on pages of 256 lines is quick, and one on ranges is not."""
    sums = ", ".join(f"coalesce(sum({figure}), 0)" for figure in figures)
    found = db.execute(
        f"""WITH gaps AS (SELECT line AS low, lead(line) OVER (ORDER BY line) AS high FROM {numbered(ends)}),
            pages AS (SELECT *, unnest(range(low // 256, high // 256 + 1)) AS page FROM gaps)
        SELECT min(line), [{sums}], count(*) FROM lines
        JOIN pages ON line // 256 = page AND line > low AND line < high GROUP BY low"""
    ).fetchall()
    return [Line(first, added, keyed=True, rows=count) for first, added, count in found]


def numbered(lines: Collection[int]) -> str:
    """SQL for a table of line numbers. They go as one text, since DuckDB is slow to take in a long list."""
    return f"(SELECT unnest('{list(lines)}'::BIGINT[]) AS line)"


def _is_key(db: Connection, layout: Layout, i: int, source: str) -> str:
    """As SQL: the cell is an id or a date. A cast settles most cells, and is quicker than the pattern."""
    key, pattern = f"c{i}", layout.keys[i]
    quick = "TRY_CAST(CELL AS BIGINT) IS NOT NULL"
    if pattern == DATE:
        quick = "strlen(CELL) IN (10, 19) AND TRY_CAST(CELL AS TIMESTAMP) IS NOT NULL"
    fits = f"if({quick}, true, regexp_full_match(CELL, {literal(pattern)}))"
    if one(db, f"SELECT bool_and({fits}) FROM {values_of(db, key, source)}")[0]:
        return f"NOT {layout.is_empty[i]}"
    return fits.replace("CELL", key)


def _describe(
    layout: Layout, number: int, shape: int, figures: list[float | None], *cells: str | None
) -> Line:
    line = Line(number, [figure or 0.0 for figure in figures], cells, shape)
    texts = [cell.lower() for i, cell in enumerate(cells) if cell and i not in layout.figures]
    labels = set(map(_label, texts))
    line.label = next((label for label in _LABELS if label in labels), "")
    line.keyless = shape % 2 == 0
    line.keyed = bool(layout.keys) and not line.keyless
    line.has_figures = any(figure is not None for figure in figures)
    gaps = sum(cells[i] is None for i in layout.usual if i not in layout.figures and i not in layout.keys)
    line.lacks = gaps + line.keyless + (line.keyless and len(texts) < 2)
    line.bare = line.lacks > 0 and not line.keyed and not any(map(str.isalpha, "".join(texts)))
    return line


@lru_cache(maxsize=4096)
def _label(text: str) -> str:
    if not re.search(_LABELS["hint"], text):
        return ""
    return next(label for label, pattern in _LABELS.items() if re.search(pattern, text))


def _mostly(pattern: str, cells: list[str]) -> bool:
    return sum(bool(re.fullmatch(pattern, cell)) for cell in cells) * 2 >= len(cells)
