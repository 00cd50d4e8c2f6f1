"""Read a CSV or TSV file."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import chardet
import duckdb

from fivesteps.tables.cells import Connection, one, tidy
from fivesteps.tables.files.header import HEAD, Row, find_separator, is_value
from fivesteps.tables.files.staging import Cells, csv_source, read_header, stage
from fivesteps.tables.options import MAX_ROWS, Options, TableError, check_limit

# What spreadsheets and banks write. With rarer code pages on offer, a short file often fits the wrong one.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp932", "cp949", "gb18030"]
_ENCODINGS += ["ascii", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"]
_SNIFFED = 2_000_000  # bytes


def read_delimited(db: Connection, path: Path, scratch: Path, options: Options) -> Cells:
    encoding = options.encoding or _encoding(path)
    try:
        with path.open(encoding=encoding) as file:
            separator = options.separator or find_separator([tidy(line) for line in islice(file, HEAD)])
        length, breaks, padded, is_tidy = _survey(path, encoding, separator)
    except (UnicodeError, LookupError) as error:
        raise TableError(f"The file can't be read as {encoding}. Name another with --encoding.") from error
    copy = scratch / "text.csv"
    if not is_tidy or encoding.lower() not in ("utf-8", "utf-8-sig"):  # DuckDB gets tidy UTF-8 only
        with copy.open("w", encoding="utf-8", newline="") as target:
            target.writelines(map(tidy, _blocks(path, encoding)))
        path = copy

    with path.open(encoding="utf-8-sig") as file:
        rows = _split(file, separator)
        head = list(islice(rows, HEAD + (options.header or 0)))
        header, cells = read_header(head, options)
        cells.separator = separator
        one_line_each = all(line == n for n, (line, _) in enumerate(head, 1))
        if padded or not one_line_each or not _read_regular(db, path, cells, header, length):
            stage(db, _fitted(chain(head, rows), header, cells, options), cells, scratch, options)
    copy.unlink(missing_ok=True)
    cells.skipped |= dict.fromkeys(range(length + 1, breaks + 1), ("blank", ""))
    if not options.encoding and not encoding.lower().startswith("utf"):
        cells.notes.append(f"Not UTF-8, so read as {encoding}. If letters look wrong, pass --encoding.")
    return cells


def _encoding(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(_SNIFFED + 1)
    found = chardet.detect(start, max_bytes=_SNIFFED, include_encodings=_ENCODINGS)["encoding"]
    if found is None:
        raise TableError("The file is not text. Export it as CSV or xlsx, or name its --encoding.")
    return found.replace("ascii", "utf-8")  # the same thing so far, and the rest may hold any letter


def _blocks(path: Path, encoding: str) -> Iterator[str]:
    with path.open(encoding=encoding) as file:
        while block := file.read(1 << 20) + file.readline():
            yield block


def _survey(path: Path, encoding: str, separator: str) -> tuple[int, int, bool, bool]:
    """The text's last filled line, its line count, whether it is padded, and whether it is tidy."""
    breaks = length = 0
    padded, is_tidy = False, True
    for block in _blocks(path, encoding):
        breaks += block.count("\n")
        filled = len(block.rstrip("\n"))
        if filled:
            length = breaks - (len(block) - filled) + 1
        padded = padded or _is_padded(block, separator)
        is_tidy = is_tidy and tidy(block) == block
    check_limit(length - 1, MAX_ROWS, "rows")
    return length, breaks, padded, is_tidy


def _is_padded(text: str, separator: str) -> bool:
    """Only Python's reader drops spaces before an opening quote, and tabs around a cell."""
    before_quotes = '"' in text and (f'{separator} "' in text or '  "' in text)
    return before_quotes or (separator != "\t" and "\t" in text)


def _read_regular(db: Connection, path: Path, cells: Cells, header: int, length: int) -> bool:
    """DuckDB alone is many times quicker, but its rows have line numbers only if each is one whole line."""
    keys = [f"c{i}" for i in range(len(cells.names))]
    source = csv_source(path, dict.fromkeys(keys, "VARCHAR"), cells.separator, skip=header)
    spaced = "{0} < '!' OR suffix({0}, ' ')"
    trimmed = [f"if({spaced.format(c)}, nullif(trim({c}, ' \t'), ''), {c}) AS {c}" for c in keys]
    try:
        count = one(db, f"CREATE TABLE regular AS SELECT {', '.join(trimmed)} FROM {source}")[0]
    except duckdb.Error:
        return False
    if count != length - header:
        db.execute("DROP TABLE regular")
        return False
    # row_number() would read the file on one core.
    db.execute(f"CREATE VIEW lines AS SELECT rowid + {header + 1} AS line, * FROM regular")
    return True


def _split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """Python's reader, unlike DuckDB's, gives ragged rows as they are and knows their line numbers."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ", strict=True)
    line = 1
    try:
        for row in reader:
            yield line, list(map(str.strip, row))
            line = reader.line_num + 1
    except csv.Error as error:
        raise TableError(f"Line {line} has a stray quote or an oversized cell ({error}). Fix it.") from error


def _fitted(rows: Iterable[Row], header: int, cells: Cells, options: Options) -> Iterator[Row]:
    """The rows below the header. One with too many cells has values in the wrong columns."""
    width = len(cells.names)
    named = max((i + 1 for i, name in enumerate(cells.names) if name), default=width)
    after_gap = False
    for line, row in rows:
        if line <= header:
            continue
        if len(row) > width and any(row[named:]):
            is_small_print = after_gap and not any(map(is_value, row))
            if not is_small_print and line not in options.skip.numbers:
                raise TableError(
                    f"Line {line} has {len(row)} cells, but the header on line {header} has {width}. Put"
                    f" quotes around values that hold the separator, or pass --skip {line} or --header LINE."
                )
            row = [f"{cells.separator} ".join(row)]
        after_gap = not any(row[1:])
        if 0 < len(row) < named:
            cells.short.append(line)
        yield line, row
