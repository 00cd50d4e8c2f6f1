"""Schemas in the subset that each vendor's strict mode takes.

A tool that can't be put that way is named in a warning and goes without strict mode, so that it doesn't
fail every request. The toolbox checks its arguments all the same.
"""

import logging
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from pydantic_core import from_json, to_json

from fivesteps.conversation import Json
from fivesteps.providers.codecs.base import ToolSpec
from fivesteps.providers.codecs.schemas import for_openai as with_items
from fivesteps.providers.codecs.schemas import portable, referred_to, walk
from fivesteps.providers.sdk_helpers import anthropics_strict_schema, openais_strict_schema

# Anthropic's limits on all the strict tools of one request. It states 24 optional, and refuses 24.
MOST_TOOLS, MOST_OPTIONAL, MOST_UNIONS = 20, 23, 16
_OPENAI_MOST_CHOICES = 1000
_ONLY_HINTS = (
    "uniqueItems",
    "discriminator",
    "not",
    "if",
    "then",
    "else",
    "dependentRequired",
    "dependentSchemas",
)

log = logging.getLogger("fivesteps")


class _CannotBeStrict(Exception):
    pass


def for_openai(tool: ToolSpec) -> Json | None:
    """Every property required and no others allowed, at every depth."""
    return _converted(_to_openai, tool.name, to_json(with_items(tool.schema), inf_nan_mode="null"))


def for_anthropic(tools: Sequence[ToolSpec]) -> list[Json | None]:
    """No other properties allowed; bounds, which strict mode refuses, move into the descriptions."""
    schemas: list[Json | None] = []
    strict_tools = optional = unions = 0
    for tool in tools:
        schema = _converted(_to_anthropic, tool.name, to_json(portable(tool.schema), inf_nan_mode="null"))
        if schema:
            its_optional, its_unions = _count_costly(schema)
            fits = optional + its_optional <= MOST_OPTIONAL and unions + its_unions <= MOST_UNIONS
            if fits and strict_tools < MOST_TOOLS:
                strict_tools, optional, unions = (
                    strict_tools + 1,
                    optional + its_optional,
                    unions + its_unions,
                )
            else:
                _warn(tool.name, "the request is past Anthropic's limits on strict tools")
                schema = None
        schemas.append(schema)
    return schemas


@lru_cache(maxsize=512)
def _converted(convert: Callable[[Json], Json], name: str, text: bytes) -> Json | None:
    root = from_json(text)
    try:
        for schema in walk(root):
            _simplify(schema)
        return convert(root)
    except (_CannotBeStrict, ValueError, TypeError, KeyError, AssertionError, RecursionError) as why:
        _warn(name, str(why))  # all but the first are from the vendors' helpers
        return None


@lru_cache(maxsize=512)
def _warn(name: str, why: str) -> None:
    """Cached, so each tool is named once."""
    log.warning("The tool %r is sent without strict mode: %s.", name, why)


def _simplify(schema: Json) -> None:
    if "oneOf" in schema:
        schema["anyOf"] = schema.pop("oneOf")
    for keyword in _ONLY_HINTS:
        schema.pop(keyword, None)
    if not schema.keys() & {"type", "anyOf", "allOf", "$ref", "enum", "const"}:
        raise _CannotBeStrict("it takes a value of any type")
    if "object" in schema.get("type", ""):
        if schema.get("additionalProperties") or "patternProperties" in schema or "properties" not in schema:
            raise _CannotBeStrict("it takes an object with keys of the model's choosing")
        schema["additionalProperties"] = False
    if "prefixItems" in schema:
        schema["items"] = {"anyOf": schema.pop("prefixItems")}
    if not all(isinstance(each, dict) for each in schema.get("properties", {}).values()):
        raise _CannotBeStrict("it takes a value of any type")


def _to_openai(root: Json) -> Json:
    for schema in walk(root):
        if len(schema.get("allOf", [])) > 1:
            raise _CannotBeStrict("it uses allOf")
        _let_optional_be_null(schema)
    if sum(len(schema.get("enum", ())) for schema in walk(root)) > _OPENAI_MOST_CHOICES:
        raise _CannotBeStrict(f"it lists over {_OPENAI_MOST_CHOICES:,} choices")
    return openais_strict_schema(root)


def _let_optional_be_null(schema: Json) -> None:
    """It is about to be required. With no default to repeat and no null, the model would invent a value."""
    for name, inner in schema.get("properties", {}).items():
        takes_null = any("null" in each.get("type", "") for each in [inner, *inner.get("anyOf", [])])
        if name not in schema.get("required", []) and "default" not in inner and not takes_null:
            schema["properties"][name] = {"anyOf": [inner, {"type": "null"}]}


def _to_anthropic(root: Json) -> Json:
    if _is_recursive(root, root, ()):
        raise _CannotBeStrict("its schema refers to itself")
    return anthropics_strict_schema(root)


def _is_recursive(schema: Any, root: Json, trail: tuple[str, ...]) -> bool:
    for inner in walk(schema):
        reference = inner.get("$ref")
        if reference == "#" or reference in trail:
            return True
        if reference and _is_recursive(referred_to(inner, root), root, (*trail, reference)):
            return True
    return False


def _count_costly(root: Json) -> tuple[int, int]:
    """How many properties are optional, and how many are unions."""
    optional = unions = 0
    for schema in walk(root):
        for name, inner in schema.get("properties", {}).items():
            optional += name not in schema.get("required", [])
            unions += "anyOf" in inner or isinstance(inner.get("type"), list)
    return optional, unions
