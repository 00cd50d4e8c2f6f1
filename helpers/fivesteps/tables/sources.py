"""Open each kind of file, for reading only, and fill the `cells` table from it."""

import re
from pathlib import Path

from fivesteps.tables.cells import Cells, Connection, literal, one
from fivesteps.tables.delimited import read_delimited
from fivesteps.tables.options import (
    MAX_BYTES,
    MAX_COLUMNS,
    MAX_ROWS,
    Options,
    TableError,
    check_limit,
    choose,
)
from fivesteps.tables.staging import exactly
from fivesteps.tables.workbooks import read_workbook

WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}


def read_cells(db: Connection, path: Path, scratch: Path, options: Options) -> Cells:
    check_limit(path.stat().st_size, MAX_BYTES, "bytes")
    with path.open("rb") as file:
        magic = file.read(12)
    if path.suffix.lower() in WORKBOOKS or magic.startswith(b"PK\x03\x04"):
        return read_workbook(db, path, scratch, options)
    if path.suffix.lower() == ".parquet":
        return _copy(db, f"read_parquet({exactly(path)}, hive_partitioning = false)")
    if magic[8:] == b"DUCK":
        return _read_database(db, path, options)
    if path.suffix.lower() in {".json", ".jsonl", ".xml", ".pdf", ".gz", ".db", ".duckdb", ".sqlite"}:
        raise TableError(f"{path.name} is not a CSV, TSV, xlsx, Parquet or DuckDB file. Export it as one.")
    return read_delimited(db, path, scratch, options)


def _read_database(db: Connection, path: Path, options: Options) -> Cells:
    db.execute(f"ATTACH {literal(str(path))} AS source (READ_ONLY)")
    found = db.execute("SELECT schema_name, table_name FROM duckdb_tables() WHERE database_name = 'source'")
    tables = {f"{schema}.{name}".removeprefix("main."): (schema, name) for schema, name in found.fetchall()}
    parts = tables[choose(sorted(tables), options.table, "table")]
    cells = _copy(db, "source." + ".".join('"' + part.replace('"', '""') + '"' for part in parts))
    db.execute("DETACH source")
    return cells


def _copy(db: Connection, source: str) -> Cells:
    """Copy a source that has types of its own. Numbers and dates keep theirs, and the rest become text."""
    described = db.execute(f"DESCRIBE FROM {source}").fetchall()
    check_limit(len(described), MAX_COLUMNS, "columns")
    check_limit(one(db, f"SELECT count(*) FROM {source}")[0], MAX_ROWS, "rows")
    kept = r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DECIMAL\(.*\)|FLOAT|DOUBLE|DATE|TIMESTAMP[\w ]*"
    types = [kind if re.fullmatch(kept, kind) else "VARCHAR" for _, kind, *_ in described]
    columns = ", ".join(
        f"nullif(nfc_normalize(trim(#{i + 1}::VARCHAR)), '') AS c{i}"
        if kind == "VARCHAR"
        else f"#{i + 1} AS c{i}"
        for i, kind in enumerate(types)
    )
    db.execute(f"CREATE TABLE cells AS SELECT row_number() OVER () AS line, {columns} FROM {source}")
    return Cells([name for name, *_ in described], types, typed=True)
