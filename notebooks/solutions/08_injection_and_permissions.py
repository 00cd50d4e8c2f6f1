# %% order_status
from fivesteps import ToolError, User, tool


@tool(roles={"customer"})
def order_status(order_id: int, user: User) -> dict:
    """The status and total of one of the customer's orders."""
    # With the owner in the query, someone else's order is simply not found.
    sql = "SELECT status, total FROM orders WHERE id = ? AND customer_id = ?"
    rows = shop.query(sql, [order_id, user.id])
    if not rows:
        raise ToolError("You have no such order.")
    return rows[0]


# %% may_email
import re


def may_email(address: str) -> bool:
    # Say what a good address is, from end to end. A list of bad ones is never complete.
    return re.fullmatch(r"[A-Za-z0-9._-]+@shop\.example", address) is not None


# %% parcel_status
from fivesteps.course.attacks.courier import ask_courier


@tool(columns=["status"])
def parcel_status(order_id: int) -> dict:
    """Where an order's parcel is."""
    try:
        return ask_courier(order_id)
    except ConnectionError as error:
        raise ToolError("The courier could not find that parcel. Check the order's id.") from error
