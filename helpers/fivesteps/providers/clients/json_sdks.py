"""OpenAI's and Anthropic's SDKs, which are built alike, used through their `post`.

The typed methods convert the whole history again for each request, which is most of their cost.
"""

import importlib
import inspect
import os
import sys
from contextlib import aclosing, closing
from types import ModuleType
from typing import Any, ClassVar

from pydantic_core import to_json

from fivesteps.conversation import Json, ModelError
from fivesteps.providers import vendors
from fivesteps.providers.clients.base import Client
from fivesteps.providers.clients.pools import async_pool, blocking_pool
from fivesteps.providers.clients.settings import Connection
from fivesteps.providers.clients.shortcut import Copier, as_first_attempt, copier_of, succeeded
from fivesteps.providers.clients.streams import AsyncChunks, Chunks
from fivesteps.providers.errors import missing_key

# Optional headers that describe this machine.
_TELEMETRY = ("OS", "Arch", "Runtime", "Runtime-Version", "Lang", "Package-Version", "Async")


class _JsonSdkClient(Client):
    package: ClassVar[str]
    class_name: ClassVar[str]
    account_fields: ClassVar[tuple[str, ...]]  # what the SDK may have taken from the environment
    account_headers: ClassVar[tuple[str, ...]] = ()

    def __init__(self, connection: Connection, own: Any) -> None:
        super().__init__(connection, own)
        self._copiers: dict[tuple[str, bool], Copier] = {}  # by path, and whether it streams

    @property
    def _sdk(self) -> Any:
        return sys.modules.get(self.package) or importlib.import_module(self.package)

    def _httpx(self) -> ModuleType:
        parents = {kind.__module__.partition(".")[0] for kind in self._sdk.DefaultHttpxClient.__mro__}
        return importlib.import_module("httpx2" if "httpx2" in parents else "httpx")

    def _make(self, pool: Any) -> Any:
        self._settings = self._first_settings()
        return getattr(self._sdk, self.class_name)(**self._settings, http_client=pool)

    def _make_like(self, client: Any, pool: Any, is_async: bool) -> Any:
        kind = getattr(self._sdk, f"Async{self.class_name}" if is_async else self.class_name)
        account = {name: getattr(client, name) for name in ("base_url", *self.account_fields)}
        given = {name: value for name, value in account.items() if value}
        return kind(**self._settings | given, http_client=pool)

    def _first_settings(self) -> Json:
        connection, omit = self.connection, self._sdk.omit
        headers = {f"X-Stainless-{name}": omit for name in _TELEMETRY}
        if connection.base_url:  # take back each header that the SDK fills from the environment
            lines = os.environ.get(f"{self.package.upper()}_CUSTOM_HEADERS", "").split("\n")
            custom = [line.partition(":")[0].strip() for line in lines if line.strip()]
            headers |= dict.fromkeys([*custom, *self.account_headers], omit)
            headers |= {"Authorization": f"Bearer {connection.key}", "Content-Type": "application/json"}
        overridden = {name.lower() for name in connection.headers}
        headers = {name: value for name, value in headers.items() if name.lower() not in overridden}
        return {
            "api_key": connection.key,
            "base_url": connection.base_url,
            "timeout": connection.timeout,
            "max_retries": connection.retries,
            "default_headers": headers | connection.headers,
        }

    def _sort_out(self, own: Any) -> tuple[Any, Any]:
        packages = {kind.__module__.partition(".")[0] for kind in type(own).__mro__}
        if self.package not in packages or not hasattr(own, "post"):
            raise TypeError(
                f"This format needs a client of the {self.package} package, not {type(own).__name__}."
            )
        if inspect.iscoroutinefunction(own.post):
            return None, own
        return own, None

    def _post(self, client: Any, path: str, body: Json) -> bytes:
        attempt = self._attempt(path, body, stream=False)
        if succeeded(attempt):
            return bytes(attempt.content)
        with as_first_attempt(attempt):
            response = client.post(**self._arguments(client, path, body), cast_to=self._httpx().Response)
        self._learn_from(response, client, path, stream=False)
        return bytes(response.content)

    async def _post_async(self, client: Any, path: str, body: Json) -> bytes:
        attempt = await self._attempt_async(path, body, stream=False)
        if succeeded(attempt):
            return bytes(attempt.content)
        with as_first_attempt(attempt):
            response = await client.post(
                **self._arguments(client, path, body), cast_to=self._httpx().Response
            )
        self._learn_from(response, client, path, stream=False)
        return bytes(response.content)

    def _chunks(self, client: Any, path: str, body: Json) -> Chunks:
        attempt = self._attempt(path, body, stream=True)
        if succeeded(attempt):
            with closing(attempt):
                yield from attempt.iter_bytes()
            return
        streaming = {"cast_to": object, "stream": True, "stream_cls": self._sdk.Stream[object]}
        with as_first_attempt(attempt):
            stream = client.post(**self._arguments(client, path, body), **streaming)
        with stream:
            self._learn_from(stream.response, client, path, stream=True)
            yield from stream if _only_the_sdk_reads(stream) else stream.response.iter_bytes()

    async def _chunks_async(self, client: Any, path: str, body: Json) -> AsyncChunks:
        attempt = await self._attempt_async(path, body, stream=True)
        if succeeded(attempt):
            async with aclosing(attempt):
                async for chunk in attempt.aiter_bytes():
                    yield chunk
            return
        streaming = {"cast_to": object, "stream": True, "stream_cls": self._sdk.AsyncStream[object]}
        with as_first_attempt(attempt):
            stream = await client.post(**self._arguments(client, path, body), **streaming)
        async with stream:
            self._learn_from(stream.response, client, path, stream=True)
            async for chunk in stream if _only_the_sdk_reads(stream) else stream.response.aiter_bytes():
                yield chunk

    def _attempt(self, path: str, body: Json, stream: bool) -> Any:
        """Send a copy of an earlier request. Gives the response or the exception, or None at first."""
        copier = self._copiers.get((path, stream))
        if copier is None:
            return None
        try:
            return blocking_pool(self.network).send(copier(_encoded(body)), stream=stream)
        except Exception as error:
            return error

    async def _attempt_async(self, path: str, body: Json, stream: bool) -> Any:
        copier = self._copiers.get((path, stream))
        if copier is None:
            return None
        try:
            pool = await async_pool(self.network)
            return await pool.send(copier(_encoded(body)), stream=stream)
        except Exception as error:
            return error

    def _learn_from(self, response: Any, client: Any, path: str, stream: bool) -> None:
        """Only a request with a fixed key can be copied: a token or a signature is new each time."""
        has_fixed_key = self._is_ours and client.api_key
        if has_fixed_key and (path, stream) not in self._copiers and not response.history:
            self._copiers[path, stream] = copier_of(response.request)

    def _arguments(self, client: Any, path: str, body: Json) -> Json:
        if self._is_ours:
            return {"path": path, "content": _encoded(body)}
        # Azure's, Bedrock's and Vertex's clients rewrite the path from the body, so both go as they are.
        return {"path": path, "body": dict(body), "options": {"headers": self.connection.headers}}


class OpenAIClient(_JsonSdkClient):
    package, class_name = "openai", "OpenAI"
    account_fields = ("api_key", "organization", "project")
    account_headers = ("OpenAI-Organization", "OpenAI-Project")

    def _make(self, pool: Any) -> Any:
        if not (self.connection.key or os.environ.get(vendors.KEY_VARIABLE["openai"])):
            raise missing_key("openai")
        return super()._make(pool)


class AnthropicClient(_JsonSdkClient):
    package, class_name = "anthropic", "Anthropic"
    account_fields = ("api_key", "auth_token", "credentials")

    def _make(self, pool: Any) -> Any:
        try:
            client = super()._make(pool)
        except self._sdk.CredentialsError as error:  # a profile on disk that can't be used
            raise ModelError(f"{missing_key('anthropic')}\n{error}") from None
        if not (client.api_key or client.auth_token or client.credentials):
            raise missing_key("anthropic")
        return client

    def _first_settings(self) -> Json:
        settings = super()._first_settings()
        workspace = os.environ.get(vendors.WORKSPACE_VARIABLE)
        if workspace and not self.connection.base_url:
            settings["default_headers"].setdefault(vendors.WORKSPACE_HEADER, workspace)
        return settings | {"open_telemetry": False}  # or each request would have two spans


def _encoded(body: Json) -> bytes:
    return to_json(body, inf_nan_mode="null")


def _only_the_sdk_reads(stream: Any) -> bool:
    """Bedrock streams in a binary format of its own."""
    return "amazon.eventstream" in stream.response.headers.get("content-type", "")
