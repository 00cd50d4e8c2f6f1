"""The README's two commands, on the system's own Python, and the route for a room with no network."""

import re
import secrets
import shlex
import socket
import subprocess
import time
from pathlib import Path

import httpx
import pytest

from environments import ENV, FRAMEWORKS, check_lesson, copy_project, run, versions
from fivesteps.paths import ROOT

SYSTEM_PYTHON = "/usr/bin/python3"
MOST_MEGABYTES = 650
# Nothing listens on the discard port, so pip can't fetch, whichever index it is set to use.
NO_NETWORK = ENV | {"PIP_PROXY": "http://127.0.0.1:9", "PIP_NO_CACHE_DIR": "1"}

pytestmark = pytest.mark.skipif(
    not Path("/etc/debian_version").exists(), reason="this is not Debian or Ubuntu"
)


def documented(page, start):
    """The command in a page's examples that starts so, with the system's Python."""
    line = re.search(f"^{re.escape(start)}.*", (ROOT / page).read_text(encoding="utf-8"), re.MULTILINE)[0]
    return [SYSTEM_PYTHON, *shlex.split(line, comments=True)[1:]]


def system_packages():
    return run(SYSTEM_PYTHON, "-m", "pip", "list", "--format=freeze")


def without_ensurepip(folder):
    """As on a machine that lacks python3-venv."""
    (folder / "sitecustomize.py").write_text(
        'import sys\nsys.modules["ensurepip"] = None\n', encoding="utf-8"
    )
    return {"PYTHONPATH": str(folder)}


def first_page(command, folder, env):
    """Start JupyterLab, and return the address that it sends a browser to."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    token, log = secrets.token_hex(16), folder / "start.log"
    command = [*command, "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port", str(port)]
    with log.open("wb") as output:
        server = subprocess.Popen(
            command, cwd=folder, env=env | {"JUPYTER_TOKEN": token}, stdout=output, stderr=output
        )
    try:
        while b"is running at" not in log.read_bytes():
            assert server.poll() is None, log.read_text(encoding="utf-8")
            time.sleep(0.2)
        return httpx.get(f"http://127.0.0.1:{port}/?token={token}", trust_env=False).headers["location"]
    finally:
        server.terminate()
        server.wait()


def test_the_readmes_commands(tmp_path):
    before = system_packages()
    clone = copy_project(tmp_path / "cursul meu, în clonă")
    python = clone / ".venv-course/bin/python"

    page = first_page(documented("README.md", "python3 start.py"), clone, ENV | without_ensurepip(tmp_path))
    assert page.startswith("/lab/tree/notebooks/00_start_here.ipynb")
    check_lesson(python, clone / "notebooks/00_start_here.ipynb", tmp_path)
    megabytes = int(run("du", "-sk", python.parents[1]).split()[0]) * 1024 // 10**6
    print(f"The first start installed {megabytes} MB.")
    assert megabytes <= MOST_MEGABYTES

    first_versions = versions(python)
    assert "litellm" not in first_versions
    check_lesson(python, clone / f"notebooks/{FRAMEWORKS}.ipynb", tmp_path, installs=True)
    assert first_versions.items() <= versions(python).items()

    # Again, from elsewhere and with no network. What the elective added is still there.
    page = first_page([SYSTEM_PYTHON, clone / "start.py", "lab", "mine"], tmp_path, NO_NETWORK)
    assert page.startswith("/lab/tree/00_start_here.ipynb")
    assert "litellm" in versions(python)

    some = ["-n0", "tests/test_results.py", f"notebooks/{FRAMEWORKS}.ipynb"]  # .ci/run has run them all
    assert " passed" in run(*documented("README.md", "python3 start.py test"), *some, cwd=clone)
    assert system_packages() == before


def test_a_room_with_no_network(tmp_path):
    clone = copy_project(tmp_path / "on a stick")
    run(*documented("docs/teaching.md", "python3 -m pip wheel"), cwd=clone)
    env = NO_NETWORK | without_ensurepip(tmp_path)
    assert "The course can run here" in run(SYSTEM_PYTHON, "start.py", "doctor", cwd=clone, env=env)
    assert " passed" in run(
        SYSTEM_PYTHON, "start.py", "test", "-n0", f"notebooks/{FRAMEWORKS}.ipynb", cwd=clone, env=env
    )
    assert "all installed" in run(SYSTEM_PYTHON, "start.py", "doctor", cwd=clone, env=env)
