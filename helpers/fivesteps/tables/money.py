"""Which way a table's money goes, and whether a question asks about the other way."""

from collections.abc import Iterable

from fivesteps.tables import english, vocabulary
from fivesteps.tables.columns import Column, words
from fivesteps.tables.likeness import name_words, names_column
from fivesteps.tables.quantities import adds_up, amounts, kinds, named_by
from fivesteps.tables.queries import Queries
from fivesteps.tables.questions import Question
from fivesteps.tables.vocabulary import is_one_of, kinds_of

_IN = vocabulary.INCOME | {"sale", "donation"}
_OUT = vocabulary.SPENDING | {"purchase"}
_PAID = _OUT | {"paid", "payout"}  # which may be by us or to us
_WHOLE = vocabulary.ROWS | {"net", "final", "full", "overall", "customer", "client"}
_SUPPLIERS = frozenset({"supplier", "vendor", "seller", "payee"})
_CUSTOMERS = frozenset({"customer", "client", "buyer", "donor", "guest", "billed"})


def other_way(question: Question, queries: Queries) -> str | None:
    """Why there is no figure for what we earned in a table of purchases, or spent in one of sales."""
    if english.HOW_MANY.search(question.rest) or _says_which(question, queries):
        return None
    money = [each for each in amounts(queries.columns) if "money" in kinds(each) and adds_up(each)]
    table = words(queries.table_name).split()
    names = table + [word for column in queries.columns for word in name_words(column)]

    def all_money_is(wanted: frozenset[str]) -> bool:
        return bool(money) and all(_has(name_words(each), wanted) for each in money)

    is_purchases = _has(table, _OUT) or (_has(names, _SUPPLIERS) and all_money_is(_PAID))
    if english.WE_TAKE_IN.search(question.rest) and is_purchases and not _has(names, _IN | _CUSTOMERS):
        return "The table holds what was paid out, and not what came in"
    is_sales = _has(table, _IN) or all_money_is(_IN)
    if english.WE_PAY_OUT.search(question.rest) and is_sales and not _has(names, _PAID | _SUPPLIERS):
        return "The table holds what came in, and not what was paid out"
    return None


def may_be_other_way(question: Question, measured: Column, queries: Queries) -> bool:
    """The same on weaker signs, for the column that a call has measured."""
    name = name_words(measured)
    names = [word for column in queries.columns for word in name_words(column)]
    if "money" not in kinds(measured) or _says_which(question, queries):
        return False
    if _has(name, _OUT) or (_has(names, _SUPPLIERS) and not _has(names, _CUSTOMERS | _IN)):
        return bool(english.WE_TAKE_IN.search(question.rest))
    if _has(name, _IN) or (
        _has(names, _CUSTOMERS) and not _has(name, _PAID | {"claim", "claimed", "refund"})
    ):
        return bool(english.WE_PAY_OUT.search(question.rest))
    return False


def is_a_cost_of_something_else(question: Question, measured: Column) -> bool:
    """A net_cost may be what a customer pays us. A fuel_cost is no income, unless fuel is asked about."""
    name = name_words(measured)
    of_what = [word for word in name if not (kinds_of(word) or is_one_of(word, _WHOLE))]
    return _has(name, _OUT) and bool(of_what) and not any(names_column(w, measured) for w in question.words)


def _says_which(question: Question, queries: Queries) -> bool:
    """A table of sales may well hold the commission or the refunds that we pay."""
    said = [word for word in question.words if not kinds_of(word)]
    is_paid_back = any("refund" in each.text.lower() for each in question.mentions)
    return is_paid_back or bool(named_by(said, amounts(queries.columns)))


def _has(said: Iterable[str], wanted: frozenset[str]) -> bool:
    return any(is_one_of(word, wanted) for word in said)
