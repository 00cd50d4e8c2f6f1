"""Reading a reply, where all formats read alike. Servers and models both bend the rules."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from pydantic_core import from_json

from fivesteps.conversation import Call, Json, Stop

Mend = Callable[[Any], Any]

MADE_UP = "fivesteps_call_"  # starts the id of a call that came without one of its own

# How open models write a call, which a server with the right parser would have taken out of the text.
_CALL_AS_TEXT = re.compile(
    r"""
    <tool_call>\s*[\[{<] | \A\s*<tool_call> | \[TOOL_CALLS\]\s*\w*[\[{] | <\|python_tag\|> | <function=\w+>
    | \A\s*(?:```\w*\s*)?(?:\[\s*)?\{\s*"name"\s*:\s*"[\w.-]+"\s*,\s*"(?:arguments|parameters)"\s*:
    """,
    re.VERBOSE,
)


def parse_arguments(written: Any, finished: bool = True) -> Any:
    """A dict of its own if the model wrote a JSON object, or else the text that it wrote."""
    if written is None:
        written = ""
    text = written if isinstance(written, str) else json.dumps(written)
    if finished and not text.strip():
        return {}  # a tool without parameters; in a turn cut short, the arguments never came
    try:
        value = from_json(text, allow_inf_nan=False)  # also refuses deep nesting
        json.dumps(value, allow_nan=False)  # 1e999 parses, to infinity
    except (ValueError, TypeError):
        return text
    return value if isinstance(value, dict) else text


def read_calls(found: Iterable[tuple[Any, Any, Any]], cut: Stop | None) -> list[Call]:
    """Calls from (id, name, arguments), each with an id that no other call of the turn has."""
    calls: dict[str, Call] = {}
    for id, name, arguments in found:
        number = len(calls)
        while not id or not isinstance(id, str) or id in calls:
            number += 1
            id = f"{MADE_UP}{number}"
        calls[id] = Call(id, str(name or ""), parse_arguments(arguments, finished=cut is None))
    return list(calls.values())


def echo(items: Sequence[Json], kind: str, calls: Sequence[Call], id_key: str, **mends: Mend) -> list[Json]:
    """`items` as they came, but for a call (of type `kind`) that could not be sent back.

    Such a call lacks an id for its result to name, or has broken arguments in a field that `mends` names.
    """
    remaining = iter(calls)
    echoed = []
    for item in items:
        if item.get("type") == kind:
            mended = {key: mend(item.get(key)) for key, mend in mends.items()}
            item = {**item, id_key: next(remaining).id, **mended}
        echoed.append(item)
    return echoed


def readable_text(written: Any) -> Any:
    """Some servers parse past calls, so broken text that went back would fail every later request."""
    if isinstance(parse_arguments(written, finished=False), dict):
        return written
    return "{}"


def parse_object(written: Any) -> Json:
    if isinstance(written, dict):
        return written
    value = parse_arguments(written)
    return value if isinstance(value, dict) else {}


def stop_for(cut: Stop | None, text: str, calls: Sequence[Call]) -> Stop:
    """`cut` is why the turn did not finish, if it did not. It comes first: a cut call can look whole."""
    if cut:
        return cut
    if calls:
        return "calls"
    if _CALL_AS_TEXT.search(text):
        return "call_as_text"
    return "answered" if text.strip() else "empty"


def count(usage: Json | None, *fields: str) -> int:
    """The sum of some token counts, any of which a server may leave out."""
    return sum((usage or {}).get(field) or 0 for field in fields)


def filled(fields: Json) -> Json:
    """The fields that hold something."""
    return {key: value for key, value in fields.items() if value not in (None, "", [])}
