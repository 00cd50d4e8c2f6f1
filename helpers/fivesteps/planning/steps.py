"""A plan as plain data: named steps, whose arguments may refer to the results of other steps."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from fivesteps.conversation import Json


class BadPlan(ValueError):
    """Nothing has run. The text says what to correct, in words meant for the model."""


@dataclass(frozen=True, repr=False)
class Reference:
    """A part of another step's result, such as `a.customers[0].name`."""

    step: str
    path: tuple[str | int, ...] = ()  # fields and positions

    def __repr__(self) -> str:
        parts = [f"[{part}]" if isinstance(part, int) else f".{part}" for part in self.path]
        return self.step + "".join(parts)

    def look_up(self, values: Mapping[str, Any]) -> Any:
        """Raises LookupError if the result has no such part. It follows only JSON, never an attribute."""
        value = values[self.step]
        for part in self.path:
            match value, part:
                case dict(), str() if part in value:
                    value = value[part]
                case list(), int() if -len(value) <= part < len(value):
                    value = value[part]
                case _:
                    raise LookupError(f"the result of {self.step} has no {self}")
        return value


@dataclass(frozen=True)
class Step:
    """A call that may have to wait for some of its arguments."""

    tool: str
    arguments: Json  # JSON values and references

    @property
    def references(self) -> list[Reference]:
        found: list[Reference] = []
        _replace_references(self.arguments, found.append)
        return found

    @property
    def needs(self) -> set[str]:
        """The names of the steps that this one refers to."""
        return {reference.step for reference in self.references}

    @property
    def as_written(self) -> Json:
        """The arguments as plain JSON, with each reference as text."""
        arguments: Json = _replace_references(self.arguments, repr)
        return arguments

    def filled(self, values: Mapping[str, Any]) -> Json:
        """The arguments, with each reference looked up in `values`, the parsed results by step."""
        arguments: Json = _replace_references(self.arguments, lambda reference: reference.look_up(values))
        return arguments


Plan = dict[str, Step]  # by name, in the order written


def _replace_references(value: Any, replacement: Callable[[Reference], Any]) -> Any:
    if isinstance(value, Reference):
        return replacement(value)
    if isinstance(value, dict):
        return {key: _replace_references(item, replacement) for key, item in value.items()}
    if isinstance(value, list):
        return [_replace_references(item, replacement) for item in value]
    return value
