"""The learners' side: whose notebooks a folder holds, and which lesson each one is."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from fivesteps.course.errors import SetupError
from fivesteps.course.folders import files_in, is_clutter
from fivesteps.course.grading.syllabus import Syllabus
from fivesteps.course.notebooks import code_cells, exercises_checked, lessons_started

_NOTEBOOK_ENDINGS = (".ipynb", ".ipynb.txt", ".ipynb.json")  # a browser may add either
_ARCHIVE_ENDINGS = (".zip", ".7z", ".rar", ".tar", ".tar.gz", ".tgz")
_LAYOUT = "Give each learner a subfolder, as in FOLDER/ana/01_openai.ipynb. For your own lessons, add --mine."


@dataclass(frozen=True)
class HandIn:
    path: Path
    lesson: str  # empty if that can't be told
    cells: tuple[str, ...] = ()
    fault: str = ""  # why it can't be run


@dataclass
class Learner:
    name: str
    folder: Path
    hand_ins: list[HandIn] = field(default_factory=list)
    archives: list[str] = field(default_factory=list)


def read_class(folder: Path, syllabus: Syllabus) -> list[Learner]:
    """One learner for each subfolder. A stray notebook or archive stands for one too, so that it is seen."""
    _require_folder(folder)
    if not os.access(folder, os.R_OK | os.X_OK):
        raise SetupError(f"{folder} can't be read. Check its permissions.")
    if (folder / "notebooks" / "solutions").is_dir():
        raise SetupError(f"{folder} is a copy of the course, not a class's hand-ins. {_LAYOUT}")
    if syllabus.own and syllabus.folder.is_relative_to(folder.resolve()):
        raise SetupError(
            f"The checks in {syllabus.folder} are among the hand-ins, so they may be a learner's. "
            "Keep the hand-ins in a folder of their own, and name your lessons' folder with --course."
        )
    learners, strays = [], []
    for path in sorted(folder.iterdir(), key=lambda path: path.name.casefold()):
        if path.is_dir() and not is_clutter(path):
            learners.append(read_learner(path.name, path, syllabus))
        elif path.name.lower().endswith(_NOTEBOOK_ENDINGS + _ARCHIVE_ENDINGS) and path.name[0] != ".":
            fault = f"{path.name} is in no learner's subfolder. Move or unpack it into one."
            strays.append(Learner("", folder, [HandIn(path, "", fault=fault)]))
    if not any(learner.hand_ins for learner in learners):
        packed = " Unpack the archives first." if any(each.archives for each in learners) else ""
        raise SetupError(f"No subfolder of {folder} holds a lesson.{packed} {_LAYOUT}")
    if len(learners) == 1 and _looks_like_a_class(learners[0]):
        raise SetupError(
            f"{learners[0].folder} looks like a whole class. If it is, name that folder. "
            "If it is one learner's, name it and add --mine."
        )
    return learners + strays


def read_learner(name: str, folder: Path, syllabus: Syllabus) -> Learner:
    _require_folder(folder)
    learner = Learner(name, folder)
    if not os.access(folder, os.R_OK | os.X_OK):
        learner.hand_ins.append(HandIn(folder, "", fault=f"{folder} can't be read. Check its permissions."))
    for path in files_in(folder):
        if path.name.lower().endswith(_ARCHIVE_ENDINGS):
            learner.archives.append(path.name)
        elif path.name.lower().endswith(_NOTEBOOK_ENDINGS) and (hand_in := _read_hand_in(path, syllabus)):
            learner.hand_ins.append(hand_in)
    return learner


def _require_folder(folder: Path) -> None:
    if not folder.is_dir():
        advice = "Unpack it first." if folder.name.lower().endswith(_ARCHIVE_ENDINGS) else _LAYOUT
        raise SetupError(f"{folder} is not a folder. {advice}")


def _looks_like_a_class(learner: Learner) -> bool:
    """Unpacking a class's archive often adds a level, and then several subfolders hold the same lesson."""
    subfolders = defaultdict(set)
    for hand_in in learner.hand_ins:
        first, *rest = hand_in.path.relative_to(learner.folder).parts
        if rest:
            subfolders[hand_in.lesson].add(first)
    return any(len(names) > 1 for names in subfolders.values())


def _read_hand_in(path: Path, syllabus: Syllabus) -> HandIn | None:
    """Files get renamed, so the name in `start()` counts first. None if there is nothing to grade."""
    by_name = _lesson_in_file_name(path.name, syllabus.known)
    try:
        cells = code_cells(path)
    except SetupError as error:
        return HandIn(path, by_name, fault=str(error))
    started = lessons_started(cells)
    lesson = next((name for name in started if name in syllabus.known), by_name)
    if lesson in syllabus.graded:
        return HandIn(path, lesson, tuple(cells))
    if not any(map(exercises_checked, cells)):
        return None
    if lesson or started:
        fault = f"There are no checks for {lesson or started[0]}. If it is your lesson, name its folder"
        return HandIn(path, "", fault=f"{path.name}: {fault} with --course.")
    return HandIn(path, "", fault=f"{path.name} does not say which lesson it is. Give it the lesson's name.")


def _lesson_in_file_name(name: str, lessons: list[str]) -> str:
    """As in "Copy of 01_openai (1).ipynb" or "ana-01-OpenAI.ipynb"."""
    found = [lesson for lesson in lessons if _words(lesson) in _words(name)]
    return max(found, key=len, default="")


def _words(name: str) -> str:
    return "_" + re.sub(r"[\W_]+", "_", name.casefold()) + "_"
