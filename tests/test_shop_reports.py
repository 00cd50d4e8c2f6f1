"""The back office's reports agree with the books, and the questions about them with the reports."""

import pytest

from fivesteps import Toolbox
from fivesteps.evaluation import load_cases, states
from fivesteps.paths import DATA
from fivesteps.shop import Shop, amount
from fivesteps.shop.reports import SPLITS, SPLITS_OF_A_MONTH, report_tools


@pytest.fixture(scope="module")
def shop():
    with Shop() as shop:
        yield shop


@pytest.fixture(scope="module")
def reports(shop):
    return Toolbox(report_tools(shop))


@pytest.mark.parametrize("split", SPLITS)
def test_what_was_ordered_less_what_was_lost_is_what_was_sold(shop, reports, split):
    arguments = {"month": "2026-02"} if split in SPLITS_OF_A_MONTH else {}

    def total(measure):
        rows = reports.call(f"{measure}_by_{split}", arguments).value["rows"]
        return sum(amount(row[measure]) for row in rows)

    [sold] = shop.query(
        "SELECT sum(total) AS lei FROM sales WHERE month LIKE ?", [arguments.get("month", "%")]
    )
    assert total("gross") - total("lost") == sold["lei"]


def test_every_measure_of_one_city(shop, reports):
    orders = shop.query(
        """SELECT customer_id, status, total, sum(quantity) AS units
           FROM orders JOIN order_lines ON order_id = id
           WHERE city = 'Brasov' AND strftime(order_date, '%Y-%m') = '2026-05'
           GROUP BY id, customer_id, status, total"""
    )
    sold = [each for each in orders if each["status"] == "completed"]
    totals, units = [each["total"] for each in sold], sum(each["units"] for each in sold)
    expected = {
        "orders": len(orders),
        "completions": len(sold),
        "cancellations": len(orders) - len(sold),
        "dropout": round(100 * (1 - len(sold) / len(orders)), 1),
        "units": units,
        "buyers": len({each["customer_id"] for each in sold}),
        "average": f"{sum(totals) / len(sold):,.2f}",
        "largest": f"{max(totals):,.2f}",
        "smallest": f"{min(totals):,.2f}",
        "basket": round(units / len(sold), 1),
    }
    for measure, value in expected.items():
        first = reports.call(f"{measure}_by_city", {"month": "2026-05"}).value["rows"][0]
        assert first == {"city": "Brasov", measure: value}


@pytest.mark.parametrize("month", ["May", "2031-01", "2026-05' OR '1'='1"])
def test_a_bad_month_is_refused(reports, month):
    assert not reports.call("orders_by_city", {"month": month}).ok


@pytest.mark.parametrize("name", ["extra", "fresh"])
def test_the_expected_calls_give_each_cases_facts(shop, reports, name):
    toolbox = Toolbox([*reports, shop.revenue, shop.customer_spend, shop.top_products])
    for case in load_cases(DATA / "evaluation" / f"{name}.jsonl", shop.query):
        if case.kind not in ("name", "no tool"):
            said = " ".join(toolbox.call(each["name"], first_spellings(each)).content for each in case.calls)
            assert all(states(said, fact) for fact in case.facts), case.question


def first_spellings(call):
    given = call["arguments"].items()
    return {name: value["any_of"][0] if isinstance(value, dict) else value for name, value in given}
