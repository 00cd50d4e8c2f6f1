"""Step 1: read a typed function as a description and a JSON Schema."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import docstring_parser
from pydantic import ConfigDict, Field, TypeAdapter, with_config
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from fivesteps.conversation import Json
from fivesteps.tools.hints import hint_of, is_user, names_a_user, refuse_another_user, unwrapped


@dataclass(frozen=True)
class Signature:
    name: str
    description: str
    schema: Json
    adapter: TypeAdapter[Json]
    user_parameter: inspect.Parameter | None


class _ForModels(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False  # a title repeats the name, and every token is paid for on every request

    def generate_inner(self, schema: Any) -> Json:
        kind = schema.get("cls")
        if isinstance(kind, type) and schema["type"] != "enum" and names_a_user(kind):
            raise TypeError(
                f"The model would set a User inside an argument ({kind.__name__}). Make the signed-in user "
                "a parameter of its own, annotated with fivesteps.User, or rename the class."
            )
        return super().generate_inner(schema)


def read_function(function: Callable[..., Any]) -> Signature:
    """What `functools.partial` has bound is yours: the model neither sees it nor can replace it."""
    inner, bound = unwrapped(function)
    documented = inner if function.__doc__ == partial.__doc__ else function
    docstring = docstring_parser.parse(inspect.getdoc(documented) or "")
    notes = {parameter.arg_name: parameter.description for parameter in docstring.params}
    fields, user_parameter = {}, None
    for name, parameter in inspect.signature(function).parameters.items():
        if name in bound:
            continue
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise TypeError(f"A model passes arguments by name, so make `{parameter}` a plain parameter.")
        hint = hint_of(parameter, inner)
        if not is_user(hint):
            refuse_another_user(name, hint)
            fields[name] = _field(hint, parameter.default, notes.get(name))
        elif user_parameter is None:
            user_parameter = parameter
        else:
            raise TypeError(
                f"`{user_parameter.name}` and `{name}` are both a User, but only one is signed in."
            )

    arguments = TypedDict("Arguments", fields)  # type: ignore[misc]
    adapter: TypeAdapter[Any] = TypeAdapter(with_config(ConfigDict(extra="forbid"))(arguments))
    schema = adapter.json_schema(schema_generator=_ForModels)
    del schema["title"]
    name = getattr(function, "__dict__", {}).get("__name__") or getattr(inner, "__name__", "")
    return Signature(name, (docstring.description or "").strip(), schema, adapter, user_parameter)


def _field(hint: Any, default: Any, note: str | None) -> Any:
    if note:
        hint = Annotated[hint, Field(description=note)]
    if isinstance(default, FieldInfo):
        return Annotated[hint, default]
    if default is not inspect.Parameter.empty:
        return Annotated[hint, Field(default=default)]
    return hint
