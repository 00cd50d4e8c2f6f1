# %% price_tool
from typing import Annotated

from pydantic import Field

from fivesteps import tool


def price_tool(shop):
    # A rule in the type is checked before the call waits. One in the body would run only after approval.
    @tool(writes=True, roles={"manager"})
    def set_price(product_id: Annotated[int, Field(ge=1)], price: Annotated[float, Field(gt=0)]) -> str:
        """Change one product's price, in lei."""
        shop.query("UPDATE products SET price = ? WHERE id = ?", [price, product_id])
        return "Changed."

    return set_price


# %% needs_no_person
def needs_no_person(call, shop) -> bool:
    # Many small refunds add up, so a real rule would also have a daily budget.
    if call.name != "refund":
        return False
    return bool(
        shop.query("SELECT id FROM orders WHERE id = ? AND total <= 100", [call.arguments["order_id"]])
    )


# %% scrapers_sql
scrapers_sql = """
    SELECT "user" FROM audit
    WHERE tool = 'customer_spend' AND outcome = 'ok'
    GROUP BY "user"
    HAVING count(DISTINCT (arguments ->> 'customer_id')) >= 10
"""
