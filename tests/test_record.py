"""What a recording keeps, and what it must not."""

import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import httpx
import nbformat
import pytest

from fivesteps import FORMATS
from fivesteps.cli import main
from fivesteps.course import start
from fivesteps.course.replay.cassette import Recording
from fivesteps.course.replay.replies import is_reply
from fivesteps.course.replay.secrets import masked
from fivesteps.practice import call, script, turn
from learners import KEY, at_home, chat_reply, serving
from practice_http import opening, post

SHAPED = "sk-proj-0123456789abcdefghij"


@pytest.fixture(autouse=True)
def home(tmp_path):
    with at_home(tmp_path):
        os.environ["OPENAI_API_KEY"] = KEY
        yield


def send(url, text="Hi", **fields):
    body = {"model": "m", "messages": [{"role": "user", "content": text}], **fields}
    return httpx.post(f"{url}/chat/completions", json=body)


def start_recording():
    Path("cassettes").mkdir()
    os.environ["FIVESTEPS_RECORD_TO"] = "cassettes"
    start("mine", "live")
    del os.environ["FIVESTEPS_RECORD_TO"]
    return Path("cassettes/mine.json")


def write_lesson(code):
    set_up = "from fivesteps import Agent, connect\nfrom fivesteps.course import start\nstart('mine')"
    cells = [nbformat.v4.new_code_cell(each) for each in (set_up, code)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), "mine.ipynb")
    return ["record", "mine.ipynb", "--mode", "live"]


@pytest.mark.parametrize("format", FORMATS)
def test_only_a_whole_reply_counts_as_one(format):
    def counts(played, stream):
        return is_reply(format, post(script(played), format, opening(format), stream).text.encode(), stream)

    for played in ("An error occurred.", call("f", error="failed"), turn("Well", stop="truncated")):
        assert counts(played, False) and counts(played, True)
    for how in ("end", "error"):
        assert not counts(turn("Hello there, and welcome.", break_off=how), True)
    for body in (b"", b"<html>Sign in to the Wi-Fi</html>", b"[]", b"{}", b'{"error": {"code": 502}}'):
        assert not is_reply(format, body, False) and not is_reply(format, body, True)


@pytest.mark.parametrize(
    "error", [{"error": {"message": "overloaded"}}, {"choices": [{"finish_reason": "error"}]}, b"<html>"]
)
def test_an_error_with_status_200_is_not_kept_and_is_asked_again(error):
    replies, cassette = [error, chat_reply("Hello.")], start_recording()
    with serving(lambda body: replies.pop(0)) as url:
        send(url)
        assert not cassette.exists()
        assert "Hello." in send(url).text
    assert "Hello." in cassette.read_text(encoding="utf-8")


@pytest.mark.parametrize("key", [SHAPED, "AIzaSy0123456789abcdefghij", "AQ.Ab8RN0123456789abcdefghij"])
def test_a_key_in_a_request_is_masked_and_the_request_still_replays(key):
    cassette = start_recording()
    request = {"text": f"Use:\n{key} or “{key}”", "tools": [{"type": "mcp", "authorization": "opaque-token"}]}
    with serving(lambda body: chat_reply("Hello.")) as url:
        send(url, **request)
    saved = cassette.read_text(encoding="utf-8")
    assert key not in saved and "opaque-token" not in saved
    start("mine")
    assert "Hello." in send(url, **request).text


def test_ordinary_words_are_not_masked():
    text = json.dumps({"a": "task-0123456789abcdefghij", "api_key": {"type": "string"}})
    assert masked(text) == text


@pytest.mark.parametrize(("asked", "said"), [(KEY, "Hello."), ("Hi", KEY), ("Hi", f"Yours is {SHAPED}.")])
def test_a_key_that_cannot_be_masked_is_not_saved(asked, said):
    cassette = start_recording()
    with serving(lambda body: chat_reply(said)) as url:
        send(url, asked)
    assert not cassette.exists()


@pytest.mark.parametrize(("said", "place"), [(KEY, "a reply of the model"), ("Hello.", "a cell's output")])
def test_record_refuses_a_key_and_says_where_it_was(said, place, capsys):
    with serving(lambda body: chat_reply(said)) as os.environ["OPENAI_BASE_URL"]:
        assert main(write_lesson(f"Agent(connect('openai-chat')).ask('Hi')\n{KEY!r}")) == 1
    assert f"{place} holds a key" in capsys.readouterr().err
    assert nbformat.read("mine.ipynb", 4).cells[1].outputs == []
    assert not Path("cassettes/mine.json").exists()
    assert not any(KEY in path.read_text(encoding="utf-8") for path in Path("cassettes").rglob("*.json"))


def test_a_lesson_that_asks_no_model_gets_its_outputs_and_no_cassette():
    assert main(write_lesson("6 * 7")) == 0
    assert nbformat.read("mine.ipynb", 4).cells[1].outputs[0].data["text/plain"] == "42"
    assert not Path("cassettes").exists()
    assert "script" in start("mine").label


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has neither signal")
@pytest.mark.parametrize("how", ["SIGINT", "SIGHUP"])
def test_replies_survive_ctrl_c_and_a_closed_terminal(how):
    asked, holding, released = [], threading.Event(), threading.Event()

    def answer(body):
        asked.append(body)
        if len(asked) == 3:
            holding.set()
            released.wait(60)
        return chat_reply("Hello.")

    command = write_lesson("for n in range(3): Agent(connect('openai-chat')).ask(f'Question {n}')")
    with serving(answer) as os.environ["OPENAI_BASE_URL"]:
        # A test run in the background ignores these signals, and its children would inherit that.
        before = signal.signal(getattr(signal, how), signal.SIG_DFL)
        process = subprocess.Popen([sys.executable, "-m", "fivesteps", *command], stderr=subprocess.PIPE)
        signal.signal(getattr(signal, how), before)
        assert holding.wait(60)
        process.send_signal(getattr(signal, how))
        said = process.communicate(timeout=60)[1]  # the pipe closes only once the kernel has ended too
        released.set()
        assert b"Traceback" not in said and (b"--keep" in said) == (how == "SIGINT")
    [waiting] = Path("cassettes/.unfinished").rglob("*.json")  # test_modes.py shows that --keep reuses it
    assert len(Recording.load(waiting).exchanges) == 2
