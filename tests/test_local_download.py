"""The default model's download, from a stand-in for Hugging Face on loopback."""

import hashlib
import random
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from huggingface_hub import constants, file_download

from fivesteps.cli import main
from fivesteps.course import local_mode
from fivesteps.course.modes import SetupError
from fivesteps.local import download, resources, upstream

WEIGHTS = random.Random(0).randbytes(50_000)


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.seen.append(self.path)
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", "c" * 40)
        self.send_header("ETag", f'"{hashlib.sha256(WEIGHTS).hexdigest()}"')
        self.send_header("Content-Length", str(len(WEIGHTS)))
        self.end_headers()

    def do_GET(self):
        if not self.path.endswith(".gguf"):  # the library's own look-ups
            self.send_error(404)
            return
        first = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")[0])
        self.server.starts.append(first)
        self.send_response(206 if first else 200)
        self.send_header("Content-Length", str(len(WEIGHTS) - first))
        self.end_headers()
        self.wfile.write(self.server.content[first:])

    def log_message(self, *args): ...


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.seen, hub.starts, hub.content, hub.status = [], [], WEIGHTS, 200
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{hub.server_port}"
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 1000)
        monkeypatch.setattr(file_download, "time", SimpleNamespace(sleep=lambda seconds: None))
        monkeypatch.setattr(download, "SIZE", len(WEIGHTS))
        monkeypatch.setenv("FIVESTEPS_LOCAL_MODEL", download.NAME)  # so that nothing looks for Ollama
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        yield hub
        hub.shutdown()


@pytest.fixture
def learner(monkeypatch):
    """Someone in a notebook, who gives `answer` to each question."""
    learner = SimpleNamespace(answer="y", asked=[])
    monkeypatch.setitem(sys.modules, "ipykernel", sys.modules.get("ipykernel", SimpleNamespace()))
    monkeypatch.setattr("builtins.input", lambda question: learner.asked.append(question) or learner.answer)
    monkeypatch.setattr(
        upstream, "built_in", lambda path: upstream.Upstream("m", "s", "built-in", str(path), tuple)
    )
    return learner


def test_the_first_use_names_the_size_and_asks_and_later_ones_use_the_cache(hub, learner):
    assert "3.3 GB" in local_mode.pending_download()
    local_mode.local_sources(None)
    assert download.cached().read_bytes() == WEIGHTS
    assert hub.seen[0] == "/ggml-org/SmolLM3-3B-GGUF/resolve/main/SmolLM3-Q8_0.gguf"
    assert hub.starts == [0]
    hub.seen.clear()
    local_mode.local_sources(None)
    assert len(learner.asked) == 1 and "3.3 GB" in learner.asked[0]
    assert hub.seen == [] and local_mode.pending_download() is None


@pytest.mark.parametrize("answer", ["", "n", "yesterday"])
def test_nothing_is_sent_without_a_yes(hub, learner, answer):
    learner.answer = answer
    with pytest.raises(SetupError, match="fivesteps model get"):
        local_mode.local_sources(None)
    assert hub.seen == []


def test_with_no_one_to_ask_it_names_the_command(hub, monkeypatch):
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    with pytest.raises(SetupError, match=r"3\.3 GB.*fivesteps model get"):
        local_mode.local_sources(None)
    assert hub.seen == []


def test_a_cut_download_carries_on_in_the_next_run(hub, capsys):
    hub.content = WEIGHTS[:20_000]
    assert main(["model", "get"]) == 1
    assert "carries on" in capsys.readouterr().err and download.cached() is None
    hub.content, hub.starts = WEIGHTS, []
    assert main(["model", "get"]) == 0
    assert hub.starts == [20_000] and download.cached().read_bytes() == WEIGHTS


def test_a_damaged_download_is_not_kept(hub, capsys):
    hub.content = WEIGHTS[::-1]
    assert main(["model", "get"]) == 1
    assert "damaged" in capsys.readouterr().err and download.cached() is None
    hub.content = WEIGHTS
    assert main(["model", "get"]) == 0


@pytest.mark.parametrize("status", [403, 404])
def test_a_refusal_names_the_other_way(hub, capsys, status):
    hub.status = status
    assert main(["model", "get"]) == 1
    assert "FIVESTEPS_LOCAL_MODEL" in capsys.readouterr().err


def test_too_little_disk_or_memory_is_said_before_the_question(hub, learner, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
    with pytest.raises(SetupError, match="of disk.*HF_HOME"):
        local_mode.local_sources(None)
    monkeypatch.setattr(resources.psutil, "virtual_memory", lambda: SimpleNamespace(available=1000))
    with pytest.raises(SetupError, match="of memory"):
        local_mode.local_sources(None)
    assert learner.asked == hub.seen == []


def test_status_downloads_nothing(hub, capsys):
    assert main(["model", "status"]) == 0
    assert "not downloaded" in capsys.readouterr().out and hub.seen == []
