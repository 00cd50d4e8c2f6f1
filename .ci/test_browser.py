"""A learner's session in real JupyterLab, started by `fivesteps lab`."""

import re
import secrets
import socket
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from environments import ENV
from fivesteps.course.exercises import solution_source
from fivesteps.local import download

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    yield from serve(tmp_path_factory.mktemp("lab"))


@pytest.fixture
def narrow_lab(tmp_path):
    """With Jupyter's own limit on a message, as on a server that we did not start."""
    yield from serve(tmp_path, f"--ServerApp.tornado_settings={{'websocket_max_message_size': {10 * 2**20}}}")


def serve(home, *more_options):
    """Yields a function from a path to its URL on the running server."""
    settings = home / "settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    settings.parent.mkdir(parents=True)
    settings.write_text('{"windowingMode": "none"}', encoding="utf-8")  # draw the cells out of view too
    # A kernel of the usual name that can't start, which `fivesteps lab` must pass over.
    stale = home / "data/kernels/python3/kernel.json"
    stale.parent.mkdir(parents=True)
    stale.write_text('{"argv": ["no-such-python"], "display_name": "Stale", "language": "python"}', "utf-8")
    env = ENV | {
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTER_DATA_DIR": str(home / "data"),
        "JUPYTER_PREFER_ENV_PATH": "0",
        "FIVESTEPS_LOCAL_MODEL": download.NAME,  # so that the panel does not look for an Ollama
        "JUPYTER_TOKEN": secrets.token_hex(16),
    }
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port", str(port), *more_options]
    command = [sys.executable, "-m", "fivesteps", "lab", home / "lecțiile mele", *options]
    log = home / "log"
    with log.open("wb") as output, subprocess.Popen(command, env=env, stdout=output, stderr=output) as server:
        try:
            deadline = time.monotonic() + 120
            while b"is running at" not in log.read_bytes():
                assert server.poll() is None and time.monotonic() < deadline, log.read_text(encoding="utf-8")
                time.sleep(0.2)
            yield lambda path: f"http://127.0.0.1:{port}/{path}?token={env['JUPYTER_TOKEN']}&reset"
        finally:
            server.terminate()


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1300, "height": 1000}) as context:
        context.set_default_timeout(60_000)
        yield context.new_page()


def run_all(page, url):
    page.goto(url)
    expect(page.locator("#jp-main-statusbar")).to_contain_text("Python 3 | Idle")
    menu(page, "Edit", "Clear Outputs of All Cells")
    expect(page.locator(".jp-OutputArea-output")).to_have_count(0)
    menu(page, "Run", "Run All Cells")
    last_prompt = page.locator(".jp-CodeCell .jp-InputPrompt").last
    expect(last_prompt).to_have_text(re.compile(r"\[\d+\]"), timeout=180_000)
    expect(
        page.locator('[data-mime-type$="jupyter.stderr"], [data-mime-type$="jupyter.error"]')
    ).to_have_count(0)


def menu(page, title, item):
    page.get_by_role("menuitem", name=title, exact=True).click()
    page.locator(".lm-Menu").get_by_text(item, exact=True).click()


def cell_with(page, code):
    return page.locator(".jp-CodeCell", has=page.locator(".cm-content", has_text=code)).first


def run_code(page, cell, code):
    cell.locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(code)
    page.keyboard.press("ControlOrMeta+Enter")


def test_it_opens_at_lesson_00_and_runs_with_no_news(page, lab):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    run_all(page, lab(""))
    expect(page.locator(".jp-Notebook h1").first).to_contain_text("00")
    expect(page.locator(".jp-OutputArea-output").first).to_contain_text("Replay")
    expect(page.get_by_text("Jupyter news")).to_have_count(0)
    assert not [url for url in requests if "/api/news" in url or "/api/update" in url]
    page.locator(".jp-MarkdownCell a[href*='01_openai.ipynb']").last.click()
    expect(page.locator(".lm-DockPanel-tabBar .lm-mod-current")).to_contain_text("01_openai.ipynb")


def test_stepping_through_a_run(page, lab):
    run_all(page, lab("lab/tree/04_one_loop.ipynb"))
    stepper = page.locator(".fivesteps-live", has=page.locator(".widget-toggle-buttons")).first
    screen = stepper.locator(".widget-html-content:visible").last
    for step in "2345":
        before = screen.text_content()
        stepper.get_by_role("button", name=step, exact=True).click()
        expect(screen).not_to_have_text(before)
    before = screen.text_content()
    stepper.locator("select").first.select_option(index=1)
    expect(screen).not_to_have_text(before)


def test_approving_a_call(page, lab):
    run_all(page, lab("lab/tree/09_approval_and_audit.ipynb"))
    panel = cell_with(page, "show.approval(").locator(".fivesteps-live")
    expect(panel).to_contain_text("with exactly these arguments?")
    expect(panel).not_to_contain_text("refunded_lei")
    panel.get_by_role("button", name="Approve", exact=True).click()
    expect(panel).to_contain_text("refunded_lei")
    expect(panel).to_contain_text("approved")  # the audit record of this click


def test_failing_and_then_passing_an_exercise(page, lab):
    run_all(page, lab("lab/tree/01_openai.ipynb"))
    check = 'lesson.check("first_tool", first_tool)'
    cell = page.locator(".jp-CodeCell").nth(
        cell_with(page, check).evaluate(
            "cell => [...document.querySelectorAll('.jp-CodeCell')].indexOf(cell)"
        )
    )
    verdict = cell.locator(".jp-OutputArea")
    expect(verdict).to_contain_text("Not solved yet")
    run_code(page, cell, f'first_tool = {{"type": "function", "name": "wrong"}}\n{check}')
    expect(verdict).to_contain_text("Expected")
    run_code(page, cell, f"{solution_source('01_openai', 'first_tool')}\n{check}")
    expect(verdict).to_contain_text("Correct: first_tool")


@pytest.mark.parametrize("name", ["04_one_loop", "11_latency_and_cost", "16_your_own_data"])
def test_a_reopened_lesson_shows_each_widget_s_static_view(page, lab, name):
    url = lab(f"lab/tree/{name}.ipynb")
    run_all(page, url)
    live, static = page.locator(".fivesteps-live"), page.locator(".fivesteps-static")
    expect(live).to_be_visible()
    expect(static).to_be_hidden()
    with page.expect_response(lambda response: response.request.method == "PUT" and name in response.url):
        menu(page, "File", "Save Notebook")
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        menu(page, "Kernel", "Shut Down Kernel")

    page.goto(url)
    lost = page.get_by_text("Error displaying widget")
    expect(lost).to_be_attached()  # JupyterLab has given up looking
    expect(lost).to_be_hidden()
    expect(static).to_be_visible()
    expect(static).to_contain_text("Run the notebook")


def open_chat(page, lab):
    run_all(page, lab("lab/tree/16_your_own_data.ipynb"))
    return page.locator(".fivesteps-live")


def upload(page, panel, path, rows):
    """A thousand rows make a megabyte."""
    path.write_text("City,Paid,Remark\n" + f"Cluj,10.50,{'x' * 988}\n" * rows, encoding="utf-8")
    with page.expect_file_chooser() as chooser:
        panel.get_by_role("button", name="Your file").click()
    chooser.value.set_files(path)


def test_asking_by_a_double_click_and_by_enter(page, lab):
    panel = open_chat(page, lab)
    counter = page.locator(".jp-CodeCell").last
    run_code(page, counter, "before = len(lesson.exchanges); print('noted')")
    expect(counter.locator(".jp-OutputArea")).to_have_text("noted")
    panel.get_by_role("button", name="Ask", exact=True).dblclick()
    expect(panel).to_contain_text("sum of Days")
    run_code(page, counter, "print(len(lesson.exchanges) - before, 'requests')")
    expect(counter.locator(".jp-OutputArea")).to_have_text("2 requests")

    box = panel.get_by_placeholder("press Enter")
    box.press_sequentially("How many bookings were for more than 7 days?\n")
    expect(panel).to_contain_text("where Days is over 7")
    box.press_sequentially("Who hired most?\n")
    expect(panel).to_contain_text("“Who hired most?” has no answer yet. No model is running")
    expect(panel.get_by_role("button", name=re.compile("and ask it|on this machine"))).to_be_visible()


def test_a_large_upload_is_read(page, lab, tmp_path):
    panel = open_chat(page, lab)
    assert int(re.search(r"Up to (\d+) MB", panel.inner_text())[1]) >= 100
    # Playwright's driver gets a copy of each websocket message, and dies of one near the limit.
    upload(page, panel, tmp_path / "large.csv", rows=25_000)
    expect(panel).to_contain_text("large.csv: 25,000 rows", timeout=180_000)


def test_an_upload_that_the_server_drops_leaves_no_file_and_blocks_no_other(page, narrow_lab, tmp_path):
    panel = open_chat(page, narrow_lab)
    ask = panel.get_by_role("button", name="Ask", exact=True)
    with page.expect_websocket(lambda socket: "/channels" in socket.url):  # the drop closes the last one
        upload(page, panel, tmp_path / "dropped.csv", rows=11_800)
    expect(panel).to_contain_text("Waiting for dropped.csv")
    expect(panel).not_to_contain_text("bike_hire.csv")
    expect(ask).to_be_disabled()
    upload(page, panel, tmp_path / "mine.csv", rows=2)
    expect(panel).to_contain_text("mine.csv: 2 rows")
    expect(ask).to_be_enabled()
