"""Print the benchmarks as Markdown tables. Run it on Linux, with nothing else running.

uv run --project benchmarks benchmarks/run.py [failures] [loop] [crowd] [parallel] [lessons]
"""

import os
import runpy
import sys
from collections.abc import Iterable
from pathlib import Path

from crowd import many_users
from failures import five_failures
from lessons import lesson_costs
from loop import loop_cpu, parallel_calls
from server import serving


def print_table(rows: Iterable[dict[str, str]]) -> None:
    for number, row in enumerate(rows):
        if number == 0:
            print(f"| {' | '.join(row)} |\n|{'---|' * len(row)}")
        print(f"| {' | '.join(row.values())} |", flush=True)
    print()


if __name__ == "__main__":
    os.environ["FIVESTEPS_FORCE_MODE"] = "replay"
    runpy.run_path(str(Path(__file__).parents[1] / "tests" / "offline" / "sitecustomize.py"))  # loopback only
    with serving() as mock:
        tables = {
            "failures": five_failures(mock),  # first, because it forks
            "loop": loop_cpu(mock),
            "crowd": many_users(),
            "parallel": parallel_calls(),
            "lessons": lesson_costs(),
        }
        if unknown := set(sys.argv[1:]) - tables.keys():
            sys.exit(f"There is no benchmark {unknown.pop()!r}. Choose from: {', '.join(tables)}.")
        for name, rows in tables.items():
            if name in sys.argv[1:] or not sys.argv[1:]:
                print_table(rows)
