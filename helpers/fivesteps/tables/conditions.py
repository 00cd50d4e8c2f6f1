"""Turn what a conversation's questions name into required arguments, each with a few choices."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from fivesteps.tables import english
from fivesteps.tables.cells import shown
from fivesteps.tables.columns import Column
from fivesteps.tables.filters import EMPTY, Filter
from fivesteps.tables.likeness import names_column
from fivesteps.tables.mentions import Mention
from fivesteps.tables.periods import Span, name_of
from fivesteps.tables.queries import Queries
from fivesteps.tables.questions import Question, thread
from fivesteps.tables.wording import filter_words
from fivesteps.tools import ToolError

IGNORE = "(ignore)"  # and not "any", which a small model takes for "cats or dogs"
_MOST_CONDITIONS = 8
_MOST_CHOICES = 20


@dataclass(frozen=True)
class Condition:
    mention: Mention
    choices: dict[str, Mention]  # each has one column. Empty if no filter can be made of it
    required: bool

    def filters(self, choice: str, queries: Queries, today: date) -> list[Filter]:
        chosen = self.choices[choice]
        [column] = chosen.columns
        if chosen.span is None:
            return _filters(column, chosen.operator, chosen.values)
        try:
            return _date_filters(column, chosen.operator, chosen.span, queries, today)
        except ValueError:
            raise ToolError(f"{self.mention.text!r} is not a date.") from None


def find_conditions(questions: Sequence[Question]) -> dict[str, Condition]:
    """By argument name. "And in May?" keeps the clinic of the question before, and replaces its month."""
    earlier: list[Mention] = []
    latest: list[Mention] = []
    for question in questions:
        earlier += latest
        latest = question.mentions
        replaced = {mention.columns for mention in latest}
        earlier = [mention for mention in earlier if mention.columns not in replaced]
    # What an earlier question stood without does not come back as required.
    carried = [mention for question in thread(questions)[1:] for mention in question.mentions]
    conditions: dict[str, Condition] = {}
    for mention in [*latest, *earlier]:
        choices = _choices(mention) if len(conditions) < _MOST_CONDITIONS else {}
        required = mention in latest or (mention in carried and _carries_over(mention, questions[-1]))
        conditions[_argument_name(mention, set(conditions))] = Condition(mention, choices, required)
    return conditions


def _carries_over(earlier: Mention, question: Question) -> bool:
    """Not into a question such as "And for each clinic?", or one that code can't read."""
    splits = english.GROUPING.search(question.rest) or english.BY.search(question.rest)
    regroups = splits and any(names_column(question.rest, column) for column in earlier.columns)
    return question.is_english and not regroups


def _choices(mention: Mention) -> dict[str, Mention]:
    if not mention.values and not mention.span:
        return {}
    readings = [replace(mention, columns=(column,)) for column in mention.columns[:_MOST_CHOICES]]
    if mention.may_exclude:
        readings += [replace(each, operator="!=") for each in readings]
    return {_label(each, len(mention.columns) > 1): each for each in readings}


def _label(reading: Mention, with_column: bool) -> str:
    [column] = reading.columns
    negation = "not " if reading.operator == "!=" else ""
    if reading.span:
        label = negation + reading.text
        return f"{column.name}: {label}" if with_column else label
    if with_column or column.type != "text" or EMPTY in reading.values:
        return " and ".join(map(filter_words, _filters(column, reading.operator, reading.values)))
    label = negation + " or ".join(map(shown, reading.values))
    return f'"{label}"' if label == IGNORE else label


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
