"""Compatible servers, and the first errors that people meet. Every reply here is a script."""

import copy
import json
import random

import pytest

from fivesteps import FORMATS, Agent, ModelError, Toolbox, connect
from mock_server import chat, chat_call, chunk, refusal

streamed_or_not = pytest.mark.parametrize("stream", [False, True])


def stock(product: str) -> int:
    return 7


def ask(server, format="openai-chat", stream=False, **options):
    model = connect(format, **{"model": "m", "base_url": server.url, "retries": 0, **options})
    try:
        return Agent(model, Toolbox([stock]), stream=stream).ask("How many mugs?")
    except ModelError as error:
        return error.run


@streamed_or_not
@pytest.mark.parametrize(
    "refuse",
    [
        lambda names: (
            422,
            {"detail": [{"type": "extra_forbidden", "loc": ["body", each]} for each in names]},
        ),
        lambda names: refusal(f"Unrecognized request argument supplied: {names[0]}"),
        lambda names: (400, json.dumps([{"error": {"message": f'Unknown name "{names[0]}"'}}]).encode()),
    ],
)
def test_a_field_of_ours_that_a_server_refuses_is_left_out_from_then_on(serve, refuse, stream):
    def respond(request):
        unknown = [
            name for name in ("store", "max_completion_tokens", "stream_options") if name in request.body
        ]
        return refuse(unknown) if unknown else chat()

    server = serve(respond)
    run = ask(server, stream=stream)
    before = len(server.seen)
    assert (run.ask("Again").answer, len(server.seen) - before) == ("Done.", 1)
    assert server.seen[-1].body["max_tokens"] == 8192


def test_none_removes_a_field_and_the_users_own_fields_are_never_dropped(serve):
    server = serve(lambda request: refusal("Unknown field: store"))
    assert ask(server, extra={"store": True}).status == "unavailable" and len(server.seen) == 1
    ask(server, stream=True, extra={"store": None, "stream_options": None})
    assert not server.seen[-1].body.keys() & {"store", "stream_options"}


@pytest.mark.parametrize("written", ['{"product": "12" mug"}', "", "[1]", None])
@pytest.mark.parametrize("format", ["openai-chat", "openai-responses"])
def test_broken_arguments_go_back_as_an_empty_object(serve, format, written):
    item = {"name": "stock", "arguments": written}
    replies = {
        "openai-chat": chat(None, tool_calls=[{"id": "c1", "function": item}]),
        "openai-responses": {"output": [{"type": "function_call", "call_id": "c1", **item}]},
    }
    server = serve(lambda request: replies[format])
    assert ask(server, format).results[0].error == "bad_arguments"
    assert '"arguments": "{}"' in json.dumps(server.seen[1].body)


def test_empty_fields_go_back_unless_openai_refuses_them(serve):
    reply = chat_call("stock", product="mug")
    reply["choices"][0]["message"].update(reasoning_content="", refusal=None, annotations=[], reasoning=None)
    server = serve(lambda request: reply)
    ask(server)
    assert server.seen[1].body["messages"][1].keys() == {"role", "content", "tool_calls", "reasoning_content"}


@streamed_or_not
@pytest.mark.parametrize(
    ("format", "reply", "status"),
    [
        ("openai-chat", refusal("Failed to call a function.", code="tool_use_failed"), "malformed"),
        ("openai-chat", {"error": {"message": "Bad call", "code": "tool_use_failed"}}, "malformed"),
        ("gemini-interactions", refusal("Retry.", code="malformed_tool_call"), "malformed"),
        ("gemini-interactions", refusal("Too many.", code="too_many_tool_calls"), "malformed"),
        (
            "openai-responses",
            refusal("Your input exceeds the context window of this model."),
            "context_overflow",
        ),
        ("openai-chat", refusal("Try less.", type="exceed_context_size_error"), "context_overflow"),
        ("anthropic", refusal("prompt is too long: 210000 tokens > 200000 maximum"), "context_overflow"),
        (
            "gemini",
            refusal("The input token count (9) exceeds the maximum number allowed (8)."),
            "context_overflow",
        ),
    ],
)
def test_an_error_that_describes_the_turn_gets_the_turns_status(serve, format, reply, status, stream):
    server = serve(lambda request: reply)
    assert (ask(server, format, stream).status, len(server.seen)) == (
        status,
        3 if status == "malformed" else 1,
    )


RETRY_INFO = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "37s"}]
PER_DAY = [{"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier"}]}, *RETRY_INFO]


@streamed_or_not
@pytest.mark.parametrize(
    ("format", "reply", "transient", "says"),
    [
        ("openai-responses", refusal("Quota exceeded.", 429, code="insufficient_quota"), False, "no credit"),
        ("anthropic", refusal("Your credit balance is too low."), False, "no credit"),
        ("openai-chat", refusal("Pay up.", 402), False, "no credit"),
        ("openai-chat", {"error": {"message": "Pay up.", "code": 402}}, False, "no credit"),
        ("openai-chat", {"error": {"message": "No auth.", "code": 401}}, False, "key was refused"),
        (
            "openai-chat",
            refusal("Function tools are not supported for this model."),
            False,
            "openai-responses",
        ),
        ("gemini", refusal("Slow down.", 429, details=RETRY_INFO), True, "Wait 37 s"),
        ("gemini-interactions", refusal("Please retry in 37s.", 429), True, "Wait 37 s"),
        ("gemini", refusal("Quota exceeded.", 429, details=PER_DAY), True, "today"),
        ("anthropic", (*refusal("Slow down.", 429), {"retry-after": "37"}), True, "Wait 37 s"),
        ("gemini", refusal("Manually set deadline 5s is too short."), False, "at least 10 seconds"),
        ("gemini", refusal("Key AQ.Ab8RN6Kmadeup0123456789 is wrong."), False, "Key [key] is"),
        ("openai-chat", refusal("No capacity.", 498), True, "server's side"),
        (
            "openai-chat",
            {"error": {"message": "Upstream", "code": 502, "metadata": {"raw": "busy"}}},
            True,
            "busy",
        ),
        ("openai-chat", chat("Sev", "error"), True, "finish_reason is error"),
        ("openai-chat", chat("", "insufficient_system_resource"), True, "insufficient_system_resource"),
        ("anthropic", {"type": "error", "error": {"message": "Overloaded"}}, True, "Overloaded"),
        ("gemini", {"error": {"code": 503, "message": "Overloaded"}}, True, "Overloaded"),
    ],
)
def test_a_failure_gets_its_true_cause_and_the_next_step(serve, format, reply, transient, says, stream):
    error = ask(serve(lambda request: reply), format, stream).error
    assert (error.transient, says in str(error)) == (transient, True), str(error)


@pytest.mark.parametrize("format", ["gemini", "gemini-interactions"])
def test_gemini_is_never_given_a_deadline_that_it_refuses(serve, format):
    server = serve(lambda request: refusal("No."))
    ask(server, format, timeout=3)
    assert server.seen[0].headers["x-server-timeout"] == "10"


def test_interactions_is_shown_no_tools_when_none_may_be_used():
    model = connect("gemini-interactions", base_url="http://127.0.0.1")
    assert "tools" not in model.request([], list(Toolbox([stock])), choice="none")


# A streamed turn equals the plain one, whatever fields it has and wherever it is split.


class Turns:
    """One random turn in each format: as a whole reply, and as a stream."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.text = "".join(self.rng.choices(["ha", "ha", " ", "ș", "\u2028", "\n", '"', "data:"], k=8)) + "!"
        self.arguments = {"product": self.text, "sizes": [[], {}, None]}

    def unknown(self):
        values = ["", "new", 0, False, [], {}, [1, 1], {"a": {"b": "c"}}, [{"type": "note", "at": 1}] * 2]
        return {f"x_{n}": copy.deepcopy(self.rng.choice(values)) for n in range(self.rng.randrange(3))}

    def split(self, text):
        cuts = sorted(self.rng.choices(range(len(text) + 1), k=3))
        return [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]

    def openai_chat(self):
        detail, thought = {"type": "reasoning.text", "index": 0, "format": "v1"}, {"type": "thinking"}
        message = {
            "role": "assistant",
            "content": self.text,
            "reasoning_content": self.text,
            **self.unknown(),
        }
        deltas = [{key: value for key, value in message.items() if key.startswith("x_")}]
        deltas += [{"role": "assistant", "reasoning_content": piece} for piece in self.split(self.text)]
        deltas += [{"reasoning_details": [{**detail, "text": piece}]} for piece in self.split(self.text)]
        deltas += [{"reasoning_details": [{**detail, "signature": "c2ln"}], "reasoning_content": None}]
        message["reasoning_details"] = [{**detail, "text": self.text, "signature": "c2ln"}]
        if self.rng.random() < 0.5:  # content as a list of parts
            parts = [[{"type": "text", "text": piece}] for piece in [self.text, *self.split(self.text)]]
            message["content"] = [{**thought, "thinking": parts[0]}, *parts[0]]
            deltas += [{"content": [{**thought, "thinking": part}]} for part in parts[1:]]
        deltas += [{"content": piece} for piece in self.split(self.text)]
        message["tool_calls"] = []
        for index, id in enumerate("ab"):
            call, written = {"id": id, "type": "function", **self.unknown()}, json.dumps(self.arguments)
            message["tool_calls"].append({**call, "function": {"name": "stock", "arguments": written}})
            deltas += [{"tool_calls": [{"index": index, **call, "function": {"name": "stock"}}]}]
            for piece in self.split(written):
                deltas += [{"tool_calls": [{"index": index, "id": "", "function": {"arguments": piece}}]}]
        whole = {"model": "m", "choices": [{"message": message, "finish_reason": "tool_calls"}]}
        return whole, [*map(chunk, deltas), chunk({}, "tool_calls")]

    def openai_responses(self):
        call = {
            "type": "function_call",
            "call_id": "a",
            "name": "stock",
            "arguments": json.dumps(self.arguments),
        }
        items = [{"type": "message", "content": [{"text": self.text}]}, {"type": "novelty"}, call]
        whole = {"status": "completed", "output": [item | self.unknown() for item in items]}
        events = [{"type": "response.output_text.delta", "delta": piece} for piece in self.split(self.text)]
        events += [{"type": "response.output_item.done", "item": item} for item in whole["output"]]
        return whole, [*events, {"type": "response.completed", "response": {**whole, "output": []}}]

    def anthropic(self):
        blocks, events = [], [{"type": "message_start", "message": {"content": []}}]
        for index, (kind, field) in enumerate([("thinking",) * 2, ("novelty", "memo"), ("text",) * 2]):
            block = {"type": kind, **self.unknown()}
            blocks.append({**block, field: self.text})
            events.append(
                {"type": "content_block_start", "index": index, "content_block": {**block, field: ""}}
            )
            for piece in self.split(self.text):
                delta = {"type": f"{kind}_delta", field: piece}
                events.append({"type": "content_block_delta", "index": index, "delta": delta})
        call = {"type": "tool_use", "id": "a", "name": "stock", **self.unknown()}
        events.append({"type": "content_block_start", "index": 3, "content_block": {**call, "input": {}}})
        for piece in self.split(json.dumps(self.arguments)):
            events.append({"type": "content_block_delta", "index": 3, "delta": {"partial_json": piece}})
        events += [{"type": "message_delta", "delta": {"stop_reason": "tool_use"}}, {"type": "message_stop"}]
        return {"content": [*blocks, {**call, "input": self.arguments}], "stop_reason": "tool_use"}, events

    def gemini_interactions(self):
        output, part = {"type": "model_output", **self.unknown()}, {"type": "text", **self.unknown()}
        call = {"type": "function_call", "id": "a", "name": "stock", **self.unknown()}
        novelty = self.unknown()
        steps = [
            ({"type": "novelty"}, [{"type": "novelty", **novelty}]),
            (output, [{**part, "text": piece} for piece in self.split(self.text)]),
            (
                call,
                [{"type": "arguments_delta", "arguments": p} for p in self.split(json.dumps(self.arguments))],
            ),
        ]
        events = []
        for index, (step, deltas) in enumerate(steps):
            events.append({"event_type": "step.start", "index": index, "step": step})
            events += [{"event_type": "step.delta", "index": index, "delta": delta} for delta in deltas]
        whole = [{"type": "novelty", **novelty}, {**output, "content": [{**part, "text": self.text}]}]
        end = {"event_type": "interaction.completed", "interaction": {"status": "requires_action"}}
        return {"status": "requires_action", "steps": [*whole, {**call, "arguments": self.arguments}]}, [
            *events,
            end,
        ]

    def gemini(self):
        content, text = {"role": "model", **self.unknown()}, self.unknown()
        call = {"functionCall": {"name": "stock", "args": self.arguments, **self.unknown()}, **self.unknown()}
        others = [{"novelty": {"a": None}}, {**call, "thoughtSignature": "ab-_"}]
        parts = [*({"text": piece, **text} for piece in self.split(self.text)), *others]
        events = [{"candidates": [{"content": {**content, "parts": [part]}}]} for part in parts]
        candidate = {
            "content": {**content, "parts": [{"text": self.text, **text}, *others]},
            "finishReason": "STOP",
        }
        return {"candidates": [candidate]}, [*events, {"candidates": [{"finishReason": "STOP"}]}]


@pytest.mark.parametrize("format", FORMATS)
def test_a_streamed_turn_equals_the_plain_one_with_unknown_fields(serve, format):
    replies = []
    model = connect(format, model="m", base_url=serve(lambda request: replies.pop()).url)
    request = model.request(model.user_items("Hi"), [])
    for seed in range(40):
        turns, pieces = Turns(seed), []
        whole, events = getattr(turns, format.replace("-", "_"))()
        replies += [events, whole]
        plain = model.send(request)
        assert model.send(request, pieces.append) == plain, seed
        assert (plain.text, "".join(pieces), plain.calls[0].arguments) == (
            turns.text,
            turns.text,
            turns.arguments,
        )
        assert json.dumps(plain.items).count('"x_') == json.dumps(whole).count('"x_')
