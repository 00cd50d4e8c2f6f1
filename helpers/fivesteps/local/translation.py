"""Requests that a local server can take only as Chat Completions: Gemini's, and Anthropic's with a schema."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from fivesteps.conversation import Json
from fivesteps.local.upstream import Upstream
from fivesteps.practice.neutral import Reply, Request, text_of
from fivesteps.practice.relay import Relay


def needs_translation(format: str, body: Json, upstream: Upstream) -> bool:
    """Neither llama.cpp nor Ollama enforces `output_config.format` on Messages. Both can on Chat."""
    if format == "anthropic":
        output = body.get("output_config")
        return upstream.kind != "other" and isinstance(output, dict) and bool(output.get("format"))
    return format.startswith("gemini")


class Translator(Relay):
    """The practice server's relay, which here sends through the gateway's own connection."""

    def __init__(self) -> None:
        super().__init__("the model's server")
        self._thread = threading.local()

    @contextmanager
    def sending_with(self, send: Callable[[Json], Json]) -> Iterator["Translator"]:
        self._thread.send = send
        try:
            yield self
        finally:
            del self._thread.send

    def post(self, body: Json) -> Json:
        reply: Json = self._thread.send(body)
        return reply

    def play(self, request: Request) -> Reply:
        if request.format == "anthropic":
            request = _as_gemini(request)
        return super().play(request)


def _as_gemini(request: Request) -> Request:
    """Fill in what the relay reads only from Gemini's formats."""
    body = request.body
    tools = [
        tool | {"type": "function", "parameters": tool["input_schema"]} if "input_schema" in tool else tool
        for tool in body.get("tools") or []
    ]
    return replace(
        request,
        format="gemini",
        model=body.get("model", ""),
        instructions=text_of(body.get("system")),
        tools=tools,
        schema=body["output_config"]["format"]["schema"],
        settings={name: body[name] for name in ("max_tokens", "temperature", "top_p") if name in body},
    )
