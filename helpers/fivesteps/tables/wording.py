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
GIVE_ALL = "Give all of these"
_MOST_SPELT_OUT = 12  # groups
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
    if asked.function == "count_distinct" or (asked.counts and asked.top):
        return text  # beside such a count, a small model takes the number of rows for the answer
    return f"{text}, {rows:,} {'row' if rows == 1 else 'rows'}"


def filter_words(each: Filter) -> str:
    verb = _OPERATORS[each.operator]
    if each.column.is_date:
        verb = _OF_DATES.get(each.operator, verb)
    return f"{each.column.name} {verb} {' or '.join(map(shown, each.values))}"


def every_figure(rows: list[dict[str, object]]) -> str:
    """A note for the model. Left to itself, a small one drops the names, or all the groups but one."""
    if len(rows) > _MOST_SPELT_OUT:
        return "Give the figure for each of these."
    return f"{GIVE_ALL}: {'; '.join(map(_named_figure, rows))}."


def _named_figure(row: dict[str, object]) -> str:
    """The name first. Where a row has more than one figure, each keeps its label."""
    name, *figures = row.values()
    if len(figures) == 1:
        return f"{name}: {figures[0]}"
    labelled = [f"{label} {value}" for label, value in row.items()]
    return f"{name}: {', '.join(labelled[1:])}"
