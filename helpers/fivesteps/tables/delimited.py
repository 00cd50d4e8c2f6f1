"""Read a CSV or TSV file."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import chardet
import duckdb

from fivesteps.tables.cells import Cells, Connection, one, tidy
from fivesteps.tables.header import HEAD, Row, find_separator, is_value
from fivesteps.tables.options import MAX_ROWS, Options, TableError, check_limit
from fivesteps.tables.staging import csv_source, read_header, stage

# What spreadsheets and banks write. With rarer code pages on offer, a short file often fits the wrong one.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp932", "cp949", "gb18030"]
_ENCODINGS += ["ascii", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"]
_SNIFFED = 2_000_000  # bytes


def read_delimited(db: Connection, path: Path, scratch: Path, options: Options) -> Cells:
    encoding = options.encoding or _encoding(path)
    copy = scratch / "text.csv"
    try:
        with path.open(encoding=encoding) as file:
            separator = options.separator or find_separator([tidy(line) for line in islice(file, HEAD)])
        length, breaks, padded = _copy_tidied(path, encoding, separator, copy)
    except (UnicodeError, LookupError) as error:
        raise TableError(f"The file can't be read as {encoding}. Name another with --encoding.") from error

    with copy.open(encoding="utf-8") as file:
        rows = _split(file, separator)
        head = list(islice(rows, HEAD + (options.header or 0)))
        header, cells = read_header(head, options)
        cells.separator = separator
        one_line_each = all(line == n for n, (line, _) in enumerate(head, 1))
        if padded or not one_line_each or not _read_regular(db, copy, cells, header, length):
            stage(db, _fitted(chain(head, rows), header, cells, options), cells, scratch, options)
    copy.unlink()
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


def _copy_tidied(path: Path, encoding: str, separator: str, copy: Path) -> tuple[int, int, bool]:
    """Copy the text as plain UTF-8. Gives its last filled line, its line count, and if it is padded."""
    breaks = length = 0
    padded = False
    with path.open(encoding=encoding) as source, copy.open("w", encoding="utf-8", newline="") as target:
        while block := tidy(source.read(1 << 20) + source.readline()):
            target.write(block)
            breaks += block.count("\n")
            filled = len(block.rstrip("\n"))
            if filled:
                length = breaks - (len(block) - filled) + 1
            padded = padded or _is_padded(block, separator)
    check_limit(length - 1, MAX_ROWS, "rows")
    return length, breaks, padded


def _is_padded(text: str, separator: str) -> bool:
    """Only Python's reader drops spaces before an opening quote, and tabs around a cell."""
    before_quotes = '"' in text and (f'{separator} "' in text or '  "' in text)
    return before_quotes or (separator != "\t" and "\t" in text)


def _read_regular(db: Connection, path: Path, cells: Cells, header: int, length: int) -> bool:
    """DuckDB alone is many times quicker, but its rows have line numbers only if each is one whole line."""
    keys = [f"c{i}" for i in range(len(cells.names))]
    source = csv_source(path, dict.fromkeys(keys, "VARCHAR"), cells.separator, r"\n", skip=header)
    spaced = "{0} < '!' OR suffix({0}, ' ')"
    trimmed = [f"if({spaced.format(c)}, nullif(trim({c}, ' \t'), ''), {c}) AS {c}" for c in keys]
    try:
        numbered = (
            f"SELECT (row_number() OVER () + {header})::INTEGER AS line, {', '.join(trimmed)} FROM {source}"
        )
        count = one(db, f"CREATE TABLE cells AS {numbered}")[0]
    except duckdb.Error:
        return False
    if count != length - header:
        db.execute("DROP TABLE cells")
    return bool(count == length - header)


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
