"""Text from a cell, made fit for SQL, for a message or for comparing."""

import unicodedata
from collections.abc import Collection
from typing import Any, TypeAlias

import duckdb

Connection: TypeAlias = duckdb.DuckDBPyConnection
EXACT = "\x02"  # starts a number that a workbook stored as one, so its point is surely a decimal point


def one(db: Connection, sql: str, parameters: list[Any] | None = None) -> tuple[Any, ...]:
    """The only row of a query."""
    return db.execute(sql, parameters).fetchall()[0]


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def numbered(lines: Collection[int]) -> str:
    """SQL for a table of line numbers. They go as one text, since DuckDB is slow to take in a long list."""
    return f"(SELECT unnest('{list(lines)}'::BIGINT[]) AS line)"


def shown(text: str) -> str:
    """Text from the file, short enough for a message."""
    text = text.replace(EXACT, "")
    return text if len(text) <= 80 else text[:79] + "…"


def printable(text: str) -> str:
    """Text from a file must not send commands to the terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def tidy(text: str) -> str:
    """Text that looks the same should compare the same."""
    return unicodedata.normalize("NFC", text.replace("\xa0", " ").replace("\ufeff", ""))
