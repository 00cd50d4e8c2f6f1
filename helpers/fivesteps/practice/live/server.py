"""The WebSocket side: one quiet server a process, on loopback, started on first use."""

import asyncio
import json
import logging
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol
from urllib.parse import urlsplit

from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed

from ...conversation import Json
from ..endpoint import parse_body
from ..neutral import Refusal
from ..server import LARGEST_BODY
from .certificate import self_signed
from .messages import POLICY, Close
from .session import NEVER, Session

HOST = "127.0.0.1"
LONGEST_REASON = 123  # bytes, in a close frame


class Host(Protocol):
    """Something that holds sessions under one URL prefix, and keeps their traffic."""

    requests: list[Json]
    replies: list[Json]

    def open_session(self, headers: Mapping[str, str]) -> Session: ...


@dataclass(frozen=True)
class Address:
    origin: str  # "https://127.0.0.1:PORT"; the SDK makes wss:// of it
    certificate: str  # as PEM


_hosts: dict[str, Host] = {}
_lock = threading.Lock()
_address: Address | None = None


def mount(prefix: str, host: Host) -> Address:
    global _address
    with _lock:
        _address = _address or _start()
        _hosts[prefix] = host
    return _address


def is_ours(url: str) -> bool:
    return _address is not None and urlsplit(url).netloc == urlsplit(_address.origin).netloc


def _start() -> Address:
    tls, certificate = self_signed(HOST)
    silent = logging.Logger(__name__, logging.CRITICAL)  # anything logged would land in a notebook's output

    async def listen() -> int:
        # No pings: a notebook's event loop answers none while a cell blocks it.
        server = await serve(
            _serve, HOST, 0, ssl=tls, logger=silent, ping_interval=None, max_size=LARGEST_BODY
        )
        return int(server.sockets[0].getsockname()[1])

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="practice-live-server", daemon=True).start()
    port = asyncio.run_coroutine_threadsafe(listen(), loop).result()
    return Address(f"https://{HOST}:{port}", certificate)


async def _serve(socket: ServerConnection) -> None:
    assert socket.request
    path = urlsplit(socket.request.path).path
    host = _hosts.get("/".join(path.split("/")[:3]))
    with suppress(ConnectionClosed):  # a client may leave whenever it likes
        if host is None or not path.endswith(".BidiGenerateContent"):
            await socket.close(POLICY, "The practice server has nothing here. Use a script's gemini_live().")
            return
        headers = {name.lower(): value for name, value in socket.request.headers.raw_items()}
        try:
            session = host.open_session(headers)
            while True:
                for message in await _next_messages(socket, session, host):
                    host.replies.append(message)
                    await socket.send(json.dumps(message).encode())
        except Close as close:
            host.replies.append({"error": {"code": close.code, "message": close.reason}})
            reason = close.reason.encode(errors="replace")[:LONGEST_REASON].decode(errors="ignore")
            await socket.close(close.code, reason)


async def _next_messages(socket: ServerConnection, session: Session, host: Host) -> Iterable[Json]:
    """What to send, once the client has said something or the session's alarm has come."""
    alarm = session.next_alarm
    try:
        async with asyncio.timeout_at(None if alarm == NEVER else alarm):
            data = await socket.recv(decode=False)
    except TimeoutError:
        return session.wake()
    try:
        message = parse_body(data)
    except Refusal as refusal:
        raise Close.of(refusal) from refusal
    host.requests.append(message)
    return session.hear(message, asyncio.get_running_loop().time())
