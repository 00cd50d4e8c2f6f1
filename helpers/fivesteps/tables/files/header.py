"""Find the separator and the header among a file's first lines."""

import csv
import re
from contextlib import suppress
from statistics import median_high

from fivesteps.tables.cells import EXACT
from fivesteps.tables.options import TableError

HEAD = 200  # lines
VALUE = r"[^A-Za-z\d]{0,3}\d[\d\s.,:/'T+-]*[^A-Za-z\d]{0,3}"  # roughly a number or a date, unlike a label

Row = tuple[int, list[str]]  # a line number and its cells


def find_separator(lines: list[str]) -> str:
    """The separator under which most rows fit their header."""
    if lines and (declared := re.match(r'"?sep=(.)', lines[0], re.IGNORECASE)):
        return declared[1]

    def fit(separator: str) -> tuple[bool, int]:
        rows: list[Row] = []
        with suppress(csv.Error):  # reported later, with its line, if this separator wins
            rows.extend(enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True)))
        line, names = _likely_header(rows) or next(iter(rows), (0, []))
        return _filled(names) > 1, sum(
            at > line and len(row) > 1 and not any(row[len(names) :]) for at, row in rows
        )

    return max("\t;|,", key=fit)  # a comma loses ties, since it also turns up in numbers and titles


def find_header(rows: list[Row], line: int | None) -> Row:
    if not any(any(row) for _, row in rows):
        raise TableError("The file is empty. Export it again.")
    if any("\0" in cell for cell in rows[0][1]):
        raise TableError("The file is not text. Export it as CSV or xlsx, or name its --encoding.")
    if line == 0:
        return 0, [""] * max(len(row) for _, row in rows)
    header = _likely_header(rows) if line is None else next((r for r in rows if r[0] == line and r[1]), None)
    if header is None:
        raise TableError("Found no column names. Pass --header LINE, or --header 0 if the file has none.")
    names = _with_groups(header[1], dict(rows).get(header[0] - 1, []))
    return header[0], [" ".join(name.replace(EXACT, "").split()) for name in names]


def _with_groups(names: list[str], above: list[str]) -> list[str]:
    """Where Amount stands under both Q1 and Q2, the columns are Q1 Amount and Q2 Amount."""
    if _filled(above) < 2:
        return names
    grouped, group = [], ""
    for name, heading in zip(names, above + [""] * len(names), strict=False):
        group = heading or group
        repeats = name and names.count(name) > 1
        grouped.append(f"{group} {name}" if repeats else name)
    return grouped


def _likely_header(rows: list[Row]) -> Row | None:
    """The fullest row of labels above the data. A title or a row of group names has fewer."""
    rows = [(line, row) for line, row in rows if any(row) and not row[0].lower().startswith("sep=")]
    if not rows:
        return None
    usual = median_high(_filled(row) for _, row in rows)
    usual = max(usual, median_high([_filled(row) for _, row in rows if any(map(is_value, row))] or [0]))
    if usual > 2:  # a lone cell is a title, or carries on the line above
        rows = [(line, row) for line, row in rows if _filled(row) > 1]
    is_data = [any(map(is_value, row)) and _filled(row) >= usual * 0.7 for _, row in rows] + [True]
    start = next((i for i in range(len(rows)) if is_data[i] and is_data[i + 1]), None)
    lines = {line for line, _ in rows}
    # The first column's name is often left out.
    named = [(n, row) for n, row in rows[:start] if (_filled(row) + (not row[0])) * 2 > usual]
    labels = [(n, row) for n, row in named if not any(map(is_value, row))]
    if labels and start is None:  # all text, so a row of data looks like a header too
        fullest = max(_filled(row) for _, row in labels)
        labels = [r for r in labels if _filled(r[1]) * 3 > fullest]  # titles may outnumber the rows
        return next((r for r in labels if len(r[1]) >= usual and r[1][usual - 1]), labels[0])
    if labels:
        return max(
            labels, key=lambda r: (len(set(r[1]) - {""}), _filled(r[1]), _words(r[1]), r[0] + 1 in lines)
        )
    # Some names are numbers or dates. It is still a header if it has a word above a column of values.
    line, first = rows[start or 0]
    below = [row for _, row in rows[(start or 0) + 1 :]]
    for i, name in enumerate(first):
        values = sum(is_value(row[i]) for row in below if i < len(row))
        if len(name) > 1 and name.replace(" ", "").replace("_", "").isalpha() and values * 2 > len(below):
            return line, first
    return None


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _words(row: list[str]) -> int:
    return sum(bool(cell) and not cell.isdigit() for cell in row)


def is_value(cell: str) -> bool:
    """Years and ranges such as 31-60 don't count, since they often name columns."""
    return bool(re.fullmatch(VALUE, cell.strip(), re.ASCII)) and not re.fullmatch(
        r"(19|20)\d\d|\d{1,3} ?- ?\d{1,3}|\D*[^\W\d].*", cell
    )
