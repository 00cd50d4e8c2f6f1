"""Run every hand-in, on every core, and make the rows."""

import sys
import threading
from collections import Counter, defaultdict
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import redirect_stdout
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from tqdm import tqdm

from fivesteps.course.errors import SetupError
from fivesteps.course.extras import LESSON_EXTRAS, install_extra
from fivesteps.course.grading.hand_ins import HandIn, Learner
from fivesteps.course.grading.marks import Mark, Row, best_marks, file_error
from fivesteps.course.grading.running import Job, Limits, Runner
from fivesteps.course.grading.scratch import Belongings
from fivesteps.course.grading.syllabus import Syllabus
from fivesteps.local.resources import free_memory, usable_cores

MISSING = "Missing: no notebook for this lesson."
NOT_GRADED = "Not graded: grading was stopped first."
_USUAL_MEGABYTES = 400  # of one lesson


@dataclass
class Classroom:
    folder: Path
    learners: list[Learner]
    syllabus: Syllabus
    chosen: list[str]  # the lessons to grade; if empty, whichever were handed in
    marks: dict[HandIn, list[Mark]] = field(default_factory=dict)

    def grade(self, limits: Limits, at_once: int) -> None:
        """After Ctrl-C, the marks so far are kept."""
        jobs = self._jobs()
        stopped = threading.Event()
        progress = tqdm(
            total=sum(map(len, jobs.values())),
            desc="Grading",
            unit="notebook",
            mininterval=0.1 if sys.stderr.isatty() else 10,
        )
        with progress, ThreadPoolExecutor(at_once) as pool:
            try:
                waiting = {pool.submit(Runner(job, limits, stopped).marks): jobs[job] for job in jobs}
                while waiting:  # on Windows, Ctrl-C does not end a wait with no timeout
                    for finished in wait(waiting, timeout=0.2, return_when=FIRST_COMPLETED).done:
                        hand_ins = waiting.pop(finished)
                        self.marks |= dict.fromkeys(hand_ins, _marks_of(finished))
                        progress.update(len(hand_ins))
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
                stopped.set()

    def _jobs(self) -> dict[Job, list[HandIn]]:
        """Identical hand-ins, such as a clone's untouched lessons, share one."""
        by_lesson = defaultdict(list)
        for learner in self.learners:
            for hand_in in self._wanted(learner):
                if hand_in.fault:
                    self.marks[hand_in] = [file_error(hand_in.fault)]
                else:
                    by_lesson[hand_in.lesson].append(hand_in)
        jobs, beside = defaultdict(list), cache(Belongings.beside)
        for lesson, hand_ins in sorted(by_lesson.items()):
            instructors_files = self.syllabus.files_for(lesson, self.folder)
            if fault := _install_for(lesson):
                self.marks |= dict.fromkeys(hand_ins, [file_error(fault)])
                continue
            for hand_in in hand_ins:
                theirs = beside(hand_in.path.parent)
                jobs[Job(lesson, hand_in.cells, theirs.digest, theirs.files | instructors_files)].append(
                    hand_in
                )
        return jobs

    def _wanted(self, learner: Learner) -> list[HandIn]:
        lessons = ["", *(self.chosen or self.syllabus.graded)]
        return [hand_in for hand_in in learner.hand_ins if hand_in.lesson in lessons]

    def rows(self) -> list[Row]:
        due = self.lessons_due()
        rows = []
        for learner in self.learners:
            hand_ins = self._wanted(learner)
            lessons = {hand_in.lesson for hand_in in hand_ins}
            if learner.name:
                lessons.update(due)
            for lesson in sorted(lessons) or [""]:
                copies = [hand_in for hand_in in hand_ins if hand_in.lesson == lesson]
                marks = self._best_of(copies, learner) or [_missing(learner)]
                rows += [Row(learner.name, lesson, m.exercise, m.status, m.message) for m in marks]
        return rows

    def lessons_due(self) -> list[str]:
        """One learner's whole clone must not make every lesson missing for the rest."""
        if self.chosen:
            return self.chosen
        learners = [learner for learner in self.learners if learner.name]
        holders = Counter(name for each in learners for name in {h.lesson for h in self._wanted(each)})
        due = {lesson for lesson, count in holders.items() if 2 * count >= len(learners)}
        for hand_in, marks in self.marks.items():
            if any(mark.status != "unsolved" for mark in marks):
                due.add(hand_in.lesson)
        return sorted(due - {""})

    def _best_of(self, copies: list[HandIn], learner: Learner) -> list[Mark]:
        """A file's date does not survive a download, so no copy can be called the latest."""
        marks = []
        for copy in copies:
            source = f" (In {copy.path.relative_to(learner.folder)}.)" if len(copies) > 1 else ""
            for mark in self.marks.get(copy, [file_error(NOT_GRADED)]):
                marks.append(replace(mark, message=mark.message + source))
        return best_marks(marks)


def _marks_of(finished: Future[list[Mark]]) -> list[Mark]:
    try:
        return finished.result()
    except Exception as error:  # a notebook that deletes its scratch folder must not cost the others' rows
        return [file_error(f"It could not be run: {error!r}")]


def _install_for(lesson: str) -> str:
    """Once, before any notebook runs, so that no two install at the same time. Returns what went wrong."""
    try:
        if lesson in LESSON_EXTRAS:
            with redirect_stdout(sys.stderr):
                install_extra(LESSON_EXTRAS[lesson])
    except SetupError as error:
        return f"Not graded, through no fault of the learner's. {error}"
    return ""


def _missing(learner: Learner) -> Mark:
    if learner.archives:
        return file_error(f"{MISSING} Unpack {', '.join(learner.archives)}, and grade again.")
    return file_error(MISSING)


def usual_jobs() -> int:
    """One notebook for each core, if there is memory for that."""
    room = free_memory() // (_USUAL_MEGABYTES * 10**6)
    return max(1, min(usable_cores(logical=True), room))
