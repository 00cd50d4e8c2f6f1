"""One walk over a result: make it JSON data, keep the declared columns, and hide credentials."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from fivesteps.conversation import Json
from fivesteps.tools.redaction import HIDDEN, holds_credential, redact
from fivesteps.tools.values import as_json_type, numbered

MAX_DEPTH = 50
LEFT_OUT = "[left out: not among this tool's columns]"


class TooBig(Exception):
    pass


@dataclass
class Cleaner:
    """Gives up as soon as there is no room, so a huge result costs no more than a small one."""

    columns: Collection[str] | None
    redacts: bool
    room: int = 0
    _kept_a_column: bool = False
    _dropped: set[str] = field(default_factory=set)

    def clean(self, value: Any, depth: int = 0) -> Any:
        if depth > MAX_DEPTH:
            raise ValueError("the result contains itself, or is nested too deeply")
        if type(value) not in (str, int):  # the commonest, which need no opening
            value = self.open(value)
        self.room -= len(value) + 2 if isinstance(value, str) else 1
        if self.room < 0:
            raise TooBig
        if isinstance(value, str) and self.redacts:
            return redact(value)
        if isinstance(value, dict):
            return {key: self.clean(item, depth + 1) for key, item in value.items()}
        if isinstance(value, list):
            return [self.clean(item, depth + 1) for item in value]
        return value

    def open(self, value: Any) -> Any:
        """The outermost layer as a JSON type, with only the declared keys."""
        value = as_json_type(value)
        if isinstance(value, list) and value:
            self.check_row(value[0])
        if not isinstance(value, dict) or not value:
            return value
        record = {key if type(key) is str else str(as_json_type(key)): item for key, item in value.items()}
        if len(record) < len(value):
            raise ValueError("two keys have the same name in JSON")
        if self.columns is not None:
            record = self._declared(record, self.columns)
        if not record:
            return LEFT_OUT
        return _without_credentials(record) if self.redacts else record

    def check_row(self, row: Any) -> None:
        """A cursor's plain tuples have no names, so `columns` would let every value through."""
        if self.columns is None or type(row) is not tuple:
            return
        if not all(isinstance(as_json_type(each), dict | list) for each in row):
            raise ValueError(
                f"columns={list(self.columns)} can't filter a row that is a plain tuple. "
                "Return dicts, or rows with names such as sqlite3.Row."
            )

    def check_columns(self) -> None:
        """If `columns` let nothing through, the model would report that there is no data."""
        if self._dropped and not self._kept_a_column:
            raise ValueError(
                f"columns={list(self.columns or ())} keeps none of the result's keys, such as "
                f"{sorted(self._dropped)[:5]}. List each key that may go out, outer ones too."
            )

    def _declared(self, record: Json, columns: Collection[str]) -> Json:
        kept = {}
        for key, item in record.items():
            if key in columns:
                kept[key] = item
                self._kept_a_column = True
            else:
                self._dropped.add(key)
                name, _, number = key.rpartition("_")
                is_a_repeat = number.isdigit() and name in kept  # of a column's name, after a join
                if (
                    is_a_repeat or item is LEFT_OUT or _is_rows_of(item, columns)
                ):  # it may have been meant to go
                    kept[key] = LEFT_OUT
        return kept


def _is_rows_of(value: Any, columns: Collection[str]) -> bool:
    try:
        rows = as_json_type(value)
        first = as_json_type(rows[0]) if isinstance(rows, list) and rows else None
    except ValueError:  # no JSON form, which doesn't matter in what stays behind
        return False
    return isinstance(first, dict) and any(key in columns for key in first)


def _without_credentials(record: Json) -> Json:
    keys = [redact(key) for key in record]
    if keys != list(record):  # a key was itself a credential
        keys = numbered(keys)
    items = (HIDDEN if holds_credential(key, item) else item for key, item in record.items())
    return dict(zip(keys, items, strict=True))
