"""Open the course in JupyterLab.

With a FOLDER, the lessons are copied there first; a file that is already there is never replaced.
Options, before or after it, go to JupyterLab, as in `fivesteps lab my-lessons --port 8890 --no-browser`.
"""

import argparse
import importlib.util
import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from fivesteps.commands import CommandError
from fivesteps.paths import IN_CHECKOUT, ROOT, lessons

DEFAULT_FOLDER = "fivesteps-lessons"
UPLOAD_MB = 200  # the largest file that lesson 16's panel takes

# Jupyter reads these before the user's own files, for this server only.
_JUPYTER_FILES = {
    # This Python, whichever one "python3" names on this machine.
    "kernels/python3/kernel.json": {
        "argv": [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"],
        "display_name": "Python 3",
        "language": "python",
    },
    # An upload reaches the kernel as one message.
    "jupyter_server_config.json": {
        "ServerApp": {"tornado_settings": {"websocket_max_message_size": (UPLOAD_MB + 1) * 10**6}}
    },
    # No news, no update check, and no pop-up that asks about them.
    "labconfig/page_config.json": {
        "disabledExtensions": {"@jupyterlab/apputils-extension:announcements": True}
    },
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [FOLDER] [JUPYTERLAB OPTION ...]"
    parser.add_argument(
        "passed_on",
        nargs=argparse.REMAINDER,
        metavar="FOLDER",
        help=f"default: the checkout's own lessons or, from an installed package, ./{DEFAULT_FOLDER}",
    )


def run(args: argparse.Namespace) -> int:
    named, options = _folder_and_options(args.passed_on)
    if IN_CHECKOUT and named is None:
        root, first = ROOT, lessons()[0]
    else:
        root = Path(named or DEFAULT_FOLDER).expanduser().absolute()
        first = root / lessons()[0].name
        copied = copy_lessons(root)
        print(f"{root}: copied {copied} lessons, and left {len(lessons()) - copied} of yours as they were.")
    if importlib.util.find_spec("jupyterlab") is None:
        raise CommandError(
            "JupyterLab is not installed. Run `pip install jupyterlab` and try again, "
            f"or open {first} in your own editor, with this Python as its kernel: {sys.executable}"
        )
    if hasattr(os, "geteuid") and os.geteuid() == 0 and "--allow-root" not in options:
        raise CommandError(
            "JupyterLab does not start as root unless told to. Add --allow-root to this command "
            "(and --no-browser, in a container), or run it as an ordinary user."
        )
    return _serve(root, first, options)


def _folder_and_options(words: list[str]) -> tuple[str | None, list[str]]:
    """The folder is the word that is neither an option nor an option's value."""
    folders, options = [], []
    previous = ""
    for word in words:
        if word.startswith("-") or _takes_a_value(previous):
            options.append(word)
        else:
            folders.append(word)
        previous = word
    if len(folders) > 1:
        raise CommandError(f"Name one folder, not {' and '.join(folders)}. Put a name with spaces in quotes.")
    return next(iter(folders), None), options


def _takes_a_value(word: str) -> bool:
    """As `--port` does. Only JupyterLab knows which of its options stand alone, as `--no-browser` does."""
    if not word.startswith("-") or "=" in word:
        return False
    if importlib.util.find_spec("jupyterlab") is None:
        return True
    from jupyterlab.labapp import LabApp

    return word.lstrip("-") not in LabApp.flags


def copy_lessons(folder: Path) -> int:
    """Copy the lessons that `folder` lacks, and say how many that was."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        copied = 0
        for lesson in lessons():
            with suppress(FileExistsError), (folder / lesson.name).open("xb") as copy:
                copy.write(lesson.read_bytes())
                copied += 1
    except OSError as error:
        raise CommandError(f"Can't copy the lessons to {folder}: {error}. Name another folder.") from None
    return copied


def _serve(root: Path, first: Path, options: list[str]) -> int:
    command = [
        *(sys.executable, "-m", "jupyterlab"),
        f"--ServerApp.root_dir={root}",
        f"--LabApp.default_url=/lab/tree/{quote(first.relative_to(root).as_posix())}",
        *options,
    ]
    with tempfile.TemporaryDirectory(prefix="fivesteps-") as folder:
        for name, content in _JUPYTER_FILES.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(content), encoding="utf-8")
        env = dict(os.environ, FIVESTEPS_UPLOAD_MB=str(UPLOAD_MB))
        for name in ("JUPYTER_PATH", "JUPYTER_CONFIG_PATH"):
            env[name] = os.pathsep.join(filter(None, [folder, env.get(name)]))
        server = subprocess.Popen(command, env=env)
        signal.signal(signal.SIGTERM, lambda *_: server.terminate())
        while True:
            with suppress(KeyboardInterrupt):  # Ctrl-C reaches JupyterLab too, which asks before it stops
                return server.wait()
