"""Each lesson off the happy path, in one kernel: other answers, cells run again, solutions pasted in.

`pytest -n0 tests/test_lessons.py -k 05` tries one lesson, and `-rP` prints every verdict. In a run of the
whole suite, lesson_plugin.py runs these after each notebook's cells, the slow ones only with `--thorough`.
"""

import re
from collections import Counter
from pathlib import Path

import pytest

from fivesteps.course.exercises import exercises_of, solution_source
from fivesteps.course.exercises.learners_code import fingerprint
from fivesteps.paths import lessons
from lesson_kernel import after_run_all

ANSWERS = Path(__file__).parent / "answers"
HEADING = re.compile(r"^# %% (\w+) (right|wrong): (.+)\n", re.MULTILINE)
MUST_SAY = re.compile(r"^# says: (.+)$", re.MULTILINE)
MUST_NOT_SAY = re.compile(r"^# never says: (.+)$", re.MULTILINE)
STATUS = {"right": "passed", "wrong": "failed"}


@pytest.fixture(scope="module", params=[path.stem for path in lessons()])
def kernel(request):
    with after_run_all(request.param) as kernel:
        yield kernel


def answers_to(lesson):
    """(exercise, "right" or "wrong", remark, code) for each section of the answers file."""
    if not exercises_of(lesson):
        return []
    parts = HEADING.split((ANSWERS / f"{lesson}.py").read_text(encoding="utf-8"))
    return list(zip(parts[1::4], parts[2::4], parts[3::4], parts[4::4], strict=True))


def test_there_are_enough_exercises_and_answers(kernel):
    exercises = exercises_of(kernel.name)
    assert len(exercises) in (2, 3) or kernel.name.startswith("00")
    counts = Counter((name, kind) for name, kind, _, _ in answers_to(kernel.name))
    for name in exercises:
        assert counts[name, "right"] >= 3, f"{name} needs three right answers besides its solution"
        assert counts[name, "wrong"] >= 5, f"{name} needs five wrong answers"


def test_starters_are_not_solved_yet(kernel):
    faults = []
    for name in exercises_of(kernel.name):
        number = kernel.exercise_cell(name)
        if not kernel.first_outputs[number]["text/plain"].count("Not solved yet"):
            faults.append(f'{name} needs @exercise(starter="{fingerprint(kernel.cells[number].source)}")')
    assert not faults, "\n".join(faults)


def test_solutions_pass(kernel):
    solutions = {name: solution_source(kernel.name, name) for name in exercises_of(kernel.name)}
    assert_judged_truly(kernel, [(name, "right", "the solution", code) for name, code in solutions.items()])


@pytest.mark.thorough
def test_answers_are_judged_truly(kernel):
    assert_judged_truly(kernel, answers_to(kernel.name))


def assert_judged_truly(kernel, answers):
    faults = []
    for name, kind, remark, code in answers:
        status, message = kernel.verdict(name, code)
        report = f"{name} {kind}: {remark}\n{message}\n"
        print(report)
        wanted = MUST_SAY.findall(code)
        unwanted = ["could not use your answer", "the reference err-", *MUST_NOT_SAY.findall(code)]
        if not any("NameError" in words for words in wanted):
            unwanted.append("NameError")  # such an answer would be wrong by accident
        if status != STATUS[kind]:
            faults.append(f"[{status}] {report}")
        faults += [f"[should say {words!r}] {report}" for words in wanted if words not in message]
        faults += [f"[should not say {words!r}] {report}" for words in unwanted if words in message]
    assert not faults, "\n".join(faults)


@pytest.mark.thorough
def test_any_cell_can_be_rerun_alone_even_with_the_solutions_pasted(kernel):
    exercises = {kernel.exercise_cell(name): name for name in exercises_of(kernel.name)}
    faults = [kernel.rerun(number) for number in exercises]
    for name in exercises.values():
        assert "error" not in kernel.run(solution_source(kernel.name, name))
    for number in reversed(kernel.code):  # backwards, so that no cell is helped by the one before it
        if number not in exercises:
            with kernel.names_restored():
                faults.append(kernel.rerun(number))
    assert not any(faults), "\n".join(filter(None, faults))
