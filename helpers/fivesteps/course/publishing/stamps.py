"""The parts of the README and the lessons that depend on the address. With no address, `None`."""

import json
import re

from fivesteps.course.publishing.address import Address

_INSTALL = """\
from importlib.util import find_spec

if not find_spec("fivesteps"):  # only Colab needs this: it installs the course
    %pip install -q {what}
"""
_UPLOAD = './fivesteps*.* || echo "Upload fivesteps.zip or the wheel (Files, on the left) and rerun."'
_OLD_INSTALL = re.compile(r"\Afrom importlib\.util import find_spec\n.*?^    %pip install .*?\n", re.S | re.M)


def install_lines(address: Address | None) -> str:
    """What goes above `start()` in a lesson's set-up cell. An elective's packages come from `start()`."""
    if address is None:
        return _INSTALL.format(what=_UPLOAD)
    return _INSTALL.format(what=f'"fivesteps @ {address.source}"')


def stamp_lesson(text: str, lesson: str, address: Address | None) -> str:
    """A notebook's JSON with new badges and install lines. Its outputs and other cells are untouched."""
    notebook = json.loads(text)
    first = {cell["cell_type"]: cell for cell in reversed(notebook["cells"])}
    if "markdown" not in first or "start(" not in "".join(first.get("code", {}).get("source", "")):
        raise ValueError("it needs a title, and a first code cell that calls start()")
    title = _between("badges").sub("", "".join(first["markdown"]["source"])).rstrip()
    if badges := address and address.badges(f"notebooks/{lesson}.ipynb"):
        title += "\n\n" + _marked("badges", badges)
    set_up = install_lines(address) + _OLD_INSTALL.sub("", "".join(first["code"]["source"]))
    first["markdown"]["source"] = title.splitlines(keepends=True)
    first["code"]["source"] = set_up.splitlines(keepends=True)
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def stamp_readme(text: str, lesson: str, address: Address | None) -> str:
    """The README with new install commands, and badges that open `lesson`."""
    library, course = ".", '".[course]"'
    if address:
        library, course = f'"fivesteps @ {address.source}"', f'"fivesteps[course] @ {address.source}"'
    where = "" if address else ", from a clone"
    blocks = {
        "badges": address.badges(f"notebooks/{lesson}.ipynb") if address else "",
        "install": f"```sh\n# The library and lessons 00-09{where}\npip install {library}\n"
        f"# With JupyterLab and the electives\npip install {course}\n```",
    }
    for name, content in blocks.items():
        if not (found := _between(name).search(text)):
            raise ValueError(f"it needs the lines <!-- {name} --> and <!-- /{name} -->")
        text = text[: found.start()] + _marked(name, content) + text[found.end() :]
    return text


def _between(name: str) -> re.Pattern[str]:
    return re.compile(f"<!-- {name} -->.*?<!-- /{name} -->", re.S)


def _marked(name: str, content: str) -> str:
    return "\n\n".join(filter(None, [f"<!-- {name} -->", content, f"<!-- /{name} -->"]))
