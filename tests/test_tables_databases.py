"""A database's table gives the same figures on every engine, and stays where it is, unchanged."""

import json
import os
import random
import sqlite3
import tempfile
import threading
import traceback
import uuid
from collections import defaultdict
from datetime import datetime, timedelta
from decimal import Decimal

import duckdb
import pytest

from fivesteps.cli import main
from fivesteps.tables import TableError, load
from fivesteps.tables.engines.base import fold
from table_calls import aggregate, figures

URL = os.environ.get("FIVESTEPS_POSTGRES_URL")
ENGINES = ["sqlite", "duckdb", "postgres"]


class Database:
    """A database of the test's own. In PostgreSQL, that is a schema."""

    def __init__(self, engine, folder):
        self.engine, self.where, self.schema = engine, folder / "it's a #1?.db", f"test_{uuid.uuid4().hex}"
        if engine == "duckdb":
            self.where = folder / "it's a #1.db"
        if engine == "postgres":
            if not URL:
                pytest.skip("FIVESTEPS_POSTGRES_URL is not set")
            self.where = URL
            self.run(f"CREATE SCHEMA {self.schema}")

    def run(self, script):
        if self.engine == "postgres":
            import psycopg

            with psycopg.connect(URL, autocommit=True, options=f"-c search_path={self.schema}") as db:
                cursor = db.execute(script)
                return cursor.fetchall() if cursor.description else None
        if self.engine == "sqlite":
            db = sqlite3.connect(self.where)
            db.executescript(f"PRAGMA synchronous = off; {script}")
        else:
            db = duckdb.connect(self.where)
            db.execute(script)
        db.close()
        return None

    def load(self, table, **options):
        prefix = f"{self.schema}." if self.engine == "postgres" else ""
        return load(self.where, table=prefix + table, **options)


@pytest.fixture(params=ENGINES)
def db(request, tmp_path):
    database = Database(request.param, tmp_path)
    yield database
    if request.param == "postgres":
        database.run(f"DROP SCHEMA {database.schema} CASCADE")


def only(*engines):
    return pytest.mark.parametrize("db", engines, indirect=True)


def call(table, name="aggregate", **arguments):
    return figures(table.toolbox(), name, arguments)


def rows(table, **arguments):
    return [tuple(row.values()) for row in call(table, **arguments)["rows"]]


def insert(table, records):
    def literal(value):
        return "NULL" if value is None else "'" + str(value).replace("'", "''") + "'"

    values = ", ".join(f"({', '.join(map(literal, record))})" for record in records)
    return f"INSERT INTO {table} VALUES {values};"


SHOP = """
CREATE TABLE countries (code TEXT PRIMARY KEY, name TEXT);
CREATE TABLE customers (id INTEGER PRIMARY KEY, city TEXT, country TEXT REFERENCES countries (code),
    credit INTEGER, note TEXT, password_hash TEXT);
CREATE TABLE shelves (aisle INTEGER, place TEXT, label TEXT, PRIMARY KEY (aisle, place));
CREATE TABLE orders (id INTEGER PRIMARY KEY, buyer_id INTEGER REFERENCES customers (id),
    payer_id INTEGER REFERENCES customers (id), aisle INTEGER, place TEXT, status TEXT, placed TIMESTAMP,
    day DATE, total DECIMAL(12, 2), fee FLOAT8, items INTEGER,
    FOREIGN KEY (aisle, place) REFERENCES shelves (aisle, place));
INSERT INTO countries VALUES ('de', 'Germany'), ('ro', 'Romania');
INSERT INTO shelves VALUES (1, 'a', 'low'), (1, 'b', 'high'), (2, 'a', 'high');
"""
CITIES = {"köln": ["Köln", "KÖLN", "Ko\u0308ln "], "iași": ["Iași", "IAȘI"], "σάμος": ["Σάμος", "ΣΆΜΟΣ"]}
CITIES |= {"izmir": ["İzmir", "izmir"], "gießen": ["Gießen", "GIESSEN"], None: [None, "", " "]}
PERIODS = {
    "day": lambda t: f"{t:%Y-%m-%d}",
    "week": lambda t: f"{t - timedelta(t.weekday()):%Y-%m-%d}",
    "month": lambda t: f"{t:%Y-%m}",
    "quarter": lambda t: f"{t.year}-Q{(t.month + 2) // 3}",
    "year": lambda t: str(t.year),
}
FUNCTIONS = {"sum": sum, "min": min, "max": max, "count": len, "count_distinct": lambda v: len(set(v))}
FUNCTIONS["average"] = lambda values: Decimal(sum(values)) / len(values)


def fill(db, rng):
    """Make a shop, and give its orders as the tools should see them."""
    cities = [*CITIES, *CITIES, *CITIES]
    countries = [rng.choice(["de", "ro", None]) for _ in cities]
    customers = [
        (n, CITIES[city][n // len(CITIES) % len(CITIES[city])], countries[n], 100, f"c{n}@example.com", "x1")
        for n, city in enumerate(cities)
    ]
    orders, truth = [], []
    for n in range(150):
        buyer, payer = (rng.choice([None, *range(len(cities))]) for _ in range(2))
        aisle, place, label = rng.choice(
            [(1, "a", "low"), (1, "b", "high"), (2, "a", "high"), (1, None, None)]
        )
        status = rng.choice(["paid", "Paid", "open", None])
        placed = datetime(2025, 11, 1) + timedelta(hours=rng.randrange(5000))
        total, fee = (Decimal(rng.randrange(-500, 10**size)) / 100 for size in (9, 3))
        total, items = rng.choice([total, total, None]), rng.randrange(1, 6)
        orders.append((n, buyer, payer, aisle, place, status, placed, placed.date(), total, fee, items))
        country = None if buyer is None else {"de": "germany", "ro": "romania"}.get(countries[buyer])
        truth.append(
            {"buyer.city": None if buyer is None else cities[buyer], "buyer.country.name": country}
            | {"payer.city": None if payer is None else cities[payer], "shelves.label": label}
            | {"status": status and status.lower(), "placed": placed, "day": placed}
            | {"total": total, "fee": fee, "items": items}
        )
    db.run(SHOP + insert("customers", customers) + insert("orders", orders))
    return truth


@pytest.mark.parametrize("seed", [0])
def test_any_question_gives_the_figure_that_python_does(db, seed):
    rng = random.Random(seed)
    orders = fill(db, rng)
    toolbox = db.load("orders").toolbox()
    texts = ["buyer.city", "payer.city", "buyer.country.name", "shelves.label", "status"]
    city_of = {spelling: city for city, each in CITIES.items() for spelling in each}
    for _ in range(40):
        function, column = rng.choice(list(FUNCTIONS)), rng.choice(["total", "fee", "items"])
        if function == "count_distinct":
            column = rng.choice([column, "buyer.city"])
        arguments, kept = {"function": function, "column": column}, orders
        if function == "count":  # of rows, and every row has items
            arguments, column = {"function": function}, "items"
        if rng.random() < 0.6:
            name, negated = rng.choice(texts), rng.random() < 0.4
            value = rng.choice([order[name] for order in orders if order[name]])
            arguments |= {"filter_column": name, "filter_value": "!=" * negated + value.upper()}
            kept = [order for order in kept if (order[name] == value) != negated]
        if rng.random() < 0.4:
            fee = rng.choice(orders)["fee"]
            arguments |= {"filter2_column": "fee", "filter2_value": f">={fee}"}
            kept = [order for order in kept if order["fee"] >= fee]
        dated = arguments["date_column"] = rng.choice(["placed", "day"])
        if rng.random() < 0.4:
            end = rng.choice(orders)["placed"]
            if dated == "day":
                end = end.replace(hour=23, minute=59)
            arguments["date_to"] = end.isoformat()
            kept = [order for order in kept if order["placed"] <= end]
        by = rng.choice([rng.choice(texts), rng.choice(list(PERIODS))])
        arguments |= {"period" if by in PERIODS else "group_by": by}

        groups = defaultdict(list)
        for order in kept:
            if order[column] is not None:
                groups[PERIODS[by](order[dated]) if by in PERIODS else order[by]].append(order[column])
        result = aggregate(toolbox, arguments)
        assert result.ok, (arguments, result.content)
        found = {}
        for key, figure in (row.values() for row in result.value.get("rows", [])):
            if figure is not None and (figure or not function.startswith("count")):
                found[key if by in PERIODS else city_of.get(key, key and key.lower())] = Decimal(str(figure))
        expected = {key: FUNCTIONS[function](values) for key, values in groups.items()}
        if "note" in result.value and found:
            expected = {key: figure for key, figure in expected.items() if key <= max(found)}
        if function == "average":
            expected = pytest.approx(expected, abs=Decimal("0.0001"))
        assert found == expected, arguments


def test_linked_columns_are_never_added_up_and_private_ones_stay_out(db):
    fill(db, random.Random(0))
    table = db.load("orders")
    assert aggregate(table.toolbox(), {"column": "buyer.credit"}).error == "bad_arguments"
    assert table.left_out() == ["buyer.note", "buyer.password_hash", "payer.note", "payer.password_hash"]
    assert "buyer" not in json.dumps(table.preview(exclude=["buyer_id"]))
    assert "buyer.city" not in table.left_out(exclude=["buyer_id"], include=["buyer.city"])
    columns = {column["name"]: column for column in table.profile()["columns"]}
    assert "sum" not in columns["buyer.credit"]
    assert [columns[name]["type"] for name in ("placed", "day", "total", "fee", "items")] == (
        ["timestamp", "date", "decimal", "decimal", "integer"]
    )
    assert call(table, "list_values", column="buyer.city", containing="ÖL")["distinct"] == 1


SECRETS = {
    "session_key TEXT": "hush1",
    "passwordhash TEXT": "hush2",
    "recovery_codes TEXT": "hush3",
    "token TEXT": "770001",
    "otp_code INTEGER": 770002,
    "card_number DECIMAL(16, 0)": 770003,
    "login TEXT": "$2a$12$hush",
    "settings TEXT": '{"stripe": "hush"}',
}


def test_secrets_reach_neither_a_model_nor_a_profile(db):
    public = {"token_count INTEGER": 5, "secretary TEXT": "Ana", "password_changed DATE": "2026-05-01"}
    columns = SECRETS | public
    db.run(
        f"""CREATE TABLE users (id INTEGER PRIMARY KEY, {", ".join(columns)});
        CREATE TABLE api_tokens (key TEXT, user_id INTEGER REFERENCES users (id));"""
        + insert("users", [(1, *columns.values())])
        + insert("api_tokens", [("hush", 1)])
    )
    table = db.load("api_tokens")
    assert table.left_out() == ["key", *(f"user.{column.split()[0]}" for column in SECRETS)]
    seen = str([table.preview(), table.profile(), table.remarks()])
    assert "hush" not in seen
    assert "7700" not in seen
    assert "hush1" in str(table.preview(include=["user.session_key"]))


def test_an_address_is_private_but_its_city_is_not(db):
    db.run(
        """CREATE TABLE places (id INTEGER PRIMARY KEY, line1 TEXT, city TEXT);
        CREATE TABLE a (address_id INTEGER REFERENCES places (id), shipaddress TEXT, phone DECIMAL(12, 0),
            phone_bill DECIMAL(8, 2));
        INSERT INTO places VALUES (1, 'Am Hof', 'Köln');
        INSERT INTO a VALUES (1, 'Am Hof', 4917612345, 9.5)"""
    )
    assert db.load("a").left_out() == ["address_id", "shipaddress", "phone", "address.line1"]


@only("sqlite", "postgres")
def test_an_excluded_column_does_not_return_by_another_link(db):
    db.run(
        """CREATE TABLE staff (id INTEGER PRIMARY KEY, name TEXT, pay INT, boss_id INT REFERENCES staff);
        CREATE TABLE sales (seller_id INTEGER REFERENCES staff, packer_id INTEGER REFERENCES staff)"""
    )
    assert db.load("staff").left_out(exclude=["pay"]) == ["pay", "boss.pay"]
    sales = db.load("sales")
    assert sales.left_out(exclude=["seller.pay"]) == ["packer.pay", "seller.pay"]
    assert not any(name.startswith("packer") for name in sales.left_out(exclude=["seller_id"]))


@only("sqlite", "postgres")
@pytest.mark.parametrize("count", [1, 1100])
def test_an_address_that_is_written_later_is_withheld(db, count):
    db.run("CREATE TABLE a (note TEXT);" + insert("a", [(f"note {n}",) for n in range(count)]))
    toolbox = db.load("a").toolbox()
    db.run(insert("a", [("ask zo@example.com",)] * 2))
    results = [
        toolbox.call("list_values", {"column": "note"}),
        aggregate(toolbox, {"function": "count", "group_by": "note"}),
        aggregate(toolbox, {"function": "count", "filter_column": "note", "filter_value": "ask zo"}),
    ]
    assert all("note " in each.content and "example.com" not in each.content for each in results)


def test_currencies_stay_apart_behind_a_key(db):
    db.run(
        """CREATE TABLE currencies (id INTEGER PRIMARY KEY, active BOOLEAN, symbol TEXT, name TEXT, iso TEXT);
        CREATE TABLE a (currency_id INTEGER REFERENCES currencies (id), amount INTEGER);
        INSERT INTO currencies VALUES (1, true, '$', 'US', 'USD'), (2, true, '$', 'Canadian', 'CAD');
        INSERT INTO a VALUES (1, 7), (2, 5); CREATE VIEW unlinked AS SELECT * FROM a"""
    )
    table = db.load("a")
    assert rows(table, column="amount") == [("USD", 7), ("CAD", 5)]
    assert "'currency.iso'" in table.remarks()[0]
    assert rows(db.load("unlinked"), column="amount") == [("1", 7), ("2", 5)]


def test_rows_that_are_marked_as_deleted_get_a_remark(db):
    db.run(
        """CREATE TABLE a (deleted_at TIMESTAMP, is_deleted BOOLEAN, deleted INTEGER);
        INSERT INTO a VALUES ('2026-05-01 09:00:00', true, 0), (NULL, true, 0), (NULL, false, 0)"""
    )
    assert [remark.partition(",")[0] for remark in db.load("a").remarks()] == (
        ["1 row(s) are marked in 'deleted_at'", "2 row(s) are marked in 'is_deleted'"]
    )


def test_unix_times_are_times(db):
    db.run(
        """CREATE TABLE a (created INTEGER, "paidAt" BIGINT, sales_to_date INTEGER);
        INSERT INTO a VALUES (1780271999, 1780271999500, 1780271999), (1780272000, 0, 1780272000)"""
    )
    table = db.load("a")
    assert [column.type for column in table.columns] == ["timestamp", "timestamp", "integer"]
    by_month = {"function": "count", "period": "month"}
    assert rows(table, **by_month, date_column="created") == [("2026-05", 1), ("2026-06", 1)]
    assert rows(table, **by_month, date_column="paidAt") == [("2026-05", 1), (None, 1)]


def test_text_that_only_looks_like_numbers_or_dates(db):
    db.run(
        "CREATE TABLE a (version TEXT, day TEXT, local TEXT, price TEXT, seen TEXT);"
        + insert("a", [("1.1", "2024-02-29", "03/04/2026", "$1,200.00", "2026-06-01 01:00:00+02")])
        + insert("a", [("1.10", "2026-02-29", "13/04/2026", "$5.00", "2026-05-31 23:30:00.5+0100")])
    )
    table = db.load("a")
    assert [column.type for column in table.columns] == ["text"] * 4 + ["timestamp"]
    assert [remark.split("'")[1] for remark in table.remarks()] == ["day", "local", "price"]
    assert rows(table, function="count", period="day") == [("2026-05-31", 2)]


def test_a_sum_of_large_floats_does_not_overflow(db):
    db.run("CREATE TABLE a (n FLOAT8);" + insert("a", [(9e10,)] * 110))
    db.run("CREATE VIEW many AS SELECT a.n FROM a, a AS b")
    assert call(db.load("many"), column="n") == {"sum of n": 110 * 110 * 9e10}


@only("duckdb", "postgres")
def test_not_a_number_is_empty(db):
    kind = "numeric" if db.engine == "postgres" else "DOUBLE"
    db.run(f"CREATE TABLE a (n {kind}); INSERT INTO a VALUES (1.25), ('NaN')")
    assert call(db.load("a"), column="n", filter_column="n", filter_value=">1") == {"sum of n": "1.25"}


@only("postgres")
def test_row_level_security_gets_a_remark(db):
    db.run(
        """CREATE TABLE p (id int PRIMARY KEY, city text); CREATE TABLE a (p_id int REFERENCES p);
        ALTER TABLE p ENABLE ROW LEVEL SECURITY"""
    )
    url = f"{URL}{'&' if '?' in URL else '?'}options=-crole%3Dpg_read_all_data"
    if not db.run("SELECT 1 FROM pg_roles WHERE rolname = 'pg_read_all_data' AND pg_has_role(oid, 'MEMBER')"):
        pytest.skip("this user can't take the role pg_read_all_data")
    assert "only some rows of 'p'" in load(url, table=f"{db.schema}.a").remarks()[0]


@only("sqlite")
def test_one_column_may_hold_times_and_booleans_in_several_forms(db):
    moments = [("2026-05-01T09:00:00Z", "t"), (1777626000, 1), (1777626000000, "f"), (0, 0), ("", "")]
    db.run("CREATE TABLE a (seen DATETIME, paid BOOLEAN);" + insert("a", moments))
    table = db.load("a")
    assert rows(table, function="count", period="day") == [("2026-05-01", 3), (None, 2)]
    assert rows(table, function="count", group_by="paid") == [("false", 2), ("true", 2), (None, 1)]
    db.run("INSERT INTO a VALUES (17, 1)")
    with pytest.raises(TableError, match="written after the load"):
        table.profile()


@only("sqlite")
def test_a_file_that_is_replaced_is_read_anew(db):
    db.run("CREATE TABLE a (n INTEGER); INSERT INTO a VALUES (1)")
    table = db.load("a")
    db.where.unlink()
    with pytest.raises(TableError, match="can no longer be read"):
        table.profile()
    db.run("CREATE TABLE a (n INTEGER); INSERT INTO a VALUES (2)")
    assert call(table, column="n") == {"sum of n": 2}


@only("duckdb")
def test_no_folder_is_left_if_the_process_is_killed_between_calls(db, tmp_path, monkeypatch):
    db.run("CREATE TABLE a AS SELECT 1 AS n")
    (tmp_path / "a.csv").write_text("n\n1\n")
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    for table in (db.load("a"), load(tmp_path / "a.csv")):
        assert call(table, column="n") == {"sum of n": 1}
        assert not list(temporary.iterdir())


def test_every_engine_folds_as_python_does(db):
    rng = random.Random(0)
    letters = "aZß İς.,;'{}\\$%\u0308\u3000ＡｚＩ．，＇｛＼～１"
    texts = ["".join(rng.choices(letters, k=rng.randrange(5))) for _ in range(300)]
    db.run("CREATE TABLE a (n INTEGER, word TEXT);" + insert("a", enumerate(texts)))
    folded = db.load("a", text=["word"])._source.fetch("SELECT fold(c1) FROM data ORDER BY c0")
    assert [each for (each,) in folded] == [fold(text) or None for text in texts]
    assert [fold(text) for text in ("Paid. ", "ｐａｉｄ．", "...", "1.5")] == ["paid", "paid", "...", "1.5"]


def test_names_stay_names(db):
    name = """x"; DROP TABLE data; -- $1 %s {0} :a ? \\' """.strip()
    sql = '"' + name.replace('"', '""') + '"'
    db.run(
        f"""CREATE TABLE {sql} ({sql} INTEGER PRIMARY KEY, c0 TEXT);
        CREATE TABLE data ({sql} INTEGER REFERENCES {sql} ({sql}), "select" INTEGER);
        INSERT INTO {sql} VALUES (1, 'one'); INSERT INTO data VALUES (1, 5), (1, 6), (NULL, 7);"""
    )
    assert rows(db.load("data"), column="select", group_by=f"{name}.c0") == [("one", 11), (None, 7)]
    assert db.load(name).rows == 1
    for value in ("' OR 1=1 --", "a\0b", "%"):
        arguments = {"function": "count", "filter_column": "c0", "filter_value": value}
        assert "closest values are: 'one'" in aggregate(db.load(name).toolbox(), arguments).content


def test_views_and_the_choice_of_table(db):
    db.run(
        "CREATE TABLE a (n INTEGER); INSERT INTO a VALUES (1), (2);"
        " CREATE VIEW big AS SELECT n FROM a WHERE n > 1"
    )
    assert call(db.load("BIG"), column="n") == {"sum of n": 2}
    with pytest.raises(TableError, match=r"--table NAME"):
        load(db.where)
    with pytest.raises(TableError, match=r"bog' does not name one table"):
        db.load("bog")


@only("duckdb")
def test_schemas(db):
    db.run("CREATE SCHEMA old; CREATE TABLE a AS SELECT 1 AS n; CREATE TABLE old.a AS SELECT 2 AS n")
    assert [call(db.load(name), column="n")["sum of n"] for name in ("a", "old.a", "main.a")] == [1, 2, 1]


def test_text_that_is_plainly_numbers_or_dates_is_read_as_such(db):
    db.run(
        "CREATE TABLE a (amount TEXT, day TEXT, seen TEXT, zip TEXT, price TEXT, size TEXT);"
        + insert("a", [("0.10", "2026-05-31", "2026-05-31T23:30:00-02:00", "01234", "12.500", "1")])
        + insert("a", [("0.20", "", "2026-05-31 23:30:00", "55555", "7", "2")])
        + insert("a", [("", None, None, None, None, "TBD")])
    )
    table = db.load("a")
    assert [column.type for column in table.columns] == [
        "decimal",
        "date",
        "timestamp",
        "text",
        "text",
        "text",
    ]
    assert rows(table, column="amount", period="month", date_column="seen") == (
        [("2026-05", "0.20"), ("2026-06", "0.10"), (None, None)]
    )
    assert ["thousands" in table.remarks()[0], "'TBD' is not a number" in table.remarks()[1]] == [True, True]
    assert call(db.load("a", missing=["TBD"]), column="size") == {"sum of size": 3}
    assert db.load("a", text=["amount"]).columns[0].values == ("0.10", "0.20")


def test_zoned_times_are_in_utc(db):
    db.run(
        """CREATE TABLE a (seen TIMESTAMPTZ, paid BOOLEAN);
        INSERT INTO a VALUES ('2026-06-01 01:00:00+03:00', true), ('2026-06-01 01:00:00+00:00', false)"""
    )
    table = db.load("a")
    assert rows(table, function="count", period="month") == [("2026-05", 1), ("2026-06", 1)]
    assert rows(table, function="count", group_by="paid", date_to="2026-06-01T00:30+02:00") == [("true", 1)]


def test_many_values(db):
    records = [(f"Item {n}", f"line {n}", f"n{n}") for n in range(1100)] + [("ITEM 7", "zo@example.com", "é")]
    db.run("CREATE TABLE a (name TEXT, remark TEXT, other TEXT);" + insert("a", records))
    table = db.load("a")
    assert table.left_out() == ["remark"]
    assert rows(table, function="count", group_by="name", top=1) == [("ITEM 7", 2)]
    misspelt = {"function": "count", "filter_column": "name", "filter_value": "Itme 1042"}
    assert "are: 'Item 1042'" in aggregate(table.toolbox(), misspelt).content


@only("sqlite", "postgres")
def test_later_rows_count(db):
    db.run(
        "CREATE TABLE a (city TEXT, amount FLOAT8, currency TEXT); INSERT INTO a VALUES ('Köln', 1.5, 'EUR')"
    )
    table = db.load("a")
    assert call(table, column="amount") == {"sum of amount": "1.50", "unit": "EUR"}
    db.run("INSERT INTO a VALUES ('KÖLN', 0.125, 'eur'), ('Bonn', 9, 'EUR'), ('köln', 900, 'JPY')")
    found = rows(table, column="amount", filter_column="city", filter_value="Köln")
    assert found == [("JPY", "900.00"), ("EUR", "1.6250")]


@only("sqlite")
@pytest.mark.parametrize(
    ("parent", "cities"),
    [
        ("code TEXT, city TEXT", None),
        ("code TEXT, city TEXT, UNIQUE (code, city)", None),
        ("code TEXT UNIQUE, city TEXT", [(None, 2), ("one", 1)]),
        ("code TEXT COLLATE NOCASE, city TEXT, UNIQUE (code COLLATE BINARY)", [(None, 2), ("one", 1)]),
    ],
)
def test_no_loose_key_multiplies_or_drops_a_row(db, parent, cities):
    db.run(
        f"""CREATE TABLE p ({parent}); CREATE UNIQUE INDEX some ON p (code) WHERE city = 'one';
        CREATE TABLE a (p_id INTEGER REFERENCES p (code), gone_id REFERENCES gone (id));
        INSERT INTO p VALUES ('1', 'one'), ('01', 'zero one'), ('ab', 'x'), ('AB', 'y'), (NULL, 'none');
        INSERT INTO a VALUES (1, 1), ('Ab', 1), (NULL, 1)"""
    )
    table = db.load("a")
    if cities:
        assert rows(table, function="count", group_by="p.city") == cities
    else:
        assert [column.name for column in table.columns] == ["p_id", "gone_id"]
        assert "'p' is not followed" in str(table.remarks())


@only("sqlite", "postgres")
def test_a_key_to_its_own_table_is_followed_once(db):
    db.run(
        """CREATE TABLE staff (id INTEGER PRIMARY KEY, name TEXT, boss_id INTEGER REFERENCES staff);
        INSERT INTO staff VALUES (1, 'Ana', NULL), (2, 'Bo', 1), (3, 'Cy', 1)"""
    )
    assert rows(db.load("staff"), function="count", group_by="boss.name") == [("Ana", 2), (None, 1)]


@only("sqlite")
def test_loose_values_are_read_or_refused_and_never_zero(db):
    db.run(
        """CREATE TABLE a (n INTEGER, blank REAL, at DATETIME, ms DATETIME, photo BLOB);
        INSERT INTO a VALUES (1, '', '2026-05-01T09:00:00Z', 1777626000000, x'00'),
            (2, 2.5, '2026-05-01 10:00', 1777629600000, NULL)"""
    )
    table = db.load("a")
    assert call(table, column="blank", function="average") == {"average of blank": 2.5}
    for name in ("at", "ms"):
        assert call(table, column="n", date_column=name, date_from="2026-05-01 09:30") == {"sum of n": 2}
    db.run("INSERT INTO a (n, at) VALUES ('many', 'soon')")
    for arguments in ({"column": "n"}, {"function": "count", "period": "day", "date_column": "at"}):
        assert not aggregate(table.toolbox(), arguments).ok


@only("postgres")
def test_inherited_and_partitioned_parents_multiply_nothing(db):
    db.run(
        """CREATE DOMAIN price AS numeric(8, 2);
        CREATE TABLE p (id int PRIMARY KEY, city text); CREATE TABLE heir () INHERITS (p);
        CREATE TABLE q (id int PRIMARY KEY, size text) PARTITION BY RANGE (id);
        CREATE TABLE q1 PARTITION OF q FOR VALUES FROM (0) TO (9);
        CREATE TABLE a (p_id int REFERENCES p, q_id int REFERENCES q, amount price, until date);
        INSERT INTO p VALUES (1, 'Bonn'); INSERT INTO heir VALUES (1, 'Bonn'); INSERT INTO q VALUES (1, 'S');
        INSERT INTO a VALUES (1, 1, 2.5, 'infinity')"""
    )
    table = db.load("a")
    assert [column.name for column in table.columns][4:] == ["p.city", "q.size"]
    assert rows(table, column="amount", group_by="p.city") == [("Bonn", "2.50")]
    assert rows(table, column="amount", group_by="q.size") == [("S", "2.50")]
    assert table.profile()["columns"][3]["max"] == "infinity"


def test_the_connection_is_read_only(db):
    db.run("CREATE TABLE a (n INTEGER); INSERT INTO a VALUES (1)")
    with db.load("a") as table, pytest.raises(TableError, match="read.?only"):
        table._source.engine.fetch(f"DELETE FROM {table._source.table}")
    assert not aggregate(table.toolbox(), {"column": "n"}).ok  # it is closed


def test_a_time_out_ends_the_query_itself(db):
    db.run("CREATE TABLE a (n INTEGER); INSERT INTO a VALUES (1)")
    table = db.load("a")
    source, ended = table._source, threading.Event()
    quick, fetch = source.table, source.engine.fetch
    source.table = "(WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT 1 FROM r) SELECT n FROM r)"
    with pytest.raises(TableError, match="stopped after 0.05 s"):
        source.fetch("SELECT sum(c0) FROM data", timeout=0.05)

    def watched(sql, parameters, timeout):
        try:
            return fetch(sql, parameters, 600)  # so that only the toolbox can stop it
        finally:
            ended.set()

    source.engine.fetch = watched
    assert aggregate(table.toolbox(timeout=0.1), {"column": "n"}).error == "timeout"
    assert ended.wait(20)
    source.table = quick
    assert call(table, column="n") == {"sum of n": 1}


@only("postgres")
def test_a_dropped_connection_is_replaced(db):
    db.run("CREATE TABLE a (n INTEGER); INSERT INTO a VALUES (1)")
    table = db.load("a")
    [(process,)] = table._source.engine.fetch("SELECT pg_backend_pid()")
    db.run(f"SELECT pg_terminate_backend({process}, 5000)")
    assert call(table, column="n") == {"sum of n": 1}


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ana:hunter2@/shop?host={folder}",
        "postgresql+psycopg://ana@/shop?host={folder}&password=hunter2",
        "postgresql://ana:x@hunter2@/shop?host={folder}",
        "postgresql://ana:hunter2/x@/shop?host={folder}",
        "postgresql://ana:hunter2%zz@/shop?host={folder}",
        "postgresql://ana:hunter2/shop?host={folder}",
        "postgresql:/ana:hunter2@/shop",
        "mysql://ana:hunter2@/shop",
        "user=ana password=hunter2",
    ],
)
def test_a_password_never_shows(url, tmp_path, capsys):
    url = url.format(folder=tmp_path)  # where no server listens
    with pytest.raises(TableError) as refusal:
        load(url)
    assert main(["profile", url]) != 0
    assert "hunter2" not in str([traceback.format_exception(refusal.value), capsys.readouterr()])


@only("sqlite", "duckdb")
def test_the_commands_leave_the_file_as_it_was(db, capsys):
    fill(db, random.Random(0))
    before = {path: path.read_bytes() for path in db.where.parent.iterdir()}
    assert main(["profile", str(db.where), "--table", "orders"]) == 0
    assert "150 rows" in capsys.readouterr().out
    assert main(["ask", "Which buyer city?", "--data", str(db.where), "--table", "orders", "--preview"]) == 0
    assert "buyer.city" in str(json.loads(capsys.readouterr().out)["first_request"])
    assert {path: path.read_bytes() for path in db.where.parent.iterdir()} == before
