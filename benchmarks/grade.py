"""`fivesteps grade` against the notebooks' own run time, divided by the cores. The goal is 1.2 at most.

python benchmarks/grade.py [LEARNERS] [LESSONS]     30 and 10 unless told. Run it with nothing else running.

A notebook's own run time is that of Run All in a fresh kernel, alone on the machine. Each learner has solved
some of the exercises, and no two hand-ins are the same, so grading can skip none.
"""

import argparse
import csv
import io
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from fivesteps.course.exercises import solution_source
from fivesteps.course.notebooks import exercises_checked
from fivesteps.local.resources import usable_cores
from fivesteps.paths import lessons

TIMED_LEARNERS = 3  # their notebooks stand for everybody's


def hand_in(lesson: Path, folder: Path) -> Counter[str]:
    """Write one learner's copy of a lesson, and return the statuses that it should get."""
    notebook, draw = nbformat.read(lesson, as_version=4), random.Random(folder.name + lesson.name)
    statuses: Counter[str] = Counter()
    for cell in notebook.cells:
        for name in exercises_checked(cell.source) if cell.cell_type == "code" else []:
            status = draw.choice(["passed", "passed", "unsolved"])
            statuses[status] += 1
            if status == "passed":
                cell.source = f'{solution_source(lesson.stem, name)}\nlesson.check("{name}", {name})'
    notebook.cells.append(nbformat.v4.new_code_cell(f"name = {folder.name!r}"))
    folder.mkdir(exist_ok=True)
    nbformat.write(notebook, folder / lesson.name)
    return statuses


def run_all_seconds(path: Path) -> float:
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(
        notebook, resources={"metadata": {"path": path.parent}}, shutdown_kernel="immediate"
    )
    client.km = client.create_kernel_manager()
    client.km.transport_encryption = "auto"  # or each kernel prints a warning
    started = time.perf_counter()
    client.execute(env=os.environ | {"FIVESTEPS_FORCE_MODE": "replay"}, cleanup_kc=True)
    return time.perf_counter() - started


def main(learners: int, lesson_count: int) -> None:
    chosen, cores = lessons()[1 : lesson_count + 1], usable_cores(logical=True)
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, f"learner {number}") for number in range(learners)]
        expected = sum((hand_in(lesson, folder) for folder in folders for lesson in chosen), Counter[str]())

        run_all_seconds(folders[0] / chosen[0].name)  # fills the disk's cache
        timed = folders[:TIMED_LEARNERS]
        own = sum(run_all_seconds(folder / lesson.name) for folder in timed for lesson in chosen)
        own *= learners / len(timed)

        started = time.perf_counter()
        table = subprocess.check_output(
            [sys.executable, "-m", "fivesteps", "grade", scratch], encoding="utf-8"
        )
        grading = time.perf_counter() - started

    found = Counter(row["status"] for row in csv.DictReader(io.StringIO(table)))
    assert found == expected, f"grading found {found}, not {expected}"
    print("| Learners | Lessons | Cores | Own run time, s | Grading, s | Grading / (own run time / cores) |")
    print("|---|---|---|---|---|---|")
    print(
        f"| {learners} | {len(chosen)} | {cores} | {own:.0f} | {grading:.0f} | {grading * cores / own:.2f} |"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("learners", nargs="?", type=int, default=30)
    parser.add_argument("lessons", nargs="?", type=int, default=10)
    arguments = parser.parse_args()
    main(arguments.learners, arguments.lessons)
