"""Installing an extra, in each kind of environment. .ci/test_start.py does it with the real packages."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from fivesteps.course import SetupError, extras, start
from fivesteps.paths import lessons

PROJECT = """
[project]
name = "fivesteps"
[project.optional-dependencies]
tested = ["packaging==1", "absent-sdk==1"]
here = ["packaging>=20", "absent-elsewhere; python_version < '3'"]
old = ["packaging>=999"]
wanted = ["fivesteps[here]", "absent-tool==1.0"]
partly = ["partly-here[speed]"]
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").write_text(PROJECT, encoding="utf-8")
    monkeypatch.setattr(extras, "ROOT", tmp_path)
    monkeypatch.delenv("COLAB_RELEASE_TAG", raising=False)
    return tmp_path


@pytest.fixture
def commands(monkeypatch):
    ran = []

    def run(command, **options):
        ran.append(command)
        return subprocess.CompletedProcess(command, 0)

    monkeypatch.setattr(subprocess, "run", run)
    monkeypatch.setattr(extras, "_installer", lambda: ["installer"])
    return ran


def be_in(monkeypatch, prefix, *folders, base=None):
    for name in folders:
        (prefix / name).mkdir()
    monkeypatch.setattr(sys, "prefix", str(prefix))
    monkeypatch.setattr(sys, "base_prefix", str(base or prefix))


def test_each_electives_extra_exists_and_is_in_the_whole_course():
    assert set(extras.LESSON_EXTRAS) <= {path.stem for path in lessons()}
    for extra in extras.LESSON_EXTRAS.values():
        assert set(extras.requirements(extra)) <= set(extras.requirements("course"))


def test_an_extra_that_is_met_is_silent(project, commands, capsys):
    extras.install_extra("here")
    assert (commands, capsys.readouterr().out) == ([], "")


def test_a_wrong_version_and_a_packages_own_extra_count_as_missing(project, monkeypatch):
    info = project / "partly_here-1.0.dist-info"
    info.mkdir()
    metadata = 'Name: partly-here\nVersion: 1.0\nRequires-Dist: absent-tool; extra == "speed"\n'
    (info / "METADATA").write_text(metadata, encoding="utf-8")
    monkeypatch.syspath_prepend(project)
    assert extras.missing("partly") == ["partly-here[speed]"]
    assert extras.missing("old") == ["packaging>=999"]
    (info / "METADATA").write_text(metadata.replace("absent-tool", "packaging"), encoding="utf-8")
    assert extras.missing("partly") == []


def test_an_unknown_extra_is_named(project):
    with pytest.raises(SetupError, match="no extra 'wantd'.*wanted"):
        extras.install_extra("wantd")


@pytest.mark.parametrize("folders", [[], ["conda-meta", "condabin"]], ids=["system", "conda's base"])
def test_a_system_python_is_left_alone(project, commands, monkeypatch, folders):
    be_in(monkeypatch, project, *folders)
    with pytest.raises(SetupError, match="absent-tool==1.0.*start.py"):
        extras.install_extra("wanted")
    assert commands == []


@pytest.mark.parametrize("place", ["venv", "conda", "colab"])
def test_it_installs_what_is_missing_and_holds_the_sdks(project, commands, monkeypatch, capsys, place):
    if place == "venv":
        be_in(monkeypatch, project, base="/usr")
    elif place == "conda":
        be_in(monkeypatch, project, "conda-meta")
    else:
        be_in(monkeypatch, project)
        monkeypatch.setenv("COLAB_RELEASE_TAG", "release")
    extras.install_extra("wanted")
    assert commands == [
        ["installer", "absent-tool==1.0", f"packaging=={extras.metadata.version('packaging')}"]
    ]
    assert "Installing absent-tool==1.0" in capsys.readouterr().out


def test_start_installs_for_an_elective_only(monkeypatch):
    asked = []
    monkeypatch.setattr(extras, "missing", lambda extra: asked.append(extra))
    for name in ("01_openai", "15_open_models_and_frameworks"):
        start(name, quiet=True).stop()
    assert asked == ["frameworks"]


@pytest.mark.skipif(not shutil.which("uv"), reason="uv is not installed")
def test_an_environment_without_pip_fails_clearly_and_then_installs(project, monkeypatch):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project / "env"], check=True)
    python = project / "env" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    be_in(monkeypatch, project / "env", base="/usr")
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    monkeypatch.setattr(extras, "_versions_to_keep", list)
    (project / "wheels").mkdir()
    for name, value in {"OFFLINE": "1", "NO_CACHE": "1", "FIND_LINKS": str(project / "wheels")}.items():
        monkeypatch.setenv(f"UV_{name}", value)
    with pytest.raises(SetupError, match="(?s)Could not install absent-tool==1.0.*network.*absent-tool"):
        extras.install_extra("wanted")

    with zipfile.ZipFile(project / "wheels" / "absent_tool-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("absent_tool.py", "")
        info = "absent_tool-1.0.dist-info"
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: absent-tool\nVersion: 1.0\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")
    extras.install_extra("wanted")
    subprocess.run([python, "-c", "import absent_tool"], check=True)
