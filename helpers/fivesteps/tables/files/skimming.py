"""Judge a long table without reading each line. DuckDB picks out those that stand out, and sums the rest."""

from collections import Counter
from statistics import fmean

from fivesteps.tables.cells import Connection, literal, numbered, one
from fivesteps.tables.files.dates import DATE
from fivesteps.tables.files.labels import ANY_LABEL, find_label
from fivesteps.tables.files.layout import SAMPLE, Layout
from fivesteps.tables.files.lines import Line, Verdict, read_lines
from fivesteps.tables.files.staging import Cells, values_of
from fivesteps.tables.files.verdicts import judge
from fivesteps.tables.options import Lines, TableError

_SHORT = 20_000  # cells
SHEET_LINES = 1_048_576  # a longer table was never a spreadsheet, and is searched only for marked lines
_LAST = 20  # lines at the end, which are always read
_ORDINARY = 5  # lines of the sample that must share a gap or a name
_TOWERING = 30  # times the mean. The total of a group that is too long to show in the sample is greater


def judge_table(db: Connection, layout: Layout, cells: Cells, keep: Lines) -> dict[int, Verdict]:
    first, last = one(db, f"SELECT min(line), max(line) FROM lines WHERE NOT {layout.is_blank}")
    if first is None or last - first < max(2 * SAMPLE, _SHORT // layout.width):
        return judge(read_lines(db, layout), layout, cells)
    sample = read_lines(db, layout, f"(FROM lines LIMIT {SAMPLE + first})")
    marks = [f"line > {last - _LAST}", *_rare_gaps(db, layout, sample), *_labels(db, layout, sample)]
    stands_out = " OR ".join(marks + (_towering(db, layout) if last <= SHEET_LINES else []))
    lines = sample + read_lines(
        db, layout, f"(FROM lines WHERE line > {sample[-1].number} AND ({stands_out}))"
    )
    if len(lines) > len(sample) + _LAST or _may_hold_a_total(lines):
        lines += _stretches(db, layout, [line.number for line in lines])
    verdicts = judge(sorted(lines, key=lambda line: line.number), layout, cells)

    doubted = [line for line in lines if line.number in verdicts and verdicts[line.number].doubtful]
    if last <= SHEET_LINES and any(line.plain and line.label == "total" for line in doubted):
        return judge(read_lines(db, layout), layout, cells)  # it may add up once every subtotal is found

    # Where a line with none of those marks is no row, some of those that were only summed may be none.
    suspects = numbered([line for line in verdicts if line > first and line not in keep.numbers])
    sql = f"SELECT min(line) FROM lines WHERE line IN {suspects} AND ({' OR '.join(marks)}) IS NOT TRUE"
    unmarked = one(db, sql)[0]
    if unmarked is None or (keep.doubtful and verdicts[unmarked].doubtful):
        return verdicts
    if last > SHEET_LINES:
        raise TableError(
            f"Line {unmarked} seems to be a subtotal, and a file of over {SHEET_LINES:,} lines is too long to"
            f" search for the others. Export it without them, or pass --keep {unmarked} if that is a row."
        )
    return judge(read_lines(db, layout), layout, cells)


def _rare_gaps(db: Connection, layout: Layout, sample: list[Line]) -> list[str]:
    """As SQL: the line lacks a cell that the sample's rows seldom do, or has words for its id or date."""
    rows = [line for line in sample if line.has_figures and not line.label]
    empty = Counter(i for line in rows for i in layout.usual if line.cells[i] is None)
    marks = [f"c{i} IS NULL" for i in layout.usual if empty[i] < _ORDINARY and i not in layout.figures]
    if layout.figures:
        marks.append(" AND ".join(f"c{i} IS NULL" for i in layout.figures))
    for i, pattern in layout.keys.items():
        quick = "TRY_CAST(CELL AS BIGINT) IS NOT NULL"  # settles most cells, and is quicker than the pattern
        if pattern == DATE:
            quick = "strlen(CELL) IN (10, 19) AND TRY_CAST(CELL AS TIMESTAMP) IS NOT NULL"
        marks += _if_any(db, i, f"if({quick}, false, NOT regexp_full_match(CELL, {literal(pattern)}))")
    return marks


def _labels(db: Connection, layout: Layout, sample: list[Line]) -> list[str]:
    """As SQL: the line has a label, other than a name that many rows have, such as Total Fitness."""
    names = Counter(cell for line in sample if line.label and not line.gaps for cell in line.filled)
    known = [name for name, count in names.items() if count >= _ORDINARY and find_label(name)[1]]
    marks = []
    for i in set(range(layout.width)) - {*layout.figures, *layout.keys}:
        test = f"regexp_matches(CELL, {literal(ANY_LABEL)}, 'i')"
        for mark in _if_any(db, i, test):
            marks.append(f"{mark} AND c{i} NOT IN ({', '.join(map(literal, ['', *known]))})")
    return marks


def _if_any(db: Connection, i: int, test: str) -> list[str]:
    """The test of a CELL, applied to column `i`, unless none of its values meets it."""
    if one(db, f"SELECT bool_or({test}) FROM {values_of(db, f'c{i}', 'lines')}")[0]:
        return [test.replace("CELL", f"c{i}")]
    return []


def _towering(db: Connection, layout: Layout) -> list[str]:
    """As SQL: one of the line's figures is many times the usual size."""
    marks = []
    for figure in list(layout.figures.values())[-3:]:
        sizes = f"SELECT nullif(abs({figure}), 0) AS size FROM lines"
        mean, most = one(db, f"SELECT avg(size), max(size) FROM ({sizes})")
        if most and most > mean * _TOWERING:
            marks.append(f"abs({figure}) > {mean * _TOWERING}")
    return marks


def _may_hold_a_total(lines: list[Line]) -> bool:
    """If none of the lines that were read can be one, the others need not be summed."""
    if any(line.label or line.gaps for line in lines):
        return True
    columns = zip(*(map(abs, line.figures) for line in lines), strict=True)
    return any(max(sizes) > fmean(sizes) * _TOWERING for sizes in columns)


def _stretches(db: Connection, layout: Layout, ends: list[int]) -> list[Line]:
    """Sum what lies between the `ends`. A join on pages of 256 lines is quick, and one on ranges is not."""
    sums = ", ".join(f"coalesce(sum({figure}), 0)" for figure in layout.figures.values())
    found = db.execute(
        f"""WITH gaps AS (SELECT line AS low, lead(line) OVER (ORDER BY line) AS high FROM {numbered(ends)}),
            pages AS (SELECT *, unnest(range(low // 256, high // 256 + 1)) AS page FROM gaps)
        SELECT min(line), [{sums}], count(*) FROM lines
        JOIN pages ON line // 256 = page AND line > low AND line < high
        WHERE NOT {layout.is_blank} GROUP BY low"""
    ).fetchall()
    return [Line(first, added, keyed=True, rows=count) for first, added, count in found]
