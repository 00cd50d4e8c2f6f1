"""Describe the lines of the `cells` table: their shape, their figures, and any label such as Total."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import lru_cache

from fivesteps.tables.cells import Connection, literal
from fivesteps.tables.numbers import is_number, rough_number

SAMPLE = 1000  # lines that show what a row of this table looks like
EDGE = 20  # lines at each end that are always examined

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
_ANY = f"{_TOTAL}|{_BALANCE}|{_AVERAGE}|balance|saldo|solde|profit|net"
_COUNT = "count|rows|records|anzahl"
_LABELS = {
    "total": rf"^\W*(grand |overall |genel )?({_TOTAL})( g[eé]n[eé]rale?| geral)? ?(\(.*\))?\W*$",
    "balance": f"(^|[^a-z])({_BALANCE})(?! equity)($|[^a-z])",
    "average": f"(^|[^a-z])({_AVERAGE})($|[^a-z])",
    "count": f"^({_COUNT}):?$",
    "hint": f"(^|[^a-z])({_ANY})($|[^a-z])|^(all|overall|{_COUNT}):?$",  # as in Total Fitness
}
_DAY = (
    r"\d{1,4}[-/.] ?\d\d?[-/.] ?\d{1,4}|\d\d?\w{0,2}[-. ]+[^\d ]{3,9}[- ]\d+|[^\d ]{3,9} \d\d?\w{0,2},? \d{4}"
)
DATE = rf"([A-Za-z]{{3,9}},? )?({_DAY})\.?([ T,]+(at |as of )?\d.*)?"
_ID = r"[^ ]*\d[^ ]*"


@dataclass
class Layout:
    """What the rows of this table have in common. Columns are given by their positions."""

    width: int
    usual: list[int] = field(default_factory=list)  # filled in most rows
    figures: dict[int, str] = field(default_factory=dict)  # with the decimal mark that seems to fit
    keys: dict[int, str] = field(default_factory=dict)  # a leading id and the first date, with their patterns


@dataclass(eq=False)
class Line:
    number: int
    figures: list[float]  # one for each column of figures, with 0 for none
    cells: tuple[str | None, ...] = ()
    shape: int = -1  # which of the usual cells it has
    label: str = ""  # a key of `_LABELS`, if any fits
    keyed: bool = False  # it has an id or a date wherever the other rows do
    keyless: bool = False  # it lacks one. In a table with no such column, a line is neither
    gaps: int = 0  # usual cells that it lacks, other than figures
    has_figures: bool = True
    bare: bool = False  # figures with nothing to say what they are of
    sparse: bool = False  # mostly empty, with no figures and no id or date
    digits: list[int] = field(default_factory=list)  # of each figure, or 0 if other lines have it too
    rows: int = 1  # more, for a stretch of ordinary rows that is only summed


def find_layout(db: Connection, width: int, mark: str | None) -> Layout:
    rows = [row[1:] for row in db.execute(f"FROM cells LIMIT {SAMPLE}").fetchall()]
    rows = [row for row in rows if width - row.count(None) >= min(width, 2)]  # not the headings
    layout = Layout(width)
    for i in range(width):
        cells = [row[i] for row in rows if row[i]]
        values = [cell for cell in cells if re.search(r"\d", cell)]
        if len(cells) * 2 >= len(rows) > 0:
            layout.usual.append(i)
        if len(values) * 3 <= len(cells):
            continue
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


def read_lines(db: Connection, layout: Layout, source: str, ordinary: Collection[int] = ()) -> list[Line]:
    """The lines of `source`. Stretches of an `ordinary` shape are only summed, except at the ends."""
    lines: list[Line] = []
    last_position, last_sums = 0, [0.0] * len(layout.figures)
    for position, sums, *facts in db.execute(_query(layout, source, ordinary)).fetchall():
        line = _describe(layout, *facts)
        if position > last_position + 1:
            passed = [now - own - then for now, own, then in zip(sums, line.figures, last_sums, strict=True)]
            lines.append(Line(line.number - 1, passed, keyed=True, rows=position - last_position - 1))
        lines.append(line)
        last_position, last_sums = position, sums
    plain = {line for line in lines if not (line.label or line.keyless or line.gaps)}
    seen = Counter(pair for line in plain for pair in enumerate(line.figures))
    for line in lines:
        own = int(line in plain)
        line.digits = [digits(x) if seen[i, x] == own else 0 for i, x in enumerate(line.figures)]
    return lines


def _query(layout: Layout, source: str, ordinary: Collection[int]) -> str:
    """For each line that needs a look: its position, the running sums, and what `_describe` takes."""
    keys = [_is_key(f"c{i}", pattern) for i, pattern in layout.keys.items()]
    shape = ["has_keys::INT"] + [f"(c{i} IS NULL)::INT * {2 << n}" for n, i in enumerate(layout.usual[:8])]
    figures = [f"{rough_number(f'c{i}', mark)} AS f{i}" for i, mark in layout.figures.items()]
    sums = [f"sum(coalesce(f{i}, 0)) OVER (ROWS UNBOUNDED PRECEDING) AS s{i}" for i in layout.figures]
    texts = [f"c{i}" for i in range(layout.width) if i not in layout.figures and i not in layout.keys]
    wanted = [f"position <= {EDGE}", f"position > (SELECT count(*) - {EDGE} FROM cells)"]
    wanted += [f"shape NOT IN {(-1, *ordinary)}"]
    wanted += [f"regexp_matches({text}, {literal(_LABELS['hint'])}, 'i')" for text in texts if ordinary]
    has_keys = f"({' AND '.join(keys) or 'true'}) IS TRUE AS has_keys"
    position = "row_number() OVER () AS position"
    return f"""
        WITH parsed AS (SELECT *, {", ".join([has_keys, *figures])} FROM {source}),
             summed AS (SELECT *, {" + ".join(shape)} AS shape, {", ".join([position, *sums])} FROM parsed)
        SELECT position, [{", ".join(f"s{i}" for i in layout.figures)}], line, has_keys, shape,
               [{", ".join(f"f{i}" for i in layout.figures)}], COLUMNS('^c[0-9]')
        FROM summed WHERE {" OR ".join(wanted)} ORDER BY position"""


def _is_key(cell: str, pattern: str) -> str:
    """A cast settles most cells, and is quicker than the pattern."""
    quick = f"TRY_CAST({cell} AS BIGINT) IS NOT NULL"
    if pattern == DATE:
        quick = f"strlen({cell}) IN (10, 19) AND TRY_CAST({cell} AS TIMESTAMP) IS NOT NULL"
    return f"if({quick}, true, regexp_full_match({cell}, {literal(pattern)}))"


def _describe(
    layout: Layout, number: int, has_keys: bool, shape: int, figures: list[float | None], *cells: str | None
) -> Line:
    line = Line(number, [figure or 0.0 for figure in figures], cells, shape)
    texts = [cell.lower() for i, cell in enumerate(cells) if cell and i not in layout.figures]
    labels = set(map(_label, texts))
    line.label = next((label for label in _LABELS if label in labels), "")
    line.keyed, line.keyless = has_keys and bool(layout.keys), not has_keys
    line.gaps = sum(cells[i] is None for i in layout.usual if i not in layout.figures)
    line.has_figures = any(figure is not None for figure in figures)
    line.bare = line.gaps > 0 and not line.keyed and not any(map(str.isalpha, "".join(texts)))
    filled = len(cells) - cells.count(None)
    mostly_empty = filled * 2 <= len(layout.usual) or (line.keyless and filled <= 2)
    line.sparse = mostly_empty and not line.has_figures and not line.keyed
    return line


@lru_cache(maxsize=4096)
def _label(text: str) -> str:
    return next((label for label, pattern in _LABELS.items() if re.search(pattern, text)), "")


def digits(figure: float) -> int:
    """How many digits could not have been guessed: 1,200 has two, 3.50 has two, and 37.90 has four."""
    cents = f"{abs(figure):.2f}".replace(".", "").lstrip("0")
    if cents.endswith(("00", "50")):
        return len(cents.rstrip("0"))
    return len(cents)


def _mostly(pattern: str, cells: list[str]) -> bool:
    return sum(bool(re.fullmatch(pattern, cell)) for cell in cells) * 2 >= len(cells)
