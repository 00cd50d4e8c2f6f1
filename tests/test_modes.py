"""Replay, local and live. A server on loopback stands in for Ollama and for the vendors."""

import asyncio
import json
import os
import socket
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import anthropic
import nbformat
import openai
import pytest
from google import genai

from fivesteps import FORMATS, Agent, ModelError, Toolbox, connect, tool
from fivesteps.cli import main
from fivesteps.course import SetupError, lesson, start
from fivesteps.practice import call, script

KEY = "sk-test-0123456789abcdefghij"
TOOLBOX = Toolbox([tool(lambda: 7, name="count", description="Count.")])


@pytest.fixture(scope="module")
def server():
    """Passes requests on to a script, at an address that is not a script's, and notes their headers."""
    origin = script(call("count"), "Seven.").base_url("anthropic")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send(json.dumps({"data": [{"id": "scripted:latest"}], "version": "0.0"}).encode())

        def do_POST(self):
            server.seen.append(str(self.headers))
            body = self.rfile.read(int(self.headers["content-length"]))
            with urllib.request.urlopen(origin + self.path, body) as reply:
                self.send(reply.read(), reply.headers["content-type"])

        def send(self, body, content_type="application/json"):
            self.send_response(200)
            self.send_header("content-type", content_type)
            self.send_header("x-organization", KEY)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *args): ...

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def learner(server, monkeypatch, tmp_path):
    """Someone with keys set, in a folder of their own."""
    monkeypatch.delenv("FIVESTEPS_FORCE_MODE")
    monkeypatch.chdir(tmp_path)
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.setenv(name, KEY)
    for name in ("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "FIVESTEPS_LOCAL_URL"):
        monkeypatch.setenv(name, server.url)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url + "/v1")
    monkeypatch.setenv("FIVESTEPS_LOCAL_MODEL", "scripted")
    server.seen.clear()
    yield
    lesson._running.close()


def ask(format, question="How many?", **options):
    return Agent(connect(format), TOOLBOX, **options).ask(question)


@pytest.fixture
def cassette(server, monkeypatch, tmp_path):
    (tmp_path / "cassettes").mkdir()
    with monkeypatch.context() as recording:
        recording.setenv("FIVESTEPS_RECORD_TO", "cassettes")
        start("mine", "live")
        for format in FORMATS:
            ask(format)
            ask(format, stream=True)
    server.seen.clear()
    return tmp_path / "cassettes" / "mine.json"


def test_replay_is_the_default_even_with_keys_and_can_be_repeated(cassette, server):
    cassette.write_bytes(cassette.read_bytes().replace(b"\n", b"\r\n"))
    mine = start("mine")
    for format in [*FORMATS, *reversed(FORMATS)]:
        assert ask(format).answer == ask(format, stream=True).answer == "Seven."
    assert server.seen == []
    assert mine.questions == ["How many?"]
    assert mine.model("openai") in mine.label
    assert all(each.seconds > 0 and each.request and each.reply for each in mine.exchanges)
    assert KEY not in cassette.read_text(encoding="utf-8")
    assert KEY not in str(os.environ)
    mine.stop()
    assert os.environ["OPENAI_API_KEY"] == KEY


@pytest.mark.parametrize(
    "send",
    [
        lambda text: openai.OpenAI().responses.create(model="m", input=text),
        lambda text: asyncio.run(openai.AsyncOpenAI().responses.create(model="m", input=text, stream=True)),
        lambda text: anthropic.Anthropic().messages.create(
            model="m", max_tokens=9, messages=[{"role": "user", "content": text}]
        ),
        lambda text: (client := genai.Client()) and client.interactions.create(model="m", input=text),
        lambda text: (client := genai.Client()) and client.models.generate_content(model="m", contents=text),
        lambda text: (
            (client := genai.Client())
            and asyncio.run(client.aio.models.generate_content(model="m", contents=text))
        ),
        lambda text: ask("gemini", text),
    ],
)
def test_an_edited_request_is_explained_and_goes_nowhere(cassette, server, send):
    start("mine")
    with pytest.raises(Exception, match="was not recorded") as caught:
        send("How few?")
    for part in ("differs", "How many?", "local", "live"):
        assert part in str(caught.value)
    assert server.seen == []


def test_an_edited_tool_is_named(cassette):
    start("mine")
    edited = Toolbox([tool(lambda: 7, name="count", description="Count sheep.")])
    with pytest.raises(ModelError, match='description: yours "Count sheep.", recorded "Count."'):
        Agent(connect("anthropic"), edited).ask("How many?")


def test_no_client_stays_live_after_a_switch_even_one_that_fails(cassette, server, monkeypatch):
    start("mine", "live")
    agents, client = [Agent(connect(format), TOOLBOX) for format in FORMATS], openai.OpenAI()
    monkeypatch.setenv("FIVESTEPS_LOCAL_MODEL", "absent")
    with pytest.raises(SetupError, match="ollama pull absent"):
        start("mine", "local")
    for agent in agents:
        with pytest.raises(ModelError, match="not recorded"):
            agent.ask("Something new")
    assert server.seen == []
    start("mine", "live")
    assert client.responses.create(model="m", input="Hi").output
    assert KEY in server.seen[0]


def test_local_mode_sends_no_key_and_records_nothing(server, tmp_path):
    assert "scripted on Ollama 0.0" in start("anything", "local").label
    assert {ask(format, stream=stream).answer for format in FORMATS for stream in (False, True)} == {"Seven."}
    assert len(server.seen) == 20
    assert KEY not in str(server.seen)
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(ModelError, match="before the switch to local"):
        Agent(connect("anthropic", base_url="http://elsewhere.invalid")).ask("Hi")


def test_a_client_made_in_replay_says_so_after_a_switch(cassette):
    start("mine")
    agent = Agent(connect("anthropic"))
    start("mine", "live")
    with pytest.raises(ModelError, match="Run its cell again"):
        agent.ask("Hi")


def test_live_reads_dot_env_and_replays_vendors_with_no_key(cassette, server, monkeypatch, tmp_path, capsys):
    start("mine").stop()
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.delenv(name)
    monkeypatch.setattr("getpass.getpass", lambda prompt: "")
    with pytest.raises(SetupError, match="OPENAI_API_KEY"):
        start("mine", "live")
    (tmp_path / ".env").write_text(f"ANTHROPIC_API_KEY={KEY}\n", encoding="utf-8")
    monkeypatch.setenv("FIVESTEPS_MODE", "live")
    assert "OpenAI: no key" in start("mine").label
    assert ask("anthropic").answer == ask("openai-chat").answer == "Seven."
    assert len(server.seen) == 2
    assert KEY not in capsys.readouterr().out


def test_mistakes_are_named(cassette):
    with pytest.raises(SetupError, match="replay, local, live"):
        start("mine", "online")
    with pytest.raises(SetupError, match="no lesson 'mien'"):
        start("mien")
    cassette.write_text("{", encoding="utf-8")
    with pytest.raises(SetupError, match="damaged"):
        start("mine")


def test_tests_reach_only_loopback():
    with pytest.raises(OSError, match="only loopback"):
        socket.getaddrinfo("nowhere.invalid", 80)


def test_record_replaces_nothing_on_failure_and_keep_reuses_what_it_paid_for(server, tmp_path, capsys):
    path = tmp_path / "mine.ipynb"
    cells = [
        "from fivesteps import Agent, connect\nfrom fivesteps.course import start\nlesson = start('mine')",
        "questions = ['One?', 'Two?']\nquestion = questions[0]",
        "print(question, Agent(connect('openai-chat'), max_steps=1).ask(question).status)",
    ]

    def record(*more):
        notebook = nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell(each) for each in [*cells, *more]]
        )
        nbformat.write(notebook, path)
        return main(["record", str(path), "--mode", "local", "--keep"])

    assert record("1 / 0") == 1
    assert "nothing was replaced" in capsys.readouterr().err
    assert not (tmp_path / "cassettes" / "mine.json").exists()
    assert nbformat.read(path, 4).cells[2].outputs == []
    assert record() == 0
    assert len(server.seen) == 2
    assert nbformat.read(path, 4).cells[2].outputs[0].text.startswith("One?")
    assert start("mine").questions == ["One?", "Two?"]
    assert [each.name for each in (tmp_path / "cassettes").iterdir()] == ["mine.json"]
