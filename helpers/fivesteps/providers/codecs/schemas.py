"""Schemas in a form that every vendor takes. What is loosened here, the toolbox still enforces."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from pydantic_core import from_json, to_json

from fivesteps.conversation import Json

_CHOICES = ("anyOf", "oneOf", "allOf")
_NOT_AT_THE_ROOT = frozenset({*_CHOICES, "$ref", "not", "enum", "const"})


def portable(schema: Json) -> Json:
    """The root must be one object with properties. MCP servers often send less, or a choice of objects."""
    if schema.get("type") == "object" and "properties" in schema and _NOT_AT_THE_ROOT.isdisjoint(schema):
        return schema
    properties, required = _fields(schema, schema, depth=0)
    root = {key: value for key, value in schema.items() if key not in _NOT_AT_THE_ROOT}
    root |= {"type": "object", "properties": properties}
    if required:
        root["required"] = required
    return root


def for_openai(schema: Json) -> Json:
    """OpenAI also refuses an array that does not say what it holds, such as a tuple."""
    text = to_json(portable(schema), inf_nan_mode="null")
    return _with_items(text) if b'"array"' in text else portable(schema)


def walk(schema: Any) -> Iterator[Json]:
    """A schema and every schema inside it."""
    if not isinstance(schema, dict):
        return
    yield schema
    for key in ("properties", "$defs", "definitions"):
        for inner in schema.get(key, {}).values():
            yield from walk(inner)
    for key in (*_CHOICES, "prefixItems"):
        for inner in schema.get(key, []):
            yield from walk(inner)
    yield from walk(schema.get("items"))
    yield from walk(schema.get("additionalProperties"))


def referred_to(schema: Json, root: Json) -> Any:
    definitions = root.get("$defs") or root.get("definitions") or {}
    return definitions.get(schema.get("$ref", "").rpartition("/")[2])


@lru_cache(maxsize=256)
def _with_items(text: bytes) -> Json:
    root: Json = from_json(text)
    for schema in walk(root):
        if "array" in schema.get("type", "") and not isinstance(schema.get("items"), dict):
            positions = schema.get("prefixItems") or schema.get("items")
            schema["items"] = {"anyOf": positions} if isinstance(positions, list) else {}
    return root


def _fields(schema: Any, root: Json, depth: int) -> tuple[Json, list[str]]:
    """The properties of all of a schema's branches, and those that are required whichever is taken."""
    if not isinstance(schema, dict) or depth > 5:
        return {}, []
    properties, required = dict(schema.get("properties", {})), list(schema.get("required", []))
    for part in [referred_to(schema, root), *schema.get("allOf", [])]:
        more, also_required = _fields(part, root, depth + 1)
        properties = more | properties
        required += also_required
    choices = [
        _fields(each, root, depth + 1) for each in [*schema.get("anyOf", []), *schema.get("oneOf", [])]
    ]
    for more, _ in choices:
        for name, inner in more.items():
            properties[name] = _either(properties.get(name, inner), inner)
    required += [name for name in properties if choices and all(name in needs for _, needs in choices)]
    return properties, list(dict.fromkeys(required))


def _either(first: Any, second: Any) -> Any:
    return first if first == second else {"anyOf": [first, second]}
