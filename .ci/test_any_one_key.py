"""Every lesson in live mode, with each vendor's key alone, against a stand-in on loopback."""

import json
import os
import sys

import nbformat
import pytest
from nbclient.exceptions import CellExecutionError

from environments import LESSONS, OFFLINE, execute
from fivesteps.paths import NOTEBOOKS
from stand_in import StandIn

KEY = "stand-in-key-0123456789"
LEARNERS = {
    "openai": ("openai", {}),
    "strongest-openai": ("openai", {"FIVESTEPS_OPENAI_MODEL": "gpt-6.3-astra"}),
    "anthropic": ("anthropic", {}),
    "gemini": ("gemini", {}),
}
SESSIONS = "19_live"
SUBJECTS = {"01_openai": "openai", "02_anthropic": "anthropic", "03_gemini": "gemini", SESSIONS: "gemini"}
CAPPED = ("12_evaluation", "17_tool_design")
SETTINGS = ("OPENAI_", "ANTHROPIC_", "GOOGLE_", "GEMINI_")
WATCH = "_watch = lesson.watch(); _heard = _watch.__enter__(); lesson.label"
PROBE = "_replayed = any(not lesson.is_live(each.format) for each in _heard); _heard.clear(); _replayed"


def environment(vendor, stand_in, settings):
    """The other vendors' addresses lead to the stand-in too, which would refuse them."""
    others = {name: value for name, value in OFFLINE.items() if not name.startswith(SETTINGS)}
    return others | {
        "PYTHONPATH": os.pathsep.join([OFFLINE["PYTHONPATH"], os.environ.get("PYTHONPATH", "")]),
        "FIVESTEPS_MODE": "live",
        f"{vendor.upper()}_API_KEY": KEY,
        "OPENAI_BASE_URL": stand_in.base_url("openai-chat"),
        "ANTHROPIC_BASE_URL": stand_in.base_url("anthropic"),
        "GOOGLE_GEMINI_BASE_URL": stand_in.base_url("gemini"),
        **settings,
    }


def for_sessions(stand_in, folder):
    """A plain client opens a session only over TLS."""
    certificate = folder / "stand-in.pem"
    certificate.write_text(stand_in.certificate, encoding="ascii")
    return {"GOOGLE_GEMINI_BASE_URL": stand_in.base_url("gemini-live"), "SSL_CERT_FILE": str(certificate)}


def value_of(cell):
    return next(
        output.data["text/plain"] for output in cell.outputs if output.output_type == "execute_result"
    )


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_uses_the_key_that_there_is_and_marks_what_it_replays(lesson, learner, tmp_path):
    vendor, settings = LEARNERS[learner]
    stand_in = StandIn(lesson, vendor, KEY)
    if lesson == SESSIONS:
        settings = settings | for_sessions(stand_in, tmp_path)
    notebook = nbformat.read(NOTEBOOKS / f"{lesson}.ipynb", as_version=4)
    set_up, *cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    watch = nbformat.v4.new_code_cell(WATCH)
    probed = [(cell, nbformat.v4.new_code_cell(PROBE)) for cell in cells]
    notebook.cells = [set_up, watch, *(each for pair in probed for each in pair)]
    try:
        execute(sys.executable, notebook, tmp_path, environment(vendor, stand_in, settings))
    except CellExecutionError as error:  # whose own text is a whole traceback, in colour
        if lesson in CAPPED and (learner, error.ename) == ("strongest-openai", "CapReached"):
            pytest.xfail("the dearest model reaches the exam's spending cap, which the learner must raise")
        [failed] = [cell for cell in notebook.cells if any("ename" in output for output in cell.outputs)]
        message = f"{error.ename}: {error.evalue}\nin the cell:\n{failed.source}"
        raise pytest.fail.Exception(message, pytrace=False) from None

    is_another_vendors = SUBJECTS.get(lesson, vendor) != vendor
    assert bool(stand_in.requests) != is_another_vendors
    assert ("Live, at your cost" in value_of(watch)) != is_another_vendors
    assert [reply for reply in stand_in.replies if reply.get("error")] == []
    for cell, probe in probed:
        shown, was_replayed = json.dumps(cell.outputs), value_of(probe) == "True"
        assert ("Replayed, not live" in shown) == was_replayed, cell.source
        assert "this one was not recorded" not in shown, cell.source
        assert KEY not in shown
        if "The stand-in was told" in shown:  # a real session is never shown as a script
            assert "gemini-3.8-live" in shown and "Scripted model" not in shown
    if (lesson, vendor) == (SESSIONS, "gemini"):
        models = [each["setup"]["model"] for each in stand_in.requests if "setup" in each]
        assert models == ["models/gemini-3.8-live"] * 2
        assert sum("The stand-in was told" in json.dumps(cell.outputs) for cell in cells) == 2
