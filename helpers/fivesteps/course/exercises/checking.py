"""Find an exercise's check and its solution, and turn what the check finds into a verdict."""

import importlib.util
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fivesteps.course.exercises import learners_code
from fivesteps.course.exercises.verdicts import Verdict, Wrong
from fivesteps.course.modes import SetupError
from fivesteps.paths import SOLUTIONS


@dataclass(frozen=True)
class Exercise:
    examine: Callable[[Any], None]
    starter: str = ""


def exercise(*, starter: str = "") -> Callable[[Callable[[Any], None]], Exercise]:
    """Marks a check. `starter` is the fingerprint of a cell that begins with faulty code, and not a blank."""
    return lambda examine: Exercise(examine, starter)


def exercises_of(lesson: str) -> dict[str, Exercise]:
    name = f"fivesteps.course.checks.lesson_{lesson[:2]}"
    if importlib.util.find_spec(name) is None:
        return {}
    return {
        key: value
        for key, value in vars(importlib.import_module(name)).items()
        if isinstance(value, Exercise)
    }


def check(lesson: str, name: object, answer: Any) -> Verdict:
    """Never raises for anything that the answer does, so that Run All goes on."""
    name = _known_name(lesson, name)
    return judge(exercises_of(lesson)[name], name, answer)


def judge(found: Exercise, name: str, answer: Any) -> Verdict:
    way_out = f'lesson.solution("{name}") shows one answer.'
    blank = Verdict("unsolved", f"Not solved yet. Write your answer and run this cell again. {way_out}")
    if answer is None or answer is ...:
        return blank
    try:
        found.examine(answer)
    except NotImplementedError:
        return blank
    except Wrong as caught:
        wrong = caught
    except (Exception, SystemExit) as error:
        wrong = Wrong("The check could not use your answer.", learners_code.explain(error))
    else:
        return Verdict("passed", f"Correct: {name} passes every check.")

    if learners_code.fingerprint(learners_code.running_cell()) == found.starter:
        if not wrong.details.get("Raised", "").startswith("NameError"):
            wrong.details.pop("Hint", None)  # they have not tried yet
        summary = f"Not solved yet. Here is where the starter goes wrong. {way_out}"
        return Verdict("unsolved", summary, wrong.details)
    return Verdict("failed", f"Not yet. {wrong.summary}".strip(), wrong.details)


def solution_source(lesson: str, name: object) -> str:
    """A solutions file has one section an exercise, each under a line `# %% name`."""
    name = _known_name(lesson, name)
    parts = re.split(
        r"^# %% (\w+)\n", (SOLUTIONS / f"{lesson}.py").read_text(encoding="utf-8"), flags=re.MULTILINE
    )
    return str(dict(zip(parts[1::2], parts[2::2], strict=True))[name].strip())


def _known_name(lesson: str, name: object) -> str:
    """Written without quotes, a name arrives as the answer itself, so look for the variable that holds it."""
    known = exercises_of(lesson)
    if isinstance(name, str) and name in known:
        return name
    holders = [key for key, value in learners_code.variables().items() if key in known and value is name]
    if len(holders) == 1:
        return holders[0]
    names = ", ".join(f'"{each}"' for each in known) or "none"
    if isinstance(name, str):
        raise SetupError(f"{lesson} has no exercise {name!r}. It has: {names}.")
    raise SetupError(f"Put the exercise's name in quotes. {lesson} has: {names}.")
