"""OpenAI's Responses API: a turn is a list of items, and a call is one of them."""

from collections.abc import Sequence

from fivesteps.conversation import Json, Result, Stop, Turn, Usage
from fivesteps.providers.codecs import schemas, strict
from fivesteps.providers.codecs.base import CHOICES, Codec, ToolSpec, Unfinished
from fivesteps.providers.codecs.reading import count, echo, read_calls, readable_text, stop_for


class ResponseEvents:
    def __init__(self) -> None:
        self._reply: Json = {}
        self._items: list[Json] = []

    def add(self, event: Json) -> str:
        match event.get("type"):
            case "response.output_text.delta":
                return str(event["delta"])
            case "response.output_item.done":  # whole, with a reasoning item's encrypted content
                self._items.append(event["item"])
            case "response.completed" | "response.incomplete" | "response.failed":
                self._reply = event["response"]
        return ""

    def reply(self) -> Json:
        if not self._reply:
            raise Unfinished
        if len(self._items) >= len(self._reply.get("output") or []):
            return self._reply | {"output": self._items}
        return self._reply


class Responses(Codec):
    format = "openai-responses"
    vendor = "openai"
    assembler = ResponseEvents
    dispensable = {"store": None, "parallel_tool_calls": None}

    def path(self, stream: bool) -> str:
        return "/responses"

    def user_items(self, text: str) -> list[Json]:
        return [{"role": "user", "content": text}]

    def answer_items(self, text: str) -> list[Json]:
        return [{"role": "assistant", "content": text}]

    def result_items(self, results: Sequence[Result]) -> list[Json]:
        return [
            {"type": "function_call_output", "call_id": result.call.wire_id, "output": result.content}
            for result in results
        ]

    def _body(self, history: list[Json], instructions: str | None) -> Json:
        return {
            "model": self.model,
            **({"instructions": instructions} if instructions else {}),
            "input": history,
            "max_output_tokens": self.options.max_output_tokens,
            "store": False,
        }

    def _tool_fields(self, tools: Sequence[ToolSpec], choice: str) -> Json:
        fields: Json = {"tools": [*map(self._declare, tools), *self.options.server_tools]}
        if choice != "auto":
            fields["tool_choice"] = choice if choice in CHOICES else {"type": "function", "name": choice}
        if not self.options.parallel_calls:
            fields["parallel_tool_calls"] = False
        return fields

    def _declare(self, tool: ToolSpec) -> Json:
        strict_schema = strict.for_openai(tool) if self.options.strict else None
        return {
            "type": "function",
            "name": tool.name,
            "description": tool.description,
            "parameters": strict_schema or schemas.for_openai(tool.schema),
            "strict": strict_schema is not None,  # left out, it means "try strict"
        }

    def read(self, reply: Json) -> Turn:
        status = reply.get("status")
        if reply.get("error") or status in ("failed", "cancelled", "queued", "in_progress"):
            raise Unfinished(reply.get("error") or f"its status is {status}")
        items = reply["output"] or []
        parts = [part for item in items if item["type"] == "message" for part in item.get("content") or []]
        text = "".join(part.get("text") or "" for part in parts)
        refusal = "".join(part.get("refusal") or "" for part in parts)
        found = [item for item in items if item["type"] == "function_call"]

        cut: Stop | None = "refused" if refusal else None
        if status == "incomplete" or any(item.get("status") == "incomplete" for item in found):
            reason = (reply.get("incomplete_details") or {}).get("reason")
            cut = "blocked" if reason == "content_filter" else "truncated"
        calls = read_calls(((c.get("call_id"), c.get("name"), c.get("arguments")) for c in found), cut)
        usage = reply.get("usage") or {}
        return Turn(
            text,
            calls,
            stop_for(cut, text, calls),
            vendor_stop=status,
            refusal=refusal,
            usage=Usage(
                count(usage, "input_tokens"),
                count(usage, "output_tokens"),
                count(usage.get("input_tokens_details"), "cached_tokens"),
                count(usage.get("input_tokens_details"), "cache_write_tokens"),
            ),
            model=reply.get("model") or self.model,
            items=echo(items, "function_call", calls, "call_id", arguments=readable_text),
            reply=reply,
        )
