"""Open each kind of file, for reading only, and fill the `lines` table from it."""

from pathlib import Path

from fivesteps.tables.cells import Connection, one
from fivesteps.tables.engines.duck import field_of
from fivesteps.tables.files.delimited import read_delimited
from fivesteps.tables.files.staging import Cells, exactly
from fivesteps.tables.files.workbooks import read_workbook
from fivesteps.tables.options import (
    MAX_BYTES,
    MAX_COLUMNS,
    MAX_ROWS,
    Options,
    TableError,
    check_limit,
)

WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}


def read_cells(db: Connection, path: Path, scratch: Path, options: Options) -> Cells:
    check_limit(path.stat().st_size, MAX_BYTES, "bytes")
    with path.open("rb") as file:
        magic = file.read(12)
    if path.suffix.lower() in WORKBOOKS or magic.startswith(b"PK\x03\x04"):
        return read_workbook(db, path, scratch, options)
    if path.suffix.lower() == ".parquet":
        return _copy(db, f"read_parquet({exactly(path)}, hive_partitioning = false)")
    if path.suffix.lower() in {".json", ".jsonl", ".xml", ".pdf", ".gz", ".db", ".duckdb", ".sqlite"}:
        raise TableError(
            f"{path.name} is not a CSV, TSV, xlsx, Parquet, SQLite or DuckDB file. Export it as one."
        )
    return read_delimited(db, path, scratch, options)


def _copy(db: Connection, source: str) -> Cells:
    """Copy a source that has types of its own. Numbers and dates keep theirs, and the rest become text."""
    described = db.execute(f"DESCRIBE FROM {source}").fetchall()
    check_limit(len(described), MAX_COLUMNS, "columns")
    check_limit(one(db, f"SELECT count(*) FROM {source}")[0], MAX_ROWS, "rows")
    fields = [field_of(name, declared) for name, declared, *_ in described]
    as_text = "nullif(nfc_normalize(trim({0}::VARCHAR)), '')"
    templates = [as_text if field.type in ("text", "binary") else field.sql for field in fields]
    columns = ", ".join(f"{sql.format(f'v{i}')} AS c{i}" for i, sql in enumerate(templates))
    renamed = ", ".join(f"v{i}" for i in range(len(fields)))
    db.execute(f"CREATE TABLE lines AS SELECT 0 AS line, {columns} FROM {source} AS file({renamed})")
    db.execute("CREATE VIEW cells AS FROM lines")
    return Cells([field.name for field in fields], fields)
