import json
import os
import socket

import pytest

from fivesteps.cli import main
from fivesteps.course import health, start
from fivesteps.paths import CASSETTES
from fivesteps.practice import call, script

KEY = "a-key-that-must-not-be-shown"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # away from any .env file
    start("02_anthropic", quiet=True).stop()  # ends any lesson that is still running
    yield
    start("02_anthropic", quiet=True).stop()


@pytest.fixture
def no_replay(monkeypatch, tmp_path):
    monkeypatch.setattr(health, "CASSETTES", tmp_path)
    monkeypatch.setattr(health, "VENDORS", {"openai": "OpenAI"})
    monkeypatch.setattr(health, "_replay", lambda vendor: "left out")


def test_all_is_well_here_and_no_key_is_shown(monkeypatch, capsys, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    (tmp_path / ".env").write_text(f"GEMINI_API_KEY={KEY}", encoding="utf-8")
    status, report = main(["doctor"]), capsys.readouterr().out
    assert status == 0, report
    assert report.count("got the reply recorded from") == 3
    assert "OpenAI set, Anthropic not set, Gemini set" in report
    assert KEY not in report
    assert os.environ["OPENAI_API_KEY"] == KEY


def test_a_failure_names_its_fix_and_the_other_checks_go_on(capsys, tmp_path):
    (tmp_path / "cassettes").mkdir()
    (tmp_path / "cassettes" / "01_openai.json").write_text("{", encoding="utf-8")
    assert main(["doctor"]) == 1
    report = capsys.readouterr().out
    assert "01_openai.json is damaged" in report
    assert (report.count("FAIL"), report.count("Fix:"), report.count("got the reply")) == (1, 1, 2)


def test_a_package_that_is_too_old_is_named(no_replay, monkeypatch, capsys):
    monkeypatch.setattr(health.metadata, "requires", lambda name: ["duckdb>=999"])
    assert main(["doctor"]) == 1
    assert "needs duckdb>=999" in capsys.readouterr().out


def test_a_local_server_that_is_down(no_replay, monkeypatch, capsys):
    monkeypatch.delenv("FIVESTEPS_FORCE_MODE")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("FIVESTEPS_LOCAL_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert main(["doctor", "--local"]) == 1
    assert "No model server answers" in capsys.readouterr().out


@pytest.mark.parametrize(("turn", "status"), [(call("revenue", city="Cluj", month="2026-05"), 0), ("No.", 1)])
def test_a_live_check_is_one_request_that_must_bring_a_call(no_replay, monkeypatch, capsys, turn, status):
    vendor = script(turn)
    monkeypatch.setenv("OPENAI_BASE_URL", vendor.base_url("openai-responses"))
    assert main(["doctor", "--live", "openai"]) == 1
    assert "OPENAI_API_KEY is in neither" in capsys.readouterr().out
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert main(["doctor"]) == 0
    assert not vendor.requests
    assert main(["doctor", "--live", "openai"]) == status
    assert len(vendor.requests) == 1


def test_each_fault_of_the_machine_is_found(no_replay, monkeypatch, capsys, tmp_path):
    monkeypatch.setenv("ALL_PROXY", f"socks://me:{KEY}@127.0.0.1:9")
    monkeypatch.setenv("SSL_CERT_FILE", "missing.pem")
    (tmp_path / ".env").write_text(f"OPENAI_API_KEY={KEY}", encoding="utf-16")
    assert main(["doctor"]) == 1
    report = capsys.readouterr().out
    assert all(part in report for part in ("ALL_PROXY is not", "SSL_CERT_FILE names no", "saved as UTF-16"))
    assert report.count("FAIL") == 2 and KEY not in report


@pytest.mark.parametrize(
    ("reply", "finding"),
    [({"error": {"code": 502}}, "a server's error"), ({"output": [f"sk-{KEY}"]}, "holds a key")],
)
def test_an_old_recording_with_an_error_or_a_key_is_found(no_replay, capsys, tmp_path, reply, finding):
    cassette = json.loads((CASSETTES / "01_openai.json").read_text(encoding="utf-8"))
    cassette["interactions"][0]["response"]["body"]["string"] = json.dumps(reply)
    (tmp_path / "cassettes").mkdir()
    (tmp_path / "cassettes" / "mine.json").write_text(json.dumps(cassette), encoding="utf-8")
    assert main(["doctor"]) == 1
    report = capsys.readouterr().out
    assert finding in report and KEY not in report
