"""What grading finds."""

from collections.abc import Iterable
from dataclasses import dataclass

STATUSES = ("passed", "failed", "error", "unsolved")  # best first


@dataclass(frozen=True)
class Mark:
    exercise: str  # empty where the mark is about a whole file
    status: str
    message: str


@dataclass(frozen=True)
class Row:
    learner: str
    lesson: str
    exercise: str
    status: str
    message: str


def file_error(message: str) -> Mark:
    return Mark("", "error", message)


def best_marks(marks: Iterable[Mark]) -> list[Mark]:
    """Each exercise's best mark, or the last of its best, and then every mark that is about a file."""
    best: dict[str, Mark] = {}
    about_files = []
    for mark in marks:
        earlier = best.get(mark.exercise, mark)
        if not mark.exercise:
            about_files.append(mark)
        elif STATUSES.index(mark.status) <= STATUSES.index(earlier.status):
            best[mark.exercise] = mark
    return [*best.values(), *dict.fromkeys(about_files)]
