"""Build the course and its docs as a static site, from the saved outputs.

In a folder of your own lessons, it builds those, with your README.md as the front page if there is one.
Once Sphinx is installed, it needs no network to build or to read.
Open index.html, or put the folder on any web server.
"""

import argparse
from pathlib import Path

from fivesteps.commands import CommandError
from fivesteps.paths import IN_CHECKOUT, NOTEBOOKS, ROOT


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path("_site"), help="default: _site")


def run(args: argparse.Namespace) -> int:
    from fivesteps.course.notebooks import lessons_in

    own = [] if Path.cwd() in (ROOT.resolve(), NOTEBOOKS.resolve()) else lessons_in(Path.cwd())
    if not own and not IN_CHECKOUT:
        raise CommandError(
            "There is no lesson here. Run this in a folder of your own lessons, or in a clone."
        )
    folder: Path = args.folder
    if (
        folder.exists()
        and not (folder / ".buildinfo").exists()
        and (folder.is_file() or any(folder.iterdir()))
    ):
        raise CommandError(f"{folder} holds something other than an earlier site. Name a new folder.")
    from fivesteps.course.errors import SetupError
    from fivesteps.course.extras import install_extra

    try:
        install_extra("site")
    except SetupError as error:
        raise CommandError(str(error)) from None
    from fivesteps.course.publishing.site import build, build_own

    try:
        clean = build_own(own, folder) if own else build(ROOT, folder)
    except SetupError as error:
        raise CommandError(str(error)) from None
    print(f"Built {(folder / 'index.html').absolute()}")
    if not clean:
        raise CommandError("The site has the faults listed above. Mend them, and build it again.")
    return 0
