"""The five adapters under faults. Every reply here is a script."""

import json
import random
import subprocess
import sys
import traceback
from types import SimpleNamespace

import pytest

from fivesteps.conversation import Result, Usage
from fivesteps.providers import FORMATS, VENDOR, ModelError, connect, default_model
from fivesteps.providers.codecs.reading import parse_arguments
from test_providers_wire import Server, server  # noqa: F401

# ruff: noqa: F811

every_format = pytest.mark.parametrize("format", FORMATS)
plain_and_streamed = pytest.mark.parametrize("on_text", [None, lambda text: None], ids=["plain", "streamed"])

SCHEMA = {
    "type": "object",
    "properties": {"city": {"type": "string"}, "parcel": {"$ref": "#/$defs/Parcel"}},
    "required": ["city"],
    "$defs": {
        "Parcel": {"type": "object", "properties": {"weight": {"type": "number", "minimum": 0, "default": 1}}}
    },
}
TOOLS = [SimpleNamespace(name="ship", description="Ship a parcel.", schema=SCHEMA)]
TEXT = "Bună\u2028ziua"  # U+2028 ends a line for Python, not for a stream
ARGUMENTS = {"city": "Iași", "parcel": None}


def offline(format, **options):
    """For building and reading only; nothing is sent."""
    return connect(format, base_url="http://127.0.0.1", **options)


def reply(format, stop=None, text=TEXT, ids=("a", "b"), arguments=ARGUMENTS):
    """A reply with some text and a call for each id, and without usage."""
    written = arguments if isinstance(arguments, str) else json.dumps(arguments)
    match format:
        case "openai-chat":
            function = {"name": "ship", "arguments": written}
            calls = [{"id": id, "type": "function", "function": function} for id in ids]
            message = {"role": "assistant", "content": text, "refusal": None, "tool_calls": calls}
            return {"choices": [{"message": message, "finish_reason": stop or "stop"}]}
        case "openai-responses":
            calls = [
                {"type": "function_call", "call_id": i, "name": "ship", "arguments": written} for i in ids
            ]
            message = {"type": "message", "phase": "commentary", "content": [{"text": text}]}
            output = [{"type": "reasoning", "encrypted_content": "x"}, message, *calls]
            return {"status": stop or "completed", "output": output}
        case "anthropic":
            calls = [{"type": "tool_use", "id": id, "name": "ship", "input": arguments} for id in ids]
            thinking = {"type": "thinking", "thinking": "Hm", "signature": "ab+/"}
            content = [thinking, {"type": "text", "text": text}, *calls]
            return {"content": content, "stop_reason": stop or "tool_use"}
        case "gemini-interactions":
            calls = [
                {"type": "function_call", "id": id, "name": "ship", "arguments": arguments} for id in ids
            ]
            output = {"type": "model_output", "content": [{"type": "text", "text": text}]}
            steps = [{"type": "thought", "signature": "ab+/"}, output, *calls]
            return {"status": stop or "requires_action", "steps": steps}
        case "gemini":
            calls = [{"functionCall": {"id": id, "name": "ship", "args": arguments}} for id in ids]
            parts = [{"text": "Hm", "thought": True}, {"text": text, "thoughtSignature": "ab+/"}, *calls]
            return {
                "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": stop or "STOP"}]
            }


def events(format, rng, written=json.dumps(ARGUMENTS), stop=None):  # noqa: B008
    """`reply(format)` as a stream, with its text and arguments split at random."""

    def split(text):
        cuts = sorted(rng.choices(range(len(text) + 1), k=3))
        return [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]

    whole = reply(format, stop, arguments=written)
    match format:
        case "openai-chat":  # every call has index 0, as on Ollama
            deltas = [{"content": piece} for piece in split(TEXT)]
            for id in "ab":
                deltas += [{"tool_calls": [{"index": 0, "id": id, "function": {"name": "ship"}}]}]
                deltas += [
                    {"tool_calls": [{"index": 0, "function": {"arguments": p}}]} for p in split(written)
                ]
            yield from ({"choices": [{"delta": delta}]} for delta in deltas)
            yield {"choices": [{"delta": {}, "finish_reason": stop or "stop"}]}
        case "openai-responses":
            yield from ({"type": "response.output_text.delta", "delta": piece} for piece in split(TEXT))
            yield from ({"type": "response.output_item.done", "item": item} for item in whole["output"])
            yield {"type": "response.completed", "response": {**whole, "output": []}}
        case "anthropic":
            yield {"type": "message_start", "message": {"content": []}}
            thinking = [{"thinking": "H"}, {"thinking": "m"}, {"signature": "ab+/"}]
            blocks = [({"type": "thinking", "thinking": ""}, thinking)]
            blocks += [({"type": "text", "text": ""}, [{"text": piece} for piece in split(TEXT)])]
            for call in whole["content"][2:]:
                blocks += [({**call, "input": {}}, [{"partial_json": piece} for piece in split(written)])]
            for index, (block, deltas) in enumerate(blocks):
                yield {"type": "content_block_start", "index": index, "content_block": block}
                yield from ({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
            yield {"type": "message_delta", "delta": {"stop_reason": whole["stop_reason"]}}
            yield {"type": "message_stop"}
        case "gemini-interactions":
            steps = [({"type": "thought"}, [{"type": "thought_signature", "signature": "ab+/"}])]
            steps += [({"type": "model_output"}, [{"type": "text", "text": piece} for piece in split(TEXT)])]
            for call in whole["steps"][2:]:
                deltas = [{"type": "arguments_delta", "arguments": piece} for piece in split(written)]
                steps += [({**call, "arguments": {}}, deltas)]
            for index, (step, deltas) in enumerate(steps):
                yield {"event_type": "step.start", "index": index, "step": step}
                yield from ({"event_type": "step.delta", "index": index, "delta": delta} for delta in deltas)
            yield {"event_type": "interaction.completed", "interaction": {"status": whole["status"]}}
        case "gemini":
            parts = [{"text": "Hm", "thought": True}, *({"text": piece} for piece in split(TEXT))]
            parts += [{"text": "", "thoughtSignature": "ab+/"}]
            parts += [{"functionCall": {"id": id, "name": "ship", "args": ARGUMENTS}} for id in "ab"]
            yield from ({"candidates": [{"content": {"role": "model", "parts": [p]}}]} for p in parts)
            yield {"candidates": [{"content": {"parts": [{"text": ""}]}, "finishReason": "STOP"}]}


def answer(server, format, on_text):
    if on_text:
        server.stream(events(format, random.Random(0)))
    else:
        server.play(reply(format))


# Requests


@every_format
@plain_and_streamed
def test_the_request_is_what_crosses_the_wire(server, format, on_text):
    answer(server, format, on_text)
    turn = server.ask(format, on_text, TOOLS, model="some-model")
    sent = {key: value for key, value in server.bodies[0].items() if not key.startswith("stream")}
    assert sent == turn.request
    assert sent.get("store") is (None if format in ("anthropic", "gemini") else False)
    assert (turn.model, turn.usage) == ("some-model", Usage())


@every_format
def test_no_tools_means_no_tool_fields(format):
    model = offline(format, strict=True, parallel_calls=False)
    request = json.dumps(model.request(model.user_items("Hello"), [], "Be brief.", "required"))
    assert "tool" not in request and "reasoning" not in request and "Be brief." in request


@every_format
def test_each_choice_makes_another_request(format):
    model = offline(format)
    assert (
        len({json.dumps(model.request([], TOOLS, None, c)) for c in ("auto", "required", "none", "ship")})
        == 4
    )
    with pytest.raises(ValueError, match="auto, required, none, ship"):
        model.request([], TOOLS, None, "any")


@every_format
def test_a_request_does_not_grow_with_its_history(format):
    model, history = offline(format), []
    request = model.request(history, [])
    history += model.user_items("Later")
    assert "Later" not in json.dumps(request)


@every_format
def test_server_tools_join_the_others(format):
    model = offline(format, server_tools=[{"type": "search"}])
    assert model.request([], [])["tools"] == model.request([], TOOLS)["tools"][1:] == [{"type": "search"}]


def test_extra_merges_at_every_depth():
    model = offline("gemini", max_output_tokens=9, extra={"generationConfig": {"seed": 1}})
    assert model.request([], [])["generationConfig"] == {"maxOutputTokens": 9, "seed": 1}


def test_parallel_calls_switch_off():
    for format in ("openai-chat", "openai-responses"):
        assert offline(format, parallel_calls=False).request([], TOOLS)["parallel_tool_calls"] is False
    model = offline("anthropic", parallel_calls=False)
    assert model.request([], TOOLS)["tool_choice"] == {"type": "auto", "disable_parallel_tool_use": True}
    assert model.request([], TOOLS, choice="none")["tool_choice"] == {"type": "none"}


def test_strict_schemas_fit_each_vendor_and_leave_the_tool_alone():
    before = json.dumps(SCHEMA)
    (openai,) = offline("openai-responses", strict=True).request([], TOOLS)["tools"]
    (anthropic,) = offline("anthropic", strict=True).request([], TOOLS)["tools"]
    assert openai["strict"] and anthropic["strict"]
    assert openai["parameters"]["required"] == ["city", "parcel"]
    parcel = openai["parameters"]["$defs"]["Parcel"]
    assert (parcel["required"], parcel["additionalProperties"]) == (["weight"], False)
    assert "minimum" not in anthropic["input_schema"]["$defs"]["Parcel"]["properties"]["weight"]
    assert offline("openai-responses").request([], TOOLS)["tools"][0]["strict"] is False
    assert json.dumps(SCHEMA) == before


@pytest.mark.parametrize(
    ("name", "effort"),
    [
        ("gpt-6-luna", "none"),
        ("gpt-5.6-luna", "none"),
        ("gpt-4o", None),
        ("gpt-oss:20b", None),
        ("qwen3", None),
    ],
)
def test_chat_turns_reasoning_off_only_where_tools_need_it(name, effort):
    assert offline("openai-chat", model=name).request([], TOOLS).get("reasoning_effort") == effort


@every_format
def test_results_go_back_the_vendors_way(format):
    model = offline(format)
    a, b = model.read(reply(format)).calls
    items = model.result_items([Result(a, '"ok"'), Result(b, '"no"', "tool_failed")])
    if format == "anthropic":
        (message,) = items
        assert [(r["tool_use_id"], r.get("is_error")) for r in message["content"]] == [
            ("a", None),
            ("b", True),
        ]
    elif format == "gemini":
        (content,) = items
        responses = [part["functionResponse"] for part in content["parts"]]
        assert [(r["id"], r["response"]) for r in responses] == [
            ("a", {"output": "ok"}),
            ("b", {"error": "no"}),
        ]
    else:
        assert [item.get("call_id") or item["tool_call_id"] for item in items] == ["a", "b"]
        assert [item.get("is_error", False) for item in items] == [False, format == "gemini-interactions"]


# Replies


@every_format
def test_a_streamed_turn_equals_the_plain_one(server, format):
    rng = random.Random(1)
    plain = offline(format).read(reply(format))
    assert (plain.stop, plain.text, plain.calls[1].arguments) == ("calls", TEXT, ARGUMENTS)
    for _ in range(10):
        server.replies.clear()
        server.stream(events(format, rng))
        pieces = []
        assert server.ask(format, pieces.append) == plain
        assert "".join(pieces) == TEXT and all(pieces)


@every_format
@pytest.mark.parametrize("ids", [(None, None), ("a", "a"), ("fivesteps_call_2", "")])
def test_every_call_gets_an_id_of_its_own(format, ids):
    model = offline(format)
    turn = model.read(reply(format, ids=ids))
    assert len({call.id for call in turn.calls if call.id}) == 2
    made_up = turn.calls[1]
    for sent in (turn.items, model.result_items([Result(made_up, "1")])):
        assert (made_up.id in json.dumps(sent)) == (format != "gemini")


@pytest.mark.parametrize(
    ("format", "reason", "stop"),
    [
        ("openai-chat", "length", "truncated"),
        ("openai-chat", "abort", "truncated"),
        ("openai-chat", "content_filter", "blocked"),
        ("openai-responses", "incomplete", "truncated"),
        ("anthropic", "max_tokens", "truncated"),
        ("anthropic", "model_context_window_exceeded", "context_overflow"),
        ("anthropic", "pause_turn", "paused"),
        ("anthropic", "refusal", "refused"),
        ("anthropic", "schema_enforcement_failed", "malformed"),
        ("gemini", "MAX_TOKENS", "truncated"),
        ("gemini", "SAFETY", "blocked"),
        ("gemini-interactions", "incomplete", "truncated"),
        ("gemini-interactions", "requires_continuation", "truncated"),
    ],
)
def test_the_stop_reason_comes_before_calls_that_look_whole(format, reason, stop):
    turn = offline(format).read(reply(format, reason))
    assert (turn.stop, turn.vendor_stop) == (stop, reason)


@plain_and_streamed
@pytest.mark.parametrize(
    ("body", "stop"),
    [
        ({"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}, "malformed"),
        ({"promptFeedback": {"blockReason": "SAFETY"}}, "blocked"),
    ],
)
def test_gemini_may_send_no_content(server, body, stop, on_text):
    server.stream([body]) if on_text else server.play(body)
    turn = server.ask("gemini", on_text)
    assert (turn.stop, turn.items) == (stop, [])


BROKEN = ['{"city": "Clu', '{"n": NaN}', '{"n": 1e999}', "[1]", '{"a":' * 50_000, '{"a": "\\ud800"}']


@pytest.mark.parametrize("format", [format for format in FORMATS if format != "gemini"])
@pytest.mark.parametrize("written", ["", *BROKEN], ids=lambda text: text[:14])
def test_broken_arguments_stay_text_and_none_are_an_empty_dict(server, format, written):
    server.stream(events(format, random.Random(2), written))
    turn = server.ask(format, lambda text: None)
    assert [call.arguments for call in turn.calls] == [written or {}] * 2
    if format == "anthropic":  # which takes only an object back
        assert turn.items[0]["content"][-1]["input"] == {}


def test_any_argument_text_is_a_dict_or_itself():
    rng = random.Random(3)
    atoms = ["{", "}", '"a"', ":", ",", "[", "]", "1", "NaN", "null", "\ud800", "\\", '{"a":']
    for _ in range(3000):
        text = "".join(rng.choices(atoms, k=rng.randint(1, 5)))
        parsed = parse_arguments(text)
        assert parsed == (json.loads(text) if isinstance(parsed, dict) else text)


def test_chat_takes_arguments_as_an_object_and_a_tool_cannot_edit_the_history():
    body = reply("openai-chat", ids=["a"])
    body["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"] = {"cities": ["Cluj"]}
    turn = offline("openai-chat").read(body)
    turn.calls[0].arguments["cities"].append("Arad")
    assert "Cluj" in json.dumps(turn.items) and "Arad" not in json.dumps(turn.items)


@every_format
@pytest.mark.parametrize(
    ("text", "stop"),
    [
        ('Sure. <tool_call>[{"name": "ship"}]</tool_call>', "call_as_text"),
        ('```json\n{"name": "ship", "arguments": {}}\n```', "call_as_text"),
        ("Some models write <tool_call> tags.", "answered"),
        ('{"name": "Ana", "city": "Cluj"}', "answered"),
        (" \n", "empty"),
    ],
)
def test_a_call_in_prose_is_named_and_never_run(format, text, stop):
    turn = offline(format).read(reply(format, text=text, ids=()))
    assert (turn.stop, turn.calls) == (stop, [])


# Errors


def failure(server, format, *args, **options):
    with pytest.raises(ModelError) as caught:
        server.ask(format, *args, **options)
    return caught.value


@every_format
def test_a_stream_that_breaks_anywhere_is_no_turn(server, format):
    whole = list(events(format, random.Random(4)))
    error = {"type": "error", "event_type": "error", "error": {"code": 503, "message": "Overloaded"}}
    for end in range(len(whole)):
        server.replies.clear()
        server.stream(whole[:end], missing_bytes=end % 2)  # the connection closes cleanly, or drops
        assert failure(server, format, lambda text: None).transient
    server.replies.clear()
    server.stream([*whole[:-1], {"error": error["error"]} if format == "gemini" else error, whole[-1]])
    caught = failure(server, format, lambda text: None)
    assert caught.transient and "Overloaded" in str(caught)


@every_format
def test_what_on_text_raises_is_the_callers_own(server, format):
    server.stream(events(format, random.Random(5)))
    with pytest.raises(KeyError):
        server.ask(format, lambda text: {}[text])


@every_format
@plain_and_streamed
def test_retries_are_the_same_on_every_vendor(server, format, on_text, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    model = connect(format, base_url=server.url)
    request = model.request(model.user_items("Hello"), [])
    server.play({"error": {"message": "Busy"}}, 503)
    with pytest.raises(ModelError, match="HTTP 503: Busy") as caught:
        model.send(request, on_text)
    assert caught.value.transient and len(server.bodies) == 3

    server.replies.clear()
    server.play({"error": {"message": "Slow down"}}, 429)
    answer(server, format, on_text)
    assert model.send(request, on_text).stop == "calls"


@every_format
def test_a_silent_or_absent_server_is_transient(server, format):
    caught = failure(server, format, timeout=0.05)
    assert caught.transient and "timed out" in str(caught)
    with Server() as gone:
        gone.shutdown()
    caught = failure(gone, format)
    assert caught.transient and "base_url" in str(caught)


@every_format
@plain_and_streamed
def test_a_plain_text_400_is_kept_whole_and_not_retried(server, format, on_text):
    said = "This request wasn't recorded.\n" + "  - 'București' differs\n" * 300 + "Go local."
    server.play(said, 400, "text/plain; charset=utf-8")
    caught = failure(server, format, on_text, retries=2)
    assert said in str(caught) and not caught.transient and len(server.bodies) == 1


@every_format
@pytest.mark.parametrize("body", ["<html>Welcome</html>", "[]", '{"hello": 1}'])
def test_another_kind_of_server_is_named_as_the_cause(server, format, body):
    server.play(body)
    assert "speaks this format" in str(failure(server, format))


@every_format
def test_no_traceback_prints_the_key(server, format):
    key = "hunter2-" + "s3cr3t"
    server.play({"error": {"message": f"Bad key {key}, or {key[:6]}*******{key[-4:]}."}}, 401)
    printed = "".join(traceback.format_exception(failure(server, format, api_key=key)))
    assert "Bad key" in printed and key[:6] not in printed and key[-4:] not in printed
    assert key in server.headers[0]


# Settings

SECRETS = """OPENAI_API_KEY OPENAI_ADMIN_KEY OPENAI_ORG_ID OPENAI_PROJECT_ID ANTHROPIC_API_KEY
ANTHROPIC_AUTH_TOKEN ANTHROPIC_PROFILE GOOGLE_API_KEY GEMINI_API_KEY GOOGLE_GENAI_API_KEY
GOOGLE_GENAI_ACCESS_TOKEN GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_LOCATION""".split()  # noqa: SIM905


@every_format
@plain_and_streamed
def test_a_base_url_gets_nothing_from_the_environment(server, format, on_text, monkeypatch):
    for name in SECRETS:
        monkeypatch.setenv(name, "leaked")
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS", "GOOGLE_GENAI_DEFAULT_HEADERS"):
        monkeypatch.setenv(name, "X-Gateway: leaked\nauthorization: Bearer leaked\n x-api-key : leaked")
    for name in ("GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GENAI_USE_ENTERPRISE"):
        monkeypatch.setenv(name, "true")
    answer(server, format, on_text)
    server.ask(format, on_text)
    assert "leaked" not in server.headers[0] and "no-key-given" in server.headers[0]


@every_format
def test_without_a_base_url_the_sdks_variables_apply(server, format, monkeypatch, tmp_path):
    for name in (*SECRETS, "GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GENAI_USE_ENTERPRISE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("ANTHROPIC_CONFIG_DIR", str(tmp_path))
    for name in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"):
        monkeypatch.setenv(name, server.url)
    vendor = VENDOR[format].upper()
    with pytest.raises(ModelError, match=f"Set {vendor}_API_KEY"):
        connect(format)

    monkeypatch.setenv(f"{vendor}_API_KEY", "from-the-environment")
    monkeypatch.setenv(f"FIVESTEPS_{vendor}_MODEL", "chosen")
    server.play(reply(format))
    assert server.ask(format, base_url=None).model == default_model(VENDOR[format]) == "chosen"
    assert "from-the-environment" in server.headers[0]


def test_bad_settings_are_named():
    with pytest.raises(ValueError, match=", ".join(FORMATS)):
        connect("openai")
    with pytest.raises(ValueError, match="http://"):
        connect("anthropic", base_url="localhost:11434")
    with pytest.raises(ValueError, match="timeout"):
        offline("gemini", timeout=0)


def test_only_the_sdk_in_use_is_loaded():
    code = """import sys; from fivesteps.providers import connect
loaded = lambda: sorted({"openai", "anthropic", "google.genai"} & sys.modules.keys())
print(loaded()); connect("openai-chat", base_url="http://127.0.0.1"); print(loaded())"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["[]", "['openai']"]
