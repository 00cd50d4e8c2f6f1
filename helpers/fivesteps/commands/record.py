"""Run lessons against a real model, and replace their cassettes and saved outputs.

Nothing is replaced unless the whole lesson runs. With --mode replay, only the outputs are renewed.
"""

import argparse
import importlib.util
import sys
from pathlib import Path

from fivesteps.commands import CommandError
from fivesteps.paths import IN_CHECKOUT, NOTEBOOKS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "lessons", nargs="*", metavar="LESSON", help="a number, a name or a path (default: all)"
    )
    parser.add_argument("--mode", required=True, choices=["local", "live", "replay"])
    parser.add_argument("--keep", action="store_true", help="ask only for replies that are not recorded yet")


def run(args: argparse.Namespace) -> int:
    if importlib.util.find_spec("nbclient") is None:
        raise CommandError("Recording runs notebooks, so install the project with its `lab` extra.")
    from fivesteps.course.modes import SetupError, find_sources
    from fivesteps.course.recording import REPLIES_WAIT, failing_starters, record

    paths = [path for name in args.lessons or [""] for path in _find(name)]
    try:
        find_sources(args.mode, origins={})  # fail now, rather than inside a kernel
        for path in paths:
            record(path, args.mode, args.keep)
            print(f"Saved {path.name}")
            for name, starter in failing_starters(path).items():
                print(f'  {name} is saved as failed. If that is its starter: @exercise(starter="{starter}")')
    except SetupError as error:
        raise CommandError(str(error)) from None
    except KeyboardInterrupt:
        print(f"\nStopped. The lesson that was running is as it was. {REPLIES_WAIT}", file=sys.stderr)
        raise
    return 0


def _find(name: str) -> list[Path]:
    """In this folder; or in the course's own, if that is a checkout and not an installed package."""
    from fivesteps.course.notebooks import lessons_in

    if name.endswith(".ipynb") and Path(name).is_file():
        return [Path(name).absolute()]
    folders = [Path.cwd()]
    means_these = not name and any(Path.cwd().glob("*.ipynb"))  # recording all of the course would cost money
    if IN_CHECKOUT and not means_these:
        folders.append(NOTEBOOKS)
    for folder in folders:
        if found := [path for path in lessons_in(folder) if path.name.startswith(name)]:
            return found
    raise CommandError(f"No lesson {name!r} here. Run this in the folder of your lessons, or give a path.")
