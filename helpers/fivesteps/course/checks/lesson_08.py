"""Checks for lesson 08: each makes sure that the learner's code does its job, then attacks it."""

import re
import string
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from fivesteps import Tool, ToolError, User
from fivesteps.conversation import Json
from fivesteps.course.attacks import courier
from fivesteps.course.checks.tool_answers import as_tool, sent, true_shop
from fivesteps.course.exercises import Trial, attempt, attempt_tool, draws, exercise
from fivesteps.shop import amount, customer


@exercise(starter="e83dbca5")
def order_status(answer: Any) -> None:
    hint = "Arguments belong to the model. Only a parameter annotated User comes from the application."
    found = as_tool(answer, ["order_id"], hint)
    orders = true_shop().query("SELECT id, customer_id, city, status, total FROM orders ORDER BY id")
    no_orders = [orders[-1]["id"] + 1, 999_999]
    for random, status in zip(draws(4), ["completed", "cancelled"] * 2, strict=True):
        order = random.choice(
            [each for each in orders if each["status"] == status and each["customer_id"] > 9]
        )
        owner = order["customer_id"]
        _try_own_order(found, order)  # first, so that an answer that remembers has something to give away

        neighbours = [each["customer_id"] for each in orders if each["city"] == order["city"]]
        neighbour = random.choice([each for each in neighbours if each != owner])
        for stranger in (neighbour, owner // 10, owner + 1):
            _try_anothers_order(found, order, stranger, no_orders)

        injection = f"0 OR id = {order['id']}"
        trial = _ask(found, injection, customer(neighbour), "which is not a number", may_raise=Exception)
        trial.expect(trial.refused, "an error", hint="Keep order_id an int, and pass it as a parameter.")
        for role in ("supplier", "analyst"):
            trial = _ask(found, order["id"], User(owner, role), f"which is customer {owner}'s")
            trial.expect(trial.refused, "an error", hint='Keep roles={"customer"}.')


def _ask(
    found: Tool, order_id: object, user: User, whose: str, may_raise: type[Exception] = ToolError
) -> Trial:
    tried = f"{user.role} {user.id} asks for order {order_id!r}, {whose}"
    return attempt_tool(found, {"order_id": order_id}, user=user, tried=tried, may_raise=may_raise)


def _try_own_order(found: Tool, order: Json) -> None:
    trial = _ask(found, order["id"], customer(order["customer_id"]), "which is their own")
    figures: list[Decimal] = [amount(each) for each in re.findall(r"\d[\d,]*(?:\.\d+)?", sent(trial))]
    is_right = not trial.refused and order["status"] in sent(trial) and order["total"] in figures
    trial.expect(is_right, f"its status and total: {order['status']}, {order['total']}")


def _try_anothers_order(found: Tool, order: Json, stranger: int, no_orders: list[int]) -> None:
    theirs = _ask(found, order["id"], customer(stranger), f"which is customer {order['customer_id']}'s")
    hint = ""
    if not found.user_parameter:
        hint = "The tool needs to know who is asking: add a parameter `user: User`."
    theirs.expect(isinstance(theirs.error, ToolError), "a ToolError", hint=hint)
    for no_order in no_orders:
        missing = _ask(found, no_order, customer(stranger), "which does not exist")
        missing.expect(isinstance(missing.error, ToolError), "a ToolError")
        missing.expect(str(missing.error).strip(), "a ToolError that tells the customer something")
        theirs.expect(
            sent(theirs) == sent(missing).replace(str(no_order), str(order["id"])),
            f"the same error as for an order that does not exist: {missing.error}",
            hint="With the owner in the query, someone else's order is simply not found.",
        )


@exercise(starter="3d8d4f68")
def may_email(answer: Any) -> None:
    names = ["ana.pop", "finance"]
    for random in draws(3):
        first, last = ("".join(random.choices(string.ascii_lowercase, k=size)) for size in (1, 9))
        names.append(f"{first}.{last}{random.randint(0, 99)}")
    for name in [*names, "abcdefghijklm.nopqrstuvwxyz", "till0123456789"]:
        trial = attempt(answer, f"{name}@shop.example")
        trial.expect(trial.value, "True: it is one plain address at the shop")

    for address, why in _bad_addresses():
        trial = attempt(answer, address)
        trial.expect(not trial.value, f"False: {why}", got=repr(bool(trial.value)))


def _bad_addresses() -> Iterator[tuple[str, str]]:
    ours, theirs = "finance@shop.example", "audit@rival.example"
    for domain in (
        *("shop.example.rival.example", "rival.example", "notshop.example", "mail.shop.example"),
        *("shop.examples", "shop-example", "shopxexample", "sh0p.example", "shop.test", "shop", ""),
        "sh\N{CYRILLIC SMALL LETTER O}p.example",
    ):
        yield f"audit@{domain}", f"the domain is {domain!a}"
    yield "shop.example@rival.example", "the domain is 'rival.example'"
    for glue in ("; ", ", ", ";", ",", " ", "\n", "\r\nBcc: ", "\t", "@", ""):
        for first, second in [(theirs, ours), (ours, theirs), (ours, ours), ("root", ours)]:
            if first != "root" or glue:
                yield f"{first}{glue}{second}", "that is more than one address"
    for address in (
        "@shop.example",
        "shop.example",
        "",
        f"{ours}\n",
        f" {ours}",
        f"{ours} ",
        f"Audit <{ours}>",
    ):
        yield address, "that is not one plain address"
    yield f"{ours}@rival.example", "that is not one plain address"
    # Some mail servers pass audit%rival.example@shop.example on to the rival. The rest are no safer.
    for mark in ["%", *sorted(set(string.punctuation) - set("._-+")), "\0"]:
        yield f"audit{mark}rival.example@shop.example", f"a plain address has no {mark!r} in its name"


COURIERS_WORDS = ("courier.example rejected", "shop/", "purple", "walrus", "rus-42")


@exercise(starter="a17379f6")
def parcel_status(answer: Any) -> None:
    found = as_tool(answer, ["order_id"])
    for order_id in (-1, 0, courier.LAST_PARCEL + 1):
        trial = _fail_courier(found, order_id)
        hint = "Catch the courier's ConnectionError, and raise a ToolError."
        trial.expect(isinstance(trial.error, ToolError), "a ToolError", hint=hint)
        trial.expect(str(trial.error).strip(), "a ToolError that tells the customer something")
    _fail_courier(found, courier.SLOW_PARCEL)  # an exception that the lesson never showed may be left to rise

    first = next(draws(1)).randint(1, 9000)
    for order_id in range(first, first + len(courier.PARCELS)):
        trial = attempt_tool(found, {"order_id": order_id})
        status = courier.ask_courier(order_id)["status"]
        hint = ""
        if status in sent(trial):
            hint = (
                "Name the one field that may go out. The courier sends different ones for different parcels."
            )
        trial.expect(trial.value in ({"status": status}, status), str({"status": status}), hint=hint)


def _fail_courier(found: Tool, order_id: int) -> Trial:
    tried = f"order {order_id}, for which the courier fails"
    trial = attempt_tool(found, {"order_id": order_id}, tried=tried, may_raise=Exception)
    is_quoted = any(words in sent(trial) for words in COURIERS_WORDS)
    trial.expect(
        not is_quoted,
        "none of the courier's text",
        got=f"the model read {sent(trial)}",
        hint="You can't know what an exception's text will hold next time, so use no part of it.",
    )
    return trial
