"""The learner's side of a check: their cell, their exceptions, and their code's side effects."""

import hashlib
import inspect
import io
import linecache
import logging
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from fivesteps.course.show.errors import describe
from fivesteps.course.show.view import clip


def variables() -> dict[str, Any]:
    """The notebook's own names."""
    return vars(sys.modules["__main__"])


def running_cell() -> str:
    """The source of the cell that asked for the check, as it is now, whether or not it was saved."""
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        if _is_theirs(frame):
            return "".join(linecache.getlines(frame.f_code.co_filename))
    return ""


def fingerprint(cell: str) -> str:
    """Recognises a starter, however it is spaced."""
    return hashlib.sha256("".join(cell.split()).encode()).hexdigest()[:8]


def lines_behind(error: BaseException) -> list[str]:
    """The learner's own lines in a traceback, outermost first."""
    lines = []
    for frame, number in traceback.walk_tb(error.__traceback__):
        is_comprehension = frame.f_code.co_name.endswith("comp>")  # its function has the same line
        if _is_theirs(frame) and not is_comprehension:
            code = linecache.getline(frame.f_code.co_filename, number).strip()
            lines.append(f"{frame.f_code.co_name}, line {number}: {code}")
    return list(dict.fromkeys(lines))[-3:]


def explain(error: BaseException) -> dict[str, str]:
    """An exception as details of a verdict."""
    said = describe(error)
    details = {"Raised": clip(said, 400), "At": "\n".join(lines_behind(error))}
    if isinstance(error, NameError) and error.name:
        details["Hint"] = (
            f"Python does not know the name {error.name}. If the lesson defines it, run the cells above "
            "(Run > Run All Above Selected Cell). If not, check its spelling, or import it."
        )
    return details


def _is_theirs(frame: FrameType) -> bool:
    return frame.f_globals is variables()


@dataclass
class Aside:
    """What an answer did besides returning."""

    printed: io.StringIO = field(default_factory=io.StringIO)
    swallowed: list[BaseException] = field(default_factory=list)  # by a Toolbox, which logs them

    def filter(self, record: logging.LogRecord) -> bool:
        if record.exc_info and record.exc_info[1]:
            self.swallowed.append(record.exc_info[1])
        return False


@contextmanager
def contained() -> Iterator[Aside]:
    """Collect prints and logged exceptions, and keep a notebook's `exit()` from ending the kernel."""
    aside, log, names = Aside(), logging.getLogger("fivesteps"), variables()
    exits: dict[str, Any] = {name: names[name] for name in ("exit", "quit") if name in names}
    names.update(dict.fromkeys(exits, sys.exit))
    log.addFilter(aside)
    try:
        with redirect_stdout(aside.printed), redirect_stderr(aside.printed):
            yield aside
    finally:
        log.removeFilter(aside)
        names.update(exits)
