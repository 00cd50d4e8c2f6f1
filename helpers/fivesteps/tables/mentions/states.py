"""Conditions that a question sets with no value: "were returned", "had a fee", "is still owed"."""

import re
from collections.abc import Iterator

from fivesteps.tables import english, vocabulary
from fivesteps.tables.columns import Column
from fivesteps.tables.filters import EMPTY
from fivesteps.tables.likeness import (
    is_same_word,
    name_words,
    names_column,
    phrase_of,
)
from fivesteps.tables.mentions.reader import Mention, Reader
from fivesteps.tables.quantities import (
    amounts,
    named_by,
)
from fivesteps.tables.queries import spellings

_LACK = r"\b(?:no|without|missing|blank|empty|lack(?:s|ing)?)(?: an?| any| their| the)? $"
_HAVING = r"\b(?:had|have|has|with|got|gave|left) (?:an?|any) $"
_PASSIVE = r"\b(?:is|are|was|were)(?:n.t| not)? \w+ed by $"  # "were covered by warranty" is no grouping
_NO_PART_OF_A_NAME = frozenset({"has", "was", "flag", "flg", "yn", "ind", "date", "time"})


def find_flags(reader: Reader) -> None:
    """A column of yes and no is named by its own name, as in "How many were returned?"."""
    for column in reader.columns:
        yes = _yes_values(column)
        for start, end, is_negated in _namings(reader, column) if yes else ():
            off = english.SWITCHED_OFF.match(reader.rest, end)
            operator = "!=" if is_negated or off else "="
            reader.add(Mention(start, off.end() if off else end, (column,), operator, yes))


def find_debts(reader: Reader) -> None:
    """What is owed is in the rows that are not paid, unless a column has that very name."""
    for found in english.OWING.finditer(reader.rest):
        if any(names_column(found[0], column) for column in reader.columns) and " to " not in found[0]:
            continue
        unpaid = [(column, *test) for column in reader.columns if (test := _unpaid(column))]
        for column, operator, values in unpaid[:1]:
            reader.add(Mention(*found.span(), (column,), operator, values))


def _unpaid(column: Column) -> tuple[str, tuple[str, ...]] | None:
    """The operator and values that pick out the unpaid rows, if this column tells."""
    name = name_words(column)
    if not vocabulary.SETTLED.isdisjoint(name):
        if _yes_values(column):
            return "!=", _yes_values(column)
        if column.is_date and column.is_often_empty:
            return "=", (EMPTY,)
    if not vocabulary.UNSETTLED.isdisjoint(name) and _yes_values(column):
        return "=", _yes_values(column)
    values = spellings(column.values).values()
    if not any(value.lower() in ("paid", "unpaid", "settled") for value in values):
        return None
    signs = vocabulary.UNSETTLED | vocabulary.AWAITED | {"not"}  # and so not Cancelled or Refunded
    unpaid = tuple(value for value in values if not signs.isdisjoint(phrase_of(value).split()))
    return ("=", unpaid) if unpaid else None


def find_any_at_all(reader: Reader) -> None:
    """In a count, "had a fee" asks for a fee above zero, and "never renewed" for no renewals."""
    if not english.HOW_MANY.search(reader.rest) or "times" in reader.rest:
        return
    form = r"\b(?:never|without|(?:had|have|has|with|got|incurred|received) (?:an?|any|no)) (\w+(?: \w+)?)"
    for found in re.finditer(form, reader.rest):
        named = named_by(found[1].split(), amounts(reader.columns))
        if len(named) != 1 or any(named[0] in each.columns for each in reader.found):
            continue
        if named[0].is_often_empty:
            reader.add(Mention(*found.span(1), (named[0],), "!=", ("0", EMPTY)))
        else:
            reader.add(Mention(*found.span(1), (named[0],), ">", ("0",)))


def find_empties(reader: Reader) -> None:
    """So "with no rating" asks for an empty cell, and "were cancelled" for a filled cancel_date."""
    for column in reader.columns:
        for start, end, is_negated in _namings(reader, column) if column.is_often_empty else ():
            lack = re.search(_LACK, reader.rest[:start].lower())
            is_an_event = column.is_date and reader.rest[start:end].lower().endswith(("ed", "ion", "ions"))
            if lack:
                reader.add(Mention(lack.start(), end, (column,), "=", (EMPTY,)))
            elif is_an_event or re.search(_HAVING, reader.rest[:start].lower()):
                reader.add(Mention(start, end, (column,), "=" if is_negated else "!=", (EMPTY,)))


def _namings(reader: Reader, column: Column) -> Iterator[tuple[int, int, bool]]:
    """Where the column's whole name stands, and if with an un-. Not if it has a condition, or groups."""
    name = [word for word in name_words(column) if word not in _NO_PART_OF_A_NAME]
    for start, end, phrase in reader.phrases():
        has_a_condition = any(column in each.columns for each in reader.found)
        before = reader.rest[:start].lower()
        if has_a_condition or (re.search(r"\b(each|per|by) $", before) and not re.search(_PASSIVE, before)):
            continue
        for said in dict.fromkeys([phrase, re.sub(r"^(un|non)(?=\w)", "", phrase)]):
            if len(said.split()) == len(name) and all(map(is_same_word, said.split(), name)):
                yield start, end, said != phrase
                break


def _yes_values(column: Column) -> tuple[str, ...]:
    """Empty unless it is a column of yes and no."""
    if column.is_zero_or_one:
        return ("1",)
    values = spellings(column.values).values()
    if not {value.lower() for value in values} <= english.YES | english.NO:
        return ()
    return tuple(value for value in values if value.lower() in english.YES)
