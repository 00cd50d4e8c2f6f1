"""Notes and tables, and two ways to put views together."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any, Literal

from .source import block, one_line, wire
from .view import (
    AMBER,
    BLUE,
    GREEN,
    GREY,
    RED,
    TABLE,
    View,
    callout,
    clip,
    escape,
    hang,
    prose,
    small,
    strong,
    tint,
    titled,
    visible,
)

# Each kind has a mark as well as a colour, for GitHub and for readers who can't tell red from green.
_NOTES = {"info": (BLUE, ""), "good": (GREEN, "✓ "), "bad": (RED, "✗ "), "script": (AMBER, "Script: ")}
_MARKS = {"✓": GREEN, "✗": RED}  # at the start of a table's cell


def note(text: str, kind: Literal["info", "good", "bad", "script"] = "info") -> View:
    """A short callout."""
    if kind not in _NOTES:
        raise ValueError(f"There is no note of kind {kind!r}. Use one of: {', '.join(_NOTES)}.")
    color, mark = _NOTES[kind]
    return View(callout((mark and strong(mark, color)) + prose(text), color), mark + hang(text, len(mark)))


def text(value: object, title: str | None = None, *, limit: int | None = 3000) -> View:
    """Text as it is, such as a log or a prompt."""
    shown = clip(str(value), limit)
    return titled(title, View(block(escape(shown)), visible(shown)))


def table(rows: Iterable[Mapping[str, Any]], caption: str | None = None, *, max_rows: int = 20) -> View:
    """A list of dicts. A cell may hold a view; floats get four significant digits, or two decimals."""
    rows = list(rows)
    if not rows:
        return titled(caption, View(small("No rows."), "No rows."))
    shown = rows[:max_rows]
    columns = list(dict.fromkeys(name for row in shown for name in row))
    numeric = [all(_is_number(row[name]) for row in shown if row.get(name) is not None) for name in columns]
    grid = [[_cell(name) for name in columns], *([_cell(row.get(name)) for name in columns] for row in shown)]
    widths = [max(len(cell.text) for cell in column) for column in zip(*grid, strict=True)]

    html_rows: list[str] = []
    text_rows = []
    for cells in grid:
        tag, rule = ("td", tint(GREY, 0.25)) if html_rows else ("th", GREY)
        html_rows.append(f'<tr style="background:none;border-bottom:1px solid {rule}">')
        padded = []
        for cell, right, width in zip(cells, numeric, widths, strict=True):
            style = f"text-align:{'right' if right else 'left'};padding:4px 12px"
            html_rows[-1] += f'<{tag} style="{style}">{cell.html}</{tag}>'
            padded.append(cell.text.rjust(width) if right else cell.text.ljust(width))
        text_rows.append("  ".join(padded).rstrip())

    head, *body = (row + "</tr>" for row in html_rows)
    html = f'<table style="{TABLE};font-size:13px;border-collapse:collapse"><thead>{head}</thead>'
    html += f"<tbody>{''.join(body)}</tbody></table>"
    if len(rows) > len(shown):
        text_rows.append(f"The first {len(shown)} of {len(rows):,} rows.")
        html += small(text_rows[-1])
    return titled(caption, View(f'<div style="overflow-x:auto">{html}</div>', "\n".join(text_rows)))


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def _cell(value: object) -> View:
    if isinstance(value, View):
        return View(value.html, value.text.replace("\n", " "))
    if value is None:
        value = ""
    elif isinstance(value, float):
        value = f"{value:,.2f}" if abs(value) >= 100 else f"{value:.4g}"
    elif isinstance(value, Decimal):
        value = f"{value:,f}"
    elif isinstance(value, dict | list):
        value = one_line(value)
    shown = clip(str(value), 300)
    html = prose(shown)
    if shown[:1] in _MARKS:
        html = strong(shown[0], _MARKS[shown[0]]) + prose(shown[1:])
    return View(html, visible(shown).replace("\n", "\\n"))


def as_view(value: Any, width: int = 88) -> View:
    """A view as it is, a string as text, and anything else as JSON."""
    if isinstance(value, View):
        return value
    return text(value) if isinstance(value, str) else wire(value, width=width)


def stack(*parts: Any) -> View:
    """Several views as one, top to bottom."""
    views = [as_view(part) for part in parts]
    html = "".join(f'<div style="margin:0 0 10px">{view.html}</div>' for view in views)
    return View(html, "\n\n".join(view.text for view in views))


def side_by_side(panels: Mapping[str, Any]) -> View:
    """Titled views in columns, which wrap when the screen is narrow."""
    views = [titled(title, as_view(panel, width=52)) for title, panel in panels.items()]
    style = "display:inline-block;vertical-align:top;width:48%;min-width:320px;margin:0 2% 10px 0"
    html = "".join(f'<div style="{style}">{view.html}</div>' for view in views)
    return View(html, "\n\n".join(view.text for view in views))


def folded(summary: str, view: View) -> View:
    heading = f'<summary style="cursor:pointer;display:list-item">{escape(summary)}</summary>'
    return View(f"<details>{heading}{view.html}</details>", f"{visible(summary)}\n{view.text}")
