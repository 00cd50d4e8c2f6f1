"""Writes that wait at the same moment share one commit, since SQLite waits for the disk at each.

Nobody hears that a write is done until its commit is, so it is as durable as it would be alone.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager
from typing import NamedTuple

import sqlalchemy as sql

from fivesteps.workers import in_background

Write = Callable[[sql.Connection], object]  # it may be rolled back, and run again

_LARGEST = 200  # so that other processes get their turn


class _Waiting(NamedTuple):
    write: Write
    outcome: Future[None]


class Batches:
    def __init__(self, transaction: Callable[[], AbstractContextManager[sql.Connection]]) -> None:
        self._transaction = transaction
        self._lock = threading.Lock()
        self._waiting: list[_Waiting] = []
        self._writing = False

    def add(self, write: Write) -> Future[None]:
        outcome: Future[None] = Future()
        outcome.set_running_or_notify_cancel()  # so that nothing can cancel it
        with self._lock:
            if not self._writing:
                in_background(self._write_all)
                self._writing = True
            self._waiting.append(_Waiting(write, outcome))
        return outcome

    def _write_all(self) -> None:
        while batch := self._next_batch():
            self._commit(batch)

    def _next_batch(self) -> list[_Waiting]:
        with self._lock:
            batch, self._waiting = self._waiting[:_LARGEST], self._waiting[_LARGEST:]
            self._writing = bool(batch)
            return batch

    def _commit(self, batch: list[_Waiting]) -> None:
        try:
            with self._transaction() as connection:
                for each in batch:
                    each.write(connection)
        except BaseException as error:
            if len(batch) == 1:
                batch[0].outcome.set_exception(error)
                return
            half = len(batch) // 2  # all was rolled back, and only the write at fault should fail
            self._commit(batch[:half])
            self._commit(batch[half:])
        else:
            for each in batch:
                each.outcome.set_result(None)
