"""The chat with a file, driven as a browser would drive it."""

import inspect
import json
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from types import SimpleNamespace

import ipywidgets
import pytest

from fivesteps import Agent, connect
from fivesteps.course import local_mode, show, start
from fivesteps.course.modes import VENDORS, Source
from fivesteps.paths import DATA
from fivesteps.practice import call, script
from fivesteps.tables import load

SAMPLE = DATA / "samples" / "bike_hire.csv"
HOSTILE = "<img src=x onerror=alert(1)>"


def announce(panel, name, size):
    """What the browser sends ahead of a file. Gives the button that the content is to follow on."""
    button = panel.uploader.button
    panel.uploader.herald.files = [{"name": name, "size": size}]
    return button


def deliver(button, name, content):
    if ipywidgets.__version__.startswith("7"):
        button.set_trait("value", {name: {"metadata": {"name": name}, "content": content}})
    else:
        file = {"name": name, "type": "", "size": len(content), "last_modified": datetime.now(UTC)}
        button.value = [{**file, "content": memoryview(content)}]


def upload(panel, name, text):
    deliver(announce(panel, name, len(text.encode())), name, text.encode())


def ask(panel, question="How many?", button="ask"):
    panel.question.widget.value = question
    getattr(panel, button).click()


@pytest.fixture
def played():
    return script(call("describe_table"), lambda results: f"{results[0]['rows']} rows.", "Still so.")


@pytest.fixture
def panel(played):
    return show.chat(played.connect("openai-chat"), SAMPLE, exclude=["Customer"], questions=["How many?"])


def test_it_sends_nothing_until_asked_and_then_what_the_plain_way_sends(panel, played):
    assert not played.requests and panel.follow_up.disabled
    assert "320 rows" in panel._repr_mimebundle_()["text/html"]
    panel.ask.click()
    table = load(SAMPLE)
    told = played.requests[0]["messages"][0]["content"]
    assert told.startswith(table.instructions()) and re.search(r"today is \d{4}-\d\d-\d\d", told)
    Agent(panel.model, table.toolbox(["Customer"]), instructions=told).ask("How many?")
    assert played.requests[:2] == played.requests[2:] and "320 rows." in panel.screen.value


def test_unticking_a_column_drops_the_conversation_that_held_it(panel, played):
    panel.ask.click()
    ask(panel, "Sure?", "follow_up")
    assert panel.run.answer == "Still so." and "Aachen" in json.dumps(played.requests[-1])
    panel.shared["Station"].value = False
    assert panel.follow_up.disabled and "Station" not in panel.preview.value
    ask(panel)
    assert "Aachen" not in json.dumps(played.requests[-1])


def test_an_invented_figure_is_flagged_but_not_one_from_earlier_in_the_conversation():
    played = script(call("describe_table"), "3,200 rows.", "Sorry, 320.")
    panel = show.chat(played.connect("openai-chat"), SAMPLE, questions=["How many?"])
    panel.ask.click()
    assert "in no result: 3,200" in panel.screen.value
    ask(panel, "Sure?", "follow_up")
    assert "Sorry" in panel.screen.value and "in no result" not in panel.screen.value


def test_an_upload_replaces_the_table_and_private_columns_stay_private(panel):
    upload(panel, "mine.csv", "Customer,Mail,Net\nAna,ana@example.com,5\nDan,dan@example.com,7\n")
    assert [name for name, box in panel.shared.items() if box.value] == ["Net"]
    panel.ask.click()
    assert panel.run.answer == "2 rows."


def test_an_upload_in_the_shape_of_ipywidgets_7(panel):
    files = {"a.csv": {"metadata": {}, "content": b"Team,Net\nNorth,5\n"}}
    panel.uploader._on_content(SimpleNamespace(new=files, owner=panel.uploader.button))
    assert panel.table.rows == 1


def test_a_refused_file_leaves_no_table_and_an_option_settles_that_file_only(panel):
    upload(panel, "a.csv", "Day,Net\n03/04/2026,5\n")
    assert panel.table is None and panel.ask.disabled and "--dates" in panel.reading.value
    panel.options.boxes["dates"].value = "mdy"
    assert "2026-03-04" in panel.reading.value and not panel.ask.disabled
    upload(panel, "b.csv", "Day,Net\n05/06/2026,5\n")
    assert panel.table is None


def test_hostile_names_and_values_stay_text(panel):
    upload(panel, f"../{HOSTILE}.csv", f"{HOSTILE},Net\n{HOSTILE},5\nb,6\n")
    ask(panel, HOSTILE)
    shown = [panel.reading.value, panel.preview.value, panel.screen.value, panel.view.html]
    assert all("&lt;img" in html and "<img" not in html for html in shown)
    assert not any("<" in box.description for box in panel.shared.values())


def test_a_file_that_never_arrives_leaves_none_and_blocks_no_other(panel, played):
    announce(panel, "lost.csv", 5_000_000)
    panel.options.boxes["dates"].value = "dmy"  # which must not bring the sample back
    panel.question.echo.returned += 1  # Enter
    assert panel.table is None and panel.ask.disabled and not played.requests
    assert "lost.csv" in panel.reading.value and not panel.shared
    upload(panel, "mine.csv", "Team,Net\nNorth,5\n")
    assert panel.table.rows == 1


def test_an_oversized_file_is_refused_by_the_stated_limit_even_if_it_arrives(played, monkeypatch):
    monkeypatch.setenv("FIVESTEPS_UPLOAD_MB", "1")
    panel = show.chat(played.connect("openai-chat"), SAMPLE)
    upload(panel, "big.csv", "Team,Net\n" + "North,5\n" * 150_000)
    assert panel.table is None and "it is 1.2 MB, and an upload here takes up to 1 MB" in panel.reading.value


def test_an_uploaded_database_can_still_be_read_when_it_is_asked(panel, tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.sqlite")) as db:
        db.executescript("CREATE TABLE hires (net INTEGER); INSERT INTO hires VALUES (5), (7), (9)")
    content = (tmp_path / "a.sqlite").read_bytes()
    deliver(announce(panel, "a.sqlite", len(content)), "a.sqlite", content)
    ask(panel)
    assert panel.run.answer == "3 rows."


def test_a_double_click_asks_once_and_the_question_can_be_picked_again(panel, played):
    ask(panel, "And now?")
    panel.ask.click()
    assert len(played.requests) == 2 and panel.run.answer == "320 rows."
    assert panel.question.widget.options == ("And now?", "How many?")


def test_every_option_of_load_has_a_box(panel):
    assert panel.options.boxes.keys() == inspect.signature(load).parameters.keys() - {"path", "progress"}


def test_typed_options_reach_load_and_a_bad_one_is_named(panel):
    upload(panel, "a.csv", "Zip,Net\n1010,5\n2020,soon\n3030,6\n4040,7\n")
    panel.options.boxes["missing"].value = "later, soon"
    panel.options.boxes["text"].value = "Zip"
    assert [column.type for column in panel.table.columns] == ["text", "integer"]
    panel.options.boxes["header"].value = "first"
    assert panel.table is None and "--header takes the number" in panel.reading.value


def test_what_was_left_out_is_said_outside_any_fold(panel):
    assert "Subtotal April" in panel.reading.value.split("</details>")[-1]
    upload(panel, "a.csv", "Team,Net\nNorth,5\nSouth,6\nWest,9\n")
    assert "No line was left out" in panel.reading.value
    panel.options.boxes["skip"].value = "3"
    assert panel.table.rows == 2 and "South" in panel.reading.value.split("</details>")[-1]


def test_columns_that_differ_by_a_sign_get_two_labels(panel):
    upload(panel, "a.csv", "Cost (€),Cost ($),Cost (<5),Cost (>5)\n1,2,3,4\n5,6,7,8\n")
    assert len({box.description for box in panel.shared.values()}) == 4


def test_with_no_column_ticked_nothing_can_be_asked(panel):
    for box in panel.shared.values():
        box.value = False
    assert panel.ask.disabled and "Tick at least one column" in panel.screen.value


def test_each_file_of_one_s_own_needs_consent_to_go_to_gemini(played):
    panel = show.chat(played.connect("gemini", model="gemini-flash"), SAMPLE)
    assert not panel.ask.disabled
    for name in "a.csv", "b.csv":
        upload(panel, name, "Team,Net\nNorth,5\n")
        ask(panel)
        assert panel.ask.disabled and not played.requests
        panel.consent.value = True
        assert not panel.ask.disabled


@pytest.fixture
def lesson(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lesson = start("16_your_own_data", quiet=True)
    yield lesson
    lesson.stop()


def test_in_replay_an_unrecorded_question_is_explained_and_nothing_is_kept(lesson, tmp_path):
    panel = show.chat(connect("openai-chat"), SAMPLE, exclude=["Customer"], questions=lesson.questions)
    panel.ask.click()
    assert panel.run.status == "answered"
    heard = lesson.exchanges
    upload(panel, "mine.csv", "Team,Net\nNorth,5\n")
    ask(panel)
    assert "No model is running" in panel.screen.value and 'mode="local"' in panel.screen.value
    assert "400" not in re.sub("<.*?>", "", panel.screen.value)
    assert lesson.exchanges == heard and not list(tmp_path.iterdir())


def test_one_click_lets_a_local_model_answer_and_the_lesson_stays_in_replay(lesson, played, monkeypatch):
    monkeypatch.delenv("FIVESTEPS_FORCE_MODE", raising=False)
    downloads = []
    source = Source("local", "scripted", "a script", played.base_url("openai"), "key")
    monkeypatch.setattr(local_mode, "pending_download", lambda: "a model of 3 GB")
    monkeypatch.setattr(local_mode, "download_model", lambda: downloads.append("once"))
    monkeypatch.setattr(local_mode, "local_sources", lambda model: dict.fromkeys(VENDORS, source))
    recorded = show.chat(connect("openai-chat"), SAMPLE, exclude=["Customer"], questions=lesson.questions)
    panel = show.chat(connect("openai-chat"), SAMPLE, lesson=lesson)
    upload(panel, "mine.csv", "Team,Net\nNorth,5\n")
    ask(panel)
    assert "3 GB" in panel.offer.button.description and not downloads
    panel.offer.button.click()
    panel.offer.button.click()
    assert panel.run.answer == "1 rows." and downloads == ["once"] and len(played.requests) == 2
    ask(panel, "Sure?", "follow_up")
    assert panel.run.answer == "Still so."
    recorded.ask.click()
    assert recorded.run.status == "answered" and len(played.requests) == 3


STATEMENT = """Date,Payee,Note,Amount
2026-03-01,Opening balance,x,500.00
2026-03-02,Rent,y,-300.00
2026-03-03,Pay,z,41.10
"""


@pytest.mark.parametrize(("button", "rows"), [("skip", 2), ("keep", 3)])
def test_a_button_settles_doubtful_lines_even_in_the_first_file(played, tmp_path, button, rows):
    (tmp_path / "a.csv").write_text(STATEMENT, encoding="utf-8")
    panel = show.chat(played.connect("openai-chat"), tmp_path / "a.csv", exclude=["Note"])
    assert panel.table is None and panel.ask.disabled and "Opening balance" in panel.reading.value
    getattr(panel.doubts, button).click()
    assert panel.table.rows == rows and not panel.doubts.widget.children
    assert ("Left out" in panel.reading.value) == (button == "skip") and not panel.shared["Note"].value


def test_the_preview_follows_the_question_and_the_answer_says_what_was_computed():
    played = script(call("aggregate", measure="count of rows", Station_is="(ignore)"), "320 in Bonn.")
    panel = show.chat(played.connect("openai-chat"), SAMPLE)
    panel.question.widget.value = "How many in Bonn?"
    assert "Station_is" in panel.preview.value and not played.requests
    panel.ask.click()
    assert "Computed: count of rows, 320 rows." in panel.screen.value
    assert "Caution: The question names" in panel.screen.value
