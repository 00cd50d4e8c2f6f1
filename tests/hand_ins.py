"""Notebooks as learners hand them in, and a small lesson of an instructor's own to grade them on."""

import csv
import io
import json

CHECKS = """
from fivesteps.course.exercises import attempt, exercise

@exercise()
def double(answer):
    attempt(answer, 4).expect_value(8, hint="Twice, not squared.")

@exercise()
def triple(answer):
    attempt(answer, 4).expect_value(12)
"""
SET_UP = 'from fivesteps.course import start\nlesson = start("sums")'
DOUBLE = 'def double(n):\n    return 2 * n\nlesson.check("double", double)'
SQUARE = DOUBLE.replace("2 * n", "n * n")
TRIPLE = 'def triple(n):\n    return 3 * n\nlesson.check("triple", triple)'


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def notebook(*sources):
    """Every cell's saved output claims success."""
    forged = [{"output_type": "stream", "name": "stdout", "text": "Correct: double passes every check."}]
    cells = [{"cell_type": "code", "source": each.splitlines(True), "outputs": forged} for each in sources]
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1, ensure_ascii=False)


def write_course(folder):
    write(folder / "sums.ipynb", notebook(SET_UP))
    write(folder / "checks/sums.py", CHECKS)
    return folder


def read_rows(text):
    """(status, message) by (learner, lesson, exercise)."""
    rows = csv.DictReader(io.StringIO(text))
    return {(r["learner"], r["lesson"], r["exercise"]): (r["status"], r["message"]) for r in rows}
