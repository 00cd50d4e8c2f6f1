"""The back office's 96 reports: twelve measures, each split eight ways. They make a toolbox large.

The descriptions are terse, so that a hundred tools fit in the local model's 8,192 tokens.
"""

from fivesteps.conversation import Json
from fivesteps.shop.database import Database
from fivesteps.shop.lookup import known_month, period
from fivesteps.shop.money import written
from fivesteps.tools import Tool, tool

COMPLETED = "FILTER (status = 'completed')"
CANCELLED = "FILTER (status = 'cancelled')"

# Name: (description, SQL). A row is an order, or the part of it that falls in one category or product.
MEASURES = {
    "orders": ("Orders placed", "count(*)"),
    "cancellations": ("Cancelled orders", f"count(*) {CANCELLED}"),
    "completions": ("Completed orders", f"count(*) {COMPLETED}"),
    "gross": ("Lei ordered before cancellations", "sum(lei)"),
    "lost": ("Lei lost to cancellations", f"coalesce(sum(lei) {CANCELLED}, 0)"),
    "dropout": ("Percent of orders cancelled", f"round(100 * count(*) {CANCELLED} / count(*), 1)"),
    "units": ("Units sold", f"coalesce(sum(units) {COMPLETED}, 0)"),
    "buyers": ("Different customers who bought", f"count(DISTINCT customer_id) {COMPLETED}"),
    "average": ("Average order in lei", f"(avg(lei) {COMPLETED})::DECIMAL(10, 2)"),
    "largest": ("Largest order in lei", f"max(lei) {COMPLETED}"),
    "smallest": ("Smallest order in lei", f"min(lei) {COMPLETED}"),
    "basket": ("Items per order", f"round(avg(units) {COMPLETED}, 1)"),
}
SPLITS_OF_A_MONTH = {
    "city": "city",
    "category": "category",
    "product": "products.name",
    "weekday": "dayname(order_date)",
}
SPLITS_OF_ALL_TIME = {
    "week": "strftime(order_date, '%G-W%V')",
    "month": "strftime(order_date, '%Y-%m')",
    "quarter": "year(order_date) || '-Q' || quarter(order_date)",
    "year": "year(order_date)",
}
SPLITS = SPLITS_OF_A_MONTH | SPLITS_OF_ALL_TIME


def report_tools(db: Database) -> list[Tool]:
    """Tools such as `buyers_by_city(month)` and `units_by_quarter()`. They carry no roles."""
    return [_report_tool(db, measure, split) for measure in MEASURES for split in SPLITS]


def _report_tool(db: Database, measure: str, split: str) -> Tool:
    def of_a_month(month: str) -> Json:
        return {**period(known_month(month)), "rows": _rows(db, measure, split, month)}

    def of_all_time() -> Json:
        return {"rows": _rows(db, measure, split, None)}

    name, about = f"{measure}_by_{split}", f"{MEASURES[measure][0]}, by {split}"
    if split in SPLITS_OF_A_MONTH:
        return tool(of_a_month, name=name, description=f"{about}, in a YYYY-MM.", parallel=True)
    return tool(of_all_time, name=name, description=f"{about}.", parallel=True)


def _rows(db: Database, measure: str, split: str, month: str | None) -> list[Json]:
    """Only this file's own text enters the SQL. The month is a parameter."""
    rows = db.query(
        f"""WITH parts AS (
                SELECT {SPLITS[split]} AS label, orders.id, customer_id, status,
                       sum(quantity) AS units, sum(quantity * unit_price) AS lei
                FROM orders
                JOIN order_lines ON order_id = orders.id
                JOIN products ON products.id = product_id
                WHERE $month IS NULL OR strftime(order_date, '%Y-%m') = $month
                GROUP BY ALL
            )
            SELECT label AS "{split}", {MEASURES[measure][1]} AS {measure}
            FROM parts GROUP BY label ORDER BY label""",
        {"month": month},
    )
    return [written(row) for row in rows]
