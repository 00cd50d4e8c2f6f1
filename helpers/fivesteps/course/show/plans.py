"""A plan as a graph: a box for each step, and an arrow for each result that another step needs."""

import textwrap
from collections.abc import Mapping
from graphlib import TopologicalSorter
from typing import Any

from fivesteps.conversation import Result
from fivesteps.planning import Plan

from .canvas import Picture, picture
from .view import AMBER, BLUE, GREEN, GREY, RED, visible

_WIDTH, _HEIGHT = 0.8, 0.78  # of a box, in a grid whose cells are 1 by 1
_LETTERS = 27  # that fit across a box
_COLORS = {"ok": GREEN, "needs_approval": AMBER, "not_run": GREY, "not yet": GREY}  # any other is red


def graph(plan: Plan, results: Mapping[str, Result] | None = None) -> Picture:
    """Draw a checked plan from left to right. With `results`, each box says how its step ended."""
    places = _places(plan)
    columns = 1 + max((column for column, _ in places.values()), default=0)
    rows = 1 + max((row for _, row in places.values()), default=0)
    outcomes = {name: _outcome(results.get(name)) for name in plan} if results is not None else {}

    def draw(axes: Any) -> None:
        axes.set(xlim=(-0.45, columns - 0.55), ylim=(rows - 0.5, -0.5))
        axes.set_axis_off()
        for name, step in plan.items():
            values = ", ".join(map(str, step.as_written.values()))
            _box(axes, places[name], f"{name} = {step.tool}", values, outcomes.get(name))
            for needed in sorted(step.needs):
                _arrow(axes, places[needed], places[name])

    sentences = [_sentence(name, plan, outcomes.get(name)) for name in plan]
    alt = " ".join(["A graph of the plan.", *sentences])
    return picture(draw, alt=alt, size=(2.5 * columns, 0.1 + (0.95 if outcomes else 0.75) * rows))


def _places(plan: Plan) -> dict[str, tuple[int, int]]:
    """A step's column follows those of its inputs. Its row is the first free one, from theirs down."""
    columns: dict[str, int] = {}
    for name in TopologicalSorter({name: step.needs for name, step in plan.items()}).static_order():
        if name not in plan:
            raise ValueError(f"The plan refers to {name!r}, which is none of its steps. Check it first.")
        columns[name] = 1 + max((columns[each] for each in plan[name].needs), default=-1)

    places: dict[str, tuple[int, int]] = {}
    taken: set[tuple[int, int]] = set()
    for name, step in plan.items():
        rows_of_inputs = [places[each][1] for each in step.needs if each in places]
        below_all = 1 + max((row for _, row in taken), default=-1)
        row = min(rows_of_inputs, default=below_all)
        while (columns[name], row) in taken:
            row += 1
        places[name] = columns[name], row
        taken.add(places[name])
    return places


def _outcome(result: Result | None) -> str:
    if result is None:
        return "not yet"
    return result.error or "ok"


def _sentence(name: str, plan: Plan, outcome: str | None) -> str:
    needs = " and ".join(sorted(plan[name].needs)) or "nothing"
    ending = f": {outcome}" if outcome else ""
    return f"Step {name}, {plan[name].tool}, needs {needs}{ending}."


def _box(axes: Any, place: tuple[int, int], title: str, values: str, outcome: str | None) -> None:
    from matplotlib.patches import Rectangle

    x, y = place
    color = _COLORS.get(outcome, RED) if outcome else BLUE
    corner = (x - _WIDTH / 2, y - _HEIGHT / 2)
    axes.add_patch(Rectangle(corner, _WIDTH, _HEIGHT, facecolor=(color, 0.1), edgecolor=color, linewidth=1.3))
    lines: list[tuple[str, dict[str, Any]]] = [(title, {"color": color, "weight": "bold"}), (values, {})]
    if outcome:
        lines.append((outcome, {"color": color, "style": "italic"}))
    for number, (words, style) in enumerate(lines, start=1):
        height = corner[1] + _HEIGHT * number / (len(lines) + 1)
        axes.text(x, height, _fitted(words), ha="center", va="center", fontsize=9, **style)


def _fitted(words: str) -> str:
    first, *rest = textwrap.wrap(visible(words), _LETTERS) or [""]
    return first + "…" if rest else first


def _arrow(axes: Any, start: tuple[int, int], end: tuple[int, int]) -> None:
    bend = -0.3 if end[0] - start[0] > 1 else 0  # round any box in between
    style = {"arrowstyle": "-|>", "color": GREY, "connectionstyle": f"arc3,rad={bend}"}
    tail, head = (start[0] + _WIDTH / 2, start[1]), (end[0] - _WIDTH / 2, end[1])
    axes.annotate("", head, tail, arrowprops=style)
