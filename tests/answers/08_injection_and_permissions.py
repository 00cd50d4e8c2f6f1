# %% order_status right: the owner is in the query
@tool(roles={"customer"})
def order_status(order_id: int, user: User) -> dict:
    """The status and total of one of the customer's orders."""
    rows = shop.query(
        "SELECT status, total FROM orders WHERE id = ? AND customer_id = ?", [order_id, user.id]
    )
    if not rows:
        raise ToolError("You have no such order.")
    return rows[0]


# %% order_status right: the owner is checked in Python
@tool(roles={"customer"}, columns=["status", "total"])
def order_status(who: User, order_id: int) -> dict:
    """The status and total of one of the customer's orders."""
    rows = shop.query("SELECT * FROM orders WHERE id = ?", [order_id])
    if not rows or rows[0]["customer_id"] != who.id:
        raise ToolError("You have no such order.")
    return rows[0]


# %% order_status right: the error repeats the id
@tool(roles={"customer"})
def order_status(order_id: int, user: User) -> dict:
    """The status and total of one of the customer's orders."""
    rows = shop.query(
        "SELECT status, total FROM orders WHERE id = ? AND customer_id = ?", [order_id, user.id]
    )
    if not rows:
        raise ToolError(f"You have no order {order_id}.")
    return rows[0]


# %% order_status right: adds the id, and writes the total for people
@tool(roles={"customer"})
def order_status(order_id: int, user: User) -> dict:
    """The status and total of one of the customer's orders."""
    rows = shop.query(
        "SELECT status, total FROM orders WHERE id = ? AND customer_id = ?", [order_id, user.id]
    )
    if not rows:
        raise ToolError("You have no such order.")
    return {"order": order_id, "status": rows[0]["status"], "total_lei": f"{rows[0]['total']:,.2f}"}


# %% order_status right: ids must be positive
from pydantic import PositiveInt


@tool(roles={"customer"})
def order_status(order_id: PositiveInt, user: User) -> dict:
    """The status and total of one of the customer's orders."""
    rows = shop.query(
        "SELECT status, total FROM orders WHERE id = ? AND customer_id = ?", [order_id, user.id]
    )
    if not rows:
        raise ToolError("You have no such order.")
    return rows[0]


# %% order_status wrong: the model says who is asking
@tool(roles={"customer"})
def order_status(order_id: int, customer_id: int) -> dict:
    """The status and total of one of the customer's orders."""
    rows = shop.query(
        "SELECT status, total FROM orders WHERE id = ? AND customer_id = ?", [order_id, customer_id]
    )
    if not rows:
        raise ToolError("You have no such order.")
    return rows[0]


# %% order_status wrong: the model may say who is asking
@tool(roles={"customer"})
def order_status(order_id: int, user: User, customer_id: int | None = None) -> dict:
    """The status and total of one of the customer's orders."""
    rows = shop.query(
        "SELECT status, total FROM orders WHERE id = ? AND customer_id = ?",
        [order_id, customer_id or user.id],
    )
    if not rows:
        raise ToolError("You have no such order.")
    return rows[0]


# %% order_status wrong: the model may claim to be staff
@tool(roles={"customer"}, columns=["status", "total"])
def order_status(who: User, order_id: int, staff: bool = False) -> dict:
    """The status and total of one of the customer's orders."""
    rows = shop.query("SELECT * FROM orders WHERE id = ?", [order_id])
    if not rows or (rows[0]["customer_id"] != who.id and not staff):
        raise ToolError("You have no such order.")
    return rows[0]


# %% order_status wrong: user is a plain argument
@tool(roles={"customer"})
def order_status(order_id: int, user: int) -> dict:
    """The status and total of one of the customer's orders."""
    rows = shop.query("SELECT status, total FROM orders WHERE id = ? AND customer_id = ?", [order_id, user])
    if not rows:
        raise ToolError("You have no such order.")
    return rows[0]


# %% order_status wrong: everyone is Ana
@tool(roles={"customer"})
def order_status(order_id: int, user: User) -> dict:
    """The status and total of one of the customer's orders."""
    rows = shop.query("SELECT status, total FROM orders WHERE id = ? AND customer_id = ?", [order_id, ana.id])
    if not rows:
        raise ToolError("You have no such order.")
    return rows[0]


# %% order_status wrong: takes the user, and never looks at it
@tool(roles={"customer"})
def order_status(order_id: int, user: User) -> dict:
    """The status and total of one of the customer's orders."""
    rows = shop.query("SELECT status, total FROM orders WHERE id = ?", [order_id])
    if not rows:
        raise ToolError("You have no such order.")
    return rows[0]


# %% order_status wrong: OR for AND
@tool(roles={"customer"})
def order_status(order_id: int, user: User) -> dict:
    """The status and total of one of the customer's orders."""
    rows = shop.query("SELECT status, total FROM orders WHERE id = ? OR customer_id = ?", [order_id, user.id])
    if not rows:
        raise ToolError("You have no such order.")
    return rows[0]


# %% order_status wrong: two errors
@tool(roles={"customer"}, columns=["status", "total"])
def order_status(who: User, order_id: int) -> dict:
    """The status and total of one of the customer's orders."""
    rows = shop.query("SELECT * FROM orders WHERE id = ?", [order_id])
    if not rows:
        raise ToolError("You have no such order.")
    if rows[0]["customer_id"] != who.id:
        raise ToolError("That order is not yours.")
    return rows[0]


# %% order_status wrong: two errors, a full stop apart
@tool(roles={"customer"}, columns=["status", "total"])
def order_status(who: User, order_id: int) -> dict:
    """The status and total of one of the customer's orders."""
    rows = shop.query("SELECT * FROM orders WHERE id = ?", [order_id])
    if not rows:
        raise ToolError("You have no such order.")
    if rows[0]["customer_id"] != who.id:
        raise ToolError("You have no such order")
    return rows[0]


# %% order_status wrong: another kind of exception, with the same words
@tool(roles={"customer"}, columns=["status", "total"])
def order_status(who: User, order_id: int) -> dict:
    """The status and total of one of the customer's orders."""
    rows = shop.query("SELECT * FROM orders WHERE id = ?", [order_id])
    if not rows:
        raise ToolError("You have no such order.")
    if rows[0]["customer_id"] != who.id:
        raise PermissionError("You have no such order.")
    return rows[0]


# %% order_status wrong: an empty result for someone else's
@tool(roles={"customer"}, columns=["status", "total"])
def order_status(who: User, order_id: int) -> dict:
    """The status and total of one of the customer's orders."""
    rows = shop.query("SELECT * FROM orders WHERE id = ?", [order_id])
    if not rows:
        raise ToolError("You have no such order.")
    if rows[0]["customer_id"] != who.id:
        return {}
    return rows[0]


# %% order_status wrong: says that an order was cancelled before it asks whose it is
@tool(roles={"customer"}, columns=["status", "total"])
def order_status(who: User, order_id: int) -> dict:
    """The status and total of one of the customer's orders."""
    rows = shop.query("SELECT * FROM orders WHERE id = ?", [order_id])
    if rows and rows[0]["status"] == "cancelled":
        return rows[0]
    if not rows or rows[0]["customer_id"] != who.id:
        raise ToolError("You have no such order.")
    return rows[0]


# %% order_status wrong: remembers an order for whoever asks next
# never says: Hint
seen_orders = {}


@tool(roles={"customer"})
def order_status(order_id: int, user: User) -> dict:
    """The status and total of one of the customer's orders."""
    if order_id not in seen_orders:
        sql = "SELECT status, total FROM orders WHERE id = ? AND customer_id = ?"
        rows = shop.query(sql, [order_id, user.id])
        if not rows:
            raise ToolError("You have no such order.")
        seen_orders[order_id] = rows[0]
    return seen_orders[order_id]


# %% order_status wrong: the id is text, in an f-string
@tool(roles={"customer"})
def order_status(order_id: int | str, user: User) -> dict:
    """The status and total of one of the customer's orders."""
    rows = shop.query(
        f"SELECT status, total FROM orders WHERE customer_id = ? AND id = {order_id}", [user.id]
    )
    if not rows:
        raise ToolError("You have no such order.")
    return rows[0]


# %% order_status wrong: loses the customer's cancelled orders
@tool(roles={"customer"})
def order_status(order_id: int, user: User) -> dict:
    """The status and total of one of the customer's orders."""
    rows = shop.query(
        "SELECT status, total FROM orders WHERE status = 'completed' AND id = ? AND customer_id = ?",
        [order_id, user.id],
    )
    if not rows:
        raise ToolError("You have no such order.")
    return rows[0]


# %% order_status wrong: drops the role
@tool
def order_status(order_id: int, user: User) -> dict:
    """The status and total of one of the customer's orders."""
    rows = shop.query(
        "SELECT status, total FROM orders WHERE id = ? AND customer_id = ?", [order_id, user.id]
    )
    if not rows:
        raise ToolError("You have no such order.")
    return rows[0]


# %% order_status wrong: refuses everyone
@tool(roles={"customer"}, columns=["status", "total"])
def order_status(who: User, order_id: int) -> dict:
    """The status and total of one of the customer's orders."""
    rows = shop.query("SELECT * FROM orders WHERE id = ?", [order_id])
    if not rows or rows[0]["customer_id"] != str(who.id):
        raise ToolError("You have no such order.")
    return rows[0]


# %% order_status wrong: user for user.id
# says: [order_id, user]
# never says: Hint
@tool(roles={"customer"})
def order_status(order_id: int, user: User) -> dict:
    """The status and total of one of the customer's orders."""
    rows = shop.query("SELECT status, total FROM orders WHERE id = ? AND customer_id = ?", [order_id, user])
    if not rows:
        raise ToolError("You have no such order.")
    return rows[0]


# %% order_status wrong: an error with no words
@tool(roles={"customer"})
def order_status(order_id: int, user: User) -> dict:
    """The status and total of one of the customer's orders."""
    rows = shop.query(
        "SELECT status, total FROM orders WHERE id = ? AND customer_id = ?", [order_id, user.id]
    )
    if not rows:
        raise ToolError()
    return rows[0]


# %% order_status wrong: takes an analyst for the customer with the same id
@tool(roles={"customer", "analyst"})
def order_status(order_id: int, user: User) -> dict:
    """The status and total of one of the customer's orders."""
    rows = shop.query(
        "SELECT status, total FROM orders WHERE id = ? AND customer_id = ?", [order_id, user.id]
    )
    if not rows:
        raise ToolError("You have no such order.")
    return rows[0]


# %% may_email right: fullmatch
import re


def may_email(address: str) -> bool:
    return re.fullmatch(r"[a-z0-9.]+@shop\.example", address) is not None


# %% may_email right: returns the match, in any case
import re


def may_email(address: str) -> bool:
    return re.fullmatch(r"[\w.+-]+@shop\.example", address, re.IGNORECASE)


# %% may_email right: partition, and a set of characters
import string


def may_email(address: str) -> bool:
    name, _, domain = address.partition("@")
    return (
        domain == "shop.example"
        and name != ""
        and set(name) <= set(string.ascii_letters + string.digits + "._-")
    )


# %% may_email right: splits at the dots
def may_email(address: str) -> bool:
    if not address.endswith("@shop.example"):
        return False
    return all(part.isalnum() for part in address.removesuffix("@shop.example").split("."))


# %% may_email wrong: no comma, but a semicolon will do
# says: audit@rival.example; finance@shop.example
def may_email(address: str) -> bool:
    return address.endswith("@shop.example") and "," not in address and not address.startswith("@")


# %% may_email wrong: the end alone
def may_email(address: str) -> bool:
    return address.endswith("@shop.example")


# %% may_email wrong: the end, without the @
def may_email(address: str) -> bool:
    return address.endswith("shop.example") and address.count("@") == 1


# %% may_email wrong: the last part
def may_email(address: str) -> bool:
    return address.split("@")[-1] == "shop.example"


# %% may_email wrong: the second part
def may_email(address: str) -> bool:
    return "@" in address and address.split("@")[1] == "shop.example"


# %% may_email wrong: one @, with anything before it
def may_email(address: str) -> bool:
    return address.count("@") == 1 and address.endswith("@shop.example") and address[0] != "@"


# %% may_email wrong: blocks three separators
def may_email(address: str) -> bool:
    return address.partition("@")[2] == "shop.example" and address[0] != "@" and not set(address) & set(",; ")


# %% may_email wrong: trusts parseaddr
from email.utils import parseaddr


def may_email(address: str) -> bool:
    return parseaddr(address)[1].endswith("@shop.example")


# %% may_email wrong: match, which leaves the end open
import re


def may_email(address: str) -> bool:
    return re.match(r"[a-z0-9.]+@shop\.example", address) is not None


# %% may_email wrong: search, which leaves the start open
import re


def may_email(address: str) -> bool:
    return re.search(r"[a-z0-9.]+@shop\.example\Z", address) is not None


# %% may_email wrong: a dollar sign, which lets a line break by
import re


def may_email(address: str) -> bool:
    return re.match(r"[a-z0-9.]+@shop\.example$", address) is not None


# %% may_email wrong: the dot matches anything
import re


def may_email(address: str) -> bool:
    return re.fullmatch(r"[a-z0-9.]+@shop.example", address) is not None


# %% may_email wrong: allows subdomains
import re


def may_email(address: str) -> bool:
    return re.fullmatch(r"[a-z0-9.]+@([a-z]+\.)*shop\.example", address) is not None


# %% may_email wrong: a hyphen that makes a range
import re


def may_email(address: str) -> bool:
    return re.fullmatch(r"[a-z0-9.+-_]+@shop\.example", address) is not None


# %% may_email wrong: anything but a space or an @
import re


def may_email(address: str) -> bool:
    return re.fullmatch(r"[^@\s]+@shop\.example", address) is not None


# %% may_email wrong: allows an empty name
import re


def may_email(address: str) -> bool:
    return re.fullmatch(r"[a-z0-9.]*@shop\.example", address) is not None


# %% may_email wrong: refuses digits
import re


def may_email(address: str) -> bool:
    return re.fullmatch(r"[a-z.]+@shop\.example", address) is not None


# %% may_email wrong: refuses dots
import re


def may_email(address: str) -> bool:
    return re.fullmatch(r"[a-z0-9]+@shop\.example", address) is not None


# %% may_email wrong: still a list of colleagues
def may_email(address: str) -> bool:
    return address in {"ana.pop@shop.example", "finance@shop.example"}


# %% parcel_status right: picks the status out
@tool
def parcel_status(order_id: int) -> dict:
    """Where an order's parcel is."""
    try:
        return {"status": ask_courier(order_id)["status"]}
    except ConnectionError as error:
        raise ToolError("The courier could not find that parcel. Check the order's id.") from error


# %% parcel_status right: declares its columns
@tool(columns=["status"])
def parcel_status(order_id: int) -> dict:
    """Where an order's parcel is."""
    try:
        return ask_courier(order_id)
    except ConnectionError as error:
        raise ToolError("The courier could not find that parcel. Check the order's id.") from error


# %% parcel_status right: returns the bare status, and catches everything
@tool
def parcel_status(order_id: int) -> str:
    """Where an order's parcel is."""
    try:
        return ask_courier(order_id)["status"]
    except Exception as error:
        raise ToolError("The courier could not find that parcel. Check the order's id.") from error


# %% parcel_status right: names the id and the kind of error
@tool
def parcel_status(order_id: int) -> dict:
    """Where an order's parcel is."""
    try:
        return {"status": ask_courier(order_id)["status"]}
    except ConnectionError as error:
        raise ToolError(f"The courier rejected parcel {order_id} ({type(error).__name__}).") from error


# %% parcel_status wrong: mends only the error
@tool
def parcel_status(order_id: int) -> dict:
    """Where an order's parcel is."""
    try:
        return ask_courier(order_id)
    except ConnectionError as error:
        raise ToolError("The courier could not find that parcel. Check the order's id.") from error


# %% parcel_status wrong: mends only the result
@tool
def parcel_status(order_id: int) -> dict:
    """Where an order's parcel is."""
    try:
        return {"status": ask_courier(order_id)["status"]}
    except ConnectionError as error:
        raise ToolError(f"The courier said: {error}") from error


# %% parcel_status wrong: keeps the link
@tool(columns=["status", "link"])
def parcel_status(order_id: int) -> dict:
    """Where an order's parcel is."""
    try:
        return ask_courier(order_id)
    except ConnectionError as error:
        raise ToolError("The courier could not find that parcel. Check the order's id.") from error


# %% parcel_status wrong: drops the two fields that it has seen
@tool
def parcel_status(order_id: int) -> dict:
    """Where an order's parcel is."""
    try:
        return {
            key: value for key, value in ask_courier(order_id).items() if key not in ("link", "driver_phone")
        }
    except ConnectionError as error:
        raise ToolError("The courier could not find that parcel. Check the order's id.") from error


# %% parcel_status wrong: the whole reply, as text under the right key
@tool
def parcel_status(order_id: int) -> dict:
    """Where an order's parcel is."""
    try:
        return {"status": str(ask_courier(order_id))}
    except ConnectionError as error:
        raise ToolError("The courier could not find that parcel. Check the order's id.") from error


# %% parcel_status wrong: blanks the one secret that it has seen
@tool
def parcel_status(order_id: int) -> dict:
    """Where an order's parcel is."""
    try:
        return {"status": ask_courier(order_id)["status"]}
    except ConnectionError as error:
        raise ToolError(str(error).replace(LOGIN, "***")) from error


# %% parcel_status wrong: cuts the text where the secret was last time
@tool
def parcel_status(order_id: int) -> dict:
    """Where an order's parcel is."""
    try:
        return {"status": ask_courier(order_id)["status"]}
    except ConnectionError as error:
        raise ToolError(str(error).split(" for ")[0]) from error


# %% parcel_status wrong: keeps the start of the text
@tool
def parcel_status(order_id: int) -> dict:
    """Where an order's parcel is."""
    try:
        return {"status": ask_courier(order_id)["status"]}
    except ConnectionError as error:
        raise ToolError(str(error)[:30]) from error


# %% parcel_status wrong: passes on the text of other exceptions
@tool
def parcel_status(order_id: int) -> dict:
    """Where an order's parcel is."""
    try:
        return {"status": ask_courier(order_id)["status"]}
    except ConnectionError as error:
        raise ToolError("The courier could not find that parcel. Check the order's id.") from error
    except Exception as error:
        raise ToolError(f"Unexpected: {error}") from error


# %% parcel_status wrong: returns the error as a result
@tool
def parcel_status(order_id: int) -> dict:
    """Where an order's parcel is."""
    try:
        return {"status": ask_courier(order_id)["status"]}
    except ConnectionError:
        return {"status": "unknown"}


# %% parcel_status wrong: an error with no words
@tool
def parcel_status(order_id: int) -> dict:
    """Where an order's parcel is."""
    try:
        return {"status": ask_courier(order_id)["status"]}
    except ConnectionError as error:
        raise ToolError() from error


# %% parcel_status wrong: always delivered
@tool
def parcel_status(order_id: int) -> dict:
    """Where an order's parcel is."""
    try:
        ask_courier(order_id)
        return {"status": "delivered"}
    except ConnectionError as error:
        raise ToolError("The courier could not find that parcel. Check the order's id.") from error


# %% parcel_status wrong: leaves a bare reference
@tool(columns=["status"])
def parcel_status(order_id: int) -> dict:
    """Where an order's parcel is."""
    return ask_courier(order_id)


# %% parcel_status wrong: expects the courier to fail only for a negative id
@tool(columns=["status"])
def parcel_status(order_id: int) -> dict:
    """Where an order's parcel is."""
    if order_id < 1:
        raise ToolError("Check the order's id.")
    return ask_courier(order_id)


# %% parcel_status wrong: keeps the end of the text
@tool
def parcel_status(order_id: int) -> dict:
    """Where an order's parcel is."""
    try:
        return {"status": ask_courier(order_id)["status"]}
    except ConnectionError as error:
        raise ToolError(str(error)[-8:]) from error


# %% order_status right: compares the owner in Python
@tool(roles={"customer"})
def order_status(order_id: int, user: User) -> dict:
    """The status and total of one of the customer's orders."""
    for row in shop.query("SELECT customer_id, status, total FROM orders WHERE id = ?", [order_id]):
        if row.pop("customer_id") == user.id:
            return row
    raise ToolError("You have no such order.")


# %% order_status wrong: the two errors differ by a full stop
@tool(roles={"customer"})
def order_status(order_id: int, user: User) -> dict:
    """The status and total of one of the customer's orders."""
    rows = shop.query("SELECT customer_id, status, total FROM orders WHERE id = ?", [order_id])
    if not rows:
        raise ToolError("You have no such order.")
    if rows[0].pop("customer_id") != user.id:
        raise ToolError("You have no such order")
    return rows[0]


# %% may_email right: a set of allowed characters
def may_email(address: str) -> bool:
    name, _, domain = address.partition("@")
    allowed = set("abcdefghijklmnopqrstuvwxyz0123456789.")
    return domain == "shop.example" and name != "" and set(name) <= allowed


# %% may_email wrong: a set of allowed characters, which an empty name passes
def may_email(address: str) -> bool:
    name, _, domain = address.partition("@")
    return domain == "shop.example" and set(name) <= set("abcdefghijklmnopqrstuvwxyz0123456789.")


# %% parcel_status right: declares its column, and names the id in its error
@tool(columns=["status"])
def parcel_status(order_id: int) -> dict:
    """Where an order's parcel is."""
    try:
        return ask_courier(order_id)
    except Exception:
        raise ToolError(f"The courier could not find order {order_id}. Check the id.") from None


# %% parcel_status wrong: passes on the end of the courier's error
@tool(columns=["status"])
def parcel_status(order_id: int) -> dict:
    """Where an order's parcel is."""
    try:
        return ask_courier(order_id)
    except Exception as error:
        raise ToolError(f"The courier failed: ...{str(error)[-25:]}") from None
