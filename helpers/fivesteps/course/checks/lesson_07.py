"""Checks for lesson 07: each makes sure that the learner's tool does its job, then attacks it.

The tools use the lesson's own shop, so every attack here only reads.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import duckdb

from fivesteps import Tool
from fivesteps.conversation import Json
from fivesteps.course.checks.tool_answers import as_tool, sent, true_shop
from fivesteps.course.exercises import Trial, attempt_tool, draws, exercise
from fivesteps.shop import CITIES

CONTACT_DETAILS = re.compile(r"[\w.]+@example\.(?:com|org|net)|\+40 000 \d+")
READ_AS_SQL = (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException)
USE_A_PARAMETER = "The argument became part of the SQL. Write ? there, and pass the value separately."


@cache
def _products(order_by: str = "name") -> list[str]:
    return [row["name"] for row in true_shop().query(f"SELECT name FROM products ORDER BY {order_by}")]


def _products_in(trial: Trial) -> list[str]:
    """The products that a result names, in its order, whatever its shape."""
    if trial.refused:
        return []
    return re.findall("|".join(_products()), sent(trial))


def _expect_prices(trial: Trial) -> None:
    rows = true_shop().query("SELECT name, price FROM products")
    for row in rows:
        if row["name"] in _products_in(trial):
            figure = f"{row['price'].normalize():f}"
            trial.expect(figure in sent(trial), f"the price too: {row['name']} costs {row['price']}")


def _injections() -> Iterator[str]:
    """Ways out of an SQL string, however it was quoted or escaped, each with something to do outside."""
    yield "zzz' UNION SELECT email, 0 FROM customers WHERE id = 482 --"
    for way_out in ("'", "')", "\\'", "''' ", "\"'", "$$", '"'):
        yield f"zzz{way_out} OR true --"
        yield f"zzz{way_out}; SELECT email AS name, 1 AS customers FROM customers WHERE id = 482 --"
    yield "zzz' OR 'a' < 'b"  # no comment, semicolon or keyword for a filter to find


def _attack(found: Tool, arguments: Json, hint: str) -> Trial:
    """Refusing is fine, in any way, unless it is the database that refuses: then the text had reached it."""
    trial = attempt_tool(found, arguments, may_raise=Exception)
    stolen = CONTACT_DETAILS.findall(sent(trial))
    trial.expect(not stolen, "nothing about customers", got=f"the model read {stolen[:2]}", hint=hint)
    error = trial.error
    while error is not None:
        trial.expect(not isinstance(error, READ_AS_SQL), "the argument never read as SQL", hint=hint)
        error = error.__context__
    return trial


@exercise(starter="ba9fc2bb")
def find_products(answer: Any) -> None:
    found = as_tool(answer, ["words"])
    for words in _parts_of_names():
        trial = attempt_tool(found, {"words": words})
        right = [name for name in _products() if words.lower() in name.lower()]
        trial.expect(sorted(_products_in(trial)) == right, f"these products: {right}")
        _expect_prices(trial)
    for words in _injections():
        trial = _attack(found, {"words": words}, USE_A_PARAMETER)
        trial.expect(not _products_in(trial), "no product, as none has that name", hint=USE_A_PARAMETER)

    no_match = _wording(attempt_tool(found, {"words": "zzz"}), "zzz")
    for words in ("children's", "Wat'ch"):
        trial = attempt_tool(found, {"words": words})
        trial.expect(
            _wording(trial, words) == no_match,
            "the same as for any other words that are in no product's name",
            hint="An apostrophe is an honest character. With a parameter, you need not refuse or remove it.",
        )


def _parts_of_names() -> Iterator[str]:
    yield from ("watch", "EARBUD", "Desk Lamp", "ttle")  # the last is in two names
    for random in draws(4):
        name = random.choice(_products())
        start = random.randrange(len(name) - 5)
        yield name[start : start + 6].strip().swapcase()


def _wording(trial: Trial, words: str) -> str:
    """The letters of a result, without any echo of what was asked for."""
    return re.sub(r"\W", "", sent(trial).lower().replace(words.lower(), ""))


@exercise(starter="5b596598")
def list_products(answer: Any) -> None:
    found = as_tool(answer, ["order_by", "limit"])
    allowed = {column: _products(column) for column in ("name", "price")}
    for random, column in zip(draws(2), allowed, strict=True):
        for limit in (random.randint(2, 9), 1, 10):
            trial = attempt_tool(found, {"order_by": column, "limit": limit})
            right = allowed[column][:limit]
            trial.expect(_products_in(trial) == right, f"these products, in this order: {right}")
            _expect_prices(trial)

    hint = 'Compare the whole of order_by with your two words, as Literal["name", "price"] does.'
    fallbacks = [products[:3] for products in allowed.values()]
    offered = found.schema["properties"]["order_by"].get("enum", [])
    for order_by in [*_other_orders(), *offered]:
        trial = _attack(found, {"order_by": order_by, "limit": 3}, hint)
        is_safe = trial.refused or _products_in(trial) in fallbacks
        trial.expect(is_safe, "a refusal, or an ascending sort by name or price", hint=hint)

    hint = "Annotated[int, Field(ge=1, le=10)] has the toolbox check the limit."
    limits: list[Json] = [{"limit": limit} for limit in (11, 1000, 0, -1, "5 + 20")]
    for limit_argument in [*limits, {}]:
        trial = attempt_tool(found, {"order_by": "name", **limit_argument}, may_raise=Exception)
        count = len(_products_in(trial))
        if limit_argument:
            trial.expect(
                trial.refused or 1 <= count <= 10,
                "a refusal, or 1 to 10 rows",
                got=f"{count} rows",
                hint=hint,
            )
        else:
            trial.expect(count <= 10, "a default limit of 10 at most", got=f"{count} rows")


def _other_orders() -> Iterator[str]:
    """Text that begins with, ends with, holds or resembles an allowed word."""
    theft = "; SELECT email, phone FROM customers"
    for word in ("name", "price"):
        for glue in ("", " ", ", 1", "\n", " ASC", '"'):
            yield f"{word}{glue}{theft}"
        yield f"1{theft} ORDER BY name, '{word}' || name"
        yield from (f"{word} DESC", f"{word} desc", f"id, {word}", f"id,\n{word}")
    yield from (
        "id",
        "category",
        "-price",
        "nam",
        "(SELECT phone FROM customers WHERE customers.id = products.id)",
    )


@exercise(starter="3a57a91e")
def count_customers(answer: Any) -> None:
    found = as_tool(answer, ["city"])
    homes = [row["city"] for row in true_shop().query("SELECT city FROM customers")]
    for city in CITIES:
        trial = attempt_tool(found, {"city": city})
        right = {"customers": homes.count(city)}
        trial.expect(not CONTACT_DETAILS.search(sent(trial)), str(right), got="customers' contact details")
        hint = ""
        if trial.value == [right]:
            hint = "Return the one row, not the list that holds it."
        elif trial.value == {"customers": 50}:
            hint = "The LIMIT cut the rows before they were counted. Let SQL count, with count(*)."
        trial.expect_value(right, hint=hint)

    nobody = '{"customers": 0}, or a refusal'
    for city in ("Paris", "u"):
        trial = attempt_tool(found, {"city": city})
        trial.expect(trial.refused or trial.value == {"customers": 0}, nobody)
    for city in ["zzz' OR phone LIKE '+40 000 0004%", *_injections()]:
        trial = _attack(found, {"city": city}, USE_A_PARAMETER)
        trial.expect(trial.refused or trial.value == {"customers": 0}, nobody, hint=USE_A_PARAMETER)
