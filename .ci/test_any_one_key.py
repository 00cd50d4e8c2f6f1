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
SETTINGS = ("OPENAI_", "ANTHROPIC_", "GOOGLE_", "GEMINI_")
WATCH = "_watch = lesson.watch(); _heard = _watch.__enter__(); print(lesson.label)"
PROBE = "print(any(not lesson.is_live(each.format) for each in _heard)); _heard.clear()"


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


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_uses_the_key_that_there_is_and_marks_what_it_replays(lesson, learner, tmp_path):
    vendor, settings = LEARNERS[learner]
    stand_in = StandIn(lesson, vendor, KEY)
    notebook = nbformat.read(NOTEBOOKS / f"{lesson}.ipynb", as_version=4)
    set_up, *cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    watch = nbformat.v4.new_code_cell(WATCH)
    probed = [(cell, nbformat.v4.new_code_cell(PROBE)) for cell in cells]
    notebook.cells = [set_up, watch, *(each for pair in probed for each in pair)]
    try:
        execute(sys.executable, notebook, tmp_path, environment(vendor, stand_in, settings))
    except CellExecutionError as error:  # whose own text is a whole traceback, in colour
        [failed] = [cell for cell in notebook.cells if any("ename" in output for output in cell.outputs)]
        message = f"{error.ename}: {error.evalue}\nin the cell:\n{failed.source}"
        raise pytest.fail.Exception(message, pytrace=False) from None

    is_another_vendors = lesson[3:] in {"openai", "anthropic", "gemini"} - {vendor}
    assert bool(stand_in.requests) != is_another_vendors
    assert ("Live, at your cost" in watch.outputs[0].text) != is_another_vendors
    assert [reply for reply in stand_in.replies if reply.get("error")] == []
    for cell, probe in probed:
        shown = json.dumps(cell.outputs)
        assert ("Replayed, not live" in shown) == (probe.outputs[0].text == "True\n"), cell.source
        assert "this one was not recorded" not in shown, cell.source
        assert KEY not in shown
