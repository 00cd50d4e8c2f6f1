"""Where each vendor's replies come from, and the environment that makes a plain SDK client go there."""

import importlib
import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from fivesteps.conversation import Json
from fivesteps.course.errors import SetupError as SetupError
from fivesteps.course.keys import KEY_NAMES, ask_for_key, find_key, no_key, read_dotenv
from fivesteps.course.network import safe_settings, unusable_settings
from fivesteps.course.source import Source
from fivesteps.providers import default_model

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


def choose_mode(asked: str | None) -> str:
    """Tests and `fivesteps record` force theirs, whatever a notebook asks for."""
    mode = os.environ.get("FIVESTEPS_FORCE_MODE") or asked or os.environ.get("FIVESTEPS_MODE") or "replay"
    if mode not in MODES:
        raise SetupError(f"There is no mode {mode!r}. Choose one of: {', '.join(MODES)}.")
    return mode


def find_sources(
    mode: str, origins: dict[str, Json], local_model: str | None = None, *, ask_for: Sequence[str] = ()
) -> dict[str, Source]:
    """`origins` is what the cassette holds. In live mode, a vendor with no key stays in replay.

    If none of the vendors in `ask_for` has a key, one is asked for.
    """
    if mode == "local":
        from fivesteps.course.local_mode import local_sources

        return local_sources(local_model)
    sources = {
        vendor: Source("replay", origins.get(vendor, {}).get("model", "not-recorded"), url=REPLAY_URL)
        for vendor in VENDORS
    }
    if mode == "live":
        check_network()
        for vendor, key in _keys(ask_for).items():
            sources[vendor] = live_source(vendor, key)
    return sources


def _keys(ask_for: Sequence[str]) -> dict[str, str]:
    keys = {vendor: key for vendor in VENDORS if (key := find_key(vendor))}
    for vendor in ask_for:
        if not keys.keys() & ask_for and (typed := ask_for_key(vendor)):
            keys[vendor] = typed
    if not keys:
        raise no_key(*VENDORS)
    return keys


def check_network() -> None:
    """Other modes hide a broken setting. Live mode must not go round a proxy that the learner chose."""
    if problems := unusable_settings():
        raise SetupError(f"Live mode can't use this machine's settings. {' '.join(problems.values())}")


def live_source(vendor: str, key: str) -> Source:
    title, url = VENDORS[vendor], _url_beside(vendor, key)
    server = f"{title}'s API"
    if url or os.environ.get(_URL_NAMES[vendor]):
        server = f"a custom {title} base URL"
    return Source("live", default_model(vendor), server, url, key)


def _url_beside(vendor: str, key: str) -> str:
    """A key in .env is meant for the base URL in the same file. No other key is ever sent there."""
    saved, name = read_dotenv(), _URL_NAMES[vendor]
    if key in saved.values() and not os.environ.get(name):
        return saved.get(name) or ""
    return ""


def environment(sources: dict[str, Source]) -> AbstractContextManager[None]:
    """Outside live mode, nothing of the learner's accounts is left for a client to pick up."""
    changes = safe_settings()
    for vendor, source in sources.items():
        if source.mode != "live":
            changes |= dict.fromkeys(
                name for name in os.environ if name.startswith(_ACCOUNT_PREFIXES[vendor])
            )
            changes[f"FIVESTEPS_{vendor.upper()}_MODEL"] = source.model
        if source.url:
            changes[_URL_NAMES[vendor]] = source.url
        changes |= dict.fromkeys(KEY_NAMES[vendor]) | {KEY_NAMES[vendor][0]: source.key}
    if sources["openai"].mode == "local":  # a laptop can take minutes over one request
        changes["FIVESTEPS_TIMEOUT"] = os.environ.get("FIVESTEPS_TIMEOUT", "900")
    if sources["anthropic"].mode == "live":
        changes |= _workspace_header()
    return variables(changes)


def _workspace_header() -> dict[str, str]:
    """A key with no workspace must name one. A plain `Anthropic()` reads only this variable for it."""
    workspace = os.environ.get("ANTHROPIC_WORKSPACE_ID") or read_dotenv().get("ANTHROPIC_WORKSPACE_ID")
    if not workspace:
        return {}
    others = os.environ.get("ANTHROPIC_CUSTOM_HEADERS", "")
    return {"ANTHROPIC_CUSTOM_HEADERS": f"anthropic-workspace-id: {workspace}\n{others}".strip()}


@contextmanager
def variables(changes: dict[str, str | None]) -> Iterator[None]:
    """Set environment variables for a while. None removes one."""
    before = {name: os.environ.get(name) for name in changes}
    _set(changes)
    try:
        yield
    finally:  # a variable that the learner has set since is theirs
        _set({name: value for name, value in before.items() if os.environ.get(name) == changes[name]})


def import_vcrpy() -> None:
    """Call this first: vcrpy imports aiohttp, which loads certificates at once and fails on bad settings."""
    with variables(safe_settings()):
        importlib.import_module("vcr")


def _set(values: dict[str, str | None]) -> None:
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
