"""Cassettes and saved outputs: no secret, no machine's path, and no figure that the database lacks."""

import json
import re
from datetime import date

import pytest

from fivesteps import Toolbox, connect
from fivesteps.course.replay.cassette import KEPT_HEADERS, Recording
from fivesteps.course.replay.requests import leaves
from fivesteps.evaluation import states, unsupported_figures
from fivesteps.paths import CASSETTES, NOTEBOOKS
from fivesteps.shop import Shop, amount
from fivesteps.shop.lookup import fold

LESSONS = sorted(NOTEBOOKS.glob("*.ipynb"))
TAPES = sorted(CASSETTES.glob("*.json"))
SECRET = re.compile(r"\bsk-[\w*-]{16,}|\bAIza[\w-]{20,}|\bBearer [\w.-]{16,}|\borg-\w{16,}|PRIVATE KEY-----")
MACHINE = re.compile(r"/(home|Users|root|work|opt|tmp)/\w|site-packages|[A-Z]:\\+Users")

NOTHING = re.compile(r"not spend any")  # a zero, in words
SCORE_THEIR_OWN = ("12_evaluation", "17_tool_design", "18_planning")  # their wrong answers are the subject


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


def code_cells(notebook):
    return [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]


def lacks_outputs(notebook):
    """nbval passes such a notebook, whatever it prints."""
    cells = code_cells(notebook)
    shown = sum(bool(cell["outputs"]) for cell in cells)
    return any(cell["execution_count"] is None for cell in cells) or shown < len(cells) / 2


def test_the_course_is_all_here():
    assert [path.name[:2] for path in LESSONS] == [f"{n:02}" for n in range(21)]


@each(LESSONS)
def test_lesson_has_saved_outputs_and_nbval_checks_them_all(path):
    text = path.read_text(encoding="utf-8")
    notebook = json.loads(text)
    assert not lacks_outputs(notebook)
    assert not re.search(r"nbval[-_](ignore|skip|raises)|raises-exception", text, re.IGNORECASE)
    assert "widgets" not in notebook["metadata"]
    for cell in code_cells(notebook):
        assert not any(
            out["output_type"] == "error" or out.get("name") == "stderr" for out in cell["outputs"]
        )
        cell["outputs"] = []
    assert lacks_outputs(notebook)


@each(LESSONS + TAPES)
def test_nothing_committed_holds_a_secret_or_a_machines_path(path):
    text = re.sub(r"[A-Za-z0-9+/]{400,}", "", path.read_text(encoding="utf-8"))  # pictures
    assert not SECRET.search(text)
    assert not MACHINE.search(text)


@each(TAPES)
def test_cassette_says_where_each_reply_came_from(path):
    exchanges = Recording.load(path).exchanges.values()
    assert exchanges
    for exchange in exchanges:
        assert {*exchange.vcr_request.headers, *exchange.vcr_response["headers"]} <= KEPT_HEADERS
        assert exchange.origin.keys() == {"model", "server", "date", "seconds"}
        assert exchange.origin["model"] in json.dumps(exchange.reply)
        assert exchange.origin["model"] != "scripted"
        assert exchange.seconds > 0


def turns_in(path):
    """Each unstreamed exchange, with its reply as a Turn."""
    for exchange in Recording.load(path).exchanges.values():
        if isinstance(exchange.reply, dict):
            yield exchange, connect(exchange.format, base_url="http://replay.invalid").read(exchange.reply)


def fits(question, arguments, shop):
    """Whether a call asks for a city or customer, and a month, that the question names."""
    month = date.fromisoformat(arguments["month"] + "-01")
    spelt = question.replace("last month", "May")
    named = re.search(
        rf"{month:%B}( {month.year}|(?! 20))" if month.year == 2026 else f"{month:%B %Y}", spelt
    )
    subject = arguments.get("city") or arguments["customer_id"]
    people = shop.query("SELECT name FROM customers WHERE id::TEXT = ?", [str(subject)])
    return named and any(
        fold(str(name)) in fold(question) for name in [subject, *(p["name"] for p in people)]
    )


@each([path for path in TAPES if path.stem not in SCORE_THEIR_OWN])
def test_answers_give_the_databases_figures(path):
    """The call fits the question, the answer states the database's figure, and it has no other figure."""
    shop = Shop()
    toolbox, calls = Toolbox([shop.revenue, shop.customer_spend]), {}
    for exchange, turn in turns_in(path):
        sent, question = [str(value) for _, value in leaves(exchange.request)], exchange.asked.question
        calls |= {call.id: call for call in turn.calls}
        results = [toolbox.call(call.name, call.arguments) for id, call in calls.items() if id in sent]
        results = [result for result in results if result.ok]
        if turn.stop != "answered" or not results:
            continue
        figures = [amount(each.value.get("revenue_lei") or each.value["spent_lei"]) for each in results]
        assert all(fits(question, result.call.arguments, shop) for result in results), question
        stated = [states(turn.text, each) or (each == 0 and NOTHING.search(turn.text)) for each in figures]
        assert all(stated), turn.text
        worked_out = [str(sum(figures)), str(max(figures) - min(figures))]
        assert unsupported_figures(turn.text, sent + worked_out) == [], turn.text
