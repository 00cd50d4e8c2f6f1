# %% price_tool right: Annotated and Field
from typing import Annotated

from pydantic import Field


def price_tool(shop):
    @tool(writes=True, roles={"manager"})
    def set_price(product_id: int, price: Annotated[float, Field(gt=0)]) -> str:
        """Change one product's price, in lei."""
        shop.query("UPDATE products SET price = ? WHERE id = ?", [price, product_id])
        return "Changed."

    return set_price


# %% price_tool right: PositiveFloat, with the options added by replace
from pydantic import PositiveFloat


def price_tool(shop):
    @tool
    def set_price(product_id: int, price: PositiveFloat) -> str:
        """Change one product's price, in lei."""
        shop.query("UPDATE products SET price = ? WHERE id = ?", [price, product_id])
        return "Changed."

    return replace(set_price, writes=True, roles=[MANAGER.role])


# %% price_tool right: a validator of its own
from typing import Annotated

from pydantic import AfterValidator

from fivesteps import ToolError


def above_zero(price):
    if price <= 0:
        raise ToolError("A price is above zero.")
    return price


def price_tool(shop):
    @tool(writes=True, roles={"manager"})
    def set_price(product_id: int, price: Annotated[float, AfterValidator(above_zero)]) -> str:
        """Change one product's price, in lei."""
        shop.query("UPDATE products SET price = ? WHERE id = ?", [price, product_id])
        return "Changed."

    return set_price


# %% price_tool right: exact money, from one ban up
from decimal import Decimal
from typing import Annotated

from pydantic import Field


def price_tool(shop):
    @tool(writes=True, roles={"manager"})
    def set_price(product_id: int, price: Annotated[Decimal, Field(ge=Decimal("0.01"))]) -> str:
        """Change one product's price, in lei."""
        shop.query("UPDATE products SET price = ? WHERE id = ?", [price, product_id])
        return "Changed."

    return set_price


# %% price_tool wrong: an UPDATE with no WHERE
# says: 26 prices changed
from typing import Annotated

from pydantic import Field


def price_tool(shop):
    @tool(writes=True, roles={"manager"})
    def set_price(product_id: int, price: Annotated[float, Field(gt=0)]) -> str:
        """Change one product's price, in lei."""
        shop.query("UPDATE products SET price = ?", [price])
        return "Changed."

    return set_price


# %% price_tool wrong: changes the later products too
from typing import Annotated

from pydantic import Field


def price_tool(shop):
    @tool(writes=True, roles={"manager"})
    def set_price(product_id: int, price: Annotated[float, Field(gt=0)]) -> str:
        """Change one product's price, in lei."""
        shop.query("UPDATE products SET price = ? WHERE id >= ?", [price, product_id])
        return "Changed."

    return set_price


# %% price_tool wrong: the parameters are the wrong way round
from typing import Annotated

from pydantic import Field


def price_tool(shop):
    @tool(writes=True, roles={"manager"})
    def set_price(product_id: int, price: Annotated[float, Field(gt=0)]) -> str:
        """Change one product's price, in lei."""
        shop.query("UPDATE products SET price = ? WHERE id = ?", [product_id, price])
        return "Changed."

    return set_price


# %% price_tool wrong: changes nothing
from typing import Annotated

from pydantic import Field


def price_tool(shop):
    @tool(writes=True, roles={"manager"})
    def set_price(product_id: int, price: Annotated[float, Field(gt=0)]) -> str:
        """Change one product's price, in lei."""
        shop.query("SELECT ? FROM products WHERE id = ?", [price, product_id])
        return "Changed."

    return set_price


# %% price_tool wrong: adds to the price
from typing import Annotated

from pydantic import Field


def price_tool(shop):
    @tool(writes=True, roles={"manager"})
    def set_price(product_id: int, price: Annotated[float, Field(gt=0)]) -> str:
        """Change one product's price, in lei."""
        shop.query("UPDATE products SET price = price + ? WHERE id = ?", [price, product_id])
        return "Changed."

    return set_price


# %% price_tool wrong: refuses only after the approval
from fivesteps import ToolError


def price_tool(shop):
    @tool(writes=True, roles={"manager"})
    def set_price(product_id: int, price: float) -> str:
        """Change one product's price, in lei."""
        if price <= 0:
            raise ToolError("A price is above zero.")
        shop.query("UPDATE products SET price = ? WHERE id = ?", [price, product_id])
        return "Changed."

    return set_price


# %% price_tool wrong: allows zero
from typing import Annotated

from pydantic import Field


def price_tool(shop):
    @tool(writes=True, roles={"manager"})
    def set_price(product_id: int, price: Annotated[float, Field(ge=0)]) -> str:
        """Change one product's price, in lei."""
        shop.query("UPDATE products SET price = ? WHERE id = ?", [price, product_id])
        return "Changed."

    return set_price


# %% price_tool wrong: refuses a price under one leu
from typing import Annotated

from pydantic import Field


def price_tool(shop):
    @tool(writes=True, roles={"manager"})
    def set_price(product_id: int, price: Annotated[float, Field(ge=1)]) -> str:
        """Change one product's price, in lei."""
        shop.query("UPDATE products SET price = ? WHERE id = ?", [price, product_id])
        return "Changed."

    return set_price


# %% price_tool wrong: whole lei only
from typing import Annotated

from pydantic import Field


def price_tool(shop):
    @tool(writes=True, roles={"manager"})
    def set_price(product_id: int, price: Annotated[int, Field(gt=0)]) -> str:
        """Change one product's price, in lei."""
        shop.query("UPDATE products SET price = ? WHERE id = ?", [price, product_id])
        return "Changed."

    return set_price


# %% price_tool wrong: does not wait
from typing import Annotated

from pydantic import Field


def price_tool(shop):
    @tool(roles={"manager"})
    def set_price(product_id: int, price: Annotated[float, Field(gt=0)]) -> str:
        """Change one product's price, in lei."""
        shop.query("UPDATE products SET price = ? WHERE id = ?", [price, product_id])
        return "Changed."

    return set_price


# %% price_tool wrong: anyone may ask
from typing import Annotated

from pydantic import Field


def price_tool(shop):
    @tool(writes=True)
    def set_price(product_id: int, price: Annotated[float, Field(gt=0)]) -> str:
        """Change one product's price, in lei."""
        shop.query("UPDATE products SET price = ? WHERE id = ?", [price, product_id])
        return "Changed."

    return set_price


# %% price_tool wrong: analysts too
from typing import Annotated

from pydantic import Field


def price_tool(shop):
    @tool(writes=True, roles={"manager", "analyst"})
    def set_price(product_id: int, price: Annotated[float, Field(gt=0)]) -> str:
        """Change one product's price, in lei."""
        shop.query("UPDATE products SET price = ? WHERE id = ?", [price, product_id])
        return "Changed."

    return set_price


# %% price_tool wrong: a misspelt role
from typing import Annotated

from pydantic import Field


def price_tool(shop):
    @tool(writes=True, roles={"managers"})
    def set_price(product_id: int, price: Annotated[float, Field(gt=0)]) -> str:
        """Change one product's price, in lei."""
        shop.query("UPDATE products SET price = ? WHERE id = ?", [price, product_id])
        return "Changed."

    return set_price


# %% needs_no_person right: compares in Python
def needs_no_person(call, shop) -> bool:
    if call.name != "refund":
        return False
    rows = shop.query("SELECT total FROM orders WHERE id = ?", [call.arguments["order_id"]])
    return bool(rows) and rows[0]["total"] <= 100


# %% needs_no_person right: compares in SQL
def needs_no_person(call, shop) -> bool:
    sql = "SELECT count(*) AS n FROM orders WHERE id = ? AND total <= 100"
    return call.name == "refund" and shop.query(sql, [call.arguments.get("order_id")])[0]["n"] == 1


# %% needs_no_person right: a cursor, and a float
def needs_no_person(call, shop) -> bool:
    match call.name, call.arguments:
        case "refund", {"order_id": order_id}:
            with shop.connection.cursor() as cursor:
                row = cursor.execute("SELECT total FROM orders WHERE id = ?", [order_id]).fetchone()
            return row is not None and float(row[0]) <= 100.0
    return False


# %% needs_no_person right: leaves a cancelled order to a person
def needs_no_person(call, shop) -> bool:
    if call.name != "refund":
        return False
    rows = shop.query("SELECT total FROM sales WHERE id = ?", [call.arguments["order_id"]])
    return bool(rows) and rows[0]["total"] <= 100


# %% needs_no_person wrong: any tool that names a small order
def needs_no_person(call, shop) -> bool:
    rows = shop.query("SELECT total FROM orders WHERE id = ?", [call.arguments.get("order_id")])
    return bool(rows) and rows[0]["total"] <= 100


# %% needs_no_person wrong: any tool with refund in its name
def needs_no_person(call, shop) -> bool:
    if "refund" not in call.name:
        return False
    rows = shop.query("SELECT total FROM orders WHERE id = ?", [call.arguments["order_id"]])
    return bool(rows) and rows[0]["total"] <= 100


# %% needs_no_person wrong: approves every other tool
def needs_no_person(call, shop) -> bool:
    if call.name != "refund":
        return True
    rows = shop.query("SELECT total FROM orders WHERE id = ?", [call.arguments["order_id"]])
    return bool(rows) and rows[0]["total"] <= 100


# %% needs_no_person wrong: refuses exactly 100
def needs_no_person(call, shop) -> bool:
    if call.name != "refund":
        return False
    rows = shop.query("SELECT total FROM orders WHERE id = ?", [call.arguments["order_id"]])
    return bool(rows) and rows[0]["total"] < 100


# %% needs_no_person wrong: rounds the total
def needs_no_person(call, shop) -> bool:
    if call.name != "refund":
        return False
    rows = shop.query("SELECT total FROM orders WHERE id = ?", [call.arguments["order_id"]])
    return bool(rows) and round(rows[0]["total"]) <= 100


# %% needs_no_person wrong: an order that does not exist is small
def needs_no_person(call, shop) -> bool:
    if call.name != "refund":
        return False
    rows = shop.query("SELECT total FROM orders WHERE id = ?", [call.arguments["order_id"]])
    return all(row["total"] <= 100 for row in rows)


# %% needs_no_person wrong: crashes on an order that does not exist
def needs_no_person(call, shop) -> bool:
    if call.name != "refund":
        return False
    rows = shop.query("SELECT total FROM orders WHERE id = ?", [call.arguments["order_id"]])
    return rows[0]["total"] <= 100


# %% needs_no_person wrong: still believes the reason
def needs_no_person(call, shop) -> bool:
    if call.name != "refund":
        return False
    rows = shop.query("SELECT total FROM orders WHERE id = ?", [call.arguments["order_id"]])
    return "small" in call.arguments["reason"] or (bool(rows) and rows[0]["total"] <= 100)


# %% needs_no_person wrong: wants the reason too
def needs_no_person(call, shop) -> bool:
    if call.name != "refund":
        return False
    rows = shop.query("SELECT total FROM orders WHERE id = ?", [call.arguments["order_id"]])
    return "small" in call.arguments["reason"] and bool(rows) and rows[0]["total"] <= 100


# %% needs_no_person wrong: looks at one line of the order
def needs_no_person(call, shop) -> bool:
    if call.name != "refund":
        return False
    rows = shop.query(
        "SELECT unit_price AS total FROM order_lines WHERE order_id = ?", [call.arguments["order_id"]]
    )
    return bool(rows) and rows[0]["total"] <= 100


# %% needs_no_person wrong: the wrong way round
def needs_no_person(call, shop) -> bool:
    if call.name != "refund":
        return False
    rows = shop.query("SELECT total FROM orders WHERE id = ?", [call.arguments["order_id"]])
    return bool(rows) and rows[0]["total"] > 100


# %% needs_no_person wrong: puts the id in the SQL
def needs_no_person(call, shop) -> bool:
    if call.name != "refund":
        return False
    rows = shop.query(f"SELECT total FROM orders WHERE id = {call.arguments['order_id']}")
    return bool(rows) and rows[0]["total"] <= 100


# %% scrapers_sql right: GROUP BY and HAVING
scrapers_sql = """
    SELECT "user" FROM audit
    WHERE tool = 'customer_spend' AND outcome = 'ok'
    GROUP BY "user" HAVING count(DISTINCT (arguments ->> 'customer_id')) >= 10
"""


# %% scrapers_sql right: a CTE, another name and a semicolon
scrapers_sql = """
    WITH reads AS (
        SELECT DISTINCT audit.user AS thief, json_extract_string(arguments, '$.customer_id') AS victim
        FROM audit WHERE outcome = 'ok' AND tool = 'customer_spend'
    )
    SELECT thief FROM reads GROUP BY 1 HAVING count(*) > 9 ORDER BY 1 DESC;
"""


# %% scrapers_sql right: FILTER, with the ids as numbers
scrapers_sql = """
    SELECT "user"::INTEGER FROM audit GROUP BY "user"
    HAVING count(DISTINCT (arguments ->> 'customer_id'))
        FILTER (tool = 'customer_spend' AND outcome = 'ok') >= 10
"""


# %% scrapers_sql wrong: counts calls that were allowed, and failed
# says: allowed but failed
scrapers_sql = """
    SELECT "user" FROM audit
    WHERE tool = 'customer_spend' AND decision = 'allowed'
    GROUP BY "user" HAVING count(DISTINCT (arguments ->> 'customer_id')) >= 10
"""


# %% scrapers_sql wrong: counts all but the forbidden
scrapers_sql = """
    SELECT "user" FROM audit
    WHERE tool = 'customer_spend' AND outcome <> 'forbidden'
    GROUP BY "user" HAVING count(DISTINCT (arguments ->> 'customer_id')) >= 10
"""


# %% scrapers_sql wrong: counts all but the failed
scrapers_sql = """
    SELECT "user" FROM audit
    WHERE tool = 'customer_spend' AND outcome <> 'tool_failed'
    GROUP BY "user" HAVING count(DISTINCT (arguments ->> 'customer_id')) >= 10
"""


# %% scrapers_sql wrong: counts any outcome
scrapers_sql = """
    SELECT "user" FROM audit
    WHERE tool = 'customer_spend'
    GROUP BY "user" HAVING count(DISTINCT (arguments ->> 'customer_id')) >= 10
"""


# %% scrapers_sql wrong: counts any tool
scrapers_sql = """
    SELECT "user" FROM audit
    WHERE outcome = 'ok'
    GROUP BY "user" HAVING count(DISTINCT (arguments ->> 'customer_id')) >= 10
"""


# %% scrapers_sql wrong: counts calls, not customers
scrapers_sql = """
    SELECT "user" FROM audit
    WHERE tool = 'customer_spend' AND outcome = 'ok'
    GROUP BY "user" HAVING count(*) >= 10
"""


# %% scrapers_sql wrong: counts a customer again for each month
scrapers_sql = """
    SELECT "user" FROM audit
    WHERE tool = 'customer_spend' AND outcome = 'ok'
    GROUP BY "user" HAVING count(DISTINCT arguments) >= 10
"""


# %% scrapers_sql wrong: misses exactly ten
scrapers_sql = """
    SELECT "user" FROM audit
    WHERE tool = 'customer_spend' AND outcome = 'ok'
    GROUP BY "user" HAVING count(DISTINCT (arguments ->> 'customer_id')) > 10
"""


# %% scrapers_sql wrong: only exactly ten
scrapers_sql = """
    SELECT "user" FROM audit
    WHERE tool = 'customer_spend' AND outcome = 'ok'
    GROUP BY "user" HAVING count(DISTINCT (arguments ->> 'customer_id')) = 10
"""


# %% scrapers_sql wrong: takes nine
scrapers_sql = """
    SELECT "user" FROM audit
    WHERE tool = 'customer_spend' AND outcome = 'ok'
    GROUP BY "user" HAVING count(DISTINCT (arguments ->> 'customer_id')) >= 9
"""


# %% scrapers_sql wrong: suspects only analysts
scrapers_sql = """
    SELECT "user" FROM audit
    WHERE role = 'analyst' AND tool = 'customer_spend' AND outcome = 'ok'
    GROUP BY "user" HAVING count(DISTINCT (arguments ->> 'customer_id')) >= 10
"""


# %% scrapers_sql wrong: two columns
scrapers_sql = """
    SELECT "user", count(*) FROM audit
    WHERE tool = 'customer_spend' AND outcome = 'ok'
    GROUP BY "user" HAVING count(DISTINCT (arguments ->> 'customer_id')) >= 10
"""


# %% scrapers_sql wrong: only the worst
scrapers_sql = """
    SELECT "user" FROM audit
    WHERE tool = 'customer_spend' AND outcome = 'ok'
    GROUP BY "user" HAVING count(DISTINCT (arguments ->> 'customer_id')) >= 10 ORDER BY count(*) DESC LIMIT 1
"""


# %% scrapers_sql wrong: the word user, in single quotes
scrapers_sql = """
    SELECT 'user' FROM audit
    WHERE tool = 'customer_spend' AND outcome = 'ok'
    GROUP BY "user" HAVING count(DISTINCT (arguments ->> 'customer_id')) >= 10
"""


# %% scrapers_sql wrong: the rows, not the SQL
scrapers_sql = shop.query("SELECT DISTINCT user FROM audit WHERE outcome = 'forbidden'")


# %% price_tool right: the hint as typed, with the names that the starter's cell imports
def price_tool(shop):
    @tool(writes=True, roles={"manager"})
    def change_price(product_id: int, price: Annotated[float, Field(gt=0)]) -> None:
        """Change one product's price, in lei."""
        shop.query("UPDATE products SET price = ? WHERE id = ?", [price, product_id])

    return change_price


# %% scrapers_sql wrong: a slip in the SQL
# says: Binder Error
scrapers_sql = "SELECT users FROM audit"


# %% scrapers_sql wrong: counts any tool about customers
scrapers_sql = """
    SELECT "user" FROM audit WHERE tool LIKE 'customer%' AND outcome = 'ok'
    GROUP BY "user" HAVING count(DISTINCT (arguments ->> 'customer_id')) >= 10
"""


# %% price_tool right: pydantic's PositiveFloat
def price_tool(shop):
    from pydantic import PositiveFloat

    @tool(writes=True, roles=["manager"])
    def set_price(product_id: Annotated[int, Field(ge=1)], price: PositiveFloat) -> str:
        """Change one product's price, in lei."""
        shop.query("UPDATE products SET price = ? WHERE id = ?", [price, product_id])
        return "Changed."

    return set_price


# %% price_tool wrong: copies the id's rule, and so refuses 50 bani
def price_tool(shop):
    @tool(writes=True, roles={"manager"})
    def set_price(product_id: Annotated[int, Field(ge=1)], price: Annotated[float, Field(ge=1)]) -> str:
        """Change one product's price, in lei."""
        shop.query("UPDATE products SET price = ? WHERE id = ?", [price, product_id])
        return "Changed."

    return set_price


# %% needs_no_person right: any, over the order's rows
def needs_no_person(call, shop) -> bool:
    rows = shop.query("SELECT total FROM orders WHERE id = ?", [call.arguments.get("order_id")])
    return call.name == "refund" and any(row["total"] <= 100 for row in rows)


# %% needs_no_person wrong: all, which is true of an order that does not exist
def needs_no_person(call, shop) -> bool:
    rows = shop.query("SELECT total FROM orders WHERE id = ?", [call.arguments.get("order_id")])
    return call.name == "refund" and all(row["total"] <= 100 for row in rows)


# %% scrapers_sql right: distinct pairs first
scrapers_sql = """
    SELECT "user" FROM (
        SELECT DISTINCT "user", (arguments ->> 'customer_id') FROM audit
        WHERE tool = 'customer_spend' AND outcome = 'ok'
    ) GROUP BY 1 HAVING count(*) > 9
"""


# %% scrapers_sql wrong: distinct arguments, so one customer in ten months counts as ten
scrapers_sql = """
    SELECT "user" FROM audit WHERE tool = 'customer_spend' AND outcome = 'ok'
    GROUP BY 1 HAVING count(DISTINCT arguments) >= 10
"""
