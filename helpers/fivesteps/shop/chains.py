"""Tools that each give one flat record, so that a field of one result can be an argument of the next call."""

from fivesteps.conversation import Json
from fivesteps.shop import Shop
from fivesteps.shop.lookup import known_customer
from fivesteps.shop.money import written
from fivesteps.tools import Tool, ToolError, tool


def chain_tools(shop: Shop) -> list[Tool]:
    """Six tools that only read. Like the shop's attributes, they carry no roles."""

    @tool(parallel=True, columns=["customer_id", "name", "city"])
    def find_customer(name: str) -> Json:
        """A customer's id and home city.

        Args:
            name: The customer's full name.
        """
        matches: list[Json] = shop.find_customer(name)["customers"]
        if len(matches) > 1:  # a plan that took the first would be about the wrong person, with no error
            raise ToolError(f"Several customers are called {name[:40]!r}. Ask the user for the id.")
        return matches[0]

    @tool(parallel=True, columns=["customer_id", "order_id", "product", "total_lei"])
    def last_order(customer_id: int) -> Json:
        """A customer's latest completed order, and its main product.

        Args:
            customer_id: The customer's id.
        """
        rows = shop.query(
            """SELECT customer_id, order_id, products.name AS product, total AS total_lei
               FROM sales
               JOIN order_lines ON order_id = sales.id
               JOIN products ON products.id = product_id
               WHERE customer_id = ?
               ORDER BY order_date DESC, order_id DESC, quantity * unit_price DESC, product LIMIT 1""",
            [known_customer(shop, customer_id)],
        )
        if not rows:
            raise ToolError("This customer has no completed order.")
        return written(rows[0])

    @tool(parallel=True, columns=["month", "note", "product"])
    def best_seller(month: str) -> Json:
        """The best-selling product of one month.

        Args:
            month: The month, as YYYY-MM.
        """
        found: Json = shop.top_products(month, limit=1)
        [best] = found.pop("top_products")
        return {**found, "product": best["product"]}

    @tool(parallel=True, columns=["product", "average_rating"])
    def rating(product: str) -> Json:
        """The average rating of one product, from 1 to 5.

        Args:
            product: The product's name.
        """
        found = shop.product_reviews(product)
        return {"product": found["product"], "average_rating": found["average_rating"]}

    return [find_customer, last_order, shop.customer_spend, shop.revenue, best_seller, rating]
