"""Time loading a CSV file against DuckDB's own read, and a tool call against the same SQL run directly.

python benchmarks/tables.py [ROWS ...]    (15000 and 1500000 by default)

Past two million rows, it times only the clean file, and only once.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import duckdb

from fivesteps.tables import load

# Semicolons, day-first dates and decimal commas, so that no column of dates or money takes the short way.
ORDERS = """SELECT range + 1 AS order_id,
    strftime(DATE '2024-01-01' + (hash(range) % 900)::INT, '%d.%m.%Y') AS day,
    'City ' || hash(range, 1) % 40 AS city,
    'Product ' || hash(range, 2) % 200 AS product,
    1 + hash(range, 3) % 9 AS quantity,
    format('{},{:02d} €', hash(range, 4) % 900, hash(range, 5) % 100) AS amount
FROM range(?)"""
# The same orders as a program writes them, which DuckDB can type by itself.
CLEAN = f"""SELECT * REPLACE (strptime(day, '%d.%m.%Y')::DATE AS day,
    replace(amount[:-3], ',', '.')::DECIMAL(9, 2) AS amount) FROM ({ORDERS})"""
SUM = {"measure": "sum of amount"}
CALLS = {
    "top cities": (
        SUM | {"for_each": "city", "top": 5},
        "SELECT c2, sum(c5) FROM data GROUP BY 1 ORDER BY 2 DESC LIMIT 5",
    ),
    "one city by month": (
        SUM | {"where": ["city=City 7"], "for_each": "month of day"},
        "SELECT date_trunc('month', c1), sum(c5) FROM data WHERE c2 = 'City 7' GROUP BY 1 ORDER BY 1",
    ),
}
REPEATS = 15
LARGE = 2_000_000  # rows


def seconds(function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def typed_read(path):
    duckdb.execute("SET enable_progress_bar = false")
    duckdb.execute("CREATE TABLE data AS FROM read_csv(?)", [str(path)])


def cost(read, path):
    """Wall seconds, CPU seconds and the process's peak MB."""
    cpu = time.process_time()
    wall, _ = seconds(read, path)
    cpu = time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # bytes on macOS, and kB on Linux
    return wall, cpu, peak / (1e6 if sys.platform == "darwin" else 1e3)


def in_new_process(function, *arguments):
    """A process's peak memory never falls, and a child starts with its parent's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def write(query, rows, path, separator):
    duckdb.execute("SET enable_progress_bar = false")
    duckdb.sql(query, params=[rows]).write_csv(str(path), sep=separator)


def measure_load(rows: int) -> str:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "clean.csv"
        in_new_process(write, CLEAN, rows, path, ",")
        cells = [f"{rows:,}", f"{path.stat().st_size / 1e6:,.1f}"]
        readers = [partial(load, progress=False), typed_read] * (5 if rows <= LARGE else 1)
        costs = [in_new_process(cost, read, path) for read in readers]  # in turn, to meet the same noise
    ours, theirs = ([median(figure) for figure in zip(*costs[n::2], strict=True)] for n in (0, 1))
    cells += [f"{a:,.2f} / {b:,.2f} = {a / b:.1f}" for a, b in zip(ours[:2], theirs[:2], strict=True)]
    return row([*cells, f"{ours[2]:,.0f} / {theirs[2]:,.0f}"])


def row(cells):
    return "| " + " | ".join(cells) + " |"


def measure(rows: int) -> str:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "orders.csv"
        write(ORDERS, rows, path, ";")
        megabytes = path.stat().st_size / 1e6
        loading, table = seconds(load, path)
    assert table.rows == rows
    cells = [f"{rows:,}", f"{megabytes:,.1f}", f"{loading:.2f}", f"{loading / rows * 1e6:.1f}"]
    toolbox, db = table.toolbox(), table._source.engine.db
    for arguments, sql in CALLS.values():
        by_tool, direct = [], []
        for _ in range(REPEATS):  # in turn, so that both meet the same noise
            took, result = seconds(toolbox.call, "aggregate", arguments)
            by_tool.append(took)
            took, truth = seconds(lambda sql: db.execute(sql).fetchall(), sql)
            direct.append(took)
            assert all(str(total) in result.content for _, total in truth)
        tool, plain = median(by_tool), median(direct)
        cells.append(f"{tool * 1000:.1f} / {plain * 1000:.1f} = {tool / plain:.2f}")
    return row(cells)


if __name__ == "__main__":
    sizes = [int(size) for size in sys.argv[1:]] or [15_000, 1_500_000]
    tables = {
        measure_load: ["Wall s: load / DuckDB", "CPU s: load / DuckDB", "Peak MB: load / DuckDB"],
        measure: ["Load, s", "µs a row", *(f"{name}: tool / SQL, ms" for name in CALLS)],
    }
    for function, names in tables.items():
        timed = [size for size in sizes if function is measure_load or size <= LARGE]
        if timed:
            print("\n" + row(["Rows", "MB", *names]) + "\n" + "|---" * (len(names) + 2) + "|")
        for size in timed:
            print(function(size), flush=True)
