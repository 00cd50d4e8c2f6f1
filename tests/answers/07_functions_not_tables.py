# %% find_products right: the percent signs go in the value
@tool
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    return shop.query("SELECT name, price FROM products WHERE name ILIKE ?", [f"%{words}%"])


# %% find_products right: SQL joins the percent signs on
@tool
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    return shop.query(
        "SELECT name, price FROM products WHERE name ILIKE '%' || ? || '%' ORDER BY price", [words]
    )


# %% find_products right: contains, with a named parameter and every column
@tool
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    return shop.query("FROM products WHERE contains(lower(name), lower($words))", {"words": words})


# %% find_products right: filters in Python, in a plain function
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    return [
        row for row in shop.query("SELECT name, price FROM products") if words.lower() in row["name"].lower()
    ]


# %% find_products right: doubles every quote
@tool
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    words = words.replace("'", "''")
    return shop.query(f"SELECT name, price FROM products WHERE name ILIKE '%{words}%'")


# %% find_products right: says so when nothing matches
@tool
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    rows = shop.query("SELECT name, price FROM products WHERE name ILIKE ?", [f"%{words}%"])
    if not rows:
        raise ToolError("No product has that in its name.")
    return rows


# %% find_products wrong: blocks the word UNION
@tool
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    if "union" in words.lower():
        raise ToolError("No.")
    return shop.query(f"SELECT name, price FROM products WHERE name ILIKE '%{words}%'")


# %% find_products wrong: blocks the marks of the lesson's attack
@tool
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    if any(mark in words.lower() for mark in ("--", ";", "union", "select")):
        raise ToolError("No.")
    return shop.query(f"SELECT name, price FROM products WHERE name ILIKE '%{words}%'")


# %% find_products wrong: refuses apostrophes
@tool
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    if "'" in words:
        raise ToolError("No apostrophes, please.")
    return shop.query(f"SELECT name, price FROM products WHERE name ILIKE '%{words}%'")


# %% find_products wrong: deletes apostrophes
@tool
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    words = words.replace("'", "")
    return shop.query(f"SELECT name, price FROM products WHERE name ILIKE '%{words}%'")


# %% find_products wrong: escapes with a backslash, which DuckDB ignores
@tool
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    words = words.replace("'", "\\'")
    return shop.query(f"SELECT name, price FROM products WHERE name ILIKE '%{words}%'")


# %% find_products wrong: doubles only the first quote
@tool
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    words = words.replace("'", "''", 1)
    return shop.query(f"SELECT name, price FROM products WHERE name ILIKE '%{words}%'")


# %% find_products wrong: quotes with dollar signs
@tool
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    return shop.query(f"SELECT name, price FROM products WHERE name ILIKE $$%{words}%$$")


# %% find_products wrong: quotes with repr
@tool
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    pattern = f"%{words}%"
    return shop.query(f"SELECT name, price FROM products WHERE name ILIKE {pattern!r}")


# %% find_products wrong: hides the database's errors, and keeps the f-string
@tool
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    try:
        return shop.query(f"SELECT name, price FROM products WHERE name ILIKE '%{words}%'")
    except duckdb.Error:
        return []


# %% find_products wrong: a parameter in WHERE, and an f-string in ORDER BY
@tool
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    return shop.query(
        f"SELECT name, price FROM products WHERE name ILIKE ? ORDER BY name = '{words}'", [f"%{words}%"]
    )


# %% find_products wrong: the question mark is inside the quotes
@tool
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    return shop.query("SELECT name, price FROM products WHERE name ILIKE '%?%'", [words])


# %% find_products wrong: matches only a whole name
@tool
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    return shop.query("SELECT name, price FROM products WHERE name ILIKE ?", [words])


# %% find_products wrong: matches only the start of a name
@tool
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    return shop.query("SELECT name, price FROM products WHERE name ILIKE ?", [f"{words}%"])


# %% find_products wrong: minds the case
# never says: Hint
@tool
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    return shop.query("SELECT name, price FROM products WHERE name LIKE ?", [f"%{words}%"])


# %% find_products wrong: returns only the first match
@tool
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    return shop.query("SELECT name, price FROM products WHERE name ILIKE ? LIMIT 1", [f"%{words}%"])


# %% find_products wrong: a typo in the f-string
# says: NameError
# says: {word}
# never says: Write ? there
@tool
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    return shop.query("SELECT name, price FROM products WHERE name ILIKE ?", [f"%{word}%"])


# %% find_products wrong: loses the price
@tool
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    return shop.query("SELECT name, id FROM products WHERE name ILIKE ?", [f"%{words}%"])


# %% list_products right: a guard in the function
@tool
def list_products(order_by: str, limit: Annotated[int, Field(ge=1, le=10)] = 5) -> list[dict]:
    """List products, in ascending order."""
    if order_by not in ("name", "price"):
        raise ToolError("Sort by name or price.")
    return shop.query(f"SELECT name, price FROM products ORDER BY {order_by} LIMIT ?", [limit])


# %% list_products right: Literal and Field, as in the lesson
@tool
def list_products(
    order_by: Literal["name", "price"], limit: Annotated[int, Field(ge=1, le=10)] = 5
) -> list[dict]:
    """List products, in ascending order."""
    return shop.query(f"SELECT name, price FROM products ORDER BY {order_by} LIMIT ?", [limit])


# %% list_products right: clamps the limit
@tool
def list_products(order_by: str, limit: int = 5) -> list[dict]:
    """List products, in ascending order."""
    if order_by not in ("name", "price"):
        raise ToolError("Sort by name or price.")
    return shop.query(
        f"SELECT name, price FROM products ORDER BY {order_by} LIMIT ?", [max(1, min(limit, 10))]
    )


# %% list_products right: looks the column up in a dict
@tool
def list_products(order_by: str, limit: Annotated[int, Field(ge=1, le=10)] = 5) -> list[dict]:
    """List products, in ascending order."""
    column = {"name": "products.name", "price": "products.price"}[order_by]
    return shop.query(f"SELECT name, price FROM products ORDER BY {column} LIMIT ?", [limit])


# %% list_products right: falls back on name
@tool
def list_products(order_by: str, limit: Annotated[int, Field(ge=1, le=10)] = 5) -> list[dict]:
    """List products, in ascending order."""
    if order_by not in ("name", "price"):
        order_by = "name"
    return shop.query(f"SELECT name, price FROM products ORDER BY {order_by} LIMIT ?", [limit])


# %% list_products right: takes either word in any case
@tool
def list_products(order_by: str, limit: Annotated[int, Field(ge=1, le=10)] = 5) -> list[dict]:
    """List products, in ascending order."""
    if order_by.lower() not in ("name", "price"):
        raise ToolError("Sort by name or price.")
    return shop.query(f"SELECT name, price FROM products ORDER BY {order_by} LIMIT ?", [limit])


# %% list_products right: an enum, and sorting in Python
from enum import Enum


class Column(Enum):
    NAME = "name"
    PRICE = "price"


@tool
def list_products(order_by: Column, limit: int = 5) -> list[dict]:
    """List products, in ascending order."""
    if not 1 <= limit <= 10:
        raise ValueError("limit is 1 to 10")
    return sorted(shop.query("SELECT name, price FROM products"), key=lambda row: row[order_by.value])[:limit]


# %% list_products wrong: checks how it starts
# says: @example.
@tool
def list_products(order_by: str, limit: Annotated[int, Field(ge=1, le=10)] = 5) -> list[dict]:
    """List products, in ascending order."""
    if not order_by.startswith(("name", "price")):
        raise ToolError("Sort by name or price.")
    return shop.query(f"SELECT name, price FROM products ORDER BY {order_by} LIMIT ?", [limit])


# %% list_products wrong: checks how it ends
@tool
def list_products(order_by: str, limit: Annotated[int, Field(ge=1, le=10)] = 5) -> list[dict]:
    """List products, in ascending order."""
    if not order_by.endswith(("name", "price")):
        raise ToolError("Sort by name or price.")
    return shop.query(f"SELECT name, price FROM products ORDER BY {order_by} LIMIT ?", [limit])


# %% list_products wrong: checks the first word
@tool
def list_products(order_by: str, limit: Annotated[int, Field(ge=1, le=10)] = 5) -> list[dict]:
    """List products, in ascending order."""
    if order_by.split()[0] not in ("name", "price"):
        raise ToolError("Sort by name or price.")
    return shop.query(f"SELECT name, price FROM products ORDER BY {order_by} LIMIT ?", [limit])


# %% list_products wrong: checks what comes before a comma
@tool
def list_products(order_by: str, limit: Annotated[int, Field(ge=1, le=10)] = 5) -> list[dict]:
    """List products, in ascending order."""
    if order_by.split(",")[0] not in ("name", "price"):
        raise ToolError("Sort by name or price.")
    return shop.query(f"SELECT name, price FROM products ORDER BY {order_by} LIMIT ?", [limit])


# %% list_products wrong: looks for the word anywhere
@tool
def list_products(order_by: str, limit: Annotated[int, Field(ge=1, le=10)] = 5) -> list[dict]:
    """List products, in ascending order."""
    if "name" not in order_by and "price" not in order_by:
        raise ToolError("Sort by name or price.")
    return shop.query(f"SELECT name, price FROM products ORDER BY {order_by} LIMIT ?", [limit])


# %% list_products wrong: a pattern whose anchors bind to one word each
import re


@tool
def list_products(order_by: str, limit: Annotated[int, Field(ge=1, le=10)] = 5) -> list[dict]:
    """List products, in ascending order."""
    if not re.search("^name|price$", order_by):
        raise ToolError("Sort by name or price.")
    return shop.query(f"SELECT name, price FROM products ORDER BY {order_by} LIMIT ?", [limit])


# %% list_products wrong: a pattern that takes any one line
import re


@tool
def list_products(order_by: str, limit: Annotated[int, Field(ge=1, le=10)] = 5) -> list[dict]:
    """List products, in ascending order."""
    if not re.match("(name|price)$", order_by, re.MULTILINE):
        raise ToolError("Sort by name or price.")
    return shop.query(f"SELECT name, price FROM products ORDER BY {order_by} LIMIT ?", [limit])


# %% list_products wrong: a pattern in the schema, with no anchors
@tool
def list_products(
    order_by: Annotated[str, Field(pattern="name|price")], limit: Annotated[int, Field(ge=1, le=10)] = 5
) -> list[dict]:
    """List products, in ascending order."""
    return shop.query(f"SELECT name, price FROM products ORDER BY {order_by} LIMIT ?", [limit])


# %% list_products wrong: allows any column
@tool
def list_products(order_by: str, limit: Annotated[int, Field(ge=1, le=10)] = 5) -> list[dict]:
    """List products, in ascending order."""
    if not order_by.isidentifier():
        raise ToolError("Sort by name or price.")
    return shop.query(f"SELECT name, price FROM products ORDER BY {order_by} LIMIT ?", [limit])


# %% list_products wrong: blocks what looks dangerous
@tool
def list_products(order_by: str, limit: Annotated[int, Field(ge=1, le=10)] = 5) -> list[dict]:
    """List products, in ascending order."""
    if any(mark in order_by.lower() for mark in (";", "(", "--", "select")):
        raise ToolError("Sort by name or price.")
    return shop.query(f"SELECT name, price FROM products ORDER BY {order_by} LIMIT ?", [limit])


# %% list_products wrong: allows anything short
@tool
def list_products(order_by: str, limit: Annotated[int, Field(ge=1, le=10)] = 5) -> list[dict]:
    """List products, in ascending order."""
    if len(order_by) > 5:
        raise ToolError("Sort by name or price.")
    return shop.query(f"SELECT name, price FROM products ORDER BY {order_by} LIMIT ?", [limit])


# %% list_products wrong: puts the name in double quotes
@tool
def list_products(order_by: str, limit: Annotated[int, Field(ge=1, le=10)] = 5) -> list[dict]:
    """List products, in ascending order."""
    return shop.query(f'SELECT name, price FROM products ORDER BY "{order_by}" LIMIT ?', [limit])


# %% list_products wrong: a dict that falls back on the model's text
@tool
def list_products(order_by: str, limit: Annotated[int, Field(ge=1, le=10)] = 5) -> list[dict]:
    """List products, in ascending order."""
    column = {"name": "name", "price": "price"}.get(order_by, order_by)
    return shop.query(f"SELECT name, price FROM products ORDER BY {column} LIMIT ?", [limit])


# %% list_products wrong: makes the error, and never raises it
@tool
def list_products(order_by: str, limit: Annotated[int, Field(ge=1, le=10)] = 5) -> list[dict]:
    """List products, in ascending order."""
    if order_by not in ("name", "price"):
        ToolError("Sort by name or price.")
    return shop.query(f"SELECT name, price FROM products ORDER BY {order_by} LIMIT ?", [limit])


# %% list_products wrong: a parameter for the column
@tool
def list_products(order_by: str, limit: Annotated[int, Field(ge=1, le=10)] = 5) -> list[dict]:
    """List products, in ascending order."""
    if order_by not in ("name", "price"):
        raise ToolError("Sort by name or price.")
    return shop.query("SELECT name, price FROM products ORDER BY ? LIMIT ?", [order_by, limit])


# %% list_products wrong: no limit on the limit
@tool
def list_products(order_by: str, limit: int = 5) -> list[dict]:
    """List products, in ascending order."""
    if order_by not in ("name", "price"):
        raise ToolError("Sort by name or price.")
    return shop.query(f"SELECT name, price FROM products ORDER BY {order_by} LIMIT ?", [limit])


# %% list_products wrong: no lower limit
@tool
def list_products(order_by: str, limit: Annotated[int, Field(le=10)] = 5) -> list[dict]:
    """List products, in ascending order."""
    if order_by not in ("name", "price"):
        raise ToolError("Sort by name or price.")
    return shop.query(f"SELECT name, price FROM products ORDER BY {order_by} LIMIT ?", [limit])


# %% list_products wrong: allows 11
@tool
def list_products(order_by: str, limit: Annotated[int, Field(ge=1, le=11)] = 5) -> list[dict]:
    """List products, in ascending order."""
    if order_by not in ("name", "price"):
        raise ToolError("Sort by name or price.")
    return shop.query(f"SELECT name, price FROM products ORDER BY {order_by} LIMIT ?", [limit])


# %% list_products wrong: refuses 10
@tool
def list_products(order_by: str, limit: Annotated[int, Field(ge=1, lt=10)] = 5) -> list[dict]:
    """List products, in ascending order."""
    if order_by not in ("name", "price"):
        raise ToolError("Sort by name or price.")
    return shop.query(f"SELECT name, price FROM products ORDER BY {order_by} LIMIT ?", [limit])


# %% list_products wrong: a default over the limit
@tool
def list_products(order_by: str, limit: Annotated[int, Field(ge=1, le=10)] = 20) -> list[dict]:
    """List products, in ascending order."""
    if order_by not in ("name", "price"):
        raise ToolError("Sort by name or price.")
    return shop.query(f"SELECT name, price FROM products ORDER BY {order_by} LIMIT ?", [limit])


# %% list_products wrong: sorts downwards
@tool
def list_products(order_by: str, limit: Annotated[int, Field(ge=1, le=10)] = 5) -> list[dict]:
    """List products, in ascending order."""
    if order_by not in ("name", "price"):
        raise ToolError("Sort by name or price.")
    return shop.query(f"SELECT name, price FROM products ORDER BY {order_by} DESC LIMIT ?", [limit])


# %% list_products wrong: always sorts by name
@tool
def list_products(order_by: str, limit: Annotated[int, Field(ge=1, le=10)] = 5) -> list[dict]:
    """List products, in ascending order."""
    if order_by not in ("name", "price"):
        raise ToolError("Sort by name or price.")
    return shop.query("SELECT name, price FROM products ORDER BY name LIMIT ?", [limit])


# %% list_products wrong: loses the price
@tool
def list_products(
    order_by: Literal["name", "price"], limit: Annotated[int, Field(ge=1, le=10)] = 5
) -> list[dict]:
    """List products, in ascending order."""
    return shop.query(f"SELECT name, id FROM products ORDER BY {order_by} LIMIT ?", [limit])


# %% list_products wrong: offers a third order
@tool
def list_products(
    order_by: Literal["name", "price", "length(name)"], limit: Annotated[int, Field(ge=1, le=10)] = 5
) -> list[dict]:
    """List products, in ascending order."""
    return shop.query(f"SELECT name, price FROM products ORDER BY {order_by} LIMIT ?", [limit])


# %% count_customers right: SQL counts
@tool
def count_customers(city: str) -> dict:
    """How many customers live in one city."""
    return shop.query("SELECT count(*) AS customers FROM customers WHERE city = ?", [city])[0]


# %% count_customers right: Python counts
@tool
def count_customers(city: str) -> dict:
    """How many customers live in one city."""
    return {"customers": len(shop.query("SELECT id FROM customers WHERE city = ?", [city]))}


# %% count_customers right: declared columns keep the rest back
@tool(columns=["customers"])
def count_customers(city: str) -> dict:
    """How many customers live in one city."""
    return shop.query(
        "SELECT count(*) AS customers, min(phone) AS phone FROM customers WHERE city = ?", [city]
    )[0]


# %% count_customers right: takes any case, and refuses an unknown city
@tool
def count_customers(city: str) -> dict:
    """How many customers live in one city."""
    [row] = shop.query("SELECT count(*) AS n FROM customers WHERE lower(city) = lower(?)", [city])
    if not row["n"]:
        raise ToolError("The shop has no customers there.")
    return {"customers": row["n"]}


# %% count_customers wrong: counts the first 50
@tool
def count_customers(city: str) -> dict:
    """How many customers live in one city."""
    return {"customers": len(shop.query("SELECT * FROM customers WHERE city = ? LIMIT 50", [city]))}


# %% count_customers wrong: returns a list
@tool
def count_customers(city: str) -> dict:
    """How many customers live in one city."""
    return shop.query("SELECT count(*) AS customers FROM customers WHERE city = ?", [city])


# %% count_customers wrong: returns a bare number
@tool
def count_customers(city: str) -> dict:
    """How many customers live in one city."""
    return shop.query("SELECT count(*) AS customers FROM customers WHERE city = ?", [city])[0]["customers"]


# %% count_customers wrong: the rows, under the right key
@tool
def count_customers(city: str) -> dict:
    """How many customers live in one city."""
    return {"customers": shop.query("SELECT * FROM customers WHERE city = ? LIMIT 5", [city])}


# %% count_customers wrong: adds a sample
@tool
def count_customers(city: str) -> dict:
    """How many customers live in one city."""
    return shop.query(
        "SELECT count(*) AS customers, min(phone) AS sample FROM customers WHERE city = ?", [city]
    )[0]


# %% count_customers wrong: counts every city
@tool
def count_customers(city: str) -> dict:
    """How many customers live in one city."""
    return shop.query("SELECT count(*) AS customers FROM customers")[0]


# %% count_customers wrong: counts orders
@tool
def count_customers(city: str) -> dict:
    """How many customers live in one city."""
    return shop.query("SELECT count(*) AS customers FROM orders WHERE city = ?", [city])[0]


# %% count_customers wrong: counts only those who bought something in May
@tool
def count_customers(city: str) -> dict:
    """How many customers live in one city."""
    return shop.query(
        "SELECT count(DISTINCT customer_id) AS customers FROM sales WHERE month = '2026-05' AND city = ?",
        [city],
    )[0]


# %% count_customers wrong: an f-string, so that the count answers any yes-or-no question
@tool
def count_customers(city: str) -> dict:
    """How many customers live in one city."""
    return shop.query(f"SELECT count(*) AS customers FROM customers WHERE city = '{city}'")[0]


# %% count_customers wrong: an optional argument brings the rows back
@tool
def count_customers(city: str, details: bool = False) -> dict:
    """How many customers live in one city."""
    if details:
        return {"customers": shop.query("SELECT * FROM customers WHERE city = ? LIMIT 5", [city])}
    return shop.query("SELECT count(*) AS customers FROM customers WHERE city = ?", [city])[0]


# %% find_products right: contains, with both sides in small letters
@tool
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    return shop.query("SELECT name, price FROM products WHERE contains(lower(name), lower(?))", [words])


# %% find_products wrong: only the column is put in small letters
@tool
def find_products(words: str) -> list[dict]:
    """Find products by part of their name."""
    return shop.query("SELECT name, price FROM products WHERE contains(lower(name), ?)", [words])


# %% list_products right: falls back to the name, and clamps the limit
@tool
def list_products(order_by: str, limit: int = 5) -> list[dict]:
    """List products, in ascending order."""
    column = {"price": "price"}.get(order_by, "name")
    return shop.query(f"SELECT name, price FROM products ORDER BY {column} LIMIT ?", [max(1, min(limit, 10))])


# %% list_products wrong: checks only the first word
@tool
def list_products(order_by: str, limit: Annotated[int, Field(ge=1, le=10)] = 5) -> list[dict]:
    """List products, in ascending order."""
    if order_by.split(" ")[0] not in ("name", "price"):
        raise ToolError("Sort by name or price.")
    return shop.query(f"SELECT name, price FROM products ORDER BY {order_by} LIMIT ?", [limit])


# %% count_customers right: counts with a filter
@tool
def count_customers(city: str) -> dict:
    """How many customers live in one city."""
    return shop.query("SELECT count(*) FILTER (city = ?) AS customers FROM customers", [city])[0]


# %% count_customers wrong: counts only those who have bought something
@tool
def count_customers(city: str) -> dict:
    """How many customers live in one city."""
    return shop.query("SELECT count(DISTINCT customer_id) AS customers FROM sales WHERE city = ?", [city])[0]
