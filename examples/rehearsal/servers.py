"""The service on a free loopback port: in a thread, which is quick, or in a process that can be killed."""

import json
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import uvicorn

from fivesteps import Model
from rehearsal.slack_stand_in import SlackStandIn
from shop_service.assistant import Assistant
from shop_service.books import Books
from shop_service.web import web_app

PEOPLE = {"ana": "clerk", "radu": "clerk", "mara": "manager"}  # in Slack: UANA, URADU and UMARA


@dataclass
class Site:
    """A running service, with an HTTP client for each person and one that is not signed in."""

    url: str
    books: Books
    ana: httpx.Client
    radu: httpx.Client
    mara: httpx.Client
    stranger: httpx.Client


def events_in(response: httpx.Response) -> Iterator[tuple[str, Any]]:
    """Each server-sent event's kind and data, as it arrives."""
    kind = ""
    for line in response.raise_for_status().iter_lines():
        if line.startswith("event: "):
            kind = line.removeprefix("event: ")
        elif line.startswith("data: "):
            yield kind, json.loads(line.removeprefix("data: "))


@contextmanager
def in_a_thread(
    model: Model, folder: Path | None = None, slack: SlackStandIn | None = None, priced_as: str | None = None
) -> Iterator[Site]:
    """With no folder, it starts from nothing and leaves nothing."""
    with ExitStack() as stack:
        folder = folder or Path(stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
        assistant = Assistant(model, folder, priced_as)
        stack.callback(assistant.close)
        app = web_app(assistant)
        if slack:
            from shop_service.slack import add_slack

            add_slack(app, assistant, slack.client(), slack.signing_secret)
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", timeout_graceful_shutdown=5))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        try:
            yield _site(url, folder, stack)
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def in_a_process(model_url: str, folder: Path, slack: SlackStandIn | None = None) -> Iterator[Site]:
    """The real command, on a script's `base_url("openai-chat")`. It is killed when the block ends."""
    command = [sys.executable, "-m", "shop_service", "--port=0", f"--folder={folder.absolute()}"]
    command += ["--format=openai-chat", "--model=scripted", f"--base-url={model_url}"]
    environment = dict(os.environ)
    if slack:
        command.append("--slack")
        environment |= slack.variables()
    home = Path(__file__).parents[1]
    with ExitStack() as stack:
        process = subprocess.Popen(command, cwd=home, env=environment, stdout=subprocess.PIPE, text=True)
        stack.enter_context(process)
        stack.callback(process.kill)
        for line in process.stdout or ():
            if line.startswith("Serving on "):
                yield _site(line.split()[-1], folder, stack)
                return
        raise RuntimeError(f"The service did not start. Run {' '.join(command)} in {home} to see why.")


def _site(url: str, folder: Path, stack: ExitStack) -> Site:
    def client(headers: dict[str, str]) -> httpx.Client:
        # Plain HTTP on loopback needs no proxy, and loading certificates is slow.
        made = httpx.Client(base_url=url, headers=headers, timeout=900, trust_env=False, verify=False)
        return stack.enter_context(made)

    books, clients = Books(folder / "books.db"), {"stranger": client({})}
    for name, role in PEOPLE.items():
        books.set_person(name, role, f"U{name.upper()}")
        clients[name] = client({"Authorization": f"Bearer {books.new_token(name)}"})
    return Site(url, books, **clients)
