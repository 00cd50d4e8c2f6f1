"""From a file to a typed table, in three steps."""

import os
from collections.abc import Sequence
from pathlib import Path

import duckdb

from fivesteps.tables.currencies import currency_notes
from fivesteps.tables.databases import is_database, open_database
from fivesteps.tables.engines.duck import DuckDB
from fivesteps.tables.files.column_types import type_columns
from fivesteps.tables.files.formats import read_cells
from fivesteps.tables.files.rows import remove_non_data
from fivesteps.tables.options import DECIMAL_MARKS, LineNumbers, Lines, Options, TableError, listed
from fivesteps.tables.source import Source
from fivesteps.tables.table import Table


def load(
    path: str | os.PathLike[str],
    *,
    table: str | None = None,
    sheet: str | None = None,
    dates: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header: int | None = None,
    text: Sequence[str] = (),
    missing: Sequence[str] = (),
    skip: LineNumbers = None,
    keep: LineNumbers = None,
    progress: bool = True,
) -> Table:
    """Read a CSV, TSV, xlsx or Parquet file into memory, or raise `TableError` rather than guess.

    A SQLite or DuckDB file, or a PostgreSQL URL, is queried where it is. Only `table`, `text` and `missing`
    apply to these.

    Args:
        table: The table or view of a database that has several.
        sheet: The sheet of a workbook that has several.
        dates: "dmy", "mdy" or "ymd", for columns that fit more than one.
        decimal: "point" or "comma", for columns that fit both.
        encoding: Such as "cp1250".
        separator: One character, or "tab".
        header: The line that names the columns, or 0 if none does.
        text: Columns to keep as text.
        missing: Further values that stand for "empty" among numbers and dates.
        skip: Lines that are not data, such as `[7, 12]` or `"7, 12-14"`, or "doubtful" for all in doubt.
        keep: Lines that are data, in the same forms.
        progress: Whether a load that takes over two seconds shows bars on standard error.
    """
    if is_database(path):
        for_files = (dates, decimal, encoding, separator, header, skip, keep)
        if any(option not in (None, "", [], ()) for option in for_files):
            raise TableError(
                "Only --table, --text and --missing apply to a database. Drop the other options."
            )
        return open_database(path, table or sheet, listed(text), listed(missing))
    options = Options(
        table=table or sheet,
        dates=dates,
        decimal=DECIMAL_MARKS.get(decimal or "", decimal),
        encoding=encoding,
        separator="\t" if separator in ("tab", r"\t") else separator,
        header=header,
        text=listed(text),
        missing=listed(missing),
        skip=Lines.parse(skip),
        keep=Lines.parse(keep),
        progress=progress,
    )
    file = Path(path).expanduser().absolute()
    if not file.is_file():
        raise TableError(f"There is no file at {os.fspath(path)!r}. Check the path.")
    engine = DuckDB()
    db = engine.db
    try:
        db.execute("SET enable_progress_bar = false")  # it would draw on standard output
        cells = read_cells(db, file, Path(engine.scratch.name), options)
        if not cells.fields:
            remove_non_data(db, cells, options)
        elif options.skip.numbers:
            raise TableError(f"Every row of {file.name} is data, so --skip does not apply. Filter instead.")
        columns = type_columns(db, cells, options)
        cells.notes += currency_notes(columns)
        db.execute("SET enable_external_access = false")
    except BaseException as error:
        engine.close()
        if isinstance(error, OSError | duckdb.Error):
            cause = str(error).partition("\n")[0]
            raise TableError(
                f"Can't read {file.name}: {cause}. Is it whole, and closed elsewhere?"
            ) from error
        raise
    name = table or sheet or file.stem
    return Table(
        Source(engine), columns, name=name, skipped=cells.skipped, notes=cells.notes, remarks=cells.remarks()
    )
