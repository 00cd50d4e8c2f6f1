"""DuckDB: a user's database file, or the table in memory that any other file becomes."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import duckdb

from fivesteps.tables.cells import literal
from fivesteps.tables.engines.base import (
    Cursor,
    Engine,
    Field,
    ForeignKey,
    Pool,
    Relation,
    Row,
    fold_sql,
    quoted,
)
from fivesteps.tables.engines.scratch import Scratch
from fivesteps.tables.options import TableError

_IN_UTC = "make_timestamp(epoch_us({0}))"


class DuckDB(Engine):
    dialect = "duckdb"
    errors = (duckdb.Error,)
    changes = False  # a reader locks writers out
    functions = {
        "fold": fold_sql("nfc_normalize({0})", "lower({0})"),
        "matches": "regexp_matches({0}, {1})",
        "as_text": 'CAST({0} AS VARCHAR) COLLATE "binary"',
        "as_float": "CAST({0} AS DOUBLE)",
        "as_date": "CAST({0} AS DATE)",
        "as_timestamp": _IN_UTC.format("CAST({0} AS TIMESTAMPTZ)"),
        "from_unix": "make_timestamp(CAST(({0}) * 1e6 AS BIGINT))",
    } | {f"start_of_{p}": f"date_trunc('{p}', {{0}})" for p in ("day", "week", "month", "quarter", "year")}

    def __init__(self) -> None:
        self.scratch = Scratch()
        spill = self.scratch.name  # for when memory runs short
        self.db = duckdb.connect(config={"temp_directory": spill, "autoinstall_known_extensions": False})
        self._pool = Pool(self.db.cursor)

    @classmethod
    def open(cls, path: Path) -> Self:
        engine = cls()
        db = engine.db
        try:
            db.execute(f"SET GLOBAL TimeZone = 'UTC'; ATTACH {literal(str(path))} AS source (READ_ONLY)")
            db.execute("SET enable_external_access = false")  # or a view could read any file
        except duckdb.Error as error:
            engine.close()
            cause = str(error).partition("\n")[0]
            raise TableError(f"Can't read {path.name}: {cause}. Is it whole, and closed elsewhere?") from None
        return engine

    @contextmanager
    def cursor(self, timeout: float) -> Iterator[Cursor]:
        cursor = self._pool.take()

        def run(sql: str, parameters: Sequence[object]) -> list[Row]:
            with self.scratch.in_use():
                return list(cursor.execute(sql, parameters).fetchall())

        try:
            yield Cursor(run, cursor.interrupt)
        except BaseException:
            cursor.close()  # a stop may still be on its way, and must not meet another call's query
            raise
        self._pool.give_back(cursor)

    def close(self) -> None:
        self._pool.close()
        self.db.close()
        self.scratch.cleanup()

    def table_sql(self, relation: Relation, joined: bool = False) -> str:
        return quoted("source", *relation)

    def relations(self) -> list[Relation]:
        sql = "SELECT table_schema, table_name FROM information_schema.tables WHERE table_catalog = 'source'"
        return [Relation(*row) for row in self.fetch(sql)]

    def fields(self, relation: Relation) -> list[Field]:
        described = self.fetch(f"DESCRIBE FROM {self.table_sql(relation)}")
        return [field_of(name, declared) for name, declared, *_ in described]

    def foreign_keys(self, relation: Relation) -> list[ForeignKey]:
        """DuckDB accepts a foreign key only to a unique key in the same schema."""
        found = self.fetch(
            """SELECT constraint_column_names, referenced_table, referenced_column_names
            FROM duckdb_constraints() WHERE constraint_type = 'FOREIGN KEY'
            AND database_name = 'source' AND schema_name = $1 AND table_name = $2""",
            relation,
        )
        keys = []
        for columns, table, targets in found:
            parent = Relation(relation.schema, table)
            texts = {field.name.lower() for field in self.fields(parent) if field.type == "text"}
            comparisons = [_comparison(target.lower() in texts) for target in targets]
            keys.append(ForeignKey(columns, parent, targets, comparisons))
        return keys


def _comparison(is_text: bool) -> str:
    """A key is unique byte by byte, even in a column that compares without case."""
    if is_text:
        as_text = DuckDB.functions["as_text"]
        return f"{as_text.format('{parent}')} = {as_text.format('{child}')}"
    return "{parent} = {child}"


def field_of(name: str, declared: str) -> Field:
    if re.fullmatch(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER", declared):
        return Field(name, "integer")
    if re.fullmatch(r"DECIMAL\([\d, ]+\)", declared):
        return Field(name, "decimal")
    if declared == "FLOAT":  # through text, its 19.99 stays 19.99
        return Field(name, "float", "nullif(CAST(CAST({0} AS VARCHAR) AS DOUBLE), 'NaN')")
    if declared == "DOUBLE":
        return Field(name, "float", "nullif({0}, 'NaN')")
    if declared == "DATE":
        return Field(name, "date")
    if declared == "TIMESTAMP WITH TIME ZONE":
        return Field(name, "timestamp", _IN_UTC, "in UTC")
    if re.fullmatch(r"TIMESTAMP(_\w+)?", declared):
        return Field(name, "timestamp", "CAST({0} AS TIMESTAMP)")
    if declared == "BLOB":
        return Field(name, "binary")
    return Field(name, "text")
