"""The application's own clients, with made-up credentials, on loopback; and what our pools never share."""

import asyncio
import base64
import json
import multiprocessing
import os
import struct
import zlib
from unittest.mock import patch

import aiohttp
import anthropic
import openai
import pytest
from google import genai
from google.oauth2.credentials import Credentials

from fivesteps import FORMATS, Agent, ModelError, connect
from fivesteps.practice import UNSCOPED_KEY, script
from mock_server import chat, chunk
from test_providers import reply

MESSAGE_EVENTS = [
    {"type": "message_start", "message": {"content": []}},
    {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": "Hello."}},
    {"type": "message_delta", "delta": {"stop_reason": "end_turn"}},
    {"type": "message_stop"},
]


def aws_frame(event):
    """One message of Bedrock's binary event stream."""
    payload = json.dumps({"bytes": base64.b64encode(json.dumps(event).encode()).decode()}).encode()
    fields = {b":message-type": b"event", b":event-type": b"chunk", b":content-type": b"application/json"}
    headers = b"".join(bytes([len(k)]) + k + b"\7" + struct.pack(">H", len(v)) + v for k, v in fields.items())
    prelude = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    message = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + payload
    return message + struct.pack(">I", zlib.crc32(message))


def hello(format):
    def respond(request):
        whole = reply(format, "end_turn" if format == "anthropic" else None, text="Hello.", ids=())
        if request.path.endswith("response-stream"):
            kind = {"content-type": "application/vnd.amazon.eventstream"}
            return 200, b"".join(map(aws_frame, MESSAGE_EVENTS)), kind
        if not (request.body.get("stream") or "alt=sse" in request.path):
            return whole
        streams = {"anthropic": MESSAGE_EVENTS, "openai-chat": [chunk({"content": "Hello."}, "stop")]}
        return streams.get(format, [whole])

    return respond


def azure(url, is_async):
    kind = openai.AsyncAzureOpenAI if is_async else openai.AzureOpenAI
    return kind(azure_endpoint=url, api_key="made-up", api_version="2026-01-01")


def bedrock(url, is_async):
    kind = anthropic.AsyncAnthropicBedrock if is_async else anthropic.AnthropicBedrock
    return kind(base_url=url, aws_region="eu-west-1", aws_access_key="made-up", aws_secret_key="made-up")


def claude_on_vertex(url, is_async):
    kind = anthropic.AsyncAnthropicVertex if is_async else anthropic.AnthropicVertex
    return kind(base_url=url, region="eu", project_id="shop", access_token="made-up")


def gemini_on_vertex(url, is_async):
    account = {"project": "shop", "location": "eu", "credentials": Credentials("made-up")}
    return genai.Client(vertexai=True, **account, http_options={"base_url": url})


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("style", ["blocking", "async", "a blocking client in async code"])
@pytest.mark.parametrize(
    ("format", "make", "path", "header"),
    [
        ("openai-chat", azure, "/openai/deployments/m/chat/completions?api-version=", "api-key"),
        ("anthropic", bedrock, "/model/m/invoke", "authorization"),
        (
            "anthropic",
            claude_on_vertex,
            "/projects/shop/locations/eu/publishers/anthropic/models/m:",
            "authorization",
        ),
        (
            "gemini",
            gemini_on_vertex,
            "/projects/shop/locations/eu/publishers/google/models/m:",
            "authorization",
        ),
    ],
)
def test_a_cloud_client_signs_and_routes_each_request(serve, format, make, path, header, style, stream):
    server = serve(hello(format))
    model = connect(format, model="m", client=make(server.url, style == "async"), headers={"x-team": "shop"})
    agent = Agent(model, stream=stream)
    run = agent.ask("Hi") if style == "blocking" else asyncio.run(agent.ask_async("Hi"))
    [request] = server.seen
    assert run.answer == "Hello." and path in request.path
    assert "made-up" in request.headers[header] and request.headers["x-team"] == "shop"


def test_a_client_that_does_not_fit_is_named(serve):
    url = serve(hello("anthropic")).url
    with pytest.raises(TypeError, match="anthropic package, not AzureOpenAI"):
        connect("anthropic", client=azure(url, False))
    with pytest.raises(ValueError, match="Set them on the client"):
        connect("openai-chat", client=azure(url, False), timeout=5)
    with pytest.raises(ModelError, match="Use ask_async"):
        Agent(connect("openai-chat", client=azure(url, True))).ask("Hi")


@pytest.mark.parametrize("format", FORMATS)
def test_no_cookie_passes_from_one_key_to_another(serve, format):
    server = serve(lambda request: (200, reply(format, text="Hi", ids=()), {"set-cookie": "session=a"}))
    url = server.url.replace("127.0.0.1", "localhost")  # some jars ignore a bare address

    async def twice():
        for key in "ab":
            await Agent(connect(format, base_url=url, api_key=key)).ask_async("Hi")

    for key in "ab":
        Agent(connect(format, base_url=url, api_key=key)).ask("Hi")
    asyncio.run(twice())
    assert [request.headers["cookie"] for request in server.seen] == [None] * 4


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("format", ["openai-chat", "anthropic", "gemini"])
def test_a_forked_process_never_uses_its_parents_connection(serve, format, monkeypatch):
    ports = []
    monkeypatch.setattr(
        "mock_server.Handler.log_request", lambda self, *_: ports.append(self.client_address[1])
    )
    server = serve(hello(format))
    agent = Agent(connect(format, base_url=server.url))
    agent.ask("Hi")
    for ask in (agent.ask, lambda text: Agent(connect(format, base_url=server.url)).ask(text)):
        child = multiprocessing.get_context("fork").Process(target=ask, args=["Hi"])
        child.start()
        child.join(60)
    agent.ask("Hi")
    assert len(set(ports[:3])) == 3 and ports[3] == ports[0]


def test_an_own_client_that_was_used_before_a_fork_is_refused(serve, monkeypatch):
    agent = Agent(connect("openai-chat", model="m", client=azure(serve(lambda _: chat()).url, False)))
    agent.ask("Hi")
    monkeypatch.setattr(os, "getpid", lambda: 0)
    with pytest.raises(ModelError, match="in each worker"):
        agent.ask("Hi")


def test_a_key_with_no_workspace_is_explained_and_can_be_given_one(monkeypatch):
    play = script("Hello.")
    url = play.base_url("anthropic")
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1")  # which a base_url never gets
    with pytest.raises(ModelError, match="ANTHROPIC_WORKSPACE_ID"):
        Agent(connect("anthropic", base_url=url, api_key=UNSCOPED_KEY)).ask("Hi")
    assert Agent(connect("anthropic", base_url=url, api_key=UNSCOPED_KEY, workspace_id="w")).ask("Hi").answer
    monkeypatch.setenv("ANTHROPIC_BASE_URL", url)
    assert asyncio.run(Agent(connect("anthropic", api_key=UNSCOPED_KEY)).ask_async("Hi")).answer


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("format", ["openai-chat", "anthropic"])
def test_later_requests_have_the_first_ones_headers_and_the_same_retries(serve, format, is_async, stream):
    busy, refused = (503, {"error": "Busy"}, {"retry-after-ms": "1"}), (400, {"error": "No"})
    failures = []
    server = serve(lambda request: failures.pop() if failures else hello(format)(request))
    agent = Agent(connect(format, base_url=server.url, api_key="made-up"), stream=stream)

    def outcome(*replies):
        failures[:], before = replies, len(server.seen)
        try:
            run = (
                asyncio.run(agent.ask_async("Hi " * before + "!"))
                if is_async
                else agent.ask("Hi " * before + "!")
            )
        except ModelError as error:
            return error.status, len(server.seen) - before
        return run.status, len(server.seen) - before

    assert [outcome(), outcome(), outcome(busy, busy)] == [("answered", 1), ("answered", 1), ("answered", 3)]
    assert [outcome(busy, busy, busy), outcome(refused)] == [("unavailable", 3), (400, 1)]
    for request in server.seen[:2]:
        del request.headers["content-length"]
    assert dict(server.seen[0].headers) == dict(server.seen[1].headers)


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("format", ["openai-chat", "anthropic"])
def test_a_later_stream_that_is_cut_off_ends_the_run_as_the_first_does(serve, format, is_async):
    cut_off = 200, b"data: {", {"content-length": 99, "connection": "close"}
    server = serve(lambda request: cut_off)
    agent = Agent(connect(format, base_url=server.url, api_key="made-up"), stream=True)
    runs = [asyncio.run(agent.ask_async("Hi")) if is_async else agent.ask("Hi") for _ in range(2)]
    assert [run.status for run in runs] == ["unavailable", "unavailable"]
    assert len(server.seen) == 2  # a stream that has begun is never sent again


def test_a_crowds_first_request_is_sent_before_its_last_connects(serve):
    server = serve(hello("openai-chat"))
    agent = Agent(connect("openai-chat", base_url=server.url, api_key="made-up"))
    steps = []

    def noting(step, method):
        def noted(*arguments, **options):
            steps.append(step)
            return method(*arguments, **options)

        return noted

    async def crowd():
        return await asyncio.gather(*(agent.ask_async("Hi") for _ in range(150)))

    with (
        patch.object(aiohttp.TCPConnector, "connect", noting("connect", aiohttp.TCPConnector.connect)),
        patch.object(aiohttp.ClientRequest, "send", noting("send", aiohttp.ClientRequest.send)),
    ):
        assert {run.answer for run in asyncio.run(crowd())} == {"Hello."}
    assert "connect" in steps[steps.index("send") :]
