"""A synthetic Romanian online shop, and the tools that a model may use on it."""

from dataclasses import replace
from typing import Any

from fivesteps.shop import customers, refunds, sales
from fivesteps.shop.database import Database
from fivesteps.shop.facts import ANALYST, CITIES, INSTRUCTIONS, MANAGER, TODAY, customer
from fivesteps.shop.money import amount
from fivesteps.tools import Toolbox

__all__ = ["ANALYST", "CITIES", "INSTRUCTIONS", "MANAGER", "TODAY", "Shop", "amount", "customer"]


class Shop(Database):
    """A private copy of the shop, with its tools as attributes.

    The attributes that only read carry no roles, so whoever is offered one can use it on anyone's data.
    `toolbox()` adds the roles.
    """

    def __init__(self) -> None:
        super().__init__()
        self.revenue = sales.revenue_tool(self)
        self.revenue_by_city = sales.revenue_by_city_tool(self)
        self.top_products = sales.top_products_tool(self)
        self.customer_spend = customers.customer_spend_tool(self)
        self.find_customer = customers.find_customer_tool(self)
        self.spend_by_name = customers.spend_by_name_tool(self)
        self.list_orders = customers.list_orders_tool(self)
        self.product_reviews = customers.product_reviews_tool(self)
        self.my_spend = customers.my_spend_tool(self)
        self.my_orders = customers.my_orders_tool(self)
        self.refund = refunds.refund_tool(self)

    def toolbox(self, **options: Any) -> Toolbox:
        """Every tool but `spend_by_name`, each for the roles that need it. The options are `Toolbox`'s."""
        staff = frozenset({"analyst", "manager"})
        totals = [self.revenue, self.revenue_by_city, self.top_products, self.customer_spend]
        return Toolbox(
            [
                *(replace(tool, roles=staff) for tool in [*totals, self.find_customer]),
                replace(self.list_orders, roles=frozenset({"manager"})),
                replace(self.product_reviews, roles=staff | {"customer"}),
                replace(self.my_spend, roles=frozenset({"customer"})),
                replace(self.my_orders, roles=frozenset({"customer"})),
                self.refund,
            ],
            **options,
        )
