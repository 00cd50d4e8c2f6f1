"""The untyped table that every kind of file becomes first.

Its name is `lines`. It has a `line` number, then `c0`, `c1`, ...: a name from the file never enters SQL.
"""

import csv
import glob
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from fivesteps.tables.cells import Connection, literal, printable, shown
from fivesteps.tables.engines.base import Field
from fivesteps.tables.files.header import Row, find_header
from fivesteps.tables.options import MAX_COLUMNS, Options, check_limit

_NAMED = 6  # lines that a remark names


@dataclass
class Cells:
    names: list[str]  # empty where the header is
    fields: Sequence[Field] = ()  # of Parquet, which has types, and where every row is data
    separator: str = ""
    short: list[int] = field(default_factory=list)  # lines that end before the last column
    skipped: dict[int, tuple[str, str]] = field(default_factory=dict)  # line: reason, text
    notes: list[str] = field(default_factory=list)

    def remarks(self) -> list[str]:
        """What the user should know before trusting a figure: the lines left out, then the notes."""
        left_out = [(line, *why) for line, why in sorted(self.skipped.items()) if why[0] != "blank"]
        if not left_out:
            return list(self.notes)
        left_out.sort(key=lambda entry: entry[1] == "above the header")  # titles matter least
        named = [f"line {line}, {reason} ({text})" for line, reason, text in left_out[:_NAMED]]
        if len(left_out) > _NAMED:
            named.append(f"and {len(left_out) - _NAMED:,} more, which the profile lists")
        return [printable(f"Left out {len(left_out):,} line(s): {'; '.join(named)}."), *self.notes]


def read_header(head: list[Row], options: Options) -> tuple[int, Cells]:
    """The header's line, and a table with its names that has skipped what stands above it."""
    header, names = find_header([row for row in head if row[0] not in options.skip.numbers], options.header)
    check_limit(len(names), MAX_COLUMNS, "columns")
    cells = Cells(names)
    for line, row in head:
        if line < header:
            text = shown(" | ".join(filter(None, row)))
            cells.skipped[line] = ("above the header" if text else "blank", text)
    return header, cells


def stage(db: Connection, rows: Iterable[Row], cells: Cells, scratch: Path, options: Options) -> None:
    """Write the rows as one regular CSV file, so that DuckDB has nothing to guess."""
    width = len(cells.names)
    staged = scratch / "cells.csv"
    with staged.open("w", encoding="utf-8", newline="") as file:
        write = csv.writer(file, lineterminator="\n").writerow
        for line, row in tqdm(
            rows, "Reading", unit=" lines", delay=2, leave=False, disable=not options.progress
        ):
            padded = row + [""] * (width - len(row))
            write([line, *padded[:width]])
    types = {"line": "INTEGER"} | {f"c{i}": "VARCHAR" for i in range(width)}
    db.execute(f"CREATE TABLE lines AS FROM {csv_source(staged, types, ',')}")
    staged.unlink()


def values_of(db: Connection, key: str, table: str) -> str:
    """SQL for a column's cells, to test them all. Where they repeat, it is quicker to test each once."""
    first = db.execute(f"SELECT {key} FROM {table} LIMIT 1000").fetchall()
    distinct = "DISTINCT" if len(set(first)) < 900 else ""
    return f"(SELECT {distinct} {key} AS cell FROM {table} WHERE {key} IS NOT NULL)"


def csv_source(path: Path, types: dict[str, str], separator: str, skip: int = 0) -> str:
    return f"""read_csv({exactly(path)}, columns = {types}, delim = {literal(separator)}, skip = {skip},
        auto_detect = false, header = false, quote = '"', escape = '"')"""


def exactly(path: Path) -> str:
    """DuckDB takes every path for a pattern, and would read `sales1` for `sales[1]`."""
    return literal(glob.escape(str(path)))
