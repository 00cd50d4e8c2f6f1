"""Three tools for any table. For each question, `aggregate` gains a required argument for what it names.

A small model drops optional filters, and always fills in required ones. So a call that passes over a value in
the question is sent back, unless it says "(ignore)", which earns a caution. It also picks a wrong
measure from a long list, so it gets a short one. `where`, `and_each` and `other_...` can ask for anything.
"""

import inspect
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import chain
from typing import Annotated, Any, Literal

from pydantic import Field, WithJsonSchema

from fivesteps.tables import english
from fivesteps.tables.accounting import unmet, unused
from fivesteps.tables.aggregation import Aggregation, Group
from fivesteps.tables.arithmetic import add_average, add_in_unit, add_percent, add_together
from fivesteps.tables.columns import Column
from fivesteps.tables.conditions import IGNORE, Condition, find_conditions
from fivesteps.tables.doubts import (
    guessed,
    ignored,
    other_end,
    other_group,
    other_measure,
    passed_over,
    unknown,
)
from fivesteps.tables.filters import EMPTY, Filter, parse_filters
from fivesteps.tables.gaps import no_column_for, refusal, unplaced
from fivesteps.tables.groupings import all_groups, likely_groups, likely_order, pinned_by
from fivesteps.tables.measures import all_measures, averaged_totals, likely_measures, wants_a_share
from fivesteps.tables.queries import Queries
from fivesteps.tables.questions import Question, read_questions, thread
from fivesteps.tables.wording import every_figure, group_words
from fivesteps.tools import Tool, Toolbox, ToolError, tool

NO_GROUPS = "nothing"
NO_MEASURE = "something that the table does not hold"
_ORDERS = ["highest", "lowest"]
_DESCRIBED = 8000  # characters, which leaves room under the limit on a result
_OTHER_MEASURE = (
    "Replaces measure, if none of its choices fits: count of rows, "
    "or sum of, average, highest, lowest or count of different, and a column."
)
_OVERRULE = "If it goes by another name, use other_measure."
_WHERE = "Other conditions, each as COLUMN=a, COLUMN=a|b, COLUMN!=a, COLUMN>1, COLUMN=1..5 or COLUMN=(empty)."


class TableToolbox(Toolbox):
    def __init__(self, queries: Queries, today: date | None = None) -> None:
        self._queries, self._today = queries, today
        # What changes with the question comes last, so that a server can cache the rest of the prompt.
        super().__init__([*_lookups(queries), _aggregate(queries, [], today)])

    def for_questions(self, questions: Sequence[str]) -> Toolbox:
        narrowed = _aggregate(self._queries, questions, self._today)
        return self.with_tools([narrowed if each.name == narrowed.name else each for each in self])


@dataclass(frozen=True)
class _Offer:
    """What code makes of a conversation's questions."""

    recent: list[Question]  # the latest, and then those that it follows on from
    conditions: dict[str, Condition]
    groups: list[Group]  # empty if one figure is wanted
    order: str | None
    refusal: str | None


def _offer(texts: Sequence[str], queries: Queries) -> _Offer:
    questions = read_questions(texts, queries)
    recent = thread(questions)
    groups = next(filter(None, (likely_groups(question, queries.columns) for question in recent)), [])
    pinned = pinned_by(recent[0]) if recent else []  # "And at Bonn?" ends a split by station
    groups = [group for group in groups if group.column not in pinned]
    order = likely_order(recent, queries.columns) if groups else None
    return _Offer(recent, find_conditions(questions), groups, order, refusal(recent, queries))


def _aggregate(queries: Queries, texts: Sequence[str], today: date | None) -> Tool:
    columns = {column.name: column for column in queries.columns}
    measures, groups = all_measures(queries), all_groups(queries.columns)
    offer = _offer(texts, queries)

    def aggregate(**given: Any) -> dict[str, Any]:
        """Compute one figure, or one for each group."""
        given = {name: value for name, value in given.items() if value is not None}
        measure = given.get("other_measure") or given["measure"]
        if offer.refusal and measure not in measures:
            return {"caution": f"{offer.refusal}, so there is no figure."}
        if measure == NO_MEASURE:
            return {"caution": "The table does not hold what was asked for, so there is no figure."}
        if measure not in measures:
            raise ToolError(f"There is no such measure. There are: {', '.join(measures)}.")
        chosen, waived = [], []
        for name, condition in offer.conditions.items():
            if given.get(name, IGNORE) == IGNORE:
                waived.append(condition)
            else:
                chosen.append(condition.filters(given[name], queries, today or date.today()))
        where = [each for text in given.get("where", ()) for each in _read_condition(text, columns)]
        named = dict.fromkeys([given.get("for_each"), given.get("and_each")])
        by = [groups[name] for name in named if name in groups]
        filters = list(dict.fromkeys(chain(*chosen, where)))
        if wants_a_share(offer.recent, queries):  # Bonn's share of the rows for Bonn would be all of them
            pinned = [each.column for each in filters if each.operator == "=" and len(each.values) == 1]
            by = [group for group in by if group.period or group.column not in pinned]
        asked = Aggregation(*measures[measure], filters, by)
        if by:
            asked = replace(asked, top=given.get("top"), order=given.get("other_order") or given.get("order"))
        lacking = unmet(offer.recent, asked, queries)
        if lacking and not given.get("other_measure"):
            return {"caution": f"{no_column_for(lacking[0])}, so there is no figure.", "note": _OVERRULE}
        result = queries.aggregate(asked)
        doubts = ignored(waived, where, asked) + other_end(offer.order, asked)
        doubts += guessed(each for each in offer.conditions.values() if each not in waived)
        doubts += _complete(result, asked, [*chosen, where], offer, queries)
        doubts = doubts or passed_over(lacking or unused(offer.recent, asked, queries))
        if doubts:
            result["caution"] = " ".join(doubts)
        return result

    aggregate.__signature__ = inspect.Signature(_parameters(offer, queries))  # type: ignore[attr-defined]
    return tool(aggregate, timeout=queries.timeout, parallel=True)


def _complete(
    result: dict[str, Any],
    asked: Aggregation,
    conditions: list[list[Filter]],
    offer: _Offer,
    queries: Queries,
) -> list[str]:
    """Add what the question needs beside the plain result, and say what may still be amiss."""
    has_groups = len(result.get("rows", ())) > 1 and bool(asked.groups)
    is_split_unasked = any(each.is_english for each in offer.recent) and not offer.groups
    if has_groups and (is_split_unasked or _splits_a_list(asked)):
        add_together(result, asked, queries)
    if not offer.recent:
        return []
    latest = offer.recent[0]
    doubts = [f"{offer.refusal}."] if offer.refusal else unknown(unplaced(latest, queries))
    if wants_a_share(offer.recent, queries):
        is_a_rate = any(english.RATE.search(question.rest) for question in offer.recent)
        part = _part(conditions) if is_a_rate or not asked.groups else []
        if not add_percent(result, asked, part, queries):
            doubts.append("The question asks for a share, and this is none.")
    if averaged_totals(latest, queries) and add_average(result, asked):
        return doubts
    for unit in english.IN_A_UNIT.findall(latest.rest):
        add_in_unit(result, asked, unit)
    if len(result.get("rows", ())) > 1 and not (asked.top or "note" in result or "together" in result):
        result["note"] = every_figure(result["rows"])
    return doubts + other_measure(latest, asked, queries) + other_group(latest, asked)


def _part(conditions: list[list[Filter]]) -> list[Filter]:
    """In "what share of Bonn's orders were refunded in May", the last condition that is no period."""
    given = [filters for filters in conditions if filters]
    undated = [filters for filters in given if not filters[0].column.is_date or EMPTY in filters[0].values]
    return (undated or given or [[]])[-1]


def _parameters(offer: _Offer, queries: Queries) -> list[inspect.Parameter]:
    """Those that never change come first, and let a model ask what the others don't offer."""
    recent, groups = offer.recent, list(all_groups(queries.columns))
    no_groups = NO_GROUPS if NO_GROUPS not in groups else f"({NO_GROUPS})"
    any_group = _one_of([no_groups, *groups])
    group = _one_of([*map(group_words, offer.groups), no_groups]) if offer.groups else any_group
    splits = bool(offer.groups) and not offer.refusal
    ranks = splits and any(english.RANKING.search(q.rest) or english.CHOOSING.search(q.rest) for q in recent)
    is_vague = any(each.required and not each.choices for each in offer.conditions.values())
    needs_where = not offer.refusal and (is_vague or not all(question.is_english for question in recent[:1]))

    measure = _parameter("measure", _one_of([*likely_measures(recent, queries), NO_MEASURE]))
    if offer.refusal:
        hint = f"{offer.refusal}. {_OVERRULE}"
        measure = _parameter("measure", _one_of([NO_MEASURE]), hint)
    parameters = [
        _parameter("other_measure", str, _OTHER_MEASURE, required=False),
        _parameter("where", Annotated[list[str], Field(max_length=20)], _WHERE, required=needs_where),
        _parameter("and_each", any_group, "Any other grouping.", required=False),
    ]
    if offer.order:
        parameters.append(_parameter("other_order", _one_of(_ORDERS), "Replaces order.", required=False))
    parameters += [
        _parameter("for_each", group, 'What follows "each", "per", "by" or "which".', required=splits),
        _parameter("order", _one_of([offer.order] if offer.order else _ORDERS), required=ranks),
        _parameter("top", Annotated[int, Field(ge=1)], "Keep this many groups.", required=ranks),
        measure,
    ]
    for name, condition in offer.conditions.items():
        if condition.choices:
            choices = _one_of([*condition.choices, IGNORE])
            parameters.append(_parameter(name, choices, required=condition.required))
    return parameters


def _read_condition(text: str, columns: dict[str, Column]) -> list[Filter]:
    for name in sorted(columns, key=len, reverse=True):
        found = re.fullmatch(rf"\s*{re.escape(name)}\s*([!<>=].*)", text, re.IGNORECASE | re.DOTALL)
        if found:
            return parse_filters(columns[name], found[1])
    raise ToolError(f"Start each condition with a column and =, !=, > or <. Columns: {', '.join(columns)}.")


def _splits_a_list(asked: Aggregation) -> bool:
    """Cats or dogs, for each animal. A model that wanted one figure would have to add them up."""
    listed = [each.column for each in asked.filters if len(each.values) > 1 or each.operator != "="]
    return len(asked.groups) == 1 and asked.groups[0].column in listed and not (asked.top or asked.order)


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
    literal = Literal[tuple(choices)]  # type: ignore[valid-type]
    if len(choices) == 1:  # pydantic would write `const`, which not every vendor documents
        return Annotated[literal, WithJsonSchema({"enum": list(choices), "type": "string"})]
    return literal


def _parameter(name: str, hint: Any, description: str = "", required: bool = True) -> inspect.Parameter:
    default = inspect.Parameter.empty if required else None
    if description:
        hint = Annotated[hint, Field(description=description)]
    if not required:
        hint = hint | None
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=hint, default=default)
