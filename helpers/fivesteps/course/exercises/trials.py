"""What checks are written with: try an answer on one input, then say what was expected of it."""

import reprlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from random import Random
from typing import Any, NoReturn

from pydantic import BaseModel

from fivesteps.conversation import Result
from fivesteps.course.exercises.learners_code import contained, explain, lines_behind
from fivesteps.course.exercises.verdicts import Wrong
from fivesteps.course.show.view import clip
from fivesteps.tools import Tool, Toolbox, ToolError, User

Errors = type[BaseException] | tuple[type[BaseException], ...]
Hints = Mapping[Any, str]  # by class of exception

_SAME: Any = object()


@dataclass
class Trial:
    """One try of an answer."""

    tried: str
    value: Any = None
    error: BaseException | None = None  # raised, and allowed by `may_raise`
    changed_input: bool = False
    result: Result | None = None  # from `attempt_tool`
    printed: str = ""
    swallowed: list[BaseException] = field(default_factory=list)

    @property
    def refused(self) -> bool:
        """It raised, or the toolbox gave an error in place of a value."""
        return self.error is not None or (self.result is not None and not self.result.ok)

    def expect(self, condition: object, expected: str, *, got: Any = _SAME, hint: str = "") -> None:
        """`got` is the part of the value that matters, or words for it. `hint` fits this failure only."""
        if not condition:
            self.fail(expected, got=got, hint=hint)

    def expect_value(self, expected: Any, *, hint: str = "") -> None:
        self.expect(not self.refused and self.value == expected, _shown(expected), hint=hint)

    def fail(self, expected: str, *, got: Any = _SAME, hint: str = "") -> NoReturn:
        details = {"Tried": self.tried, "Expected": expected, "Came back": self._came_back(got)}
        if error := self._cause():
            details |= explain(error)
        details["Printed"] = clip(self.printed.strip(), 600)
        details.setdefault("Hint", hint)  # a NameError has brought its own
        raise Wrong(details=details)

    def _came_back(self, got: Any) -> str:
        if isinstance(got, str):
            return clip(got, 600)
        if got is not _SAME:
            return _shown(got)
        if self.error is not None:
            return ""
        if self.result is not None and not self.result.ok:
            return f"no value: the toolbox answered {self.result.error}"
        return _shown(self.value)

    def _cause(self) -> BaseException | None:
        """The exception that the learner needs to see, even if a Toolbox or their own `except` hid it."""
        if self.error is not None:
            if isinstance(self.error.__context__, NameError):
                return self.error.__context__
            return self.error
        return next((error for error in self.swallowed if lines_behind(error)), None)

    def _fail_if_crashed(self, may_raise: Errors, hints: Hints | None) -> None:
        if isinstance(self.error, NotImplementedError):
            raise self.error
        if self.error is None:
            return
        is_a_slip = isinstance(self._cause(), NameError | SystemExit)
        if is_a_slip or not isinstance(self.error, may_raise):
            fitting = [hint for kind, hint in (hints or {}).items() if isinstance(self.error, kind)]
            self.fail("no exception", hint=" ".join(fitting))


def attempt(
    answer: Callable[..., Any],
    *arguments: Any,
    tried: str = "",
    may_raise: Errors = (),
    hints: Hints | None = None,
) -> Trial:
    """Call `answer` on copies of the arguments. An exception fails the check, unless it is in `may_raise`.

    `tried` describes the input, where the call itself would not read well. `hints` are by type of exception.
    """
    name = getattr(answer, "__name__", "your answer")
    trial = Trial(tried or f"{name}({', '.join(map(_BRIEF.repr, arguments))})")
    trial.expect(callable(answer), "a function", got=_shown(answer))
    copies = [_copy(each) for each in arguments]
    with contained() as aside:
        try:
            trial.value = answer(*copies)
        except (Exception, SystemExit) as error:
            trial.error = error
    trial.changed_input = copies != list(arguments)
    trial.printed, trial.swallowed = aside.printed.getvalue(), aside.swallowed
    trial._fail_if_crashed(may_raise, hints)
    return trial


def attempt_tool(
    answer: Any,
    arguments: dict[str, Any],
    *,
    user: User | None = None,
    tried: str = "",
    may_raise: Errors = ToolError,
    hints: Hints | None = None,
) -> Trial:
    """Call a tool as a model would, through a Toolbox. A crash fails the check; a refusal does not."""
    look_at(answer).expect(isinstance(answer, Tool), "a tool", hint="Put @tool above the function.")
    shown = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
    trial = Trial(tried or f"{answer.name}({clip(shown, 300)})")
    with contained() as aside:
        trial.result = Toolbox([answer]).call(answer.name, arguments, user=user)
    trial.error, trial.printed = trial.result.exception, aside.printed.getvalue()
    if trial.result.ok:
        trial.value = trial.result.value
    trial._fail_if_crashed(may_raise, hints)
    return trial


def look_at(value: Any, tried: str = "reading your answer") -> Trial:
    """For an answer that is data, such as a schema."""
    return Trial(tried, value)


def draws(count: int) -> Iterator[Random]:
    """A source of random inputs for each of `count` trials. They are the same on every run."""
    return (Random(seed) for seed in range(count))


def _copy(value: Any) -> Any:
    """Data is copied. Live things, such as a client or a database, are passed as they are."""
    if isinstance(value, BaseModel):
        return value.model_copy(deep=True)
    if type(value) is dict:
        return {key: _copy(item) for key, item in value.items()}
    if type(value) in (list, tuple, set):
        return type(value)(_copy(item) for item in value)
    return value


class _Brief(reprlib.Repr):
    """Short, and with no memory address, so that a verdict reads the same on every run."""

    def repr_instance(self, value: Any, level: int) -> str:
        text = repr(value)
        if " at 0x" in text:
            return f"<{getattr(value, '__name__', type(value).__name__)}>"
        return clip(text, 160)


_BRIEF = _Brief()
_BRIEF.maxstring = 200
_BRIEF.maxlist = _BRIEF.maxtuple = _BRIEF.maxdict = _BRIEF.maxset = 12


def _shown(value: Any) -> str:
    return clip(_BRIEF.repr(value), 600)
