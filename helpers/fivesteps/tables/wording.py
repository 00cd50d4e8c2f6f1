"""Say in plain words what was computed. Code writes this, so it is true whatever the model then says."""

from fivesteps.tables.aggregation import Aggregation, Group
from fivesteps.tables.cells import shown
from fivesteps.tables.columns import Column
from fivesteps.tables.filters import Filter

_FUNCTIONS = {"min": "lowest", "max": "highest", "count": "count of", "count_distinct": "count of different"}
_FUNCTIONS |= {"sum": "sum of", "average": "average"}
_OPERATORS = {
    "=": "is",
    "!=": "is not",
    ">": "is over",
    ">=": "is at least",
    "<": "is under",
    "<=": "is at most",
}
_OF_DATES = {">": "is after", ">=": "is from", "<": "is before", "<=": "is up to"}


def measure_words(function: str, column: Column | None) -> str:
    return f"{_FUNCTIONS[function]} {column.name if column else 'rows'}"


def group_words(group: Group) -> str:
    if group.period:
        return f"{group.period} of {group.column.name}"
    return group.column.name


def computed(asked: Aggregation, rows: int) -> str:
    """Such as "sum of Fee where Clinic is Deva, 741 rows"."""
    text = measure_words(asked.function, asked.column)
    if asked.groups:
        text += " for each " + " and ".join(map(group_words, asked.groups))
    if asked.filters:
        text += " where " + " and ".join(map(filter_words, asked.filters))
    if asked.top:
        text += f", the {'lowest' if asked.lowest else 'highest'} {asked.top}"
    return f"{text}, {rows:,} {'row' if rows == 1 else 'rows'}"


def filter_words(each: Filter) -> str:
    verb = _OPERATORS[each.operator]
    if each.column.is_date:
        verb = _OF_DATES.get(each.operator, verb)
    return f"{each.column.name} {verb} {' or '.join(map(shown, each.values))}"
