"""The limits on a file, and the options that settle what the file itself does not."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

MAX_ROWS = 20_000_000
MAX_COLUMNS = 500
MAX_BYTES = 2_000_000_000
MAX_WORKBOOK_BYTES = 100_000_000  # a sheet is unpacked into memory whole

DATE_ORDERS = ("dmy", "mdy", "ymd")
DECIMAL_MARKS = {"point": ".", "comma": ","}


class TableError(Exception):
    """The file can't be read with certainty. The message names the cause and the next step."""


class DoubtfulLines(TableError):
    """Some lines may or may not be data. `lines` has the `line`, `reason` and `text` of each."""

    def __init__(self, message: str, lines: Sequence[dict[str, Any]] = ()) -> None:
        super().__init__(message)
        self.lines = list(lines)


LineNumbers = int | str | Sequence[int | str] | None


@dataclass(frozen=True)
class Lines:
    """The lines that `skip` or `keep` names."""

    numbers: frozenset[int]
    doubtful: bool  # also every doubtful line that is not named

    @classmethod
    def parse(cls, given: LineNumbers) -> "Lines":
        """Take `7`, `[7, 12]`, `"7, 12-14"` or `"doubtful"`."""
        parts = [given] if isinstance(given, int | str) else given or []
        words = " ".join(map(str, parts)).replace(",", " ").lower().split()
        numbers: set[int] = set()
        for word in set(words) - {"doubtful"}:
            span = re.fullmatch(r"([0-9]{1,8})(?:-([0-9]{1,8}))?", word)
            lines = range(int(span[1]), int(span[2] or span[1]) + 1) if span else range(0)
            if not 0 < len(lines) <= 1_000_000:
                raise TableError(
                    f"skip and keep take lines such as 7,12-14, or the word doubtful, not {word!r}."
                )
            numbers.update(lines)
        return cls(frozenset(numbers), "doubtful" in words)


@dataclass(frozen=True)
class Options:
    """The keywords of `load`, which describes them."""

    table: str | None
    dates: str | None
    decimal: str | None
    encoding: str | None
    separator: str | None
    header: int | None
    text: Sequence[str]
    missing: Sequence[str]
    skip: Lines
    keep: Lines
    progress: bool

    def __post_init__(self) -> None:
        if self.dates not in (None, *DATE_ORDERS):
            raise TableError(f"dates must be dmy, mdy or ymd, not {self.dates!r}.")
        if self.decimal not in (None, *DECIMAL_MARKS.values()):
            raise TableError(f"decimal must be point or comma, not {self.decimal!r}.")
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise TableError(f"separator must be one character such as ';', not {self.separator!r}.")
        if self.skip.numbers & self.keep.numbers or (self.skip.doubtful and self.keep.doubtful):
            raise TableError("skip and keep name the same line. Name it in only one.")


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise TableError(
            f"The file has {count:,} {what}, and the limit is {limit:,}. Export only the part that you need."
        )


def listed(names: str | Sequence[str]) -> list[str]:
    """Take one name for a list of one, not for a list of letters."""
    return [names] if isinstance(names, str) else list(names)


def choose(names: Sequence[str], wanted: str | None, kind: str) -> str:
    """The sheet or table that the user named, or the only one."""
    matches = [name for name in names if wanted is None or name.casefold() == wanted.casefold()]
    if len(matches) == 1:
        return matches[0]
    if not names:
        raise TableError(f"The file is empty: it has no {kind} with data.")
    raise TableError(f"Choose a {kind} with --{kind} NAME. The file has: {', '.join(map(repr, names))}.")
