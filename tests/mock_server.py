"""A loopback server whose replies a test works out from each request."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = SimpleNamespace(path=self.path, headers=self.headers, body=body)
        self.server.seen.append(request)
        reply = self.server.respond(request)
        status, reply, headers = (*reply, {})[:3] if isinstance(reply, tuple) else (200, reply, {})
        kind, data = "application/json", reply
        if isinstance(reply, list):
            kind, data = (
                "text/event-stream",
                "".join(f"data: {json.dumps(each)}\n\n" for each in reply).encode(),
            )
        elif isinstance(reply, dict):
            data = json.dumps(reply).encode()
        self.send_response(status)
        for name, value in {"content-type": kind, "content-length": len(data), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, *_):
        """A client that hangs up is part of some tests."""


@pytest.fixture
def serve():
    """serve(respond), where respond(request) gives JSON, a list of events, or (status, body[, headers])."""
    servers = []

    def start(respond):
        server = Server(("127.0.0.1", 0), Handler)
        server.respond, server.seen, server.url = respond, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.socket.close()


def chat(content="Done.", finish=None, **message):
    finish = finish or ("tool_calls" if "tool_calls" in message else "stop")
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}
    return {"model": "m", "choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 2}}


def chat_call(name, id="c1", **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return chat(None, tool_calls=[{"id": id, "type": "function", "function": function}])


def chunk(delta, finish=None):
    return {"model": "m", "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def refusal(message, status=400, **more):
    return status, {"error": {"message": message, **more}}
