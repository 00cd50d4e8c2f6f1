"""A simulation of Colab: its Python and its package versions, in a kernel that has never seen the course.

colab-pins.txt lists the versions that Colab preinstalls. FIVESTEPS_COLAB_PINS can name a newer list.
"""

import os
import shutil
import subprocess
from pathlib import Path

import nbformat
import pytest
from nbclient.exceptions import CellExecutionError

from environments import (
    ENV,
    FRAMEWORKS,
    LESSONS,
    check_lesson,
    copy_project,
    execute,
    make_environment,
    run,
    versions,
)

PINS = Path(os.environ.get("FIVESTEPS_COLAB_PINS", Path(__file__).with_name("colab-pins.txt"))).absolute()
PYTHON = "3.13"
OLD_CHARDET = "chardet==5.2.0"  # the one package of Colab's that the course itself replaces
INSTRUCTOR_UPGRADES = {"aiohttp", "cachetools", "requests", "urllib3"}  # no release of it accepts Colab's
UPGRADES = {FRAMEWORKS: INSTRUCTOR_UPGRADES, "20_ship_it": {"opentelemetry-api"}}  # as FastAPI asks


@pytest.fixture(scope="module")
def new_colab(tmp_path_factory):
    """A function that makes a runtime, and returns its Python and the versions that must not change."""
    found = subprocess.run(["uv", "python", "find", "--system", "--no-project", PYTHON], capture_output=True)
    python = PYTHON  # uv finds it, or downloads it
    if found.returncode and shutil.which("micromamba"):
        prefix = tmp_path_factory.mktemp("python") / "env"
        run("micromamba", "create", "--yes", "--prefix", prefix, "--channel=conda-forge", f"python={PYTHON}")
        python = prefix / "bin" / "python"

    def make():
        folder = tmp_path_factory.mktemp("colab") / "env"
        runtime = make_environment(folder, "-r", PINS, "pip", OLD_CHARDET, python=python)
        lines = PINS.read_text(encoding="utf-8").lower().replace("_", "-").splitlines()
        pinned = {line.partition("==")[0] for line in lines} - {"chardet"}
        return runtime, {name: version for name, version in versions(runtime).items() if name in pinned}

    return make


@pytest.fixture(scope="module")
def colab(new_colab):
    return new_colab()


def changed(python, pinned):
    now = versions(python)
    return {name: (version, now.get(name)) for name, version in pinned.items() if now.get(name) != version}


def uninstall(python):
    run("uv", "pip", "uninstall", "--python", python, "fivesteps", cwd=python.parent)


def set_up_cell(project, lesson):
    notebook = nbformat.read(project / "notebooks" / f"{lesson}.ipynb", as_version=4)
    notebook.cells = [next(cell for cell in notebook.cells if cell.cell_type == "code")]
    return notebook


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_installs_the_course_and_runs_with_no_restart(colab, new_colab, published, lesson, tmp_path):
    python, pinned = new_colab() if lesson in UPGRADES else colab
    check_lesson(python, published / "notebooks" / f"{lesson}.ipynb", tmp_path, installs=True)
    assert set(changed(python, pinned)) <= UPGRADES.get(lesson, set())


def test_a_file_loads_although_the_old_chardet_was_in_memory(colab, published, tmp_path):
    uninstall(colab[0])
    run("uv", "pip", "install", "--python", colab[0], OLD_CHARDET, cwd=tmp_path)
    notebook = nbformat.read(published / "notebooks" / "16_your_own_data.ipynb", as_version=4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell("import requests  # which imports chardet"))
    notebook.cells.append(nbformat.v4.new_code_cell("import chardet; assert chardet.__version__ != '5.2.0'"))
    execute(colab[0], notebook, tmp_path, env=ENV)


def test_before_publishing_the_cell_asks_for_an_upload(colab, unpublished, tmp_path):
    uninstall(colab[0])
    notebook = set_up_cell(unpublished, LESSONS[0])
    with pytest.raises(CellExecutionError, match="No module named 'fivesteps'"):
        execute(colab[0], notebook, tmp_path)
    printed = "".join(output.get("text", "") for output in notebook.cells[0].outputs)
    assert "Upload fivesteps.zip or the wheel" in printed


@pytest.mark.parametrize(("upload", "lesson"), [("wheel", "01_openai"), ("zip", "14_mcp")])
def test_the_cell_installs_an_upload(colab, unpublished, wheel, upload, lesson, tmp_path):
    python, pinned = colab
    uninstall(python)
    if upload == "wheel":
        shutil.copy(wheel, tmp_path)
    else:  # with one folder at its top, as GitHub makes them
        copy_project(tmp_path / "source" / "fivesteps-main")
        shutil.make_archive(str(tmp_path / "fivesteps-main"), "zip", tmp_path / "source")
    execute(python, set_up_cell(unpublished, lesson), tmp_path, env=ENV)
    assert "fivesteps" in versions(python)
    assert changed(python, pinned) == {}
