"""Gemini's Interactions."""

import json
import time
from collections.abc import Iterator
from dataclasses import replace

from ...conversation import Json
from ..neutral import (
    Fragment,
    Message,
    Refusal,
    Reply,
    Request,
    SentResult,
    joined,
    pieces,
    signature_seal,
    text_of,
)
from ..rules import Rules
from ..turns import ScriptedCall
from . import gemini

PATH = r"/interactions"
ENDS_WITH_DONE = True
MALFORMED = Refusal(
    "The model made a malformed function call. Retry the request.", code="malformed_tool_call"
)
RULES = Rules(
    unanswered="Each function_call step needs a function_result step. None came for: {ids}.",
    unknown_result="The function_result at input[{index}] matches no function_call: {ids}.",
    dropped="Function call `{name}` is missing the thought step, with its signature, or another step "
    "that came with it. Send all steps back as they were received.",
    edited="Corrupted thought signature.",
    takes_partial_results=True,
    dropped_code="missing_thought_signature",
    call_under_none=MALFORMED,
)
CONTENT = ("text", "image", "audio", "video", "document")
FAILURES: dict[str | None, Json] = {
    "refused": {"code": "safety", "message": "The reply was stopped for safety reasons."},
    "blocked": {"code": "prohibited_content", "message": "The prompt was blocked."},
}


def read(body: Json) -> Request:
    config = body.get("generation_config") or {}
    choice = config.get("tool_choice") or "auto"
    limits: Json = {"mode": choice} if isinstance(choice, str) else choice["allowed_tools"]
    steps = body["input"]
    steps = [{"type": "text", "text": steps}] if isinstance(steps, str) else gemini.listed(steps)
    schema = None
    for wanted in gemini.listed(body.get("response_format")):
        if wanted.get("mime_type") == "application/json" or "schema" in wanted:
            schema = wanted.get("schema", {})
        elif wanted.get("type") in ("object", "array"):  # a bare JSON Schema
            schema = wanted
    return Request(
        joined(message for index, step in enumerate(steps) for message in read_step(step, index)),
        gemini.CHOICES.get(limits.get("mode", ""), "auto"),
        limits.get("tools"),
        previous=body.get("previous_interaction_id"),
        model=body.get("model", ""),
        instructions=body.get("system_instruction") or "",
        tools=body.get("tools") or [],
        schema=schema,
        settings=gemini.read_settings(config),
    )


def read_step(step: Json, index: int = 0) -> Iterator[Message]:
    match step["type"]:
        case "user_input" if isinstance(step["content"], str):
            yield Message("user", step["content"], index=index)
        case "user_input":
            for content in step["content"]:
                yield from read_step(content, index)
        case kind if kind in CONTENT:
            yield Message("user", text_of([step]), index=index)
        case "model_output":
            yield Message("model", text_of(step.get("content")), index=index)
        case "function_call":
            arguments = json.dumps(step["arguments"], ensure_ascii=False)
            yield Message("model", calls=[ScriptedCall(step["name"], arguments, step["id"])], index=index)
        case "function_result":
            result = step["result"]
            is_content = isinstance(result, list) and all(
                isinstance(block, dict) and block.get("type") in CONTENT for block in result
            )
            text = text_of(result) if result and is_content else gemini.as_text(result)
            yield Message("results", results=[SentResult(step["call_id"], text)], index=index)
        case "thought":
            seals = [signature_seal(step["signature"])] if step.get("signature") else []
            yield Message("model", seals=seals, index=index)
        case kind:
            yield Message("model", seals=[f"{kind} {step.get('id') or step.get('call_id')}"], index=index)


def said(body: Json) -> Message:
    return joined([Message("model"), *(message for step in body["steps"] for message in read_step(step))])[0]


def write(reply: Reply, request: Request) -> Json:
    turn = reply.turn
    if reply.malformed:
        raise replace(MALFORMED)
    failure = FAILURES.get(turn.stop)
    calls = () if failure else turn.calls
    steps: list[Json] = []
    if reply.signature and (calls or turn.thinking):
        summary = {"summary": [{"type": "text", "text": turn.thinking}]} if turn.thinking else {}
        steps.append({"type": "thought", "signature": reply.signature, **summary})
    steps += turn.raw.get(request.format, [])
    if turn.text:
        steps.append({"type": "model_output", "content": [{"type": "text", "text": turn.text}]})
    steps += [{"type": "function_call", "id": c.id, "name": c.name, "arguments": c.fields} for c in calls]
    status = "requires_action" if any(step["type"] == "function_call" for step in steps) else "completed"
    created = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(reply.created))
    return {
        "id": f"v1_{reply.id}",
        "object": "interaction",
        "model": reply.model,
        "status": "failed" if failure else "incomplete" if turn.stop == "truncated" else status,
        "created": created,
        "updated": created,
        "steps": steps,
        "usage": {
            "total_input_tokens": reply.input_tokens,
            "total_output_tokens": reply.output_tokens,
            "total_cached_tokens": 0,
            "total_thought_tokens": 0,
            "total_tokens": reply.input_tokens + reply.output_tokens,
        },
    } | ({"errors": [failure]} if failure else {})


def events(body: Json, reply: Reply, request: Request) -> Iterator[Json]:
    begun = {key: body[key] for key in ("id", "object", "model")} | {"status": "in_progress"}
    yield {"event_type": "interaction.created", "interaction": begun}
    yield {"event_type": "interaction.status_update", "interaction_id": body["id"], "status": "in_progress"}
    for index, step in enumerate(body["steps"]):
        start, deltas = split(step, reply, request)
        yield {"event_type": "step.start", "index": index, "step": start}
        for delta in deltas:
            yield Fragment(event_type="step.delta", index=index, delta=delta)
        yield {"event_type": "step.stop", "index": index}
    ended = {key: value for key, value in body.items() if key != "steps"}
    yield {"event_type": "interaction.completed", "interaction": ended}


def split(step: Json, reply: Reply, request: Request) -> tuple[Json, list[Json]]:
    """How a step starts, and the deltas that complete it."""
    match step["type"]:
        case "model_output":
            deltas: list[Json] = [{"type": "text", "text": p} for p in pieces(text_of(step["content"]))]
            return {"type": "model_output"}, deltas
        case "thought":
            deltas = [{"type": "thought_summary", "content": content} for content in step.get("summary", [])]
            return {"type": "thought"}, [
                *deltas,
                {"type": "thought_signature", "signature": step["signature"]},
            ]
        case "function_call":
            text = reply.argument_text(step["id"], step["arguments"])
            in_pieces = (request.body.get("generation_config") or {}).get("stream_function_call_arguments")
            deltas = [
                {"type": "arguments_delta", "arguments": p} for p in (pieces(text) if in_pieces else [text])
            ]
            return step | {"arguments": {}}, deltas
    return step, []


def error(refusal: Refusal, streaming: bool = False) -> Json:
    code = refusal.code or gemini.error(refusal)["error"]["status"].lower()
    body: Json = {"error": {"code": code, "message": refusal.message}}
    return body | {"event_type": "error"} if streaming else body
