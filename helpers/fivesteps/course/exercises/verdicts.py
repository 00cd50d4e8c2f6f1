"""What a check found, and how it is shown."""

from dataclasses import dataclass, field
from typing import Literal

from fivesteps.course.show.blocks import note
from fivesteps.course.show.view import BLUE, RED, ROW, TABLE, View, callout, hang, mono, prose, strong

_CODE_LABELS = ("Came back", "Raised", "At", "Printed")


class Wrong(Exception):
    """Ends a check. `details` are labelled lines for the learner, such as {"Expected": "three results"}."""

    def __init__(self, summary: str = "", details: dict[str, str] | None = None) -> None:
        super().__init__(summary)
        self.summary = summary
        self.details = {label: text for label, text in (details or {}).items() if text}


@dataclass(frozen=True)
class Verdict:
    status: Literal["passed", "failed", "unsolved"]
    summary: str
    details: dict[str, str] = field(default_factory=dict)

    @property
    def message(self) -> str:
        lines = [f"{label}: {hang(text, len(label) + 2)}" for label, text in self.details.items()]
        return "\n".join([self.summary, *lines])

    def view(self) -> View:
        if self.status == "passed":
            return note(self.summary, "good")
        if self.status == "failed":
            plain, color, mark = note(self.message, "bad"), RED, strong("✗ ", RED)
        else:
            plain, color, mark = note(self.message), BLUE, ""
        if not self.details:
            return plain
        rows = "".join(_row(label, text) for label, text in self.details.items())
        return View(
            callout(f'{mark}{prose(self.summary)}<table style="{TABLE}">{rows}</table>', color), plain.text
        )

    def __bool__(self) -> bool:
        return self.status == "passed"

    def _ipython_display_(self) -> None:
        """`Lesson.check` has shown it already."""


def _row(label: str, text: str) -> str:
    html = prose(text)
    if label in _CODE_LABELS:
        html = mono(html)
    style = "text-align:left;vertical-align:baseline;padding:3px 12px 0 0"
    return f'{ROW}<th style="{style};white-space:nowrap">{label}</th><td style="{style}">{html}</td></tr>'
