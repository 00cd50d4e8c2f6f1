"""Real vendor traffic, played to the real SDKs, is read as its recording says."""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from fivesteps.providers import ModelError, connect
from wire import exchanges, needs_wire


class Server(ThreadingHTTPServer):
    """Plays `replies` in order, the last one for ever, and keeps what it was sent."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies, self.bodies, self.headers = [], [], []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.002,), daemon=True).start()

    def play(self, body, status=200, content_type="application/json", missing_bytes=0):
        data = body if isinstance(body, str) else json.dumps(body)
        self.replies.append((status, content_type, data.encode(), missing_bytes))

    def stream(self, events, **options):
        named = ((e.get("type") or e.get("event_type"), json.dumps(e, ensure_ascii=False)) for e in events)
        text = "".join((f"event: {name}\n" if name else "") + f"data: {data}\n\n" for name, data in named)
        self.play(text, content_type="text/event-stream", **options)

    def ask(self, format, on_text=None, tools=(), **options):
        model = connect(format, **{"base_url": self.url, "retries": 0, **options})
        return model.send(model.request(model.user_items("Hello"), tools), on_text)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.bodies.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        self.server.headers.append(str(self.headers) + self.path)
        replies = self.server.replies
        if not replies:  # a server that hangs
            self.server.closing.wait()
            return
        status, content_type, data, missing_bytes = replies.pop(0) if len(replies) > 1 else replies[0]
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(data) + missing_bytes))
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass


@pytest.fixture
def server():
    with Server() as server:
        yield server
        server.closing.set()
        server.shutdown()


def is_stream(exchange):
    return exchange["response"]["status"] == 200 and not isinstance(exchange["response"]["body"], dict)


def play(server, exchange):
    response = exchange["response"]
    if is_stream(exchange) and isinstance(response["body"], list):  # the SDK always asks for events
        server.stream(response["body"])
    else:
        server.play(response["body"], response["status"], response["content_type"])


def has_whole_calls(exchange):
    """Broken arguments don't go back as they came: test_servers.py covers them."""
    calls = exchange.get("expect", {}).get("calls")
    return calls and not any("raw_arguments" in call for call in calls)


def uncounted(turn):
    """Input and output tokens that the vendor reports apart, and Usage includes."""
    usage = turn.reply.get("usage") or turn.reply.get("usageMetadata") or {}
    inputs = (
        "cache_read_input_tokens cache_creation_input_tokens toolUsePromptTokenCount total_tool_use_tokens"
    )
    outputs = "thoughtsTokenCount total_thought_tokens"
    return [sum(usage.get(name) or 0 for name in names.split()) for names in (inputs, outputs)]


@needs_wire
@pytest.mark.parametrize("exchange", exchanges(lambda exchange: "expect" in exchange))
def test_a_reply_is_read_as_expected(server, exchange):
    play(server, exchange)
    pieces, expect = [], exchange["expect"]
    turn = server.ask(exchange["api"], pieces.append if is_stream(exchange) else None)

    assert (turn.text, turn.vendor_stop) == (expect["text"], expect["stop"])
    assert "".join(pieces) == (turn.text if is_stream(exchange) else "")
    assert len({call.id for call in turn.calls}) == len(expect["calls"])
    for call, expected in zip(turn.calls, expect["calls"], strict=True):
        assert (call.id, call.name) == (expected["id"] or call.id, expected["name"])
        assert call.arguments == expected.get("raw_arguments", expected["arguments"])
    more_input, more_output = uncounted(turn)
    assert turn.usage.input_tokens == (expect["input_tokens"] or 0) + more_input
    assert turn.usage.output_tokens == (expect["output_tokens"] or 0) + more_output
    if expect["stop"] in ("length", "max_tokens", "MAX_TOKENS", "incomplete"):
        assert turn.stop == "truncated"
    elif expect["calls"] or expect["text"]:
        assert turn.stop == ("calls" if expect["calls"] else "answered")
    else:
        tagged = {"refusal": "refused", "blocked": "blocked"}
        assert turn.stop == next((tagged[tag] for tag in exchange["tags"] if tag in tagged), "empty")


@needs_wire
@pytest.mark.parametrize("exchange", exchanges(has_whole_calls))
def test_a_turn_with_calls_goes_back_untouched(server, exchange):
    play(server, exchange)
    on_text = (lambda text: None) if is_stream(exchange) else None
    model = connect(exchange["api"], base_url=server.url)
    turn = model.send(model.request(model.user_items("Hello"), []), on_text)
    model.send(model.request(turn.items, []), on_text)

    body, reply = server.bodies[1], turn.reply if on_text else exchange["response"]["body"]
    match exchange["api"]:
        case "openai-responses":
            assert body["input"] == reply["output"]
        case "openai-chat":
            assert body["messages"][0]["tool_calls"] == reply["choices"][0]["message"]["tool_calls"]
        case "anthropic":
            assert body["messages"] == [{"role": "assistant", "content": reply["content"]}]
        case "gemini-interactions":
            assert body["input"] == reply["steps"]
        case "gemini":
            assert body["contents"] == [reply["candidates"][0]["content"]]


def signatures(value):
    if isinstance(value, list):
        return set().union(*map(signatures, value))
    if not isinstance(value, dict):
        return set()
    own = {base64.urlsafe_b64decode(value[key] + "==") for key in ("thoughtSignature",) if value.get(key)}
    return own | ({value.get("signature")} - {None, ""}) | signatures(list(value.values()))


def events_of(exchange):
    body = exchange["response"]["body"]
    if isinstance(body, list):
        return body
    return [json.loads(line[5:]) for line in body.split("\n") if line.startswith("data: {")]


@needs_wire
@pytest.mark.parametrize("exchange", exchanges(lambda e: is_stream(e) and signatures(events_of(e))))
def test_a_stream_keeps_every_signature(server, exchange):
    play(server, exchange)
    assert signatures(server.ask(exchange["api"], lambda text: None).items) == signatures(events_of(exchange))


@needs_wire
@pytest.mark.parametrize("exchange", exchanges(is_stream))
def test_a_stream_without_its_end_is_no_turn(server, exchange):
    events = events_of(exchange)
    ends = ('"finish_reason": "', '"finishReason"', '"message_stop"', '"interaction.completed"')
    last = next((n for n, e in enumerate(events) if any(end in json.dumps(e) for end in ends)), -1)
    server.stream(events[:last])
    with pytest.raises(ModelError, match="broke off") as caught:
        server.ask(exchange["api"], lambda text: None)
    assert caught.value.transient


@needs_wire
@pytest.mark.parametrize("on_text", [None, print])
@pytest.mark.parametrize("exchange", exchanges(lambda exchange: exchange["response"]["status"] != 200))
def test_an_error_keeps_the_vendors_message(server, exchange, on_text):
    play(server, exchange)
    with pytest.raises(ModelError) as caught:
        server.ask(exchange["api"], on_text)

    status, said = exchange["response"]["status"], exchange["response"]["body"]["error"]["message"]
    assert (caught.value.status, caught.value.transient) == (status, status == 429)
    assert said.partition("provided: ")[0].strip() in str(caught.value)
    assert "invalid-key" not in str(caught.value)
    assert ("_API_KEY" in str(caught.value)) == (status == 401 or "API key" in said)
