"""After Run All, a lesson gives the same outputs when run again from any heading or any other cell."""

import runpy

import pytest

from fivesteps.paths import ROOT, lessons

after_run_all = runpy.run_path(str(ROOT / "tests" / "lesson_kernel.py"))["after_run_all"]


@pytest.fixture(scope="module", params=[path.stem for path in lessons()])
def kernel(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FIVESTEPS_FORCE_MODE", "replay")
        with after_run_all(request.param) as kernel:
            yield kernel


def first_cells_of_sections(kernel):
    starts, under_heading = [], False
    for number, cell in enumerate(kernel.cells):
        if cell.cell_type == "markdown":
            under_heading |= any(line.startswith("#") for line in cell.source.splitlines())
        elif under_heading:
            starts.append(number)
            under_heading = False
    return starts


def assert_same_from(kernel, starts):
    faults = []
    for start in reversed(starts):
        changes = [kernel.rerun(number) for number in kernel.code if number >= start]
        faults += [f"From cell {start}: {change}" for change in changes if change][:1]
    assert not faults, "\n".join(faults)


def test_from_each_heading(kernel):
    assert_same_from(kernel, first_cells_of_sections(kernel))


def test_from_each_other_cell(kernel):
    assert_same_from(kernel, sorted(set(kernel.code) - set(first_cells_of_sections(kernel))))
