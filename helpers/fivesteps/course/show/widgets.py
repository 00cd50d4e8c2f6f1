"""Controls over the views, on what ipywidgets 7 and 8 have in common.

Each swaps the value of an HTML widget, because nbval can't follow an Output widget.
"""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from fivesteps.agent import Run
from fivesteps.conversation import Call
from fivesteps.tools import User

from .blocks import as_view, note, stack
from .diagram import STEPS
from .errors import error_view
from .panel import Panel, ipywidgets
from .runs import step, transcript
from .source import wire
from .view import View, small, visible


class Explorer(Panel):
    """Shows `function(**values)` again whenever one of `controls` changes."""

    def __init__(self, function: Callable[..., Any], controls: dict[str, Any]) -> None:
        ui = ipywidgets()
        self.function, self.controls, self.screen = function, controls, ui.HTML()
        self.widget = ui.VBox(
            [ui.Box(list(controls.values()), layout={"flex_flow": "row wrap"}), self.screen]
        )
        self._show(self._call())  # an error on the first call is the cell's own, so it is raised
        for control in controls.values():
            control.observe(self._changed, "index" if control.has_trait("index") else "value")

    def _call(self) -> View:
        return as_view(self.function(**{name: control.value for name, control in self.controls.items()}))

    def _changed(self, _: object) -> None:
        try:
            self._show(self._call())
        except Exception as error:  # in a callback it would go to a log that nobody reads
            self._show(error_view(error))

    def _show(self, view: View) -> None:
        self.screen.value = view._repr_html_()
        settings = (f"{name} = {getattr(each, 'label', each.value)}" for name, each in self.controls.items())
        hint = f"Shown for {', '.join(settings)}. Run the notebook to change that."
        self.view = stack(View(small(hint), visible(hint)), view)


def explore(function: Callable[..., Any], /, **choices: Any) -> Explorer:
    """Controls for a function that returns a view. Each starts on its first value.

    A list gives a dropdown, as does a dict of {label: value}; a range gives a slider, and a bool a checkbox.
    """
    return Explorer(function, {name: _control(name, options) for name, options in choices.items()})


def _control(name: str, options: Any) -> Any:
    ui = ipywidgets()
    # ipywidgets 7 reads a description as HTML.
    look = {"description": re.sub(r"[\W_]+", " ", name), "style": {"description_width": "initial"}}
    margin = {"margin": "2px 20px 6px 0"}
    if isinstance(options, bool):
        return ui.Checkbox(value=options, indent=False, layout={**margin, "width": "auto"}, **look)
    if not isinstance(options, list | tuple | range | Mapping) or not options:
        raise ValueError(
            f"The choices for {name} must be a bool, or a list, dict or range with values in it."
        )
    pairs = options.items() if isinstance(options, Mapping) else zip(options, options, strict=True)
    labelled = [(visible(getattr(label, "__name__", label)), value) for label, value in pairs]
    if isinstance(options, range):
        return ui.SelectionSlider(options=labelled, continuous_update=False, layout=margin, **look)
    as_wide_as_its_labels = {"width": "auto", "max_width": "95%"}
    return ui.Dropdown(options=labelled, layout=margin | as_wide_as_its_labels, **look)


def stepper(runs: Mapping[str, Run]) -> Explorer:
    """Pick one of several runs, and walk through its five steps. The plain way is `step(run, n)`."""
    if not runs:
        raise ValueError('A stepper needs at least one run, as in {"anthropic": run}.')
    controls = {"format": _control("format", list(runs))}
    rounds = max(sum(bool(turn.calls) for turn in run.turns) for run in runs.values())
    if rounds > 1:
        controls["turn"] = _control("turn", list(range(rounds)))
    controls["step"] = ipywidgets().ToggleButtons(options=list(STEPS), style={"button_width": "48px"})
    return Explorer(
        lambda **chosen: step(runs[chosen["format"]], chosen["step"], chosen.get("turn", 0)), controls
    )


class Approval(Panel):
    """Buttons for the calls that wait. `run` is always the latest run."""

    def __init__(self, run: Run, by: User | int | str | None, below: Callable[[Run], Any] | None) -> None:
        self.widget, self.by, self.below = ipywidgets().VBox(), by, below
        self._show(run)

    def _show(self, run: Run, *problems: View) -> None:
        ui = ipywidgets()
        self.run = run
        decisions: dict[str, bool] = {}
        self.buttons: dict[str, tuple[Any, Any]] = {}
        story = stack(transcript(run), *problems)
        children = [ui.HTML(story._repr_html_())]
        for call in run.waiting:
            approve = ui.Button(description="Approve", button_style="success")
            deny = ui.Button(description="Deny", button_style="danger")
            approve.on_click(partial(self._decide, run, decisions, call.id, True))
            deny.on_click(partial(self._decide, run, decisions, call.id, False))
            self.buttons[call.id] = (approve, deny)
            children += [ui.HTML(_request(call)._repr_html_()), ui.HBox([approve, deny])]
        footer = [as_view(self.below(run))] if self.below else []
        self.widget.children = [*children, *(ui.HTML(view._repr_html_()) for view in footer)]
        hints = [note("Run the notebook for Approve and Deny buttons, or call run.resume().")]
        self.view = stack(story, *map(_request, run.waiting), *(hints if run.waiting else []), *footer)

    def _decide(self, run: Run, decisions: dict[str, bool], call_id: str, yes: bool, clicked: Any) -> None:
        # A late click belongs to the run that drew the button, and must never decide a newer call.
        if run is not self.run or call_id in decisions:
            return
        decisions[call_id] = yes
        clicked.description = "Approved" if yes else "Denied"
        for button in self.buttons[call_id]:
            button.disabled = True
        if len(decisions) == len(self.buttons):
            try:
                self._show(run.resume(decisions, by=self.by))
            except Exception as error:
                self._show(run, error_view(error))


def approval(
    run: Run, *, by: User | int | str | None = None, below: Callable[[Run], Any] | None = None
) -> Approval:
    """Approve or deny each waiting call. When all are decided, this calls `run.resume(..., by=by)`.

    What `below(run)` returns is shown last, and drawn again whenever the run has moved on.
    """
    return Approval(run, by, below)


def _request(call: Call) -> View:
    return wire(call.arguments, f"Run {call.name} with exactly these arguments?", limit=None)
