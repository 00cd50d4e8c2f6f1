"""Three tools for any table. Their arguments are flat, so that a small model can fill them in."""

import inspect
from typing import Annotated, Any, Literal

from pydantic import Field

from fivesteps.tables.aggregation import Aggregation, Group
from fivesteps.tables.columns import Column
from fivesteps.tables.filters import Filter, parse_filter
from fivesteps.tables.queries import Queries
from fivesteps.tools import Tool, ToolError, tool

_DESCRIBED = 8000  # characters, which leaves room under the limit on a result


def make_tools(queries: Queries) -> list[Tool]:
    columns = {column.name: column for column in queries.columns}
    dates = [column.name for column in queries.columns if column.is_date]

    def aggregate(
        column: str | None = None,
        function: Literal["sum", "average", "min", "max", "count", "count_distinct"] = "sum",
        group_by: str | None = None,
        filter_column: str | None = None,
        filter_value: str | int | float | None = None,
        filter2_column: str | None = None,
        filter2_value: str | int | float | None = None,
        top: Annotated[int, Field(ge=1)] | None = None,
        order: Literal["highest", "lowest"] = "highest",
        period: Literal["day", "week", "month", "quarter", "year"] | None = None,
        date_from: str | None = None,
        date_to: str | None = None,
        date_column: str | None = None,
    ) -> dict[str, Any]:
        """Compute a total, average, minimum, maximum or count over the table's rows.

        Args:
            column: What to compute on. Not needed to count rows.
            group_by: For "each", "per" or "by": one result for each value of this column.
            filter_column: Use only rows where this column has filter_value.
            filter_value: An exact value. May start with !=, or with > or < for numbers.
            top: Keep this many groups.
            period: One result for each period.
            date_from: First day, YYYY-MM-DD.
            date_to: Last day, YYYY-MM-DD.
        """
        filters = []
        for name, value in ((filter_column, filter_value), (filter2_column, filter2_value)):
            if (name is None) != (value in (None, "")):
                raise ToolError("A filter needs both a column and a value. For each value, use group_by.")
            if name:
                filters.append(parse_filter(columns[name], str(value)))
        for operator, day in ((">=", date_from), ("<=", date_to)):
            if day:
                filters.append(Filter(dated(date_column), operator, (day,)))
        if top and not (group_by or period):
            raise ToolError("top ranks groups, so it needs group_by or period.")
        groups = [Group(columns[group_by])] if group_by else []
        if period:
            groups = [group for group in groups if group.column != dated(date_column)]
            groups.append(Group(dated(date_column), period))
        measure = columns.get(column or "")
        return queries.aggregate(Aggregation(function, measure, filters, groups, top, order == "lowest"))

    def dated(name: str | None) -> Column:
        if name is None and len(dates) > 1:
            raise ToolError(f"Say which date_column to use: {', '.join(dates)}.")
        return columns[name or dates[0]]

    def list_values(column: str, containing: str = "") -> dict[str, Any]:
        """List the values in a column, commonest first.

        Args:
            containing: Only values that contain this text.
        """
        return queries.values(columns[column], containing)

    def describe_table() -> dict[str, Any]:
        """Get the number of rows, and the type and range of each column."""
        rows = queries.source.count(queries.timeout)
        described, size = {}, 0
        for name, column in columns.items():
            described[name] = queries.describe(column)
            size += len(name) + len(described[name]) + 8
            if size > _DESCRIBED:
                return {"rows": rows, "columns": described, "note": "The other columns don't fit."}
        return {"rows": rows, "columns": described}

    # The column names become enums, and the model is offered no argument that this table can't use.
    name: Any = Literal[tuple(columns)]
    list_values.__annotations__["column"] = name
    for parameter in ("column", "filter_column", "filter2_column", "group_by"):
        aggregate.__annotations__[parameter] = name | None
    if dates:
        date_name: Any = Literal[tuple(dates)]
        aggregate.__annotations__["date_column"] = date_name | None
    unusable = {0: ["period", "date_from", "date_to", "date_column"], 1: ["date_column"]}.get(len(dates), [])
    signature = inspect.signature(aggregate)
    usable = [p for p in signature.parameters.values() if p.name not in unusable]
    aggregate.__signature__ = signature.replace(parameters=usable)  # type: ignore[attr-defined]
    return [
        tool(timeout=queries.timeout, parallel=True)(function)
        for function in (aggregate, list_values, describe_table)
    ]
