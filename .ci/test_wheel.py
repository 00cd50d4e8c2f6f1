"""The plain install, from a built wheel, far from the checkout."""

import shutil
import subprocess
import zipfile

import pytest

from environments import (
    CORE,
    ENV,
    LESSONS,
    OFFLINE,
    build_wheel,
    check_lesson,
    copy_project,
    make_environment,
    run,
    versions,
)
from fivesteps.paths import CASSETTES, EXAMPLES, NOTEBOOKS, ROOT, SOLUTIONS, lessons


@pytest.fixture(scope="module")
def plain(wheel, tmp_path_factory):
    return make_environment(tmp_path_factory.mktemp("plain") / "mediu în încercare", wheel, "ipykernel")


def test_the_wheel_carries_the_course_and_nothing_private(tmp_path):
    project = copy_project(tmp_path)
    private = [
        "data/.env",
        "data/cassettes/.unfinished/01_openai/private.json",
        "data/recording-model/weights/private.safetensors",
        "data/recording-model/private.gguf",
        "notebooks/.ipynb_checkpoints/01_private.ipynb",
        "examples/service-data/ana.header",
        "notebooks/private.csv",
        "notebooks/solutions/__pycache__/private.pyc",
    ]
    for name in private:
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).touch()
    run("uv", "build", "--wheel", cwd=project)
    with zipfile.ZipFile(next((project / "dist").glob("*.whl"))) as archive:
        bundled = {name.removeprefix("fivesteps/bundle/") for name in archive.namelist()}
    wanted = [*lessons(), *SOLUTIONS.glob("*.py"), *CASSETTES.glob("*.json"), *ROOT.glob("data/shop/*")]
    assert {path.relative_to(ROOT).as_posix() for path in wanted} <= bundled
    assert not bundled & set(private)


def test_an_editable_install_reads_the_checkout(unpublished, tmp_path):
    python = make_environment(tmp_path / "env", "--editable", unpublished)
    assert run(python, "-c", "from fivesteps.paths import ROOT; print(ROOT)").strip() == str(unpublished)


def test_doctor_passes(plain, tmp_path):
    assert "The course can run here" in run(plain, "-m", "fivesteps", "doctor", cwd=tmp_path, env=OFFLINE)


def test_lab_copies_the_lessons_and_asks_for_jupyterlab(plain, tmp_path):
    assert "jupyterlab" not in versions(plain)
    command = [plain, "-m", "fivesteps", "lab", "mine"]
    done = subprocess.run(command, cwd=tmp_path, env=ENV, capture_output=True, encoding="utf-8")
    assert "pip install jupyterlab" in done.stderr
    assert [path.stem for path in lessons(tmp_path / "mine")] == LESSONS


@pytest.mark.parametrize("lesson", CORE)
def test_a_core_lesson_runs_alone(plain, lesson, tmp_path):
    check_lesson(plain, NOTEBOOKS / f"{lesson}.ipynb", tmp_path)


def test_the_example_comes_with_the_wheel_and_a_copy_passes_its_tests(wheel, tmp_path):
    python = make_environment(tmp_path / "env", f"{wheel}[service]", "pytest")
    assert "ana (clerk)" in run(python, "-m", "fivesteps", "service", "user", "ana", "clerk", cwd=tmp_path)
    bundled = run(python, "-c", "from fivesteps.paths import EXAMPLES; print(EXAMPLES)", cwd=tmp_path).strip()
    assert bundled != str(EXAMPLES)
    shutil.copytree(bundled, tmp_path / "my service")
    run(python, "-m", "pytest", "my service", cwd=tmp_path, env=OFFLINE)


def test_crlf_line_endings_change_nothing(tmp_path):
    """As in a Windows checkout that ignores .gitattributes."""
    project = copy_project(tmp_path / "project")
    for path in project.rglob("*"):
        if path.suffix in (".py", ".json", ".jsonl", ".csv", ".sql", ".ipynb"):
            path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    python = make_environment(tmp_path / "env", build_wheel(project), "ipykernel")
    check_lesson(python, project / "notebooks" / "01_openai.ipynb", tmp_path)


def test_the_lower_bounds_are_true(wheel, tmp_path):
    lowest = ["--resolution=lowest-direct", "--requirement", ROOT / "pyproject.toml"]
    python = make_environment(tmp_path / "env", *lowest, wheel, "ipykernel>=6.17.1")
    assert "(tested: " in run(python, "-m", "fivesteps", "doctor", cwd=tmp_path, env=OFFLINE)
    check_lesson(python, NOTEBOOKS / "04_one_loop.ipynb", tmp_path)
