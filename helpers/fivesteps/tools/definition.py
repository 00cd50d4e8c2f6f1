"""A tool: a function, what a model is told about it, and the rules for running it."""

import inspect
import math
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypedDict, Unpack, overload

from fivesteps.conversation import Json, User
from fivesteps.tools.arguments import validate
from fivesteps.tools.schema import read_function


class ToolError(Exception):
    """Raise this with text that is meant for the model. No other exception's text reaches it."""


@dataclass(frozen=True, eq=False)
class Tool:
    """Made by `@tool`, and still callable as the plain function. Vary one with `dataclasses.replace`."""

    function: Callable[..., Any] = field(repr=False)
    name: str
    description: str
    schema: Json = field(repr=False)
    validate: Callable[[Json], Json] = field(repr=False)  # a model's arguments -> keywords, or BadArguments
    timeout: float = 10
    writes: bool = False  # changes something or reaches outside, so a person must approve each call
    roles: Collection[str] | None = None  # None: anyone
    columns: Collection[str] | None = None  # the only keys, at any depth, that a result may hold
    user_parameter: inspect.Parameter | None = field(default=None, repr=False)
    parallel: bool = False  # safe beside other calls, so it need not wait its turn

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", self.name):
            raise ValueError(
                f"Vendors refuse the tool name {self.name!r}: use up to 64 of a-z, 0-9, _ and -."
            )
        if not 0 < self.timeout < math.inf:
            raise ValueError(f"{self.name}: timeout must be a positive number of seconds.")
        for option in ("roles", "columns"):
            given = getattr(self, option)
            if isinstance(given, str):  # `in` would match any part of it
                raise TypeError(f"{self.name}: {option} takes a list, such as [{given!r}].")

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self.function(*args, **keywords)

    @property
    def takes_turns(self) -> bool:
        """Async code is written to be interleaved, so an async read runs beside other calls unasked."""
        is_async_read = inspect.iscoroutinefunction(self.function) and not self.writes
        return not (self.parallel or is_async_read)

    def permits(self, user: User | None) -> bool:
        if user is None:
            needs_user = self.user_parameter and self.user_parameter.default is not None
            return self.roles is None and not needs_user
        return self.roles is None or user.role in self.roles


class ToolSettings(TypedDict, total=False):
    name: str
    description: str
    timeout: float
    writes: bool
    parallel: bool
    roles: Collection[str] | None
    columns: Collection[str] | None


@overload
def tool(function: Callable[..., Any], /, **options: Unpack[ToolSettings]) -> Tool: ...
@overload
def tool(**options: Unpack[ToolSettings]) -> Callable[[Callable[..., Any]], Tool]: ...
def tool(function: Callable[..., Any] | None = None, /, **options: Unpack[ToolSettings]) -> Any:
    """Make a tool of a typed function: its hints become the schema, and its docstring the description."""
    if function is None:
        return partial(tool, **options)
    if isinstance(function, Tool):
        return replace(function, **options)
    signature = read_function(function)
    settings: Json = {"name": signature.name, "description": signature.description}
    settings.update(options)
    return Tool(
        function,
        schema=signature.schema,
        validate=partial(validate, signature.adapter, signature.schema),
        user_parameter=signature.user_parameter,
        **settings,
    )
