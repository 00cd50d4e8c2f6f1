"""Live mode with one key. .ci/test_any_one_key.py runs every lesson that way."""

import os
from pathlib import Path

import anthropic
import openai
import pytest
from IPython.core.interactiveshell import InteractiveShell

from fivesteps import FORMATS, Agent, ModelError, Toolbox, connect, tool
from fivesteps.course import SetupError, keys, start
from fivesteps.course.live import live_model
from fivesteps.paths import DATA
from fivesteps.practice import UNSCOPED_KEY, call, script
from learners import KEY, as_the_vendors, at_home

TOOLBOX = Toolbox([tool(lambda: 7, name="count", description="Count.")])
HI = [{"role": "user", "content": "Hi"}]


@pytest.fixture(autouse=True)
def vendors(tmp_path):
    with at_home(tmp_path):
        yield as_the_vendors(script(call("count"), "Seven."))


def answer(model):
    return Agent(model, TOOLBOX).ask("How many?").answer


def record(work, **settings):
    """Run `work` live with these settings, into the cassette "mine", and take the settings away again."""
    Path("cassettes").mkdir()
    settings["FIVESTEPS_RECORD_TO"] = "cassettes"
    os.environ.update(settings)
    lesson = start("mine", "live")
    work(lesson)
    lesson.stop()
    for name in settings:
        del os.environ[name]


@pytest.mark.parametrize("vendor", ["openai", "anthropic", "gemini"])
def test_any_one_key_serves_every_format_and_its_recording_replays(vendors, vendor):
    def ask_all(lesson):
        models = [lesson.connect(format) for format in FORMATS]
        assert {(model.vendor, answer(model)) for model in models} == {(vendor, "Seven.")}

    record(ask_all, **{f"{vendor.upper()}_API_KEY": KEY})
    assert vendors.requests
    vendors.requests.clear()
    ask_all(start("mine"))
    assert vendors.requests == []


@pytest.mark.parametrize(
    ("model", "format", "settings"),
    [
        ("gpt-6.1-terra", "openai-chat", {"model": "gpt-6.1-terra", "reasoning_effort": "none"}),
        ("gpt-6.2-astra", "openai-responses", {"model": "gpt-6-luna", "reasoning_effort": "none"}),
        ("llama-on-my-gateway", "openai-chat", {"model": "llama-on-my-gateway"}),
    ],
)
def test_each_openai_model_is_asked_in_a_way_that_it_takes(model, format, settings):
    def ask(lesson):
        assert lesson.chat_settings() == settings
        tools = [{"type": "function", "function": {"name": "count"}}]
        openai.OpenAI().chat.completions.create(messages=HI, tools=tools, **lesson.chat_settings())
        chosen = lesson.connect("openai-chat")
        assert (chosen.format, chosen.name, answer(chosen)) == (format, model, "Seven.")
        assert settings["model"] in lesson.label and model in lesson.label

    record(ask, OPENAI_API_KEY=KEY, FIVESTEPS_OPENAI_MODEL=model)
    ask(start("mine"))


def test_only_a_cell_that_was_replayed_says_so(vendors, capsys):
    record(lambda lesson: answer(connect("openai-chat")), OPENAI_API_KEY=KEY)
    os.environ["ANTHROPIC_API_KEY"] = KEY
    shell = InteractiveShell.instance()
    try:
        start("mine", "live")
        shell.user_ns.update(lesson=start("mine", "live"), answer=answer, connect=connect)
        notes = []
        for maker in ("connect", "lesson.connect", "connect"):
            capsys.readouterr()
            shell.run_cell(f"answer({maker}('openai-chat'))").raise_error()
            notes.append(capsys.readouterr().out.count("Replayed, not live: there is no key for OpenAI"))
        assert notes == [1, 0, 1]
    finally:
        InteractiveShell.clear_instance()


def test_a_plain_script_is_told_of_replays_and_a_miss_names_the_key(capsys):
    record(lambda lesson: answer(connect("openai-chat")), OPENAI_API_KEY=KEY)
    os.environ["GEMINI_API_KEY"] = KEY
    start("mine", "live")
    assert answer(connect("openai-chat")) == "Seven."
    assert capsys.readouterr().err.count("Replayed, not live") == 1
    with pytest.raises(ModelError, match=r"Set OPENAI_API_KEY .* lesson\.connect"):
        Agent(connect("openai-chat")).ask("Something new")


def test_a_lesson_about_another_vendor_is_not_called_live():
    os.environ["ANTHROPIC_API_KEY"] = KEY
    assert start("01_openai", "live").label.startswith("Replay")
    assert start("02_anthropic", "live").label.startswith("Live, at your cost")


def test_a_key_is_asked_for_only_when_the_lesson_has_none_to_use(monkeypatch):
    prompts = []
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr(keys, "_typed", {})
    os.environ["GEMINI_API_KEY"] = KEY
    with monkeypatch.context() as typing:
        typing.setattr("getpass.getpass", lambda prompt: prompts.append(prompt) or f" {KEY} ")
        start("00_start_here", "live")
        assert prompts == []
        assert start("02_anthropic", "live").is_live("anthropic")
    assert len(prompts) == 1 and "ANTHROPIC_API_KEY" in prompts[0]


def test_a_plain_anthropic_client_names_its_workspace():
    Path(".env").write_text(f"ANTHROPIC_API_KEY={UNSCOPED_KEY}\nANTHROPIC_WORKSPACE_ID=w1", encoding="utf-8")
    start("mine", "live")
    assert anthropic.Anthropic().messages.create(model="m", max_tokens=9, messages=HI).content


def test_a_base_url_in_dot_env_gets_the_key_beside_it_and_no_other(vendors):
    url = os.environ.pop("OPENAI_BASE_URL")
    Path(".env").write_text(f"OPENAI_API_KEY={KEY}\nOPENAI_BASE_URL={url}", encoding="utf-8")
    lesson = start("mine", "live")
    assert os.environ["OPENAI_BASE_URL"] == url
    assert answer(lesson.connect("openai-chat")) == "Seven."
    lesson.stop()
    os.environ["OPENAI_API_KEY"] = "another-key"
    start("mine", "live")
    assert "OPENAI_BASE_URL" not in os.environ


def test_a_file_of_ones_own_goes_to_gemini_only_when_asked_and_after_its_terms(capsys):
    os.environ["GEMINI_API_KEY"] = KEY
    lesson = start("mine", "live", quiet=True)
    assert lesson.connect("openai-chat", data=DATA / "samples" / "bike_hire.csv").vendor == "gemini"
    for mine in ("bike_hire.csv", DATA / "samples" / "payroll.csv"):
        with pytest.raises(SetupError, match="people may read"):
            lesson.connect("openai-chat", data=mine)
    assert lesson.connect("gemini", data="payroll.csv").vendor == "gemini"
    assert "people may read" in capsys.readouterr().out


def test_a_command_does_the_same():
    os.environ["GEMINI_API_KEY"] = KEY
    assert "unpaid" not in live_model(None, own_data=False)[1]
    with pytest.raises(SetupError, match="--format gemini"):
        live_model(None, own_data=True)
    assert "people may read" in live_model("gemini", own_data=True)[1]
    os.environ["ANTHROPIC_API_KEY"] = KEY
    assert live_model(None, own_data=True)[0].vendor == "anthropic"


def test_exchanges_are_bounded_and_a_watch_still_sees_its_own(monkeypatch):
    monkeypatch.setattr("fivesteps.course.replay.player.MOST_EXCHANGES", 3)
    os.environ["OPENAI_API_KEY"] = KEY
    lesson = start("mine", "live")
    model = lesson.connect("openai-chat")
    with lesson.watch() as exchanges:
        answer(model), answer(model)
    answer(model)
    assert (len(lesson.exchanges), len(exchanges)) == (3, 4)
