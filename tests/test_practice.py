"""The practice server, met through the vendors' own SDKs."""

import json
import subprocess
import sys

import anthropic
import openai
import pytest
from anthropic.types import Message, RawMessageStreamEvent
from google.genai import types
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from openai.types.responses import Response, ResponseStreamEvent
from pydantic import TypeAdapter

from fivesteps import Agent, Toolbox
from fivesteps.practice import call, fail, is_script_url, raw_call, relay_url, script, turn
from practice_http import FORMATS, ask, events, follow_up, opening, post, spoken

CLUJ, IASI = call("revenue", city="Cluj", month="2026-05"), call("revenue", city="Iași", month="2026-05")
FULL = turn("Let me look.", CLUJ, IASI, thinking="Two cities.")
HI = [{"role": "user", "content": "hi"}]
every_format = pytest.mark.parametrize("format", FORMATS)


def sdk_types(format):
    if format == "gemini-interactions":
        from google.genai._gaos.types.interactions import Interaction, InteractionSSEEvent

        return Interaction, InteractionSSEEvent
    return {
        "openai-responses": (Response, ResponseStreamEvent),
        "openai-chat": (ChatCompletion, ChatCompletionChunk),
        "anthropic": (Message, RawMessageStreamEvent),
        "gemini": (types.GenerateContentResponse,) * 2,
    }[format]


@every_format
def test_replies_and_events_are_of_the_sdks_types(format):
    reply_type, event_type = map(TypeAdapter, sdk_types(format))
    stops = [turn("Well", CLUJ, stop=stop) for stop in ("truncated", "blocked", "malformed")]
    if format == "gemini-interactions":
        stops.pop()  # there a malformed call is an HTTP error
    for played in [FULL, "Hello", call("today"), turn(stop="refused"), turn(stop="empty"), *stops]:
        parsed = [reply_type.validate_json(json.dumps(ask(script(played), format)))]
        parsed += [event_type.validate_json(json.dumps(event)) for event in events(script(played), format)]
        assert len(parsed) > 1 and "Unknown" not in repr(parsed)


def test_the_sdks_stream_helpers_rebuild_the_plain_reply():
    s = script(FULL)
    with s.openai().responses.stream(model="m", input="hi") as stream:
        output = stream.get_final_response().output
    assert [item.type for item in output] == ["reasoning", "message", "function_call", "function_call"]
    with s.openai().chat.completions.stream(model="m", messages=HI) as stream:
        calls = stream.get_final_completion().choices[0].message.tool_calls
    assert [c.function.arguments for c in calls] == [CLUJ.arguments, IASI.arguments]
    with s.anthropic().messages.stream(model="m", max_tokens=9, messages=HI) as stream:
        message = stream.get_final_message()
    assert message.to_dict()["content"] == s.replies[-1]["content"]
    stream = s.gemini().interactions.create(model="m", input="hi", stream=True)
    assert list(stream)[-1].interaction.status == "requires_action"


def test_geminis_sdk_can_run_the_loop_itself_although_it_recodes_signatures():
    def revenue(city: str, month: str) -> int:
        return len(city)

    s = script([CLUJ, call("revenue", city="Bucharest", month="")], str)
    chat = s.gemini().chats.create(model="m", config={"tools": [revenue]})
    assert chat.send_message("hi").text == "[4, 9]"
    first, second = s.replies[0]["candidates"][0]["content"]["parts"]
    assert first["thoughtSignature"] != s.requests[1]["contents"][1]["parts"][0]["thoughtSignature"]
    assert "thoughtSignature" not in second


@every_format
def test_a_rerun_gets_the_same_replies_and_the_end_is_a_clear_error(format):
    s = script(FULL, lambda results: f"{results[1]['n']} lei")
    first = ask(s, format)
    second = follow_up(format, first, [{"n": 1}, {"n": 2}])
    assert spoken(format, ask(s, format, second)).text == "2 lei"
    assert ask(s, format) == first == ask(script(FULL), format) == s.replies[0]
    assert '"scripted"' in json.dumps(first) and s.requests[1] == second
    assert "asks for turn 2" in post(script(FULL), format, second).refusal
    assert len(spoken(format, ask(script(FULL, repeat=True), format, second)).calls) == 2


@every_format
def test_every_call_needs_one_result(format):
    s = script(FULL, "Done")
    first = ask(s, format)
    if format != "gemini-interactions":  # which takes partial results
        assert "_1_2" in post(s, format, follow_up(format, first, [1])).refusal
    assert "_1_1" in post(s, format, follow_up(format, first, [])).refusal
    assert "stray" in post(s, format, follow_up(format, first, [1, 2], ids=["stray", "stray"])).refusal


@pytest.mark.parametrize(("format", "key"), [("anthropic", "content"), ("gemini", "parts")])
def test_results_must_come_together(format, key):
    s = script(FULL, "Done")
    body = follow_up(format, ask(s, format), [1, 2])
    history = body.get("messages") or body["contents"]
    history.append({"role": "user", key: [history[-1][key].pop()]})
    assert "_1_2" in post(s, format, body).refusal


def test_anthropic_wants_results_before_text_and_a_token_limit():
    s = script(CLUJ, "Done")
    body = follow_up("anthropic", ask(s, "anthropic"), [1])
    body["messages"][-1]["content"].insert(0, {"type": "text", "text": "Here:"})
    assert "immediately after" in post(s, "anthropic", body).refusal
    assert post(s, "anthropic", {"messages": HI}).refusal == "max_tokens: Field required"


@pytest.mark.parametrize(
    ("format", "sealed", "key"),
    [
        ("openai-responses", lambda body: (body["input"], 1), "encrypted_content"),
        ("gemini-interactions", lambda body: (body["input"], 1), "signature"),
        ("gemini", lambda body: (body["contents"][1]["parts"][2], "thoughtSignature"), None),
    ],
)
def test_reasoning_must_come_back_untouched(format, sealed, key):
    s = script(FULL, "Done")
    body = follow_up(format, ask(s, format), [1, 2])
    holder, place = sealed(body)
    holder[place] = holder[place] | {key: "AAAA"} if key else "AAAA"
    edited = post(s, format, body).refusal
    del holder[place]
    assert edited != post(s, format, body).refusal
    assert post(script(FULL, "Done"), format, body).status == 200  # which never issued it


def test_a_paused_server_tool_must_be_echoed():
    search = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"query": "VAT"}}
    client = script(turn(raw={"anthropic": [search]}, stop="paused"), "21%").anthropic()
    with client.messages.stream(model="m", max_tokens=9, messages=HI) as stream:
        paused = stream.get_final_message()
    assert (paused.stop_reason, paused.content[0].input) == ("pause_turn", {"query": "VAT"})
    assert (
        client.messages.create(model="m", max_tokens=9, messages=[*HI, paused.to_param()]).content[0].text
        == "21%"
    )
    with pytest.raises(anthropic.BadRequestError, match="missing"):
        client.messages.create(model="m", max_tokens=9, messages=[*HI, {"role": "assistant", "content": []}])


@pytest.mark.parametrize(
    ("format", "key"),
    [("openai-responses", "previous_response_id"), ("gemini-interactions", "previous_interaction_id")],
)
def test_a_stored_reply_can_be_continued(format, key):
    s = script(FULL, str)
    first = ask(s, format, opening(format) | {"store": False})
    body = {"input": follow_up(format, first, [1, 2])["input"][-2:], key: first["id"]}
    assert "not found" in post(s, format, body).refusal
    ask(s, format)
    assert spoken(format, ask(s, format, body)).text == "[1, 2]"


def test_unusable_results_are_refused():
    s = script(CLUJ, "Done")
    body = follow_up("gemini", ask(s, "gemini"), [float("nan")])
    assert "NaN" in post(s, "gemini", body).refusal
    body["contents"][-1]["parts"][0]["functionResponse"]["response"] = "ok"
    assert "JSON object" in post(s, "gemini", body).refusal


@every_format
def test_a_misshapen_request_is_a_400(format):
    for body in ({}, [], dict.fromkeys(opening(format), 7), dict.fromkeys(opening(format), [7])):
        assert post(script("Hi"), format, body).status == 400


def choice(format, mode, name=None):
    google = {"required": "any"}.get(mode, mode)
    names = [name] if name else None
    return (
        opening(format)
        | {
            "openai-responses": {"tool_choice": {"type": "function", "name": name} if name else mode},
            "openai-chat": {
                "tool_choice": {"type": "function", "function": {"name": name}} if name else mode
            },
            "anthropic": {"tool_choice": {"type": "tool", "name": name} if name else {"type": google}},
            "gemini-interactions": {
                "generation_config": {"tool_choice": {"allowed_tools": {"mode": google, "tools": names}}}
            },
            "gemini": {
                "toolConfig": {
                    "functionCallingConfig": {"mode": google.upper(), "allowedFunctionNames": names}
                }
            },
        }[format]
    )


@every_format
def test_tool_choice_picks_a_turn_and_the_script_goes_on_from_there(format):
    s = script("Hello", CLUJ, call("today"), "Done")
    assert spoken(format, ask(s, format, choice(format, "required"))).calls[0].name == "revenue"
    named = ask(s, format, choice(format, "required", "today"))
    assert spoken(format, ask(s, format, follow_up(format, named, [1]))).text == "Done"
    assert "fits the tool choice" in post(s, format, choice(format, "required", "refund")).refusal
    assert spoken(format, ask(script(CLUJ, "Done"), format, choice(format, "none"))).text == "Done"
    assert spoken(format, ask(script(CLUJ, obedient=False), format, choice(format, "none"))).calls


def test_with_parallel_calls_off_they_come_one_a_turn():
    format, off = "openai-chat", {"parallel_tool_calls": False}
    s, body = script([CLUJ, IASI], str), opening(format) | off
    for result in (1, 2):
        body = follow_up(format, ask(s, format, body), [result], body)
    assert spoken(format, ask(s, format, body)).text == "[1, 2]"
    assert len(spoken(format, ask(script(FULL, obedient=False), format, opening(format) | off)).calls) == 2


def test_cut_and_broken_calls_look_as_each_vendor_sends_them():
    s = script(turn(CLUJ, stop="truncated"))
    assert spoken("openai-chat", ask(s, "openai-chat")).calls[0].arguments == '{"city":"Cluj","month":"202'
    with s.anthropic().messages.stream(model="m", max_tokens=9, messages=HI) as stream:
        assert stream.get_final_message().content[0].input == {"city": "Cluj"}
    assert ask(s, "anthropic")["content"][0]["input"] == {"city": "Cluj"}
    assert not spoken("gemini", ask(s, "gemini")).calls
    s = script(raw_call("revenue", "{city", id="mine"))
    assert (
        ask(s, "openai-responses")["output"][0].items() >= {"call_id": "mine", "arguments": "{city"}.items()
    )
    assert ask(s, "gemini")["candidates"][0]["finishReason"] == "MALFORMED_FUNCTION_CALL"


@every_format
def test_a_stream_can_break_off(format):
    whole, broken = (events(script(turn(CLUJ, break_off=how)), format) for how in (False, "end"))
    assert broken and whole[-1] not in broken
    assert "broke off" in str(events(script(turn(CLUJ, break_off="error")), format)[-1])
    with pytest.raises(Exception, match="IncompleteRead"):
        events(script(turn(CLUJ, break_off=True)), format)


def test_chat_calls_can_share_an_index():
    chunks = events(script(turn(CLUJ, IASI, same_index=True)), "openai-chat")
    calls = [c for chunk in chunks for c in chunk["choices"][0]["delta"].get("tool_calls", [])]
    assert {c["index"] for c in calls} == {0} and sum("id" in c for c in calls) == 2


@every_format
def test_failures_come_again_on_a_rerun(format):
    s = script(fail(429, times=2, then=fail(503, then="Hi")))
    assert [post(s, format, opening(format)).status for _ in range(8)] == [429, 429, 503, 200] * 2


def test_a_hang_meets_the_sdks_time_out():
    with pytest.raises(openai.APITimeoutError):
        script(fail("hang")).openai(timeout=0.05, max_retries=0).responses.create(model="m", input="hi")


def test_clients_take_no_key_or_proxy_from_the_environment(monkeypatch):
    elsewhere = script("Hi").base_url("anthropic").partition("/script")[0]
    monkeypatch.setenv("HTTP_PROXY", elsewhere)
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GOOGLE_API_KEY"):
        monkeypatch.setenv(name, "secret")
    s = script("Hi")
    for client in (s.openai(), s.anthropic()):
        assert "secret" not in str(client.auth_headers) and not client._client.trust_env
    google = s.gemini()._api_client
    assert google.api_key != "secret" and not google._httpx_client.trust_env


def test_only_scripts_have_script_urls():
    url = script("Hi").base_url("openai-chat")
    assert is_script_url(url + "/chat/completions")
    assert not is_script_url(relay_url(url)) and not is_script_url("http://example.invalid/script/1")
    assert "written by us" in repr(script("Hi"))


def test_importing_loads_no_sdk_and_starts_no_server():
    code = (
        "import sys, threading, fivesteps.practice as p; p.is_script_url('/script/1');"
        "print(threading.active_count(), {'openai', 'anthropic', 'google.genai'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").strip() == "1 set()"


def test_strict_schemas_follow_each_vendors_own_rules():
    def refusals(schema):
        tool = {"name": "f", "strict": True}
        tools = {
            "openai-chat": {"type": "function", "function": tool | {"parameters": schema}},
            "anthropic": tool | {"input_schema": schema},
        }
        return [post(script("Hi"), f, opening(f) | {"tools": [tools[f]]}).status == 400 for f in tools]

    good = {
        "type": "object",
        "properties": {"n": {"type": "integer"}},
        "required": ["n"],
        "additionalProperties": False,
    }
    assert refusals(good) == [False, False]
    assert refusals(good | {"required": []}) == [True, False]
    assert refusals(good | {"properties": {"n": {"type": "integer", "minimum": 1}}}) == [False, True]
    assert refusals(good | {"properties": {"n": {"type": "object"}}}) == [True, True]


@every_format
def test_a_script_connects_as_a_model(format):
    s = script(fail(503, then=FULL), lambda results: results[0]["error"])
    assert Agent(s.connect(format), Toolbox([]), stream=True).ask("hi").answer == "unknown_tool"
