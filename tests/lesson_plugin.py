"""Runs test_lessons.py in the kernel that nbval has just taken through the lesson, to save a Run All."""

from functools import cached_property
from tempfile import TemporaryDirectory

import pytest
from nbval.plugin import IPyNbFile

from fivesteps.paths import lessons


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="try each lesson's answers, and rerun its cells")


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "thorough: a test of a lesson that only --thorough adds to its notebook"
    )


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path, parent):
    found = yield
    if file_path in lessons() and any(isinstance(each, IPyNbFile) for each in found):
        return [Lesson.from_parent(parent, path=file_path)]
    return found


def pytest_ignore_collect(collection_path):
    """Asked for by name, it still runs, in kernels of its own."""
    return True if collection_path.name == "test_lessons.py" else None


class Lesson(IPyNbFile):
    def collect(self):
        import test_lessons

        self.cells = list(super().collect())
        for cell in self.cells:
            cell.output_timeout = 120  # nbval's five seconds are too few on busy cores
        yield from self.cells
        for name, test in vars(test_lessons).items():
            if name.startswith("test_") and self._is_wanted(test):
                yield pytest.Function.from_parent(self, name=name, callobj=self._with_the_kernel(test))

    def setup(self):
        """nbval kills its kernel, which then can't remove its temporary files."""
        self._temporary = TemporaryDirectory(ignore_cleanup_errors=True)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TMPDIR", self._temporary.name)
            super().setup()

    def teardown(self):
        super().teardown()
        self._temporary.cleanup()

    def _is_wanted(self, test):
        marks = [mark.name for mark in getattr(test, "pytestmark", [])]
        return self.config.option.thorough or "thorough" not in marks

    def _with_the_kernel(self, test):
        return lambda: test(self._after_run_all)

    @cached_property
    def _after_run_all(self):
        from lesson_kernel import LessonKernel

        outputs = [cell.test_outputs for cell in self.cells]
        if None in outputs:  # some cells were left out, as by -k or --last-failed
            outputs = None
        return LessonKernel(self.path.stem, self.kernel.kc, outputs)
