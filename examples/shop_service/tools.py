"""The assistant's tools. Replace this file with your own."""

import threading
from typing import Annotated, Any

from pydantic import Field

from fivesteps import Tool, ToolError, User, tool
from fivesteps.shop import Shop
from shop_service.books import Books

STAFF = {"clerk", "manager"}


def shop_tools(shop: Shop, books: Books) -> list[Tool]:
    """`shop` is a copy in memory. Refunds go in the books, where any later process finds them."""
    updating = threading.Lock()

    def catch_up_on_refunds() -> None:
        update = "UPDATE orders SET status = 'refunded' WHERE list_contains(?::INTEGER[], id)"
        with updating:
            shop.query(update, [books.refunded_orders()])

    @tool(roles=STAFF, parallel=True)
    def revenue(city: str, month: str) -> Any:
        """Total sales of one city in one month.

        Args:
            city: The city's name.
            month: The month, as YYYY-MM.
        """
        catch_up_on_refunds()
        return shop.revenue(city, month)

    @tool(roles=STAFF, writes=True)
    def refund(order_id: int, reason: Annotated[str, Field(max_length=200)], user: User) -> Any:
        """Refund one order in full.

        Args:
            order_id: The order's id.
            reason: Why, in a few words.
        """
        orders = shop.query("SELECT status, total FROM orders WHERE id::TEXT = ?", [str(order_id)])
        if not orders:
            raise ToolError(f"There is no order {order_id}.")
        if orders[0]["status"] == "cancelled":
            raise ToolError(f"Order {order_id} was cancelled, so there is nothing to refund.")
        if orders[0]["status"] == "refunded" or not books.add_refund(order_id, reason, user):
            raise ToolError(f"Order {order_id} has already been refunded.")
        return {"order_id": order_id, "status": "refunded", "refunded_lei": orders[0]["total"]}

    return [revenue, refund]
