"""Local mode: find the model on this machine, and where each vendor's SDK reaches it."""

import json
import os
import urllib.error
import urllib.request
from typing import Any

from fivesteps.course.modes import SetupError, Source
from fivesteps.practice import relay_url

LOCAL_URL = "http://127.0.0.1:11434"
LOCAL_MODELS = ("qwen3", "smollm2-1.7b-instruct")  # tried in this order when none is named


def local_sources(model: str | None) -> dict[str, Source]:
    url = os.environ.get("FIVESTEPS_LOCAL_URL", LOCAL_URL).rstrip("/").removesuffix("/v1")
    try:
        installed = [each["id"].removesuffix(":latest") for each in _get(f"{url}/v1/models")["data"] or []]
    except (OSError, ValueError, KeyError) as error:
        raise SetupError(
            f"No model server answers at {url}. Install Ollama and run `ollama serve`, "
            "or set FIVESTEPS_LOCAL_URL to where yours is."
        ) from error
    named = (model or os.environ.get("FIVESTEPS_LOCAL_MODEL", "")).removesuffix(":latest")
    model = next((name for name in ([named] if named else LOCAL_MODELS) if name in installed), None)
    if model is None:
        wanted = named or LOCAL_MODELS[0]
        raise SetupError(
            f"The local server has no {wanted}. Run `ollama pull {wanted}`, or set FIVESTEPS_LOCAL_MODEL "
            f"to a model that can call tools. It has: {', '.join(installed) or 'none'}."
        )
    try:
        server = f"Ollama {_get(f'{url}/api/version')['version']}"
    except urllib.error.HTTPError:
        server = "a local server"
    return {
        "openai": Source("local", model, server, f"{url}/v1"),
        "anthropic": Source("local", model, server, url),
        "gemini": Source("local", model, f"{server}, relayed to Gemini's formats", relay_url(f"{url}/v1")),
    }


def _get(url: str) -> Any:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=10) as response:
        return json.load(response)
