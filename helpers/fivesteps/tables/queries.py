"""What the tools can ask of a table, and the results as a model gets them. Only shared columns are here."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from fivesteps.tables.aggregation import MAX_RESULT_ROWS, Aggregation, Figure, Group, compute
from fivesteps.tables.cells import shown
from fivesteps.tables.columns import Column
from fivesteps.tables.engines.base import Row, fold
from fivesteps.tables.filters import EMPTY, Filter, Parameters, searchable
from fivesteps.tables.source import Source
from fivesteps.tables.wording import computed
from fivesteps.tools import ToolError

PERIODS = {"day": "%Y-%m-%d", "week": "%Y-%m-%d", "month": "%Y-%m", "quarter": "%Y-Q", "year": "%Y"}


@dataclass(frozen=True)
class Queries:
    source: Source
    columns: list[Column]
    currencies: dict[str, Column]  # by an amount's key: the column that gives its currency on each row
    timeout: float
    table_name: str  # to compare with a question's words. No model is told it

    def fetch(self, sql: str, parameters: Sequence[object] = ()) -> list[Row]:
        return self.source.fetch(sql, parameters, self.timeout)

    def ends(self, column: Column) -> list[Any]:
        """The lowest and the highest value."""
        [ends] = self.fetch(f"SELECT min({column.key}), max({column.key}) FROM data")
        return [self.source.decode(column, end) for end in ends]

    def describe(self, column: Column) -> str:
        if column.type != "text":
            low, high = self.ends(column)
            kind = " in ".join(filter(None, [column.type, " or ".join(column.units)]))
            return f"{kind}, from {low} to {high}" if low is not None else f"{kind}, empty"
        values = spellings(column.values).values()
        if column.values is None or len(values) > 12:
            return "text, many values"
        return "text: " + (", ".join(map(shown, values)) or "empty")

    def values(self, column: Column, containing: str) -> dict[str, Any]:
        if containing and column.type in ("decimal", "float"):
            raise ToolError(f"{column.name} holds numbers, so leave out containing.")
        rows = self.fetch(
            f"""SELECT name, count(*) OVER () FROM ({_distinct(column)}) AS merged
            WHERE strpos(CAST(key AS text), $1) > 0 ORDER BY n DESC, key LIMIT {MAX_RESULT_ROWS}""",
            [searchable(containing) if column.type == "text" else searchable(containing).upper()],
        )
        values = [_name(Group(column), self.source.decode(column, value)) for value, _ in rows]
        return {"values": values, "distinct": rows[0][1] if rows else 0}

    def aggregate(self, asked: Aggregation) -> dict[str, Any]:
        column, groups = asked.column, list(asked.groups)
        currency = None
        if column and not asked.counts and column.key in self.currencies:
            by_currency = Group(self.currencies[column.key])
            if by_currency not in groups:
                groups.append(by_currency)
            currency = groups.index(by_currency)
        figures = compute(self.source, replace(asked, groups=groups), currency, self.timeout)

        matching = figures[0].matching if figures else 0
        for each in asked.filters:
            if not matching or each.operator == "!=" or len(each.values) > 1:
                self._check_filter(each)
        if not matching:
            return {"computed": computed(asked, 0), "note": "No row meets all the filters."}

        labels: list[str] = []
        for n, group in enumerate(groups):
            label = group.period or (group.column.name if n < len(asked.groups) else "currency")
            labels.append(_unused(label, labels))
        labels.append(_unused(figure_label(asked), labels))
        notes: list[str] = []
        if asked.top:
            figures, notes = _top(figures, asked.top, currency)
        if len(figures) > MAX_RESULT_ROWS:
            notes.append(f"Only the first {MAX_RESULT_ROWS} rows. Filter, or use top.")
        rows = [
            dict(zip(labels, [*map(_name, groups, figure.keys), _brief(figure.value)], strict=True))
            for figure in figures[:MAX_RESULT_ROWS]
        ]

        unit: object = column.units[0] if column and len(column.units) == 1 and not asked.counts else None
        if len(groups) > len(asked.groups) and len(spellings(groups[-1].column.values)) == 1:
            found = {row[labels[-2]] for row in rows}
            if len(found) == 1:  # the table still has the one currency that it had at the load
                unit = [row.pop(labels[-2]) for row in rows][0]
                groups.pop()
        result: dict[str, Any] = {"computed": computed(asked, matching)}
        result |= {"rows": rows} if groups else rows[0]
        if unit:
            result["unit"] = unit
        if notes:
            result["note"] = " ".join(notes)
        return result

    def _check_filter(self, wanted: Filter) -> None:
        """A misspelt value must not pass for a true zero."""
        column = wanted.column
        if column.type != "text" and (wanted.operator == "!=" or len(wanted.values) > 1):
            return
        for value in wanted.values:
            if value == EMPTY or searchable(value) in spellings(column.values):
                continue
            parameters = Parameters()
            condition = Filter(column, wanted.operator.lstrip("!"), (value,)).sql(self.source, parameters)
            if self.fetch(f"SELECT 1 FROM data WHERE {condition} LIMIT 1", parameters):
                continue
            if column.type != "text":
                raise ToolError(
                    f"No row has {column.name} {wanted.operator} {value}. It is {self.describe(column)}."
                )
            hint = ", ".join(repr(shown(each)) for each in self._closest(column, value)) or "none"
            raise ToolError(f"No row has {column.name} = {shown(value)!r}. The closest values are: {hint}.")

    def _closest(self, column: Column, value: str) -> list[str]:
        wanted = searchable(value[:100])
        known = spellings(column.values)
        if column.values is None:  # too many to compare here, so the engine picks those that share letters
            pieces = [wanted[start : start + 3] for start in range(0, 24, 2)]
            shared = " + ".join(f"CASE WHEN strpos(key, ${n + 1}) > 0 THEN 1 ELSE 0 END" for n in range(12))
            sql = f"SELECT key, name FROM ({_distinct(column)}) AS merged WHERE key IS NOT NULL"
            known = dict(self.fetch(f"{sql} ORDER BY {shared} DESC, key LIMIT 200", pieces))
        closest = get_close_matches(wanted, known, n=5, cutoff=0)
        return [self.source.decode(column, known[key]) for key in closest]


def figure_label(asked: Aggregation) -> str:
    return f"{asked.function} of {asked.column.name}" if asked.column else "count"


@lru_cache(maxsize=1024)
def spellings(values: tuple[str, ...] | None) -> dict[str, str]:
    """The commonest spelling of each of a column's values, by its `fold`."""
    found: dict[str, str] = {}
    for value in values or ():
        found.setdefault(fold(value), unicodedata.normalize("NFC", value.strip(" ")))
    return found


def _distinct(column: Column) -> str:
    """SQL for a column's values: a `key` to compare, a `name` to show, and a count `n`."""
    key = "fold(v)" if column.type == "text" else "v"
    parts = f"SELECT {column.key} AS v, count(*) AS n FROM data GROUP BY 1"
    return f"SELECT {key} AS key, min(v) AS name, sum(n) AS n FROM ({parts}) AS parts GROUP BY 1"


def _top(figures: list[Figure], top: int, currency: int | None) -> tuple[list[Figure], list[str]]:
    """The first `top` figures of each currency, and any that tie with the last of them."""
    kept, notes = [], []
    values: defaultdict[object, list[object]] = defaultdict(list)
    for figure in figures:
        unit = None if currency is None else fold(figure.keys[currency] or "")
        value = figure.value
        if isinstance(value, float):
            value = f"{value:.12g}"  # past these digits, a float holds only the noise of arithmetic
        earlier = values[unit]
        if len(earlier) >= top:
            if value is None or value != earlier[-1]:
                continue
            notes = [f"There is a tie, so there are more rows than {top}."]
        earlier.append(value)
        kept.append(figure)
    return kept, notes


def _unused(label: str, labels: list[str]) -> str:
    """A column may itself be called `month` or `count`."""
    return f"{label} (computed)" if label in labels else label


def _name(group: Group, key: Any) -> object:
    if group.period and isinstance(key, date):
        quarter = (key.month + 2) // 3 if group.period == "quarter" else ""
        return f"{key:{PERIODS[group.period]}}{quarter}"
    if isinstance(key, str):
        return shown(spellings(group.column.values).get(fold(key), key))
    return key


def _brief(value: object) -> object:
    if isinstance(value, float):
        return round(value, 4) if abs(value) >= 1 else float(f"{value:.5g}")
    return value
