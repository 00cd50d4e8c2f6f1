"""The machinery behind every check. The lessons' own checks are tried in test_lessons.py."""

import linecache
import sys
from types import ModuleType

import pytest

from fivesteps import Toolbox, ToolError, tool
from fivesteps.course import SetupError, exercises
from fivesteps.course.exercises import attempt, attempt_tool, draws, exercise
from fivesteps.course.exercises.checking import judge
from fivesteps.course.exercises.learners_code import fingerprint

CHECK = "\nverdict = judge(found, 'answer', answer)"
STARTER = "def answer(numbers):\n    return 0"


@exercise(starter=fingerprint(STARTER + CHECK))
def total(answer):
    for random in draws(3):
        numbers = random.sample(range(1, 99), 3)
        trial = attempt(answer, numbers, hints={IndexError: "Count from 0."})
        trial.expect(not trial.changed_input, "the list as it was")
        trial.expect_value(sum(numbers), hint="Add them.")


@exercise()
def shout(answer):
    attempt_tool(answer, {"word": "hi"}).expect_value("HI", hint="Use upper.")


@pytest.fixture
def notebook(monkeypatch):
    module = ModuleType("__main__")
    vars(module).update(judge=judge, tool=tool, Toolbox=Toolbox, ToolError=ToolError)
    monkeypatch.setitem(sys.modules, "__main__", module)
    return vars(module)


@pytest.fixture
def run_cell(notebook, monkeypatch):
    def run(found, source):
        source += CHECK
        monkeypatch.setitem(linecache.cache, "cell", (len(source), None, source.splitlines(True), "cell"))
        notebook["found"] = found
        exec(compile(source, "cell", "exec"), notebook)
        return notebook["verdict"]

    return run


def test_a_failure_shows_the_input_the_expected_value_and_the_real_one(run_cell):
    verdict = run_cell(total, "def answer(numbers):\n    return max(numbers)")
    assert verdict.status == "failed"
    assert verdict.details == {
        "Tried": "answer([50, 98, 54])",
        "Expected": "202",
        "Came back": "98",
        "Hint": "Add them.",
    }


@pytest.mark.parametrize(
    ("line", "raised", "hint"),
    [
        ("return numbers[3]", "IndexError", "Count from 0."),
        ("return 1 / 0", "ZeroDivisionError", "no hint"),
        ("return fsum(numbers)", "NameError", "run the cells above"),
        ("raise SystemExit(1)", "SystemExit", "no hint"),
    ],
)
def test_an_exception_comes_with_its_line_and_only_a_hint_that_fits(run_cell, line, raised, hint):
    details = run_cell(total, f"def answer(numbers):\n    {line}").details
    assert details["Raised"].startswith(raised)
    assert details["At"] == f"answer, line 2: {line}"
    assert hint in details.get("Hint", "no hint")


@pytest.mark.parametrize(
    "body",
    [
        "return words.upper()",
        "try: return words.upper()\n    except Exception: raise ToolError('No.')",
    ],
)
def test_a_typo_in_a_tool_is_shown_and_the_models_text_is_not(run_cell, caplog, body):
    verdict = run_cell(shout, f"@tool\ndef answer(word: str):\n    {body}")
    assert "NameError" in verdict.message
    assert "words.upper()" in verdict.details["At"]
    assert "reference" not in verdict.message
    assert "Use upper" not in verdict.message
    assert not caplog.records


def test_an_exception_that_the_answers_own_toolbox_swallowed_is_shown(run_cell):
    source = "def add():\n    return 1 / 0\ndef answer(numbers):\n    return Toolbox([add]).call('add').ok"
    assert run_cell(total, source).details["At"] == "add, line 2: return 1 / 0"


@pytest.mark.parametrize(
    "source",
    [STARTER, STARTER + "\n\n", "answer = None", "def answer(numbers):\n    raise NotImplementedError"],
)
def test_a_starter_is_not_solved_yet(run_cell, source):
    verdict = run_cell(total, source)
    assert verdict.status == "unsolved"
    assert verdict.message.startswith("Not solved yet")
    assert "Hint" not in verdict.message


def test_prints_show_only_beside_a_failure(run_cell, capsys):
    assert run_cell(total, "def answer(numbers):\n    print('here')\n    return sum(numbers)")
    assert run_cell(total, "def answer(numbers):\n    print('here')").details["Printed"] == "here"
    assert capsys.readouterr().out == ""


def test_exit_does_not_reach_the_kernel(run_cell, notebook):
    notebook["exit"] = kernels_exit = lambda: pytest.fail("the kernel was told to exit")
    assert "SystemExit" in run_cell(total, "def answer(numbers):\n    exit()").message
    assert notebook["exit"] is kernels_exit


def test_an_answer_changes_only_a_copy_of_its_input():
    rows = [{"tags": ["a"]}]
    assert attempt(lambda rows: rows[0]["tags"].clear(), rows).changed_input
    assert rows == [{"tags": ["a"]}]


def test_what_came_back_stays_text(run_cell):
    assert "<script>" not in run_cell(total, "def answer(numbers):\n    return '<script>'").view().html


def test_a_solution_is_found_without_quotes(notebook):
    notebook["first_tool"] = {"type": "function"}
    assert "first_tool = " in exercises.solution_source("01_openai", notebook["first_tool"])
    with pytest.raises(SetupError, match='in quotes.*"first_tool"'):
        exercises.solution_source("01_openai", {})


def test_unknown_exercise_lists_the_known_ones():
    with pytest.raises(SetupError, match="first_tool"):
        exercises.check("01_openai", "frist_tool", None)
