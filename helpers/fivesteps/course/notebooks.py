"""Read a notebook's code without running it, and find the lessons in a folder."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from fivesteps.course.errors import SetupError
from fivesteps.paths import lessons

MOST_MEGABYTES = 100

_START = re.compile(r"""^[^#\n]*?(?<!\w)start\(\s*(?:name\s*=\s*)?["']([^"'\n]+)["']""", re.MULTILINE)
_CHECK = re.compile(r"""^[^#\n]*?\.check\(\s*(?:exercise\s*=\s*)?["']?(\w+)""", re.MULTILINE)


def code_cells(path: Path) -> list[str]:
    """The source of each code cell. Outputs are never looked at."""
    try:
        if path.stat().st_size > MOST_MEGABYTES * 10**6:
            raise SetupError(f"{path.name} is over {MOST_MEGABYTES} MB. Clear its outputs and save it again.")
        cells = json.loads(path.read_bytes())["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except OSError as error:
        cause = f"can't be read: {error.strerror}"
    except UnicodeDecodeError:
        cause = "is not UTF-8 text, so another program has changed it"
    except json.JSONDecodeError as error:
        cause = _why_not_json(error)
    except (KeyError, TypeError, ValueError, RecursionError):
        cause = "is JSON, but not a notebook"
    raise SetupError(f"{path.name} {cause}. Save it again from Jupyter.")


def _why_not_json(error: json.JSONDecodeError) -> str:
    if not error.doc.strip():
        return "is empty"
    if "\n<<<<<<< " in error.doc:
        return "holds an unfinished git merge"
    if error.doc.lstrip().startswith("<"):
        return "is a web page, not a notebook"
    return f"is cut short or damaged, at line {error.lineno}"


def lessons_started(cells: Sequence[str]) -> list[str]:
    """The names that the code gives to `start`, in order."""
    return [name for cell in cells for name in _START.findall(cell)]


def exercises_checked(code: str) -> list[str]:
    """The names that the code gives to `lesson.check`. It need not be valid Python."""
    return _CHECK.findall(code)


def lessons_in(folder: Path) -> list[Path]:
    """Notebooks that are numbered as the course's are, or that give their own name to `start`."""
    numbered = lessons(folder)
    return [path for path in sorted(folder.glob("*.ipynb")) if path in numbered or _starts_itself(path)]


def _starts_itself(path: Path) -> bool:
    try:
        return path.stem in lessons_started(code_cells(path))
    except SetupError:
        return False
