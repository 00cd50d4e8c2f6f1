"""The table of runs, and transactions on it that are safe among threads and after a fork."""

import asyncio
import os
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

import sqlalchemy as sql

from fivesteps.drivers import Action, in_thread, seen_through
from fivesteps.store.batches import Batches, Write

RUNS = sql.Table(
    "fivesteps_runs",
    sql.MetaData(),
    sql.Column("id", sql.String(64), primary_key=True),
    sql.Column("conversation_id", sql.String(64), nullable=False, index=True),
    sql.Column("user_id", sql.Text, index=True),
    sql.Column("status", sql.String(32), nullable=False),
    sql.Column("saved_at", sql.Double, nullable=False),  # seconds since 1970, like held_until
    sql.Column("holder", sql.String(64)),  # the claim that may change this row
    sql.Column("held_until", sql.Double, nullable=False),
    sql.Column("run", sql.Text, nullable=False),
)


# One SQLite transaction at a time in this process. SQLite's own waiting is unfair, so some threads would
# starve. And a fork waits its turn, or the child would inherit SQLite's locks from a thread that it lacks.
_ONE_IN_SQLITE = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_ONE_IN_SQLITE.acquire,
        after_in_parent=_ONE_IN_SQLITE.release,
        after_in_child=_ONE_IN_SQLITE.release,
    )


class Database:
    def __init__(self, url: str | sql.URL | sql.Engine) -> None:
        self.engine = url if isinstance(url, sql.Engine) else _engine_for(url)
        self._pid = os.getpid()
        self._one_writer: AbstractContextManager[object] = nullcontext()
        if self.engine.dialect.name == "sqlite":
            self._one_writer = _ONE_IN_SQLITE
        self._batches = Batches(self.transaction)
        self._create_table()

    @contextmanager
    def transaction(self) -> Iterator[sql.Connection]:
        self._notice_a_fork()
        with self._one_writer, self.engine.begin() as connection:
            yield connection

    def writing(self, write: Write) -> Action:
        """Run it and commit. In async code on SQLite, it shares the commit with any others that wait."""

        def alone() -> None:
            with self.transaction() as connection:
                write(connection)

        async def with_others() -> None:
            self._notice_a_fork()
            await seen_through(asyncio.wrap_future(self._batches.add(write)))

        return Action(alone, with_others) if self.engine.dialect.name == "sqlite" else in_thread(alone)

    def _notice_a_fork(self) -> None:
        if self._pid != os.getpid():  # the parent's connections and writes are the parent's
            self.engine.dispose(close=False)
            self._batches = Batches(self.transaction)
            self._pid = os.getpid()

    def _create_table(self) -> None:
        try:
            RUNS.metadata.create_all(self.engine)
        except sql.exc.DBAPIError:  # another process may have just made it; any other fault comes again
            RUNS.metadata.create_all(self.engine)


def _engine_for(address: str | sql.URL) -> sql.Engine:
    try:
        url = sql.make_url(address)
    except sql.exc.ArgumentError:  # not echoed, because it may hold a password
        raise ValueError('RunStore takes a URL, such as "sqlite:///runs.db" or "postgresql://...".') from None
    if url.get_backend_name() == "sqlite":
        return _sqlite_engine(url)
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    try:
        return sql.create_engine(url, pool_pre_ping=True, hide_parameters=True)
    except ImportError as error:
        raise ImportError(
            f"This database needs the package {error.name}. For PostgreSQL, install the `postgres` extra."
        ) from None


def _sqlite_engine(url: sql.URL) -> sql.Engine:
    options = {"timeout": 30, "check_same_thread": False}
    if url.database in (None, "", ":memory:"):
        return sql.create_engine(url, connect_args=options, hide_parameters=True, poolclass=sql.StaticPool)
    if "uri" not in url.query:
        path = Path(str(url.database)).absolute()
        if not path.exists():
            path.touch(mode=0o600)  # it holds people's conversations
        url = url.set(database=str(path))
    engine = sql.create_engine(url, connect_args=options, hide_parameters=True)
    # Without this, the text of a deleted run would stay in the file's free pages.
    sql.event.listen(engine, "connect", lambda connection, _: connection.execute("PRAGMA secure_delete = ON"))
    return engine
