"""A script as its user sees it: its address, clients aimed at it, and the traffic that it saw."""

import itertools
import ssl
import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ..conversation import Json
from ..providers import Model, connect
from . import server
from .actor import Actor
from .endpoint import Endpoint
from .formats import FORMATS
from .headers import check_headers
from .live.session import FORMAT as LIVE
from .live.session import Memory, Session
from .neutral import Refusal, Reply, Request
from .turns import Step

if TYPE_CHECKING:
    from anthropic import Anthropic
    from google import genai
    from openai import OpenAI

    from .live.server import Address

PLACEHOLDER_KEY = "practice-key"
_numbers = itertools.count(1)


def script(*turns: Step, repeat: bool = False, obedient: bool = True) -> "Script":
    """A stand-in for a model, which plays these turns in any of the five wire formats, or in a Live session.

    Args:
        turns: Each is text, a `call`, a list of calls, a `turn`, a `fail`,
            or a function from the last results to one of those.
        repeat: Play the last turn for ever.
        obedient: False ignores tool choice and the switch for parallel calls, as some servers do.
    """
    if not turns:
        raise ValueError('A script needs at least one turn, such as script("Hello").')
    return Script(Actor(turns, repeat, obedient))


def is_script_url(url: str) -> bool:
    """Whether a URL leads to a script in this process, and so to no real model."""
    if str(url).startswith("wss://"):
        from .live.server import is_ours

        return is_ours(str(url))
    return bool(server.origin) and str(url).startswith(f"{server.origin}/script/")


class Script(Endpoint):
    def __init__(self, actor: Actor) -> None:
        super().__init__()
        self.requests: list[Json] = []
        self.replies: list[Json] = []  # errors too; a stream is kept as the plain reply that it spells
        self._actor = actor
        self._lock = threading.RLock()
        self._gemini_clients: list[genai.Client] = []
        self._handles: dict[str, Memory] = {}  # of Live sessions
        self._prefix = f"/script/{next(_numbers)}"
        self._url = server.mount(self._prefix, self)

    def __repr__(self) -> str:
        count = len(self._actor.steps)
        return f"<a script of {count} turn{'s' * (count != 1)}, written by us: no model is involved>"

    def play(self, request: Request) -> Reply:
        return self._actor.play(request)

    def answer(
        self, format: str, body: Json, model: str, headers: Mapping[str, str]
    ) -> tuple[Json, Reply, Request]:
        with self._lock:
            self.requests.append(body)
            try:
                check_headers(format, headers)
                answer = super().answer(format, body, model, headers)
            except Refusal as refusal:
                self.replies.append(FORMATS[format].error(refusal))
                raise
            self.replies.append(answer[0])
            return answer

    def open_session(self, headers: Mapping[str, str]) -> Session:
        return Session(self._actor, self._handles)

    @property
    def certificate(self) -> str:
        """What a client of `base_url("gemini-live")` must trust, as PEM."""
        return self._live_address().certificate

    def _live_address(self) -> "Address":
        from .live.server import mount  # few scripts need WebSockets and a certificate

        return mount(self._prefix, self)

    def base_url(self, format: str) -> str:
        if format == LIVE:
            return self._live_address().origin + self._prefix
        if format not in (*FORMATS, "openai"):
            raise ValueError(f"Unknown format {format!r}. Choose from {', '.join([*FORMATS, LIVE])}.")
        return self._url + "/v1" * format.startswith("openai")

    def connect(self, format: str, **options: Any) -> Model:
        """This script as a model for an Agent."""
        ours: Json = {"model": "scripted", "api_key": PLACEHOLDER_KEY}
        return connect(format, base_url=self.base_url(format), **ours | options)

    def openai(self, **options: Any) -> "OpenAI":
        from openai import DefaultHttpxClient, OpenAI

        http = DefaultHttpxClient(**direct())
        return OpenAI(base_url=self.base_url("openai"), api_key=PLACEHOLDER_KEY, http_client=http, **options)

    def anthropic(self, **options: Any) -> "Anthropic":
        from anthropic import Anthropic, DefaultHttpxClient

        http = DefaultHttpxClient(**direct())
        options.setdefault("api_key", PLACEHOLDER_KEY)
        return Anthropic(base_url=self._url, http_client=http, **options)

    def gemini(self, **http_options: Any) -> "genai.Client":
        return self._gemini_client(self._url, direct(), http_options)

    def gemini_live(self, **http_options: Any) -> "genai.Client":
        """A client for `aio.live.connect`, and for nothing else."""
        trusting_us = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        trusting_us.load_verify_locations(cadata=self.certificate)
        socket_options = {"ssl": trusting_us, "proxy": None}
        return self._gemini_client(self.base_url(LIVE), direct() | socket_options, http_options)

    def _gemini_client(self, url: str, async_options: Json, http_options: Json) -> "genai.Client":
        from google import genai

        options = genai.types.HttpOptions(
            base_url=url, client_args=direct(), async_client_args=async_options, **http_options
        )
        client = genai.Client(vertexai=False, api_key=PLACEHOLDER_KEY, http_options=options)
        self._gemini_clients.append(client)  # it closes when collected, even in mid-expression
        return client


def direct() -> Json:
    """HTTP options that use no proxy, and skip the slow loading of certificates that loopback never needs."""
    return {"trust_env": False, "verify": ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}
