"""Read one sheet of a workbook."""

import re
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any

from fivesteps.tables.cells import EXACT, Connection, tidy
from fivesteps.tables.files.header import HEAD
from fivesteps.tables.files.numbers import is_number
from fivesteps.tables.files.staging import Cells, read_header, stage
from fivesteps.tables.files.xlsx import survey
from fivesteps.tables.options import MAX_COLUMNS, MAX_WORKBOOK_BYTES, Options, TableError, check_limit, choose

_ID_NAME = r"(?im)\b(id|no|nr|number|code)\.?$|#$|^(order|invoice|year)$"


def read_workbook(db: Connection, path: Path, scratch: Path, options: Options) -> Cells:
    check_limit(path.stat().st_size, MAX_WORKBOOK_BYTES, "bytes")
    try:
        from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum
    except ImportError as error:
        raise TableError("To read workbooks, run `pip install python-calamine`, or save as CSV.") from error
    try:
        with CalamineWorkbook.from_path(path) as book:
            names = book.sheet_names
            if options.table is None and len(names) > 1:
                # Hidden sheets don't compete, and nor does a read-me of one row or one column.
                names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
                for each in names:
                    survey(path, each)
                sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
                names = [s.name for s in sheets if min(s.height, s.width) > 1] or names
            name = choose(names, options.table, "sheet")
            formats = survey(path, name)
            sheet = book.get_sheet_by_name(name, load_merged_cells=path.suffix.lower() != ".ods")
            others = [repr(other) for other in book.sheet_names if other != name]
            check_limit(sheet.width, MAX_COLUMNS, "columns")
            values = sheet.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise TableError(f"{path.name} is not a readable workbook ({error}). Save it again.") from error
    if path.suffix.lower() != ".ods":
        _spread_merged(values, sheet.merged_cell_ranges)

    rows = (
        (y + 1, [_text(value, formats.get((y, x), "")) for x, value in enumerate(row)])
        for y, row in enumerate(values)
    )
    head = list(islice(rows, HEAD + (options.header or 0)))
    header, cells = read_header(head, options)
    stage(db, (row for row in chain(head, rows) if row[0] > header), cells, scratch, options)
    if others:
        cells.notes.append(f"Read the sheet {name!r}, and not {', '.join(others)}.")
    return cells


def _spread_merged(values: list[list[Any]], ranges: list[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """A label or an id merged down a column holds for each of its rows. An amount counts once."""
    for (top, left), (bottom, _) in ranges:
        if top >= len(values) or left >= len(values[top]):
            continue
        value = values[top][left]
        names = "\n".join(str(row[left]) for row in values[: min(top, 20)])
        is_id = re.search(_ID_NAME, names)
        is_amount = isinstance(value, int | float) or any(is_number(str(value), mark) for mark in ".,")
        if is_id or not is_amount:
            for row in values[top + 1 : bottom + 1]:
                row[left] = value


def _text(value: object, shown_as: str) -> str:
    """`shown_as` is the currency that the cell's format shows, or the zeros that pad a code."""
    if not isinstance(value, int | float) or isinstance(value, bool):
        return tidy(str(value)).strip()
    if value != int(value):
        # Excel keeps 15 digits. Past those, and past ten decimals, a float holds only noise.
        digits = format(Decimal(f"{round(value, 10):.15g}"), "f")
        return f"{EXACT}{digits} {shown_as.strip('0')}".strip()
    if shown_as.startswith("0"):
        return str(int(value)).zfill(len(shown_as))
    return f"{int(value)} {shown_as}".strip()
