"""A run, as a transcript or one step at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from fivesteps.agent import Run
from fivesteps.conversation import Call, Json, Result, Turn

from .blocks import note, stack
from .diagram import steps
from .source import one_line, wire
from .view import (
    AMBER,
    BLUE,
    GREY,
    PURPLE,
    RED,
    TABLE,
    View,
    clip,
    escape,
    hang,
    mono,
    prose,
    small,
    strong,
    tint,
    visible,
)

# Where the five wire formats keep the conversation, and the part of a reply that is worth reading.
_HISTORY_KEYS = ("input", "messages", "contents")
_REPLY_KEYS = ("output", "choices", "content", "steps", "candidates", "status", "stop_reason")
_CALL_KEYS = ("name", "arguments", "args", "input")
_RESULT_KEYS = ("call_id", "tool_call_id", "tool_use_id", "functionResponse")


@dataclass(frozen=True)
class Row:
    who: str
    detail: str
    color: str
    lines: list[View]


def transcript(run: Run, *, limit: int | None = 400) -> View:
    """Who said what and who ran what, earlier questions included. Results are clipped at `limit`."""
    runs = [run]
    while runs[0].previous is not None:
        runs.insert(0, runs[0].previous)
    return draw([row for each in runs for row in _rows(each, limit)])


def _rows(run: Run, limit: int | None) -> Iterator[Row]:
    user = "" if run.user is None else f"{run.user.role or 'id'} {run.user.id}"
    yield Row("User", user, GREY, [said(run.question)])
    for turn in run.turns:
        yield _model_row(turn, limit)
        yield from (_result_row(result, limit) for result in turn.results)
    if run.status != "answered":
        who, color = ("Paused", AMBER) if run.status == "needs_approval" else ("Stopped", RED)
        yield Row(who, run.status, color, [said(run.reason)])
    elif run.turns[-1].stop == "calls":  # Agent(answer_with=...)
        yield Row("Your code", "wrote the answer", BLUE, [said(run.answer or "")])


def _model_row(turn: Turn, limit: int | None) -> Row:
    lines = [said(words) for words in (turn.text, turn.refusal) if words.strip()]
    lines += [tagged("asks for", PURPLE, signature(call, limit)) for call in turn.calls]
    if turn.stop not in ("answered", "calls"):
        lines.append(tagged("stop", RED, turn.stop))
    who, detail = "Model", turn.model
    if is_scripted(turn):
        who, detail = "Scripted model", "a script written by us"
    return Row(who, f"{detail} (cached, no request)" if turn.cached else detail, PURPLE, lines)


def _result_row(result: Result, limit: int | None) -> Row:
    content, name = clip(result.content, limit), clip(result.call.name, 60)
    if result.error is None:
        return Row("Your code", f"ran {name}", BLUE, [View(mono(prose(content)), content)])
    if result.error == "needs_approval":
        return Row("Your code", name, AMBER, [said("Not run: it waits for approval.")])
    return Row("Your code", name, RED, [tagged(f"✗ {result.error}", RED, content)])


def is_scripted(turn: Turn) -> bool:
    return turn.model == "scripted"


def signature(call: Call, limit: int | None) -> str:
    arguments = call.arguments if isinstance(call.arguments, str) else one_line(call.arguments)
    return f"{clip(call.name, 60)}({clip(arguments, limit)})"


def calls(run: Run) -> View:
    """A run's calls, one a line, short enough for a table's cell: the values without their names."""
    lines = [_in_short(call) for turn in run.turns for call in turn.calls]
    return View(prose("\n".join(lines)), "\n".join(map(visible, lines)))


def _in_short(call: Call) -> str:
    if isinstance(call.arguments, dict):
        values = ", ".join(map(one_line, call.arguments.values()))
    else:  # the model wrote something that is no JSON object
        values = one_line(call.arguments)
    return f"{clip(call.name, 60)}({clip(values, 200)})"


def said(words: str) -> View:
    words = clip(words.strip(), 3000)
    return View(prose(words), words)


def tagged(tag: str, color: str, content: str) -> View:
    html = f'<em style="color:{color}">{escape(tag)}</em> {mono(prose(content))}'
    return View(html, f"{tag} {content}")


def draw(rows: list[Row]) -> View:
    cell = "text-align:left;vertical-align:top;padding:7px 12px"
    html, text = "", []
    for row in rows:
        label = strong(row.who, row.color) + (f"<br>{small(row.detail)}" if row.detail else "")
        html += (
            f'<tr style="background:{tint(row.color, 0.08)}">'
            f'<td style="{cell};width:160px;line-height:1.3;border-left:3px solid {row.color}">{label}</td>'
            f'<td style="{cell}">{"<br>".join(line.html for line in row.lines)}</td></tr>'
        )
        heading = f"{row.who} ({row.detail}):" if row.detail else f"{row.who}:"
        text.append(hang("\n".join([heading, *(line.text for line in row.lines)]), 4))
    style = f"{TABLE};table-layout:fixed;width:100%;border-collapse:separate;border-spacing:0 3px"
    return View(f'<table style="{style}">{html}</table>', "\n".join(text))


def step(run: Run, n: int, turn: int = 0) -> View:
    """One step of a run: the diagram, and what crossed the wire. In a chain, `turn` picks the round."""
    diagram = steps(n)
    if not 0 <= turn < len(run.turns):
        return stack(diagram, note(f"This run has no turn {turn}."))
    this, later = run.turns[turn], run.turns[turn + 1 :]
    if n == 1:
        parts = [wire(this.request.get("tools", []), "The tools, as the request describes them", "name")]
    elif n == 2:
        request = {key: "… as in step 1" if key == "tools" else item for key, item in this.request.items()}
        parts = [wire(request, "The request", _HISTORY_KEYS)]
    elif n == 3:
        parts = [_reply(this)]
    elif not this.results:
        parts = [note("No call ran in this turn.")]
    elif n == 4:
        parts = [draw([_result_row(result, 400) for result in this.results])]
    elif not later:
        parts = [note(f"No request followed these results. {run.reason}")]
    else:
        echoed = len(_history(this.request)) + len(this.items)
        results = _history(later[0].request)[echoed:]
        parts = [wire(results, "Added to the history, after the model's own turn", _RESULT_KEYS)]
        parts.append(_reply(later[0]))
    if this.cached and n <= 3:
        parts = [note("These calls came from the cache, so no request was made.")]
    return stack(diagram, *parts)


def _history(request: Json) -> list[Any]:
    return next((request[key] for key in _HISTORY_KEYS if key in request), [])


def _reply(turn: Turn) -> View:
    author = "a script written by us" if is_scripted(turn) else turn.model or "the model"
    main = {key: item for key, item in turn.reply.items() if key in _REPLY_KEYS}
    return wire(main or turn.reply, f"From the reply of {author}", _CALL_KEYS)
