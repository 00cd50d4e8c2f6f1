"""A result as JSON text within a cap. What does not fit is cut by whole items, and the cut is announced."""

import json
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

from fivesteps.conversation import Call, Failure, Result
from fivesteps.tools.cleaning import Cleaner, TooBig
from fivesteps.tools.redaction import redact
from fivesteps.tools.values import as_json_type

OUTCOME_UNKNOWN = (
    "Outcome unknown: the write may or may not have happened. Do not retry; a person must check."
)
MAX_YIELDED = 100_000
_JSON = json.JSONEncoder(ensure_ascii=False, allow_nan=False)
_MOST_FIELDS = 30  # a dict with more keys than this is a collection, not a record


def encode(value: Any, cap: int, columns: Collection[str] | None = None, redacts: bool = True) -> str:
    """Raises if the value has no JSON form."""
    if isinstance(value, Iterator):
        value = list(islice(value, MAX_YIELDED + 1))
        if len(value) > MAX_YIELDED:
            raise ValueError(f"the tool yielded more than {MAX_YIELDED:,} items")
    cutter = _Cutter(Cleaner(columns, redacts))
    cutter.cleaner.check_row(value)
    text = _within(cap, as_json_type(value), cutter)
    cutter.cleaner.check_columns()
    return text


def _within(cap: int, value: Any, cutter: "_Cutter") -> str:
    if value is None or value in ("", [], {}):
        return _dumps({"result": value, "note": "The tool ran and returned nothing."})
    text = cutter.whole(value, cap)
    if text:
        return text

    room = cap - 200
    while room > 0:
        cutter.cuts.clear()
        shown = cutter.cut(value, room, "result")
        more = f"; and {len(cutter.cuts) - 3} more cuts" if len(cutter.cuts) > 3 else ""
        note = f"{'; '.join(cutter.cuts[:3])}{more}. Do not total or count this part: ask for less."
        text = f'{{"truncated": {_dumps(note)}, "result": {shown}}}'
        if len(text) <= cap:
            return text
        room -= max(len(text) - cap, cap // 20)
    raise ValueError("no part of the result fits within the cap")


def encode_error(kind: Failure, message: str, cap: int, redacts: bool = True) -> str:
    if redacts:
        message = redact(message[: 2 * cap])
    message = message[:cap]
    while True:
        text = _dumps({"error": kind, "message": message})
        if len(text) <= cap:
            return text
        message = message[: len(message) * 3 // 4] + "..."


def unknown_outcome(call: Call) -> Result:
    return Result(call, _dumps({"error": "outcome_unknown", "message": OUTCOME_UNKNOWN}), "outcome_unknown")


def _dumps(data: Any) -> str:
    return _JSON.encode(data).encode("utf-8", "replace").decode("utf-8")  # a lone surrogate can't be sent


class _Cutter:
    def __init__(self, cleaner: Cleaner) -> None:
        self.cleaner = cleaner
        self.cuts: list[str] = []

    def whole(self, value: Any, room: int) -> str | None:
        self.cleaner.room = room
        try:
            text = _dumps(self.cleaner.clean(value))
        except TooBig:
            return None
        return text if len(text) <= room else None

    def cut(self, value: Any, room: int, where: str) -> str:
        text = self.whole(value, room)
        if text:
            return text
        value = self.cleaner.open(value)
        if isinstance(value, str):
            return self._text(value, room, where)
        if isinstance(value, dict) and 0 < len(value) <= _MOST_FIELDS:
            return self._record(value, room, where)
        if isinstance(value, dict | list):
            return self._items(value, room, where)
        self.cuts.append(f"{where} is left out")
        return "null"

    def _text(self, value: str, room: int, where: str) -> str:
        start = redact(value[: max(room, 0) + 500]) if self.cleaner.redacts else value
        start = start[: max(room - 2, 0)]
        while start and len(_dumps(start)) > room:
            start = start[: len(start) * 9 // 10]
        self.cuts.append(f"{where} shows {len(start)} of {len(value)} characters")
        return _dumps(start)

    def _record(self, record: dict[str, Any], room: int, where: str) -> str:
        """Keep every field: small ones whole, such as a total, and the big ones share what is left."""
        room -= sum(len(_dumps(key)) + 4 for key in record)
        attempts = {key: self.whole(item, room // len(record)) for key, item in record.items()}
        small = {key: text for key, text in attempts.items() if text}
        share = (room - sum(map(len, small.values()))) // max(len(record) - len(small), 1)
        fields = (
            f"{_dumps(key)}: {small.get(key) or self.cut(item, share, f'{where}.{key[:30]}')}"
            for key, item in record.items()
        )
        return "{" + ", ".join(fields) + "}"

    def _items(self, value: dict[str, Any] | list[Any], room: int, where: str) -> str:
        singles: Iterator[Any] = ([item] for item in value)
        brackets = "[]"
        if isinstance(value, dict):
            singles = ({key: item} for key, item in value.items())
            brackets = "{}"
        kept: list[str] = []
        for single in singles:
            text = self.whole(single, room)
            if not text:
                break
            kept.append(text[1:-1])
            room -= len(text)
        if not kept and isinstance(value, list) and value and room > 100:  # the first item alone is too big
            kept.append(self.cut(value[0], room - 2, f"{where}[0]"))
        missing = len(value) - len(kept)
        if missing:
            self.cuts.append(f"{where} shows {len(kept)} of {len(value)} items, so {missing} are missing")
        return brackets[0] + ", ".join(kept) + brackets[1]
