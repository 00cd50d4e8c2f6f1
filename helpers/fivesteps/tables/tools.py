"""Three tools for any table. For each question, `aggregate` gains a required argument for what it names.

A small model drops optional filters, and always fills in required ones. So a call that passes over a value in
the question is sent back, unless it says "any", which earns a caution. `where` can still ask for anything.
"""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import Field

from fivesteps.tables.aggregation import Aggregation, Group
from fivesteps.tables.cells import shown
from fivesteps.tables.columns import Column, words
from fivesteps.tables.filters import Filter, parse_filters
from fivesteps.tables.mentions import Mentions, find_mentions, unaccented
from fivesteps.tables.queries import PERIODS, Queries
from fivesteps.tables.wording import group_words, measure_words
from fivesteps.tools import Tool, Toolbox, ToolError, tool

ANY = "any"
NO_GROUPS = "nothing"
NO_MEASURE = "something that the table does not hold"
_DESCRIBED = 8000  # characters, which leaves room under the limit on a result
_MOST_NUMBERS = 6  # columns that get an argument of their own when a question holds a number


class TableToolbox(Toolbox):
    def __init__(self, queries: Queries) -> None:
        self._queries, self._lookups = queries, _lookups(queries)
        super().__init__([_aggregate(queries, []), *self._lookups])

    def for_questions(self, questions: Sequence[str]) -> Toolbox:
        mentions = [find_mentions(question, self._queries.columns) for question in questions]
        narrowed = _aggregate(self._queries, mentions)
        return self.with_tools([narrowed if each.name == narrowed.name else each for each in self])


@dataclass(frozen=True)
class _Argument:
    """A filter on one column, with an argument of its own."""

    column: Column
    hint: Any
    description: str
    read: Callable[[str], list[Filter]]


def _aggregate(queries: Queries, mentions: list[Mentions]) -> Tool:
    columns = {column.name: column for column in queries.columns}
    measures, groups = _measures(queries), _groups(queries.columns)
    no_groups = NO_GROUPS if NO_GROUPS not in groups else f"({NO_GROUPS})"
    own: dict[str, _Argument] = {}
    for argument in _arguments(queries.columns, mentions):
        own[_parameter_name(argument.column, set(own))] = argument

    def aggregate(**given: Any) -> dict[str, Any]:
        """Compute one figure, or one for each group."""
        if given["measure"] == NO_MEASURE:
            return {"caution": "The table does not hold what was asked for, so there is no figure."}
        filters = []
        for name, argument in own.items():
            if given.get(name) not in (None, "", ANY):
                filters += argument.read(str(given[name]))
        for condition in given.get("where") or ():
            filters += _read_condition(condition, columns)
        named = dict.fromkeys([given["for_each"], given.get("and_each")])
        by = [groups[name] for name in named if name in groups]
        function, column = measures[given["measure"]]
        top, lowest = given.get("top") if by else None, given.get("order") == "lowest"
        asked = Aggregation(function, column, list(dict.fromkeys(filters)), by, top, lowest)
        result = queries.aggregate(asked)
        if mentions and (ignored := _ignored(mentions[-1], asked, queries.columns)):
            result["caution"] = f"The question names {' and '.join(ignored)}, which this figure ignores."
        return result

    parameters = [
        _parameter("measure", _one_of([*measures, NO_MEASURE])),
        _parameter("for_each", _one_of([no_groups, *groups]), 'What follows "each", "per", "by" or "which".'),
        *(_parameter(name, each.hint, each.description) for name, each in own.items()),
        _parameter("and_each", _one_of([no_groups, *groups]), required=False),
        _parameter("order", _one_of(["highest", "lowest"]), required=False),
        _parameter("top", Annotated[int, Field(ge=1)], "Keep this many groups.", required=False),
        _parameter(
            "where",
            Annotated[list[str], Field(max_length=20)],
            "Other conditions, each as COLUMN=a, COLUMN=a|b, COLUMN!=a, COLUMN>1 or COLUMN=1..5.",
            required=any(each.unknown for each in mentions),
        ),
    ]
    aggregate.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return tool(aggregate, timeout=queries.timeout, parallel=True)


def _measures(queries: Queries) -> dict[str, tuple[str, Column | None]]:
    """Only what can be computed is offered."""
    offered: list[tuple[str, Column | None]] = [("count", None)]
    for column in queries.columns:
        functions = ["count_distinct"]
        if column.is_number or column.is_date:
            functions = ["max", "min", *functions]
        if column.is_number and not queries.source.through(column):
            functions = ["sum", "average", *functions]
        offered += [(function, column) for function in functions]
    return {measure_words(*measure): measure for measure in offered}


def _groups(columns: Sequence[Column]) -> dict[str, Group]:
    groups = [Group(column, period) for column in columns if column.is_date for period in PERIODS]
    groups = [Group(column) for column in columns if not column.is_date] + groups
    return {group_words(group): group for group in groups}


def _arguments(columns: Sequence[Column], mentions: list[Mentions]) -> list[_Argument]:
    """Earlier questions count too: "And in May?" keeps the clinic of the question before."""
    found = []
    numbers = [column for column in columns if column.is_number][:_MOST_NUMBERS]
    dates = [column for column in columns if column.is_date]
    for column in columns:
        named = [each.values[column.name] for each in reversed(mentions) if column.name in each.values]
        read = partial(parse_filters, column)
        if named:
            choices = _choices(column, named[:3])
            found.append(_Argument(column, _one_of([*choices, ANY]), "", choices.__getitem__))
        elif column in dates and any(each.period for each in mentions):
            forms = f"A period: YYYY, YYYY-Qn, YYYY-MM, YYYY-MM-DD, FIRST..LAST, >=FIRST, <LAST or {ANY}."
            found.append(_Argument(column, str, forms, read))
        elif column in numbers and any(each.numbers for each in mentions):
            forms = f"Only rows where it is N, >N, >=N, <N, <=N or LOW..HIGH. Or {ANY}."
            found.append(_Argument(column, str, forms, read))
    return found


def _choices(column: Column, named: list[list[str]]) -> dict[str, list[Filter]]:
    """Each question's values together and one by one, to keep or to leave out."""
    sets = [tuple(values) for values in named] + [(value,) for values in named for value in values]
    choices: dict[str, list[Filter]] = {}
    for operator, prefix in (("=", ""), ("!=", "all except ")):
        for values in dict.fromkeys(sets):
            label = prefix + " and ".join(map(shown, values))
            while label in choices or label == ANY:  # a value may read like another choice
                label = f'"{label}"'
            choices[label] = [Filter(column, operator, values)]
    return choices


def _read_condition(text: str, columns: dict[str, Column]) -> list[Filter]:
    for name in sorted(columns, key=len, reverse=True):
        found = re.fullmatch(rf"\s*{re.escape(name)}\s*([!<>=].*)", text, re.IGNORECASE | re.DOTALL)
        if found:
            return parse_filters(columns[name], found[1])
    raise ToolError(f"Start each condition with a column and =, !=, > or <. Columns: {', '.join(columns)}.")


def _ignored(question: Mentions, asked: Aggregation, columns: Sequence[Column]) -> list[str]:
    """What the question names and the call neither filters nor groups by."""
    used = [each.column for each in asked.filters] + [group.column for group in asked.groups]
    covered = {value for column in used for value in question.values.get(column.name, ())}
    named = dict.fromkeys(value for values in question.values.values() for value in values)
    ignored = [shown(value) for value in named if value not in covered]
    if question.period and not any(column.is_date or column.type == "integer" for column in used):
        ignored.append("a period")
    compared = " ".join([str(asked.top), *(value for each in asked.filters for value in each.values)])
    ignored += [word for word in question.unknown if word.casefold() not in unaccented(compared).casefold()]
    figures = {figure.lstrip("0") for figure in re.findall(r"\d+(?:\.\d+)?", compared)}
    figures |= {word for column in columns for word in words(column.name).split()}
    return ignored + [
        number for number in question.numbers if number.replace(",", "").lstrip("0") not in figures
    ]


def _lookups(queries: Queries) -> list[Tool]:
    columns = {column.name: column for column in queries.columns}

    def list_values(column: str, containing: str = "") -> dict[str, Any]:
        """List the values in a column."""
        return queries.values(columns[column], containing)

    def describe_table() -> dict[str, Any]:
        """Get each column's type and range."""
        rows = queries.source.count(queries.timeout)
        described, size = {}, 0
        for name, column in columns.items():
            described[name] = queries.describe(column)
            size += len(name) + len(described[name]) + 8
            if size > _DESCRIBED:
                return {"rows": rows, "columns": described, "note": "The other columns don't fit."}
        return {"rows": rows, "columns": described}

    list_values.__annotations__["column"] = _one_of(list(columns))
    return [tool(timeout=queries.timeout, parallel=True)(each) for each in (list_values, describe_table)]


def _one_of(choices: Sequence[str]) -> Any:
    return Literal[tuple(choices)]


def _parameter(name: str, hint: Any, description: str = "", required: bool = True) -> inspect.Parameter:
    default = inspect.Parameter.empty if required else None
    if description:
        hint = Annotated[hint, Field(description=description)]
    if not required:
        hint = hint | None
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=hint, default=default)


def _parameter_name(column: Column, taken: set[str]) -> str:
    """Vendors take only plain letters here. The suffix also keeps it from being a Python keyword."""
    name = re.sub(r"[^A-Za-z0-9]+", "_", column.name).lstrip("_0123456789").rstrip("_")[:50] or column.key
    if f"{name}_is" in taken:
        name = f"{name}_{column.key}"
    return f"{name}_is"
