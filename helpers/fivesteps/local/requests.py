"""Fit a request to a small model on a CPU. This changes settings and tools, and never a word of a prompt."""

from fivesteps.conversation import Json
from fivesteps.local import setting
from fivesteps.local.upstream import Upstream
from fivesteps.practice.formats import anthropic, openai_chat
from fivesteps.practice.neutral import Refusal

LIMIT_FIELDS = {
    "openai-chat": "max_tokens",
    "openai-responses": "max_output_tokens",
    "anthropic": "max_tokens",
}


def most_tokens() -> int:
    """The longest answer, and the longest thought. Two cores take over a minute to write the default."""
    return setting("MAX_TOKENS", 1024)


def fit(format: str, asked: Json, upstream: Upstream) -> Json:
    body = {name: value for name, value in asked.items() if value is not None}
    if upstream.kind == "built-in" and body.get("model", upstream.model) != upstream.model:
        # llama.cpp would answer, and the reply would be recorded under the wrong name.
        raise Refusal(
            f"The local model is {upstream.model}, not {body['model']}. Use lesson.model(...).", 404
        )
    thinking = _thinking_tokens(format, body)
    _limit_output(format, body, most_tokens() + thinking)
    if upstream.kind == "ollama":
        _tell_ollama_of_thinking(format, body, thinking)
    elif upstream.kind != "other":
        _fit_to_llama_cpp(format, body, thinking, upstream)
    return body


def _thinking_tokens(format: str, body: Json) -> int:
    """How long the model may think. Low effort gets no less: a thought cut short spills into the text."""
    if format == "anthropic":
        thinking = body.get("thinking", {"type": "disabled"})
        if thinking["type"] == "disabled":
            return 0
        return min(int(thinking.get("budget_tokens") or most_tokens()), most_tokens())
    if body.get("reasoning"):
        effort = body["reasoning"].get("effort")
    else:
        effort = body.get("reasoning_effort", "none")
    if effort in ("none", "minimal"):
        return 0
    return most_tokens()


def _limit_output(format: str, body: Json, most: int) -> None:
    field = LIMIT_FIELDS[format]
    asked = body.pop("max_completion_tokens", body.get(field, most))  # Ollama knows only the older name
    if not isinstance(asked, int) or asked < 1:
        raise Refusal(f"The limit on output tokens must be a whole number above 0, not {asked!r}.")
    body[field] = min(asked, most)


def _tell_ollama_of_thinking(format: str, body: Json, thinking: int) -> None:
    """Ollama lets a model think unless told otherwise."""
    if thinking:
        return
    if format == "anthropic":
        body["thinking"] = {"type": "disabled"}
    elif format == "openai-responses":
        body["reasoning"] = {"effort": "none"}
    else:
        body["reasoning_effort"] = "none"


def _fit_to_llama_cpp(format: str, body: Json, thinking: int, upstream: Upstream) -> None:
    if upstream.has_our_template:
        _apply_one_call_only(format, body)
    call_required = _apply_tool_choice(format, body)
    for_template = {"enable_thinking": thinking > 0}
    if call_required and upstream.has_our_template:
        for_template["call_required"] = True
    body["chat_template_kwargs"] = for_template | body.get("chat_template_kwargs", {})
    if thinking and format == "anthropic":
        body["thinking"] = {"type": "enabled", "budget_tokens": thinking}
    elif thinking:
        body["thinking_budget_tokens"] = thinking
    if format == "openai-responses":
        _spell_out_responses(body)
    if body.get("response_format", {}).get("type", "text") != "text" and body.get("tools"):
        _require_results(body)


def _apply_one_call_only(format: str, body: Json) -> None:
    """llama.cpp ignores a request for one call at a time, so stop the model at the end of its first."""
    if format == "anthropic":
        field, one_only = "stop_sequences", body.get("tool_choice", {}).get("disable_parallel_tool_use")
    else:
        field, one_only = "stop", body.get("parallel_tool_calls") is False
    if one_only:
        stops = body.get(field, [])
        if isinstance(stops, str):
            stops = [stops]
        body[field] = [*stops, "</tool_call>"]


def _apply_tool_choice(format: str, body: Json) -> bool:
    """llama.cpp ignores a named tool, and under "none" it returns a call as text. So offer only what may be
    called. Returns whether a call is required.
    """
    tools = body.pop("tools", [])
    for tool in tools:
        if (tool.get("type") or "custom") != ("custom" if format == "anthropic" else "function"):
            raise Refusal(f"The local model can't use a {tool.get('type')} tool. Use live mode, or a script.")
    if format == "anthropic":
        asked = body.get("tool_choice", {"type": "auto"})
        choice, allowed = anthropic.CHOICES[asked["type"]], [asked["name"]] if "name" in asked else None
    else:
        choice, allowed = openai_chat.read_choice(body)
    body.pop("tool_choice", None)
    if allowed is not None:
        tools = [tool for tool in tools if tool.get("function", tool)["name"] in allowed]
    if choice == "required" and not tools:
        raise Refusal("tool_choice asks for a tool that is not in `tools`.", param="tool_choice")
    if tools and choice != "none":
        body["tools"] = tools
    if choice == "required":
        body["tool_choice"] = {"type": "any"} if format == "anthropic" else "required"
    return choice == "required"


def _spell_out_responses(body: Json) -> None:
    """llama.cpp turns Responses into Chat Completions, and misses some of what OpenAI allows."""
    answer = body.pop("text", {}).get("format") or {}
    if answer.get("type") == "json_schema":
        body["response_format"] = {"type": "json_schema", "json_schema": answer}
    elif answer:
        body["response_format"] = answer
    if isinstance(body["input"], list):
        items = [{"type": "message"} | item for item in body["input"]]
        body["input"] = [item for item in items if item["type"] != "reasoning" or item.get("content")]


def _require_results(body: Json) -> None:
    """Held to a schema, the model can make no call, so with no results it would make its figures up."""
    last = (body.get("messages") or body["input"])[-1]
    is_result = isinstance(last, dict) and (last.get("role") == "tool" or "output" in last)
    if not is_result:
        raise Refusal(
            "The local model can't call a tool while its answer is held to a schema. Send the tools first, "
            "and add the schema to the request that carries their results."
        )
