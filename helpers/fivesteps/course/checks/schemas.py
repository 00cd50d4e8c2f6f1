"""Judge a schema by the arguments that it lets through, however it is written."""

import json
import re
from typing import Any

from fivesteps.conversation import Json
from fivesteps.course.exercises import look_at


def _jsonschema() -> Any:
    """Beside JupyterLab it takes a second to import, which Run All need not spend on a blank exercise."""
    import jsonschema  # type: ignore[import-untyped]

    return jsonschema


def expect_valid(schema: Json) -> None:
    try:
        _jsonschema().Draft202012Validator.check_schema(schema)
    except _jsonschema().SchemaError as error:
        place = ".".join(map(str, error.absolute_path))
        hint = ""
        if "type" in error.absolute_path:
            hint = 'Types are written as text: "string", "integer", "number", "boolean" or "null".'
        look_at(schema, f"reading {place} in the schema").fail(
            "valid JSON Schema", got=error.message, hint=hint
        )


def expect_allows(schema: Json, arguments: Json, hint: str = "") -> None:
    faults = [fault.message for fault in _jsonschema().Draft202012Validator(schema).iter_errors(arguments)]
    trial = look_at(schema, f"the arguments {json.dumps(arguments)}")
    trial.expect(not faults, "the schema to allow them", got=f"refused: {'; '.join(faults)}", hint=hint)


def expect_refuses(schema: Json, arguments: Json, hint: str = "") -> None:
    allowed = _jsonschema().Draft202012Validator(schema).is_valid(arguments)
    trial = look_at(schema, f"the arguments {json.dumps(arguments)}")
    trial.expect(not allowed, "the schema to refuse them", got="allowed", hint=hint)


def expect_month_format(description: Any, schema: Json) -> None:
    """The model reads the tool's description as well as the argument's, so either may say it."""
    told = [description, schema["properties"]["month"].get("description", "")]
    trial = look_at(told, "reading the descriptions of the tool and of month")
    trial.expect(re.search("YYYY-MM(?!-D)", str(told).upper()), "one of them to say YYYY-MM")
