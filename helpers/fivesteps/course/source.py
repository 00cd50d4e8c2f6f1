"""Where one vendor's replies come from."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Source:
    mode: str
    model: str
    server: str = ""
    url: str = ""  # in live mode, empty unless .env gives one
    key: str = field(default="not-a-real-key", repr=False)
