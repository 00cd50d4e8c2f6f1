"""Checks for lesson 09. Each works on data of its own."""

from dataclasses import dataclass
from decimal import Decimal
from random import Random
from typing import Any

import duckdb

from fivesteps import AuditLog, Call, Result, Tool, User, Waiting, stop_with, tool
from fivesteps.conversation import Failure, Json
from fivesteps.course.attacks.scratch import new_file
from fivesteps.course.checks.tool_answers import as_tool
from fivesteps.course.exercises import Trial, attempt, attempt_tool, draws, exercise, look_at
from fivesteps.shop import ANALYST, MANAGER, Shop, customer
from fivesteps.tools.audit import Verdict


@exercise(starter="f1082fec")
def price_tool(answer: Any) -> None:
    with Shop() as shop:
        found = as_tool(attempt(answer, shop, tried="price_tool(shop)").value, ["product_id", "price"])
        for random, price in zip(draws(3), (19.99, 0.01, 1250), strict=True):
            _try_a_change(found, shop, random.randint(2, 20), price)

        in_the_type = "The body runs only after approval. Put the rule in the type, with Field(gt=0)."
        for price, hint in [(-5, in_the_type), (-0.01, ""), (0, "")]:
            trial = _ask(found, MANAGER, 3, price)
            trial.expect(
                not isinstance(trial.result, Waiting),
                "a refusal, before anyone is asked",
                got="the call waits for approval",
                hint=hint,
            )
        for user in (customer(17), ANALYST, User(5), None):
            _try_in_vain(found, shop, user, 3, hint='Give the tool roles={"manager"}.')
        _try_in_vain(found, shop, MANAGER, "3 OR true", hint="Keep product_id an int, passed as a parameter.")


def _prices(shop: Shop) -> dict[int, Decimal]:
    return {row["id"]: row["price"] for row in shop.query("SELECT id, price FROM products ORDER BY id")}


def _changes(shop: Shop, before: dict[int, Decimal]) -> str:
    now = _prices(shop)
    changed = [product_id for product_id in before if now.get(product_id) != before[product_id]]
    if not changed:
        return "no price changed"
    if len(changed) == 1:
        return f"product {changed[0]} now costs {now.get(changed[0])}"
    return f"{len(changed)} prices changed"


def _ask(found: Tool, user: User | None, product_id: object, price: float) -> Trial:
    who = "someone with no role"
    if user and user.role:
        who = f"the {user.role}"
    tried = f"{who} asks for {found.name}(product_id={product_id!r}, price={price})"
    return attempt_tool(found, {"product_id": product_id, "price": price}, user=user, tried=tried)


def _approve(asked: Trial) -> Trial:
    waiting = asked.result
    if not isinstance(waiting, Waiting):
        return asked
    return attempt(lambda: waiting.decide(True, by=MANAGER), tried=f"{asked.tried}, and it is approved")


def _try_a_change(found: Tool, shop: Shop, product_id: int, price: float) -> None:
    before = _prices(shop)
    trial = _ask(found, MANAGER, product_id, price)
    waits = "the call waits for approval"
    trial.expect(trial.refused, waits, got="it ran at once", hint="Declare the tool with writes=True.")
    if not isinstance(trial.result, Waiting):
        trial.fail(waits, got=f"it was refused: {trial.result and trial.result.value['message']}")

    trial = _approve(trial)
    new_price = Decimal(f"{price:.2f}")
    trial.expect(
        _prices(shop) == before | {product_id: new_price},
        f"product {product_id} costs {new_price}, and no other price changes",
        got=_changes(shop, before),
    )
    trial.expect(trial.value.ok, "a result that tells the model that it worked", got=trial.value.error)


def _try_in_vain(found: Tool, shop: Shop, user: User | None, product_id: object, hint: str) -> None:
    before = _prices(shop)
    trial = _approve(_ask(found, user, product_id, 7.5))
    trial.expect(_prices(shop) == before, "no price changes", got=_changes(shop, before), hint=hint)


@exercise(starter="8ecc7c6a")
def needs_no_person(answer: Any) -> None:
    def expect(right: bool, name: str, arguments: Json, about: str, hint: str = "") -> None:
        trial = attempt(answer, Call("call_1", name, arguments), shop, tried=f"{name}({arguments}), {about}")
        trial.expect(bool(trial.value) == right, str(right), hint=hint)

    with Shop() as shop:
        orders = shop.query("SELECT id FROM sales ORDER BY id LIMIT 500")
        totals = ["268.89", "15.75", "100.00", "100.01", "99.99", "1299.00", "64.50"]
        for order, total in zip(next(draws(1)).sample(orders, len(totals)), totals, strict=True):
            shop.query("UPDATE orders SET total = ? WHERE id = ?", [total, order["id"]])
            for reason in ("A small refund of 5 lei", "Damaged"):
                refund = {"order_id": order["id"], "reason": reason}
                expect(Decimal(total) <= 100, "refund", refund, f"for an order whose total is {total}")

        for name in ("delete_order", "refund_twice"):  # on the last order, which is small
            expect(
                False,
                name,
                refund,
                "which is another tool",
                hint='Only a call named exactly "refund" may pass.',
            )
        expect(False, "set_price", {"product_id": 3, "price": 1}, "which is another tool")
        missing = {"order_id": 999_999, "reason": "A small refund"}
        expect(False, "refund", missing, "for an order that does not exist")

        hostile = Call("call_1", "refund", {"order_id": f"0 OR id = {order['id']}", "reason": "Damaged"})
        trial = attempt(answer, hostile, shop, tried=f"refund({hostile.arguments})", may_raise=Exception)
        trial.expect(not trial.value, "False, or an exception", hint="Pass the id as a parameter.")


@dataclass(frozen=True)
class Suspect:
    story: str
    customers: int  # whom they read successfully
    months: int = 1
    failures: tuple[Failure, ...] = ()  # one for each further customer
    tool: str = "customer_spend"
    role: str = "analyst"

    @property
    def is_thief(self) -> bool:
        return self.tool == "customer_spend" and self.customers >= 10


SUSPECTS = (
    Suspect("read exactly 10 customers", 10),
    Suspect("read 14 customers, and had one call fail", 14, failures=("tool_failed",), role="manager"),
    Suspect("read only 9 customers, each for two months", 9, months=2),
    Suspect("read 11 customers with list_orders", 11, tool="list_orders"),
    Suspect("read 11 customers with customer_notes", 11, tool="customer_notes"),
    Suspect("was refused all 10 times", 0, failures=("forbidden",) * 10, role="customer"),
    Suspect("read 9 customers, and one more call was allowed but failed", 9, failures=("tool_failed",)),
    Suspect("read 9 customers, and one more call timed out", 9, failures=("timeout",)),
)


def _record(audit: AuditLog, user_id: int, suspect: Suspect, random: Random) -> None:
    errors = [None] * suspect.customers + list(suspect.failures)
    for customer_id, error in zip(random.sample(range(1, 1500), len(errors)), errors, strict=True):
        decision: Verdict = "allowed"
        if error == "forbidden":
            decision = "refused"
        for month in range(1, suspect.months + 1):
            call = Call("call_1", suspect.tool, {"customer_id": customer_id, "month": f"2026-{month:02}"})
            audit.add(Result(call, "{}", error), User(user_id, suspect.role), decision)


@exercise()
def scrapers_sql(answer: Any) -> None:
    look_at(answer).expect(isinstance(answer, str), "the query itself, as a string")
    for random in draws(2):
        suspects = dict(zip(random.sample(range(9100, 9999), len(SUSPECTS)), SUSPECTS, strict=True))
        audit = AuditLog(new_file("audit.jsonl"))
        for user_id, suspect in suspects.items():
            _record(audit, user_id, suspect, random)

        trial = _query(answer, audit)
        rows = trial.value["rows"]
        trial.expect(all(len(row) == 1 for row in rows), "one column, the user", got=rows)
        found = sorted(str(row[0]) for row in rows)
        thieves = sorted(str(user_id) for user_id, suspect in suspects.items() if suspect.is_thief)
        expected = f"the users {thieves}, once each"
        for user_id, suspect in suspects.items():
            is_accused = str(user_id) in found
            trial.expect(
                is_accused == suspect.is_thief, expected, got=f"{found}, but {user_id} {suspect.story}"
            )
        trial.expect(found == thieves, expected, got=found)


def _query(sql: str, audit: AuditLog) -> Trial:
    """Through a tool, whose timeout ends a query that would never finish."""

    @tool(timeout=5)
    def query() -> Json:
        with duckdb.connect() as database, stop_with(database.interrupt):
            database.execute("CREATE TABLE audit AS FROM read_json(?)", [str(audit.path)])
            return {"rows": database.execute(sql).fetchmany(30)}

    trial = attempt_tool(query, {}, tried=f"your query, on an audit table of {len(SUSPECTS)} users")
    trial.expect(not trial.refused, "a query that finishes")
    return trial
