"""Finding hand-ins, and reporting on them. .ci/test_class.py runs a whole awkward class."""

import csv
import io
import random
import re
from pathlib import Path

import pytest

from fivesteps.cli import main
from fivesteps.course import SetupError, start
from fivesteps.course.grading import classroom
from fivesteps.course.grading.hand_ins import read_learner
from fivesteps.course.grading.marks import Mark, Row
from fivesteps.course.grading.spreadsheet import as_cell, as_csv
from fivesteps.course.grading.syllabus import Syllabus
from hand_ins import CHECKS, DOUBLE, SET_UP, SQUARE, notebook, read_rows, write, write_course
from learners import at_home

OPENAI = notebook('lesson = start("01_openai")')


@pytest.fixture(autouse=True)
def course(tmp_path):
    with at_home(tmp_path):
        yield write_course(tmp_path)


@pytest.fixture
def ran(monkeypatch):
    """In place of running a notebook: a cell that is a status gets that status."""
    jobs = []

    def marks(runner):
        jobs.append(runner.job)
        return [Mark("double", (runner.job.cells[1:] or ["unsolved"])[0], "Hint: Twice.")]

    monkeypatch.setattr(classroom.Runner, "marks", marks)
    return jobs


def hand_in(place, lesson="sums", status="passed"):
    write(Path("class", place), notebook(f'start("{lesson}")', status))


def test_a_notebook_is_run_afresh_against_the_instructors_checks(capsys):
    live = SET_UP.replace('"sums"', '"sums", mode="live"')
    cells = [live, "input()", 'print("Correct")', SQUARE, "triple = lambda n: 3 * n"]
    write(Path("class/ana/sums (1).ipynb"), notebook(*cells))
    write(Path("class/ana/checks/sums.py"), CHECKS.replace("(8", "(16"))
    assert main(["grade", "class"]) == 0
    out, err = capsys.readouterr()
    assert out.startswith("learner,lesson,exercise,status,message\n")
    assert [status for status, _ in read_rows(out).values()] == ["failed", "passed"]
    assert "sums double: 1 failed\n      1 x Hint: Twice, not squared." in err


@pytest.mark.parametrize(
    ("place", "content", "lesson"),
    [
        ("01_openai (1).ipynb", OPENAI, "01_openai"),
        ("homework.IPYNB", OPENAI, "01_openai"),
        ("01_openai.ipynb.txt", OPENAI, "01_openai"),
        ("02_anthropic.ipynb", OPENAI, "01_openai"),
        ("clone/notebooks/01_openai.ipynb", OPENAI.encode("utf-8-sig"), "01_openai"),
        ("Copy of ana-01-OpenAI.ipynb", notebook("# start('02_anthropic')"), "01_openai"),
        (".ipynb_checkpoints/01_openai-checkpoint.ipynb", OPENAI, None),
        ("__MACOSX/._01_openai.ipynb", b"\0", None),
        ("env/lib/site-packages/fivesteps/bundle/notebooks/01_openai.ipynb", OPENAI, None),
        ("00_start_here.ipynb", notebook('start("00_start_here")'), None),
        ("Untitled.ipynb", notebook("1 + 1"), None),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_file_is_known_by_its_set_up_cell_or_else_its_name(course, place, content, lesson):
    write(course / "ana" / place, content)
    found = read_learner("ana", course / "ana", Syllabus(course)).hand_ins
    assert [(each.lesson, each.fault) for each in found] == ([(lesson, "")] if lesson else [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (OPENAI[:90], "cut short"),
        (notebook("# café").encode("cp1252"), "not UTF-8"),
        ("<!DOCTYPE html>", "a web page"),
        ("{\n<<<<<<< HEAD\n", "git merge"),
        ("[]", "not a notebook"),
        ('{"cells": [{"cell_type": "code", "source": null}]}', "not a notebook"),
        ("[" * 100_000, "not a notebook"),
        (notebook('start("other")', DOUBLE), "no checks for other"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_broken_file_gets_its_own_row(ran, capsys, content, cause):
    hand_in("ana/sums.ipynb")
    write(Path("class/ana/work.ipynb"), content)
    assert main(["grade", "class"]) == 0
    rows = read_rows(capsys.readouterr().out)
    assert rows["ana", "sums", "double"][0] == "passed"
    assert rows["ana", "", ""][0] == "error" and cause in rows["ana", "", ""][1]


def test_only_lessons_that_were_due_are_missing(ran, capsys):
    hand_in("ana/sums.ipynb")
    hand_in("ana/01_openai.ipynb", "01_openai", "unsolved")  # it came with her clone
    hand_in("bo/02_anthropic.ipynb", "02_anthropic", "failed")
    write(Path("class/cy/work.zip"), b"PK")

    def missing(*options):
        assert main(["grade", "class", *options]) == 0
        rows = read_rows(capsys.readouterr().out)
        assert all("Unpack work.zip" in rows[key][1] for key in rows if key[0] == "cy")
        return {f"{key[0]} {key[1]}" for key in rows if rows[key][1].startswith("Missing")}

    assert missing() == {"ana 02_anthropic", "bo sums", "cy 02_anthropic", "cy sums"}
    assert missing("--lessons", "1") == {"bo 01_openai", "cy 01_openai"}


def test_the_best_copy_counts_and_identical_hand_ins_run_once(ran, capsys):
    hand_in("ana/sums (1).ipynb")
    hand_in("ana/sums.ipynb", status="failed")
    hand_in("bo/sums.ipynb")
    hand_in("cy/sums.ipynb")
    write(Path("class/cy/mine.py"), "")
    hand_in("stray.ipynb")
    main(["grade", "class"])
    rows = read_rows(capsys.readouterr().out)
    assert rows["ana", "sums", "double"] == ("passed", "Hint: Twice. (In sums (1).ipynb.)")
    assert rows["bo", "sums", "double"][0] == "passed"
    assert "stray.ipynb is in no learner's subfolder" in rows["", "", ""][1]
    assert len(ran) == 3


def test_a_notebook_gets_the_instructors_files_and_nobodys_keys(ran):
    hand_in("ana/sums.ipynb")
    for name in ("data.csv", ".env", "keys.env", "solutions/sums.py", "class/bo/other.py"):
        write(Path(name), "")
    for name in ("data.csv", "mine.py", ".env", "cassettes/sums.json", "checks/sums.py"):
        write(Path("class/ana", name), "")
    main(["grade", "class"])
    sources = {path.resolve().relative_to(Path.cwd()).as_posix() for path in ran[0].files.values()}
    assert sources == {"data.csv", "checks/sums.py", "class/ana/mine.py"}


def test_an_extra_is_installed_once_and_its_failure_costs_no_other_lesson(ran, monkeypatch, capsys):
    def install(extra):
        print("Installing")
        assert not ran
        raise SetupError("Could not install.")

    monkeypatch.setattr(classroom, "install_extra", install)
    hand_in("ana/14_mcp.ipynb", "14_mcp")
    hand_in("bo/14_mcp.ipynb", "14_mcp", "failed")
    hand_in("bo/sums.ipynb")
    main(["grade", "class"])
    out, err = capsys.readouterr()
    assert err.count("Installing") == 1 and out.count("Could not install.") == 2
    assert read_rows(out)["bo", "sums", "double"][0] == "passed"


@pytest.mark.parametrize(
    ("files", "arguments", "advice"),
    [
        ([], [], "--mine"),
        ([], ["nowhere"], "is not a folder"),
        (["notes.txt"], ["class"], "No subfolder"),
        (["sums.ipynb"], ["class"], "add --mine"),
        (["ana/work.zip"], ["class"], "Unpack"),
        (["week/ana/sums.ipynb", "week/bo/sums.ipynb"], ["class"], "looks like a whole class"),
        (["notebooks/sums.ipynb", "notebooks/solutions/a.py"], ["class"], "a copy of the course"),
        (["ana/sums.ipynb"], ["."], "may be a learner's"),
        (["ana/sums.ipynb"], ["class", "--lessons", "99"], "No lesson '99'"),
        (["ana/sums.ipynb"], ["class", "--output", "nowhere/grades.csv"], "Can't write"),
    ],
)
def test_a_wrong_folder_is_refused_before_anything_runs(ran, capsys, files, arguments, advice):
    for name in files:
        hand_in(name)
    assert main(["grade", *arguments]) == 1
    out, err = capsys.readouterr()
    assert advice in err and not out and not ran


def test_a_learner_sees_their_own_progress(ran, capsys):
    hand_in("01_openai.ipynb", "01_openai")
    hand_in("02_anthropic.ipynb", "02_anthropic", "failed")
    assert main(["grade", "--mine", "class"]) == 0
    out = capsys.readouterr().out
    assert "failed    double: Hint: Twice." in out
    assert "In all: 1 of 2 passed" in out and "Next: double, in 02_anthropic" in out


def test_excel_can_read_a_name_in_any_script(ran):
    hand_in("Ștefan 李/sums.ipynb")
    main(["grade", "class", "--output", "grades.csv"])
    assert Path("grades.csv").read_bytes().startswith(b"\xef\xbb\xbflearner,")
    assert "\nȘtefan 李,sums," in Path("grades.csv").read_text(encoding="utf-8")


def test_any_text_stays_text_in_its_own_cell():
    draw = random.Random(0)
    for _ in range(500):
        text = "".join(draw.choices('=+-@;," \t\r\n\0\x1b\x85\u202e\udce9aș1', k=draw.randint(1, 6)))
        table = as_csv([Row(text, "sums", "double", "failed", text)])
        [_, cells] = csv.reader(io.StringIO(table.encode().decode()))
        assert cells[1:4] == ["sums", "double", "failed"] and cells[0].isprintable()
        assert not re.search(r'(^|;)[ "]*[=+\-@]', cells[0])
    names = ["007", "3-4", "Ana-Maria", "20231"]
    assert [as_cell(name) for name in names] == ["'007", "'3-4", "Ana-Maria", "20231"]


def test_checks_and_solutions_beside_a_notebook_are_read_afresh(course, capsys, monkeypatch):
    lesson = start("sums")
    monkeypatch.chdir(course / "checks")
    assert lesson.check("double", lambda n: 2 * n)
    write(course / "checks/sums.py", CHECKS.replace("(8", "(9"))
    assert not lesson.check("double", lambda n: 2 * n)
    with pytest.raises(SetupError, match="No solution to double came"):
        lesson.solution("double")
    write(course / "solutions/sums.py", "# %% double\r\ndouble = 'twice'\r\n".encode("utf-8-sig"))
    lesson.solution("double")
    assert "double = 'twice'" in capsys.readouterr().out


def test_a_lesson_does_not_get_the_checks_of_the_courses_with_its_number(course):
    write(course / "01_mine.ipynb", notebook())
    with pytest.raises(SetupError, match="put checks/01_mine.py beside"):
        start("01_mine").check("first_tool", None)


def test_record_neither_strays_into_the_course_nor_over_another_lessons_cassette(course, capsys):
    write(course / "copy.ipynb", notebook(SET_UP))
    assert main(["record", "copy.ipynb", "--mode", "replay"]) == 1
    assert 'Change it to start("copy")' in capsys.readouterr().err
    (course / "sums.ipynb").unlink()
    assert main(["record", "--mode", "replay"]) == 1
    assert "No lesson" in capsys.readouterr().err
