"""Five wire formats behind one small interface. Nothing here knows what a tool does."""

import os
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from fivesteps.conversation import Json, ModelError
from fivesteps.providers.clients import Connection, client_for
from fivesteps.providers.codecs import CODECS, Options, ToolSpec
from fivesteps.providers.model import Model
from fivesteps.providers.vendors import WORKSPACE_HEADER, default_model

__all__ = ["FORMATS", "VENDOR", "Model", "ModelError", "ToolSpec", "connect", "default_model"]

FORMATS = tuple(CODECS)
VENDOR = {format: codec.vendor for format, codec in CODECS.items()}


def connect(
    format: str,
    *,
    model: str | None = None,
    base_url: str | None = None,
    api_key: str | None = None,
    client: Any = None,
    headers: Mapping[str, str] | None = None,
    workspace_id: str | None = None,
    strict: bool = False,
    parallel_calls: bool = True,
    max_output_tokens: int = 8192,
    timeout: float | None = None,
    retries: int | None = None,
    server_tools: Sequence[Json] = (),
    extra: Json | None = None,
) -> Model:
    """A model that speaks one of the five FORMATS. Makes no request.

    Args:
        model: The model's id; by default, `default_model` of the format's vendor.
        base_url: Another server that speaks the format. It gets `api_key`, and nothing from the environment.
        api_key: By default, the one in the SDK's own environment variable.
        client: Your own client of the vendor's SDK, such as AzureOpenAI or AnthropicBedrock. It brings its
            own address, credentials, time-out and retries.
        headers: Sent with every request.
        workspace_id: For an Anthropic key that belongs to no workspace. By default, ANTHROPIC_WORKSPACE_ID.
        strict: Have the vendor hold arguments to the tool's schema.
        parallel_calls: False asks for one call a turn. Gemini has no such switch, and some servers ignore it.
        max_output_tokens: The most that one turn may write, reasoning included.
        timeout: Seconds that each attempt waits for the server: by default FIVESTEPS_TIMEOUT, or 120.
        retries: Further attempts after a 429, a 5xx, a time-out or a failed connection: by default 2.
        server_tools: Tools that the vendor runs, in the format's wire JSON.
        extra: Wire JSON to merge into every request. A field set to None is left out.
    """
    if format not in CODECS:
        raise ValueError(f"There is no format {format!r}. Choose one of: {', '.join(FORMATS)}.")
    if base_url is not None and urlsplit(base_url).scheme not in ("http", "https"):
        raise ValueError("base_url must start with http:// or https://. Leave it out to reach the vendor.")
    if client is not None and (base_url, api_key, timeout, retries) != (None, None, None, None):
        raise ValueError(
            "A client has its own base_url, api_key, timeout and retries. Set them on the client."
        )
    if timeout is None:
        timeout = _default_timeout()
    if retries is None:
        retries = 2
    if not timeout > 0 or max_output_tokens <= 0 or retries < 0:
        raise ValueError("timeout and max_output_tokens must be above 0, and retries must be 0 or more.")
    headers = dict(headers or {})
    if workspace_id:
        headers[WORKSPACE_HEADER] = workspace_id

    options = Options(strict, parallel_calls, max_output_tokens, tuple(server_tools), extra or {})
    codec = CODECS[format](model or default_model(VENDOR[format]), options)
    connection = Connection(base_url, api_key, headers, timeout, retries)
    return Model(codec, client_for(codec.vendor, connection, own=client))


def _default_timeout() -> float:
    try:
        return float(os.environ.get("FIVESTEPS_TIMEOUT") or 120)
    except ValueError:
        raise ValueError("FIVESTEPS_TIMEOUT must be a number of seconds.") from None
