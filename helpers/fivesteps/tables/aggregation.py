"""One figure, or one for each group: what is asked, its SQL, and the rows that come back."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from fivesteps.tables.columns import Column
from fivesteps.tables.filters import Filter, Parameters
from fivesteps.tables.source import Source

MAX_RESULT_ROWS = 50

# A query groups twice: first by the values as they are stored, which is fast, and then those few groups
# by `fold`, so that Bonn and BONN are one, as they are to a filter. Each function has a step in both.
_STEPS = {
    "sum": ("sum({0}) AS part", "sum(part)"),
    "average": ("sum({0}) AS part, count({0}) AS filled", "sum(part)"),
    "min": ("min({0}) AS part", "min(part)"),
    "max": ("max({0}) AS part", "max(part)"),
    "count": ("count({0}) AS part", "sum(part)"),
    "count_distinct": ("{0} AS part", "count(DISTINCT part)"),
}


@dataclass(frozen=True)
class Group:
    """One result for each value of a column, or for each period of a column of dates."""

    column: Column
    period: str | None = None


@dataclass(frozen=True)
class Aggregation:
    function: str
    column: Column | None = None  # None counts rows
    filters: Sequence[Filter] = ()
    groups: Sequence[Group] = ()
    top: int | None = None
    order: str | None = None  # highest or lowest

    @property
    def lowest(self) -> bool:
        return self.order == "lowest"

    @property
    def counts(self) -> bool:
        return self.function.startswith("count")

    @property
    def by_time(self) -> bool:
        """Whether the groups come in their own order, and not ranked."""
        return any(group.period for group in self.groups) and not (self.top or self.order)


@dataclass(frozen=True)
class Figure:
    keys: tuple[Any, ...]  # a value for each group
    value: Any
    matching: int  # rows behind all the figures together


def compute(source: Source, asked: Aggregation, currency: int | None, timeout: float) -> list[Figure]:
    """The first figures, in order: one more than a result can hold, so that a cut can be seen.

    `currency` is the place of the group that keeps currencies apart, if one does.
    """
    parameters = Parameters()
    rows = source.fetch(_sql(source, asked, currency, parameters), parameters, timeout)
    figures = []
    for *keys, value, filled, matching in rows:
        keys = [source.decode(group.column, key) for group, key in zip(asked.groups, keys, strict=True)]
        if asked.column is None or asked.counts:
            value = int(value or 0)
        else:
            value = source.decode(asked.column, value)
        if asked.function == "average" and value is not None:
            value = float(Decimal(value) / int(filled))  # here, so that every engine rounds alike
        figures.append(Figure(tuple(keys), value, int(matching or 0)))
    return figures


def _sql(source: Source, asked: Aggregation, currency: int | None, parameters: Parameters) -> str:
    stored, folded, shown = [], [], []
    for n, group in enumerate(asked.groups):
        key = group.column.key
        stored.append(f"start_of_{group.period}({key}) AS k{n}" if group.period else f"{key} AS k{n}")
        folded.append(f"fold(k{n})" if group.column.type == "text" else f"k{n}")
        shown.append(f"min(k{n}) AS name{n}, {folded[n]} AS key{n}")

    first, second = _STEPS[asked.function]
    measured = asked.column.cell_or_null if asked.column else "*"
    if asked.column and asked.column.type == "text":
        second = second.replace("DISTINCT part", "DISTINCT fold(part)")
    where = " AND ".join(each.sql(source, parameters) for each in asked.filters) or "true"
    places = [str(n + 1) for n in range(len(stored) + (asked.function == "count_distinct"))]
    parts = f"""SELECT {", ".join([*stored, first.format(measured)])}, count(*) AS n
        FROM data WHERE {where} {_group_by(places)}"""

    filled, rank = "1", "value"
    if asked.function == "average":
        filled, rank = "sum(filled)", "CAST(value AS float8) / nullif(filled, 0)"
    groups = f"""SELECT {", ".join([*shown, second])} AS value, {filled} AS filled, sum(n) AS n
        FROM ({parts}) AS parts {_group_by(folded)}"""

    by_key = [f"key{n} NULLS LAST" for n in range(len(stored))]
    by_value = [f"{rank} {'ASC' if asked.lowest else 'DESC'} NULLS LAST"]
    order = ", ".join(by_key + by_value if asked.by_time else by_value + by_key)
    if asked.top and currency is not None:  # 900 JPY does not outrank 800 EUR, so each has its own top rows
        order = f"rank() OVER (PARTITION BY key{currency} ORDER BY {by_value[0]}), {order}"
    names = [f"name{n}" for n in range(len(stored))]
    return f"""SELECT {", ".join([*names, "value"])}, filled, sum(n) OVER () FROM ({groups}) AS merged
        ORDER BY {order} LIMIT {MAX_RESULT_ROWS + 1}"""


def _group_by(keys: list[str]) -> str:
    return f"GROUP BY {', '.join(keys)}" if keys else ""
