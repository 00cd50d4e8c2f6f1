"""The HTTP side: one quiet server a process, on loopback, started on first use."""

import json
import re
import select
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from typing import Any
from urllib.parse import urlsplit

from ..conversation import Json
from .endpoint import Endpoint, parse_body
from .formats import FORMATS, Format
from .neutral import Fragment, Hang, Refusal
from .turns import ScriptedTurn

LONGEST_HANG = 60  # seconds, for a client that has no time-out of its own
LARGEST_BODY = 32_000_000  # bytes, as at Anthropic

_endpoints: dict[str, Endpoint] = {}
_lock = threading.Lock()
origin = ""  # "http://127.0.0.1:PORT", once the server runs


def mount(prefix: str, endpoint: Endpoint) -> str:
    """Serve an endpoint under /KIND/NAME, unless one is there already, and return its URL."""
    global origin
    with _lock:
        if not origin:
            server = Server(("127.0.0.1", 0), Handler)
            threading.Thread(target=server.serve_forever, name="practice-server", daemon=True).start()
            origin = f"http://127.0.0.1:{server.server_address[1]}"
        _endpoints.setdefault(prefix, endpoint)
    return origin + prefix


class Server(ThreadingHTTPServer):
    request_queue_size = 128
    server_bind = TCPServer.server_bind  # HTTPServer's looks up the host's name, which can take seconds


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: Any) -> None:
        """Stay silent: anything printed would land in a notebook's output."""

    def handle(self) -> None:
        with suppress(ConnectionError):  # a client may leave whenever it likes
            super().handle()

    def do_POST(self) -> None:
        path = urlsplit(self.path).path
        endpoint = _endpoints.get("/".join(path.split("/")[:3]))
        routes = (
            (name, found) for name, wire in FORMATS.items() if (found := re.search(wire.PATH + "$", path))
        )
        format, route = next(routes, ("openai-chat", None))
        wire = FORMATS[format]
        try:
            data = self.read_body()
            if not endpoint or not route:
                raise Refusal("The practice server has nothing here. Use a script's base_url(format).", 404)
            body, in_path = parse_body(data), route.groupdict()
            headers = {name.lower(): value for name, value in self.headers.items()}
            sent, reply, request = endpoint.answer(format, body, in_path.get("model", ""), headers)
        except Refusal as refusal:
            self.send_json(refusal.status, wire.error(refusal))
        except Hang:
            select.select([self.connection], [], [], LONGEST_HANG)  # wakes when the client gives up
            self.close_connection = True
        else:
            if body.get("stream") or in_path.get("stream"):
                self.send_stream(wire, wire.events(sent, reply, request), reply.turn)
            else:
                self.send_json(200, sent)

    def read_body(self) -> bytes:
        size = int(self.headers.get("Content-Length", 0))
        if size > LARGEST_BODY:
            self.close_connection = True
            raise Refusal(f"The request is larger than {LARGEST_BODY:,} bytes.", 413)
        return self.rfile.read(size)

    def send_json(self, status: int, body: Json) -> None:
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        if status >= 400:
            self.send_header("Retry-After-Ms", "1")
            self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(data)

    def send_stream(self, wire: Format, stream: Iterable[Json], turn: ScriptedTurn) -> None:
        events = list(stream)
        if turn.break_off:
            fragments = [number for number, event in enumerate(events) if isinstance(event, Fragment)]
            events = events[: max(fragments, default=1)]
        if turn.break_off == "error":
            events.append(wire.error(Refusal("The script broke off this stream.", 500), streaming=True))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for event in events:
            if turn.delay and isinstance(event, Fragment):
                time.sleep(turn.delay)
            self.send_event(event.get("type") or event.get("event_type"), json.dumps(event))
        if turn.break_off == "drop":
            self.close_connection = True
            return
        if wire.ENDS_WITH_DONE and not turn.break_off:
            self.send_event("done" if "event_type" in events[0] else None, "[DONE]")
        self.wfile.write(b"0\r\n\r\n")

    def send_event(self, name: str | None, data: str) -> None:
        chunk = ((f"event: {name}\n" if name else "") + f"data: {data}\n\n").encode()
        self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
