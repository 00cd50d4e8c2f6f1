"""The one place that talks to the vendors' SDKs. Each loads when it is first used."""

from typing import Any

from fivesteps.providers.clients.base import Client
from fivesteps.providers.clients.gemini import GeminiClient
from fivesteps.providers.clients.json_sdks import AnthropicClient, OpenAIClient
from fivesteps.providers.clients.settings import LOOPBACK, Connection

__all__ = ["LOOPBACK", "Client", "Connection", "client_for"]

_CLIENTS: dict[str, type[Client]] = {
    "openai": OpenAIClient,
    "anthropic": AnthropicClient,
    "gemini": GeminiClient,
}


def client_for(vendor: str, connection: Connection, own: Any = None) -> Client:
    """`own` is the application's own client of the vendor's SDK, if it has one."""
    return _CLIENTS[vendor](connection, own)
