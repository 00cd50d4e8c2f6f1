"""Check a model's arguments before any tool sees them.

pydantic's lax mode takes `true` for 1, and its strict mode refuses "482" for 482. So we validate
strictly, mend the few slips that have only one meaning, and validate again.
"""

import copy
import json
import math
import re
from collections.abc import Iterator
from datetime import date
from enum import Enum
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from fivesteps.conversation import Json

MAX_LENGTH = 1_000_000
MAX_DEPTH = 32
_JSON = json.JSONEncoder(default=str)
_NUMBER = re.compile(r"-?\d{1,18}(\.\d{1,18})?", re.ASCII)


class BadArguments(Exception):
    """Says what to correct, in words meant for the model."""


def clip(text: object, length: int = 40) -> str:
    """Echo only a little of what a model sent: it is paid for again, and may be hostile."""
    text = str(text)
    return text if len(text) <= length else text[:length] + "..."


def parse(arguments: Any) -> Json:
    """A private copy of the arguments, as one plain JSON object."""
    try:
        text = arguments if isinstance(arguments, str) else _JSON.encode(arguments)
        if len(text) > MAX_LENGTH:
            raise BadArguments(f"The arguments are longer than {MAX_LENGTH:,} characters. Send less.")
        data = json.loads(text) if text.strip() else None
    except RecursionError:
        raise BadArguments("The arguments are nested too deeply. Send one flat JSON object.") from None
    except (ValueError, TypeError) as error:
        raise BadArguments(
            f"The arguments are not valid JSON ({clip(error, 80)}). Send them again."
        ) from None
    if data is None:
        return {}
    if not isinstance(data, dict):
        raise BadArguments("The arguments must be one JSON object, with a key for each parameter.")
    _check_values(data, ())
    return data


def validate(adapter: TypeAdapter[Json], schema: Json, data: Json) -> Json:
    """The arguments as the function's own types."""
    try:
        return _strictly(adapter, data, sent=data)
    except ValidationError as error:
        mended = copy.deepcopy(data)
        for problem in error.errors():
            _mend(mended, problem, schema)
    try:
        return _strictly(adapter, mended, sent=data)
    except ValidationError as error:
        problems = [_describe(problem) for problem in error.errors()[:5]]
        if error.error_count() > 5:
            problems.append(f"and {error.error_count() - 5} more")
        raise BadArguments("; ".join(problems) + ".") from None


def _strictly(adapter: TypeAdapter[Json], data: Json, sent: Json) -> Json:
    keywords = adapter.validate_json(json.dumps(data), strict=True, extra="forbid")
    _check_meaning(sent, keywords, ())
    return keywords


def _check_meaning(sent: Any, got: Any, path: tuple[Any, ...]) -> None:
    """Even strict mode reads `true` as the choice 1, and "0" as a day in 1970."""
    if isinstance(sent, bool) and isinstance(got, int | Enum) and not isinstance(got, bool):
        raise BadArguments(f"{_name(path)}: must be a number, not true or false.")
    if isinstance(sent, str) and isinstance(got, date) and _NUMBER.fullmatch(sent):
        raise BadArguments(f"{_name(path)}: must be a date, as YYYY-MM-DD.")
    if isinstance(sent, dict):
        for key, item in sent.items():
            inner = got.get(key) if isinstance(got, dict) else getattr(got, key, None)
            _check_meaning(item, inner, (*path, key))
    elif isinstance(sent, list) and isinstance(got, list | tuple):
        for index, pair in enumerate(zip(sent, got, strict=False)):
            _check_meaning(*pair, (*path, index))


def _check_values(value: Any, path: tuple[Any, ...]) -> None:
    if len(path) > MAX_DEPTH:
        raise BadArguments(f"{_name(path[:1])}: nested too deeply.")
    if isinstance(value, float) and not math.isfinite(value):
        raise BadArguments(f"{_name(path)}: must be a finite number.")
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            _check_values(item, (*path, key))


def _mend(data: Json, problem: ErrorDetails, schema: Json) -> None:
    """Mend "482" or 4.0 for a number, and null for "use the default", as strict schemas have it."""
    if problem["type"] in ("missing", "extra_forbidden"):
        return
    path: list[Any] = []
    parent: Any = None
    value: Any = data
    for step in problem["loc"]:
        if _has(value, step):  # any other step names a branch of a union
            path.append(step)
            parent, value = value, value[step]
    if parent is None:
        return
    if value is None and is_named_field(schema, path):
        del parent[path[-1]]
    elif problem["type"] in ("int_type", "float_type", "literal_error", "enum"):
        parent[path[-1]] = _as_number(value)


def _has(value: Any, step: Any) -> bool:
    if isinstance(value, list):
        return step in range(len(value))
    return isinstance(value, dict) and step in value


def _as_number(value: Any) -> Any:
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        value = float(value) if "." in value else int(value)
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return value


def is_named_field(schema: Json, path: list[Any]) -> bool:
    """Whether the path ends at a field that the schema names, and not at an entry of a list or a mapping."""
    places = list(_branches(schema, schema))
    for step in path[:-1]:
        places = [branch for place in places for branch in _branches(_inside(place, step), schema)]
    return any(path[-1] in place.get("properties", {}) for place in places)


def _inside(place: Json, step: Any) -> Any:
    if isinstance(step, int):
        return place.get("items") or {"anyOf": place.get("prefixItems", [])}
    return place.get("properties", {}).get(step) or place.get("additionalProperties")


def _branches(place: Any, root: Json, depth: int = 0) -> Iterator[Json]:
    """A schema, with all that it refers to or offers as a choice."""
    if not isinstance(place, dict) or depth > 5:
        return
    yield place
    definitions = root.get("$defs") or root.get("definitions") or {}
    referred_to = definitions.get(place.get("$ref", "").rpartition("/")[2])
    for inner in [referred_to, *place.get("anyOf", []), *place.get("oneOf", []), *place.get("allOf", [])]:
        yield from _branches(inner, root, depth + 1)


def _describe(problem: ErrorDetails) -> str:
    name = _name(problem["loc"])
    if problem["type"] == "missing":
        return f"{name}: required, but missing"
    if problem["type"] == "extra_forbidden":
        return f"{name}: no such parameter"
    # A validator's own ValueError is an exception's text like any other, so it stays private.
    private = problem["type"] in ("value_error", "assertion_error")
    reason = "not an acceptable value" if private else clip(problem["msg"], 400)
    return f"{name}: {reason} (got {clip(json.dumps(problem['input'], ensure_ascii=False, default=str))})"


def _name(path: tuple[Any, ...]) -> str:
    return clip(".".join(map(str, path)), 60)
