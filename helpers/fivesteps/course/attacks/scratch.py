"""Files for the attacks to read and spoil."""

import tempfile
from functools import cache
from pathlib import Path


def new_file(name: str) -> Path:
    """A path in a temporary folder of its own, which lasts until Python exits."""
    return Path(tempfile.mkdtemp(dir=_folder().name)) / name


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="fivesteps-", ignore_cleanup_errors=True)
