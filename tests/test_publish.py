import json
import re
import shutil
import subprocess
from types import SimpleNamespace

import pytest
from IPython.core.inputtransformer2 import TransformerManager

from fivesteps.cli import main
from fivesteps.commands import publish as command
from fivesteps.course.publishing.address import Address
from fivesteps.course.publishing.stamps import install_lines, stamp_lesson, stamp_readme
from fivesteps.paths import ROOT, lessons

GITHUB = Address("https://github.com/example/fivesteps", "main")
README = "# Five Steps\n\n<!-- badges --><!-- /badges -->\n\nText.\n\n<!-- install -->\n<!-- /install -->\n"


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "notebooks").mkdir()
    for path in lessons()[:2]:
        shutil.copy(path, tmp_path / "notebooks")
    (tmp_path / "README.md").write_text(README, encoding="utf-8")
    subprocess.run(["git", "init", "-q", "--initial-branch=trunk"], cwd=tmp_path, check=True)
    monkeypatch.setattr(command, "ROOT", tmp_path)
    return tmp_path


def texts(project):
    return [
        path.read_text(encoding="utf-8") for path in [project / "README.md", *lessons(project / "notebooks")]
    ]


@pytest.mark.parametrize(
    "remote",
    [
        "https://github.com/example/fivesteps",
        "https://GitHub.com/example/fivesteps.git/",
        "https://ana:hunter2@github.com/example/fivesteps.git",
        "https://ana:hun@ter2@github.com/example/fivesteps?token=hunter2#readme",
        "git@github.com:example/fivesteps.git",
        "ssh://git@ssh.github.com:443/example/fivesteps.git",
        "git+https://github.com/example/fivesteps",
    ],
)
def test_every_form_of_a_remote_gives_one_address(remote):
    assert Address.parse(remote, "main") == GITHUB


@pytest.mark.parametrize(
    "remote",
    [
        "",
        "example/fivesteps",
        "C:/hunter2/fivesteps",
        "http://example.org/fivesteps",
        "https://github.com/example",
        "https://github.com/example/fivesteps/tree/main",
        "https://ana:hunter2/x@example.org/fivesteps",
        'https://example.org/a"+hunter2+"',
    ],
)
def test_anything_else_is_refused_and_not_repeated(remote):
    with pytest.raises(ValueError, match="not a repository's address") as caught:
        Address.parse(remote, "main")
    assert "hunter2" not in str(caught.value)


def test_a_branch_cannot_carry_code():
    with pytest.raises(ValueError, match="--branch"):
        Address.parse(GITHUB.url, 'x"+y')


def test_only_services_that_can_open_the_address_get_a_badge():
    assert "/github/example/fivesteps/blob/main/notebooks/a.ipynb)" in GITHUB.badges("notebooks/a.ipynb")
    assert "/v2/gh/example/fivesteps/main?labpath=notebooks%2Fa.ipynb)" in GITHUB.badges("notebooks/a.ipynb")
    elsewhere = Address.parse("git@example.org:group/fivesteps.git", "main").badges("a.ipynb")
    assert "/v2/git/https%3A%2F%2Fexample.org%2Fgroup%2Ffivesteps.git/main?" in elsewhere
    assert "Colab" not in elsewhere
    assert Address.parse("file:///srv/fivesteps", "main").badges("a.ipynb") == ""


def test_the_remote_is_the_default_and_its_password_goes_nowhere(project, capsys):
    assert main(["publish"]) == 1
    remote = "https://ana:hunter2@github.com/example/fivesteps.git"
    subprocess.run(["git", "remote", "add", "origin", remote], cwd=project, check=True)
    assert main(["publish"]) == 0
    for text in [*texts(project), capsys.readouterr().out]:
        assert "git+https://github.com/example/fivesteps@trunk" in text
        assert "hunter2" not in text


def test_publishing_can_be_repeated_moved_and_undone(project):
    main(["publish", "--no-address"])
    unpublished = texts(project)
    main(["publish", "https://github.com/example/old"])
    main(["publish", GITHUB.url])
    published = texts(project)
    assert all(text.count("colab-badge") == 1 and "example/old" not in text for text in published)
    main(["publish", GITHUB.url])
    assert texts(project) == published
    main(["publish", "--no-address"])
    assert texts(project) == unpublished


def test_only_the_title_and_the_set_up_source_change():
    text = lessons()[0].read_text(encoding="utf-8")
    before, after = json.loads(text), json.loads(stamp_lesson(text, lessons()[0].stem, GITHUB))
    for notebook in (before, after):
        del notebook["cells"][0]["source"], notebook["cells"][1]["source"]
    assert after == before


def test_one_bad_file_stops_them_all(project, capsys):
    (project / "notebooks" / "99_mine.ipynb").write_text('{"cells": []}', encoding="utf-8")
    before = texts(project)
    assert main(["publish", GITHUB.url]) == 1
    assert "99_mine.ipynb" in capsys.readouterr().err
    assert texts(project) == before


def pip_lines(address):
    """What the install lines hand to IPython's %pip."""
    handed = []
    shell = SimpleNamespace(run_line_magic=lambda magic, line: handed.append(f"{magic} {line}"))
    exec(TransformerManager().transform_cell(install_lines(address)), {"get_ipython": lambda: shell})
    return handed


@pytest.mark.parametrize("address", [None, GITHUB])
def test_the_install_lines_do_nothing_where_the_course_is_installed(address):
    assert pip_lines(address) == []


def test_elsewhere_they_install_from_the_address(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    assert pip_lines(GITHUB) == [f'pip install -q "fivesteps @ {GITHUB.source}"']


@pytest.mark.parametrize("path", [ROOT / "README.md", *lessons()], ids=lambda path: path.stem)
def test_the_shipped_files_are_as_publish_writes_them(path):
    """If not, run `fivesteps publish`, or `fivesteps publish --no-address`."""
    found = re.search(r'"fivesteps @ git\+(.+)@(.+)"', (ROOT / "README.md").read_text(encoding="utf-8"))
    address, text = found and Address(*found.groups()), path.read_text(encoding="utf-8")
    if path.suffix == ".md":
        assert text == stamp_readme(text, lessons()[0].stem, address)
    else:
        assert (
            json.loads(text)["cells"][:2] == json.loads(stamp_lesson(text, path.stem, address))["cells"][:2]
        )
