"""What every engine does: run one query until it ends or is stopped, and describe its tables."""

import os
import re
import threading
import unicodedata
import weakref
from abc import ABC, abstractmethod
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from fivesteps.tables.options import TableError
from fivesteps.tools import stop_with
from fivesteps.workers import in_background

Row = tuple[Any, ...]

# Letters that lower() alone leaves apart, or lowers differently from one engine to the next.
_SAME_LETTERS = {"ß": "ss", "ς": "σ", "i\u0307": "i"}
# The full-width forms that an East Asian keyboard types, and what they stand for.
_WIDE = "\u3000" + "".join(map(chr, range(0xFF01, 0xFF5F)))
_NARROW = "".join(map(chr, range(0x20, 0x7F)))
_NARROWED = str.maketrans(_WIDE, _NARROW)
_STRAY_MARKS = ".,; "  # at the end of a value


def fold(text: str) -> str:
    """Two values are the same if this makes them so. Each engine has it as the SQL function `fold`."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_NARROWED))
    text = text.strip(" ").lower()
    for letter, same in _SAME_LETTERS.items():
        text = text.replace(letter, same)
    return text.rstrip(_STRAY_MARKS) or text


def fold_sql(composed: str, lowered: str) -> str:
    """`fold`, from an engine's own SQL for two steps on {0}. translate() is slow, so it is guarded."""
    narrow = _NARROW.replace("'", "''").replace("{", "{{").replace("}", "}}")  # for a literal in a template
    has_wide = f"regexp_replace({{0}}, '[{_WIDE[0]}{_WIDE[1]}-{_WIDE[-1]}]', '') != {{0}}"
    text = composed.format(
        f"CASE WHEN {has_wide} THEN translate({{0}}, '{_WIDE}', '{narrow}') ELSE {{0}} END"
    )
    text = lowered.format(f"trim({text}, ' ')")
    for letter, same in _SAME_LETTERS.items():
        text = f"replace({text}, '{letter}', '{same}')"
    return without_stray_marks(text)


def without_stray_marks(text: str) -> str:
    """The last step of `fold`, in SQL. A value that has nothing but such marks keeps them."""
    return rf"nullif(regexp_replace({text}, '([^{_STRAY_MARKS}])[{_STRAY_MARKS}]+$', '\1'), '')"


def for_python(pattern: str) -> str:
    """Patterns are written for RE2, whose name for a letter Python lacks."""
    return re.sub(r"\[\\pL([^]]*)\]", r"(?:\\pL|[\1])", pattern).replace(r"\pL", r"[^\W\d_]")


def quoted(*names: str) -> str:
    return ".".join('"' + name.replace('"', '""') + '"' for name in names)


class Cursor(NamedTuple):
    run: Callable[[str, Sequence[object]], list[Row]]
    stop: Callable[[], object]  # called from another thread


class Relation(NamedTuple):
    """A table or a view."""

    schema: str
    name: str


@dataclass(frozen=True)
class Field:
    """A column, as its database declares it."""

    name: str
    type: str  # one of the types of a Column; "number" if only its values can tell which; or "binary"
    sql: str = "{0}"  # turns the stored value into that type
    note: str = ""


@dataclass(frozen=True)
class ForeignKey:
    columns: Sequence[str]
    parent: Relation
    parent_columns: Sequence[str]
    comparisons: Sequence[str]  # for each pair: SQL that compares {parent} and {child} as the unique key does
    unique: bool = True


class Engine(ABC):
    dialect: ClassVar[str]  # sqlglot's name for it
    errors: tuple[type[Exception], ...]
    changes: ClassVar[bool] = True  # whether others may write while it is open
    default_schema = "main"
    notes: Sequence[str] = ()

    # The SQL for each function that our queries use and that sqlglot does not translate:
    #   fold(text)              see `fold`; NULL for a blank
    #   matches(text, pattern)  whether a regular expression is found
    #   start_of_day(date), and so on for week, month, quarter and year
    #   as_text(value)          compared byte by byte, whatever the column's collation
    #   as_float(text), as_date(text), as_timestamp(text)   an error for text that is not one
    #   from_unix(seconds)      a timestamp
    functions: dict[str, str]

    def fetch(self, sql: str, parameters: Sequence[object] = (), timeout: float = 30) -> list[Row]:
        """Run a query in this engine's own dialect. Parameters are $1, $2 and so on."""
        late = threading.Event()
        try:
            with self.cursor(timeout) as (run, stop), stop_with(stop), _at_deadline(timeout, late, stop):
                return run(sql, parameters)
        except self.errors as error:
            cause = str(error).strip().partition("\n")[0]
        if late.is_set():
            raise TableError(f"A query was stopped after {timeout:g} s. Try a view that has fewer rows.")
        raise TableError(f"The database answered: {cause}")

    @abstractmethod
    @contextmanager
    def cursor(self, timeout: float) -> Iterator[Cursor]:
        """One that no other thread shares."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def relations(self) -> list[Relation]: ...

    @abstractmethod
    def fields(self, relation: Relation) -> list[Field]:
        """The columns that this user may read."""

    @abstractmethod
    def foreign_keys(self, relation: Relation) -> list[ForeignKey]: ...

    def hides_rows(self, relation: Relation) -> bool:
        """Whether this user may see only some of its rows."""
        return False

    def table_sql(self, relation: Relation, joined: bool = False) -> str:
        return quoted(*relation)

    def pattern(self, pattern: str) -> str:
        """An RE2 pattern, as this engine's `matches` takes it."""
        return pattern


@contextmanager
def _at_deadline(seconds: float, late: threading.Event, stop: Callable[[], object]) -> Iterator[None]:
    done, stopping = threading.Event(), threading.Lock()

    def watch() -> None:
        wait = seconds
        while not done.wait(wait):
            late.set()
            with stopping:
                if not done.is_set():
                    stop()
            wait = 0.1  # and again, since a stop that comes before the query is lost

    in_background(watch)  # a new thread would cost as much as a small query
    try:
        yield
    finally:
        with stopping:
            done.set()


class Pool:
    """Connections that wait for their next query. Each serves one thread at a time."""

    def __init__(self, connect: Callable[[], Any]) -> None:
        self._connect = connect
        self._idle: defaultdict[int, deque[Any]] = defaultdict(deque)  # by process: a fork must not share
        self.close = weakref.finalize(self, _close_all, self._idle)

    def take(self) -> Any:
        if not self.close.alive:
            raise TableError("The table is closed. Load it again.")
        try:
            return self._idle[os.getpid()].pop()
        except IndexError:
            return self._connect()

    def give_back(self, connection: Any) -> None:
        self._idle[os.getpid()].append(connection)
        if not self.close.alive:
            _close_all(self._idle)

    def discard_idle(self) -> None:
        _close_all(self._idle)


def _close_all(idle: defaultdict[int, deque[Any]]) -> None:
    ours = idle[os.getpid()]
    while ours:
        ours.pop().close()
