"""Runs one notebook, in a process of its own, and writes what happens to a file as it goes.

Each line of that file is one of these, as JSON:
    {"exercises": [...]}              the checks are loaded
    {"step": ..., "checks": [...]}    this statement is about to run, and checks these exercises
    {"mark": {...}}                   a verdict, or an error
    {"done": true}
"""

import ast
import asyncio
import json
import os
import sys
import threading
from dataclasses import asdict
from pathlib import Path
from typing import Any, TextIO
from unittest.mock import patch

import psutil

from fivesteps.course import Lesson, start
from fivesteps.course.exercises import Verdict, exercises_of
from fivesteps.course.exercises.checking import judge
from fivesteps.course.exercises.finding import known_name
from fivesteps.course.grading.marks import Mark, file_error
from fivesteps.course.grading.processes import Family
from fivesteps.course.grading.shell import PatientShell
from fivesteps.course.network import is_this_machine
from fivesteps.course.notebooks import exercises_checked
from fivesteps.course.replay.refusals import refusal_in
from fivesteps.course.show.errors import describe
from fivesteps.course.show.view import clip

_NO_ANSWER = "Not solved: the notebook neither checks it nor defines it."


class Sitting:
    """One run of a notebook, from top to bottom, but for the steps in `skip`."""

    def __init__(self, lesson: str, skip: list[str], log: TextIO) -> None:
        self.lesson, self.skip, self.log = lesson, skip, log
        self.shell = PatientShell.create()
        self.shell.may_run, self.shell.on_error = self._may_run, self._note_error
        self.shell.user_ns["lesson"] = start(lesson, quiet=True)  # in case the set-up cell is broken
        self.exercises = exercises_of(lesson, Path.cwd())  # before the learner's code can change a file
        self.settled: dict[str, object] = {}  # the last answer to each that needs no second look
        self.passed: set[str] = set()
        self.marked: set[str] = set()
        self.cell = 0
        self.checks: list[str] = []  # the exercises that the running code checks
        self.errors: list[tuple[int, str]] = []  # each with its cell

    async def run(self, cells: list[str]) -> None:
        _write(self.log, exercises=list(self.exercises))
        with patch.object(Lesson, "check", self._check), patch.object(Lesson, "solution"):
            for self.cell, source in enumerate(cells, start=1):
                self.checks = self._checked_in(source)
                await self.shell.run_source(source)
        self.cell += 1
        for name in self.exercises:
            self._look_again(name)

    def _checked_in(self, code: str) -> list[str]:
        return [name for name in exercises_checked(code) if name in self.exercises]

    def _may_run(self, statement: ast.stmt) -> bool:
        code = ast.unparse(statement)
        first_line = clip(code.partition("\n")[0], 60)
        step = f"Code cell {self.cell}, line {statement.lineno} ({first_line})"
        return self._begin(step, self._checked_in(code))

    def _begin(self, step: str, checks: list[str]) -> bool:
        if step in self.skip:
            self.marked.update(checks)
            self.settled |= {name: self.shell.user_ns.get(name) for name in checks}
            return False
        self.checks = checks
        _write(self.log, step=step, checks=checks)
        return True

    def _note_error(self, error: BaseException) -> None:
        said = (refusal_in(error) or "").partition("\n")[0] or describe(error)
        self.errors.append((self.cell, f"Code cell {self.cell} raised {clip(said, 300)}"))
        for name in self.checks:
            self._mark(name, "error", self._errors_in_this_cell()[0])

    def _errors_in_this_cell(self) -> list[str]:
        return [message for cell, message in self.errors if cell == self.cell]

    def _check(self, exercise: object, answer: Any) -> Verdict:
        """Takes the place of `Lesson.check`."""
        name = known_name(self.lesson, exercise, self.exercises)
        verdict = judge(self.exercises[name], name, answer)
        lacks_a_name = verdict.details.get("Raised", "").startswith("NameError")
        if not lacks_a_name:
            self.settled[name] = answer
        if verdict.status == "unsolved" and (errors := self._errors_in_this_cell()):
            self._mark(name, "error", errors[0])  # they did try, but the cell left no answer
        elif verdict.status == "unsolved":
            self._mark(name, "unsolved", "Not solved yet.")
            self.settled[name] = answer
        elif lacks_a_name and self.errors:
            self._mark(name, verdict.status, f"{verdict.message}\nEarlier: {self.errors[0][1]}")
        else:
            self._mark(name, verdict.status, verdict.message)
        return verdict

    def _look_again(self, name: str) -> None:
        """The check may be deleted, or the answer, or something that it needs, may come below it."""
        answer = self.shell.user_ns.get(name)
        is_news = name not in self.settled or self.settled[name] is not answer
        if name not in self.passed and answer is not None and is_news:
            if self._begin(f"The check of {name}", [name]):
                self._check(name, answer)
        elif name not in self.marked:
            self._mark(name, "unsolved", _NO_ANSWER)

    def _mark(self, name: str, status: str, message: str) -> None:
        self.marked.add(name)
        if status == "passed":
            self.passed.add(name)
        _write(self.log, mark=asdict(Mark(name, status, message)))


def _write(log: TextIO, **event: object) -> None:
    log.write(json.dumps(event) + "\n")
    log.flush()


def _refuse_the_network(event: str, arguments: tuple[Any, ...]) -> None:
    """Replay covers the SDKs. This covers a key that is pasted into a cell and sent some other way."""
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if host and not is_this_machine(os.fsdecode(host)):
        raise OSError(f"Grading uses no network, so {host!r} can't be reached.")


def _limit_file_size(megabytes: int) -> None:
    if sys.platform != "win32":
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
        if hard == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_FSIZE, (megabytes * 10**6, hard))


def _end_with(grader: int, family: Family) -> None:
    try:
        psutil.Process(grader).wait()
    finally:
        family.kill()


def main(job_file: str, log_file: str) -> None:
    job, family = json.loads(Path(job_file).read_bytes()), Family(os.getpid())
    threading.Thread(target=_end_with, args=[job["grader"], family], daemon=True).start()
    _limit_file_size(job["megabytes"])
    sys.addaudithook(_refuse_the_network)
    sys.path.append(str(Path.cwd()))  # last, so that no file of a learner's hides an installed package
    with Path(log_file).open("a", encoding="utf-8") as log:
        try:
            sitting = Sitting(job["lesson"], job["skip"], log)
        except Exception as error:
            fault = f"The lesson's own checks or cassette could not be loaded: {describe(error)}"
            _write(log, mark=asdict(file_error(fault)))
        else:
            # Not asyncio.run, which would wait for whatever the notebook has left running.
            asyncio.new_event_loop().run_until_complete(sitting.run(job["cells"]))
        _write(log, done=True)
    family.kill()
