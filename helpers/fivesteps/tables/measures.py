"""What can be computed, and the few of those that a question's wording points to."""

import re
from collections.abc import Sequence

from fivesteps.tables import english
from fivesteps.tables.columns import Column, words
from fivesteps.tables.likeness import names_column, stems
from fivesteps.tables.mentions import without_mentions
from fivesteps.tables.queries import Queries
from fivesteps.tables.wording import measure_words

Measure = tuple[str, Column | None]  # a function, and its column or None for rows
ROWS: Measure = ("count", None)
_IDENTIFIER = re.compile(r"\b(id|no|nr|code|year|zip)$|^number$|#")


def all_measures(queries: Queries) -> dict[str, Measure]:
    offered = [ROWS]
    for column in queries.columns:
        functions = ["count_distinct"]
        if column.is_number or column.is_date:
            functions = ["max", "min", *functions]
        if column.is_number and not queries.source.through(column):
            functions = ["sum", "average", *functions]
        offered += [(function, column) for function in functions]
    return {measure_words(*measure): measure for measure in offered}


def likely_measures(questions: Sequence[str], queries: Queries) -> list[str]:
    """By the latest question that gives any sign. In English, no sign at all points to a sum or a count."""
    possible = all_measures(queries)
    texts = [without_mentions(question, queries.columns).lower() for question in reversed(questions[-6:])]
    guesses = [_pointed_to(text, queries) for text in texts]
    if any(map(english.ASKING.search, texts)):
        guesses.append([*(("sum", each) for each in _amounts(texts[0], queries.columns)), ROWS])
    for guess in guesses:
        likely = [measure_words(*measure) for measure in guess]
        likely = [name for name in dict.fromkeys(likely) if name in possible]
        if likely:
            return likely
    return list(possible)


def counts_rows(noun: str, queries: Queries) -> bool:
    """Whether this is a word for the table's rows, as trips is for trips.csv."""
    return not stems(noun).isdisjoint(stems(f"{words(queries.table_name)} {english.ANY_ROWS}"))


def _amounts(question: str, columns: Sequence[Column]) -> list[Column]:
    """The column that follows a word such as "total". Or else all that can be added, named ones first."""
    amounts = [each for each in columns if each.is_number and not _IDENTIFIER.search(words(each.name))]
    amounts.sort(key=lambda each: not names_column(question, each))
    quantity = " ".join(english.QUANTITY.findall(question))
    return [each for each in amounts if names_column(quantity, each)] or amounts


def _pointed_to(question: str, queries: Queries) -> list[Measure]:
    columns, amounts = queries.columns, _amounts(question, queries.columns)
    sums: list[Measure] = [("sum", each) for each in amounts]
    counted = english.COUNTED.search(question)

    if english.DISTINCT.search(question) and counted:
        named = [each for each in columns if names_column(question, each)]
        return [("count_distinct", each) for each in named or columns]
    if english.STATISTICS["average"].search(question):
        return [("average", each) for each in amounts]
    if counted and (counted[1] not in english.COMMON or not counted[0].startswith(("most", "least"))):
        return _counts(counted[1], amounts, queries)
    if english.COMMONEST.search(question):
        return [ROWS]
    if english.TOTALS.search(question):
        return sums
    if english.RANKING.search(question) or english.EXTREME.search(question):
        return _extremes(question, amounts, columns)
    if english.AMOUNT.search(question):
        return sums
    return []


def _counts(noun: str, amounts: list[Column], queries: Queries) -> list[Measure]:
    """How many km is a sum, how many trips a count of rows, and how many drivers either kind of count."""
    if counts_rows(noun, queries):
        return [ROWS]
    summed = [each for each in amounts if names_column(noun, each)]
    if summed:
        return [("sum", each) for each in summed]
    distinct = [each for each in queries.columns if each.type == "text" and names_column(noun, each)]
    if distinct:
        return [ROWS, *(("count_distinct", each) for each in distinct)]
    return [ROWS, *(("sum", each) for each in amounts)]


def _extremes(question: str, amounts: list[Column], columns: Sequence[Column]) -> list[Measure]:
    function = "min" if english.LOW.search(question) else "max"
    if english.IN_TIME.search(question):
        return [(function, each) for each in [*(each for each in columns if each.is_date), *amounts]]
    single: list[Measure] = [(function, each) for each in amounts]
    sums: list[Measure] = [("sum", each) for each in amounts]
    if english.OF_GROUPS.search(question):
        return [*sums, ROWS]
    if english.GROUPING.search(question) and "single" not in question:
        return single + sums
    return single
