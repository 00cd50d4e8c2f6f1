"""Check a learner's answer by what it does. A check is a function, named after its exercise:

@exercise()
def double(answer):
    for random in draws(3):
        number = random.randint(1, 99)
        trial = attempt(answer, number)
        trial.expect(trial.value != number**2, f"{2 * number}", hint="That is the square.")
        trial.expect_value(2 * number)
"""

from .checking import Exercise, exercise
from .finding import check, exercises_of, solution_source
from .trials import Trial, attempt, attempt_tool, draws, look_at
from .verdicts import Verdict, Wrong

__all__ = [
    "Exercise",
    "Trial",
    "Verdict",
    "Wrong",
    "attempt",
    "attempt_tool",
    "check",
    "draws",
    "exercise",
    "exercises_of",
    "look_at",
    "solution_source",
]
