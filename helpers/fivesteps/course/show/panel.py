"""A widget for those who have a kernel, and a static view of it for those who have none.

A saved notebook keeps a widget's id but not the widget, and JupyterLab then shows an error in place of
everything else in that output. So the static view is an output of its own, and CSS shows one of the two.
"""

from typing import Any

from .view import View

WIDGET_TYPE = "application/vnd.jupyter.widget-view+json"

# Part of the widget, so it applies only while that is alive. Other front ends, such as Colab, give each
# cell's output a page of its own.
_HIDE_STATIC_VIEW = """<style>
.jp-OutputArea:has(.fivesteps-live) .fivesteps-static, .fivesteps-static:not(.jp-OutputArea *) {display:none}
</style>"""
# Part of the static view. A widget that JupyterLab cannot find holds a message and no element.
_HIDE_LOST_WIDGET = """<style>
.jp-OutputArea:has(.fivesteps-static) .jp-OutputArea-output.lm-Panel:not(:has(*)) {display:none}
</style>"""


def ipywidgets() -> Any:
    """Imported late, as most lessons need none."""
    import ipywidgets

    return ipywidgets


class Panel:
    """A live widget, and the view that stands in for it in a saved notebook."""

    widget: Any
    view: View

    def __repr__(self) -> str:
        return self.view.text

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        html = f'<div class="fivesteps-static">{self.view._repr_html_()}{_HIDE_LOST_WIDGET}</div>'
        return {"text/plain": self.view.text, "text/html": html}

    def _ipython_display_(self) -> None:
        from IPython.display import publish_display_data

        ui = ipywidgets()
        live = ui.VBox([self.widget, ui.HTML(_HIDE_STATIC_VIEW, layout={"display": "none"})])
        live.add_class("fivesteps-live")
        reference = {"version_major": 2, "version_minor": 0, "model_id": live.model_id}
        for output in ({WIDGET_TYPE: reference}, self._repr_mimebundle_()):
            publish_display_data(output)  # type: ignore[no-untyped-call]
