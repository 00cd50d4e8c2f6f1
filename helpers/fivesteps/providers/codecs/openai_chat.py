"""OpenAI's Chat Completions, which most other servers copy: a turn is one message, with its calls inside."""

from collections.abc import Sequence
from typing import Any

from fivesteps.conversation import Call, Json, Result, Stop, Turn, Usage
from fivesteps.providers.codecs import schemas, strict
from fivesteps.providers.codecs.base import CHOICES, Codec, ToolSpec, Unfinished
from fivesteps.providers.codecs.pieces import join_fields
from fivesteps.providers.codecs.reading import count, filled, read_calls, readable_text, stop_for
from fivesteps.providers.vendors import takes_effort_none

# Some servers say "stop" after calls, so it is the message that tells whether there are any.
_FINISHED = (None, "", "stop", "tool_calls", "tool_call", "function_call", "eos", "eos_token", "end_turn")
_SERVER_FAILED = ("error", "network_error", "insufficient_system_resource")
_CUT: dict[str, Stop] = {"content_filter": "blocked", "model_length": "context_overflow"}  # else, truncated

# OpenAI's own fields, which it refuses to be sent empty. Another server's go back even if they are.
_NEVER_EMPTY = ("content", "tool_calls", "refusal", "annotations", "audio", "function_call")


class ChatChunks:
    def __init__(self) -> None:
        self._reply: Json = {}
        self._choice: Json = {}
        self._message: Json = {}
        self._fragments: list[Json] = []

    def add(self, chunk: Json) -> str:
        self._reply.update(filled(chunk))
        if not chunk.get("choices"):
            return ""
        choice = dict(chunk["choices"][0])
        delta = dict(choice.pop("delta", None) or {})
        self._choice.update(filled(choice))
        self._fragments += delta.pop("tool_calls", None) or []
        text = _text_of(delta.get("content"))
        join_fields(self._message, delta)
        return text

    def reply(self) -> Json:
        if not self._choice.get("finish_reason"):
            raise Unfinished
        message = {**self._message, "role": "assistant"}
        if self._fragments:
            message["tool_calls"] = _join_calls(self._fragments)
        choice = {"index": 0, **self._choice, "message": message}
        return self._reply | {"object": "chat.completion", "choices": [choice]}


class ChatCompletions(Codec):
    format = "openai-chat"
    vendor = "openai"
    assembler = ChatChunks
    dispensable = {
        "max_completion_tokens": "max_tokens",
        "store": None,
        "stream_options": None,
        "parallel_tool_calls": None,
        "reasoning_effort": None,
    }

    def path(self, stream: bool) -> str:
        return "/chat/completions"

    def streamed(self, request: Json) -> Json:
        if "stream_options" in self.options.extra:
            return {**request, "stream": True}
        return {"stream_options": {"include_usage": True}, **request, "stream": True}

    def user_items(self, text: str) -> list[Json]:
        return [{"role": "user", "content": text}]

    def answer_items(self, text: str) -> list[Json]:
        return [{"role": "assistant", "content": text}]

    def result_items(self, results: Sequence[Result]) -> list[Json]:
        return [{"role": "tool", "tool_call_id": r.call.wire_id, "content": r.content} for r in results]

    def _body(self, history: list[Json], instructions: str | None) -> Json:
        system = [{"role": "system", "content": instructions}] if instructions else []
        return {
            "model": self.model,
            "messages": system + history,
            "max_completion_tokens": self.options.max_output_tokens,
            "store": False,
        }

    def _tool_fields(self, tools: Sequence[ToolSpec], choice: str) -> Json:
        fields: Json = {"tools": [*map(self._declare, tools), *self.options.server_tools]}
        if choice != "auto":
            named = {"type": "function", "function": {"name": choice}}
            fields["tool_choice"] = choice if choice in CHOICES else named
        if not self.options.parallel_calls:
            fields["parallel_tool_calls"] = False
        if takes_effort_none(self.model):
            fields["reasoning_effort"] = "none"
        return fields

    def _declare(self, tool: ToolSpec) -> Json:
        function: Json = {"name": tool.name, "description": tool.description}
        strict_schema = strict.for_openai(tool) if self.options.strict else None
        if strict_schema:
            function |= {"parameters": strict_schema, "strict": True}
        else:
            function["parameters"] = schemas.for_openai(tool.schema)
        return {"type": "function", "function": function}

    def read(self, reply: Json) -> Turn:
        choice = reply["choices"][0]
        reason = choice.get("finish_reason")
        if choice.get("error") or reason in _SERVER_FAILED:
            raise Unfinished(choice.get("error") or f"its finish_reason is {reason}")
        message = choice["message"]
        text, refusal = _text_of(message.get("content")), message.get("refusal") or ""

        cut: Stop | None = "refused" if refusal else None
        if reason not in _FINISHED:
            cut = _CUT.get(reason, "truncated")
        found = message.get("tool_calls") or []
        calls = read_calls(
            ((c.get("id"), c["function"].get("name"), c["function"].get("arguments")) for c in found), cut
        )
        usage = reply.get("usage") or {}
        return Turn(
            text,
            calls,
            stop_for(cut, text, calls),
            vendor_stop=reason,
            refusal=refusal,
            usage=Usage(
                count(usage, "prompt_tokens"),
                count(usage, "completion_tokens"),
                count(usage.get("prompt_tokens_details"), "cached_tokens"),
                count(usage.get("prompt_tokens_details"), "cache_write_tokens"),
            ),
            model=reply.get("model") or self.model,
            items=[_to_send_back(message, calls)],
            reply=reply,
        )


def _text_of(content: Any) -> str:
    """Content is text, or a list of parts, among which may be thinking."""
    if isinstance(content, list):
        return "".join(part.get("text") or "" for part in content if part.get("type") == "text")
    return content or ""


def _to_send_back(message: Json, calls: list[Call]) -> Json:
    echoed: Json = {"role": "assistant", "content": None if calls else ""}
    for key, value in message.items():
        if value or (value is not None and key not in _NEVER_EMPTY):
            echoed[key] = value
    if calls:
        echoed["tool_calls"] = []
        for item, call in zip(message["tool_calls"], calls, strict=True):
            function = item["function"] | {"arguments": readable_text(item["function"].get("arguments"))}
            echoed["tool_calls"].append(
                {"type": "function", **_without_index(item), "id": call.id, "function": function}
            )
    return echoed


def _join_calls(fragments: list[Json]) -> list[Json]:
    """Fragments join by index. Some servers give every call index 0, so a new id starts a new call too."""
    calls: list[Json] = []
    latest: dict[int | None, Json] = {}
    for fragment in fragments:
        index, name = fragment.get("index"), (fragment.get("function") or {}).get("name")
        call = latest.get(index)
        if call is None or _starts_another(call, fragment.get("id"), name):
            call = latest[index] = {"function": {"arguments": ""}}
            calls.append(call)
        given = {key: value for key, value in _without_index(fragment).items() if value is not None}
        join_fields(call["function"], given.pop("function", {}), nested=True)
        join_fields(call, given, nested=True)
    return calls


def _starts_another(call: Json, id: str | None, name: str | None) -> bool:
    if call.get("id"):
        return bool(id and id != call["id"])
    return bool(name and call["function"].get("name"))  # a server that sends no ids


def _without_index(call: Json) -> Json:
    return {key: value for key, value in call.items() if key != "index"}
