"""What a model request asks, apart from where it was sent and how its SDK spelled it."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import unquote, urlsplit

from fivesteps.conversation import Json
from fivesteps.course.replay.secrets import masked

_ENDPOINTS = {
    "/responses": "openai-responses",
    "/chat/completions": "openai-chat",
    "/messages": "anthropic",
    "/interactions": "gemini-interactions",
    ":generateContent": "gemini",
    ":streamGenerateContent": "gemini",
}
_ERROR_REFERENCE = re.compile(r"\berr-[0-9a-f]{8}\b")  # new on every run


@dataclass(frozen=True)
class Asked:
    format: str
    body: Json

    @cached_property
    def key(self) -> str:
        """Two requests match when this is equal."""
        return _ERROR_REFERENCE.sub("err-", masked(json.dumps([self.format, self.body], sort_keys=True)))

    @property
    def is_streamed(self) -> bool:
        return bool(self.body.get("stream"))

    @property
    def said(self) -> list[str]:
        """Each thing that the user said."""
        items = self.body.get("input") or self.body.get("messages") or self.body.get("contents") or []
        if isinstance(items, str):
            return [items]
        said: list[str] = []
        for item in items:
            if isinstance(item, dict) and (item.get("role") == "user" or item.get("type") == "user_input"):
                texts = [text for path, text in leaves(item) if path.endswith(("content", "text"))]
                said += map(str, texts[:1])
        return said

    @property
    def question(self) -> str | None:
        """The first thing that the user said."""
        return next(iter(self.said), None)


def questions_in(requests: Iterable[Asked]) -> list[str]:
    """What each conversation began with, but for worked examples, with which no request ends."""
    conversations = [each.said for each in requests if each.said]
    endings = {said[-1] for said in conversations}
    questions = [next(text for text in said if text in endings) for said in conversations]
    return [question for question in dict.fromkeys(questions) if question]


def format_of(url: str) -> str | None:
    path = unquote(urlsplit(url).path)
    return next((format for ending, format in _ENDPOINTS.items() if path.endswith(ending)), None)


def read_request(url: str, content: Any) -> Asked | None:
    """None if this is not a request to a model. Other services have a /messages too, so the body decides."""
    format, sent = format_of(url), _as_object(content)
    if not format:
        return None
    names_a_model = format == "gemini" or "model" in sent or "agent" in sent
    if not (names_a_model and sent.keys() & {"input", "messages", "contents"}):
        return None
    # SDK versions differ in whether they send what is unset.
    body = {name: value for name, value in sent.items() if value not in (None, {})}
    if body.get("stream") is False:
        del body["stream"]
    if format == "gemini":  # which keeps these two in its path
        model, _, method = unquote(urlsplit(url).path).rpartition("/models/")[2].rpartition(":")
        body = {"model": model, **body} | ({"stream": True} if method.startswith("stream") else {})
    return Asked(format, body)


def _as_object(content: Any) -> Json:
    if isinstance(content, str | bytes):
        with suppress(ValueError, RecursionError):
            content = json.loads(content)
    return content if isinstance(content, dict) else {}


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Every plain value in some JSON, with its path."""
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from leaves(item, f"{path}.{key}" if path else key)
    elif isinstance(value, list) and value:
        for index, item in enumerate(value):
            yield from leaves(item, f"{path}[{index}]")
    else:
        yield path, value
