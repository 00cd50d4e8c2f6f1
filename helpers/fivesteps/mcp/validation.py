"""Check arguments against the JSON Schema of someone else's tool."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

import pydantic_core
from jsonschema import (  # type: ignore[import-untyped]
    Draft202012Validator,
    SchemaError,
    ValidationError,
    validators,
)
from referencing import Registry
from referencing.exceptions import Unresolvable

from fivesteps.conversation import Json
from fivesteps.tools.arguments import BadArguments, clip, is_named_field


class UnusableSchema(Exception):
    pass


def validator(schema: Json) -> Callable[[Json], Json]:
    """A Tool's `validate`, from a JSON Schema."""
    dialect = validators.validator_for(schema, default=Draft202012Validator)
    try:
        dialect.check_schema(schema)
    except SchemaError as error:
        raise UnusableSchema(f"its schema is not valid: {clip(error.message, 200)!r}") from None
    # By default jsonschema downloads a $ref, from wherever it points. An empty registry fetches nothing.
    checker = validators.extend(dialect, {"pattern": _pattern})(schema, registry=Registry())

    def validate(arguments: Json) -> Json:
        try:
            _drop_unwanted_nulls(arguments, checker.iter_errors(arguments), schema)
            problems = [_describe(error) for error in islice(checker.iter_errors(arguments), 5)]
        except Unresolvable:
            raise BadArguments("They can't be checked: the schema refers to a part that it lacks.") from None
        if problems:
            raise BadArguments("; ".join(problems) + ".")
        return arguments

    return validate


def _drop_unwanted_nulls(arguments: Json, errors: Iterable[ValidationError], schema: Json) -> None:
    """In strict mode a model leaves an optional argument out by sending null."""
    for error in list(islice(errors, 100)):
        _drop_unwanted_nulls(arguments, error.context, schema)  # the branches of a choice
        path = list(error.absolute_path)
        if error.instance is None and path and is_named_field(schema, path):
            parent: Any = arguments
            for step in path[:-1]:
                parent = parent[step]
            parent.pop(path[-1], None)


def _pattern(checker: Any, pattern: str, value: Any, schema: Json) -> Iterator[ValidationError]:
    """Python's `re` can run for ever, and no timeout stops it. pydantic's engine takes linear time."""
    try:
        matcher = pydantic_core.SchemaValidator({"type": "str", "pattern": pattern})
    except pydantic_core.SchemaError:
        return  # a look-around or back-reference, which is left to the server
    if isinstance(value, str) and not matcher.isinstance_python(value):
        yield ValidationError(f"must match {pattern}")


def _describe(error: ValidationError) -> str:
    """jsonschema's message starts with the whole value, which would crowd out the reason."""
    reason = error.message.replace(repr(error.instance), clip(repr(error.instance)), 1)
    return f"{clip('.'.join(map(str, error.absolute_path)), 60) or 'arguments'}: {clip(reason, 300)}"
