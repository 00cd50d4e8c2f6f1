"""Put the rows below a file's header into the `cells` table."""

import csv
import glob
from collections.abc import Iterable
from pathlib import Path

from tqdm import tqdm

from fivesteps.tables.cells import Cells, Connection, literal, shown
from fivesteps.tables.header import Row, find_header
from fivesteps.tables.options import MAX_COLUMNS, Options, check_limit


def read_header(head: list[Row], options: Options) -> tuple[int, Cells]:
    """The header's line, and a table with its names that has skipped what stands above it."""
    header, names = find_header([row for row in head if row[0] not in options.skip.numbers], options.header)
    check_limit(len(names), MAX_COLUMNS, "columns")
    cells = Cells(names, ["VARCHAR"] * len(names))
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
        write = csv.writer(file).writerow
        for line, row in tqdm(
            rows, "Reading", unit=" lines", delay=2, leave=False, disable=not options.progress
        ):
            padded = row + [""] * (width - len(row))
            write([line, *padded[:width]])
    types = {"line": "INTEGER"} | {f"c{i}": "VARCHAR" for i in range(width)}
    source = csv_source(staged, types, ",", r"\r\n")
    db.execute(f"CREATE TABLE cells AS FROM {source}")
    staged.unlink()


def csv_source(path: Path, types: dict[str, str], separator: str, new_line: str, skip: int = 0) -> str:
    return f"""read_csv({exactly(path)}, columns = {types}, delim = {literal(separator)}, skip = {skip},
        auto_detect = false, header = false, quote = '"', escape = '"', new_line = '{new_line}')"""


def exactly(path: Path) -> str:
    """DuckDB takes every path for a pattern, and would read `sales1` for `sales[1]`."""
    return literal(glob.escape(str(path)))
