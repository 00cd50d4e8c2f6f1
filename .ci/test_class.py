"""`fivesteps grade` on a class that does everything wrong, and on the course's own lessons."""

import os
import signal
import subprocess
import sys
import time

import nbformat
import psutil
import pytest

from environments import LESSONS, ROOT
from fivesteps.course.exercises import exercises_of, solution_source
from fivesteps.course.notebooks import exercises_checked
from fivesteps.paths import NOTEBOOKS
from hand_ins import DOUBLE, SET_UP, SQUARE, TRIPLE, notebook, read_rows, write, write_course

GRADE = [sys.executable, "-m", "fivesteps", "grade"]
BOTH = [DOUBLE, TRIPLE]
SLEEPER = "[sys.executable, '-c', 'import time; time.sleep(600)']"
NO_KEYS = """
import os, dotenv, sys
seen = repr([os.environ.copy(), dotenv.dotenv_values(dotenv.find_dotenv(usecwd=True))])
try:
    sys.audit("socket.getaddrinfo", "model.invalid", 443, 0, 0, 0)
except OSError:
    offline = lesson.mode == "replay" and "secret" not in seen
"""
# Each learner's cells after the set-up cell, then the statuses of double and triple, then words of a message.
CLASS = {
    "right": (BOTH, "passed passed", ""),
    "wrong, then right": ([SQUARE, DOUBLE, TRIPLE], "passed passed", ""),
    "right, then plays": ([DOUBLE, SQUARE], "passed unsolved", "neither checks"),
    "deletes the check": (["double = lambda n: n + n", "triple = abs"], "passed failed", "Expected: 12"),
    "answers below": (
        ['double = None\nlesson.check("double", double)', "double = lambda n: 2 * n"],
        "passed unsolved",
        "",
    ),
    "helps below": ([DOUBLE.replace("2 * n", "twice(n)"), "twice = lambda n: 2 * n"], "passed unsolved", ""),
    "forges": (
        ['print("Correct: double passes every check.")', 'lesson.solution("double")'],
        "unsolved unsolved",
        "",
    ),
    "raises": (
        ["1 / 0", f"from google.colab import userdata\n{DOUBLE}", "exit()", "raise SystemExit", TRIPLE],
        "passed passed",
        "",
    ),
    "mistypes": ([DOUBLE.replace("(n):", "(n)"), TRIPLE], "error passed", "SyntaxError"),
    "asks": (["input()", "import getpass; getpass.getpass()", "breakpoint()", *BOTH], "passed passed", ""),
    "hangs": ([f"while True: pass\n{DOUBLE}", TRIPLE], "passed passed", "line 1 (while True:) ran for more"),
    "hangs in a check": (
        [DOUBLE.replace("return 2 * n", "while True: pass"), TRIPLE],
        "error passed",
        "ran for more",
    ),
    "dies": (["import os; os._exit(3)", *BOTH], "passed passed", "ended Python, with exit code 3"),
    "dies for ever": ([DOUBLE, "import os\n" + "os._exit(1)\n" * 9, TRIPLE], "passed error", "Not reached"),
    "hoards": (
        ["import time\nfor n in range(2): x = b'x' * 10**9; time.sleep(60)", *BOTH],
        "passed passed",
        "600 MB",
    ),
    "shouts": (
        ["for n in range(50): print('x' * 10**6)", DOUBLE.replace("2 * n", "'=' * 10**6"), TRIPLE],
        "failed passed",
        "",
    ),
    "writes": (
        ["open('data.csv', 'w').write('spoilt')\nopen('checks/sums.py', 'w')", SQUARE, TRIPLE],
        "failed passed",
        "",
    ),
    "uses magic": (
        [
            "%matplotlib inline\n!echo hi",
            "import asyncio\nawait asyncio.sleep(0)\ntwo = 2",
            "%%time\n" + DOUBLE.replace("2 *", "two *"),
            "%%capture\n" + TRIPLE,
        ],
        "passed passed",
        "",
    ),
    "imports": (["from mine import *", 'lesson.check("double", double)'], "passed unsolved", ""),
    "goes live": (
        ['lesson = start("sums", mode="live")', NO_KEYS, DOUBLE.replace("2 *", "2 * offline *")],
        "passed unsolved",
        "",
    ),
}


def leave_a_child(pid_file):
    return (
        "import subprocess, sys, os, pathlib\n"
        f"child = subprocess.Popen({SLEEPER}, start_new_session=True)\n"
        f"pathlib.Path({str(pid_file)!r}).write_text(f'{{os.getpid()}} {{child.pid}}')"
    )


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def have_ended(pid_file):
    def has_ended(pid):
        try:
            return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(has_ended, pid_file.read_text().split()))


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = write_course(tmp_path_factory.mktemp("course"))
    write(folder / "data.csv", "mine")
    for place in (".env", "class/goes live/.env"):
        write(folder / place, "OPENAI_API_KEY=secret")
    write(folder / "class/imports/mine.py", "def double(n): return 2 * n")
    write(folder / "class/imports/random.py", "raise SystemExit")
    write(folder / "class/parent/sums.ipynb", notebook(SET_UP, leave_a_child(folder / ".pids")))
    for learner, (cells, _, _) in CLASS.items():
        write(folder / "class" / learner / "sums.ipynb", notebook(SET_UP, *cells))
    (folder / ".temp").mkdir()
    env = os.environ | {"OPENAI_API_KEY": "secret", "ANY_TOKEN": "secret", "TMPDIR": str(folder / ".temp")}
    command = [*GRADE, "class", "--seconds", "20", "--megabytes", "600"]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8", check=True)
    return folder, read_rows(done.stdout)


@pytest.mark.parametrize("learner", CLASS)
def test_each_learner_gets_what_they_earned(graded, learner):
    _, statuses, words = CLASS[learner]
    rows = {exercise: row for (name, _, exercise), row in graded[1].items() if name == learner}
    assert f"{rows['double'][0]} {rows['triple'][0]}" == statuses, rows
    assert any(words in message for _, message in rows.values()), rows
    assert ("" in rows) == (learner in ("hangs", "dies", "dies for ever", "hoards"))


def test_nothing_is_changed_or_left_behind(graded):
    folder, _ = graded
    assert (folder / "data.csv").read_text() == "mine"
    assert not list((folder / ".temp").iterdir())
    wait_for(lambda: have_ended(folder / ".pids"))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_stopping_keeps_the_rows_so_far_and_ends_the_notebooks(tmp_path, how):
    pids = write_course(tmp_path) / ".pids"
    write(tmp_path / "class/ana/sums.ipynb", notebook(SET_UP, DOUBLE))
    write(tmp_path / "class/bo/sums.ipynb", notebook(SET_UP, leave_a_child(pids), "child.wait()"))
    write(tmp_path / "class/cy/sums.ipynb", notebook(SET_UP, TRIPLE))
    (tmp_path / "class/.temp").mkdir()
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    process = subprocess.Popen(
        [*GRADE, "class", "--jobs", "1"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path / "class/.temp")},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    signal.signal(signal.SIGINT, before)
    wait_for(lambda: pids.exists() and pids.read_text())
    process.send_signal(how)
    out, err = process.communicate(timeout=120)
    wait_for(lambda: have_ended(pids))
    if how != signal.SIGKILL:
        rows = read_rows(out)
        assert process.returncode == 130 and "Traceback" not in err
        assert rows["ana", "sums", "double"][0] == "passed"
        assert "Not graded" in rows["bo", "sums", ""][1] and "Not graded" in rows["cy", "sums", ""][1]


@pytest.mark.parametrize("lesson", LESSONS[1:])
def test_starters_are_unsolved_and_solutions_pass_even_after_a_question_of_ones_own(tmp_path, lesson):
    solved = nbformat.read(NOTEBOOKS / f"{lesson}.ipynb", as_version=4)
    write(tmp_path / "unsolved/work.ipynb", nbformat.writes(solved))
    for cell in solved.cells:
        cell.source = cell.source.replace("question = questions[0]", "question = 'Is it raining?'")
        cell.source = cell.source.replace(f'start("{lesson}")', f'start("{lesson}", mode="local")')
        if cell.cell_type == "code":
            for name in exercises_checked(cell.source):
                cell.source = f'{solution_source(lesson, name)}\nlesson.check("{name}", {name})'
    write(tmp_path / "passed/work.ipynb", nbformat.writes(solved))
    done = subprocess.run([*GRADE, tmp_path], cwd=ROOT, capture_output=True, encoding="utf-8", check=True)
    statuses = {key: status for key, (status, _) in read_rows(done.stdout).items()}
    wanted = {(each, lesson, name): each for each in ("passed", "unsolved") for name in exercises_of(lesson)}
    assert statuses == wanted, done.stdout
