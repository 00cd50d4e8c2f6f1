"""The untyped table that every kind of file becomes first, and helpers for querying it.

Its name is `cells`. It has a `line` number, then `c0`, `c1`, ...: a name from the file never enters SQL.
"""

import unicodedata
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import duckdb

Connection: TypeAlias = duckdb.DuckDBPyConnection
EXACT = "\x02"  # starts a number that a workbook stored as one, so its point is surely a decimal point
_NAMED = 6  # lines that a remark names


@dataclass
class Cells:
    names: list[str]  # empty where the header is
    types: list[str]  # DuckDB's
    typed: bool = False  # from a database or Parquet, where every row is data
    separator: str = ""
    short: list[int] = field(default_factory=list)  # lines that end before the last column
    skipped: dict[int, tuple[str, str]] = field(default_factory=dict)  # line: reason, text
    notes: list[str] = field(default_factory=list)

    def remarks(self) -> list[str]:
        """What the user should know before trusting a figure: the lines left out, then the notes."""
        left_out = [(line, *why) for line, why in sorted(self.skipped.items()) if why[0] != "blank"]
        if not left_out:
            return list(self.notes)
        left_out.sort(key=lambda entry: entry[1] == "above the header")  # titles matter least
        named = [f"line {line}, {reason} ({text})" for line, reason, text in left_out[:_NAMED]]
        if len(left_out) > _NAMED:
            named.append(f"and {len(left_out) - _NAMED:,} more, which the profile lists")
        return [printable(f"Left out {len(left_out):,} line(s): {'; '.join(named)}."), *self.notes]


def one(db: Connection, sql: str, parameters: list[Any] | None = None) -> tuple[Any, ...]:
    """The only row of a query."""
    return db.execute(sql, parameters).fetchall()[0]


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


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
