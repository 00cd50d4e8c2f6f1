"""A run as versioned JSON. docs/services.md describes every field."""

import json

from fivesteps.conversation import (
    Call,
    Decision,
    Exchange,
    Json,
    ModelError,
    Result,
    RunState,
    Turn,
    Usage,
    User,
)

FORMAT_VERSION = 1

_PLAIN_RUN_FIELDS = (
    "id",
    "conversation_id",
    "format",
    "question",
    "status",
    "answer",
    "tool_choice",
    "offer",
)
_PLAIN_TURN_FIELDS = ("id", "text", "stop", "vendor_stop", "refusal", "model", "cached", "seconds", "reply")


class UnreadableRun(ValueError):
    """A saved run is damaged, or comes from a newer release. It is left as it is."""


def dumps(run: RunState) -> str:
    """ASCII, so that any database takes it, whatever characters a model wrote."""
    data = {"version": FORMAT_VERSION} | {name: getattr(run, name) for name in _PLAIN_RUN_FIELDS}
    data |= {
        "user": _write_user(run.user),
        "history": run.history,
        "exchanges": [vars(each) for each in run.exchanges],
        "turns": [_write_turn(turn) for turn in run.turns],
        "write_ids": run.write_ids,
        "decisions": {
            id: {"approved": decision.approved, "by": _write_user(decision.by)}
            for id, decision in run.decisions.items()
        },
        "error": _write_error(run.error),
    }
    return json.dumps(data)


def loads(text: str) -> RunState:
    try:
        data = json.loads(text)
        if data["version"] <= FORMAT_VERSION:
            return _read_run(data)
    except (ValueError, KeyError, TypeError) as error:
        raise UnreadableRun(f"This saved run is damaged ({error!r}). Restore it, or delete it.") from error
    raise UnreadableRun(
        f"This run was saved in format {data['version']}, by a newer Five Steps. Upgrade to open it."
    )


def _write_user(user: User | None) -> Json | None:
    if user is None:
        return None
    id = user.id if isinstance(user.id, int) else str(user.id)  # a UUID, say
    return {"id": id, "role": user.role}


def _write_error(error: ModelError | None) -> Json | None:
    if error is None:
        return None
    return {
        "message": str(error),
        "status": error.status,
        "transient": error.transient,
        "retry_after": error.retry_after,
    }


def _write_turn(turn: Turn) -> Json:
    """Without its request, which only repeats the history, the tools and the instructions."""
    return {name: getattr(turn, name) for name in _PLAIN_TURN_FIELDS} | {
        "usage": vars(turn.usage),
        "items": turn.items,
        "calls": [vars(call) for call in turn.calls],
        "results": [
            {"call": vars(each.call), "content": each.content, "error": each.error, "seconds": each.seconds}
            for each in turn.results
        ],
    }


def _read_run(data: Json) -> RunState:
    return RunState(
        **{name: data[name] for name in _PLAIN_RUN_FIELDS},
        user=data["user"] and User(**data["user"]),
        history=tuple(data["history"]),
        exchanges=tuple(Exchange(**each) for each in data["exchanges"]),
        turns=tuple(_read_turn(each) for each in data["turns"]),
        write_ids=tuple(data["write_ids"]),
        decisions={
            id: Decision(each["approved"], each["by"] and User(**each["by"]))
            for id, each in data["decisions"].items()
        },
        error=data["error"] and ModelError(**data["error"]),
    )


def _read_turn(data: Json) -> Turn:
    return Turn(
        **{name: data[name] for name in _PLAIN_TURN_FIELDS},
        usage=Usage(**data["usage"]),
        items=data["items"],
        calls=[Call(**each) for each in data["calls"]],
        results=[
            Result(Call(**each["call"]), each["content"], each["error"], seconds=each["seconds"])
            for each in data["results"]
        ],
    )
