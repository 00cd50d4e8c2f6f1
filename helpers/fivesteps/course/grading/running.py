"""Run a notebook within limits. A statement that hangs, or takes its process down, is left out of a rerun."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from fivesteps.course.grading import scratch
from fivesteps.course.grading.marks import Mark, best_marks, file_error
from fivesteps.course.grading.processes import Family

MOST_RUNS = 5
STARTING_SECONDS = 120  # to import the course on a slow machine, before any of the learner's code runs

_WORKER = "import sys; from fivesteps.course.grading.worker import main; main(*sys.argv[1:])"


@dataclass(frozen=True)
class Limits:
    seconds: float  # for one statement
    megabytes: int

    @property
    def notebook_seconds(self) -> float:
        return MOST_RUNS * self.seconds


@dataclass(frozen=True)
class Job:
    lesson: str
    cells: tuple[str, ...]
    digest: str  # of the learner's files, so that equal jobs need only one run
    files: dict[Path, Path] = field(compare=False)


@dataclass
class _Outcome:
    """What a worker wrote before it ended."""

    exercises: list[str] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    step: str = ""  # the last that began
    checks: list[str] = field(default_factory=list)
    done: bool = False

    @classmethod
    def read(cls, log: Path) -> "_Outcome":
        outcome = cls()
        for line in log.read_bytes().splitlines():
            with suppress(ValueError):  # the last line may be cut short
                event = json.loads(line)
                if "mark" in event:
                    outcome.marks.append(Mark(**event["mark"]))
                else:
                    vars(outcome).update(event)
        return outcome


class Runner:
    def __init__(self, job: Job, limits: Limits, stopped: threading.Event) -> None:
        self.job, self.limits, self.stopped = job, limits, stopped
        self.seconds_left = limits.notebook_seconds

    def marks(self) -> list[Mark]:
        """One for each exercise, in the lesson's order, and one for each statement that was left out."""
        marks: list[Mark] = []
        skip: list[str] = []
        exercises: list[str] = []
        while True:
            outcome, ending = self._run(skip)
            exercises = exercises or outcome.exercises
            marks += outcome.marks
            if outcome.done:
                break
            fault = f"{outcome.step or 'Starting Python'} {ending}."
            marks += [Mark(name, "error", fault) for name in outcome.checks] or [file_error(fault)]
            skip.append(outcome.step)
            if not outcome.step or len(skip) == MOST_RUNS or self.seconds_left <= 0:
                reached = {mark.exercise for mark in marks}
                unreached = f"Not reached, because the notebook was stopped. {fault}"
                marks += [Mark(name, "error", unreached) for name in exercises if name not in reached]
                break
        order = [*exercises, ""]
        return sorted(best_marks(marks), key=lambda mark: order.index(mark.exercise))

    def _run(self, skip: list[str]) -> tuple[_Outcome, str]:
        with tempfile.TemporaryDirectory(prefix="fivesteps-grade-", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            job_file, log = folder / "job.json", folder / "log.jsonl"
            job = {"lesson": self.job.lesson, "cells": self.job.cells, "skip": skip}
            job_file.write_text(json.dumps(job | {"grader": os.getpid(), "megabytes": self.limits.megabytes}))
            log.touch()
            process = subprocess.Popen(
                [sys.executable, "-P", "-X", "utf8", "-c", _WORKER, job_file, log],
                cwd=scratch.furnish(folder, self.job.lesson, self.job.files),
                env=scratch.environment(folder),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            family = Family(process.pid)
            try:
                ending = self._watch(process, family, log)
            finally:
                family.kill()
                process.wait()
            return _Outcome.read(log), ending

    def _watch(self, process: "subprocess.Popen[bytes]", family: Family, log: Path) -> str:
        """Wait until the process ends or must be ended, and say which it was."""
        written, now = 0, time.monotonic()
        deadline = now + STARTING_SECONDS
        for tick in itertools.count():
            if self.stopped.wait(0.05):
                raise InterruptedError
            if process.poll() is not None:
                break
            before, now = now, time.monotonic()
            if written:
                self.seconds_left -= now - before
            if (size := log.stat().st_size) > written:  # another statement has begun
                written, deadline = size, now + self.limits.seconds
            if tick % 10 == 0:
                family.look_for_descendants()
            if family.megabytes() > self.limits.megabytes:
                return f"took more than {self.limits.megabytes} MB of memory"
            if now > deadline:
                return f"ran for more than {self.limits.seconds if written else STARTING_SECONDS:g} seconds"
            if self.seconds_left <= 0:
                return f"was running when the notebook's {self.limits.notebook_seconds:g} seconds ran out"
        return f"ended Python, with exit code {process.returncode}"
