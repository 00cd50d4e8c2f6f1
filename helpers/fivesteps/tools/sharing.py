"""Which objects a function can reach by name, such as a module's database connection.

This reads only what is in plain sight: globals, closures, bound arguments and attributes, a few steps deep.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from types import BuiltinFunctionType, CodeType, FunctionType, MethodDescriptorType, MethodType, ModuleType
from typing import Any

from fivesteps.workers import submit

_DEEPEST = 4
# These are followed, but hold no state themselves.
_CODE = (FunctionType, MethodType, BuiltinFunctionType, MethodDescriptorType, partial)
_CONSTANTS = (str, bytes, int, float, tuple, frozenset, type, ModuleType, type(None))
_SAFE_TO_SHARE = {
    "threading",
    "_thread",
    "queue",
    "_queue",
    "logging",
    "re",
    "datetime",
    "decimal",
    "pathlib",
}


def may_share(first: Callable[..., Any], second: Callable[..., Any]) -> bool:
    return not _reachable(first).keys().isdisjoint(_reachable(second))


def thread_bound_connections(function: Callable[..., Any]) -> list[Any]:
    """The function's sqlite3 connections that refuse other threads, as they do by default."""
    sqlite3 = sys.modules.get("sqlite3")
    if sqlite3 is None:
        return []
    objects = _reachable(function).values()
    connections = [each for each in objects if isinstance(each, sqlite3.Connection)]
    connections += [each.connection for each in objects if isinstance(each, sqlite3.Cursor)]
    return [each for each in connections if submit(each.cursor).exception()]


def _reachable(function: Callable[..., Any]) -> dict[int, Any]:
    """The objects that may hold state, by id."""
    seen: dict[int, Any] = {}
    layer: list[Any] = [function]
    for _ in range(_DEEPEST + 1):
        new = {id(each): each for each in layer if id(each) not in seen and _matters(each)}
        seen |= new
        layer = [inner for each in new.values() for inner in _next_to(each)]
    return {key: each for key, each in seen.items() if not isinstance(each, _CODE)}


def _matters(value: Any) -> bool:
    return not issubclass(type(value), _CONSTANTS) and type(value).__module__ not in _SAFE_TO_SHARE


def _next_to(value: Any) -> Iterator[Any]:
    if isinstance(value, partial):
        yield from (value.func, *value.args, *value.keywords.values())
    elif isinstance(value, MethodType | BuiltinFunctionType):
        yield from (value.__self__, getattr(value, "__func__", None))
    elif isinstance(value, FunctionType):
        if str(value.__module__).partition(".")[0] not in sys.stdlib_module_names:
            yield from _named_by(value)
    else:
        yield from list(getattr(value, "__dict__", {}).values())


def _named_by(function: FunctionType) -> Iterator[Any]:
    names = _names_in(function.__code__)
    values = [function.__globals__[name] for name in names if name in function.__globals__]
    for cell in function.__closure__ or ():
        try:
            values.append(cell.cell_contents)
        except ValueError:  # not assigned yet
            continue
    for value in values:
        yield value
        is_own_module = isinstance(value, ModuleType) and value.__name__ not in sys.stdlib_module_names
        if is_own_module or isinstance(value, type):
            yield from (getattr(value, name) for name in names & vars(value).keys())  # as in `db.connection`
        methods = (vars(type(value)).get(name) for name in names)  # as in `repository.query()`
        yield from (each for each in methods if isinstance(each, FunctionType))


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)
