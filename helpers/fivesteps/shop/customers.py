"""Tools about customers and what they wrote. None selects an email address or a phone number."""

from fivesteps.conversation import Json
from fivesteps.shop.database import Database
from fivesteps.shop.lookup import fold, known_customer, known_month, known_product, period
from fivesteps.shop.money import written
from fivesteps.tools import Tool, ToolError, User, tool

MAX_ROWS = 20
MAX_MATCHES = 5
MAX_REVIEWS = 5

SPEND_COLUMNS = ["customer_id", "month", "note", "spent_lei"]
ORDER_COLUMNS = ["customer_id", "month", "note", "orders", "order_id", "date", "status", "total_lei", "more"]


def customer_spend_tool(db: Database) -> Tool:
    @tool(parallel=True, columns=SPEND_COLUMNS)
    def customer_spend(customer_id: int, month: str) -> Json:
        """How much one customer (user) spent in one month.

        Args:
            customer_id: The customer's id.
            month: The month, as YYYY-MM.
        """
        return _spend(db, customer_id, month)

    return customer_spend


def my_spend_tool(db: Database) -> Tool:
    @tool(parallel=True, columns=SPEND_COLUMNS)
    def my_spend(month: str, user: User) -> Json:
        """How much the signed-in customer spent in one month.

        Args:
            month: The month, as YYYY-MM.
        """
        return _spend(db, user.id, month)

    return my_spend


def list_orders_tool(db: Database) -> Tool:
    @tool(parallel=True, columns=ORDER_COLUMNS)
    def list_orders(customer_id: int, month: str) -> Json:
        """List one customer's orders in one month, newest first.

        Args:
            customer_id: The customer's id.
            month: The month, as YYYY-MM.
        """
        return _orders(db, customer_id, month)

    return list_orders


def my_orders_tool(db: Database) -> Tool:
    @tool(parallel=True, columns=ORDER_COLUMNS)
    def my_orders(month: str, user: User) -> Json:
        """List the signed-in customer's orders in one month, newest first.

        Args:
            month: The month, as YYYY-MM.
        """
        return _orders(db, user.id, month)

    return my_orders


def find_customer_tool(db: Database) -> Tool:
    @tool(parallel=True, columns=["customers", "customer_id", "name", "city", "more"])
    def find_customer(name: str) -> Json:
        """Look up a customer's id by name.

        Args:
            name: A full name, or a first or last name.
        """
        return _capped("customers", _customers_called(db, name), MAX_MATCHES)

    return find_customer


def spend_by_name_tool(db: Database) -> Tool:
    """A model that must supply an id may invent one. This tool takes only what the question holds."""

    @tool(parallel=True, columns=["name", *SPEND_COLUMNS])
    def spend_by_name(name: str, month: str) -> Json:
        """How much one customer spent in one month.

        Args:
            name: The customer's name, as the user wrote it.
            month: The month, as YYYY-MM.
        """
        matches = _customers_called(db, name)
        if len(matches) > 1:
            examples = ", ".join(f"{each['name']} ({each['city']})" for each in matches[:MAX_MATCHES])
            raise ToolError(f"Several customers match {name[:40]!r}, such as {examples}. Ask the user which.")
        [found] = matches
        return {"name": found["name"], **_spend(db, found["customer_id"], month)}

    return spend_by_name


def product_reviews_tool(db: Database) -> Tool:
    @tool(
        parallel=True,
        columns=["product", "average_rating", "review_count", "reviews", "rating", "text", "more"],
    )
    def product_reviews(product: str) -> Json:
        """The average rating (1 to 5) and the newest reviews of one product.

        Args:
            product: The product's name.
        """
        found = known_product(db, product)
        [summary] = db.query(
            """SELECT round(avg(rating), 1) AS average_rating, count(*) AS review_count
               FROM reviews WHERE product_id = ?""",
            [found["id"]],
        )
        rows = db.query(
            """SELECT rating, text FROM reviews WHERE product_id = ?
               ORDER BY review_date DESC, id DESC LIMIT ?""",
            [found["id"], MAX_REVIEWS + 1],
        )
        return {"product": found["name"], **summary, **_capped("reviews", rows, MAX_REVIEWS)}

    return product_reviews


def _customers_called(db: Database, name: str) -> list[Json]:
    rows = db.query(
        """SELECT id AS customer_id, name, city FROM customers
           WHERE list_has_all(string_split(lower(strip_accents(name)), ' '), string_split(?, ' '))
           ORDER BY id LIMIT ?""",
        [fold(name), MAX_MATCHES + 1],
    )
    if not rows:
        raise ToolError(f"No customer is called {name[:40]!r}. Try the first or the last name alone.")
    return rows


def _spend(db: Database, customer_id: object, month: str) -> Json:
    customer_id, month = known_customer(db, customer_id), known_month(month)
    [total] = db.query(
        "SELECT coalesce(sum(total), 0) AS spent_lei FROM sales WHERE customer_id = ? AND month = ?",
        [customer_id, month],
    )
    return {"customer_id": customer_id, **period(month), **written(total)}


def _orders(db: Database, customer_id: object, month: str) -> Json:
    customer_id, month = known_customer(db, customer_id), known_month(month)
    rows = db.query(
        """SELECT id AS order_id, order_date AS date, status, total AS total_lei FROM orders
           WHERE customer_id = ? AND strftime(order_date, '%Y-%m') = ?
           ORDER BY order_date DESC, id DESC LIMIT ?""",
        [customer_id, month, MAX_ROWS + 1],
    )
    orders = [written(row) for row in rows]
    return {"customer_id": customer_id, **period(month), **_capped("orders", orders, MAX_ROWS)}


def _capped(key: str, rows: list[Json], cap: int) -> Json:
    """Queries fetch one row past the cap, so that a cut list never passes for the whole."""
    if len(rows) > cap:
        return {key: rows[:cap], "more": f"Only the first {cap} are shown."}
    return {key: rows}
