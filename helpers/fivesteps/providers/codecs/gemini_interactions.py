"""Gemini's Interactions API: the history is a flat list of steps, and a call is one of them."""

from collections import defaultdict
from collections.abc import Sequence

from fivesteps.conversation import Json, Result, Stop, Turn, Usage
from fivesteps.providers.codecs import schemas
from fivesteps.providers.codecs.base import CHOICES, Codec, ToolSpec, Unfinished
from fivesteps.providers.codecs.reading import (
    count,
    echo,
    filled,
    parse_arguments,
    parse_object,
    read_calls,
    stop_for,
)
from fivesteps.providers.vendors import STOPS_BY_ERROR_CODE


class InteractionEvents:
    def __init__(self) -> None:
        self._reply: Json = {}
        self._steps: dict[int, Json] = {}
        self._arguments: dict[int, str] = defaultdict(str)
        self._finished = False

    def add(self, event: Json) -> str:
        match event:
            case {"event_type": "interaction.created" | "interaction.completed" as kind}:
                self._reply.update(filled(event["interaction"]))
                self._finished = kind == "interaction.completed"
            case {"event_type": "step.start", "index": index, "step": step}:
                self._steps[index] = step
                return _visible(step)
            case {"index": index, "delta": {"type": "arguments_delta"} as delta}:
                self._arguments[index] += delta.get("arguments") or ""
            case {"index": index, "delta": delta}:
                _add_delta(self._steps[index], delta)
                if self._steps[index]["type"] == "model_output":
                    return str(delta.get("text", ""))
        return ""

    def reply(self) -> Json:
        if not self._finished:
            raise Unfinished
        for index, text in self._arguments.items():
            if text:
                self._steps[index]["arguments"] = parse_arguments(text)
        return self._reply | {"steps": list(self._steps.values()) or self._reply.get("steps", [])}


class Interactions(Codec):
    format = "gemini-interactions"
    vendor = "gemini"
    assembler = InteractionEvents

    def path(self, stream: bool) -> str:
        return "interactions"

    def user_items(self, text: str) -> list[Json]:
        return [{"type": "user_input", "content": [{"type": "text", "text": text}]}]

    def answer_items(self, text: str) -> list[Json]:
        return [{"type": "model_output", "content": [{"type": "text", "text": text}]}]

    def result_items(self, results: Sequence[Result]) -> list[Json]:
        steps = []
        for result in results:
            step: Json = {"type": "function_result", "call_id": result.call.wire_id, "name": result.call.name}
            step["result"] = result.content
            if not result.ok:
                step["is_error"] = True
            steps.append(step)
        return steps

    def _body(self, history: list[Json], instructions: str | None) -> Json:
        return {
            "model": self.model,
            **({"system_instruction": instructions} if instructions else {}),
            "input": history,
            "generation_config": {"max_output_tokens": self.options.max_output_tokens},
            "store": False,
        }

    def _tool_fields(self, tools: Sequence[ToolSpec], choice: str) -> Json:
        if choice == "none":  # a model that is shown tools calls one anyway, and the request then fails
            return {}
        declared = [
            {
                "type": "function",
                "name": tool.name,
                "description": tool.description,
                "parameters": schemas.portable(tool.schema),
            }
            for tool in tools
        ]
        fields: Json = {"tools": [*declared, *self.options.server_tools]}
        if choice not in CHOICES:
            named = {"allowed_tools": {"mode": "any", "tools": [choice]}}
            fields["generation_config"] = {"tool_choice": named}
        elif choice != "auto" or self.options.strict:
            mode = {"auto": "validated", "required": "any"}[choice]
            fields["generation_config"] = {"tool_choice": mode}
        return fields

    def read(self, reply: Json) -> Turn:
        status = reply["status"]
        cut: Stop | None = None if status in ("completed", "requires_action") else "truncated"
        if status in ("failed", "cancelled", "queued", "in_progress"):
            errors = reply.get("errors") or [{"message": f"its status is {status}"}]
            cut = STOPS_BY_ERROR_CODE.get(errors[0].get("code"))
            if cut is None:
                raise Unfinished(errors)
        steps = reply.get("steps") or []
        text = "".join(map(_visible, steps))
        found = [step for step in steps if step["type"] == "function_call"]
        calls = read_calls(((c.get("id"), c.get("name"), c.get("arguments")) for c in found), cut)
        usage = reply.get("usage")
        return Turn(
            text,
            calls,
            stop_for(cut, text, calls),
            vendor_stop=status,
            usage=Usage(
                count(usage, "total_input_tokens", "total_tool_use_tokens"),
                count(usage, "total_output_tokens", "total_thought_tokens"),
                count(usage, "total_cached_tokens"),
            ),
            model=reply.get("model") or self.model,
            items=echo(steps, "function_call", calls, "id", arguments=parse_object),
            reply=reply,
        )


def _visible(step: Json) -> str:
    content = step.get("content") if step["type"] == "model_output" else None
    return "".join(part.get("text") or "" for part in content or [])


def _add_delta(step: Json, delta: Json) -> None:
    match delta["type"]:
        case "text" | "image" | "audio" | "video" | "document":
            _add_content(step.setdefault("content", []), delta)
        case "thought_summary":
            _add_content(step.setdefault("summary", []), delta["content"])
        case "text_annotation_delta":
            step["content"][-1].setdefault("annotations", []).extend(delta.get("annotations") or [])
        case _:  # a signature, or the fields of a server tool's step
            step.update(delta, type=step["type"])


def _add_content(content: list[Json], piece: Json) -> None:
    if content and content[-1]["type"] == piece["type"] == "text":
        content[-1].update(piece, text=content[-1]["text"] + piece["text"])
    else:
        content.append(dict(piece))
