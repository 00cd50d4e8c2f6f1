"""Who answers the chat panel's questions: its own model or, where replay has no answer, a local one."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from datetime import date
from typing import Any, Protocol

from fivesteps.agent import Agent, Run
from fivesteps.providers import Model, ModelError

from .panel import ipywidgets


class Lesson(Protocol):
    """As much of a lesson as the panel needs."""

    @property
    def mode(self) -> str: ...
    def connect(self, format: str) -> Model: ...
    def switched_to(self, mode: str) -> AbstractContextManager["Lesson"]: ...


class NotRecorded(Exception):
    """The lesson is in replay, and its cassette lacks this request."""


def dated(instructions: str | None) -> str:
    return f"{instructions} If a question names a period, today is {date.today()}."


def ask(agent: Agent, question: str, earlier: Run | None) -> Run:
    """Ask with today's date or, since no recording has that, without it. `earlier` is for a follow-up."""
    with suppress(NotRecorded):
        return _ask_once(replace(agent, instructions=dated(agent.instructions)), question, earlier)
    return _ask_once(agent, question, earlier)


def _ask_once(agent: Agent, question: str, earlier: Run | None) -> Run:
    asker = replace(earlier, agent=agent) if earlier else agent
    try:
        run = asker.ask(question)
    except ModelError as error:
        if "not recorded" in str(error):
            raise NotRecorded from error
        raise
    if run.error:
        raise run.error
    return run


class LocalOffer:
    """A button that lets a model on this machine answer. It says what it would download."""

    def __init__(self, lesson: Lesson, clicked: Callable[[], None]) -> None:
        ui = ipywidgets()
        self.lesson, self.accepted = lesson, False
        self.button = ui.Button(button_style="primary", layout={"width": "auto"})
        self.button.on_click(lambda _: clicked())
        self.widget = ui.VBox(layout={"align_items": "flex-start"})
        self._download: str | None = None

    def show(self) -> None:
        from fivesteps.course import local_mode

        self._download = local_mode.pending_download()
        self.button.description = "Ask the model on this machine"
        if self._download:
            self.button.description = f"Download {self._download}, and ask it"
        self.widget.children = [self.button]

    def hide(self) -> None:
        self.widget.children = []

    def accept(self) -> None:
        from fivesteps.course import local_mode

        if self._download:
            progress: Any = ipywidgets().Output()
            self.widget.children = [progress]
            failure = None
            with progress:  # which would print an exception's traceback, and swallow it
                try:
                    local_mode.download_model()
                except Exception as error:
                    failure = error
            if failure:
                raise failure
        self.accepted = True

    def ask(self, agent: Agent, question: str, earlier: Run | None) -> Run:
        with self.lesson.switched_to("local") as local:
            return ask(replace(agent, model=local.connect(agent.model.format)), question, earlier)
