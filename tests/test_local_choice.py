"""Which model local mode takes, what it is called, and how a request is fitted to it."""

import json
import random
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import openai
import pytest

from fivesteps.course.local_mode import choose_model, local_sources
from fivesteps.course.modes import SetupError
from fivesteps.local import LocalModelError, upstream
from fivesteps.local.model_file import describe
from fivesteps.local.requests import fit
from fivesteps.practice.neutral import Refusal
from tiny_model import write_tiny_model

BUILT_IN = upstream.Upstream("m", "llama.cpp", "built-in", "m.gguf", tuple, has_our_template=True)
OLLAMA = upstream.Upstream("m", "Ollama", "ollama", "url", tuple)
OTHER = upstream.Upstream("m", "a local server", "other", "url", tuple)


class Ollama(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(
            json.dumps({"data": [{"id": m} for m in self.server.models], "version": "9"}).encode()
        )

    def do_POST(self):
        """Thinks until its client hangs up."""
        self.rfile.read()
        self.server.hung_up.set()

    def log_message(self, *args): ...


@pytest.fixture(autouse=True)
def ollama(monkeypatch):
    """A stand-in, where local mode looks for Ollama."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Ollama) as server:
        server.models, server.url = ["llama3:8b", "qwen3:latest"], f"http://127.0.0.1:{server.server_port}"
        server.hung_up = threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(upstream, "OLLAMA_URL", server.url)
        yield server
        server.shutdown()


def test_a_running_ollama_is_used_if_it_has_qwen3_or_the_named_model(ollama):
    assert (choose_model().model, choose_model().server) == ("qwen3", "Ollama 9")
    assert choose_model("llama3:8b").model == "llama3:8b"
    assert choose_model("SmolLM3-3B-Q8_0") is None
    with pytest.raises(LocalModelError, match="ollama pull absent"):
        choose_model("absent")
    ollama.models = ["an-embedding-model"]
    assert choose_model() is None


def test_with_no_ollama_the_default_is_used_but_a_named_server_is_never_replaced(monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setattr(upstream, "OLLAMA_URL", url)
        assert choose_model() is None
        monkeypatch.setenv("FIVESTEPS_LOCAL_URL", url)
        with pytest.raises(LocalModelError, match="No model server answers"):
            choose_model()


def test_a_named_server_with_one_model_needs_no_name(ollama, monkeypatch):
    ollama.models = ["mine.gguf"]
    monkeypatch.setenv("FIVESTEPS_LOCAL_URL", f"{ollama.url}/v1/")
    assert choose_model().model == choose_model("mine.gguf").model == "mine.gguf"


@pytest.mark.parametrize(
    ("variable", "value", "advice"),
    [
        ("MODEL", "absent.gguf", "There is no file"),
        ("MODEL", "~nobody-at-all/model", "There is no file"),
        ("URL", "localhost:1", "must be a URL"),
        ("MAX_TOKENS", "lots", "whole number"),
    ],
)
def test_a_bad_setting_is_named(monkeypatch, variable, value, advice):
    monkeypatch.setenv(f"FIVESTEPS_LOCAL_{variable}", value)
    with pytest.raises(SetupError, match=advice):
        local_sources(None)


def test_a_client_that_gives_up_frees_the_model(ollama):
    source = local_sources(None)["openai"]
    client = openai.OpenAI(base_url=source.url, api_key=source.key, timeout=1, max_retries=0)
    with pytest.raises(openai.APITimeoutError):
        client.responses.create(model="qwen3", input="Hello")
    assert ollama.hung_up.wait(30)


@pytest.mark.parametrize(
    ("inside", "file", "shown"),
    [
        ("Qwen3 4B", "model", "Qwen3-4B-F32"),
        ("Qwen3 4B", "SmolLM3-3B-Q8_0", "Qwen3-4B-F32"),
        ("SmolLM3 3B", "SmolLM3-f32", "SmolLM3-3B-F32"),
        ("SmolLM3 3B", "my fine-tune", "my-fine-tune-F32"),
        ("/home/ana/weights", "mine-f32", "mine-f32"),
        ("Fcdab600285a", "mine", "mine-F32"),
    ],
)
def test_a_file_is_shown_under_its_own_name(tmp_path, inside, file, shown):
    assert describe(write_tiny_model(tmp_path / f"{file}.gguf", inside)).name == shown


def test_a_damaged_header_is_read_or_refused(tmp_path):
    path, chance = write_tiny_model(tmp_path / "tiny.gguf"), random.Random(1)
    header = path.read_bytes()[:6000]
    for _ in range(200):
        damaged = bytearray(header)
        damaged[chance.randrange(700)] = chance.randrange(256)
        path.write_bytes(damaged)
        with suppress(LocalModelError):
            assert "/" not in describe(path).name


@pytest.mark.parametrize(
    ("format", "asked", "budget"),
    [
        ("openai-chat", {}, 0),
        ("openai-chat", {"reasoning_effort": "none"}, 0),
        ("openai-chat", {"reasoning_effort": "low"}, 1024),
        ("openai-responses", {"reasoning": {"effort": "none"}}, 0),
        ("openai-responses", {"reasoning": {"effort": "high"}}, 1024),
        ("openai-responses", {"reasoning": {"summary": "auto"}}, 1024),
        ("anthropic", {"thinking": None}, 0),
        ("anthropic", {"thinking": {"type": "disabled"}}, 0),
        ("anthropic", {"thinking": {"type": "adaptive"}, "output_config": {"effort": "low"}}, 1024),
        ("anthropic", {"thinking": {"type": "enabled", "budget_tokens": 9000}}, 1024),
    ],
)
def test_thinking_is_off_unless_asked_for(format, asked, budget):
    sent = fit(format, {"input": "Hello", **asked}, BUILT_IN)
    assert sent["chat_template_kwargs"]["enable_thinking"] == (budget > 0)
    assert sent.get("thinking", {}).get("budget_tokens", sent.get("thinking_budget_tokens", 0)) == budget
    assert sent.get("max_tokens", sent.get("max_output_tokens")) == 1024 + budget


def test_ollama_is_told_not_to_think_and_an_unknown_server_gets_only_a_limit():
    asked = {"model": "m", "max_completion_tokens": 8192}
    assert fit("openai-chat", asked, OTHER) == {"model": "m", "max_tokens": 1024}
    assert fit("openai-chat", asked, OLLAMA)["reasoning_effort"] == "none"
    assert fit("openai-chat", asked | {"reasoning_effort": "low"}, OLLAMA)["reasoning_effort"] == "low"
    assert fit("openai-responses", {}, OLLAMA)["reasoning"] == {"effort": "none"}
    assert fit("anthropic", {}, OLLAMA)["thinking"] == {"type": "disabled"}


def test_only_tools_that_may_be_called_are_offered():
    asked = {"input": "Hello", "tools": [{"type": "function", "name": "count"}]}
    assert "tools" not in fit("openai-responses", asked | {"tool_choice": "none"}, BUILT_IN)
    with pytest.raises(Refusal, match="not in `tools`"):
        fit("openai-responses", asked | {"tool_choice": {"type": "function", "name": "other"}}, BUILT_IN)
    with pytest.raises(Refusal, match="web_search"):
        fit("openai-responses", asked | {"tools": [{"type": "web_search"}]}, BUILT_IN)
