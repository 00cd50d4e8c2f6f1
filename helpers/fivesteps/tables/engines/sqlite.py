"""SQLite, where any column can hold any value, dates are text, and lower() knows only A to Z."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime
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
_BOOLEAN = """CASE WHEN {0} IN (1, 't', 'true') THEN 'true' WHEN {0} IN (0, 'f', 'false') THEN 'false'
    ELSE {0} END"""
_FROM_UNIX = _TIMESTAMP.format("{0}, 'unixepoch'")
# The ways to store a time, which don't overlap from 1973 to 2286. One column can hold several.
_ANY_CLOCK = f"""CASE WHEN {{0}} >= '' OR {{0}} BETWEEN 2.4e6 AND 2.6e6 THEN {_TIMESTAMP}
    WHEN {{0}} BETWEEN 1e8 AND 1e10 THEN {_FROM_UNIX}
    WHEN {{0}} BETWEEN 1e11 AND 1e13 THEN {_FROM_UNIX.format("{0} / 1e3")}
    WHEN {{0}} BETWEEN 1e14 AND 1e16 THEN {_FROM_UNIX.format("{0} / 1e6")} END"""
# Where SQLite's own words would not tell a user what to do.
_ADVICE = {
    "user-defined function raised exception": "A value that was written after the load is not of its"
    " column's type. Mend it, or load the table again.",
    "attempt to write a readonly database": "Even to read a file in WAL mode, SQLite must write beside it."
    " Copy it, with any -wal file, to a folder that you may write.",
    "database is locked": "Another program is writing to it. Try again, or use a copy.",
}


def _or_error(sql: str) -> str:
    """SQLite's date functions give NULL for what they can't read, which would drop the row unseen."""
    return f"CASE WHEN {{0}} IS NOT NULL THEN coalesce({sql}, read_time({{0}})) END"


class _Connection(sqlite3.Connection):
    file: int  # the inode that it has open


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
        "from_unix": _FROM_UNIX,
        "start_of_day": "substr({0}, 1, 10)",
        "start_of_week": "date({0}, '-6 days', 'weekday 1')",
        "start_of_month": "(substr({0}, 1, 7) || '-01')",
        "start_of_quarter": "date({0}, 'start of month', -((substr({0}, 6, 2) - 1) % 3) || ' months')",
        "start_of_year": "(substr({0}, 1, 4) || '-01-01')",
    }

    def __init__(self, path: Path) -> None:
        self._path = path
        self._pool = Pool(partial(_connect, path))

    @contextmanager
    def cursor(self, timeout: float) -> Iterator[Cursor]:
        connection = self._pool.take()
        while connection.file != _inode(self._path):  # a new export has taken the old one's place
            connection.close()
            connection = self._pool.take()

        def run(sql: str, parameters: Sequence[object]) -> list[Row]:
            named = {str(number): _stored(value) for number, value in enumerate(parameters, 1)}
            try:
                return list(connection.execute(sql, named))
            except sqlite3.OperationalError as error:
                if str(error) in _ADVICE:
                    raise sqlite3.OperationalError(f"{error}. {_ADVICE[str(error)]}") from None
                raise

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
        ends = [f"{end}(nullif({quoted(name)}, ''))" for name, _ in found for end in ("min", "max")]
        [row] = self.fetch(f"SELECT {', '.join(ends)} FROM {quoted(*relation)}", timeout=300)
        fields = []
        for (name, declared), low, high in zip(found, row[::2], row[1::2], strict=True):
            is_time = re.search("DATE|TIMESTAMP", declared.upper())
            if is_time and not isinstance(low, str | bytes) and self._holds_times(relation, name):
                fields.append(Field(name, "timestamp", _or_error(_ANY_CLOCK), "in UTC" if high else ""))
            else:
                fields.append(_field(name, declared.upper(), low, high))
        return fields

    def _holds_times(self, relation: Relation, name: str) -> bool:
        column = quoted(name)
        unread = f"{column} NOT IN (0, '') AND {_ANY_CLOCK.format(column)} IS NULL"
        return not self.fetch(f"SELECT 1 FROM {quoted(*relation)} WHERE {unread} LIMIT 1", timeout=300)

    def foreign_keys(self, relation: Relation) -> list[ForeignKey]:
        """SQLite accepts a foreign key to any column, so whether it leads to one row is checked here."""
        found = self.fetch(
            'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list($1) ORDER BY id, seq',
            [relation.name],
        )
        names = {each.name.lower(): each.name for each in self.relations()}  # a key may spell one otherwise
        keys = []
        for (_, written), group in groupby(found, lambda row: row[:2]):
            pairs = list(group)
            parent = names.get(written.lower(), written)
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
    if "BOOL" in declared and {low, high} <= {0, 1, "t", "f", "true", "false", None}:
        return Field(name, "text", _BOOLEAN)
    is_fraction = bool(re.search("REAL|FLOA|DOUB|DEC|NUM|MONEY", declared))
    if high is None and (is_fraction or "INT" in declared):
        low = high = 0
    if not isinstance(low, int | float) or not isinstance(high, int | float):
        return Field(name, "text")
    if is_fraction:
        return Field(name, "float", _NUMBER)
    return Field(name, "number", _NUMBER)


def _inode(path: Path) -> int:
    try:
        return path.stat().st_ino
    except OSError as error:
        raise sqlite3.OperationalError(f"{path.name} can no longer be read: {error.strerror}.") from None


def _connect(path: Path) -> _Connection:
    file = _inode(path)
    address = f"{path.as_uri()}?mode=ro"
    connection = sqlite3.connect(address, uri=True, check_same_thread=False, factory=_Connection)
    connection.file = file
    connection.text_factory = partial(str, encoding="utf-8", errors="replace")
    connection.execute("PRAGMA query_only = true")
    connection.set_progress_handler(lambda: None, 1_000_000)  # lets Python notice a Ctrl-C
    connection.create_function("fold", 1, _fold, deterministic=True)
    connection.create_function("matches", 2, _matches, deterministic=True)
    connection.create_function("read_number", 1, _read_number, deterministic=True)
    connection.create_function("read_time", 1, _read_time, deterministic=True)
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


def _read_time(value: object) -> str | None:
    """What SQLite can't read: a blank or 0, which mean never, or an offset such as +02. Or else an error."""
    if value == 0 or not str(value).strip():
        return None
    moment = datetime.fromisoformat(str(value))
    if moment.tzinfo is None:
        raise ValueError("not a time")
    return str(_stored(moment.astimezone(UTC).replace(tzinfo=None)))


def _stored(value: object) -> object:
    """A parameter, in the form that the columns have."""
    if isinstance(value, datetime):
        return value.isoformat(" ", "milliseconds")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Decimal) or (isinstance(value, int) and abs(value) >= 2**63):
        return float(value)
    return value
