"""OpenAI's Chat Completions."""

from collections.abc import Iterator
from typing import Any

from ...conversation import Json
from ...providers.vendors import takes_effort_none, takes_tools_on_chat
from ..neutral import Fragment, Message, Refusal, Reply, Request, SentResult, joined, pieces, text_of
from ..rules import Rules
from ..strict import check_openai
from ..turns import ScriptedCall

PATH = r"/chat/completions"
ENDS_WITH_DONE = True
RULES = Rules(
    unanswered="An assistant message with 'tool_calls' must be followed by tool messages responding to "
    "each 'tool_call_id'. The following tool_call_ids did not have response messages: {ids}",
    unknown_result="Invalid parameter: messages with role 'tool' must be a response to a preceding "
    "message with 'tool_calls'. No call is waiting for '{ids}'.",
)
STOPS: dict[str | None, str] = {"truncated": "length", "blocked": "content_filter"}


def read(body: Json) -> Request:
    check_reasoning(body)
    for number, tool in enumerate(body.get("tools") or []):
        if tool["type"] == "function":
            check_openai(tool["function"], "parameters", f"tools[{number}].function.parameters")
    check_openai((body.get("response_format") or {}).get("json_schema", {}), "schema", "response_format")
    messages: list[Message] = []
    for index, item in enumerate(body["messages"]):
        message = read_message(item, index)
        messages[-1:] = joined([*messages[-1:], message]) if message.results else [*messages[-1:], message]
    return Request(messages, *read_choice(body), parallel=body.get("parallel_tool_calls") is not False)


def check_reasoning(body: Json) -> None:
    model, effort = body.get("model", ""), body.get("reasoning_effort")
    check_effort(model, effort, "reasoning_effort")
    will_reason = not takes_tools_on_chat(model) or (takes_effort_none(model) and effort != "none")
    if body.get("tools") and will_reason:
        raise Refusal(
            f"Function tools with reasoning_effort are not supported for {model} in /v1/chat/completions. "
            "To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
            param="reasoning_effort",
        )


def check_effort(model: str, effort: str | None, param: str) -> None:
    """The strongest models can't stop reasoning, on either OpenAI format."""
    if effort == "none" and not takes_tools_on_chat(model):
        message = f"Unsupported value: '{param}' does not support 'none' with this model."
        raise Refusal(message, param=param, code="unsupported_value")


def read_choice(body: Json) -> tuple[str, list[str] | None]:
    """Tool choice on either OpenAI format: Chat nests what Responses keeps flat."""
    choice = body.get("tool_choice") or "auto"
    if isinstance(choice, str):
        if choice not in ("auto", "required", "none"):
            message = f"Invalid value: '{choice}'. Supported values are: 'none', 'auto', and 'required'."
            raise Refusal(message, param="tool_choice", code="invalid_value")
        return choice, None
    if choice["type"] == "function":
        return "required", [choice.get("function", choice)["name"]]
    if choice["type"] == "allowed_tools":
        choice = choice.get("allowed_tools", choice)
        return choice["mode"], [tool.get("function", tool).get("name") for tool in choice["tools"]]
    return "auto", None  # a server tool, which the script plays as raw items


def read_message(item: Json, index: int = 0) -> Message:
    if item["role"] == "tool":
        content = result_text(item["content"], f"messages[{index}].content")
        return Message("results", results=[SentResult(item["tool_call_id"], content)], index=index)
    calls = [
        ScriptedCall(call["function"]["name"], call["function"]["arguments"], call["id"])
        for call in item.get("tool_calls") or []
    ]
    role = "model" if item["role"] == "assistant" else "user"
    return Message(role, text_of(item.get("content")), calls, index=index)  # type: ignore[arg-type]


def result_text(content: Any, param: str) -> str:
    if isinstance(content, str) or (isinstance(content, list) and all("type" in part for part in content)):
        return text_of(content)
    message = f"Invalid type for '{param}': expected one of a string or array of content parts."
    raise Refusal(message, param=param, code="invalid_type")


def said(body: Json) -> Message:
    return read_message(body["choices"][0]["message"])


def write(reply: Reply, request: Request) -> Json:
    turn = reply.turn
    message: Json = {"role": "assistant", "content": turn.text, "refusal": None, "annotations": []}
    if turn.stop == "refused":
        message |= {"content": None, "refusal": turn.text}
    if turn.calls:
        message["content"] = turn.text or None
        message["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in turn.calls
        ]
    # A call forced by name finishes with "stop", which trips loops that look only at the reason.
    named = request.choice == "required" and len(request.allowed or []) == 1
    finish = STOPS.get(turn.stop, "tool_calls" if turn.calls and not named else "stop")
    return {
        "id": f"chatcmpl-{reply.id}",
        "object": "chat.completion",
        "created": reply.created,
        "model": reply.model,
        "choices": [{"index": 0, "message": message, "logprobs": None, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": reply.input_tokens,
            "completion_tokens": reply.output_tokens,
            "total_tokens": reply.input_tokens + reply.output_tokens,
        },
    }


def events(body: Json, reply: Reply, request: Request) -> Iterator[Json]:
    head = {key: body[key] for key in ("id", "created", "model")} | {"object": "chat.completion.chunk"}
    message = body["choices"][0]["message"]

    def chunk(finish: str | None = None, **delta: Any) -> Json:
        return head | {"choices": [{"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish}]}

    yield chunk(role="assistant", content=None if message["content"] is None else "", refusal=None)
    for key in ("content", "refusal"):
        for piece in pieces(message[key] or ""):
            yield Fragment(chunk(**{key: piece}))
    for number, call in enumerate(message.get("tool_calls", [])):
        index = 0 if reply.turn.same_index else number
        yield chunk(tool_calls=[{"index": index, **call, "function": call["function"] | {"arguments": ""}}])
        for piece in pieces(call["function"]["arguments"]):
            yield Fragment(chunk(tool_calls=[{"index": index, "function": {"arguments": piece}}]))
    yield chunk(body["choices"][0]["finish_reason"])
    if (request.body.get("stream_options") or {}).get("include_usage"):
        yield head | {"choices": [], "usage": body["usage"]}


def error(refusal: Refusal, streaming: bool = False) -> Json:
    kind = "server_error" if refusal.status >= 500 else "invalid_request_error"
    code = refusal.code or {401: "invalid_api_key", 429: "rate_limit_exceeded"}.get(refusal.status)
    return {"error": {"message": refusal.message, "type": kind, "param": refusal.param, "code": code}}
