"""The server behind the gateway: ours, or one that the user runs."""

import json
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass, field
from http.client import HTTPException
from pathlib import Path
from typing import Any, Literal

from fivesteps.local import LocalModelError

OLLAMA_URL = "http://127.0.0.1:11434"
OLLAMA_MODEL = "qwen3"


@dataclass(frozen=True)
class Upstream:
    model: str
    server: str  # for labels
    kind: Literal["built-in", "ollama", "llama.cpp", "other"]
    place: str  # a file or a URL
    reach: Callable[[], tuple[str, str]] = field(compare=False)  # its URL and key, as they are now
    has_our_template: bool = False


def built_in(path: Path) -> Upstream:
    from fivesteps.local.servers import ensure_running

    first = ensure_running(path)

    def reach() -> tuple[str, str]:
        server = ensure_running(path)
        if server.model != first.model:
            raise LocalModelError(f"{path.name} now holds {server.model}. Run the set-up cell again.")
        return server.url, server.key

    return Upstream(first.model, first.engine, "built-in", str(path), reach, first.has_our_template)


def own_server(url: str, wanted: str = "") -> Upstream:
    """With no model named, take qwen3, or else the only one that the server has."""
    url = url.strip().rstrip("/").removesuffix("/v1")
    if not url.startswith(("http://", "https://")):
        raise LocalModelError(f"FIVESTEPS_LOCAL_URL must be a URL such as {OLLAMA_URL}, not {url!r}.")
    try:
        listed = get_json(f"{url}/v1/models")["data"] or []
        models = {each["id"].removesuffix(":latest"): each for each in listed}
    except (OSError, HTTPException, ValueError, LookupError, TypeError) as error:
        raise LocalModelError(
            f"No model server answers at {url} ({error}). Start it, as with `ollama serve`. For the built-in "
            "model, unset FIVESTEPS_LOCAL_URL, and leave FIVESTEPS_LOCAL_MODEL unset or name a .gguf file."
        ) from error
    model = wanted.removesuffix(":latest")
    if not model:
        model = next(iter(models)) if len(models) == 1 else OLLAMA_MODEL
    if model not in models:
        raise LocalModelError(
            f"The local server has no {model}. Run `ollama pull {model}`, or set FIVESTEPS_LOCAL_MODEL "
            f"to a model that can call tools. It has: {', '.join(models) or 'none'}."
        )

    def reach() -> tuple[str, str]:
        return url, "not-a-real-key"

    if models[model].get("owned_by") == "llamacpp":
        return Upstream(model, "llama.cpp", "llama.cpp", url, reach)
    try:
        return Upstream(model, f"Ollama {get_json(f'{url}/api/version')['version']}", "ollama", url, reach)
    except (OSError, HTTPException, ValueError, LookupError, TypeError):
        return Upstream(model, "a local server", "other", url, reach)


def get_json(url: str, key: str = "") -> Any:
    request = urllib.request.Request(url, headers={"Authorization": f"Bearer {key}"} if key else {})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=10) as response:
        return json.load(response)
