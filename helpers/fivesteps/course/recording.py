"""Record a lesson: run it against a real model, then again in replay for the outputs that are saved."""

import ast
import copy
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
from nbclient.exceptions import CellExecutionError, DeadKernelError

from fivesteps.course.errors import SetupError
from fivesteps.course.exercises.checking import FAILED
from fivesteps.course.exercises.learners_code import fingerprint
from fivesteps.course.files import replace_file
from fivesteps.course.kernels import run_all
from fivesteps.course.keys import KEY_NAMES, find_key
from fivesteps.course.notebooks import code_cells, exercises_checked, lessons_started
from fivesteps.course.replay.recorder import REFUSAL_FILE
from fivesteps.course.replay.secrets import SHORTEST_KEY, keys_in_use, masked
from fivesteps.course.show.panel import WIDGET_TYPE
from fivesteps.paths import CASSETTES, NOTEBOOKS

REPLIES_WAIT = "Add --keep next time, to reuse any replies so far."

_CHOICE = re.compile(r"^question = questions\[\d+\]", re.MULTILINE)


def record(path: Path, mode: str, keep: bool = False) -> None:
    """Replace the notebook's cassette and saved outputs, or, if any cell fails, neither."""
    cassettes = CASSETTES if path.parent.resolve() == NOTEBOOKS.resolve() else path.parent / "cassettes"
    name = _lesson_name(path)
    unfinished = cassettes / ".unfinished" / name
    notebook = nbformat.read(path, as_version=4)
    if mode == "replay":
        _execute(notebook, path, "replay", {})
        _save(notebook, path, mode)
        return
    reuse = [cassettes / f"{name}.json", *sorted(unfinished.rglob("*.json"))] if keep else []
    # Replies may cost money, so each goes straight to where --keep finds it, however this process ends.
    unfinished.mkdir(parents=True, exist_ok=True)
    fresh = Path(tempfile.mkdtemp(dir=unfinished)).absolute()
    variables = {
        "FIVESTEPS_RECORD_TO": str(fresh),
        "FIVESTEPS_RECORD_REUSE": os.pathsep.join(str(each.absolute()) for each in reuse),
    }
    _execute(every_question(notebook), path, mode, variables)
    if (fresh / REFUSAL_FILE).exists():
        raise _holds_a_key(path, (fresh / REFUSAL_FILE).read_text(encoding="utf-8"))
    _execute(notebook, path, "replay", {"FIVESTEPS_CASSETTES": str(fresh)})
    _save(notebook, path, mode)
    recorded = list(fresh.glob("*.json"))
    for cassette in recorded:
        cassette.replace(cassettes / cassette.name)
    if not recorded:  # the lesson asks no model now, so older replies would only mislabel it
        (cassettes / f"{name}.json").unlink(missing_ok=True)
    shutil.rmtree(unfinished, ignore_errors=True)
    with suppress(OSError):  # a folder that holds anything stays
        unfinished.parent.rmdir()
        cassettes.rmdir()


def _lesson_name(path: Path) -> str:
    """The name in `start()`, which is also the cassette's."""
    started = lessons_started(code_cells(path))
    if not started or path.stem in started:
        return path.stem
    if path.with_name(f"{Path(started[0]).name}.ipynb").exists():
        raise SetupError(
            f'{path.name} has start("{started[0]}"), so it would replace that lesson\'s cassette. '
            f'Change it to start("{path.stem}").'
        )
    return started[0]


def failing_starters(path: Path) -> dict[str, str]:
    """The exercises whose saved verdict is a failure, each with the fingerprint of its cell."""
    found: dict[str, str] = {}
    for cell in nbformat.read(path, as_version=4).cells:
        shown = (output.get("data", {}).get("text/plain", "") for output in cell.get("outputs", []))
        if any(FAILED in text for text in shown):
            found |= dict.fromkeys(exercises_checked(cell.source), fingerprint(cell.source))
    return found


def _save(notebook: Any, path: Path, mode: str) -> None:
    keys = keys_in_use()
    if mode == "live":
        keys |= {key for key in map(find_key, KEY_NAMES) if key and len(key) >= SHORTEST_KEY}
    outputs = json.dumps([cell.get("outputs") for cell in notebook.cells])
    if any(key in outputs for key in keys):
        raise _holds_a_key(path, "a cell's output")
    replace_file(path, nbformat.writes(_tidy(notebook)) + "\n")


def _holds_a_key(path: Path, place: str) -> SetupError:
    return SetupError(
        f"In {path.name}, {place} holds a key, so nothing was replaced. "
        "Keep the key out of prompts, tool results and outputs, and record again with --keep."
    )


def every_question(notebook: Any) -> Any:
    """The lesson once for each of its `questions`, as a learner would rerun it, but its exercises once."""
    whole = copy.deepcopy(notebook)
    for cells in _other_questions(notebook):
        whole.cells += cells
    return whole


def _other_questions(notebook: Any) -> Iterator[list[Any]]:
    code = [
        cell for cell in notebook.cells if cell.cell_type == "code" and "lesson.check(" not in cell.source
    ]
    for position, cell in enumerate(code):
        if _CHOICE.search(cell.source):
            for number in range(1, _count_questions(cell.source)):
                source = _CHOICE.sub(f"question = questions[{number}]", cell.source)
                yield [
                    nbformat.v4.new_code_cell(each)
                    for each in [source, *(c.source for c in code[position + 1 :])]
                ]
            return


def _count_questions(source: str) -> int:
    for statement in ast.parse(source).body:
        match statement:
            case ast.Assign(targets=[ast.Name(id="questions")], value=ast.List(elts=questions)):
                return len(questions)
    raise SetupError("Put the list `questions = [...]` in the cell that has `question = questions[0]`.")


def _execute(notebook: Any, path: Path, mode: str, variables: dict[str, str]) -> None:
    environment = {**os.environ, "FIVESTEPS_FORCE_MODE": mode, **variables}
    try:
        run_all(notebook, path.parent, environment, title=f"{path.stem} ({mode})")
    except (CellExecutionError, DeadKernelError) as error:
        failure = f"{path.name} failed in {mode} mode, so nothing was replaced."
        raise SetupError(f"{failure} {REPLIES_WAIT}\n{masked(str(error))}") from None


def _tidy(notebook: Any) -> Any:
    """Saved widgets show as errors on GitHub and before a run, so only their static views are kept."""
    notebook.metadata.pop("widgets", None)
    notebook.metadata["kernelspec"] = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook.metadata["language_info"] = {"name": "python", "pygments_lexer": "ipython3"}
    for cell in notebook.cells:
        if "outputs" in cell:
            cell.outputs = [each for each in cell.outputs if WIDGET_TYPE not in each.get("data", {})]
    return notebook
