"""Packages that only some of the course needs, installed when they are first wanted."""

import importlib
import os
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterable
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement

from fivesteps.course.errors import SetupError
from fivesteps.paths import ROOT

LESSON_EXTRAS = {
    "11_latency_and_cost": "prices",
    "12_evaluation": "prices",
    "14_mcp": "mcp",
    "15_open_models_and_frameworks": "frameworks",
    "16_your_own_data": "excel",
    "17_tool_design": "prices",
    "20_ship_it": "service",
}


def install_extra(extra: str) -> None:
    """Give this Python an extra from pyproject.toml. If it has that already, say and do nothing."""
    _forget_replaced_chardet()
    wanted = missing(extra)
    if not wanted:
        return
    if _is_system_python():
        raise SetupError(
            f"This needs {', '.join(wanted)}, and the course never changes a system Python "
            f"({sys.executable}). Start it with `python3 start.py`, or use a virtual environment."
        )
    print(f"Installing {', '.join(wanted)}. This happens once, and can take a few minutes.", flush=True)
    done = subprocess.run(
        [*_installer(), *wanted, *_versions_to_keep()],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    importlib.invalidate_caches()
    if done.returncode != 0:
        last_lines = "\n".join(done.stderr.strip().splitlines()[-6:])
        raise SetupError(
            f"Could not install {', '.join(wanted)}. That needs the network once, so if you are offline, "
            "connect and run this again. For a room with no network, see docs/teaching.md.\n"
            f"The installer said:\n{last_lines}"
        )
    print("Installed.", flush=True)


def missing(extra: str) -> list[str]:
    """The extra's requirements that this Python does not meet."""
    return [str(needed) for needed in requirements(extra) if not _is_met(needed)]


def requirements(extra: str) -> list[Requirement]:
    """What an extra lists, with any of our other extras that it names spelt out."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    if extra not in extras:
        raise SetupError(f"There is no extra {extra!r}. The extras are: {', '.join(extras)}.")
    found = []
    for needed in map(Requirement, extras[extra]):
        if needed.name == project["name"]:
            for included in sorted(needed.extras):
                found += requirements(included)
        elif needed.marker is None or needed.marker.evaluate():
            found.append(needed)
    return found


def _is_met(needed: Requirement) -> bool:
    try:
        installed = metadata.distribution(needed.name)
    except metadata.PackageNotFoundError:
        return False
    if not needed.specifier.contains(installed.version, prereleases=True):
        return False
    return all(_is_met(each) for each in _added_by(needed.extras, installed))


def _added_by(extras: Iterable[str], package: metadata.Distribution) -> list[Requirement]:
    """What a package's own extras bring, as `binary` does for psycopg."""
    listed = [Requirement(line) for line in package.requires or []]
    added = []
    for extra in extras:
        added += [each for each in listed if each.marker and each.marker.evaluate({"extra": extra})]
    return added


def _versions_to_keep() -> list[str]:
    """Replay depends on the SDKs' versions, so an extra may not move them."""
    names = [tested.name for tested in requirements("tested")]
    return [f"{name}=={metadata.version(name)}" for name in names if _is_met(Requirement(name))]


def _forget_replaced_chardet() -> None:
    """Colab may load its old chardet before the set-up cell replaces it. Lesson 16 needs the new one."""
    loaded = sys.modules.get("chardet")
    if loaded is None or loaded.__version__ == metadata.version("chardet"):
        return
    for name in list(sys.modules):
        if name.partition(".")[0] == "chardet":
            del sys.modules[name]


def _is_system_python() -> bool:
    """Colab's doesn't count, because it is thrown away. Conda's base does, because conda runs on it."""
    prefix = Path(sys.prefix)
    in_venv = sys.prefix != sys.base_prefix
    in_conda_environment = (prefix / "conda-meta").is_dir() and not (prefix / "condabin").is_dir()
    on_colab = "COLAB_RELEASE_TAG" in os.environ or "google.colab" in sys.modules
    return not (in_venv or in_conda_environment or on_colab)


def _installer() -> list[str]:
    """The environment's own pip or, since uv makes environments without one, uv."""
    if find_spec("pip"):
        options = ["--no-user", "--disable-pip-version-check", "--retries=2"]
        return [sys.executable, "-m", "pip", "install", *options]
    uv = shutil.which(os.environ.get("UV", "uv"))  # `uv run` sets UV
    if uv is None:
        raise SetupError(
            f"There is neither pip nor uv to install with. Run `{sys.executable} -m ensurepip` and try again."
        )
    return [uv, "pip", "install", "--python", sys.executable]
