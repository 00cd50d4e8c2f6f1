"""Which files of a folder are somebody's work, as against their keys, caches and installed packages."""

import os
import shutil
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from fivesteps.course.errors import SetupError

MOST_MEGABYTES = 500

_NOT_WORK = ("__MACOSX", "__pycache__", "node_modules", "site-packages")
_MARKERS = ("pyvenv.cfg", "conda-meta", ".buildinfo")  # of an environment, or of a built site


def files_in(folder: Path, leave_out: Collection[Path] = ()) -> Iterator[Path]:
    """A folder's own files come before those of its subfolders. No link to a folder is followed."""
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in sorted(folders) if _holds_work(Path(parent, name), leave_out)]
        for name in sorted(files):
            path = Path(parent, name)
            is_secret = name.startswith(".") or name.endswith(".env")
            if not is_secret and os.path.isfile(path):  # noqa: PTH113, as Path raises if it may not look
                yield path


def lesson_files(folder: Path, leave_out: Collection[Path] = ()) -> dict[Path, Path]:
    """What an author keeps beside their notebooks, for `copy_files`."""
    sizes: dict[Path, int] = {}
    total = 0
    for path in files_in(folder, leave_out):
        if path.suffix != ".ipynb":
            sizes[path] = path.stat().st_size
            total += sizes[path]
        if total > MOST_MEGABYTES * 10**6:
            raise SetupError(
                f"This works on a copy of {folder}, which holds over {MOST_MEGABYTES} MB. Move out what "
                f"your lessons do not need, such as {max(sizes, key=sizes.__getitem__)}."
            )
    return {path.relative_to(folder): path for path in sizes}


def is_clutter(folder: Path) -> bool:
    """Hidden, as checkpoints and .git are, or made by a tool."""
    if folder.name.startswith(".") or folder.name in _NOT_WORK:
        return True
    return any(os.path.lexists(folder / marker) for marker in _MARKERS)


def _holds_work(folder: Path, leave_out: Collection[Path]) -> bool:
    return folder not in leave_out and not is_clutter(folder)


def copy_files(files: Mapping[Path, Path], folder: Path) -> None:
    """`files` maps a place within `folder` to the file that goes there. Copies are writable."""
    for place, source in files.items():
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / place)
