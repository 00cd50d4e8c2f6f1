import importlib.util
import os

import pytest

from fivesteps.cli import main
from fivesteps.commands import lab
from fivesteps.paths import ROOT, lessons


@pytest.fixture
def served(monkeypatch, tmp_path):
    """What JupyterLab would be started with. The browser test starts the real one."""
    calls = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "geteuid", lambda: 1000, raising=False)
    monkeypatch.setattr(lab, "_serve", lambda *arguments: calls.append(arguments) or 0)
    return calls


def test_a_checkout_opens_its_own_first_lesson(served, tmp_path):
    assert main(["lab"]) == 0
    assert served == [(ROOT, lessons()[0], [])]
    assert not list(tmp_path.iterdir())


def test_an_installed_package_copies_to_a_default_folder(served, monkeypatch, tmp_path):
    monkeypatch.setattr(lab, "IN_CHECKOUT", False)
    assert main(["lab"]) == 0
    assert len(lessons(tmp_path / lab.DEFAULT_FOLDER)) == len(lessons())


def test_a_learners_work_is_kept_and_a_deleted_lesson_returns(served, tmp_path):
    main(["lab", "lecțiile mele"])
    edited, deleted = lessons(tmp_path / "lecțiile mele")[:2]
    edited.write_text("my work", encoding="utf-8")
    deleted.unlink()
    main(["lab", "lecțiile mele"])
    assert edited.read_text(encoding="utf-8") == "my work"
    assert deleted.read_bytes() == lessons()[1].read_bytes()


@pytest.mark.parametrize("folder", [[], ["mine"]])
@pytest.mark.parametrize("options", [["--port", "8890", "--no-browser"], ["--no-browser", "--port=8890"]])
def test_options_go_to_jupyterlab_in_order(served, folder, options):
    main(["lab", *folder, *options])
    root, _, passed = served[0]
    assert (root.name, passed) == (folder[0] if folder else ROOT.name, options)


@pytest.mark.parametrize("place", [0, 2, 3, 4, 6, 7])
def test_the_folder_can_stand_anywhere_among_the_options(served, place):
    options = ["--port", "8890", "--no-browser", "--ip=127.0.0.1", "--ServerApp.base_url", "/a", "-y"]
    assert main(["lab", *options[:place], "mine", *options[place:]]) == 0
    root, _, passed = served[0]
    assert (root.name, passed) == ("mine", options)


def test_two_folders_are_refused_before_either_is_made(served, capsys, tmp_path):
    assert main(["lab", "my", "lessons"]) == 1
    assert "in quotes" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_other_commands_refuse_unknown_options(capsys):
    with pytest.raises(SystemExit):
        main(["doctor", "--port=8890"])
    assert "unrecognized arguments: --port=8890" in capsys.readouterr().err


def test_root_is_told_what_to_add(served, monkeypatch, capsys):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert main(["lab"]) == 1
    assert "Add --allow-root" in capsys.readouterr().err
    assert main(["lab", "--allow-root"]) == 0


def test_without_jupyterlab_the_lessons_are_still_copied(served, monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert main(["lab", "mine"]) == 1
    assert "pip install jupyterlab" in capsys.readouterr().err
    assert lessons(tmp_path / "mine")


def test_a_file_is_not_a_folder(served, capsys, tmp_path):
    (tmp_path / "notes").touch()
    assert main(["lab", "notes"]) == 1
    assert "Name another folder" in capsys.readouterr().err
