"""Run an exercise's check, and turn what it finds into a verdict."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fivesteps.course.exercises import learners_code
from fivesteps.course.exercises.verdicts import Verdict, Wrong

FAILED = "Not yet."


@dataclass(frozen=True)
class Exercise:
    examine: Callable[[Any], None]
    starter: str = ""


def exercise(*, starter: str = "") -> Callable[[Callable[[Any], None]], Exercise]:
    """Marks a check. `starter` is the fingerprint of a cell that begins with faulty code, and not a blank."""
    return lambda examine: Exercise(examine, starter)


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
    except AssertionError as error:  # a check may be written with plain asserts
        wrong = Wrong(details=learners_code.explain(error))
    except (Exception, SystemExit) as error:
        wrong = Wrong("The check could not use your answer.", learners_code.explain(error))
    else:
        return Verdict("passed", f"Correct: {name} passes every check.")

    if learners_code.fingerprint(learners_code.running_cell()) == found.starter:
        if not wrong.details.get("Raised", "").startswith("NameError"):
            wrong.details.pop("Hint", None)  # they have not tried yet
        summary = f"Not solved yet. Here is where the starter goes wrong. {way_out}"
        return Verdict("unsolved", summary, wrong.details)
    return Verdict("failed", f"{FAILED} {wrong.summary}".strip(), wrong.details)
