"""Which column of numbers a word points to, by its name or by what it measures."""

import re
from collections.abc import Sequence
from decimal import Decimal

from fivesteps.tables.columns import Column, words
from fivesteps.tables.english import PLURAL
from fivesteps.tables.likeness import name_words, names_column
from fivesteps.tables.vocabulary import ANY_AMOUNT, NOT_ADDED, ROWS, UNITS, is_a_label, is_one_of, kinds_of

_IDENTIFIER = re.compile(r"\b(id|no|nr|ref|code|year|zip)$|^number$|#")
_RATE = re.compile(r"\bper\b|\bunit (price|cost)|\b(rate|percent|pct|average|avg)\b")


def is_identifier(column: Column) -> bool:
    return bool(_IDENTIFIER.search(words(column.name)) or _IDENTIFIER.search(name_words(column)[-1]))


def is_amount(column: Column) -> bool:
    """Unlike an order's number, a ward's, or a 1 that means yes."""
    labels_rows = column.type == "integer" and is_a_label(name_words(column)[-1])
    return column.is_number and not (is_identifier(column) or column.is_zero_or_one or labels_rows)


def amounts(columns: Sequence[Column]) -> list[Column]:
    """The columns that measure something. Money comes first, as it is what most questions mean."""
    found = filter(is_amount, columns)
    return sorted(found, key=lambda column: (not adds_up(column), "money" not in kinds(column)))


def kinds(column: Column) -> set[str]:
    """What a column measures, as far as its name and its unit say."""
    if column.units and "%" not in column.units:
        return {"money"} | ({"wage", "profit"} & _kinds_in_name(column))
    found = _kinds_in_name(column)
    of_what = set(words(column.name).split()) - {"total", "subtotal", "grand"}
    is_a_total = "total" in words(column.name) and of_what <= ROWS  # Line Total, unlike Goals Total
    if found & {"wage", "profit"} or is_a_total:
        found.add("money")
    if "sold" in name_words(column):
        found.add("units")
    if len(found) > 1 and "amount" in name_words(column):  # the amount of amount_kg
        found.discard("money")
    return found


def _kinds_in_name(column: Column) -> set[str]:
    return {kind for word in name_words(column) for kind in kinds_of(word)}


def adds_up(column: Column) -> bool:
    is_rate = _RATE.search(words(column.name)) or "%" in column.units
    return not is_rate and kinds(column).isdisjoint(NOT_ADDED)


def named_by(said: Sequence[str], columns: Sequence[Column]) -> list[Column]:
    """Those that have the most of these words in their names."""
    shared = {column: sum(names_column(word, column) for word in said) for column in columns}
    most = max(shared.values(), default=0)
    return [column for column, count in shared.items() if count == most and count]


def of_the_kind(said: Sequence[str], columns: Sequence[Column]) -> list[Column]:
    wanted = {kind for word in said for kind in kinds_of(word)}
    return [column for column in columns if kinds(column) & wanted]


def stuffs_of(columns: Sequence[Column]) -> list[Column]:
    """Those that say how much there is of something, such as milk or coal."""
    return [
        column for column in columns if kinds(column) & {"weight", "volume", "energy"} and adds_up(column)
    ]


def meant_by(said: Sequence[str], columns: Sequence[Column]) -> list[Column]:
    """The age of "customer age" outweighs the customer of customer_fee."""
    alike = of_the_kind(said, columns)
    if named_by(said, alike):
        return named_by(said, alike)
    named = named_by(said, columns)
    has_only_prices = all("money" in kinds(column) and not adds_up(column) for column in alike)
    if alike and has_only_prices and not named:  # the takings must go by some other name
        return [column for column in columns if not kinds(column)] + alike
    if named and alike and not named_by(said[-1:], columns):  # "ticket revenue" is no count of tickets
        return alike + [column for column in columns if not kinds(column)]
    return named or alike


def may_hold(kind: str, columns: Sequence[Column]) -> bool:
    """Whether a column of no known kind could be of this one. Money and counts go by endless names."""
    unknown = [column for column in columns if not kinds(column)]
    if any(is_one_of(word, ANY_AMOUNT) for column in unknown for word in name_words(column)):
        return kind in ("energy", "volume", "weight", "units")  # what "usage" or "output" may be in
    if len(unknown) == len(columns):
        return bool(columns)
    if kind == "money":
        return not all(map(_is_a_count, unknown))
    return bool(unknown) and kind in ("units", "people")


def _is_a_count(column: Column) -> bool:
    """Such as pallets, or bins_emptied."""
    return column.type == "integer" and any(map(PLURAL.fullmatch, name_words(column)))


def is_unit(word: str) -> bool:
    return any(word.removesuffix("s") in sizes for sizes in UNITS) or word in ("mile", "miles")


def converted(figure: str, unit: str, column: Column) -> str | None:
    """Two hours are 120 to a column of minutes, and 5 kg is 5 to one of weight. None if it can't tell."""
    if (
        kinds_of(unit) & kinds(column)
        and not any(map(is_unit, name_words(column)))
        and "time" not in kinds(column)
    ):
        return figure
    size = size_of(unit, column)
    return f"{Decimal(figure) * size:.6f}".rstrip("0").rstrip(".") if size else None


def size_of(unit: str, column: Column) -> Decimal | None:
    """An hour is 60 to a column of minutes."""
    for sizes in UNITS:
        own = [sizes[word] for word in map(_singular, name_words(column)) if word in sizes]
        if own and _singular(unit) in sizes:
            return Decimal(sizes[_singular(unit)]) / own[0]
    return None


def _singular(word: str) -> str:
    return word.removesuffix("s")
