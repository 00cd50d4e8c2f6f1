"""Figures that follow from a result. A model is told to do no arithmetic, so code does it."""

from dataclasses import replace
from decimal import Decimal
from statistics import mean
from typing import Any

from fivesteps.tables.aggregation import MAX_RESULT_ROWS, Aggregation
from fivesteps.tables.filters import Filter
from fivesteps.tables.quantities import size_of
from fivesteps.tables.queries import Queries, figure_label
from fivesteps.tables.wording import filter_words

Result = dict[str, Any]


def add_together(result: Result, asked: Aggregation, queries: Queries) -> None:
    """The one figure for all the groups."""
    together = queries.aggregate(replace(asked, groups=(), top=None, order=None))
    result["together"] = {name: part for name, part in together.items() if name != "computed"}


def add_average(result: Result, asked: Aggregation) -> bool:
    """Of the groups' figures. False if the result lacks some, or has several currencies."""
    rows = result.get("rows", [])
    is_whole = 0 < len(rows) < MAX_RESULT_ROWS and not asked.top and len(rows[0]) == len(asked.groups) + 1
    if asked.function not in ("sum", "count") or not is_whole:
        return False
    figures = [Decimal(row[figure_label(asked)] or 0) for row in rows]
    result["average of these"] = float(round(mean(figures), 2))
    result["computed"] += f", and the average of those {len(rows)} figures"
    return True


def add_in_unit(result: Result, asked: Aggregation, unit: str) -> None:
    """The hours that a question asks for, beside the minutes that the column holds."""
    size = size_of(unit, asked.column) if asked.column and asked.column.is_number else None
    if not size or size == 1 or asked.counts:
        return
    for row in result.get("rows", [result]):
        if row.get(figure_label(asked)) is not None:
            row[f"in {unit}"] = float(round(Decimal(row[figure_label(asked)]) / size, 3))


def add_percent(result: Result, asked: Aggregation, part: list[Filter], queries: Queries) -> bool:
    """Each figure as a percentage of the same without `part`, or else of all groups. False if it can't be."""
    if asked.function not in ("sum", "count") or not (part or asked.groups):
        return False
    kept = [each for each in asked.filters if each not in part]
    groups = asked.groups if part else ()
    whole = queries.aggregate(Aggregation(asked.function, asked.column, kept, groups))
    wholes = whole.get("rows", [whole])
    label = figure_label(asked)
    has_currencies = "rows" in whole and len(wholes[0]) > len(groups) + 1
    if "note" in whole or has_currencies or not all(row[label] for row in wholes):
        return False
    if groups:
        result["rows"] = _rates(asked, wholes, queries)
        result.pop("note", None)
    else:
        for row in result.get("rows", [result]):
            row["percent"] = _percent(row.get(label), whole[label])
    among = "each group's rows" if groups else "all rows"
    if kept:
        among += " where " + " and ".join(map(filter_words, kept))
    result["computed"] += f", as a percentage of {among}"
    return True


def _rates(asked: Aggregation, wholes: list[Result], queries: Queries) -> list[Result]:
    """A row for each of `wholes`, ranked by percentage: the most refunds need not be the highest rate."""
    parts = queries.aggregate(replace(asked, top=None)).get("rows", [])
    figures = {tuple(names): figure for *names, figure in map(dict.values, parts)}
    rows = []
    for whole in wholes:
        *names, total = whole.values()
        figure = figures.get(tuple(names), 0)
        rows.append(whole | {figure_label(asked): figure, "percent": _percent(figure, total)})
    if not asked.by_time:
        rows.sort(key=lambda row: row["percent"], reverse=not asked.lowest)
    best = [row["percent"] for row in rows[: asked.top]]
    return [row for row in rows if row["percent"] in best]  # with any that tie


def _percent(part: Any, whole: Any) -> float:
    return float(round(100 * Decimal(part or 0) / Decimal(whole), 2))
