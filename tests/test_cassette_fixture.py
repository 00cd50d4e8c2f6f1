"""The `cassette` fixture, in a suite of someone's own. A script on loopback stands in for the vendor."""

import json
import os
import sys

import pytest

from fivesteps.practice import script

PASSED, FAILED = pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED
KEY = "a-key-of-the-users-0123456789"
SUITE = """
import contextlib
from fivesteps import Agent, connect

def test_answer(cassette):
    agent = Agent(connect("openai-chat"))
    with contextlib.suppress({swallowed}):
        assert agent.ask({question!r}).answer == {answer!r}
"""


@pytest.fixture
def vendor(monkeypatch):
    played = script("Hello.")
    monkeypatch.setattr("fivesteps.course.replay.player.is_script_url", lambda url: False)
    monkeypatch.setenv("OPENAI_BASE_URL", played.base_url("openai-chat"))
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    return played


@pytest.fixture
def run(vendor, tmp_path, monkeypatch, capsys):
    """Runs pytest in this process, from another folder. Gives its exit code and what it printed."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)

    def run(*options, question="Hi", answer="Hello.", swallowed="", suite=SUITE):
        path = tmp_path / "test_mine.py"
        path.write_text(suite.format(question=question, answer=answer, swallowed=swallowed), encoding="utf-8")
        plugins = ["--disable-plugin-autoload", "-p", "fivesteps.testing", "--assert=plain"]
        code = pytest.main([str(path), "-c", os.devnull, f"--rootdir={tmp_path}", *plugins, *options])
        del sys.modules["test_mine"]
        return code, capsys.readouterr().out

    run.folder = tmp_path / "cassettes" / "test_mine"
    return run


def questions(run):
    interactions = json.loads((run.folder / "test_answer.json").read_text(encoding="utf-8"))["interactions"]
    return [json.loads(each["request"]["body"])["messages"][0]["content"] for each in interactions]


def test_nothing_is_sent_unless_asked_and_a_swallowed_miss_fails(run, vendor, monkeypatch):
    monkeypatch.setenv("FIVESTEPS_MODE", "live")
    code, printed = run(swallowed="Exception")
    assert code == FAILED and "--record-cassettes=local" in printed
    assert vendor.requests == [] and not run.folder.exists()


def test_it_records_once_replays_with_no_key_and_keeps_only_what_is_used(run, vendor, monkeypatch):
    for _ in range(2):
        assert run("--record-cassettes=live")[0] == PASSED
    assert len(vendor.requests) == 1
    assert KEY not in (run.folder / "test_answer.json").read_text(encoding="utf-8")

    assert run("--record-cassettes=live", question="Hi there", answer="Wrong")[0] == FAILED
    assert questions(run) == ["Hi", "Hi there"]
    assert run("--record-cassettes=live", question="Hi there")[0] == PASSED
    assert questions(run) == ["Hi there"] and len(vendor.requests) == 2

    monkeypatch.delenv("OPENAI_API_KEY")
    assert run(question="Hi there")[0] == PASSED
    assert 'yours "Hi you", recorded "Hi there"' in run(question="Hi you")[1]
    assert len(vendor.requests) == 2


def test_a_key_in_a_prompt_is_not_recorded(run):
    code, printed = run("--record-cassettes=live", question=f"My key is {KEY}")
    assert code == FAILED and "There is a key in a request" in printed
    assert not run.folder.exists()


def test_each_test_has_a_file_of_its_own(run):
    suite = """
import pytest
from fivesteps import Agent, connect

@pytest.mark.parametrize("word", ["a/b", "a b", "A b", "x" * 300])
def test_answer(cassette, word):
    Agent(connect("openai-chat")).ask(word)
"""
    assert run("--record-cassettes=live", suite=suite)[0] == PASSED
    assert len({path.name.lower() for path in run.folder.iterdir()}) == 4
