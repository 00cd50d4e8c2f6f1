"""A function's parameters and their type hints, in a form that pydantic takes."""

import inspect
import re
import sys
import typing
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from dataclasses import is_dataclass
from functools import partial
from types import SimpleNamespace, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import typing_extensions
from pydantic import BaseModel

from fivesteps.conversation import User

_NAMES_A_USER = re.compile(
    r"(App|Auth\w*|Current|Logged\w*|Request|Session|Signed\w*)?User(Base|InDB|Model|Out|Read)?|Principal"
)
_PARAMETERS_FOR_A_USER = ("user", "me", "current_user", "auth_user", "signed_in_user", "principal")


def unwrapped(function: Callable[..., Any]) -> tuple[Callable[..., Any], set[str]]:
    """The function inside any partials, and the keywords that they bind."""
    bound: set[str] = set()
    while True:
        inner = inspect.unwrap(function, stop=lambda each: isinstance(each, partial))
        if not isinstance(inner, partial):
            return function, bound
        bound |= inner.keywords.keys()
        function = inner.func


def hint_of(parameter: inspect.Parameter, function: Callable[..., Any]) -> Any:
    """One hint alone is evaluated, since another may name what is imported only for a type checker."""
    if parameter.annotation is parameter.empty:
        raise TypeError(
            f"Give the parameter `{parameter.name}` a type hint: the model's schema is made from it."
        )
    function = inspect.unwrap(function)
    module = sys.modules.get(getattr(function, "__module__", ""))
    names = getattr(function, "__globals__", None) or getattr(module, "__dict__", {})
    holder = SimpleNamespace(__annotations__={"hint": parameter.annotation})
    try:
        return _for_pydantic(get_type_hints(holder, names, include_extras=True)["hint"])
    except NameError as error:
        raise TypeError(
            f"The hint of `{parameter.name}` can't be read ({error}). Import that name."
        ) from None


def is_user(hint: Any) -> bool:
    """Our User or a subclass, however it is wrapped: `User | None`, `Annotated[User, ...]`."""
    return any(issubclass(kind, User) for kind in _classes_in(hint))


def refuse_another_user(name: str, hint: Any) -> None:
    """An application's own User class would be filled in by the model, which would then pick who it is."""
    for kind in _classes_in(hint):
        has_fields = issubclass(kind, Mapping | BaseModel) or is_dataclass(kind) or hasattr(kind, "_fields")
        if names_a_user(kind) or (has_fields and name in _PARAMETERS_FOR_A_USER):
            raise TypeError(
                f"The model would fill in `{name}: {kind.__name__}`, and so choose who the user is. For the "
                "signed-in user, annotate it with fivesteps.User or a subclass, which no model can set. "
                "For data that the model may choose, rename the parameter and its class."
            )


def names_a_user(kind: type) -> bool:
    return issubclass(kind, User) or _NAMES_A_USER.fullmatch(kind.__name__) is not None


def _classes_in(hint: Any) -> Iterator[type]:
    kind = get_origin(hint) or hint
    if isinstance(kind, type):
        yield kind
    for inner in get_args(hint):
        yield from _classes_in(inner)


def _for_pydantic(hint: Any, inside: tuple[type, ...] = ()) -> Any:
    """An Iterable becomes a list, as pydantic's could be read once only, and be checked only then."""
    if typing.is_typeddict(hint) and sys.version_info < (3, 12) and hint not in inside:
        return _remade_typed_dict(hint, inside)
    origin, arguments = get_origin(hint), get_args(hint)
    if (origin or hint) is Iterable:
        origin, hint, arguments = list, None, arguments or (Any,)
    if origin in (Iterator, Generator):
        raise TypeError(f"A model sends a whole list, so use list[...] in place of {hint}.")
    if origin in (None, Literal):
        return hint
    mended = tuple(_for_pydantic(each, inside) for each in arguments)
    if hint is not None and mended == arguments:
        return hint
    if origin is UnionType:
        origin = Union
    if origin is Annotated:
        return Annotated[mended]
    return origin[mended] if len(mended) > 1 else origin[mended[0]]


def _remade_typed_dict(hint: Any, inside: tuple[type, ...]) -> Any:
    """Before Python 3.12, pydantic takes only typing_extensions' TypedDict."""
    fields = {}
    for name, inner in get_type_hints(hint, include_extras=True).items():
        fields[name] = _for_pydantic(inner, (*inside, hint))
    make: Any = typing_extensions.TypedDict
    remade = make(hint.__name__, fields, total=hint.__total__)
    remade.__required_keys__, remade.__optional_keys__ = hint.__required_keys__, hint.__optional_keys__
    remade.__doc__ = hint.__doc__
    return remade
