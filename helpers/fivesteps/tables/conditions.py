"""Turn what a conversation's questions name into required arguments, each with a few choices."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from fivesteps.tables import english
from fivesteps.tables.cells import shown
from fivesteps.tables.columns import Column
from fivesteps.tables.filters import Filter
from fivesteps.tables.likeness import names_column
from fivesteps.tables.mentions import Mention, find_mentions
from fivesteps.tables.periods import Span, name_of
from fivesteps.tables.queries import Queries
from fivesteps.tables.wording import filter_words
from fivesteps.tools import ToolError

IGNORE = "(ignore)"  # and not "any", which a small model takes for "cats or dogs"
_MOST_CONDITIONS = 8
_MOST_CHOICES = 20
_MOST_QUESTIONS = 6  # how far back a follow-up reaches


@dataclass(frozen=True)
class Condition:
    mention: Mention
    choices: dict[str, Column]  # empty if no filter can be made of it
    is_new: bool  # the latest question names it
    required: bool

    def filters(self, choice: str, queries: Queries, today: date) -> list[Filter]:
        column = self.choices[choice]
        if self.mention.span is None:
            return _filters(column, self.mention.operator, self.mention.values)
        try:
            return _date_filters(column, self.mention.operator, self.mention.span, queries, today)
        except ValueError:
            raise ToolError(f"{self.mention.text!r} is not a date.") from None


def find_conditions(questions: Sequence[str], columns: Sequence[Column]) -> dict[str, Condition]:
    """By argument name. "And in May?" keeps the clinic of the question before, and replaces its month."""
    earlier: list[Mention] = []
    latest: list[Mention] = []
    year = None
    for question in questions[-_MOST_QUESTIONS:]:
        earlier += latest
        latest = find_mentions(question, columns, year)
        replaced = {mention.columns for mention in latest}
        earlier = [mention for mention in earlier if mention.columns not in replaced]
        for span in [mention.span for mention in latest if mention.span]:
            year = span.periods[-1].parts.get("year", year)
    conditions: dict[str, Condition] = {}
    for mention in [*latest, *earlier]:
        choices = _choices(mention) if len(conditions) < _MOST_CONDITIONS else {}
        is_new = mention in latest
        required = is_new or _carries_over(mention, questions[-1])
        conditions[_argument_name(mention, set(conditions))] = Condition(mention, choices, is_new, required)
    return conditions


def _carries_over(earlier: Mention, question: str) -> bool:
    """Not into a question that stands by itself, or one such as "And for each clinic?"."""
    follows_on = bool(english.FOLLOWING_ON.search(question)) or len(question.split()) <= 4
    regroups = english.GROUPING.search(question) and any(names_column(question, c) for c in earlier.columns)
    return follows_on and not regroups


def _choices(mention: Mention) -> dict[str, Column]:
    if not mention.values and not mention.span:
        return {}
    choices = {}
    for column in mention.columns[:_MOST_CHOICES]:
        if mention.span:
            label = f"not {mention.text}" if mention.operator == "!=" else mention.text
            if len(mention.columns) > 1:
                label = f"{column.name}: {label}"
        elif column.type == "text" and len(mention.columns) == 1:
            label = " or ".join(map(shown, mention.values))
            if mention.operator == "!=":
                label = f"not {label}"
        else:
            label = " and ".join(map(filter_words, _filters(column, mention.operator, mention.values)))
        choices[f'"{label}"' if label == IGNORE else label] = column
    return choices


def _argument_name(mention: Mention, taken: set[str]) -> str:
    """Vendors take only plain letters here. The suffix also keeps it from being a Python keyword."""
    if len(mention.columns) == 1 and not mention.columns[0].is_number:
        plain = re.sub(r"[^A-Za-z0-9]+", "_", mention.columns[0].name).lstrip("_0123456789").rstrip("_")
        if plain and f"{plain[:50]}_is" not in taken:
            return f"{plain[:50]}_is"
    return f"condition_{len(taken) + 1}"


def _filters(column: Column, operator: str, values: Sequence[str]) -> list[Filter]:
    if operator == "..":
        return [Filter(column, ">=", (values[0],)), Filter(column, "<=", (values[-1],))]
    return [Filter(column, operator, tuple(values))]


def _date_filters(column: Column, operator: str, span: Span, queries: Queries, today: date) -> list[Filter]:
    def latest() -> date:
        newest: date = queries.ends(column)[1] or today
        return date(newest.year, newest.month, newest.day)

    days = [period.days(today, latest) for period in span.periods]
    first, last = days[0][0], days[-1][1]
    if operator == ".." and first > last:  # November to February
        first = first.replace(year=first.year - 1)
    names = [name_of(*each) for each in days]
    if operator != ".." and all(names):
        return _filters(column, operator, [name for name in names if name])
    if operator in ("=", "..") and (len(days) == 1 or operator == ".."):
        return _filters(column, "..", [str(first), str(last)])
    if operator in ("=", "!="):
        raise ToolError("These periods make no single filter. Make a call for each, using where.")
    return _filters(column, operator, [str(first if operator in ("<", ">=") else last)])
