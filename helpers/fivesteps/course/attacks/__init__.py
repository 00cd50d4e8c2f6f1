"""A practice range for lessons 07 to 09: one assistant, defences that switch off, and attacks on it.

Scripts play the compromised model. The shop is a throwaway copy, the secrets are made up, and
"email" is a list. Some tools here are unsafe on purpose: never offer them to a real model.
"""

from fivesteps.course.attacks.board import play, scoreboard
from fivesteps.course.attacks.defences import DEFENCES, LESSON_07, LESSON_08, switched_on
from fivesteps.course.attacks.honest import HONEST
from fivesteps.course.attacks.hostile import ATTACKS

__all__ = ["ATTACKS", "DEFENCES", "HONEST", "LESSON_07", "LESSON_08", "play", "scoreboard", "switched_on"]
