"""Where each vendor's replies come from, and the environment that makes a plain SDK client go there."""

import os
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from fivesteps.conversation import Json
from fivesteps.course.keys import KEY_NAMES, find_key
from fivesteps.providers import default_model
from fivesteps.providers.clients import LOOPBACK

MODES = ("replay", "local", "live")
VENDORS = {"openai": "OpenAI", "anthropic": "Anthropic", "gemini": "Gemini"}
REPLAY_URL = "http://replay.invalid"  # never resolves, so a request that escaped replay would go nowhere

_URL_NAMES = {
    "openai": "OPENAI_BASE_URL",
    "anthropic": "ANTHROPIC_BASE_URL",
    "gemini": "GOOGLE_GEMINI_BASE_URL",
}
_ACCOUNT_PREFIXES = {
    "openai": ("OPENAI_",),
    "anthropic": ("ANTHROPIC_",),
    "gemini": ("GEMINI_API_KEY", "GOOGLE_GENAI_"),
}


class SetupError(Exception):
    """Something that the learner can mend. A notebook shows its message with no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


@dataclass(frozen=True)
class Source:
    mode: str
    model: str
    server: str = ""
    url: str = ""  # empty in live mode, where the SDK knows its own
    key: str = field(default="not-a-real-key", repr=False)


def choose_mode(asked: str | None) -> str:
    """Tests and `fivesteps record` force theirs, whatever a notebook asks for."""
    mode = os.environ.get("FIVESTEPS_FORCE_MODE") or asked or os.environ.get("FIVESTEPS_MODE") or "replay"
    if mode not in MODES:
        raise SetupError(f"There is no mode {mode!r}. Choose one of: {', '.join(MODES)}.")
    return mode


def find_sources(mode: str, origins: dict[str, Json], local_model: str | None = None) -> dict[str, Source]:
    """`origins` is what the cassette holds. In live mode, a vendor with no key stays in replay."""
    if mode == "local":
        from fivesteps.course.local_mode import local_sources

        return local_sources(local_model)
    sources = {
        vendor: Source("replay", origins.get(vendor, {}).get("model", "not-recorded"), url=REPLAY_URL)
        for vendor in VENDORS
    }
    if mode == "live":
        for vendor in VENDORS:
            if key := find_key(vendor, may_prompt=vendor in origins or not origins):
                sources[vendor] = live_source(vendor, key)
        if all(source.mode == "replay" for source in sources.values()):
            names = ", ".join(names[0] for names in KEY_NAMES.values())
            raise SetupError(f"Live mode needs a key. Set one of {names}, in the environment or a .env file.")
    return sources


def live_source(vendor: str, key: str) -> Source:
    title = VENDORS[vendor]
    server = f"a custom {title} base URL" if os.environ.get(_URL_NAMES[vendor]) else f"{title}'s API"
    return Source("live", default_model(vendor), server, key=key)


@contextmanager
def environment(sources: dict[str, Source]) -> Iterator[None]:
    """Outside live mode, nothing of the learner's accounts is left for a client to pick up."""
    changes: dict[str, str | None] = {}
    for vendor, source in sources.items():
        if source.mode != "live":
            changes |= dict.fromkeys(
                name for name in os.environ if name.startswith(_ACCOUNT_PREFIXES[vendor])
            )
            changes[_URL_NAMES[vendor]] = source.url
            changes[f"FIVESTEPS_{vendor.upper()}_MODEL"] = source.model
        changes |= dict.fromkeys(KEY_NAMES[vendor]) | {KEY_NAMES[vendor][0]: source.key}
    # Local models and scripts are on this machine, which a company's proxy can't reach.
    if proxies := urllib.request.getproxies_environment():
        changes["no_proxy"] = ",".join(filter(None, [*LOOPBACK[:2], proxies.get("no")]))
    before = {name: os.environ.get(name) for name in changes}
    _set(changes)
    try:
        yield
    finally:  # a variable that the learner has set since is theirs
        _set({name: value for name, value in before.items() if os.environ.get(name) == changes[name]})


def _set(variables: dict[str, str | None]) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
