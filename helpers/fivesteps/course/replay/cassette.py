"""A cassette file: vcrpy's own JSON format, with each reply's origin and real duration beside it."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from vcr.filters import decode_response
from vcr.request import Request
from vcr.serialize import deserialize, serialize
from vcr.serializers import jsonserializer

from fivesteps.conversation import Json
from fivesteps.course.choices import Choices
from fivesteps.course.errors import SetupError
from fivesteps.course.files import replace_file
from fivesteps.course.replay.replies import is_reply, texts
from fivesteps.course.replay.requests import Asked, leaves, read_request
from fivesteps.course.replay.secrets import has_key_shape, masked
from fivesteps.providers import VENDOR

FORMAT_VERSION = 1
KEPT_HEADERS = {"content-type"}  # an allow-list: keys turn up in headers that nobody expects


@dataclass(frozen=True)
class Exchange:
    """One request to a real model, and its reply."""

    asked: Asked
    vcr_request: Any = field(repr=False)
    vcr_response: Json = field(repr=False)

    @classmethod
    def heard(cls, asked: Asked, request: Any, response: Json, origin: Json) -> "Exchange":
        """Keep only what is safe to commit."""
        url = urlsplit(request.uri)
        address = url._replace(netloc=url.netloc.rpartition("@")[2], query="").geturl()
        sent = request.body if isinstance(request.body, dict) else json.loads(request.body)
        body = masked(json.dumps(sent, separators=(",", ":")))
        response = decode_response(response)
        kept = {
            "status": response["status"],
            "headers": _kept(response["headers"]),
            "body": dict(response["body"]),
        }
        return cls(
            asked, Request(request.method, address, body, _kept(request.headers)), kept | {"origin": origin}
        )

    @property
    def format(self) -> str:
        return self.asked.format

    @property
    def request(self) -> Json:
        """The body as it crossed the wire, but for any key in it."""
        return dict(json.loads(self.vcr_request.body))

    @property
    def reply(self) -> Any:
        """Parsed JSON, or the raw text of a stream."""
        text = self.reply_bytes.decode("utf-8")
        return text if self.asked.is_streamed else json.loads(text)

    @property
    def reply_bytes(self) -> bytes:
        return bytes(self.vcr_response["body"].get("string", b""))

    @property
    def is_reply(self) -> bool:
        """False for an error, even one that came with status 200."""
        succeeded = self.vcr_response["status"]["code"] == 200
        return succeeded and is_reply(self.format, self.reply_bytes, self.asked.is_streamed)

    def where_a_key_is(self, known_keys: set[str]) -> str | None:
        """A request's keys are masked where their shape tells them, but a reply is never edited."""
        sent = [self.vcr_request.uri, *(str(value) for _, value in leaves(self.request))]
        said = texts(self.reply_bytes, self.asked.is_streamed)
        for place, found in (("a request to the model", sent), ("a reply of the model", said)):
            text = "\n".join(found)
            if has_key_shape(text) or any(key in text for key in known_keys):
                return place
        return None

    @property
    def origin(self) -> Json:
        """The model, the server, the date, and the seconds that the request really took."""
        return dict(self.vcr_response["origin"])

    @property
    def seconds(self) -> float:
        return float(self.origin["seconds"])


@dataclass
class Recording:
    exchanges: dict[str, Exchange] = field(default_factory=dict)  # by Asked.key
    choices: Choices = field(default_factory=Choices)

    @classmethod
    def load(cls, path: Path) -> "Recording":
        """A missing file is an empty recording."""
        recording = cls()
        if not path.exists():
            return recording
        try:
            requests, responses, metadata = deserialize(path.read_text(encoding="utf-8"), jsonserializer)
            if metadata["fivesteps"] > FORMAT_VERSION:
                raise SetupError(
                    f"{path} was recorded by a newer Five Steps. Update the course to replay it."
                )
            recording.choices = Choices(**metadata.get("choices", {}))
            for request, response in zip(requests, responses, strict=True):
                if asked := read_request(request.uri, request.body):
                    recording.exchanges[asked.key] = Exchange(asked, request, response)
        except (ValueError, KeyError, TypeError) as error:
            raise SetupError(
                f"{path} is damaged. Restore it, or replace it with `fivesteps record`."
            ) from error
        return recording

    def save(self, path: Path) -> None:
        exchanges = self.exchanges.values()
        metadata: Json = {"fivesteps": FORMAT_VERSION}
        if self.choices != Choices():
            metadata["choices"] = asdict(self.choices)
        data = {
            "requests": [each.vcr_request for each in exchanges],
            # vcrpy turns bodies into text in place, so it gets copies.
            "responses": [
                each.vcr_response | {"body": dict(each.vcr_response["body"])} for each in exchanges
            ],
            "metadata": metadata,
        }
        replace_file(path, serialize(data, jsonserializer))

    def origins(self) -> dict[str, Json]:
        """For each vendor, where its first reply came from."""
        origins: dict[str, Json] = {}
        for each in self.exchanges.values():
            origins.setdefault(VENDOR[each.format], each.origin)
        return origins


def _kept(headers: Any) -> Json:
    return {name.lower(): value for name, value in headers.items() if name.lower() in KEPT_HEADERS}
