"""Tell a model's reply from an error that came with status 200, as gateways and proxies send them."""

import json
from collections import defaultdict
from typing import Any

from fivesteps.conversation import Json
from fivesteps.course.replay.requests import leaves

# For each format, a field that every whole reply has one of.
_REPLY_FIELDS = {
    "openai-responses": ("output",),
    "openai-chat": ("choices",),
    "anthropic": ("content",),
    "gemini-interactions": ("steps", "status"),
    "gemini": ("candidates", "promptFeedback"),
}
_LAST_EVENTS = ("response.completed", "response.incomplete", "message_stop", "interaction.completed")


def is_reply(format: str, body: bytes, streamed: bool) -> bool:
    try:
        parts = _parts(body, streamed)
        if any(map(_is_error, parts)):
            return False
        if streamed:
            return any(map(_ends_a_stream, parts))
        return any(parts[0].get(name) is not None for name in _REPLY_FIELDS[format])
    except (ValueError, AttributeError, TypeError):  # not JSON objects: a proxy's page, say
        return False


def texts(body: bytes, streamed: bool) -> list[str]:
    """Every text in a reply, with a stream's pieces joined."""
    joined: dict[str, str] = defaultdict(str)
    for part in _parts(body, streamed):
        for path, value in leaves(part):
            if isinstance(value, str):
                joined[path] += value
    return list(joined.values())


def _parts(body: bytes, streamed: bool) -> list[Any]:
    """A plain reply, or the events of a stream."""
    if not streamed:
        return [json.loads(body)]
    data = [line.removeprefix(b"data:").strip() for line in body.splitlines() if line.startswith(b"data:")]
    return [json.loads(each) for each in data if each not in (b"", b"[DONE]")]


def _is_error(part: Json) -> bool:
    inner = [part.get("response") or {}, part.get("interaction") or {}, *(part.get("choices") or [])]
    for each in [part, *inner]:
        states = (each.get("type"), each.get("status"), each.get("finish_reason"))
        if each.get("error") or "error" in states or "failed" in states:
            return True
    return False


def _ends_a_stream(event: Json) -> bool:
    return (
        event.get("type", event.get("event_type")) in _LAST_EVENTS
        or any(choice.get("finish_reason") for choice in event.get("choices") or [])
        or any(candidate.get("finishReason") for candidate in event.get("candidates") or [])
        or "blockReason" in event.get("promptFeedback", {})
    )
