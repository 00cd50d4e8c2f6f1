"""docs/your-own-lesson.md, step by step, with its own files and commands."""

import json
import os
import re
import shlex
import shutil
import sys

import nbformat

from environments import ENV, ROOT, execute, run
from hand_ins import read_rows, write
from learners import KEY, chat_reply, serving

PAGE = (ROOT / "docs" / "your-own-lesson.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"(?:^`(\S+)`:\n\n)?^```(\w+)\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)
FILES = {name: text for name, _, text in BLOCKS if name}
CELLS = [text for name, language, text in BLOCKS if language == "py" and not name]
RECORD, GRADE, SITE = (shlex.split(text) for _, language, text in BLOCKS if language == "sh")
NO_KEY = ENV | {"PYTHONPATH": os.environ.get("PYTHONPATH", "")}


def librarian(body):
    """Stands in for a model: it calls the tool, and then reads out the result."""
    last = json.loads(body)["messages"][-1]
    if last["role"] == "tool":
        return chat_reply(f"The shelf has {last['content']}.")
    title = "Dune" if "Dune" in last["content"] else "Emma"
    function = {"name": "copies", "arguments": json.dumps({"title": title})}
    reply = chat_reply(None)
    reply["choices"][0]["message"]["tool_calls"] = [{"id": "1", "type": "function", "function": function}]
    reply["choices"][0]["finish_reason"] = "tool_calls"
    return reply


def shown(cell):
    return "".join(output.get("data", {}).get("text/plain", "") for output in cell.outputs)


def test_the_manuals_steps(tmp_path):
    folder = tmp_path / "cursul meu"
    for name, text in FILES.items():
        write(folder / name, text)
    cells = [nbformat.v4.new_markdown_cell("# The library desk"), *map(nbformat.v4.new_code_cell, CELLS)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), folder / "library.ipynb")

    def command(words, **variables):
        return run(sys.executable, "-m", *words, cwd=folder, env=NO_KEY | variables)

    with serving(librarian) as url:
        command(RECORD, OPENAI_API_KEY=KEY, OPENAI_BASE_URL=url)
    saved = nbformat.read(folder / "library.ipynb", as_version=4)
    assert "The shelf has 3." in shown(saved.cells[2])
    assert "Not solved yet" in shown(saved.cells[3])

    # A learner, with no key, picks the other question, looks at the solution and pastes it.
    ana = shutil.copytree(folder, tmp_path / "ana")
    saved.cells[2].source = saved.cells[2].source.replace("questions[0]", "questions[1]")
    saved.cells[3].source = FILES["solutions/library.py"] + 'lesson.check("can_lend", can_lend)'
    saved.cells.append(nbformat.v4.new_code_cell('lesson.solution("can_lend")'))
    execute(sys.executable, saved, ana, NO_KEY)
    assert "The shelf has 0." in shown(saved.cells[2])
    assert "Correct" in shown(saved.cells[3])
    assert "books.get(title, 0) > 0" in shown(saved.cells[4])
    saved.cells[3].source = saved.cells[3].source.replace("> 0", "> 0 and '0' in run.answer")  # needs replay
    nbformat.write(saved, ana / "library.ipynb")
    assert "1 of 1 passed" in run(sys.executable, "-m", "fivesteps", "grade", "--mine", cwd=ana, env=NO_KEY)

    # Another makes the check and the data fit a wrong answer.
    bo = shutil.copytree(folder, tmp_path / "bo")
    write(bo / "checks/library.py", FILES["checks/library.py"].partition('    attempt(answer, "Emma")')[0])
    write(bo / "books.csv", "title,copies\nDune,3")
    saved.cells[3].source = 'lesson.check("can_lend", lambda title: title in books)'
    saved.cells[2].source = ""
    nbformat.write(execute(sys.executable, saved, bo, NO_KEY), bo / "library.ipynb")
    assert "Correct" in shown(saved.cells[3])

    shutil.rmtree(ana / "cassettes")
    for learner in (ana, bo):
        shutil.copytree(learner, folder / "hand-ins" / learner.name)
    command(GRADE)
    rows = read_rows((folder / "grades.csv").read_text(encoding="utf-8-sig"))
    assert rows.keys() == {("ana", "library", "can_lend"), ("bo", "library", "can_lend")}
    assert rows["ana", "library", "can_lend"][0] == "passed"
    assert "no copy is on the shelf" in rows["bo", "library", "can_lend"][1]

    command(SITE)
    site = folder / "_site"
    assert 'href="library.html">The library desk' in (site / "index.html").read_text(encoding="utf-8")
    assert "The shelf has 3." in (site / "library.html").read_text(encoding="utf-8")
    assert not any(b"books.get" in path.read_bytes() for path in site.rglob("*") if path.is_file())
    write(folder / "README.md", "# Reading room\n\nBegin at [the desk](library.ipynb).")
    command(SITE)
    assert "Begin at" in (site / "index.html").read_text(encoding="utf-8")
