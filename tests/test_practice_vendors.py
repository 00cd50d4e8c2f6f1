"""The rules that only one vendor has, as people first meet them with a real key."""

import anthropic
import openai
import pytest

from fivesteps.practice import UNSCOPED_KEY, call, script, turn

QUESTION = {"role": "user", "content": "How many?"}
COUNT = {"name": "count", "input_schema": {"type": "object"}}
CHAT_TOOL = {"type": "function", "function": {"name": "count"}}


@pytest.fixture
def claude():
    """Sends a thinking turn back with its result, after any changes."""
    client = script(turn(call("count"), thinking="I must count."), "Seven.").anthropic()
    settings = {"model": "scripted", "max_tokens": 99, "system": "Be exact.", "tools": [COUNT]}
    thought, used = client.messages.create(messages=[QUESTION], **settings).to_dict()["content"]
    result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": used["id"], "content": "7"}]}

    def send(question=QUESTION, thoughts=(thought,), **changes):
        messages = [question, {"role": "assistant", "content": [*thoughts, used]}, result]
        return client.messages.create(messages=messages, **settings | changes).content[0].text

    send.thought = thought
    return send


@pytest.mark.parametrize(
    "change", [{"system": "Be brief."}, {"tools": []}, {"question": QUESTION | {"content": "How few?"}}]
)
def test_a_thought_is_tied_to_what_came_before_it(claude, change):
    with pytest.raises(anthropic.BadRequestError, match="Only add to a conversation"):
        claude(**change)


def test_another_spelling_or_a_cache_marker_is_no_change(claude):
    marker = {"cache_control": {"type": "ephemeral"}}
    question = QUESTION | {"content": [{"type": "text", "text": "How many?", **marker}]}
    system = [{"type": "text", "text": "Be exact.", **marker}]
    assert claude(question, system=system, tools=[COUNT | marker]) == "Seven."


def test_a_key_with_no_workspace_must_name_one():
    client = script("Hello.").anthropic(api_key=UNSCOPED_KEY)
    request = {"model": "scripted", "max_tokens": 9, "messages": [QUESTION]}
    with pytest.raises(anthropic.BadRequestError, match="anthropic-workspace-id"):
        client.messages.create(**request)
    assert client.messages.create(**request, workspace_id="wrkspc_1").content[0].text == "Hello."


@pytest.mark.parametrize("keyword", ["anyOf", "oneOf", "allOf"])
def test_anthropic_refuses_a_choice_at_a_schemas_root(keyword):
    tool = COUNT | {"input_schema": {"type": "object", keyword: [{"required": ["a"]}]}}
    with pytest.raises(anthropic.BadRequestError, match="at the top level"):
        script("Hi.").anthropic().messages.create(model="m", max_tokens=9, messages=[QUESTION], tools=[tool])


@pytest.mark.parametrize(
    ("model", "fields", "refusal"),
    [
        ("gpt-6-luna", {"tools": [CHAT_TOOL], "reasoning_effort": "none"}, None),
        ("gpt-6-luna", {"tools": [CHAT_TOOL]}, "use /v1/responses"),
        ("gpt-6.2-astra", {}, None),
        ("gpt-6.2-astra", {"reasoning_effort": "none"}, "does not support 'none'"),
        ("gpt-6.1-sol", {"tools": [CHAT_TOOL]}, "use /v1/responses"),
    ],
)
def test_tools_and_reasoning_do_not_mix_on_chat(model, fields, refusal):
    create = script("Hi.").openai().chat.completions.create
    if refusal:
        with pytest.raises(openai.BadRequestError, match=refusal):
            create(model=model, messages=[QUESTION], **fields)
    else:
        assert create(model=model, messages=[QUESTION], **fields).choices[0].message.content == "Hi."


def test_thinking_text_is_empty_and_ignored_but_its_signature_is_checked(claude):
    assert claude.thought["thinking"] == ""
    assert claude(thoughts=[claude.thought | {"thinking": "Something else."}]) == "Seven."
    with pytest.raises(anthropic.BadRequestError, match="cannot be modified"):
        claude(thoughts=[claude.thought | {"signature": "forged"}])


def test_a_dropped_thought_is_refused_only_when_thinking_has_a_budget(claude):
    assert claude(thoughts=[]) == "Seven."
    with pytest.raises(anthropic.BadRequestError, match="is missing"):
        claude(thoughts=[], thinking={"type": "enabled", "budget_tokens": 1024})


def interact(played, **fields):
    return played.gemini().interactions.create(**{"model": "scripted", "input": "How many?", **fields})


def test_interactions_takes_partial_results_without_a_word():
    played = script([call("count"), call("count")], lambda results: f"{len(results)} came.")
    first = interact(played)
    result = {"type": "function_result", "call_id": first.steps[-1].id, "name": "count", "result": "7"}
    assert interact(played, input=[result], previous_interaction_id=first.id).output_text == "1 came."


def test_on_interactions_none_works_only_without_tools():
    played, none = script(call("count"), "I can't count."), {"tool_choice": "none"}
    assert interact(played, generation_config=none).output_text == "I can't count."
    with pytest.raises(Exception, match="malformed_tool_call"):
        interact(played, generation_config=none, tools=[{"type": "function", "name": "count"}])


def test_openai_refuses_an_object_with_no_properties():
    client, function = script("Hi.").openai(), {"name": "count", "parameters": {"type": "object"}}
    with pytest.raises(openai.BadRequestError, match="missing properties"):
        client.responses.create(model="m", input="Hi", tools=[{"type": "function", **function}])
    with pytest.raises(openai.BadRequestError, match="missing properties"):
        client.chat.completions.create(
            model="m", messages=[QUESTION], tools=[CHAT_TOOL | {"function": function}]
        )


@pytest.mark.parametrize("stream", [False, True])
def test_on_interactions_a_malformed_call_is_a_400_with_its_code(stream):
    with pytest.raises(Exception, match="malformed_tool_call") as caught:
        interact(script(turn(call("count"), stop="malformed")), stream=stream)
    assert caught.value.status_code == 400


def test_gemini_refuses_a_deadline_under_ten_seconds():
    played = script("Hi.")
    with pytest.raises(Exception, match="deadline 9s is too short"):
        played.gemini(timeout=9_000).models.generate_content(model="m", contents="Hi")
    assert played.gemini(timeout=10_000).models.generate_content(model="m", contents="Hi").text == "Hi."
