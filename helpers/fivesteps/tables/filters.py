"""Turn a model's filter into a condition. The value is always a parameter, never part of the SQL."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal

from fivesteps.tables.cells import shown
from fivesteps.tables.columns import Column
from fivesteps.tables.engines.base import fold
from fivesteps.tables.periods import days_of
from fivesteps.tables.source import Source
from fivesteps.tools import ToolError

EMPTY = "(empty)"  # the value of a cell that has none
_KNOWN_OTHERS = 50  # how many other values a filter names, to pass over them quickly


class Parameters(list[object]):
    def add(self, *values: object) -> str:
        """Keep the values, and give what stands for them in SQL."""
        self.extend(values)
        return ", ".join(f"${n + 1}" for n in range(len(self) - len(values), len(self)))


@dataclass(frozen=True)
class Filter:
    column: Column
    operator: str  # =, !=, <, <=, > or >=
    values: tuple[str, ...]  # with = and !=, any number of them

    def sql(self, source: Source, parameters: Parameters) -> str:
        if self.operator == "!=":  # "not refunded" takes in the rows that have no status
            return f"NOT coalesce({Filter(self.column, '=', self.values).sql(source, parameters)}, false)"
        compare = _text
        if self.column.is_date:
            compare = _date
        elif self.column.is_number:
            compare = _number
        conditions = []
        for value in self.values:
            if value == EMPTY and self.operator == "=" and value not in (self.column.values or ()):
                conditions.append(f"{self.column.cell_or_null} IS NULL")
            else:
                conditions.append(compare(source, self.column, self.operator, value, parameters))
        return f"({' OR '.join(conditions)})"


def parse_filters(column: Column, text: str) -> list[Filter]:
    """Read `Cluj`, `Cluj|Arad`, `!=refunded`, `>100`, `10..20` or `2026-05`. Text matches in any case."""
    text, operator = text.strip(), "="
    prefix = re.match("!=|==?" if column.type == "text" else "!=|[<>]=?|==?", text)
    if prefix and text not in (column.values or ()):
        operator, text = prefix[0].replace("==", "="), text[prefix.end() :].strip()
    if text in (column.values or ()):
        return [Filter(column, operator, (text,))]
    if column.type != "text" and operator == "=" and ".." in text:
        ends = zip((">=", "<="), text.split("..", 1), strict=True)
        return [Filter(column, sign, (end.strip(),)) for sign, end in ends if end.strip()]
    return [Filter(column, operator, tuple(value.strip() for value in text.split("|")))]


def searchable(text: str) -> str:
    """Folded, and without what no database can be sent."""
    return fold(re.sub("[\0\ud800-\udfff]", "\ufffd", text))


def _text(source: Source, column: Column, operator: str, value: str, parameters: Parameters) -> str:
    """Folding every row is slow, so the spellings that were seen at the load are settled by name."""
    key, wanted = column.key, searchable(value)
    same = [known for known in column.values or () if fold(known) == wanted]
    if same and not source.engine.changes:
        return f"{key} IN ({parameters.add(*same)})"
    folded = f"fold({key}) = {parameters.add(wanted)}"
    if same:
        folded = f"({key} IN ({parameters.add(*same)}) OR {folded})"
    others = [known for known in column.values or () if known not in same][:_KNOWN_OTHERS]
    if others:
        return f"({key} NOT IN ({parameters.add(*others)}) AND {folded})"
    return folded


def _number(source: Source, column: Column, operator: str, value: str, parameters: Parameters) -> str:
    if not re.fullmatch(r"-?[0-9]{1,20}(\.[0-9]{1,10})?", value):
        raise ToolError(f"{column.name} holds numbers. Give a value such as 100, >100 or <=99.5.")
    return f"{column.key} {operator} {parameters.add(source.encode(column, Decimal(value)))}"


def _date(source: Source, column: Column, operator: str, value: str, parameters: Parameters) -> str:
    key = column.key
    try:
        if re.search(r"\d[T ]\d", value):
            moment = _moment(column, value)
            ends_the_day = moment.time() >= time(23, 59) and operator == "<="
            if column.type == "timestamp" and not ends_the_day:
                return f"{key} {operator} {parameters.add(moment)}"
            starts_the_day = moment.time() == time(0) and operator != ">"
            if not (starts_the_day or ends_the_day):
                raise ToolError(f"{column.name} holds days, with no time of day. Write {moment.date()}.")
            value = moment.date().isoformat()
        start, last = days_of(value)
        end = last + timedelta(days=1)
    except (ValueError, OverflowError):
        raise ToolError(
            f"{shown(value)!r} is not a date. Write 2026, 2026-Q2, 2026-05 or 2026-05-31."
        ) from None
    if column.type == "timestamp":
        start, end = datetime.combine(start, time(0)), datetime.combine(end, time(0))
    if operator == "=":
        return f"({key} >= {parameters.add(start)} AND {key} < {parameters.add(end)})"
    sign, bound = {"<": ("<", start), "<=": ("<", end), ">": (">=", end), ">=": (">=", start)}[operator]
    return f"{key} {sign} {parameters.add(bound)}"


def _moment(column: Column, text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    if moment.utcoffset():
        if "UTC" not in column.note:
            raise ToolError(f"{column.name} has no time zone. Write the time without one.")
        moment = moment.astimezone(UTC)
    return moment.replace(tzinfo=None)
