"""OpenAI's Responses."""

from collections.abc import Iterator

from ...conversation import Json
from ..neutral import Fragment, Message, Refusal, Reply, Request, SentResult, joined, pieces, text_of
from ..rules import Rules
from ..strict import check_openai
from ..turns import ScriptedCall
from . import openai_chat

PATH = r"/responses"
ENDS_WITH_DONE = False
RULES = Rules(
    unanswered="No tool output found for function call {ids}.",
    unknown_result="No tool call found for function call output with call_id {ids}.",
    dropped="Item '{ids}' of type 'function_call' was provided without its required 'reasoning' item, "
    "or another item of the same response.",
    edited="The encrypted content of the item at input[{index}] could not be verified.",
    results_come_next=False,
)
INCOMPLETE: dict[str | None, str] = {"truncated": "max_output_tokens", "blocked": "content_filter"}


def read(body: Json) -> Request:
    effort = (body.get("reasoning") or {}).get("effort")
    openai_chat.check_effort(body.get("model", ""), effort, "reasoning.effort")
    for number, tool in enumerate(body.get("tools") or []):
        if tool["type"] == "function":
            if "name" not in tool:
                param = f"tools[{number}].name"
                raise Refusal(f"Missing required parameter: '{param}'.", param=param)
            check_openai(tool, "parameters", f"tools[{number}].parameters")
    check_openai((body.get("text") or {}).get("format") or {}, "schema", "text.format.schema")
    items = body["input"]
    if isinstance(items, str):
        items = [{"role": "user", "content": items}]
    for item, following in zip(items, [*items[1:], {"role": "user"}], strict=False):
        rebuilt_message = "role" in following and "id" not in following
        if item.get("type") == "reasoning" and rebuilt_message:
            raise Refusal(
                f"Item '{item['id']}' of type 'reasoning' was provided without its required following item.",
                param="input",
            )
    return Request(
        joined(read_item(item, index) for index, item in enumerate(items)),
        *openai_chat.read_choice(body),
        parallel=body.get("parallel_tool_calls") is not False,
        previous=body.get("previous_response_id"),
    )


def read_item(item: Json, index: int = 0) -> Message:
    match item.get("type", "message"):
        case "message" if item["role"] == "assistant":
            return Message("model", text_of(item["content"]), index=index)
        case "message" if item["role"] in ("user", "system", "developer"):
            return Message("user", text_of(item["content"]), index=index)
        case "message":
            raise Refusal(f"Invalid value: '{item['role']}'.", param=f"input[{index}].role")
        case "function_call":
            call = ScriptedCall(item["name"], item["arguments"], item["call_id"])
            return Message("model", calls=[call], index=index)
        case "function_call_output":
            output = openai_chat.result_text(item["output"], f"input[{index}].output")
            return Message("results", results=[SentResult(item["call_id"], output)], index=index)
        case kind:
            return Message(
                "model", seals=[f"{kind} {item.get('id')} {item.get('encrypted_content')}"], index=index
            )


def said(body: Json) -> Message:
    return joined([Message("model"), *map(read_item, body["output"])])[0]


def write(reply: Reply, request: Request) -> Json:
    turn, asked = reply.turn, request.body
    output: list[Json] = []
    if turn.thinking:
        summary = [{"type": "summary_text", "text": turn.thinking}]
        output.append(
            {
                "id": f"rs_{reply.id}",
                "type": "reasoning",
                "summary": summary,
                "encrypted_content": reply.signature,
            }
        )
    output += turn.raw.get(request.format, [])
    if turn.text:
        part: Json = {"type": "output_text", "text": turn.text, "annotations": [], "logprobs": []}
        if turn.stop == "refused":
            part = {"type": "refusal", "refusal": turn.text}
        output.append(
            {
                "id": f"msg_{reply.id}",
                "type": "message",
                "status": "completed",
                "role": "assistant",
                "content": [part],
            }
        )
    for call in turn.calls:
        item = {"id": f"fc_{call.id}", "type": "function_call", "status": "completed", "call_id": call.id}
        output.append(item | {"name": call.name, "arguments": call.arguments})
    reason = INCOMPLETE.get(turn.stop)
    if reason and (turn.text or turn.calls):
        output[-1]["status"] = "incomplete"
    return {
        "id": f"resp_{reply.id}",
        "object": "response",
        "created_at": reply.created,
        "status": "incomplete" if reason else "completed",
        "error": None,
        "incomplete_details": {"reason": reason} if reason else None,
        "model": reply.model,
        "output": output,
        "parallel_tool_calls": request.parallel,
        "previous_response_id": request.previous,
        "tool_choice": asked.get("tool_choice") or "auto",
        "tools": asked.get("tools") or [],
        "usage": {
            "input_tokens": reply.input_tokens,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": reply.output_tokens,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": reply.input_tokens + reply.output_tokens,
        },
    }


def events(body: Json, reply: Reply, request: Request) -> Iterator[Json]:
    begun: Json = body | {"status": "in_progress", "output": [], "usage": None, "incomplete_details": None}
    stream: list[Json] = [
        {"type": f"response.{kind}", "response": begun} for kind in ("created", "in_progress")
    ]
    for index, item in enumerate(body["output"]):
        stream += item_events(item, index)
    stream.append({"type": f"response.{body['status']}", "response": body})
    for number, event in enumerate(stream):
        event["sequence_number"] = number
        yield event


def item_events(item: Json, index: int) -> Iterator[Json]:
    def event(kind: str, **fields: object) -> Json:
        return {"type": f"response.{kind}", "item_id": item.get("id"), "output_index": index, **fields}

    unfinished: dict[str, Json] = {
        "function_call": {"arguments": "", "status": "in_progress"},
        "message": {"content": [], "status": "in_progress"},
        "reasoning": {"summary": [], "encrypted_content": None},
    }
    begun = item | unfinished.get(item["type"], {})
    yield {"type": "response.output_item.added", "output_index": index, "item": begun}
    if item["type"] == "function_call":
        for piece in pieces(item["arguments"]):
            yield Fragment(event("function_call_arguments.delta", delta=piece))
        yield event("function_call_arguments.done", arguments=item["arguments"])
    elif item["type"] in unfinished:
        reasoning = item["type"] == "reasoning"
        holder = "reasoning_summary_part" if reasoning else "content_part"
        for number, part in enumerate(item["summary" if reasoning else "content"]):
            kind = "reasoning_summary_text" if reasoning else part["type"]
            key = "refusal" if kind == "refusal" else "text"
            place = {"summary_index" if reasoning else "content_index": number}
            fields: Json = place | {"logprobs": []} if kind == "output_text" else place
            yield event(f"{holder}.added", part=part | {key: ""}, **place)
            for piece in pieces(part[key]):
                yield Fragment(event(f"{kind}.delta", delta=piece, **fields))
            yield event(f"{kind}.done", **{key: part[key]}, **fields)
            yield event(f"{holder}.done", part=part, **place)
    yield {"type": "response.output_item.done", "output_index": index, "item": item}


def error(refusal: Refusal, streaming: bool = False) -> Json:
    if streaming:
        return {"type": "error", "code": "server_error", "message": refusal.message, "sequence_number": 0}
    return openai_chat.error(refusal)
