"""A process together with those that it starts."""

import os
import signal
import sys
from contextlib import suppress

import psutil


class Family:
    """The head must lead its own process group."""

    def __init__(self, pid: int) -> None:
        self.head = psutil.Process(pid)
        self.descendants: set[psutil.Process] = set()  # remembered, since an orphan can't be traced

    def look_for_descendants(self) -> None:
        with suppress(psutil.Error):
            self.descendants.update(self.head.children(recursive=True))

    def megabytes(self) -> float:
        total = 0
        for member in [self.head, *self.descendants]:
            with suppress(psutil.Error):
                total += member.memory_info().rss
        return total / 10**6

    def kill(self) -> None:
        self.look_for_descendants()
        for member in self.descendants:
            with suppress(psutil.Error):
                member.kill()
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self.head.pid, signal.SIGKILL)
        with suppress(psutil.Error):
            self.head.kill()
