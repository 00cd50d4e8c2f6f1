"""Time a tool call on each engine, against the SQL that it runs and against the plainest SQL for the figure.

python benchmarks/databases.py [ROWS [REPEATS]]    (PostgreSQL too, if FIVESTEPS_POSTGRES_URL is set)

The first call of each form also has its SQL put into the engine's dialect, so it has a column of its own.
"""

import os
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import duckdb

from fivesteps.tables import load
from fivesteps.tables.source import _translate

SET_UP = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, city TEXT);
CREATE TABLE orders (customer_id INTEGER REFERENCES customers (id), status TEXT, total DECIMAL(10, 2));
CREATE TEMP TABLE n AS
    WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 999) SELECT i FROM n;
INSERT INTO customers SELECT i, 'City ' || (i % 40) FROM n;
INSERT INTO orders SELECT a.i, 'Status ' || ((a.i + b.i) % 4), (a.i * 31 + b.i) / 100.0
    FROM n AS a, n AS b, n AS c WHERE c.i < 20 AND b.i + c.i * 1000 < {rows} / 1000;
"""
CALLS = {
    "top cities": (
        {"measure": "sum of total", "for_each": "customer.city", "top": 5},
        "SELECT city, sum(total) FROM {0}orders LEFT JOIN {0}customers ON id = customer_id"
        " GROUP BY 1 ORDER BY 2 DESC LIMIT 5",
    ),
    "one status": (
        {"measure": "sum of total", "for_each": "nothing", "where": ["status=status 2"]},
        "SELECT sum(total) FROM {0}orders WHERE lower(status) = 'status 2'",
    ),
}
SCHEMA = "fivesteps_benchmark"


def seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def measure(name, table, prefix, repeats):
    engine, toolbox, sent = table._source.engine, table.toolbox(), []
    fetch = engine.fetch

    def recorded(sql, parameters, timeout):
        sent.append((sql, parameters))
        return fetch(sql, parameters, timeout)

    engine.fetch = recorded
    for label, (arguments, plain) in CALLS.items():
        assert toolbox.call("aggregate", arguments).ok
        times = []
        for _ in range(repeats):  # in turn, so that all meet the same noise
            _translate.cache_clear()
            first = seconds(toolbox.call, "aggregate", arguments)
            by_tool = seconds(toolbox.call, "aggregate", arguments)
            with engine.cursor(300) as cursor:
                own, simple = seconds(cursor.run, *sent[-1]), seconds(cursor.run, plain.format(prefix), ())
            times.append((first, by_tool, own, simple))
        first, tool, own, simple = map(median, zip(*times, strict=True))
        ratios = f"{tool / own:.2f} | {tool / simple:.2f} | {first / own:.2f}"
        print(f"| {name} | {label} | {tool * 1000:.1f} | {ratios} |", flush=True)


def main(rows="1500000", repeats="7"):
    script = SET_UP.format(rows=int(rows))
    print(
        "| Engine | Call | Tool, ms | / its SQL | / plain SQL | First call / its SQL |\n" + "|---" * 6 + "|"
    )
    with TemporaryDirectory() as folder:
        with closing(sqlite3.connect(Path(folder, "SQLite"))) as db:
            db.executescript(script)
        with duckdb.connect(Path(folder, "DuckDB")) as db:
            db.execute(script)
        for name, prefix in (("SQLite", ""), ("DuckDB", "source.")):
            with load(Path(folder, name), table="orders") as table:
                measure(name, table, prefix, int(repeats))
    if url := os.environ.get("FIVESTEPS_POSTGRES_URL"):
        import psycopg

        with psycopg.connect(url, autocommit=True) as db:
            db.execute(
                f"CREATE SCHEMA {SCHEMA}; SET search_path = {SCHEMA}; {script} ANALYZE orders, customers"
            )
            try:
                with load(url, table=f"{SCHEMA}.orders") as table:
                    measure("PostgreSQL", table, f"{SCHEMA}.", int(repeats))
            finally:
                db.execute(f"DROP SCHEMA {SCHEMA} CASCADE")


if __name__ == "__main__":
    main(*sys.argv[1:])
