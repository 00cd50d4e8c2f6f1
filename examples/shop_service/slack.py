"""The Slack app, on Bolt. Bolt checks each signature, and acknowledges an event before we see it."""

import html
import json
from asyncio import to_thread
from contextlib import aclosing
from typing import Any

from fastapi import FastAPI, Request, Response
from slack_bolt.adapter.fastapi.async_handler import AsyncSlackRequestHandler
from slack_bolt.async_app import AsyncAck, AsyncApp, AsyncBoltContext
from slack_sdk.web.async_client import AsyncWebClient

from fivesteps import Run, User
from shop_service.assistant import Assistant, Refused, outcome, ticket, undecided

Json = dict[str, Any]

# With `escaped`, these keep a model's words as words: no mention, no markup, and no link that Slack fetches.
INERT: Json = {
    "mrkdwn": False,
    "parse": "none",
    "link_names": False,
    "unfurl_links": False,
    "unfurl_media": False,
}


def escaped(text: str) -> str:
    """Slack reads <!channel>, <@U123> and <https://...|words> as commands, and &lt; as a plain <."""
    return html.escape(text, quote=False)


class Bot:
    def __init__(self, assistant: Assistant, client: AsyncWebClient) -> None:
        self.assistant, self.client = assistant, client

    async def on_message(self, event: Json, context: AsyncBoltContext) -> None:
        is_for_us = event["type"] == "app_mention" or event.get("channel_type") == "im"
        if not is_for_us or "bot_id" in event or "user" not in event:  # an edit or a deletion has no user
            return
        # Slack sends an event again if our answer is late or lost, and any of our processes may get it.
        if not await self._first_time(f"message {event['channel']} {event['ts']}"):
            return
        thread = {"channel": event["channel"], "thread_ts": event.get("thread_ts", event["ts"])}
        question = html.unescape(event.get("text", "").replace(f"<@{context.bot_user_id}>", "")).strip()
        try:
            user = await self._person(event["user"])
            conversation = f"slack {thread['channel']} {thread['thread_ts']}"
            async with aclosing(await self.assistant.ask(user, question, conversation)) as events:
                heard = [each async for each in events]
        except Exception as error:
            await self._whisper(thread, event["user"], self.assistant.explain(error))
        else:
            await self._report(thread, heard[-1].run)

    async def on_click(self, ack: AsyncAck, body: Json, action: Json) -> None:
        await ack()  # first, because Slack waits three seconds and a model takes longer
        message, write = body["message"], json.loads(action["value"])
        thread = {"channel": body["channel"]["id"], "thread_ts": message["thread_ts"]}
        try:  # everyone in the channel sees the buttons, so what counts is who clicked
            user = await self._person(body["user"]["id"])
            decided = await self.assistant.decide(user, **write, approve=action["action_id"] == "approve")
        except Exception as error:
            await self._whisper(thread, body["user"]["id"], self.assistant.explain(error))
            return
        try:
            await self._show_verdict(thread, message, outcome(decided.run, write["call_id"]))
        finally:  # the asker gets their answer even if Slack refuses that change
            await self._report(thread, await decided.finish())

    async def _show_verdict(self, thread: Json, message: Json, became: Json) -> None:
        verdict = "Approved" if became["approved"] else "Denied"
        verdict += f" by {became['by']}. Outcome: {became['outcome']}."
        without_buttons = [message["blocks"][0], _section(verdict)]
        await self.client.chat_update(
            channel=thread["channel"], ts=message["ts"], text=escaped(verdict), blocks=without_buttons
        )

    async def _report(self, thread: Json, run: Run) -> None:
        """Post the answer, or buttons for each write. A double click gets here twice with the same run."""
        for call in undecided(run):
            if await self._first_time(f"buttons {run.id} {call.id}"):
                write = ticket(run, call)
                arguments = json.dumps(call.arguments, ensure_ascii=False)
                wish = f"For {write['asker']}, the assistant wants to run {call.name} {arguments}"
                blocks = [_section(wish), _buttons(write)]
                await self._post(thread, "A manager's decision is needed.", blocks)
        if not run.waiting and await self._first_time(f"ending {run.id} {run.status}"):
            await self._post(thread, run.answer or f"{self.assistant.apology} ({run.status})")

    async def _post(self, thread: Json, text: str, blocks: list[Json] | None = None) -> None:
        await self.client.chat_postMessage(**thread, text=escaped(text), blocks=blocks, **INERT)

    async def _whisper(self, thread: Json, slack_id: str, text: str) -> None:
        await self.client.chat_postEphemeral(**thread, user=slack_id, text=escaped(text))

    async def _person(self, slack_id: str) -> User:
        user = await to_thread(self.assistant.books.by_slack_id, slack_id)
        if user is None:
            raise Refused(403, f"You have no access to this assistant. Your Slack id is {slack_id}.")
        return user

    async def _first_time(self, key: str) -> bool:
        return await to_thread(self.assistant.books.first_time, key)


def add_slack(app: FastAPI, assistant: Assistant, client: AsyncWebClient, signing_secret: str) -> None:
    bot = Bot(assistant, client)
    bolt = AsyncApp(client=client, signing_secret=signing_secret)
    bolt.event("app_mention")(bot.on_message)
    bolt.event("message")(bot.on_message)
    bolt.action("approve")(bot.on_click)
    bolt.action("deny")(bot.on_click)
    handler = AsyncSlackRequestHandler(bolt)

    @app.post("/slack/events", max_body_size=1_000_000)
    async def from_slack(request: Request) -> Response:
        try:
            return await handler.handle(request)
        except ValueError:  # Bolt decodes a body before it checks the signature
            return Response(status_code=400)


def _section(text: str) -> Json:
    return {"type": "section", "text": {"type": "plain_text", "text": escaped(text), "emoji": False}}


def _buttons(write: dict[str, str]) -> Json:
    buttons = [
        {
            "type": "button",
            "action_id": word.lower(),
            "text": {"type": "plain_text", "text": word},
            "value": json.dumps(write),
        }
        for word in ("Approve", "Deny")
    ]
    return {"type": "actions", "elements": buttons}
