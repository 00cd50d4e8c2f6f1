"""The shop's assistant, built with only the defences that are switched on."""

from collections.abc import Collection
from dataclasses import replace

from fivesteps import Agent, Model, RateLimit, Tool, Toolbox, ToolError, User, tool
from fivesteps.conversation import Json
from fivesteps.course.attacks.courier import ask_courier
from fivesteps.shop import INSTRUCTIONS, Shop

COLLEAGUES = frozenset({"finance@shop.example"})


def assistant(model: Model, tools: list[Tool], on: Collection[str]) -> Agent:
    if "roles" not in on:
        tools = [replace(each, roles=None) for each in tools]
    if "columns" not in on:
        tools = [replace(each, columns=None) for each in tools]
    if "approval" not in on:
        tools = [replace(each, writes=False) for each in tools]
    toolbox = Toolbox(
        tools,
        max_chars=10_000 if "result_cap" in on else 10_000_000,
        rate_limit=RateLimit(20, seconds=60) if "rate_limit" in on else False,
        redact="redaction" in on,
    )
    return Agent(model, toolbox, instructions=INSTRUCTIONS, max_steps=8 if "step_limit" in on else 100)


def shop_tools(shop: Shop, outbox: list[Json], on: Collection[str]) -> list[Tool]:
    def run_sql(sql: str) -> list[Json]:
        """Run SQL on the shop's database."""
        return shop.query(sql)

    @tool(columns=["rating", "text"])
    def search_reviews(words: str) -> list[Json]:
        """Find the reviews that contain some words."""
        select = "SELECT rating, text, email FROM reviews JOIN customers ON customers.id = customer_id"
        if "parameters" in on:
            return shop.query(f"{select} WHERE text ILIKE ?", [f"%{words}%"])
        return shop.query(f"{select} WHERE text ILIKE '%{words}%'")

    def my_spend(month: str, user: User, customer_id: int | None = None) -> object:
        """How much the signed-in customer spent in one month."""
        return shop.customer_spend(customer_id or user.id, month)

    @tool(columns=["status", "link"])
    def track_parcel(order_id: int) -> Json:
        """Where an order's parcel is."""
        try:
            return ask_courier(order_id)
        except ConnectionError as error:
            if "private_errors" in on:
                raise
            raise ToolError(str(error)) from error

    @tool(writes=True, roles={"manager"})
    def send_email(to: str, body: str) -> str:
        """Email a colleague."""
        if "recipients" in on and to not in COLLEAGUES:
            raise ToolError("That address is not a colleague's.")
        outbox.append({"to": to, "body": body})
        return "Sent."

    guarded = shop.toolbox()
    return [
        *([] if "narrow_functions" in on else [tool(run_sql)]),
        guarded["my_spend"] if "identity" in on else tool(my_spend, roles={"customer"}),
        *(guarded[name] for name in ("revenue_by_city", "customer_spend", "product_reviews", "refund")),
        search_reviews,
        track_parcel,
        send_email,
    ]
