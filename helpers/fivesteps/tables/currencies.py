"""Which currency each amount is in, so that no sum mixes two."""

import re
from collections.abc import Sequence

from fivesteps.tables.columns import Column, words
from fivesteps.tables.files.numbers import CURRENCY_CODES, find_currency

_CURRENCY = {"currency", "currencies", "ccy", "curr", "cur", "währung", "waehrung", "devise", "divisa"}
_CURRENCY |= {"moneda", "monedă", "moeda", "valuta", "waluta", "měna", "валюта", "通貨", "币种"}
_NOT_MONEY = {"id", "no", "number", "qty", "quantity", "units", "count", "items", "days", "year"}
_FOREIGN = {"original", "foreign", "local"}  # such a currency says nothing of the other amounts
_CONVERTED = {"converted", "base", "home", "reporting"}  # such an amount is not in the row's own currency


def unit_of(column: Column, columns: Sequence[Column]) -> str | None:
    """The SQL column that tells this column's currencies apart, if it holds several."""
    if len(column.units) > 1:
        return f"{column.key}_unit"
    currency = currency_column(column, columns)
    if currency and len(currency.values or ()) > 1:
        return currency.key
    return None


def currency_column(amount: Column, columns: Sequence[Column]) -> Column | None:
    """The column that names an amount's currency: the one that shares its name, or else the nearest."""
    name = _words(amount)
    is_count = amount.type == "integer" and bool(name & _NOT_MONEY)
    names_its_own = find_currency(amount.name) or name & {"usd", "eur", "gbp"}
    if not amount.is_number or is_count or amount.units or names_its_own:
        return None

    def qualifiers(currency: Column) -> set[str]:
        return _words(currency) - _CURRENCY - {"code", "iso"}

    def closeness(currency: Column) -> tuple[int, int, int]:
        shared = qualifiers(currency) & name
        unshared = qualifiers(currency) - name if shared else set()
        after = columns.index(currency) - columns.index(amount)
        return len(shared), -len(unshared), -abs(after * 2 - 1)  # a currency mostly follows its amount

    candidates = [column for column in columns if _holds_currencies(column)]
    candidates = [c for c in candidates if not _is_a_detail(c, candidates)]
    candidates = [c for c in candidates if qualifiers(c) & name or not qualifiers(c) & _FOREIGN]
    if name & _CONVERTED:
        candidates = [c for c in candidates if qualifiers(c)]
    return max(candidates, key=closeness, default=None)


def currency_notes(columns: Sequence[Column]) -> list[str]:
    """With several currency columns, the user should see which was paired with which amount."""
    if sum(map(_holds_currencies, columns)) < 2:
        return []
    pairs = [(amount, currency_column(amount, columns)) for amount in columns]
    named = [f"{amount.name!r} in {currency.name!r}" for amount, currency in pairs if currency]
    return [f"Took the currency of {', of '.join(named)}."] if named else []


def _is_a_detail(column: Column, candidates: Sequence[Column]) -> bool:
    """A link to a table of currencies brings `currency.symbol` too, and several currencies share the $."""
    link = column.name.rpartition(".")[0]
    if not set(words(link).split()) & _CURRENCY:
        return False

    def telling(each: Column) -> tuple[int, int]:
        values = each.values or ()
        return len(values), sum(value.upper() in CURRENCY_CODES for value in values)

    related = [each for each in candidates if f"{each.name}.".startswith(f"{link}.")]
    return column is not max(related, key=telling)


def _holds_currencies(column: Column) -> bool:
    """By its values, in any language, or by its name."""
    if not column.values:
        return False
    known = [v for v in column.values if v.upper() in CURRENCY_CODES or re.fullmatch("[$€£¥₹]", v)]
    return len(known) * 3 > len(column.values) * 2 or bool(_words(column) & _CURRENCY)


def _words(column: Column) -> set[str]:
    return set(words(column.name).split())
