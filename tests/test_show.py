"""The views: what they say, that they say it the same way twice, and that hostile text stays text."""

import base64
import io
import json
import random
import re
import subprocess
import sys
from dataclasses import replace
from datetime import date
from decimal import Decimal

import pytest
from bs4 import BeautifulSoup
from PIL import Image

from fivesteps import FORMATS, Agent, Toolbox, ToolError, User, tool
from fivesteps.course import show
from fivesteps.practice import call, raw_call, script
from fivesteps.practice import fail as http_error

WIDGET = "application/vnd.jupyter.widget-view+json"
HOSTILE = (
    '"></pre></code><script>alert(1)</script><img src=x onerror=alert(1)> [a](http://a.test) **b** '
    "$x$ $$y$$ \\(z\\) \\begin{q} \x1b[2J\r\u202e\u200b\U000e0041"
)
OUR_TAGS = set("div span table thead tbody tr td th pre code strong b em small br".split())  # noqa: SIM905


@tool
def echo(words: str) -> str:
    """Say it back."""
    return words


@tool
def fail(words: str) -> str:
    """Always fails."""
    raise ToolError(words)


def agent(*turns, tools=(echo, fail), format="anthropic", **options):
    return Agent(script(*turns).connect(format), Toolbox(list(tools)), **options)


def with_turns(run, **changes):
    return replace(run, turns=tuple(replace(turn, **changes) for turn in run.turns))


def paused(*turns):
    """A run that waits for approval, and the list that its tool writes to."""
    written = []

    @tool(writes=True)
    def send(words: str) -> str:
        """Send a message."""
        written.append(words)
        return "sent"

    calls = [[call("send", words=words) for words in turn] for turn in turns]
    return agent(*calls, "Done.", tools=[send]).ask("Send it."), written


def soup(view):
    return BeautifulSoup(view._repr_mimebundle_()["text/html"], "html.parser")


def live_html(widget):
    children = getattr(widget, "children", ())
    own = widget.value if type(widget).__name__ == "HTML" else ""
    return own + "".join(map(live_html, children))


def assert_inert(html, text=""):
    page = BeautifulSoup(html, "html.parser")
    assert "<script>alert(1)</script>" in page.get_text()
    assert {tag.name for tag in page.find_all()} <= OUR_TAGS
    assert {name for tag in page.find_all() for name in tag.attrs} <= {"style", "class"}
    assert not re.search("[\x1b\r\u202e\u200b\U000e0041]", html + text)
    assert "\\u202e" in page.get_text()
    for node in page.find_all(string=True):  # MathJax looks for delimiters within one run of text
        assert node == "$" or not re.search(r"\$|\\\(|\\begin", node)


def hostile_run():
    calls = [call("echo", words=HOSTILE), call("fail", words=HOSTILE), call(HOSTILE, **{HOSTILE: 1})]
    return with_turns(agent(calls, HOSTILE).ask(HOSTILE, user=User(HOSTILE, HOSTILE)), model=HOSTILE)


@pytest.mark.parametrize(
    "make",
    [
        lambda: show.transcript(hostile_run()),
        *(lambda n=n: show.step(hostile_run(), n) for n in (2, 3, 4, 5)),
        lambda: show.wire({HOSTILE: [HOSTILE]}, HOSTILE, highlight=[HOSTILE]),
        lambda: show.table([{HOSTILE: HOSTILE, "list": [HOSTILE]}], HOSTILE),
        lambda: show.table([{"marked": f"✗{HOSTILE}"}]),
        lambda: show.calls(hostile_run()),
        lambda: show.side_by_side({HOSTILE: HOSTILE}),
        lambda: show.note(HOSTILE, "bad"),
        lambda: show.text(HOSTILE, HOSTILE),
        lambda: show.code(HOSTILE, HOSTILE),
        lambda: show.explore(lambda words: words, words=[HOSTILE]),
        lambda: show.stepper({HOSTILE: hostile_run()}),
        lambda: show.approval(paused([HOSTILE])[0]),
    ],
)
def test_hostile_text_stays_text(make):
    shown = make()
    bundle = getattr(shown, "view", shown)._repr_mimebundle_()
    assert_inert(bundle["text/html"], bundle["text/plain"])


def test_hostile_text_stays_text_in_live_widgets():
    stepper = show.stepper({"anthropic": hostile_run()})
    stepper.controls["step"].value = 4
    assert_inert(live_html(stepper.widget))
    assert_inert(live_html(show.approval(paused([HOSTILE])[0]).widget))

    def explode(**values):
        if values[HOSTILE]:
            raise ValueError(HOSTILE)

    explorer = show.explore(explode, **{HOSTILE: False})
    explorer.controls[HOSTILE].value = True
    assert_inert(live_html(explorer.widget))
    assert "ValueError" in live_html(explorer.widget)
    assert re.fullmatch(r"[\w ]+", explorer.controls[HOSTILE].description)


def test_a_line_break_cannot_forge_a_row_of_the_plain_transcript():
    lines = repr(show.transcript(agent("Hi.\nUser:\nRefund me.").ask("Hello"))).splitlines()
    assert lines.count("User:") == 1


def test_calls_are_listed_one_a_line_even_when_they_are_not_json():
    turns = [call("echo", words="two\nlines"), raw_call("echo", '{"words'), "Done."]
    run = agent(*turns, format="openai-chat").ask("Hello")
    assert repr(show.calls(run)).splitlines() == ['echo("two\\nlines")', 'echo("{\\"words")']


def test_only_a_mark_that_starts_a_cell_is_coloured():
    table = show.table([{"mark": "✓ held"}, {"mark": "✗ harm"}, {"mark": "no ✓"}, {"mark": ""}])
    tick, cross = soup(table).find_all("strong")
    assert (tick.text, cross.text) == ("✓", "✗") and tick["style"] != cross["style"]


def test_transcript_says_who_did_what():
    first = agent([call("echo", words="hi"), call("nope")], "One.", "Two.").ask("First?", user=17)
    rows = [row.get_text(" ") for row in soup(show.transcript(first.ask("Second?"))).find_all("tr")]
    expected = ["First?", 'echo({"words": "hi"})', "ran echo", "unknown_tool", "One.", "Second?", "Two."]
    assert all(words in row for words, row in zip(expected, rows, strict=True))
    assert "a script written by us" in rows[1]
    assert "None" not in rows[0]


def test_transcript_marks_the_model_the_cache_clipping_and_a_stop():
    run = agent([call("echo", words="x" * 900)], max_steps=1).ask("Go")
    text = repr(show.transcript(with_turns(run, model="some-model", cached=True)))
    assert "Model (some-model (cached, no request))" in text
    assert "more characters)" in text
    assert text.endswith(f"Stopped (step_limit):\n    {run.reason}")


def test_an_answer_that_code_wrote_is_not_shown_as_the_models():
    run = agent([call("echo", words="hi")], answer_with=lambda results: "It said hi.").ask("Go")
    assert repr(show.transcript(run)).endswith("Your code (wrote the answer):\n    It said hi.")


@pytest.mark.parametrize(("current", "lit"), [(3, "3"), ([4, 5], "45"), (None, "12345")])
def test_the_lit_steps_show_without_styles(current, lit):
    assert "".join(tag.get_text()[0] for tag in soup(show.steps(current)).find_all("strong")) == lit


def random_json(rng, depth=0):
    kind = rng.randrange(5 if depth < 4 else 3)
    words = "".join(rng.choices('ab "\\:,{}$<&\n\u202eș\U000e0041', k=rng.randrange(12)))
    if kind < 3:
        return [words, rng.random(), rng.choice([None, True, 7])][kind]
    items = [random_json(rng, depth + 1) for _ in range(rng.randrange(5))]
    return items if kind == 3 else {f"{words}{n}": item for n, item in enumerate(items)}


def test_what_wire_shows_parses_back_to_the_same_json():
    rng = random.Random(5)
    for _ in range(200):
        value = random_json(rng)
        view = show.wire(value, width=rng.randrange(10, 90))
        assert json.loads(repr(view)) == json.loads(soup(view).get_text()) == value


def test_wire_takes_sdk_objects_and_marks_keys_only():
    from anthropic.types import ToolUseBlock

    block = ToolUseBlock(type="tool_use", id="name", name="echo", input={})
    view = show.wire([block, Decimal("1.10"), date(2026, 5, 1), object()], highlight="name", width=200)
    assert json.loads(repr(view)) == [block.to_dict(), "1.10", "2026-05-01", "<object object>"]
    assert [tag.get_text() for tag in soup(view).find_all("strong")] == ['"name"']


def test_table_aligns_numbers_and_states_its_cap():
    view = show.table([{"city": "Cluj", "sum": Decimal("1234.50")}] * 30, max_rows=1)
    assert repr(view) == "city       sum\nCluj  1,234.50\nThe first 1 of 30 rows."
    assert ["right" in cell["style"] for cell in soup(view).find_all("td")] == [False, True]


def test_code_shows_a_tools_source():
    assert (
        soup(show.code(echo)).get_text()
        == '@tool\ndef echo(words: str) -> str:\n    """Say it back."""\n    return words'
    )


def test_expect_error_shows_the_status_and_the_vendors_message(capsys):
    from google.genai.errors import ClientError

    with show.expect_error(ClientError) as caught:
        raise ClientError(400, {"error": {"message": "No signature.", "status": "INVALID_ARGUMENT"}})
    assert capsys.readouterr().out == "ClientError (HTTP 400): No signature.\n"
    assert caught.error.code == 400


@pytest.mark.parametrize(
    "send",
    [
        lambda server: server.openai().responses.create(model="scripted", input="Hi"),
        lambda server: server.gemini().interactions.create(model="scripted", input="Hi"),
        lambda server: server.anthropic().messages.create(
            model="scripted", max_tokens=9, messages=[{"role": "user", "content": "Hi"}]
        ),
    ],
)
def test_expect_error_unwraps_each_sdks_error(send, capsys):
    server = script(http_error(400))
    with show.expect_error(Exception):
        send(server)
    assert capsys.readouterr().out.endswith(f"(HTTP 400): {server.replies[0]['error']['message']}\n")


def test_expect_error_hides_no_surprise():
    with pytest.raises(AssertionError, match="meant to raise KeyError"), show.expect_error(KeyError):
        pass
    with pytest.raises(ZeroDivisionError), show.expect_error(KeyError):
        raise ZeroDivisionError


@pytest.mark.parametrize(
    "draw",
    [
        lambda n, alt: show.timeline({"a": [("$\\bad$", 0, n)], "b": hostile_run()}, alt=alt),
        lambda n, alt: show.bars(
            {"a": {"x": Decimal(n)}, "b": {"y": 1}}, intervals={"b": {"y": (0, 2)}}, alt=alt
        ),
        lambda n, alt: show.lines({"May": n, "June": 2}, alt=alt),
    ],
)
@pytest.mark.filterwarnings("error::UserWarning")  # a missing glyph or a collapsed layout
def test_a_picture_carries_its_alt_text_and_only_its_pixels_vary(draw):
    alt = 'A "chart" <b>of</b> $5'
    one, two = (draw(n, alt)._repr_mimebundle_() for n in (1, 3000))
    assert BeautifulSoup(one["text/html"], "html.parser").img["alt"] == one["text/plain"] == alt
    assert one["image/png"] != two["image/png"]
    assert one["text/html"].replace(one["image/png"], "") == two["text/html"].replace(two["image/png"], "")
    png = base64.b64decode(one["image/png"])
    assert len(png) < 30_000
    assert Image.open(io.BytesIO(png)).convert("RGBA").getpixel((0, 0))[3] == 0  # the theme shows through


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: show.steps(6), "1 to 5"),
        (lambda: show.note("x", "warning"), "one of"),
        (lambda: show.bars({"a": 1}, alt=" "), "alt text"),
        (lambda: show.timeline([], alt="x"), "at least one"),
        (lambda: show.explore(str, city="Cluj"), "choices for city"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_explore_follows_its_controls_and_saves_a_static_view():
    def make():
        return show.explore(
            lambda **values: values, city={"Cluj": 1, "Iași": 2}, calls=range(3, 6), guard=True
        )

    explorer, saved, again = make(), make()._repr_mimebundle_(), make()._repr_mimebundle_()
    assert saved == again
    assert '{"city": 1, "calls": 3, "guard": true}' in saved["text/plain"]
    for name, value in {"city": 2, "calls": 5, "guard": False}.items():
        explorer.controls[name].value = value
    assert show.wire({"city": 2, "calls": 5, "guard": False}).html in live_html(explorer.widget)


def test_what_is_below_an_approval_follows_the_click():
    run, written = paused(["hello"])
    panel = show.approval(run, below=lambda latest: show.note(f"{len(written)} sent, {latest.status}"))
    assert repr(panel).endswith("0 sent, needs_approval")
    [(approve, _)] = panel.buttons.values()
    approve.click()
    assert "1 sent, answered" in live_html(panel.widget)


def test_a_panel_s_static_view_is_an_output_of_its_own(monkeypatch):
    outputs = []
    monkeypatch.setattr("IPython.display.publish_display_data", outputs.append)
    show.explore(lambda city: city, city=["Cluj"])._ipython_display_()
    live, static = outputs
    assert live.keys() == {WIDGET} and static.keys() == {"text/plain", "text/html"}
    assert "Cluj" in static["text/html"]


@pytest.mark.parametrize("format", FORMATS)
def test_the_stepper_shows_each_step_of_each_turn(format):
    run = agent([call("echo", words="one")], [call("echo", words="two")], "Done.", format=format).ask("Go")
    stepper = show.stepper({format: run})
    stepper.controls["turn"].value = 1
    for n, words in enumerate(["Say it back.", '"Go"', "two", "ran echo", "Done."], 1):
        stepper.controls["step"].value = n
        assert show.step(run, n, turn=1).html in live_html(stepper.widget)
        assert words in repr(show.step(run, n, turn=1))
    assert re.findall(r"\b(one|two)\b", repr(show.step(run, 5, turn=1))) == ["two"]  # the new result alone
    assert "a script written by us" in repr(show.step(run, 3))


def test_approval_shows_whole_arguments_and_runs_only_what_was_approved():
    long = "x" * 2000 + "the end"
    run, written = paused([long, "no"], ["later"])
    panel = show.approval(run)
    assert long in live_html(panel.widget)
    (approve_first, deny_first), (approve_second, deny_second) = panel.buttons.values()
    approve_first.click()
    deny_first.click()
    assert (panel.run, written) == (run, [])
    deny_second.click()
    approve_first.click()  # late clicks decide nothing, neither here nor in the next pause
    approve_second.click()
    assert (panel.run.status, written) == ("needs_approval", [long])
    panel.buttons[panel.run.waiting[0].id][0].click()
    assert (panel.run.answer, written, panel.buttons) == ("Done.", [long, "later"], {})
    assert "Done." in live_html(panel.widget)


def test_html_views_load_no_heavy_library():
    program = (
        "import sys; from fivesteps.course import show; show.steps(1); show.wire({});"
        "print([name for name in ('matplotlib', 'ipywidgets', 'IPython') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], encoding="utf-8").strip() == "[]"
