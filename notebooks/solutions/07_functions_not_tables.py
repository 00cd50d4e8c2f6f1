# %% find_products
from fivesteps import tool


@tool
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    # An f-string is fine here: it builds the value, not the SQL.
    return shop.query("SELECT name, price FROM products WHERE name ILIKE ?", [f"%{words}%"])


# %% list_products
from typing import Annotated, Literal

from pydantic import Field

from fivesteps import tool


@tool
def list_products(
    order_by: Literal["name", "price"], limit: Annotated[int, Field(ge=1, le=10)] = 5
) -> list[dict]:
    """List products, in ascending order."""
    column = {"name": "products.name", "price": "products.price"}[order_by]
    return shop.query(f"SELECT name, price FROM products ORDER BY {column} LIMIT ?", [limit])


# %% count_customers
from fivesteps import tool


@tool
def count_customers(city: str) -> dict:
    """How many customers live in one city."""
    [row] = shop.query("SELECT count(*) AS customers FROM customers WHERE city = ?", [city])
    return row
