"""A record of every call, the refused ones too."""

import json
import logging
import os
import threading
from collections import deque
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from fivesteps.conversation import Call, Json, Result, User
from fivesteps.tools.arguments import MAX_LENGTH, BadArguments, clip, parse
from fivesteps.tools.redaction import redact
from fivesteps.tools.results import encode

Verdict = Literal["allowed", "refused", "waiting", "approved", "denied"]

FORMAT_VERSION = 1

log = logging.getLogger("fivesteps")


class AuditLog:
    """Keeps the latest records in `records`. Given a path, also appends every one to it as a line of JSON."""

    def __init__(self, path: str | os.PathLike[str] | None = None, keep: int = 1000) -> None:
        self.path = None if path is None else Path(path).absolute()
        self.records: deque[Json] = deque(maxlen=keep)
        self._lock = threading.Lock()

    def add(
        self, event: Call | Result, user: User | None, decision: Verdict, by: User | None = None
    ) -> Json | None:
        """Record a result, or a call that is about to run. Returns the record, if it was stored."""
        try:
            record = _record(event, user, decision, by)
            self.store(record)
        except Exception:
            log.exception("An audit record could not be stored")
            return None
        return record

    def store(self, record: Json) -> None:
        """Raises if the record could not be stored. Override this to send records elsewhere."""
        with self._lock:
            if self.path:
                with open(self.path, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                    file.write(json.dumps(record).encode("ascii") + b"\n")  # JSON escapes every line break
                    if record["decision"] == "approved":
                        file.flush()
                        os.fsync(file.fileno())
            self.records.append(record)


def _record(event: Call | Result, user: User | None, decision: Verdict, by: User | None) -> Json:
    """Each field has one type and a bounded size, whatever the model sent, so the file reads as a table."""
    outcome: str
    if isinstance(event, Result):
        call, outcome, excerpt, seconds = event.call, event.error or "ok", event.content, event.seconds
    else:
        call, outcome, excerpt, seconds = event, "started", "", 0.0
    is_write = decision in ("waiting", "approved", "denied")  # what a person was shown is kept whole
    return {
        "version": FORMAT_VERSION,
        "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "user": user and str(user.id),
        "role": user and user.role,
        "tool": _excerpt(call.name, 80),
        "call_id": _excerpt(call.id, 80),
        "arguments": _arguments(call.arguments, 8 * MAX_LENGTH if is_write else 4000),
        "decision": decision,
        "decided_by": by and str(by.id),
        "outcome": outcome,
        "excerpt": _excerpt(excerpt, 200),
        "seconds": round(seconds, 6),
    }


def _excerpt(text: object, length: int) -> str:
    sendable = str(text)[: length + 300].encode("utf-8", "replace").decode("utf-8")
    return clip(redact(sendable), length)


def _arguments(arguments: Any, cap: int) -> str:
    """Always JSON text, so that SQL can reach into it."""
    try:
        data = arguments if isinstance(arguments, dict) else parse(arguments)
        return encode(data, cap) if data else "{}"
    except (BadArguments, ValueError, TypeError):
        return json.dumps({"unreadable": _excerpt(arguments, 200) if isinstance(arguments, str) else None})
