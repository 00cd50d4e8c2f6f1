"""A model: a codec, and the client that carries its requests."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from time import perf_counter
from typing import Any

from pydantic_core import from_json

from fivesteps.conversation import Json, ModelError, Result, Turn, copy_with
from fivesteps.drivers import Actions, callback, drive, drive_async
from fivesteps.providers.clients import Client
from fivesteps.providers.codecs import Codec, ToolSpec
from fivesteps.providers.codecs.base import Unfinished
from fivesteps.providers.errors import Fault, explain, without_keys

TextHandler = Callable[[str], Actions[None]]

log = logging.getLogger("fivesteps")


class _Failed(Exception):
    """Marks an exception as the request's, to tell it from one that the caller's `on_text` raised."""


class Model:
    """One model, in one wire format. It keeps no history, so runs, threads and tasks can share it."""

    def __init__(self, codec: Codec, client: Client) -> None:
        self.codec, self._client = codec, client
        self.name, self.format, self.vendor, self.options = (
            codec.model,
            codec.format,
            codec.vendor,
            codec.options,
        )
        self._refused_fields: set[str] = set()

    def __repr__(self) -> str:
        return f"Model({self.format!r}, {self.name!r})"

    def user_items(self, text: str) -> list[Json]:
        """What a question adds to the history."""
        return self.codec.user_items(text)

    def result_items(self, results: Sequence[Result]) -> list[Json]:
        """What all the results of one turn add to the history."""
        return self.codec.result_items(results)

    def request(
        self,
        history: Sequence[Json],
        tools: Sequence[ToolSpec],
        instructions: str | None = None,
        choice: str = "auto",
    ) -> Json:
        """The wire body. `choice` is "auto", "required", "none" or a tool's name."""
        return self.codec.request(history, tools, instructions, choice)

    def send(self, request: Json, on_text: Callable[[str], object] | None = None) -> Turn:
        """Make the request, or raise ModelError. With `on_text`, stream, and hand it each piece of text."""
        return drive(self.sending(request, on_text and partial(_calling, on_text)))

    async def send_async(self, request: Json, on_text: Callable[[str], object] | None = None) -> Turn:
        return await drive_async(self.sending(request, on_text and partial(_calling, on_text)))

    def read(self, reply: Json) -> Turn:
        """The turn in a whole reply."""
        try:
            return self.codec.read(_checked(reply))
        except Exception as error:
            fault = Fault.of(error)
        return self._turn_or_error(fault, streaming=False)

    def sending(self, request: Json, on_text: TextHandler | None) -> Actions[Turn]:
        started = perf_counter()
        turn = None
        while turn is None:
            body = self._as_this_server_takes_it(self.codec.streamed(request) if on_text else request)
            try:
                reply = yield from (self._stream(body, on_text) if on_text else self._post(body))
                fault = None
            except _Failed as failed:
                fault = Fault.of(failed.args[0])
            if fault is None:
                turn = self.read(reply)
            elif not self._can_do_without_a_field(fault, body):
                turn = self._turn_or_error(fault, streaming=bool(on_text))
        if turn.stop == "call_as_text" and "tools" not in request:  # with no tool on offer, it is only text
            turn = copy_with(turn, stop="answered")
        return copy_with(turn, request=request, started=started, seconds=perf_counter() - started)

    def _post(self, body: Json) -> Actions[Any]:
        try:
            return from_json((yield self._client.post(self.codec.path(stream=False), body)))
        except Exception as error:
            raise _Failed(error) from None

    def _stream(self, body: Json, on_text: TextHandler) -> Actions[Any]:
        assembler = self.codec.assembler()
        stream = self._client.stream(self.codec.path(stream=True), body)
        try:
            while True:
                try:
                    events = yield stream.next_events()
                    if events is None:
                        return stream.plain_reply() or assembler.reply()
                    pieces = [assembler.add(_checked(event)) for event in events]
                except Exception as error:
                    raise _Failed(error) from None
                for piece in filter(None, pieces):
                    yield from on_text(piece)
        finally:
            yield stream.close()

    def _as_this_server_takes_it(self, body: Json) -> Json:
        for field in self._refused_fields & body.keys():
            older_name = self.codec.dispensable[field]
            body = dict(body)
            value = body.pop(field)
            if older_name:
                body.setdefault(older_name, value)
        return body

    def _can_do_without_a_field(self, fault: Fault, body: Json) -> bool:
        """Compatible servers refuse some fields that we send unasked. Those are left out from then on."""
        ours = (self.codec.dispensable.keys() & body.keys()) - self.options.extra.keys()
        refused = {field for field in ours if fault.refuses(field)}
        if refused:
            log.info("The server of %s refuses %s, so that is not sent again", self.name, sorted(refused))
            self._refused_fields = self._refused_fields | refused
        return bool(refused)

    def _turn_or_error(self, fault: Fault, streaming: bool) -> Turn:
        """Called outside any `except`: the SDK's exception may print the key, so it is not chained."""
        secrets = self._client.secrets
        if isinstance(fault.error, ModelError):
            raise fault.error
        if fault.stop:
            return Turn("", [], fault.stop, refusal=without_keys(fault.said, secrets, None), model=self.name)
        raise explain(fault, vendor=self.vendor, model=self.name, secrets=secrets, streaming=streaming)


def _checked(data: Json) -> Json:
    """A server can send an error with the status 200, as its reply or as one event of a stream."""
    if data.get("error") or "error" in (data.get("type"), data.get("object")):
        raise Unfinished(data)
    return data


def _calling(on_text: Callable[[str], object], text: str) -> Actions[None]:
    yield callback(on_text, text)
