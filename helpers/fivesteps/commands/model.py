"""Manage the built-in model, which local mode runs on this machine.

`get` downloads it, `status` says what local mode would use and what is running, and `stop` frees its memory.
"""

import argparse
from pathlib import Path

from fivesteps.commands import CommandError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["get", "status", "stop"])


def run(args: argparse.Namespace) -> int:
    from fivesteps.course.modes import SetupError

    try:
        {"get": _get, "status": _status, "stop": _stop}[args.action]()
    except SetupError as error:
        raise CommandError(str(error)) from None
    except OSError as error:
        raise CommandError(f"Could not {args.action} the model: {error}") from None
    return 0


def _get() -> None:
    from fivesteps.course.local_mode import DOWNLOAD, download_model

    print(f"The built-in model is {DOWNLOAD}.", flush=True)
    print(f'It is ready, in {download_model()}.\nTry it: fivesteps ask --mode local "your question"')


def _status() -> None:
    from fivesteps.course.extras import missing
    from fivesteps.course.local_mode import setup_errors

    print(_choice())
    if missing("local"):
        print("The `local` extra is not installed. `fivesteps model get` installs it.")
        return
    from fivesteps.local import servers

    with setup_errors():
        running = servers.running()
    for folder, server in running.items():
        print(f"Running: {server.model} on {server.engine}, at {server.url} (process {server.pid}).")
        print(f"  It stops after {server.idle_seconds} idle seconds. Its key and its log are in {folder}.")
    if not running:
        print("No built-in server is running. Local mode starts one when it needs one.")


def _choice() -> str:
    from fivesteps.course.extras import missing
    from fivesteps.course.local_mode import DOWNLOAD, choose_model
    from fivesteps.local import LocalModelError, download, model_file

    try:
        chosen = choose_model()
        if chosen is None and not missing("local"):
            chosen = download.cached()
        if chosen is None:
            return f"Local mode uses {DOWNLOAD}. It is not downloaded: run `fivesteps model get`."
        if isinstance(chosen, Path):
            return f"Local mode uses {model_file.describe(chosen).name}, from {chosen}."
        return f"Local mode uses {chosen.model} on {chosen.server}, at {chosen.place}."
    except LocalModelError as error:
        return f"Local mode can't start. {error}"


def _stop() -> None:
    from fivesteps.course.extras import missing
    from fivesteps.course.local_mode import setup_errors

    if missing("local"):
        raise CommandError("This Python lacks the `local` extra, so it has started no server.")
    from fivesteps.local import servers

    with setup_errors():
        stopped = servers.stop_all()
    print("\n".join(f"Stopped {server.model}." for server in stopped) or "No built-in server was running.")
