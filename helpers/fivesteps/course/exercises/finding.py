"""Find a lesson's checks and solutions. Those beside the notebook come before the course's."""

import importlib
import importlib.util
import re
import sys
from collections.abc import Collection
from pathlib import Path
from types import ModuleType

from fivesteps.course.errors import SetupError
from fivesteps.course.exercises import learners_code
from fivesteps.course.exercises.checking import Exercise, judge
from fivesteps.course.exercises.verdicts import Verdict
from fivesteps.paths import NOTEBOOKS, SOLUTIONS


def own_checks(lesson: str, folder: Path) -> Path:
    return folder / "checks" / f"{lesson}.py"


def has_checks(lesson: str, folder: Path) -> bool:
    return own_checks(lesson, folder).is_file() or _course_checks(lesson) is not None


def exercises_of(lesson: str, folder: Path = NOTEBOOKS) -> dict[str, Exercise]:
    """`folder` is where the lesson's notebook is."""
    if (path := own_checks(lesson, folder)).is_file():
        module = _run_afresh(path)
    elif name := _course_checks(lesson):
        module = importlib.import_module(name)
    else:
        return {}
    return {key: value for key, value in vars(module).items() if isinstance(value, Exercise)}


def _course_checks(lesson: str) -> str | None:
    """Somebody else's lesson may have the same number as one of the course's."""
    name = f"fivesteps.course.checks.lesson_{lesson[:2]}"
    if (NOTEBOOKS / f"{lesson}.ipynb").is_file() and importlib.util.find_spec(name):
        return name
    return None


def _run_afresh(path: Path) -> ModuleType:
    """Not imported, so that an author's edit counts at once, with no restart of the kernel."""
    module = ModuleType(f"checks_of_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses and pydantic look for it there
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def solution_source(lesson: str, name: object, folder: Path = NOTEBOOKS) -> str:
    """A solutions file has one section an exercise, each under a line `# %% name`."""
    name = known_name(lesson, name, exercises_of(lesson, folder))
    path = folder / "solutions" / f"{lesson}.py"
    if not path.is_file():
        path = SOLUTIONS / path.name
    text = path.read_text(encoding="utf-8-sig") if path.is_file() else ""
    parts = re.split(r"^# ?%% *(\w+) *\n", text, flags=re.MULTILINE)
    sections: dict[str, str] = dict(zip(parts[1::2], parts[2::2], strict=True))
    if name not in sections:
        raise SetupError(
            f"No solution to {name} came with this lesson. "
            f"Its author can put one in solutions/{path.name}, under a line `# %% {name}`."
        )
    return sections[name].strip()


def known_name(lesson: str, name: object, known: Collection[str]) -> str:
    """Written without quotes, a name arrives as the answer itself, so look for the variable that holds it."""
    if not known:
        raise SetupError(
            f"{lesson} has no exercises. If it should, put checks/{lesson}.py beside the notebook, "
            "with @exercise() above each check."
        )
    if isinstance(name, str) and name in known:
        return name
    holders = [key for key, value in learners_code.variables().items() if key in known and value is name]
    if len(holders) == 1:
        return holders[0]
    names = ", ".join(f'"{each}"' for each in known)
    if isinstance(name, str):
        raise SetupError(f"{lesson} has no exercise {name!r}. It has: {names}.")
    raise SetupError(f"Put the exercise's name in quotes. {lesson} has: {names}.")


def check(lesson: str, name: object, answer: object, folder: Path = NOTEBOOKS) -> Verdict:
    """Never raises for anything that the answer does, so that Run All goes on."""
    known = exercises_of(lesson, folder)
    name = known_name(lesson, name, known)
    return judge(known[name], name, answer)
