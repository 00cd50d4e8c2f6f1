"""What scripts and the relay share: read a request, apply the rules, and remember stored replies."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NoReturn

from ..conversation import Json
from .formats import FORMATS
from .neutral import Message, Refusal, Reply, Request
from .rules import check_results


class Endpoint(ABC):
    """Something that answers under one URL prefix of the server."""

    def __init__(self) -> None:
        self._stored: dict[str, list[Message]] = {}

    @abstractmethod
    def play(self, request: Request) -> Reply:
        """The model's turn."""

    def answer(
        self, format: str, body: Json, model: str, headers: Mapping[str, str]
    ) -> tuple[Json, Reply, Request]:
        wire = FORMATS[format]
        try:
            request = wire.read(body)
        except KeyError as error:
            raise Refusal(f"Missing required parameter, or unknown value: {error}.") from error
        except (TypeError, AttributeError, ValueError) as error:
            raise Refusal(f"The request does not have the shape that {format} needs: {error}.") from error
        request.format, request.body, request.model = format, body, request.model or model
        if request.previous:
            request.messages = self._recall(request.previous, format) + request.messages
        check_results(request.messages, wire.RULES)
        reply = self.play(request)
        sent = wire.write(reply, request) | reply.turn.extra
        if format in ("openai-responses", "gemini-interactions") and body.get("store") is not False:
            self._stored[sent["id"]] = [*request.messages, wire.said(sent)]
        return sent, reply, request

    def _recall(self, id: str, format: str) -> list[Message]:
        if id in self._stored:
            return self._stored[id]
        if format == "gemini-interactions":
            raise Refusal(f"Previous interaction with id '{id}' not found.", 404)
        message = f"Previous response with id '{id}' not found."
        raise Refusal(message, param="previous_response_id", code="previous_response_not_found")


def parse_body(data: bytes) -> Json:
    def refuse(constant: str) -> NoReturn:
        raise ValueError(f"{constant} is not JSON; send null instead")

    try:
        body = json.loads(data, parse_constant=refuse)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"We could not parse the JSON body of your request: {error}.") from error
    if not isinstance(body, dict):
        raise Refusal("The body of the request must be a JSON object.")
    return body
