"""Tools that give totals. SQL does all the arithmetic, and only completed orders count."""

from typing import Annotated

from pydantic import Field

from fivesteps.conversation import Json
from fivesteps.shop.database import Database
from fivesteps.shop.facts import CITIES
from fivesteps.shop.lookup import known_city, known_month, period
from fivesteps.shop.money import written
from fivesteps.tools import Tool, tool


def revenue_tool(db: Database) -> Tool:
    @tool(parallel=True, columns=["city", "month", "note", "revenue_lei"])
    def revenue(city: str, month: str) -> Json:
        """Total sales of one city in one month.

        Args:
            city: The city's name.
            month: The month, as YYYY-MM.
        """
        city, month = known_city(city), known_month(month)
        [total] = db.query(
            """SELECT coalesce(sum(total), 0) AS revenue_lei FROM sales
               WHERE city = ? AND month = ?""",
            [city, month],
        )
        return {"city": city, **period(month), **written(total)}

    return revenue


def revenue_by_city_tool(db: Database) -> Tool:
    @tool(parallel=True, columns=["month", "note", "total_lei", "cities", "city", "revenue_lei"])
    def revenue_by_city(month: str) -> Json:
        """Sales of the whole shop in one month, with every city ranked.

        Args:
            month: The month, as YYYY-MM.
        """
        rows = db.query(
            """SELECT city, coalesce(sum(total), 0) AS revenue_lei, sum(revenue_lei) OVER () AS total_lei
               FROM unnest(?) AS cities(city) LEFT JOIN (FROM sales WHERE month = ?) USING (city)
               GROUP BY city ORDER BY revenue_lei DESC, city""",
            [list(CITIES), known_month(month)],
        )
        cities = [written({"city": row["city"], "revenue_lei": row["revenue_lei"]}) for row in rows]
        return written({**period(month), "total_lei": rows[0]["total_lei"], "cities": cities})

    return revenue_by_city


def top_products_tool(db: Database) -> Tool:
    @tool(parallel=True, columns=["month", "note", "top_products", "product", "revenue_lei"])
    def top_products(month: str, limit: Annotated[int, Field(ge=1, le=10)] = 3) -> Json:
        """The best-selling products of one month, by revenue.

        Args:
            month: The month, as YYYY-MM.
            limit: How many products.
        """
        rows = db.query(
            """SELECT products.name AS product, sum(quantity * unit_price) AS revenue_lei
               FROM sales
               JOIN order_lines ON order_id = sales.id
               JOIN products ON products.id = product_id
               WHERE month = ?
               GROUP BY product ORDER BY revenue_lei DESC, product LIMIT ?""",
            [known_month(month), limit],
        )
        return {**period(month), "top_products": [written(row) for row in rows]}

    return top_products
