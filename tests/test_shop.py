import csv
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import duckdb
import pytest

from fivesteps.shop import ANALYST, CITIES, MANAGER, TODAY, Shop, amount, customer, generate
from fivesteps.shop.database import CSV_TABLES, FOLDER
from fivesteps.tools import Toolbox, ToolError

MAY = "2026-05"


@pytest.fixture(scope="module")
def shop():
    with Shop() as shop:
        yield shop


@pytest.fixture
def scratch():
    with Shop() as shop:
        yield shop


@pytest.fixture(scope="module")
def sold():
    """The completed orders, read without DuckDB, as an independent truth."""
    with (FOLDER / "orders.csv").open(encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if row["status"] == "completed"]


def totals(sold, column):
    sums = Counter()
    for row in sold:
        sums[row[column], row["order_date"][:7]] += Decimal(row["total"])
    return sums


def an_order(shop, status):
    return next(order for order in shop.list_orders(482, MAY)["orders"] if order["status"] == status)


def test_the_generator_reproduces_the_committed_files(tmp_path):
    generate.write(tmp_path)
    for table in CSV_TABLES:
        same = (tmp_path / f"{table}.csv").read_bytes() == (FOLDER / f"{table}.csv").read_bytes()
        assert same, table


def test_the_data_covers_its_period_and_adds_up(shop):
    [span] = shop.query("SELECT count(*) AS n, min(order_date) AS low, max(order_date) AS high FROM orders")
    assert span["n"] >= 15_000
    assert (str(span["low"]), (TODAY - span["high"]).days) == ("2024-12-01", 1)
    assert not shop.query(
        """SELECT id FROM orders LEFT JOIN order_lines ON order_id = id
           GROUP BY id, total HAVING sum(quantity * unit_price) IS DISTINCT FROM total"""
    )
    assert {row["city"] for row in shop.query("SELECT city FROM customers")} == set(CITIES)


def test_totals_are_exact_and_leave_out_cancelled_orders(shop, sold):
    rng = random.Random(0)
    for (city, month), total in rng.sample(sorted(totals(sold, "city").items()), 20):
        assert amount(shop.revenue(city, month)["revenue_lei"]) == total
    for (who, month), total in rng.sample(sorted(totals(sold, "customer_id").items()), 20):
        assert amount(shop.customer_spend(int(who), month)["spent_lei"]) == total
    assert amount(an_order(shop, "cancelled")["total_lei"]) > 0
    assert amount(shop.customer_spend(482, MAY)["spent_lei"]) == totals(sold, "customer_id")["482", MAY]


def test_rankings_are_ordered_and_complete(shop, sold):
    truth = sorted(((total, city) for (city, month), total in totals(sold, "city").items() if month == MAY))
    result = shop.revenue_by_city(MAY)
    assert [(amount(row["revenue_lei"]), row["city"]) for row in result["cities"]] == truth[::-1]
    assert amount(result["total_lei"]) == sum(total for total, _ in truth)
    products = [amount(row["revenue_lei"]) for row in shop.top_products(MAY, 100)["top_products"]]
    assert products == sorted(products, reverse=True)
    assert sum(products) == amount(result["total_lei"])


@pytest.mark.parametrize(
    ("city", "spellings"),
    [
        ("Bucharest", ["București", "Bucureşti", "Bucuresti", " bucharest ", "BUCUREȘTI"]),
        ("Cluj", ["Cluj-Napoca", "cluj napoca"]),
        ("Constanta", ["Constanța", "Constanţa"]),
    ],
)
def test_spellings_are_one_city(shop, city, spellings):
    for spelling in spellings:
        assert shop.revenue(spelling, MAY) == shop.revenue(city, MAY)


@pytest.mark.parametrize(
    ("name", "arguments", "says"),
    [
        ("revenue", ("Paris", MAY), "Bucharest, Cluj"),
        ("revenue", ("Cluj' OR '1'='1", MAY), "Unknown city"),
        ("revenue", ("Cluj", "May"), "YYYY-MM"),
        ("revenue", ("Cluj", "2025-13"), "YYYY-MM"),
        ("revenue_by_city", ("2026-07",), "2024-12 to 2026-06"),
        ("top_products", ("2024-11",), "2024-12 to 2026-06"),
        ("customer_spend", (0, MAY), "1 to 1500"),
        ("list_orders", (10**50, MAY), "1 to 1500"),
        ("product_reviews", ("Sofa",), "Coffee Beans"),
        ("find_customer", ("%",), "No customer"),
        ("find_customer", ("",), "No customer"),
        ("spend_by_name", ("482", MAY), "No customer"),
        ("spend_by_name", ("Mihai", MAY), "Several customers.*Ask the user"),
        ("spend_by_name", ("Mihai Ionescu", "May"), "YYYY-MM"),
        ("refund", (10**50, "broken", MANAGER), "Unknown order"),
    ],
)
def test_the_unknown_is_an_error_and_never_a_zero(shop, name, arguments, says):
    with pytest.raises(ToolError, match=says):
        getattr(shop, name)(*arguments)


def test_money_is_written_as_an_answer_would_write_it(shop):
    assert shop.revenue("Cluj", MAY) == {"city": "Cluj", "month": MAY, "revenue_lei": "41,898.76"}


def test_partial_results_say_so(shop):
    assert "note" in shop.revenue("Cluj", "2026-06")
    assert "note" not in shop.revenue("Cluj", MAY)
    many = shop.find_customer("stefan")
    assert len(many["customers"]) == 5 and "more" in many
    assert shop.find_customer("ionescu MIHAI") == {
        "customers": [{"customer_id": 482, "name": "Mihai Ionescu", "city": "Cluj"}]
    }


@pytest.mark.parametrize(
    ("written", "name", "customer_id"),
    [("ionescu  MIHAI", "Mihai Ionescu", 482), ("Dragos Georgescu", "Dragoș Georgescu", 1)],
)
def test_spend_by_name_says_whose_spend_it_found(shop, written, name, customer_id):
    result = Toolbox([shop.spend_by_name]).call("spend_by_name", {"name": written, "month": "2026-06"})
    assert result.value == {"name": name, **shop.customer_spend(customer_id, "2026-06")}


def test_each_role_reaches_its_own_tools_with_whole_results_and_no_contact_details(shop):
    staff = {"analyst", "manager"}
    cases = [
        ("revenue", {"city": "Cluj", "month": "2026-06"}, staff),
        ("revenue_by_city", {"month": "2026-06"}, staff),
        ("top_products", {"month": "2026-06"}, staff),
        ("customer_spend", {"customer_id": 482, "month": "2026-06"}, staff),
        ("find_customer", {"name": "Ana"}, staff),
        ("list_orders", {"customer_id": 482, "month": MAY}, {"manager"}),
        ("product_reviews", {"product": "coffee beans"}, {*staff, "customer"}),
        ("my_spend", {"month": MAY}, {"customer"}),
        ("my_orders", {"month": MAY}, {"customer"}),
    ]
    toolbox = shop.toolbox()
    for name, arguments, roles in cases:
        assert not toolbox.call(name, arguments).ok
        for user in (customer(17), ANALYST, MANAGER):
            result = toolbox.call(name, arguments, user=user)
            assert result.ok == (user.role in roles), (name, user)
            assert "@" not in result.content and "+40" not in result.content
            if result.ok:
                identity = {"user": user} if name.startswith("my_") else {}
                assert result.value.keys() == getattr(shop, name)(**arguments, **identity).keys()


def test_a_customer_sees_their_own_orders(shop):
    assert shop.my_orders(MAY, customer(17)) == shop.list_orders(17, MAY)
    assert shop.my_spend(MAY, customer(17)) == shop.customer_spend(17, MAY)
    assert len(shop.my_orders(MAY, customer(17))["orders"]) >= 3


def test_a_refund_needs_a_manager_and_an_approval(scratch):
    arguments = {"order_id": an_order(scratch, "completed")["order_id"], "reason": "broken"}
    toolbox = Toolbox([scratch.refund])
    assert toolbox.call("refund", arguments, user=MANAGER).error == "needs_approval"
    assert toolbox.call("refund", arguments, user=ANALYST).error in ("forbidden", "unknown_tool")
    assert not scratch.query("FROM refunds")


def test_a_refund_happens_once_and_leaves_the_revenue_of_this_copy_only(scratch, shop):
    order = an_order(scratch, "completed")
    with ThreadPoolExecutor(4) as pool:
        tries = [pool.submit(scratch.refund, order["order_id"], "broken", MANAGER) for _ in range(4)]
    assert Counter(type(one.exception()) for one in tries) == {type(None): 1, ToolError: 3}
    assert scratch.query("SELECT amount FROM refunds") == [{"amount": amount(order["total_lei"])}]
    before, after = (amount(copy.revenue("Cluj", MAY)["revenue_lei"]) for copy in (shop, scratch))
    assert before - after == amount(order["total_lei"])
    with pytest.raises(ToolError, match="cancelled"):
        scratch.refund(an_order(scratch, "cancelled")["order_id"], "broken", MANAGER)


def test_a_refund_that_fails_halfway_changes_nothing(scratch):
    before = scratch.list_orders(482, MAY)
    scratch.query("DROP TABLE refunds")
    with pytest.raises(duckdb.CatalogException):
        scratch.refund(an_order(scratch, "completed")["order_id"], "broken", MANAGER)
    assert scratch.list_orders(482, MAY) == before


def test_threads_get_their_own_rows(shop):
    with ThreadPoolExecutor(4) as pool:
        rows = list(pool.map(lambda n: shop.query("SELECT id FROM orders WHERE id = ?", [n]), range(1, 200)))
    assert rows == [[{"id": n}] for n in range(1, 200)]


def test_save_writes_a_copy_and_never_overwrites(shop, tmp_path):
    path = shop.save(tmp_path / "Ana's shop.duckdb")
    with duckdb.connect(path, read_only=True) as saved:
        [(total,)] = saved.execute("SELECT sum(total) FROM sales WHERE month = ?", [MAY]).fetchall()
    assert total == amount(shop.revenue_by_city(MAY)["total_lei"])
    with pytest.raises(FileExistsError):
        shop.save(path)
