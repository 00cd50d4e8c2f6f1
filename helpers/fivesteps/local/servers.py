"""Find, start and stop the server that all of a user's kernels share: one for each model file.

Each has a private folder. The server holds `alive.lock` there for as long as it lives, and the system frees
the lock however it dies. So `server.json` is believed only while the lock is held, and a pid never alone.
"""

import hashlib
import json
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from fivesteps.local import LocalModelError
from fivesteps.local.resources import check_memory

STATE, ALIVE, LOG = "server.json", "alive.lock", "server.log"
_LONGEST_START = 300  # seconds, for a large file on a slow disk
_LONGEST_STOP = 5


@dataclass(frozen=True)
class Server:
    model: str
    engine: str
    url: str
    key: str = field(repr=False)
    pid: int
    idle_seconds: int
    has_our_template: bool

    def save(self, folder: Path) -> None:
        draft = folder / f"{STATE}.new"
        draft.touch(mode=0o600)
        draft.write_text(json.dumps(asdict(self)), encoding="utf-8")
        draft.replace(folder / STATE)


def ensure_running(model: Path) -> Server:
    """The model's server, which is started first if need be. Cheap enough to call for each request."""
    try:
        folder = folder_for(model)
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        with _in_charge_of(folder):
            return _find(folder) or _start(model, folder)
    except OSError as error:
        raise LocalModelError(f"The model's server could not start: {error}.") from error


def running() -> dict[Path, Server]:
    found = {}
    for folder in _folders():
        with _in_charge_of(folder):
            if server := _find(folder):
                found[folder] = server
    return found


def stop_all() -> list[Server]:
    stopped = []
    for folder in _folders():
        with _in_charge_of(folder):
            if server := _find(folder):
                _stop(server, folder)
                stopped.append(server)
    return stopped


def folder_for(model: Path) -> Path:
    """A file that has been replaced is another model."""
    facts = model.stat()
    identity = repr((str(model.resolve()), facts.st_size, facts.st_mtime_ns))
    return _home() / hashlib.sha256(identity.encode()).hexdigest()[:16]


def _home() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute()
    return cache / "fivesteps" / "servers" / socket.gethostname()  # machines may share a home folder


def _folders() -> list[Path]:
    return sorted(lock.parent for lock in _home().glob(f"*/{ALIVE}"))


@contextmanager
def _in_charge_of(folder: Path) -> Iterator[None]:
    """One kernel at a time looks, starts or stops, so two that begin together get one server."""
    with FileLock(folder / "control.lock"):
        yield


def _is_alive(folder: Path) -> bool:
    try:
        with FileLock(folder / ALIVE, blocking=False):
            return False
    except Timeout:
        return True


def _find(folder: Path) -> Server | None:
    """A server that lives and has no state is loading, or is about to stop. Wait to see which."""
    deadline = time.monotonic() + _LONGEST_START
    while _is_alive(folder):
        with suppress(FileNotFoundError, ValueError, TypeError):
            return Server(**json.loads((folder / STATE).read_text(encoding="utf-8")))
        if time.monotonic() > deadline:
            raise LocalModelError(f"The model's server is stuck. Its log is {folder / LOG}.")
        time.sleep(0.05)
    return None


def _start(model: Path, folder: Path) -> Server:
    check_memory(model.stat().st_size)
    (folder / STATE).unlink(missing_ok=True)
    with (folder / LOG).open("wb") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "fivesteps.local.serve", str(model), str(folder)],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=_environment(),
            start_new_session=True,  # it outlives this kernel, and does not hear its interrupts
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    threading.Thread(target=process.wait, daemon=True).start()
    deadline = time.monotonic() + _LONGEST_START
    while process.returncode is None and not (folder / STATE).exists():
        if time.monotonic() > deadline:
            process.kill()
        time.sleep(0.05)
    if server := _find(folder):
        return server
    last_lines = (folder / LOG).read_text(encoding="utf-8", errors="replace").strip().splitlines()[-5:]
    raise LocalModelError(
        f"llama.cpp could not serve {model.name}. The file may be cut short, too large for this machine's "
        f"memory, or too new for xllamacpp. {folder / LOG} ends:\n" + "\n".join(last_lines)
    )


def _environment() -> dict[str, str]:
    # llama.cpp reads settings from these, and some would move it off loopback.
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("LLAMA_", "AIP_"))}
    # By default a thread spins for milliseconds while it waits for another, which is ruinous on busy cores.
    if "OMP_WAIT_POLICY" not in kept:
        kept.setdefault("GOMP_SPINCOUNT", "3000")
    return kept


def _stop(server: Server, folder: Path) -> None:
    (folder / STATE).unlink(missing_ok=True)  # the server watches for this
    try:
        with FileLock(folder / ALIVE, timeout=_LONGEST_STOP):
            return
    except Timeout:  # it hangs
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(server.pid)
            if str(folder) in process.cmdline():
                process.kill()
