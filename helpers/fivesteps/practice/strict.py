"""What OpenAI and Anthropic refuse in a schema, above all in a strict one."""

from collections.abc import Iterator
from typing import Any

from ..conversation import Json
from .neutral import Refusal

Path = tuple[str, ...]

OPENAI_UNSUPPORTED = ("allOf", "oneOf", "not", "if", "dependentRequired", "dependentSchemas", "uniqueItems")
ANTHROPIC_UNSUPPORTED = (
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "maxItems", "uniqueItems", "oneOf"),
)


def walk(schema: Any, path: Path = ()) -> Iterator[tuple[Path, Json]]:
    """A schema and every schema inside it."""
    if not isinstance(schema, dict):
        return
    yield path, schema
    for key in ("properties", "$defs", "definitions"):
        for name, inner in schema.get(key, {}).items():
            yield from walk(inner, (*path, key, name))
    for key in ("anyOf", "allOf", "oneOf"):
        for number, inner in enumerate(schema.get(key, [])):
            yield from walk(inner, (*path, key, str(number)))
    yield from walk(schema.get("items"), (*path, "items"))


def is_open_object(schema: Json) -> bool:
    return "object" in schema.get("type", "") and schema.get("additionalProperties") is not False


def check_openai(declared: Json, key: str, param: str) -> None:
    """Check a function (`key` is "parameters") or a response format ("schema")."""
    schema, fault = declared.get(key) or {}, None
    if schema and declared.get("strict"):
        fault = next(openai_faults(schema), None)
    if not fault and schema.get("type") == "object" and "properties" not in schema:
        fault = "In context=(), object schema missing properties."
    if fault:
        kind = "function" if key == "parameters" else "response_format"
        code = "invalid_function_parameters" if key == "parameters" else "invalid_json_schema"
        raise Refusal(f"Invalid schema for {kind} '{declared['name']}': {fault}", param=param, code=code)


def openai_faults(root: Json) -> Iterator[str]:
    if root.get("type") != "object":
        yield f"schema must be a JSON Schema of 'type: \"object\"', got 'type: \"{root.get('type')}\"'."
    schemas = list(walk(root))
    for path, schema in schemas:
        context = f"In context={path},"
        for keyword in OPENAI_UNSUPPORTED:
            if keyword in schema:
                yield f"{context} '{keyword}' is not permitted."
        if not schema.keys() & {"type", "anyOf", "$ref", "enum", "const"}:
            yield f"{context} schema must have a 'type' key."
        if is_open_object(schema):
            yield f"{context} 'additionalProperties' is required to be supplied and to be false."
        for name in schema.get("properties", {}):
            if name not in schema.get("required", []):
                yield (
                    f"{context} 'required' is required to be supplied and to be an array "
                    f"including every key in properties. Missing '{name}'."
                )
        if path.count("properties") > 10:
            yield "more than 10 levels of nesting."
    for keyword, limit in (("properties", 5000), ("enum", 1000)):
        if (count := sum(len(schema.get(keyword, ())) for _, schema in schemas)) > limit:
            yield f"{count} entries in '{keyword}' exceed the limit of {limit}."


def check_anthropic(schemas: dict[str, Json]) -> None:
    """Check a request's strict schemas, given by their place in it. The limits are on all together."""
    if (count := sum(place.startswith("tools") for place in schemas)) > 20:
        raise Refusal(
            f"Too many strict tools ({count}). The maximum number of strict tools supported is 20. "
            "Try reducing the number of tools marked as strict."
        )
    optional, unions = [], 0
    for place, root in schemas.items():
        if fault := next(anthropic_faults(root), None):
            raise Refusal(f"{place}: {fault}")
        for _, schema in walk(root):
            properties = schema.get("properties", {})
            optional.append(len(properties.keys() - set(schema.get("required", []))))
            unions += sum("anyOf" in p or isinstance(p.get("type"), list) for p in properties.values())
    if sum(optional) > 24:
        raise Refusal(
            f"Schemas contains too many optional parameters ({sum(optional)}), which would make grammar "
            "compilation inefficient. Reduce the number of optional parameters in your tool schemas "
            "(limit: 24)."
        )
    if 24 in optional:  # within the stated limit, but the vendor was recorded refusing it
        raise Refusal(
            "Schema is too complex for compilation. Try reducing the number of tools or simplifying "
            "tool schemas."
        )
    if unions > 16:
        raise Refusal(
            f"Schemas contains too many parameters with union types ({unions} parameters with type arrays "
            "or anyOf). This causes exponential compilation cost. Reduce the number of nullable or "
            "union-typed parameters (limit: 16 parameters with unions)."
        )


def anthropic_faults(root: Json) -> Iterator[str]:
    for _, schema in walk(root):
        kind = f"For '{schema.get('type')}' type,"
        if is_open_object(schema):
            yield f"{kind} 'additionalProperties' must be explicitly set to false"
        if not all(isinstance(inner, dict) for inner in schema.get("properties", {}).values()):
            yield f"{kind} property 'properties' is not supported"
        for keyword in ANTHROPIC_UNSUPPORTED:
            if keyword in schema:
                yield f"{kind} property '{keyword}' is not supported"
        if schema.get("minItems", 0) > 1:
            yield f"{kind} 'minItems' values other than 0 or 1 are not supported"
    for cycle in cycles(root, root.get("$defs") or root.get("definitions") or {}, ()):
        yield (
            f"Invalid schema: Circular reference detected in schema definitions: {' -> '.join(cycle)}. "
            "Self-referencing or mutually-referencing definitions are not supported."
        )


def cycles(schema: Json | None, definitions: Json, trail: Path) -> Iterator[Path]:
    for _, inner in walk(schema):
        if name := inner.get("$ref", "").rpartition("/")[2]:
            if name in trail or name == "#":
                yield (*trail, name)
            else:
                yield from cycles(definitions.get(name), definitions, (*trail, name))
