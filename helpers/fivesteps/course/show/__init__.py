"""How the lessons look. End a cell on one of these, as in `show.transcript(run)`.

Every view reads in light and dark themes, keeps its meaning without styles, prints as plain text,
and shows text from a model, a user or the database as text.
"""

from .blocks import note, side_by_side, stack, table, text
from .canvas import COLORS, picture
from .charts import bars, lines, timeline
from .diagram import steps
from .errors import expect_error
from .file_chat import chat
from .plans import graph
from .runs import calls, step, transcript
from .sessions import SessionLog
from .source import code, wire
from .view import View
from .widgets import approval, explore, stepper

__all__ = [
    "COLORS",
    "SessionLog",
    "View",
    "approval",
    "bars",
    "calls",
    "chat",
    "code",
    "expect_error",
    "explore",
    "graph",
    "lines",
    "note",
    "picture",
    "side_by_side",
    "stack",
    "step",
    "stepper",
    "steps",
    "table",
    "text",
    "timeline",
    "transcript",
    "wire",
]
