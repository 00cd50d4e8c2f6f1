"""Proxies, certificates, a .env from Windows, and the learner's own services."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

import aiohttp
import anthropic
import httpx
import openai
import pytest
from google import genai

from fivesteps import FORMATS, Agent, ModelError, connect
from fivesteps.course import SetupError, start
from fivesteps.course.network import unusable_settings
from fivesteps.practice import script
from learners import KEY, as_the_vendors, at_home, serving

HI = [{"role": "user", "content": "Hi"}]
UNUSABLE = [
    ("ALL_PROXY", "socks://me:hunter2@127.0.0.1:9"),
    ("https_proxy", "socks4://127.0.0.1:9"),
    ("HTTP_PROXY", "http://127.0.0.1:port"),
    ("SSL_CERT_FILE", "missing.pem"),
    ("SSL_CERT_FILE", __file__),
    ("SSL_CERT_DIR", "missing"),
    ("SSLKEYLOGFILE", "missing/keys.log"),
]


@pytest.fixture(autouse=True)
def home(tmp_path):
    with at_home(tmp_path):
        yield


def ask_everything():
    for format in FORMATS:
        assert Agent(connect(format)).ask("Hi").answer == "Hello."


@pytest.fixture
def cassette(monkeypatch):
    """The lesson "mine", recorded from vendors that are still there to be reached by mistake."""
    vendors = as_the_vendors(script("Hello."))
    Path("cassettes").mkdir()
    with monkeypatch.context() as recording:
        for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"):
            recording.setenv(name, KEY)
        recording.setenv("FIVESTEPS_RECORD_TO", "cassettes")
        lesson = start("mine", "live")
        ask_everything()
        for stream in (False, True):
            asyncio.run(ask_through_aiohttp(openai, "Hi", stream))
            asyncio.run(ask_through_aiohttp(anthropic, "Hi", stream))
        lesson.stop()
    vendors.requests.clear()
    return vendors


async def ask_through_aiohttp(sdk, text, stream=False, **options):
    request = {"model": "m", "messages": [{"role": "user", "content": text}], "stream": stream}
    async with sdk.AsyncClient(http_client=sdk.DefaultAioHttpClient(), **options) as client:
        if sdk is openai:
            reply = await client.chat.completions.create(**request)
        else:
            reply = await client.messages.create(max_tokens=9, **request)
        return str([event async for event in reply] if stream else reply)


@pytest.mark.parametrize(("name", "value"), UNUSABLE)
def test_a_broken_setting_is_hidden_from_replay_and_named_by_live_mode(name, value):
    os.environ.update({name: value, "OPENAI_API_KEY": KEY})
    assert list(unusable_settings()) == [name.upper()]
    with pytest.raises(SetupError, match=name.upper()) as caught:
        start("01_openai", "live")
    assert "hunter2" not in str(caught.value)
    lesson = start("01_openai")
    assert name not in os.environ
    lesson.stop()
    assert os.environ[name] == value


@pytest.mark.parametrize(
    "settings",
    [
        dict(UNUSABLE),
        {"ALL_PROXY": "socks5://127.0.0.1:9"},
        {"HTTP_PROXY": "127.0.0.1:9", "NO_PROXY": "[::1],fe80::/10,a:b,*.corp"},
        {"NO_PROXY": "[::1],fe80::/10,a:b"},
    ],
)
def test_every_client_replays_whatever_is_set(cassette, settings):
    os.environ.update(settings)
    start("mine")
    ask_everything()
    assert openai.OpenAI() and anthropic.Anthropic() and genai.Client() and httpx.Client()
    assert Agent(script("Hello.").connect("anthropic")).ask("Hi").answer == "Hello."
    assert cassette.requests == []


@pytest.mark.parametrize("settings", [{}, dict(UNUSABLE)])
def test_an_async_run_is_replayed_and_guarded(cassette, settings):
    vendor = os.environ["OPENAI_BASE_URL"]
    os.environ.update(settings)
    start("mine")
    for format in FORMATS:
        assert asyncio.run(Agent(connect(format)).ask_async("Hi")).answer == "Hello."
        with pytest.raises(ModelError, match="was not recorded"):
            asyncio.run(Agent(connect(format, base_url=vendor), stream=True).ask_async("Bye"))
    assert cassette.requests == []


def test_replay_starts_in_a_new_process_with_everything_broken():
    code = "from fivesteps.course import start; start('01_openai'); import openai; openai.OpenAI()"
    subprocess.run([sys.executable, "-c", code], env=os.environ | dict(UNUSABLE), check=True)


def test_a_proxy_from_the_systems_settings_is_treated_alike(monkeypatch):
    system = {"http": "http://127.0.0.1:9", "https": "socks4://127.0.0.1:9"}
    monkeypatch.setattr("urllib.request.getproxies", lambda: system)
    start("01_openai")
    assert os.environ["http_proxy"] == system["http"]  # a working one stays, for pip
    assert "https_proxy" not in os.environ and "127.0.0.1" in os.environ["no_proxy"]


@pytest.mark.parametrize("sdk", [openai, anthropic])
def test_the_sdks_aiohttp_transport_is_replayed_and_guarded(cassette, sdk):
    vendor = os.environ["OPENAI_BASE_URL"]
    start("mine")
    for stream in (False, True):
        assert "Hello." in asyncio.run(ask_through_aiohttp(sdk, "Hi", stream))
        with pytest.raises(sdk.BadRequestError, match="was not recorded"):
            asyncio.run(ask_through_aiohttp(sdk, "Bye", stream, base_url=vendor))
    assert cassette.requests == []


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("POST", "/channels/1/messages", {"json": {"text": "Hi"}}),
        ("POST", "/stock/messages", {"json": {"model": "Kettle 3000"}}),
        ("POST", "/inbox/messages", {"json": {"messages": HI}}),
        ("POST", "/crm/interactions", {"json": [1, 2]}),
        ("POST", "/mail/messages", {"data": {"to": "ana"}}),
        ("GET", "/surveys/1/responses", {}),
    ],
)
def test_replay_leaves_the_learners_own_service_alone(method, path, body):
    async def through_aiohttp():
        async with aiohttp.ClientSession(url) as session, session.request(method, path, **body) as reply:
            return await reply.json()

    lesson = start("01_openai")
    with serving(lambda body: {"mine": True}) as url:
        assert httpx.request(method, url + path, **body).json() == {"mine": True}
        assert asyncio.run(through_aiohttp()) == {"mine": True}
    assert httpx.request(method, "http://elsewhere.invalid" + path, **body).status_code == 400
    assert lesson.exchanges == []


def test_replay_leaves_an_app_in_this_process_alone():
    def wsgi(environ, start_response):
        start_response("200 OK", [])
        return [b"mine"]

    async def asgi(scope, receive, send):
        await send({"type": "http.response.start", "status": 200})
        await send({"type": "http.response.body", "body": b"mine"})

    start("01_openai")
    mock = httpx.MockTransport(lambda request: httpx.Response(200, text="mine"))
    for transport in (httpx.WSGITransport(wsgi), mock):
        assert httpx.Client(transport=transport).post("http://testserver/").text == "mine"
    for transport in (httpx.ASGITransport(asgi), mock):
        assert asyncio.run(httpx.AsyncClient(transport=transport).post("http://testserver/")).text == "mine"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "cp1250"])
def test_a_dot_env_from_windows_is_read(encoding):
    Path(".env").write_bytes(f'OPENAI_API_KEY="{KEY}"\r\n# clé\r\n'.encode(encoding))
    start("01_openai", "live")
    assert os.environ["OPENAI_API_KEY"] == KEY


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        (".env", f"OPENAI_API_KEY={KEY}\r\n".encode("utf-16"), "set the encoding to UTF-8"),
        (".env", f"OPENAI_API_KEY={KEY}\r\n".encode("utf-16-be"), "set the encoding to UTF-8"),
        (".env", f"OPENAI_API_KEY=“{KEY}”".encode("cp1252"), "curly quote"),
        (".env.txt", f"OPENAI_API_KEY={KEY}".encode(), "rename it to .env"),
    ],
)
def test_a_dot_env_that_cannot_be_used_says_how_to_save_it(name, content, advice):
    Path(name).write_bytes(content)
    with pytest.raises(SetupError, match=advice) as caught:
        start("01_openai", "live")
    assert KEY not in str(caught.value)
    assert start("01_openai").mode == "replay"
