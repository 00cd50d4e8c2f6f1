"""Local mode: choose the model on this machine, ask before a download, and say where each SDK reaches it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fivesteps.course.errors import SetupError
from fivesteps.course.extras import install_extra, missing
from fivesteps.course.source import Source
from fivesteps.local import LocalModelError, download, upstream
from fivesteps.local.gateway import gateway_to
from fivesteps.local.requests import most_tokens
from fivesteps.local.upstream import Upstream

DOWNLOAD = f"{download.NAME}, {download.SIZE / 1e9:.1f} GB from Hugging Face ({download.REPOSITORY})"


def local_sources(model: str | None) -> dict[str, Source]:
    with setup_errors():
        most_tokens()  # a bad setting fails here, and not at the first question
        chosen = choose_model(model)
        if chosen is None:
            chosen = _default_file()
        if isinstance(chosen, Path):
            install_extra("local")
            chosen = upstream.built_in(chosen)
        gateway = gateway_to(chosen)
    relayed = f"{chosen.server}, relayed to Gemini's formats"
    return {
        "openai": Source("local", chosen.model, chosen.server, f"{gateway.url}/v1", gateway.key),
        "anthropic": Source("local", chosen.model, chosen.server, gateway.url, gateway.key),
        "gemini": Source("local", chosen.model, relayed, gateway.url, gateway.key),
    }


def choose_model(model: str | None = None) -> Upstream | Path | None:
    """A server that the user runs, a GGUF file, or None for the default model."""
    named = str(model or os.environ.get("FIVESTEPS_LOCAL_MODEL", "")).strip()
    url = os.environ.get("FIVESTEPS_LOCAL_URL", "").strip()
    path = Path(os.path.expanduser(named)).absolute()  # noqa: PTH111 (Path's raises for an unknown user)
    is_file = os.path.isfile(path)  # noqa: PTH113 (Path's raises for a name that is too long)
    if is_file and (named.lower().endswith(".gguf") or os.sep in named):
        return path
    if url:
        return upstream.own_server(url, named)
    if named.lower().endswith(".gguf") or named.startswith(("/", "~", ".")):
        raise LocalModelError(f"There is no file {path}. Give a GGUF file's full path as the local model.")
    if named == download.NAME:
        return None
    if named:
        return upstream.own_server(upstream.OLLAMA_URL, named)
    with suppress(LocalModelError):
        return upstream.own_server(upstream.OLLAMA_URL, upstream.OLLAMA_MODEL)
    return None


def pending_download(model: str | None = None) -> str | None:
    """What local mode would ask to download first, or None. For a button, which can't use `input()`."""
    with setup_errors():
        if choose_model(model) is None and (missing("local") or not download.cached()):
            return DOWNLOAD
    return None


def download_model() -> Path:
    """Install the `local` extra and fetch the default model, without asking: the user has agreed."""
    install_extra("local")
    with setup_errors():
        if found := download.cached():
            return found
        download.check_room()
        return download.fetch()


@contextmanager
def setup_errors() -> Iterator[None]:
    try:
        yield
    except LocalModelError as error:
        raise SetupError(str(error)) from None


def _default_file() -> Path:
    if not missing("local"):
        if found := download.cached():
            return found
        download.check_room()  # before the question, so that nobody agrees in vain
    if not _agrees(f"Local mode needs a model. Download {DOWNLOAD}, once? [y/N] "):
        raise SetupError(
            f"Local mode needs a model, and nothing was downloaded. To fetch {DOWNLOAD}, run "
            "`fivesteps model get` (in a notebook, `!fivesteps model get`). Or set FIVESTEPS_LOCAL_MODEL "
            "to a GGUF file."
        )
    return download_model()


def _agrees(question: str) -> bool:
    someone_is_there = "ipykernel" in sys.modules or (sys.stdin is not None and sys.stdin.isatty())
    if someone_is_there:
        with suppress(NotImplementedError, EOFError):  # a kernel that nobody is watching
            return input(question).strip().lower() in ("y", "yes")
    return False
