"""Each lesson's Run All against starting a kernel and importing its libraries, and its peak memory."""

import ast
import sys
import time
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

from fivesteps.course.extras import LESSON_EXTRAS, install_extra
from fivesteps.paths import NOTEBOOKS

# A deliberate wait is time with the CPU idle, so the ratio is of CPU time, children included.
REPORT = """
import os, sys
cpu = sum(os.times()[:4])
peak = 1024 * int(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0])
installed = [name for name, module in list(sys.modules.items()) if "site-packages" in repr(module)]
print((cpu, peak, [name for name in installed if not name.startswith(("fivesteps", "__"))]))
"""
# The baseline imports every installed module that the lesson had loaded, and nothing of ours.
BASELINE = """
import contextlib, importlib, os
os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
for name in {libraries}:
    with contextlib.suppress(ImportError):  # some modules are only listed under a second name
        importlib.import_module(name)
"""


def lesson_costs(only: str = "") -> Iterator[dict[str, str]]:
    for path in sorted(NOTEBOOKS.glob(f"{only}*.ipynb")):
        if path.stem in LESSON_EXTRAS:
            with redirect_stdout(sys.stderr):
                install_extra(LESSON_EXTRAS[path.stem])  # now, so that it is not timed
        cells = nbformat.read(path, as_version=4).cells
        wall, cpu, memory, libraries = _run(cells, path.parent)
        baseline = nbformat.v4.new_code_cell(BASELINE.format(libraries=libraries))
        _, base_cpu, _, _ = _run([baseline], path.parent)
        yield {
            "Lesson": path.stem,
            "Run All, s": f"{wall:.1f}",
            "CPU / kernel and imports": f"{cpu / base_cpu:.2f}",
            "Peak MB": f"{memory / 2**20:.0f}",
        }


def _run(cells: list[Any], folder: Path) -> tuple[float, float, int, list[str]]:
    notebook = nbformat.v4.new_notebook(cells=[*cells, nbformat.v4.new_code_cell(REPORT)])
    started = time.perf_counter()
    NotebookClient(
        notebook, resources={"metadata": {"path": str(folder)}}, shutdown_kernel="immediate"
    ).execute()
    report = "".join(output.text for output in notebook.cells[-1].outputs)
    return time.perf_counter() - started, *ast.literal_eval(report)
