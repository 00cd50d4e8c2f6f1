"""What start.py decides to do. .ci/test_start.py runs its installs for real."""

import importlib.util
import os
import subprocess
import sys
import tomllib

import pytest

from fivesteps.paths import ROOT


@pytest.fixture
def launcher(tmp_path, monkeypatch):
    """start.py in a folder of its own, noting each step that it would take."""
    for name in ("start.py", "pyproject.toml"):
        (tmp_path / name).write_bytes((ROOT / name).read_bytes())
    spec = importlib.util.spec_from_file_location("start", tmp_path / "start.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.steps = []

    def create_environment():
        module.ENVIRONMENT.mkdir(exist_ok=True)
        module.steps.append("create")

    module.create_environment = create_environment
    module.install_course = module.steps.append
    module.can_import = lambda modules: True
    module.hand_over = lambda *command: module.steps.append(" ".join(command))
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.chdir(tmp_path)
    return module


def steps(launcher, *arguments):
    launcher.steps.clear()
    launcher.main(list(arguments))
    return launcher.steps


@pytest.mark.parametrize(
    ("arguments", "command"),
    [
        ([], "fivesteps lab"),
        (["--port", "8890"], "fivesteps lab --port 8890"),
        (["doctor", "--local"], "fivesteps doctor --local"),
        (["test", "-k", "shop"], "pytest -k shop"),
    ],
)
def test_only_the_first_start_installs(launcher, arguments, command):
    assert steps(launcher, *arguments) == ["create", "start", command]
    assert steps(launcher, *arguments) == [command]


def test_an_install_that_was_cut_short_starts_afresh(launcher):
    def interrupt(extras):
        raise KeyboardInterrupt

    launcher.install_course = interrupt
    with pytest.raises(KeyboardInterrupt):
        steps(launcher)
    launcher.install_course = launcher.steps.append
    assert steps(launcher) == ["create", "start", "fivesteps lab"]


def test_new_requirements_keep_the_environment(launcher):
    steps(launcher)
    (launcher.ROOT / "pyproject.toml").write_text("changed", encoding="utf-8")
    assert steps(launcher) == ["start", "fivesteps lab"]


def test_an_environment_that_no_longer_runs_is_made_again(launcher):
    steps(launcher)
    launcher.can_import = lambda modules: False
    assert steps(launcher, "test") == ["create", "start", "start,pytest", "pytest"]


def test_an_old_python_is_told_so_before_anything_is_made(launcher, monkeypatch):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert project["requires-python"] == ">={}.{}".format(*launcher.OLDEST_PYTHON)
    monkeypatch.setattr(launcher, "OLDEST_PYTHON", (4, 0))
    with pytest.raises(SystemExit, match="or later, and this is 3"):
        steps(launcher)
    assert launcher.steps == []


def test_help_installs_nothing(launcher):
    printed = subprocess.check_output([sys.executable, launcher.__file__, "--help"], encoding="utf-8")
    assert "start.py test" in printed
    assert not launcher.ENVIRONMENT.exists()
