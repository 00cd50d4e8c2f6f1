"""`fivesteps ask`. A server on loopback stands in for Ollama and for the vendors."""

import json
import os
import threading
import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from fivesteps import FORMATS
from fivesteps.cli import main
from fivesteps.course import start
from fivesteps.practice import call, fail, script, turn

KEY = "sk-test-0123456789abcdefghij"
KEYS = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY")
ORDERS = (
    "Region;Buyer;Email;Net\nNorth;Ana Pop;ana@example.com;1.200,50\nSouth;Dan Ene;dan@example.com;34,25\n"
)
TOTAL = {"measure": "sum of Net", "for_each": "nothing"}
SUM = call("aggregate", **TOTAL), lambda results: f"It is {results[0]['sum of Net']}."
OWN = ("What is the total?", "--data", "orders.csv")


@pytest.fixture(scope="module")
def server():
    """Passes requests on to `server.script`, at an address that is not a script's."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send(200, json.dumps({"data": [{"id": "tiny"}, {"id": "other"}], "version": "0.0"}).encode())

        def do_POST(self):
            server.headers.append(str(self.headers))
            body = self.rfile.read(int(self.headers["content-length"]))
            try:
                reply = urllib.request.urlopen(server.script.base_url("anthropic") + self.path, body)
            except urllib.error.HTTPError as error:
                reply = error
            with reply:
                self.send(reply.status, reply.read())

        def send(self, status, body):
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *args): ...

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def ask(server, monkeypatch, tmp_path, capsys):
    """Runs the command as someone with keys, a local server and a file of orders."""
    monkeypatch.delenv("FIVESTEPS_FORCE_MODE")
    monkeypatch.delenv("FIVESTEPS_MODE", raising=False)
    monkeypatch.chdir(tmp_path)
    for name in KEYS:
        monkeypatch.setenv(name, KEY)
    for name in ("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "FIVESTEPS_LOCAL_URL"):
        monkeypatch.setenv(name, server.url)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url + "/v1")
    monkeypatch.setenv("FIVESTEPS_LOCAL_MODEL", "tiny")
    Path("orders.csv").write_text(ORDERS, encoding="utf-8")

    def ask(*arguments, turns=SUM):
        server.script, server.headers = script(*turns), []
        return main(["ask", *arguments]), *capsys.readouterr()

    return ask


@pytest.fixture(scope="module")
def examples():
    lesson = start("00_start_here", quiet=True)
    lesson.stop()
    assert lesson.questions
    return lesson.questions


def test_every_example_replays_though_keys_are_set(ask, server, examples):
    before = dict(os.environ)
    for question in [*examples, examples[0].lower().rstrip("?")]:
        status, out, err = ask(question)
        assert (status, err, server.headers) == (0, "", [])
        assert out.startswith("Replay") and "asks for" in out and "Your code (ran " in out
    assert os.environ == before


@pytest.mark.parametrize("arguments", [[], ["--data", "orders.csv"], ["--model", "tiny"]])
def test_without_a_model_it_says_what_to_set_up(ask, server, examples, arguments):
    status, out, err = ask(examples[0] if arguments else "Who won?", *arguments)
    assert (status, out, server.headers) == (1, "", [])
    assert all(part in err for part in ["--mode local", "--mode live", *examples])


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("mode", ["local", "live"])
def test_answers_from_a_file_and_records_nothing(ask, server, mode, format, tmp_path):
    status, out, _ = ask(*OWN, "--mode", mode, "--format", format, "--model", "other")
    assert status == 0
    assert out.startswith(mode.title()) and "come from other" in out
    assert "Computed: sum of Net, " in out and "It is 1234.75." in out and "Caution" not in out
    assert (KEY in "".join(server.headers)) == (mode == "live")
    assert [path.name for path in tmp_path.iterdir()] == ["orders.csv"]


def test_the_shop_is_the_default_subject(ask):
    turns = call("revenue", city="Cluj", month="2026-05"), lambda results: results[0]["revenue_lei"]
    status, out, _ = ask("Cluj?", "--mode", "local", turns=turns)
    assert status == 0 and out.count("41,898.76") == 2


@pytest.mark.parametrize(
    ("options", "shared"),
    [([], {"Ana Pop"}), (["--exclude", "buyer"], set()), (["--include", "Email"], {"Ana Pop", "ana@"})],
)
def test_only_shared_columns_are_sent(ask, server, options, shared):
    ask(*OWN, "--mode", "local", *options, turns=[call("describe_table"), "Done."])
    assert {value for value in ("Ana Pop", "ana@") if value in json.dumps(server.script.requests)} == shared


@pytest.mark.parametrize("mode", ["local", "live"])
def test_preview_sends_nothing_and_is_what_would_be_sent(ask, server, mode):
    status, out, _ = ask(*OWN, "--mode", mode, "--exclude", "Buyer", "--preview")
    preview = json.loads(out)
    assert (status, server.headers, preview["left_out"]) == (0, [], ["Buyer", "Email"])
    ask(*OWN, "--mode", mode, "--exclude", "Buyer")
    shown, sent = preview["first_request"], dict(server.script.requests[0])
    del sent["model"]
    if mode == "local":  # the gateway sets these, as the preview's note says
        del shown["max_completion_tokens"], sent["max_tokens"], sent["reasoning_effort"]
    assert shown == sent


def test_live_takes_the_vendor_that_has_a_key_and_never_another_than_the_one_named(ask, server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    assert "Anthropic" in ask(*OWN, "--mode", "live")[1]
    status, _, err = ask(*OWN, "--mode", "live", "--format", "openai-chat")
    assert (status, server.headers) == (1, []) and "OPENAI_API_KEY" in err


def test_an_ambiguous_file_is_refused_until_an_option_settles_it(ask, server):
    Path("orders.csv").write_text("Day,Net\n03/04/2026,5\n05/06/2026,7\n", encoding="utf-8")
    status, _, err = ask(*OWN, "--mode", "local")
    assert (status, server.headers) == (1, []) and "--dates" in err
    assert "It is 12." in ask(*OWN, "--mode", "local", "--dates", "dmy")[1]


@pytest.mark.parametrize(
    ("arguments", "turns", "message"),
    [
        ([" "], SUM, "empty"),
        (["Why?", "--data", "absent.csv"], SUM, "no file"),
        (["Why?", "--exclude", "Buyer"], SUM, "--data"),
        ([*OWN, "--exclude", "Byuer"], SUM, "no column 'Byuer'"),
        ([*OWN, "--model", "absent"], SUM, "ollama pull absent"),
        (OWN, [fail(401)], "HTTP 401"),
        (OWN, [fail(503)], "HTTP 503"),
        (OWN, [turn("It is", stop="truncated")], "cut short"),
    ],
)
def test_a_failure_is_a_message_and_a_status(ask, arguments, turns, message):
    status, _, err = ask(*arguments, "--mode", "local", turns=turns)
    assert status == 1 and message in err


def test_an_answer_that_the_results_do_not_support_is_flagged(ask):
    assert "in no result: 12,347.50" in ask(*OWN, "--mode", "local", turns=[SUM[0], "It is 12,347.50."])[1]
    assert "no call succeeded" in ask(*OWN, "--mode", "local", turns=["Quite a lot."])[1]


def test_a_reply_cannot_drive_the_terminal(ask):
    out = ask(*OWN, "--mode", "local", turns=["\x1b[2JHello"])[1]
    assert "Hello" in out and "\x1b" not in out
