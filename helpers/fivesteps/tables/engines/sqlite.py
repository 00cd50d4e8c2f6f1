"""SQLite, where any column can hold any value, dates are text, and lower() knows only A to Z."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache, partial
from itertools import groupby
from pathlib import Path

from fivesteps.tables.engines.base import (
    Cursor,
    Engine,
    Field,
    ForeignKey,
    Pool,
    Relation,
    Row,
    fold,
    for_python,
    quoted,
)

_TIMESTAMP = "strftime('%Y-%m-%d %H:%M:%f', {0})"
# Numbers sort before all text, so this asks cheaply whether text has been written among them.
_NUMBER = "CASE WHEN {0} >= '' THEN read_number({0}) ELSE {0} END"
# The ways to store a time as a number, which don't overlap from 1973 to 2286.
_CLOCKS = [
    (2.4e6, 2.6e6, "{0}", "Julian days"),
    (1e8, 1e10, "{0}, 'unixepoch'", "seconds since 1970"),
    (1e11, 1e13, "{0} / 1000.0, 'unixepoch'", "milliseconds since 1970"),
]


def _or_error(sql: str) -> str:
    """SQLite's date functions give NULL for what they can't read, which would drop the row unseen."""
    return f"CASE WHEN {{0}} IS NOT NULL THEN coalesce({sql}, read_blank({{0}})) END"


class SQLite(Engine):
    dialect = "sqlite"
    errors = (sqlite3.Error,)
    functions = {
        "fold": "fold({0})",
        "matches": "matches({0}, {1})",
        "as_text": "CAST({0} AS TEXT) COLLATE BINARY",
        "as_float": "read_number({0})",
        "as_date": _or_error("date({0})"),
        "as_timestamp": _or_error(_TIMESTAMP),
        "start_of_day": "substr({0}, 1, 10)",
        "start_of_week": "date({0}, '-6 days', 'weekday 1')",
        "start_of_month": "(substr({0}, 1, 7) || '-01')",
        "start_of_quarter": "date({0}, 'start of month', -((substr({0}, 6, 2) - 1) % 3) || ' months')",
        "start_of_year": "(substr({0}, 1, 4) || '-01-01')",
    }

    def __init__(self, path: Path) -> None:
        self._pool = Pool(partial(_connect, path))

    @contextmanager
    def cursor(self, timeout: float) -> Iterator[Cursor]:
        connection = self._pool.take()

        def run(sql: str, parameters: Sequence[object]) -> list[Row]:
            named = {str(number): _stored(value) for number, value in enumerate(parameters, 1)}
            return list(connection.execute(sql, named))

        try:
            yield Cursor(run, connection.interrupt)
        except BaseException:
            connection.close()  # a stop may still be on its way, and must not meet another call's query
            raise
        self._pool.give_back(connection)

    def close(self) -> None:
        self._pool.close()

    def pattern(self, pattern: str) -> str:
        return for_python(pattern)

    def relations(self) -> list[Relation]:
        found = self.fetch("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")
        return [Relation("main", name) for (name,) in found if not name.startswith("sqlite_")]

    def fields(self, relation: Relation) -> list[Field]:
        found = self.fetch("SELECT name, type FROM pragma_table_xinfo($1) WHERE hidden != 1", [relation.name])
        if not found:
            return []
        ends = [f"{end}({quoted(name)})" for name, _ in found for end in ("min", "max")]
        [row] = self.fetch(f"SELECT {', '.join(ends)} FROM {quoted(*relation)}", timeout=300)
        return [
            _field(name, declared.upper(), low, high)
            for (name, declared), low, high in zip(found, row[::2], row[1::2], strict=True)
        ]

    def foreign_keys(self, relation: Relation) -> list[ForeignKey]:
        """SQLite accepts a foreign key to any column, so whether it leads to one row is checked here."""
        found = self.fetch(
            'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list($1) ORDER BY id, seq',
            [relation.name],
        )
        keys = []
        for (_, parent), group in groupby(found, lambda row: row[:2]):
            pairs = list(group)
            columns = [pair[2] for pair in pairs]
            targets = [pair[3] for pair in pairs if pair[3]] or self._primary_key(parent)
            collations = self._unique_on(parent, targets)
            # The plus sign drops the child's affinity, by which its 1 would equal both '1' and '01'.
            comparisons = [f"{{parent}} = +{{child}} COLLATE {collation}" for collation in collations]
            unique = len(collations) == len(columns)
            keys.append(ForeignKey(columns, Relation("main", parent), targets, comparisons, unique))
        return keys

    def _primary_key(self, table: str) -> list[str]:
        found = self.fetch("SELECT name FROM pragma_table_info($1) WHERE pk ORDER BY pk", [table])
        return [name for (name,) in found]

    def _unique_on(self, table: str, columns: Sequence[str]) -> list[str]:
        """The collation under which each column is part of a unique key. Empty if they hold no such key."""
        wanted = [name.lower() for name in columns]
        indexes = self.fetch('SELECT name FROM pragma_index_list($1) WHERE "unique" AND NOT partial', [table])
        sql = "SELECT name, upper(coll) FROM pragma_index_xinfo($1) WHERE key"
        keys = [self.fetch(sql, index) for index in indexes]
        keys.append([(name, "BINARY") for name in self._primary_key(table)])  # a row id has no index
        for key in keys:
            collations = {str(name).lower(): collation for name, collation in key}
            known = set(collations.values()) <= {"BINARY", "NOCASE", "RTRIM"}
            if key and known and set(collations) <= set(wanted):
                return [collations.get(name, "BINARY") for name in wanted]
        return []


def _field(name: str, declared: str, low: object, high: object) -> Field:
    """The values decide, and the declared type only says what numbers stand for."""
    if isinstance(high, bytes):
        return Field(name, "binary")
    is_time = "DATE" in declared or "TIMESTAMP" in declared
    is_fraction = bool(re.search("REAL|FLOA|DOUB|DEC|NUM|MONEY", declared))
    if high is None and is_time:
        return Field(name, "timestamp", SQLite.functions["as_timestamp"])
    if high is None and (is_fraction or "INT" in declared) and "BOOL" not in declared:
        low = high = 0
    if not isinstance(low, int | float) or not isinstance(high, int | float):
        return Field(name, "text")
    if "BOOL" in declared and {low, high} <= {0, 1}:
        return Field(name, "text", "CASE {0} WHEN 1 THEN 'true' WHEN 0 THEN 'false' ELSE {0} END")
    for first, last, arguments, clock in _CLOCKS:
        if is_time and first <= low <= high <= last:
            return Field(name, "timestamp", _or_error(_TIMESTAMP.format(arguments)), f"{clock}, in UTC")
    if is_fraction:
        return Field(name, "float", _NUMBER)
    return Field(name, "number", _NUMBER)


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, check_same_thread=False)
    connection.text_factory = partial(str, encoding="utf-8", errors="replace")
    connection.execute("PRAGMA query_only = true")
    connection.set_progress_handler(lambda: None, 1_000_000)  # lets Python notice a Ctrl-C
    connection.create_function("fold", 1, _fold, deterministic=True)
    connection.create_function("matches", 2, _matches, deterministic=True)
    connection.create_function("read_number", 1, _read_number, deterministic=True)
    connection.create_function("read_blank", 1, _read_blank, deterministic=True)
    return connection


@lru_cache(maxsize=4096)
def _fold(text: str | None) -> str | None:
    return fold(text or "") or None


def _matches(text: str | None, pattern: str) -> bool | None:
    if text is None:
        return None
    return bool(re.search(pattern, text))


def _read_number(value: str | float | None) -> float | None:
    """CAST would read a word as 0."""
    if value is None or not str(value).strip():
        return None
    return float(value)


def _read_blank(value: object) -> None:
    if str(value).strip():
        raise ValueError("not a date")


def _stored(value: object) -> object:
    """A parameter, in the form that the columns have."""
    if isinstance(value, datetime):
        return value.isoformat(" ", "milliseconds")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Decimal) or (isinstance(value, int) and abs(value) >= 2**63):
        return float(value)
    return value
