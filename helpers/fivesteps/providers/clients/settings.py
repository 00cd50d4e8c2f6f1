"""How to reach a server."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

LOOPBACK = ("127.0.0.1", "localhost", "::1")


@dataclass(frozen=True)
class Connection:
    base_url: str | None
    api_key: str | None = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    timeout: float
    retries: int

    @property
    def key(self) -> str | None:
        """None lets the SDK read the environment, whose keys are for the vendor alone."""
        if self.base_url:
            return self.api_key or "no-key-given"
        return self.api_key or None

    @property
    def uses_proxies(self) -> bool:
        """A company's proxy can't reach a server on this machine."""
        return urlsplit(self.base_url or "").hostname not in LOOPBACK
