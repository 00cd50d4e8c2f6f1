"""The static site: built with no network, complete, linked, and inert."""

import os
import sys
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup

from environments import LESSONS, OFFLINE, copy_project, run
from fivesteps.commands.publish import publish
from fivesteps.course import show
from fivesteps.course.publishing.address import Address

WIDGET = "application/vnd.jupyter.widget-view+json"
HOSTILE = '<script>document.title = "taken"</script><img src=x onerror="document.title = `taken`"> $x$'


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Built from a published copy, which has badges, and with one more lesson, which shows hostile text."""
    project = copy_project(tmp_path_factory.mktemp("project"))
    publish(project, Address.parse("https://github.com/example/fivesteps", "main"))
    outputs = [
        nbformat.v4.new_output("stream", name="stdout", text=HOSTILE),
        nbformat.v4.new_output("display_data", data={"text/plain": HOSTILE}),
        nbformat.v4.new_output("display_data", data=show.note(HOSTILE)._repr_mimebundle_()),
        nbformat.v4.new_output("display_data", data={WIDGET: {"model_id": "saved", "version_major": 2}}),
    ]
    cells = [
        nbformat.v4.new_markdown_cell("# Hostile"),
        nbformat.v4.new_code_cell(repr(HOSTILE), outputs=outputs),
    ]
    saved_state = {"application/vnd.jupyter.widget-state+json": {"state": {"saved": {}}}}
    metadata = {"language_info": {"name": "python"}, "widgets": saved_state}
    nbformat.write(
        nbformat.v4.new_notebook(cells=cells, metadata=metadata), project / "notebooks/99_hostile.ipynb"
    )
    run(sys.executable, "-m", "fivesteps", "site", cwd=project, env=_using(project))
    return project / "_site"


def _using(project):
    return OFFLINE | {"PYTHONPATH": os.pathsep.join([str(project / "helpers"), OFFLINE["PYTHONPATH"]])}


@pytest.fixture(scope="module")
def pages(site):
    return {path: BeautifulSoup(path.read_bytes(), "html.parser") for path in site.rglob("*.html")}


def test_the_front_page_leads_to_every_lesson(site, pages):
    links = {link["href"] for link in pages[site / "index.html"].select("a[href]")}
    assert {"docs/install.html", *(f"notebooks/{name}.html" for name in LESSONS)} <= links


def test_the_menu_is_in_the_order_of_the_manual(site, pages):
    front = pages[site / "index.html"]
    manual = [link["href"] for link in front.select("#the-manual td:first-child a")]
    menu = [link["href"] for link in front.select('.sidebar-tree a[href^="docs/"]')]
    assert menu == manual != sorted(manual)


def test_no_table_hides_a_column_on_a_laptop(site, browser):
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    for path in sorted(site.glob("docs/*.html")):
        page.goto(path.as_uri())
        hidden = page.locator(".table-wrapper").evaluate_all(
            "all => all.map(t => t.scrollWidth - t.clientWidth)"
        )
        assert not any(hidden), path.name


def test_every_link_has_its_target(pages):
    broken = []
    for path, page in pages.items():
        for element in page.select("[href], [src]"):
            url = urlsplit(element.get("href") or element.get("src"))
            if not url.scheme:
                target = (path.parent / unquote(url.path)).resolve() if url.path else path
                anchored = not url.fragment or (
                    target in pages and pages[target].find(id=unquote(url.fragment))
                )
                if not (target.is_file() and anchored):
                    broken.append(f"{path.name}: {url.geturl()}")
    assert not broken


def test_no_page_needs_another_host(pages):
    loaded = [each for page in pages.values() for each in page.select("[src], link[href]")]
    assert loaded
    assert not [each for each in loaded if urlsplit(each.get("src") or each["href"]).netloc]


def test_every_picture_has_alt_text(pages):
    pictures = [image for page in pages.values() for image in page.select("article img")]
    assert pictures
    assert not [image["src"][:60] for image in pictures if " " not in image.get("alt", "")]


def test_hostile_text_stays_text(site, browser):
    page = browser.new_page()
    page.goto((site / "notebooks" / "99_hostile.html").as_uri())
    assert page.locator(".cell_output").inner_text().count(HOSTILE) == 3
    assert page.locator("article script, article img").count() == 0
    assert page.title().startswith("Hostile")
