"""Anthropic's Messages API: a turn is a list of blocks, and all its results go back in one user message."""

from collections import defaultdict
from collections.abc import Sequence

from fivesteps.conversation import Json, Result, Stop, Turn, Usage
from fivesteps.providers.codecs import schemas, strict
from fivesteps.providers.codecs.base import Codec, ToolSpec, Unfinished
from fivesteps.providers.codecs.pieces import join_fields
from fivesteps.providers.codecs.reading import (
    count,
    echo,
    filled,
    parse_arguments,
    parse_object,
    read_calls,
    stop_for,
)

_CHOICES = {"auto": "auto", "required": "any", "none": "none"}

_CUT: dict[str | None, Stop | None] = {  # any other reason is a limit of some kind
    None: None,
    "end_turn": None,
    "tool_use": None,
    "stop_sequence": None,
    "pause_turn": "paused",
    "model_context_window_exceeded": "context_overflow",
    "refusal": "refused",
    "schema_enforcement_failed": "malformed",
}


class MessageEvents:
    def __init__(self) -> None:
        self._reply: Json = {}
        self._blocks: dict[int, Json] = {}
        self._inputs: dict[int, str] = defaultdict(str)
        self._finished = False

    def add(self, event: Json) -> str:
        match event.get("type"):
            case "content_block_delta":
                return self._add_delta(event["index"], event["delta"])
            case "content_block_start":
                self._blocks[event["index"]] = event["content_block"]
                return str(event["content_block"].get("text", ""))
            case "message_start":
                self._reply.update(event["message"])
            case "message_delta":
                usage = (self._reply.get("usage") or {}) | filled(event.get("usage") or {})
                self._reply.update(event["delta"], usage=usage)
            case "message_stop":
                self._finished = True
        return ""

    def _add_delta(self, index: int, delta: Json) -> str:
        block = self._blocks[index]
        if "partial_json" in delta:
            self._inputs[index] += delta["partial_json"]
        elif "citation" in delta:
            block["citations"] = [*(block.get("citations") or []), delta["citation"]]
        else:
            join_fields(block, {key: value for key, value in delta.items() if key != "type"})
        return str(delta.get("text", ""))

    def reply(self) -> Json:
        if not (self._finished and self._reply.get("stop_reason")):
            raise Unfinished
        for index, text in self._inputs.items():
            block = self._blocks[index]
            if text:  # a call that was cut stays text here, where the SDK would make a dict of its first part
                block["input"] = parse_arguments(text) if block["type"] == "tool_use" else parse_object(text)
        return self._reply | {"content": list(self._blocks.values())}


class Messages(Codec):
    format = "anthropic"
    vendor = "anthropic"
    assembler = MessageEvents

    def path(self, stream: bool) -> str:
        return "/v1/messages"

    def user_items(self, text: str) -> list[Json]:
        return [{"role": "user", "content": text}]

    def answer_items(self, text: str) -> list[Json]:
        return [{"role": "assistant", "content": [{"type": "text", "text": text}]}]

    def result_items(self, results: Sequence[Result]) -> list[Json]:
        blocks = []
        for result in results:
            block: Json = {
                "type": "tool_result",
                "tool_use_id": result.call.wire_id,
                "content": result.content,
            }
            if not result.ok:
                block["is_error"] = True
            blocks.append(block)
        return [{"role": "user", "content": blocks}] if blocks else []

    def carried_over(self, turns: Sequence[Turn]) -> Json:
        """Code that waits for our results lives in a container, which only some replies name."""
        for turn in reversed(turns):
            if turn.reply.get("container"):
                return {"container": turn.reply["container"]["id"]}
        return {}

    def after_a_change(self, history: tuple[Json, ...]) -> tuple[Json, ...]:
        """A thinking block is signed together with all that came before it, so now it would be refused."""
        return tuple(_without_thinking(message) for message in history)

    def _body(self, history: list[Json], instructions: str | None) -> Json:
        return {
            "model": self.model,
            **({"system": instructions} if instructions else {}),
            "messages": history,
            "max_tokens": self.options.max_output_tokens,
        }

    def _tool_fields(self, tools: Sequence[ToolSpec], choice: str) -> Json:
        fields: Json = {"tools": [*self._declare(tools), *self.options.server_tools]}
        chosen: Json = {"type": _CHOICES[choice]} if choice in _CHOICES else {"type": "tool", "name": choice}
        if not self.options.parallel_calls and choice != "none":
            chosen["disable_parallel_tool_use"] = True
        if chosen != {"type": "auto"}:
            fields["tool_choice"] = chosen
        return fields

    def _declare(self, tools: Sequence[ToolSpec]) -> list[Json]:
        declared: list[Json] = [
            {
                "name": tool.name,
                "description": tool.description,
                "input_schema": schemas.portable(tool.schema),
            }
            for tool in tools
        ]
        if self.options.strict:
            for each, strict_schema in zip(declared, strict.for_anthropic(tools), strict=True):
                if strict_schema:
                    each.update(input_schema=strict_schema, strict=True)
        return declared

    def read(self, reply: Json) -> Turn:
        reason = reply.get("stop_reason")
        cut = _CUT.get(reason, "truncated")
        blocks = reply["content"] or []
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        calls = read_calls(
            ((b.get("id"), b.get("name"), b.get("input")) for b in blocks if b["type"] == "tool_use"), cut
        )
        content = echo(blocks, "tool_use", calls, "id", input=parse_object)
        usage = reply.get("usage")
        return Turn(
            text,
            calls,
            stop_for(cut, text, calls),
            vendor_stop=reason,
            refusal=(reply.get("stop_details") or {}).get("explanation") or "",
            usage=Usage(
                count(usage, "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"),
                count(usage, "output_tokens"),
                count(usage, "cache_read_input_tokens"),
                count(usage, "cache_creation_input_tokens"),
            ),
            model=reply.get("model") or self.model,
            items=[{"role": "assistant", "content": content}] if content else [],  # an empty one is a 400
            reply=reply,
        )


def _without_thinking(message: Json) -> Json:
    if isinstance(message["content"], str):
        return message
    kept = [block for block in message["content"] if block["type"] not in ("thinking", "redacted_thinking")]
    return message | {"content": kept}
