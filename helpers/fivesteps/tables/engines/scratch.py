"""A private folder, for the copies that a load makes and for what DuckDB can't keep in memory."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from fivesteps.tables.options import TableError


class Scratch:
    """It is there from the start, and then only while in use: a kernel that is killed can't tidy up."""

    def __init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="fivesteps-", ignore_cleanup_errors=True)
        self.name = self._folder.name
        self._owner = os.lstat(self.name).st_uid
        self._users, self._counting = 0, threading.Lock()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        path = Path(self.name)
        with self._counting:
            path.mkdir(mode=0o700, exist_ok=True)
            if path.lstat().st_uid != self._owner:
                raise TableError(f"Another user has taken the folder {path}. Load the table again.")
            self._users += 1
        try:
            yield
        finally:
            with self._counting, suppress(OSError):  # it stays if DuckDB still has files there
                self._users -= 1
                if not self._users:
                    path.rmdir()

    def cleanup(self) -> None:
        self._folder.cleanup()
