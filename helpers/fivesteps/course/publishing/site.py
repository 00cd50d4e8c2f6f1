"""The static site: Sphinx, with MyST-NB for the lessons and the README as the front page."""

import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace, patch_docutils

from fivesteps.course.folders import copy_files, lesson_files
from fivesteps.course.notebooks import code_cells

_CONFIG: dict[str, Any] = {
    "project": "Five Steps",
    "html_title": "Five Steps",
    "extensions": ["myst_nb"],
    "html_theme": "furo",
    "root_doc": "README",
    "include_patterns": [
        "README.md",
        "CHANGELOG.md",
        "docs/*.md",
        "notebooks/[0-9][0-9]_*.ipynb",
        "data/*/README.md",
    ],
    "nb_execution_mode": "off",
    # A widget needs a kernel. Its static view is the next output.
    "nb_mime_priority_overrides": [("html", "application/vnd.jupyter.widget-view+json", None)],
    "nb_ipywidgets_js": {},
    "myst_enable_extensions": ["html_image"],  # and no maths, which would load MathJax from a CDN
    "myst_heading_anchors": 4,
    "smartquotes": False,
    "html_copy_source": False,
    "html_show_copyright": False,
    "suppress_warnings": ["toc.not_included", "misc.highlighting_failure", "mystnb.mime_priority"],
}
# The theme's column is too narrow for the lessons' lines, and for a table of six columns or more.
_STYLE = """<style>
article pre { white-space: pre-wrap }
article table:has(th:nth-child(6)) { font-size: 85% }
@media (min-width: 67em) {
  .page:has(th:nth-child(6)) .sidebar-drawer { width: 15em }
  .page:has(th:nth-child(6)) .content { flex: 1; max-width: 70em; padding: 0 1.5em }
  article table:has(th:nth-child(6)) code { overflow-wrap: anywhere }
}
</style>"""
_MANUAL_ROW = re.compile(r"^\| \[.+?\]\((docs/[\w-]+)\.md\)", re.MULTILINE)
_CONTENTS = """

```{toctree}
:caption: Lessons
:hidden:
:glob:

notebooks/*
```

```{toctree}
:caption: Reference
:hidden:

MANUAL
```
"""


def build(root: Path, folder: Path) -> bool:
    """Write the course's site into `folder`. False if there were warnings, such as a broken link."""
    return _build(root, folder, _CONFIG, _add_contents)


def build_own(lessons: list[Path], folder: Path) -> bool:
    """The same for somebody's own lessons. A file beside them goes in only if a page links to it."""
    root = lessons[0].parent
    for path in lessons:
        code_cells(path)  # a damaged file gets a plain message
    has_readme = (root / "README.md").is_file()
    pages = "\n".join(f"/{path.stem}" for path in lessons)
    options = ":hidden:" if has_readme else ":maxdepth: 1"
    contents = f"\n\n```{{toctree}}\n:caption: Lessons\n{options}\n\n{pages}\n```\n"

    def add_contents(app: Sphinx, page: str, source: list[str]) -> None:
        if page == "README":
            source[0] += contents

    names = ["README.md", "*.ipynb"]
    config = _CONFIG | {"project": root.name, "html_title": root.name, "include_patterns": names}
    with tempfile.TemporaryDirectory() as scratch:  # a copy has room for a front page, and holds no .env
        copy = Path(scratch).resolve()
        copy_files(lesson_files(root) | {Path(path.name): path for path in lessons}, copy)
        if not has_readme:
            (copy / "README.md").write_text(f"# {root.name}\n", encoding="utf-8")
        return _build(copy, folder, config, add_contents)


def _build(root: Path, folder: Path, config: dict[str, Any], add_contents: Callable[..., None]) -> bool:
    with tempfile.TemporaryDirectory() as scratch, patch_docutils(), docutils_namespace():
        html = Path(scratch, "html")
        app = Sphinx(
            root,
            None,
            html,
            Path(scratch, "trees"),
            "html",
            dict(config),
            status=None,
            warning=sys.stderr,
            warningiserror=True,
        )
        app.connect("source-read", add_contents)
        app.connect("doctree-read", _keep_to_the_site, priority=100)
        app.connect("html-page-context", _add_style)
        app.build()
        shutil.copy(html / "README.html", html / "index.html")
        (html / ".nojekyll").touch()  # or GitHub Pages leaves out _static
        shutil.copytree(html, folder, dirs_exist_ok=True)
    return app.statuscode == 0


def _add_contents(app: Sphinx, page: str, source: list[str]) -> None:
    """The menu follows the README's table of the manual. Any page that the table lacks comes last."""
    if page == "README":
        listed = _MANUAL_ROW.findall(source[0])
        others = sorted(
            name for name in app.env.found_docs if name.startswith("docs/") and name not in listed
        )
        source[0] += _CONTENTS.replace("MANUAL", "\n".join(listed + others))


def _add_style(app: Sphinx, page: str, template: str, context: dict[str, str], tree: object) -> None:
    context["metatags"] = context.get("metatags", "") + _STYLE


def _keep_to_the_site(app: Sphinx, page: nodes.document) -> None:
    """A badge becomes its words, so that a page fetches nothing. So does a link to a folder."""
    for image in list(page.findall(nodes.image)):
        if "://" in image["uri"]:
            image.replace_self(nodes.inline(text=image.get("alt", "")))
    for link in list(page.findall(addnodes.pending_xref)):
        if (Path(page["source"]).parent / link["reftarget"]).is_dir():
            link.replace_self(link.children)
