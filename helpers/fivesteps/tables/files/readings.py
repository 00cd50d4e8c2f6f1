"""What a column could mean, and how one meaning is chosen without guessing."""

from collections.abc import Sequence
from dataclasses import dataclass

from fivesteps.tables.cells import Connection, shown
from fivesteps.tables.options import DECIMAL_MARKS, TableError


@dataclass(frozen=True)
class Reading:
    """One way to read a whole column."""

    type: str  # text, integer, decimal, float, date or timestamp
    sql: str  # converts the column's cells
    note: str = ""
    style: str | None = None  # the decimal mark or date order that it depends on, if any
    example: str = ""
    units: tuple[str, ...] = ()  # currencies, or "%"
    unit_sql: str = ""  # finds a cell's unit
    grouped: bool = False  # some number has a mark between its thousands
    round: bool = False  # no number has a third decimal other than 0, as in 12.500


def settle(
    name: str,
    readings: Sequence[Reading],
    certain: Sequence[Reading],
    chosen: set[str | None],
    separator: str,
) -> Reading:
    """Choose by the column itself, then by the user's options, then by the columns that are `certain`."""
    asked = [reading for reading in readings if reading.style in chosen]
    if asked or len(readings) == 1:
        return (asked or readings)[0]
    seen = [reading for reading in readings if any(other.style == reading.style for other in certain)]
    if len(seen) == 1 and any(_vouches(other, seen[0], separator) for other in certain):
        return seen[0]
    flag = "--dates" if readings[0].type in ("date", "timestamp") else "--decimal"
    options = " or ".join(f"{flag} {reading.style} ({reading.note})" for reading in readings)
    raise TableError(
        f"Column {name!r} is ambiguous: nothing in the file says how to read {readings[0].example}."
        f" Pass {options}."
    )


def _vouches(other: Reading, reading: Reading, separator: str) -> bool:
    """A rating of 4.5 says nothing of a price of 12.500: they may come from different programs."""
    if other.style != reading.style:
        return False
    if reading.style not in DECIMAL_MARKS or other.grouped or set(other.units) & set(reading.units):
        return True
    looks_like_thousands = bool(reading.units) or reading.round
    return separator == "," and reading.style == "point" and (reading.grouped or not looks_like_thousands)


def example(db: Connection, condition: str) -> str:
    """The first value of the column under study that meets a condition, worded for a message."""
    found = db.execute(f"SELECT cell, line FROM seen WHERE {condition} ORDER BY line LIMIT 1").fetchall()
    return f"{shown(found[0][0])!r} on line {found[0][1]}" if found else ""


def odd_value(name: str, kind: str, value: str) -> TableError:
    return TableError(
        f"Column {name!r} holds {kind}, but {value} is not one. Correct it, or pass --missing VALUE"
        " to count it as empty, --skip LINE if it is no row, or --text COLUMN to keep the column as text."
    )
