"""google-genai, used through the request methods beneath its typed ones.

They are not public. But the typed ones drop the fields that they don't know from a stream, and cost ten
times the CPU on Interactions. The tests run this file on google-genai 2.12 and 3.12.
"""

import math
import os
from types import ModuleType
from typing import Any

from fivesteps.conversation import Json
from fivesteps.providers import vendors
from fivesteps.providers.clients.base import Client
from fivesteps.providers.clients.pools import blocking_pool
from fivesteps.providers.clients.streams import AsyncChunks, Chunks
from fivesteps.providers.errors import missing_key


class GeminiClient(Client):
    def _httpx(self) -> ModuleType:
        import httpx  # the one that both versions take

        return httpx

    def _make(self, pool: Any) -> Any:
        connection = self.connection
        # Vertex would bring the machine's Google credentials to someone else's server.
        account = {"api_key": connection.key, "vertexai": False if connection.base_url else None}
        try:
            return self._new(account, {"base_url": connection.base_url})
        except ValueError:
            if connection.key or os.environ.get("GOOGLE_API_KEY") or os.environ.get("GEMINI_API_KEY"):
                raise
            raise missing_key("gemini") from None

    def _make_like(self, client: Any, pool: Any, is_async: bool) -> Any:
        account = {"api_key": client.api_key, "vertexai": bool(client.vertexai)}
        if not client.api_key:
            account |= {"project": client.project, "location": client.location}
        options = {"base_url": client._http_options.base_url, "api_version": client._http_options.api_version}
        if is_async:
            options["httpx_async_client"] = pool
        return self._new(account, options)

    def _new(self, account: Json, options: Json) -> Any:
        from google import genai
        from google.genai import types

        connection, tls = self.connection, self.network.tls
        # The SDK would pass a shorter time-out on as the server's deadline, which Gemini refuses.
        deadline = max(math.ceil(connection.timeout), vendors.GEMINI_SHORTEST_DEADLINE)
        http_options = types.HttpOptions(
            **options,
            headers={"X-Server-Timeout": str(deadline), **connection.headers},
            timeout=max(1, round(connection.timeout * 1000)),
            retry_options=types.HttpRetryOptions(
                attempts=connection.retries + 1, initial_delay=0.5, max_delay=8, jitter=0.1
            ),
            httpx_client=blocking_pool(self.network),
            client_args={"verify": tls},
            async_client_args={"verify": tls, "ssl": tls, "trust_env": False},  # built whether used or not
        )
        return genai.Client(**account, http_options=http_options)._api_client

    def _sort_out(self, own: Any) -> tuple[Any, Any]:
        if not type(own).__module__.startswith("google.genai") or not hasattr(own, "_api_client"):
            raise TypeError(f"This format needs a google.genai.Client, not {type(own).__name__}.")
        self._own = own  # kept, because it closes its connections when it is dropped
        return own._api_client, own._api_client

    def _post(self, client: Any, path: str, body: Json) -> str:
        response = client._request(self._request(client, path, body), stream=False)
        return str(response.response_stream[0])

    async def _post_async(self, client: Any, path: str, body: Json) -> str:
        response = await client._async_request(self._request(client, path, body), stream=False)
        return str(response.response_stream[0])

    def _chunks(self, client: Any, path: str, body: Json) -> Chunks:
        response = client._request(self._request(client, path, body), stream=True).response_stream
        try:
            if hasattr(response, "iter_bytes"):
                yield from response.iter_bytes()
            else:  # Vertex with a client certificate uses requests
                yield from response.iter_content(chunk_size=None)
        finally:
            response.close()

    async def _chunks_async(self, client: Any, path: str, body: Json) -> AsyncChunks:
        response = (
            await client._async_request(self._request(client, path, body), stream=True)
        ).response_stream
        is_httpx = hasattr(response, "aiter_bytes")  # the application's own client may use aiohttp
        try:
            async for chunk in response.aiter_bytes() if is_httpx else response.content.iter_any():
                yield chunk
        finally:
            if is_httpx:
                await response.aclose()
            else:
                response.release()

    def _request(self, client: Any, path: str, body: Json) -> Any:
        if client.vertexai and path.startswith("models/"):
            path = f"publishers/google/{path}"
        request = client._build_request("post", path, dict(body))
        request.headers = {**request.headers, **self.connection.headers}
        return request
