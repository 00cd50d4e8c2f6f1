"""What the first rows show of how each column is used."""

from collections.abc import Sequence
from dataclasses import replace

from fivesteps.tables.columns import Column
from fivesteps.tables.source import Source

_ROWS = 5000
_OFTEN = 0.05  # fewer empty cells than this are slips, and mean nothing


def sampled(source: Source, columns: Sequence[Column]) -> list[Column]:
    """The columns, with `is_zero_or_one` and `is_often_empty` set."""
    keys = ", ".join(column.key for column in columns)
    facts = ", ".join(_facts(column) for column in columns)
    [(rows, *found)] = source.fetch(
        f"SELECT count(*), {facts} FROM (SELECT {keys} FROM data LIMIT {_ROWS}) AS head"
    )
    described = []
    for column, filled, is_flag in zip(columns, found[::2], found[1::2], strict=True):
        is_often_empty = rows - filled > rows * _OFTEN
        described.append(replace(column, is_zero_or_one=bool(is_flag), is_often_empty=is_often_empty))
    return described


def _facts(column: Column) -> str:
    key = column.key
    if column.type == "integer":
        return f"count({key}), min({key}) = 0 AND max({key}) = 1"
    return f"count({column.cell_or_null}), 0"
