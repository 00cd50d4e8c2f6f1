"""The server's process: llama.cpp on loopback, until it is idle or told to stop. `servers.py` starts it."""

import json
import os
import secrets
import sys
import threading
import time
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any, NoReturn

from filelock import FileLock

from fivesteps.local import LocalModelError, setting
from fivesteps.local.model_file import ModelFile, describe
from fivesteps.local.resources import usable_cores
from fivesteps.local.servers import ALIVE, STATE, Server
from fivesteps.local.upstream import get_json

TEMPLATE = Path(__file__).with_name("smollm3.jinja")


def llama_settings(path: Path, model: ModelFile, key: str) -> Any:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = str(path)
    params.model_alias = {model.name}  # or every reply would carry the file's path
    if model.is_smollm3:
        params.chat_template = TEMPLATE.read_text(encoding="utf-8")
    params.default_template_kwargs = {"enable_thinking": "false"}
    # Greedy, unless a request sets a temperature. Without the flag, one that the file suggests would win.
    params.sampling.temp = 0.0
    flags = xllamacpp.common_params_sampling_config
    params.sampling.user_sampling_config = flags.COMMON_PARAMS_SAMPLING_CONFIG_TEMP

    params.hostnames, params.port = ["127.0.0.1"], 0  # any free port
    params.api_keys = [key]
    params.cors_origins, params.cors_credentials, params.ui = "", False, False

    params.n_parallel = setting("SLOTS", 1)
    params.n_ctx = setting("CONTEXT", 8192) * params.n_parallel
    params.cache_ram_mib = setting("CACHE_MB", 512)
    if params.n_parallel == 1:
        params.slot_prompt_similarity = 0.0  # always look in the cache for the prompt that fits best
    for cpu in (params.cpuparams, params.cpuparams_batch):
        cpu.n_threads = setting("THREADS", usable_cores())
        cpu.poll = 0
    return params


def serve(path: Path, folder: Path) -> None:
    import xllamacpp

    model, key, idle_seconds = describe(path), secrets.token_urlsafe(32), setting("IDLE_SECONDS", 900)
    llama = xllamacpp.Server(llama_settings(path, model, key))
    server = Server(
        model.name,
        f"llama.cpp (xllamacpp {metadata.version('xllamacpp')})",
        llama.listening_address,
        key,
        os.getpid(),
        idle_seconds,
        model.is_smollm3,
    )
    server.save(folder)
    threading.Thread(target=_stop_when_idle, args=[server, folder], daemon=True).start()
    while _is_wanted(server, folder):
        time.sleep(0.25)
    _leave(0)


def _is_wanted(server: Server, folder: Path) -> bool:
    """With its state gone or damaged, no kernel could find this server again."""
    try:
        return Server(**json.loads((folder / STATE).read_text(encoding="utf-8"))) == server
    except (OSError, ValueError, TypeError):
        return False


def _stop_when_idle(server: Server, folder: Path) -> None:
    """llama.cpp is asked, so that a client which goes round the gateway counts too."""
    last_tasks, last_used = None, time.monotonic()
    while time.monotonic() - last_used < server.idle_seconds:
        time.sleep(min(10, server.idle_seconds / 4))
        try:
            slots = get_json(f"{server.url}/slots", server.key)
        except TimeoutError:  # it answers between batches, and a batch can be long
            last_used = time.monotonic()
            continue
        except (OSError, ValueError):
            break
        tasks = [slot.get("id_task") for slot in slots]
        if tasks != last_tasks or any(slot["is_processing"] for slot in slots):
            last_tasks, last_used = tasks, time.monotonic()
    with suppress(OSError):
        (folder / STATE).unlink()


def _leave(status: int) -> NoReturn:
    """At once: llama.cpp's own shutdown waits for its clients."""
    os._exit(status)


if __name__ == "__main__":
    model_path, own_folder = map(Path, sys.argv[1:])
    with FileLock(own_folder / ALIVE, timeout=2):
        try:
            serve(model_path, own_folder)
        except (LocalModelError, RuntimeError) as error:
            print(error, file=sys.stderr, flush=True)
            _leave(1)
