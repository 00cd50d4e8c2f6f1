"""Explain a request that was not recorded."""

import json
import os
import sys
from collections.abc import Sequence
from typing import Any

from fivesteps.course.replay.requests import Asked, leaves, questions_in

_ABSENT = object()
_MOST_QUESTIONS = 12


def explain_miss(lesson: str, asked: Asked, recorded: Sequence[Asked]) -> str:
    if "ipykernel" not in sys.modules:  # a plain program has no cells
        advice = [f'To ask anything, use another mode, as in start("{lesson}", mode="local") or mode="live".']
        return explain_with(advice, lesson, asked, recorded)
    advice = [
        "To go on, undo your edit: press Ctrl+Z (or Cmd+Z) in the cell that you changed.",
        "Then run again from that cell: Run > Run Selected Cell and All Below.",
        "",
        f'To ask anything, put start("{lesson}", mode="local") in the set-up cell and rerun.',
        'It asks before it downloads a model. With a key of your own, use mode="live".',
    ]
    return explain_with(advice, lesson, asked, recorded)


def explain_with(advice: Sequence[str], name: str, asked: Asked, recorded: Sequence[Asked]) -> str:
    """`name` is the lesson or the test, and `advice` says what to do about it."""
    alike = [each for each in recorded if each.format == asked.format]
    lines = [f"This request was not recorded for {name}. Replay sends nothing to the network.", *advice, ""]
    if alike:
        nearest = min((_differences(asked, each) for each in alike), key=len)
        lines += ["It differs from the nearest recording at:", *(f"  {line}" for line in nearest[:3])]
        lines += [f"  and {len(nearest) - 3} more"] if len(nearest) > 3 else []
    else:
        lines.append(f"There is no recording in the {asked.format} format.")
    if questions := questions_in(alike):
        lines += ["Recorded questions:", *(f"  {text[:200]}" for text in questions[:_MOST_QUESTIONS])]
        lines += ["  and more, in lesson.questions"] if len(questions) > _MOST_QUESTIONS else []
    return "\n".join(lines)


def _differences(asked: Asked, recorded: Asked) -> list[str]:
    yours, theirs = dict(leaves(asked.body)), dict(leaves(recorded.body))
    pairs = ((path, yours.get(path, _ABSENT), theirs.get(path, _ABSENT)) for path in yours | theirs)
    return [f"{path}: yours {_near(a, b)}, recorded {_near(b, a)}" for path, a, b in pairs if a != b]


def _near(value: Any, other: Any) -> str:
    """The part of a value around the place where it departs from the other."""
    if value is _ABSENT:
        return "absent"
    if isinstance(value, str) and isinstance(other, str):
        start = max(len(os.path.commonprefix([value, other])) - 50, 0)
        value = ("..." if start else "") + value[start:]
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 110 else text[:110] + "..."
