"""An upload button and a question box that can be trusted, with no JavaScript of our own.

Both lean on `jsdlink`, which copies one widget's attribute to another's inside the browser.
"""

import os
from collections.abc import Callable, Sequence
from typing import Any

from .panel import ipywidgets

_JUPYTER_LIMIT_MB = 10  # for one message to a kernel. `fivesteps lab` raises it, and tells us


def _relay(*names: str) -> Any:
    """A widget that nobody sees, with attributes that both the browser and the kernel can set."""
    from traitlets import Any as AnyValue

    relay = ipywidgets().Label()
    relay.add_traits(**{name: AnyValue().tag(sync=True) for name in names})
    return relay


class Uploader:
    """Calls `announced(name, size)` as soon as a file is chosen, and `arrived(content)` if it gets here.

    A server drops a message over its limit, and tells nobody. So the file's name and size travel ahead of
    it, in a small message of their own.
    """

    def __init__(self, announced: Callable[[str, int], None], arrived: Callable[[bytes], None]) -> None:
        self.limit_mb = int(os.environ.get("FIVESTEPS_UPLOAD_MB", _JUPYTER_LIMIT_MB))
        self.widget = ipywidgets().Box()
        self._announced, self._arrived = announced, arrived
        self._new_button()

    def _new_button(self) -> None:
        """A button serves one file: if that is dropped, the button waits for ever, and sends no other."""
        ui = ipywidgets()
        self.button, self.herald = ui.FileUpload(description="Your file"), _relay("files")
        listing = "metadata" if self.button.has_trait("metadata") else "value"  # ipywidgets 7 or 8
        ui.jsdlink((self.button, listing), (self.herald, "files"))  # the copy leaves the content behind
        self.herald.observe(self._on_herald, "files")
        self.button.observe(self._on_content, "value")
        self.widget.children = [self.button]

    def _on_herald(self, change: Any) -> None:
        for file in change.new:
            self._announce(file["name"], file["size"])

    def _announce(self, name: str, size: int) -> None:
        self.herald.close()
        self._new_button()
        self._announced(name, size)

    def _on_content(self, change: Any) -> None:
        files = change.new
        if isinstance(files, dict):  # ipywidgets 7
            files = [{"name": name, **file} for name, file in files.items()]
        for file in files:
            if change.owner is self.button:  # a front end that runs no links has announced nothing
                self._announce(file["name"], len(file["content"]))
            change.owner.close()
            self._arrived(bytes(file["content"]))


class QuestionBox:
    """A box that calls `entered()` on Enter, and gives up each question once."""

    def __init__(self, suggestions: Sequence[str], entered: Callable[[], None]) -> None:
        ui = ipywidgets()
        self.widget = ui.Combobox(
            value=suggestions[0] if suggestions else "",
            options=list(suggestions),
            placeholder="Type or pick a question, and press Enter",
            continuous_update=False,
            layout={"width": "50%"},
        )
        # The browser reports Enter before the text. So we send it a number, and act when that comes back.
        self.echo = _relay("sent", "returned")
        self.echo.sent = self.echo.returned = 0
        ui.jsdlink((self.echo, "sent"), (self.echo, "returned"))
        self.echo.observe(lambda _: entered(), "returned")
        self.widget.on_msg(self._on_message)

    def _on_message(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        if message.get("event") == "submit":
            self.echo.sent += 1

    def take(self) -> str:
        """Empty the box, so that a double click asks once. The question stays among the suggestions."""
        question: str = self.widget.value.strip()
        self.widget.value = ""
        if question and question not in self.widget.options:
            self.widget.options = [question, *self.widget.options]
        return question
