"""Slack's side, on loopback: it signs events and clicks, and takes the calls that the bot makes.

It is our reading of Slack's documents. It was never compared with Slack itself.
"""

import hmac
import itertools
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import parse_qsl, urlencode

import httpx

if TYPE_CHECKING:
    from slack_sdk.web.async_client import AsyncWebClient

Json = dict[str, Any]


class SlackStandIn:
    def __init__(self) -> None:
        self.token, self.signing_secret = f"xoxb-{secrets.token_hex(8)}", secrets.token_hex(16)
        self.calls: list[Json] = []  # what the bot has sent, each with its "method"
        self._changed = threading.Condition()
        self._clock = itertools.count(1)
        self._http = httpx.Client(trust_env=False, verify=False, timeout=60)
        self._server = ThreadingTCPServer(("127.0.0.1", 0), _handler_for(self))
        self.api_url = f"http://127.0.0.1:{self._server.server_address[1]}/api/"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()
        self._http.close()

    def client(self) -> "AsyncWebClient":
        from slack_sdk.web.async_client import AsyncWebClient

        return AsyncWebClient(self.token, base_url=self.api_url)

    def variables(self) -> dict[str, str]:
        return {
            "SLACK_BOT_TOKEN": self.token,
            "SLACK_SIGNING_SECRET": self.signing_secret,
            "SLACK_API_URL": self.api_url,
        }

    def mention(self, user: str, text: str, **more: str) -> Json:
        """What Slack sends when someone writes to the bot in a channel. `thread_ts` puts it in a thread."""
        event = {"type": "app_mention", "user": user, "text": f"<@UBOT> {text}", "channel": "CSHOP"}
        return {"type": "event_callback", "team_id": "TSHOP", "event": event | {"ts": self._now()} | more}

    def click(self, user: str, message: Json, action_id: str) -> Json:
        """What Slack sends when someone presses a button of a message that the bot posted."""
        [button] = [each for each in message["blocks"][-1]["elements"] if each["action_id"] == action_id]
        return {
            "type": "block_actions",
            "team": {"id": "TSHOP"},
            "user": {"id": user},
            "channel": {"id": message["channel"]},
            "message": {key: message[key] for key in ("ts", "thread_ts", "text", "blocks")},
            "actions": [button | {"block_id": "buttons"}],
        }

    def send(self, site_url: str, payload: Json, *, secret: str = "", age: int = 0) -> int:
        """Sign and deliver it, and return the status. `secret` and `age` make a forged or a stale one."""
        body, kind = json.dumps(payload), "application/json"
        if payload["type"] == "block_actions":
            body, kind = urlencode({"payload": body}), "application/x-www-form-urlencoded"
        sent_at = str(int(time.time()) - age)
        key = (secret or self.signing_secret).encode()
        signature = hmac.new(key, f"v0:{sent_at}:{body}".encode(), "sha256").hexdigest()
        headers = {
            "Content-Type": kind,
            "X-Slack-Request-Timestamp": sent_at,
            "X-Slack-Signature": f"v0={signature}",
        }
        return self._http.post(f"{site_url}/slack/events", content=body, headers=headers).status_code

    def wait_for(self, count: int, seconds: float = 60) -> list[Json]:
        """The bot's calls, once it has made that many."""
        with self._changed:
            if not self._changed.wait_for(lambda: len(self.calls) >= count, seconds):
                raise TimeoutError(f"The bot made {len(self.calls)} calls, and not {count}.")
            return list(self.calls)

    def answer(self, method: str, authorization: str, arguments: Json) -> Json:
        if authorization != f"Bearer {self.token}":
            return {"ok": False, "error": "invalid_auth"}
        if method == "auth.test":
            return {"ok": True, "team_id": "TSHOP", "user_id": "UBOT", "bot_id": "BBOT"}
        if method not in ("chat.postMessage", "chat.postEphemeral", "chat.update"):
            return {"ok": False, "error": "unknown_method"}
        call = {"method": method, "ts": self._now()} | arguments
        with self._changed:
            self.calls.append(call)
            self._changed.notify_all()
        return {"ok": True, "channel": call["channel"], "ts": call["ts"]}

    def _now(self) -> str:
        return f"1780000000.{next(self._clock):06}"


def _handler_for(slack: SlackStandIn) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            arguments = json.loads(body) if body.startswith("{") else dict(parse_qsl(body))
            method = self.path.removeprefix("/api/").partition("?")[0]
            reply = slack.answer(method, self.headers.get("Authorization", ""), arguments)
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, format: str, *args: Any) -> None:
            """Stay silent."""

    return Handler
