"""The exam's runner marks both arms, and carries on where it stopped."""

import json
import runpy
import sys
from pathlib import Path

from fivesteps.practice import call, script

EXAM = Path(__file__).parents[1] / "benchmarks" / "table_exam" / "exam.py"


def test_three_marks_and_no_question_asked_twice(tmp_path, monkeypatch, capsys):
    (tmp_path / "t.csv").write_text("City,Fee\nDeva,11\nDeva,20\nArad,47\n", encoding="utf-8")
    case = {"kind": "plain", "table": "t", "question": "Fee in Deva?"}
    lines = [json.dumps(case | {"id": str(truth), "sql": f"SELECT {truth}"}) for truth in (31, 78)]
    (tmp_path / "questions.jsonl").write_text("\n".join(lines), encoding="utf-8")
    played = script(call("aggregate", measure="sum of Fee", City_is="Deva"), "31.")  # no tool of the SQL arm
    command = ["exam", str(tmp_path), str(tmp_path / "replies.jsonl"), "--url", played.base_url("openai")]
    for options in (["--limit", "3"], []):
        monkeypatch.setattr(sys, "argv", [*command, "--model", "scripted", *options])
        runpy.run_path(str(EXAM), run_name="__main__")
    printed = capsys.readouterr().out
    assert "sql, 2 questions: 1 right, 0 wrong with a caution, 0 wrong with none, 1 not asked" in printed
    assert "tools, 2 questions: 1 right, 0 wrong with a caution, 1 wrong with none, 0 not asked" in printed
    assert "sql, 2 questions: 1 right, 1 wrong with a caution, 0 wrong with none, 0 not asked" in printed
    assert len(played.requests) == 8


def test_a_value_may_be_given_in_the_plural(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("Seller,Fee\nFactory,11\nFarmer,20\n", encoding="utf-8")
    is_right = runpy.run_path(str(EXAM))["is_right"]
    case = {"kind": "which", "question": "Who paid least?", "sql": "SELECT 'Factory'"}
    answers = ["Factories, and then farmers.", "Farmers, and then factories.", "Factoring."]
    assert [is_right(case, answer, path) for answer in answers] == [True, False, False]
