"""Run a class's lessons afresh, and print each exercise's result as CSV.

FOLDER holds one subfolder for each learner. With --mine, see your own progress instead.
Notebooks run in replay, in a scratch folder, without your keys. This is no sandbox: their code runs as you.
"""

import argparse
import codecs
import os
import signal
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from fivesteps.commands import CommandError
from fivesteps.commands.lab import DEFAULT_FOLDER
from fivesteps.paths import IN_CHECKOUT, NOTEBOOKS

if TYPE_CHECKING:
    from fivesteps.course.grading.classroom import Classroom


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", type=Path, metavar="FOLDER")
    add("--mine", action="store_true", help="show your own progress, in FOLDER or where `lab` opens")
    add("--lessons", nargs="+", default=[], metavar="LESSON", help="those that are due, by number or name")
    add("--course", type=Path, metavar="FOLDER", help="where your own lessons are (default: here)")
    add("--output", type=Path, metavar="FILE", help="write the CSV to this file")
    add("--seconds", type=_positive, default=60, help="for a statement; a notebook gets 5 times that (60)")
    add("--megabytes", type=_positive, default=1500, help="of memory for a notebook (1500)")
    add("--jobs", type=_positive, help="notebooks at once (default: one for each core)")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def run(args: argparse.Namespace) -> int:
    from fivesteps.course.errors import SetupError
    from fivesteps.course.grading.classroom import usual_jobs
    from fivesteps.course.grading.running import Limits

    before = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it too tidies up
    try:
        classroom = _classroom(args)
        if args.output:
            _try_writing(args.output)
        try:
            classroom.grade(Limits(args.seconds, args.megabytes), args.jobs or usual_jobs())
        except KeyboardInterrupt:
            _report(classroom, args)
            print("\nStopped. Each notebook that was not graded has a row that says so.", file=sys.stderr)
            raise
    except SetupError as error:
        raise CommandError(str(error)) from None
    finally:
        signal.signal(signal.SIGTERM, before)
    _report(classroom, args)
    return 0


def _classroom(args: argparse.Namespace) -> "Classroom":
    from fivesteps.course.grading.classroom import Classroom
    from fivesteps.course.grading.hand_ins import read_class, read_learner
    from fivesteps.course.grading.syllabus import Syllabus

    if args.mine:
        folder = args.folder or _my_folder()
        syllabus = Syllabus(args.course or (folder if folder.is_dir() else Path.cwd()))
        learners = [read_learner("me", folder, syllabus)]
        if not learners[0].hand_ins:
            raise CommandError(f"{folder} holds no lesson with exercises. Name the folder of your lessons.")
    elif args.folder:
        folder, syllabus = args.folder, Syllabus(args.course or Path.cwd())
        learners = read_class(folder, syllabus)
    else:
        raise CommandError("Name the folder of hand-ins. For your own progress, run: fivesteps grade --mine")
    if syllabus.own:
        print(f"The checks of {', '.join(syllabus.own)} come from {syllabus.folder}.", file=sys.stderr)
    return Classroom(folder, learners, syllabus, syllabus.choose(args.lessons))


def _my_folder() -> Path:
    from fivesteps.course.notebooks import lessons_in

    if lessons_in(Path.cwd()):
        return Path.cwd()
    return NOTEBOOKS if IN_CHECKOUT else Path(DEFAULT_FOLDER)


def _try_writing(path: Path) -> None:
    """Now, and not after the wait. What the file holds stays until then."""
    try:
        path.open("a").close()
    except OSError as error:
        raise CommandError(f"Can't write {path}: {error.strerror}. Close it, or name another.") from None


def _report(classroom: "Classroom", args: argparse.Namespace) -> None:
    from fivesteps.course.grading.spreadsheet import as_csv
    from fivesteps.course.grading.summaries import class_summary, own_progress

    rows = classroom.rows()
    table = as_csv(rows)
    if args.output:
        try:
            args.output.write_text(table, encoding="utf-8-sig")
        except OSError as error:
            _print(table)
            raise CommandError(f"Can't write {args.output}: {error.strerror}. The rows are above.") from None
    if args.mine:
        _print(own_progress(rows) + "\n")
        return
    if not args.output:
        _print(table)
    print(f"\n{class_summary(rows, classroom.lessons_due())}", file=sys.stderr)


def _print(text: str) -> None:
    """As UTF-8. Excel reads a file as that only if it begins with a mark, which a pipe is spared."""
    mark = codecs.BOM_UTF8 if _goes_to_a_new_file() and not text.isascii() else b""
    try:
        sys.stdout.buffer.write(mark + text.encode("utf-8"))
        sys.stdout.buffer.flush()
    except BrokenPipeError:  # as after `| head`; Python would try again as it ends
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _goes_to_a_new_file() -> bool:
    with suppress(OSError):
        details = os.fstat(sys.stdout.fileno())
        return stat.S_ISREG(details.st_mode) and details.st_size == 0
    return False
