"""What local servers leave out of OpenAI's Responses format. What the model wrote is never touched."""

import json
from collections import OrderedDict
from collections.abc import Iterable, Iterator

from fivesteps.conversation import Json
from fivesteps.practice.neutral import Refusal

_MOST_STORED = 500


class Responses:
    def __init__(self) -> None:
        self._stored: OrderedDict[str, list[Json]] = OrderedDict()

    def with_history(self, asked: Json) -> Json:
        """Local servers store nothing, so `previous_response_id` becomes the items that it stands for."""
        body = dict(asked)
        if previous := body.pop("previous_response_id", None):
            if previous not in self._stored:
                message = f"Previous response with id '{previous}' not found."
                raise Refusal(message, param="previous_response_id", code="previous_response_not_found")
            body["input"] = self._stored[previous] + _items(body)
        return body

    def finish(self, response: Json, sent: Json) -> None:
        """llama.cpp calls a reply completed even when the limit has cut it, in the middle of a call too."""
        written = (response.get("usage") or {}).get("output_tokens", 0)
        if response.get("status") == "completed" and written >= sent["max_output_tokens"]:
            response |= {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
            for item in response["output"][-1:]:
                item["status"] = "incomplete"
        if sent.get("store") is not False:
            self._stored[response["id"]] = _items(sent) + response["output"]
            if len(self._stored) > _MOST_STORED:
                self._stored.popitem(last=False)

    def events(self, lines: Iterable[bytes], sent: Json) -> Iterator[bytes]:
        """Number the events and their items, which the SDK's stream helper needs."""
        places: dict[str, int] = {}
        data = (line.removeprefix(b"data:") for line in lines if line.startswith(b"data:"))
        for number, text in enumerate(data):
            if text.strip() == b"[DONE]":
                continue
            event = {"type": "error", "sequence_number": number} | json.loads(text)
            if item_id := event.get("item_id") or event.get("item", {}).get("id"):
                event.setdefault("output_index", places.setdefault(item_id, len(places)))
            if event["type"].split(".")[1:2] in (["content_part"], ["output_text"], ["reasoning_text"]):
                event.setdefault("content_index", 0)
            if "response" in event:
                event["response"].setdefault("output", [])
            if event["type"] == "response.completed":
                self.finish(event["response"], sent)
                event["type"] = f"response.{event['response']['status']}"
            yield f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()


def _items(body: Json) -> list[Json]:
    if isinstance(body["input"], str):
        return [{"role": "user", "content": body["input"]}]
    return list(body["input"])
