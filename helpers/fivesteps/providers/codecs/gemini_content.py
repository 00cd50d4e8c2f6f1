"""Gemini's generate_content: a turn is a list of parts, and all its results go back in one user turn."""

from collections.abc import Sequence

from fivesteps.conversation import Json, Result, Stop, Turn, Usage
from fivesteps.providers.codecs import schemas
from fivesteps.providers.codecs.base import CHOICES, Codec, ToolSpec, Unfinished
from fivesteps.providers.codecs.reading import MADE_UP, count, read_calls, stop_for

_CUT: dict[str | None, Stop | None] = {  # any other reason is one of the many filters
    None: None,
    "STOP": None,  # after calls too
    "MAX_TOKENS": "truncated",
    "CONTINUATION": "truncated",
    "MALFORMED_FUNCTION_CALL": "malformed",
    "MALFORMED_RESPONSE": "malformed",
    "MISSING_THOUGHT_SIGNATURE": "malformed",
    "TOO_MANY_TOOL_CALLS": "malformed",
    "UNEXPECTED_TOOL_CALL": "malformed",
}


class ContentChunks:
    def __init__(self) -> None:
        self._reply: Json = {}
        self._candidate: Json = {}
        self._content: Json = {"role": "model"}
        self._parts: list[Json] = []

    def add(self, chunk: Json) -> str:
        candidate = (chunk.pop("candidates", None) or [{}])[0]
        content = candidate.get("content") or {}
        self._reply.update(chunk)
        self._candidate.update(candidate)
        self._content.update(content)
        text = ""
        for part in content.get("parts") or []:
            text += _visible(part)
            _add_part(self._parts, part)
        return text

    def reply(self) -> Json:
        if "finishReason" in self._candidate:
            content = self._content | {"parts": self._parts}
            return self._reply | {"candidates": [self._candidate | {"content": content}]}
        if "blockReason" in self._reply.get("promptFeedback", {}):
            return self._reply
        raise Unfinished


class GenerateContent(Codec):
    format = "gemini"
    vendor = "gemini"
    assembler = ContentChunks

    def path(self, stream: bool) -> str:
        is_full_name = self.model.startswith(("models/", "tunedModels/", "publishers/", "projects/"))
        model = self.model if is_full_name else f"models/{self.model}"
        return f"{model}:streamGenerateContent?alt=sse" if stream else f"{model}:generateContent"

    def streamed(self, request: Json) -> Json:
        return request  # the path asks for the stream

    def user_items(self, text: str) -> list[Json]:
        return [{"role": "user", "parts": [{"text": text}]}]

    def answer_items(self, text: str) -> list[Json]:
        return [{"role": "model", "parts": [{"text": text}]}]

    def result_items(self, results: Sequence[Result]) -> list[Json]:
        parts = []
        for result in results:
            response = {"output" if result.ok else "error": result.value}  # it must be an object
            answer = {"id": result.call.wire_id, "name": result.call.name, "response": response}
            if result.call.wire_id.startswith(MADE_UP):
                del answer["id"]
            parts.append({"functionResponse": answer})
        return [{"role": "user", "parts": parts}] if parts else []

    def _body(self, history: list[Json], instructions: str | None) -> Json:
        return {  # the model's name is in the path
            **({"systemInstruction": {"parts": [{"text": instructions}]}} if instructions else {}),
            "contents": history,
            "generationConfig": {"maxOutputTokens": self.options.max_output_tokens},
        }

    def _tool_fields(self, tools: Sequence[ToolSpec], choice: str) -> Json:
        if not tools:
            return {"tools": list(self.options.server_tools)}
        declared = [  # not "parameters", which refuses $ref
            {
                "name": tool.name,
                "description": tool.description,
                "parametersJsonSchema": schemas.portable(tool.schema),
            }
            for tool in tools
        ]
        config: Json = {}
        if choice not in CHOICES:
            config["functionCallingConfig"] = {"mode": "ANY", "allowedFunctionNames": [choice]}
        elif choice != "auto" or self.options.strict:
            mode = {"auto": "VALIDATED", "required": "ANY", "none": "NONE"}[choice]
            config["functionCallingConfig"] = {"mode": mode}
        if self.options.server_tools:
            config["includeServerSideToolInvocations"] = True  # needed to mix the two kinds
        fields: Json = {"tools": [{"functionDeclarations": declared}, *self.options.server_tools]}
        return fields | ({"toolConfig": config} if config else {})

    def read(self, reply: Json) -> Turn:
        if not reply.keys() & {"candidates", "promptFeedback", "usageMetadata"}:
            raise ValueError("it has no candidates")
        candidate = (reply.get("candidates") or [{}])[0]
        blocked = (reply.get("promptFeedback") or {}).get("blockReason")
        reason = blocked or candidate.get("finishReason")
        cut = _CUT.get(reason, "blocked")
        content = candidate.get("content") or {}
        parts = content.get("parts") or []
        text = "".join(map(_visible, parts))
        found = [part["functionCall"] for part in parts if "functionCall" in part]
        calls = read_calls(((c.get("id"), c.get("name"), c.get("args", {})) for c in found), cut)
        usage = reply.get("usageMetadata")
        return Turn(
            text,
            calls,
            stop_for(cut, text, calls),
            vendor_stop=reason,
            usage=Usage(
                count(usage, "promptTokenCount", "toolUsePromptTokenCount"),
                count(usage, "candidatesTokenCount", "thoughtsTokenCount"),
                count(usage, "cachedContentTokenCount"),
            ),
            model=reply.get("modelVersion") or self.model,
            items=[{"role": "model", **content}] if parts else [],  # a turn with no parts is a 400
            reply=reply,
        )


def _visible(part: Json) -> str:
    return "" if part.get("thought") else part.get("text") or ""


def _add_part(parts: list[Json], part: Json) -> None:
    """Join pieces of text into the one part that a plain reply has, but never two signatures."""
    last = parts[-1] if parts else {}
    shared = last.keys() & part.keys()
    if "text" in shared and "thoughtSignature" not in shared and last.get("thought") == part.get("thought"):
        last.update(part, text=last["text"] + part["text"])
    elif part != {"text": ""}:
        parts.append(part)
