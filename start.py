"""Start Five Steps, with nothing but Python and pip.

    python3 start.py [JUPYTERLAB OPTION ...]   JupyterLab, open at lesson 00
    python3 start.py test [PYTEST OPTION ...]  the unit tests and every lesson
    python3 start.py COMMAND ...               any `fivesteps` command, such as doctor or `lab FOLDER`

The first start installs the course in .venv-course, beside this file, and changes no other Python.
To uninstall, delete that folder. If a folder named wheels is here too, packages come only from that.
"""

from __future__ import annotations  # so that an old Python gets as far as our message

import hashlib
import os
import platform
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
WHEELS = ROOT / "wheels"
ENVIRONMENT = ROOT / ".venv-course"
RECEIPT = ENVIRONMENT / "installed.txt"  # written last, so an install that was cut short has none
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)
PIP_INSTALL = ["install", "--no-user", "--disable-pip-version-check", "--retries=2", "--no-compile"]
FIRST_IMPORTS = "fivesteps.course, anthropic, google.genai, openai, ipywidgets, matplotlib.pyplot"


def main(arguments: list[str]) -> None:
    if arguments in (["-h"], ["--help"]):
        print(__doc__)
        return
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(
            f"Five Steps needs Python 3.11 or later, and this is {platform.python_version()}. "
            "Install a newer one (https://www.python.org/downloads/), and run this file with it."
        )
    set_variables()
    testing = arguments[:1] == ["test"]
    with one_at_a_time():
        prepare()
        if testing and not can_import("pytest, nbval, xdist"):
            install_course("start,pytest")  # the tests add the rest of what they need
    if testing:
        os.chdir(ROOT)
        hand_over("pytest", *arguments[1:])
    elif arguments and not arguments[0].startswith("-"):
        hand_over("fivesteps", *arguments)
    else:
        hand_over("fivesteps", "lab", *arguments)


def set_variables() -> None:
    """As if the environment were activated. Kernels inherit these, so an elective finds the wheels too."""
    os.environ["VIRTUAL_ENV"] = str(ENVIRONMENT)
    os.environ["PATH"] = os.pathsep.join([str(PYTHON.parent), *os.get_exec_path()])
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each lesson would compile its imports again
    if WHEELS.is_dir():
        os.environ["PIP_NO_INDEX"] = "1"
        os.environ["PIP_FIND_LINKS"] = WHEELS.as_uri()  # pip would split a plain path at its spaces


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """A second terminal waits for the first one's install. Windows has no such lock."""
    with Path(__file__).open("rb") as this_file:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(this_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                print("Waiting for another start.py to finish installing.", flush=True)
                fcntl.flock(this_file, fcntl.LOCK_EX)
            except OSError:
                pass  # some network drives have no locks either
        yield


def prepare() -> None:
    """Install the course, unless this version of it is installed from this folder."""
    wanted = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    # An environment loses its packages when the Python that made it is removed or replaced.
    if not (RECEIPT.exists() and can_import("pip")):
        print(f"Installing the course in {ENVIRONMENT}. This happens once, and takes minutes.", flush=True)
        create_environment()
    elif RECEIPT.read_text(encoding="utf-8") != wanted:
        print("The course has changed or moved, so its packages are being checked.", flush=True)
    else:
        return
    install_course("start")
    can_import(FIRST_IMPORTS)  # compiles what lessons use; compiling everything would take 200 MB more
    RECEIPT.write_text(wanted, encoding="utf-8")


def can_import(modules: str) -> bool:
    try:
        return subprocess.run([PYTHON, "-I", "-c", f"import {modules}"], capture_output=True).returncode == 0
    except OSError:
        return False


def create_environment() -> None:
    has_ensurepip = find_spec("ensurepip") is not None  # Debian and Ubuntu keep it in python3-venv
    if not (has_ensurepip or find_spec("pip")):
        sys.exit("This Python has no pip. On Debian or Ubuntu, run `sudo apt install python3-pip` first.")
    if subprocess.call([sys.executable, "-m", "venv", "--clear", "--without-pip", ENVIRONMENT]) != 0:
        sys.exit(f"Could not make {ENVIRONMENT}. Copy the course to a folder of your own, and try there.")
    if has_ensurepip:
        install(PYTHON, "-I", "-m", "ensurepip", "--default-pip")
    else:
        install(sys.executable, "-m", "pip", "--python", PYTHON, *PIP_INSTALL, "pip")


def install_course(extras: str) -> None:
    install(PYTHON, "-I", "-m", "pip", *PIP_INSTALL, "--editable", f".[{extras}]")


def install(*command: str | Path) -> None:
    if subprocess.call(command, cwd=ROOT) == 0:
        return
    if WHEELS.is_dir():
        advice = f"Packages come only from {WHEELS}: make it again, or remove it to use the network."
    else:
        advice = "It needs the network: connect, and run this again. With none, see docs/teaching.md."
    sys.exit(f"The install failed, for the reason above. {advice}")


def hand_over(module: str, *arguments: str) -> None:
    """Become the program, so that Ctrl-C and the exit code are its own."""
    command = [str(PYTHON), "-m", module, *arguments]
    if sys.platform != "win32":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # on Windows we can only wait for it
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit("\nStopped. Run the same command to try again.")
