"""A learner's machine for tests: their own folder and settings, and servers on loopback."""

import itertools
import json
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest.mock import patch

from fivesteps.course import lesson
from fivesteps.practice import server

KEY = "a-key-of-no-known-shape-0123"
URL_NAMES = ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL")
_numbers = itertools.count()


@contextmanager
def at_home(folder):
    """No lesson is running, nobody answers a prompt, and the environment is put back afterwards."""
    lesson._running.close()
    before = Path.cwd()
    with patch.dict(os.environ), patch("getpass.getpass", return_value=""):
        del os.environ["FIVESTEPS_FORCE_MODE"]
        os.chdir(folder)
        try:
            yield
        finally:
            lesson._running.close()
            os.chdir(before)


def as_the_vendors(played):
    """Serve a script at an address that is not a script's, and make that every vendor's."""
    os.environ.update(dict.fromkeys(URL_NAMES, server.mount(f"/vendor/{next(_numbers)}", played)))
    return played


@contextmanager
def serving(answer):
    """A server whose 200s are `answer(body)`, as JSON or as the bytes given. Yields its address."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            reply = answer(self.rfile.read(int(self.headers.get("content-length", 0))))
            data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_POST

        def log_message(self, *args): ...

        def handle(self):
            try:
                super().handle()
            except ConnectionError:
                return  # a test has stopped the client

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{running.server_port}"
        finally:
            running.shutdown()


def chat_reply(text):
    message = {"role": "assistant", "content": text}
    return {"model": "m", "choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}
