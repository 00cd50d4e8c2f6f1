"""A lesson in a real kernel, used as a learner would after Run All."""

import ast
import difflib
import os
import re
import sys
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from jupyter_client import KernelManager
from nbval.plugin import get_sanitize_patterns

from fivesteps.paths import NOTEBOOKS

SANITISERS = get_sanitize_patterns((Path(__file__).parent / "nbval.cfg").read_text(encoding="utf-8"))
COMPARED = ("text/plain", "text/html", "text/markdown")


class LessonKernel:
    def __init__(self, name, client, run_all_outputs=None):
        """Does Run All, unless it is given the outputs that each code cell has had in this kernel."""
        self.name, self.client = name, client
        self.cells = nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4).cells
        self.code = [number for number, cell in enumerate(self.cells) if cell.cell_type == "code"]
        if run_all_outputs is None:
            run_all_outputs = [self.outputs_of(self.cells[number].source) for number in self.code]
        self.first_outputs = dict(zip(self.code, map(as_shown, run_all_outputs), strict=True))
        for number, output in self.first_outputs.items():
            assert "error" not in output, f"Run All stopped at cell {number}: {output['error']}"

    def outputs_of(self, source):
        outputs = []

        def collect(message):
            outputs.append({"output_type": message["msg_type"], **message["content"]})

        self.client.execute_interactive(
            source, output_hook=collect, timeout=300, allow_stdin=False, stop_on_error=False
        )
        return outputs

    def run(self, source):
        return as_shown(self.outputs_of(source))

    def value(self, expression):
        return ast.literal_eval(self.run(f"print(repr({expression}))")["stdout"])

    @contextmanager
    def names_restored(self):
        """Afterwards each name means what it did before. Changes inside an object stay."""
        self.run("get_ipython().kept_names = dict(globals())")
        yield
        self.run(
            "(lambda names, kept: (names.clear(), names.update(kept)))(globals(), get_ipython().kept_names);"
        )

    def exercise_cell(self, exercise):
        [number] = [n for n in self.code if f'lesson.check("{exercise}"' in self.cells[n].source]
        return number

    def verdict(self, exercise, answer):
        """The status and message for `answer`, typed into the exercise's cell."""
        with self.names_restored():
            output = self.run(f'{answer}\n\n_verdict = lesson.check("{exercise}", {exercise})')
            if "error" in output:
                return "raised", output["error"]
            return self.value("(_verdict.status, _verdict.message)")

    def rerun(self, number):
        """How the cell's output differs from that of Run All, or "" if it does not."""
        cell, before = self.cells[number], self.first_outputs[number]
        after = self.run(cell.source)
        if "error" in after:
            return f"Cell {number} raised {after['error']}"
        if "once-only" in cell.metadata.get("tags", []):  # it says so in a sentence
            return ""
        for kind in ("stdout", "stderr", *COMPARED):
            old, new = before.get(kind, ""), after.get(kind, "")
            if old != new:
                changes = difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm="", n=0)
                return f"Cell {number} changed its {kind}:\n" + "\n".join(list(changes)[2:])[:1200]
        return ""


def as_shown(outputs):
    """What a cell shows, by kind of output, without what may differ between runs."""
    shown = defaultdict(str)
    for output in outputs:
        kind = output["output_type"]
        if kind == "stream":
            shown[output["name"]] += output["text"]
        elif kind == "error":
            shown["error"] += f"{output['ename']}: {output['evalue']}"
            shown["traceback"] += "\n".join(output["traceback"])
        elif kind in ("display_data", "execute_result"):
            for mime in COMPARED:
                shown[mime] += output["data"].get(mime, "") + "\n"
    return {kind: sanitised(text) for kind, text in shown.items()}


def sanitised(text):
    for pattern, replacement in SANITISERS:
        text = re.sub(pattern, replacement, text)
    return text


@contextmanager
def after_run_all(name):
    manager = KernelManager(transport_encryption="auto")
    manager.kernel_spec.argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    temporary = TemporaryDirectory(ignore_cleanup_errors=True)  # a killed kernel can't remove its own files
    manager.start_kernel(cwd=str(NOTEBOOKS), env=os.environ | {"TMPDIR": temporary.name})
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(timeout=120)
        yield LessonKernel(name, client)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
        temporary.cleanup()
