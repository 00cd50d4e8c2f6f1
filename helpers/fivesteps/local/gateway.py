"""The address that a kernel's clients hold. It stays the same when the server behind it stops and starts."""

import hmac
import json
import re
import secrets
import select
import socket
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from urllib.parse import urlsplit

from fivesteps.conversation import Json
from fivesteps.local import LocalModelError
from fivesteps.local.requests import fit
from fivesteps.local.responses import Responses
from fivesteps.local.translation import Translator, needs_translation
from fivesteps.local.upstream import Upstream
from fivesteps.practice import server as practice
from fivesteps.practice.endpoint import parse_body
from fivesteps.practice.formats import FORMATS
from fivesteps.practice.neutral import Refusal

TIMEOUT = 900  # seconds of silence from the model; a laptop can take minutes over a long prompt
_KEY_HEADERS = ("Authorization", "X-Api-Key", "X-Goog-Api-Key")


class Gateway(practice.Server):
    def __init__(self, upstream: Upstream) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.upstream = upstream
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.key = secrets.token_urlsafe(32)
        self.responses = Responses()
        self.translator = Translator()


@cache
def gateway_to(upstream: Upstream) -> Gateway:
    """One for each model, for as long as this process lives, so that a client never changes model."""
    gateway = Gateway(upstream)
    threading.Thread(target=gateway.serve_forever, name="local-gateway", daemon=True).start()
    return gateway


class ClientLeft(Exception):
    """Nobody waits for this reply any more."""


class Handler(practice.Handler):
    server: Gateway

    def do_GET(self) -> None:
        self.do_POST()

    def do_POST(self) -> None:
        path = urlsplit(self.path).path
        format, in_path = _route(path)
        wire = FORMATS[format or "openai-chat"]
        try:
            self.check_caller()
            data = self.read_body()
            if format:
                body = parse_body(data)
                if needs_translation(format, body, self.server.upstream):
                    self.translate(format, body, in_path)
                else:
                    self.forward(format, body)
            elif path.startswith("/v1/") and ".." not in path:  # the list of models, a count of tokens
                with self.ask(self.command, path, data) as reply:
                    self.pass_on(reply, _chunks(reply))
            else:
                raise Refusal("The local model has nothing at this path.", 404)
        except Refusal as refusal:
            self.send_json(refusal.status, wire.error(refusal))
        except LocalModelError as error:  # a 400, because a retry would only delay the advice
            self.send_json(400, wire.error(Refusal(str(error))))
        except ClientLeft:
            self.close_connection = True

    def check_caller(self) -> None:
        """Other users of this machine can reach loopback, and so can any page in a browser."""
        offered = [self.headers.get(name, "").removeprefix("Bearer ").encode() for name in _KEY_HEADERS]
        has_key = any(hmac.compare_digest(key, self.server.key.encode()) for key in offered)
        if "Origin" in self.headers or not has_key:
            self.close_connection = True
            if has_key:
                raise Refusal("The local model does not answer web pages.", 403)
            raise Refusal("The local model needs the key that start() puts in the environment.", 401)

    def translate(self, format: str, body: Json, in_path: dict[str, str]) -> None:
        with self.server.translator.sending_with(self.complete) as translator:
            sent, reply, request = translator.answer(format, body, in_path.get("model", ""), {})
        if body.get("stream") or in_path.get("stream"):
            self.send_stream(FORMATS[format], FORMATS[format].events(sent, reply, request), reply.turn)
        else:
            self.send_json(200, sent)

    def forward(self, format: str, body: Json) -> None:
        responses = self.server.responses
        with self.ask_model(format, body) as (reply, sent):
            if format != "openai-responses" or reply.status != 200:
                self.pass_on(reply, _chunks(reply))
            elif body.get("stream"):
                self.pass_on(reply, responses.events(reply, sent))
            else:
                response = json.load(reply)
                responses.finish(response, sent)
                self.send_json(200, response)

    def complete(self, body: Json) -> Json:
        """One whole Chat Completions reply, for a request that was translated."""
        with self.ask_model("openai-chat", body) as (reply, _):
            if reply.status != 200:
                detail = reply.read(500).decode("utf-8", "replace")
                raise Refusal(f"The model's server answered {reply.status}: {detail}", reply.status)
            completion: Json = json.load(reply)
            return completion

    @contextmanager
    def ask_model(self, format: str, body: Json) -> Iterator[tuple[HTTPResponse, Json]]:
        with _shape_of(format):
            if format == "openai-responses":
                body = self.server.responses.with_history(body)
            sent = fit(format, body, self.server.upstream)
        with self.ask("POST", "/v1" + FORMATS[format].PATH, json.dumps(sent).encode()) as reply:
            yield reply, sent

    @contextmanager
    def ask(self, method: str, path: str, data: bytes) -> Iterator[HTTPResponse]:
        """Sent with http.client, which cassettes don't listen to. Hanging up stops the model."""
        upstream = self.server.upstream
        for tries_left in (1, 0):  # the server may have stopped just now, and `reach` starts ours again
            url, key = upstream.reach()
            address = urlsplit(url)
            kind = HTTPSConnection if address.scheme == "https" else HTTPConnection
            headers = {"Content-Type": "application/json", "Authorization": f"Bearer {key}"}
            with closing(kind(address.netloc, timeout=TIMEOUT)) as connection:
                try:
                    connection.request(method, address.path + path, data or None, headers)
                    self.wait_for(connection.sock)
                    reply = connection.getresponse()
                except (OSError, HTTPException) as error:
                    if tries_left and upstream.kind == "built-in" and not isinstance(error, TimeoutError):
                        select.select([self.connection], [], [], 0.5)  # a dying server frees its lock last
                        continue
                    raise LocalModelError(_why_silent(upstream, error)) from error
                with reply:
                    yield reply
                return

    def wait_for(self, model: socket.socket) -> None:
        """Until the reply begins. An interrupted cell must not leave the model writing for nobody."""
        ready, _, _ = select.select([model, self.connection], [], [], TIMEOUT)
        if not ready:
            raise TimeoutError(f"no reply in {TIMEOUT} seconds")
        if model not in ready:
            raise ClientLeft

    def pass_on(self, reply: HTTPResponse, chunks: Iterable[bytes]) -> None:
        self.send_response(reply.status)
        self.send_header("Content-Type", reply.headers.get("Content-Type", "application/json"))
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        try:
            for chunk in chunks:
                self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        except (
            OSError,
            HTTPException,
            ValueError,
        ) as error:  # hang up too, so that the client sees the break
            raise ClientLeft from error
        self.wfile.write(b"0\r\n\r\n")


def _route(path: str) -> tuple[str, dict[str, str]]:
    """The format that a path belongs to, if any, and what the path itself says: Gemini's names the model."""
    for format, wire in FORMATS.items():
        if found := re.search(wire.PATH + "$", path):
            return format, found.groupdict()
    return "", {}


@contextmanager
def _shape_of(format: str) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise Refusal(f"The request does not have the shape that {format} needs: {error!r}.") from error


def _chunks(reply: HTTPResponse) -> Iterator[bytes]:
    return iter(reply.read1, b"")


def _why_silent(upstream: Upstream, error: Exception) -> str:
    if upstream.kind == "built-in":
        return f"The model's server gave no reply ({error}). `fivesteps model status` names its log."
    return f"No model server answers at {upstream.place} ({error}). Start it again, as with `ollama serve`."
