"""RunStore: find, list and delete saved runs. An agent does the saving."""

import re
import time
from dataclasses import replace
from datetime import timedelta

import sqlalchemy as sql

from fivesteps.conversation import RunState
from fivesteps.store import format
from fivesteps.store.claims import Heartbeat, RowClaim, RunNotFound
from fivesteps.store.connection import RUNS, Database
from fivesteps.tools.access import Who, as_user


class RunStore:
    """Runs in one table of a database: SQLite for one machine, PostgreSQL for several.

    Args:
        url: A SQLAlchemy URL, or your own Engine.
        lease: Seconds after which a process that has gone silent is taken to be dead.
    """

    def __init__(self, url: str | sql.URL | sql.Engine = "sqlite:///runs.db", *, lease: float = 5) -> None:
        if not lease > 0:
            raise ValueError("lease must be a positive number of seconds.")
        self._database = Database(url)
        self._heartbeat = Heartbeat(self._database, lease)

    def __repr__(self) -> str:
        return f"RunStore({self._database.engine.url.set(query={})!r})"  # a URL's repr hides its password

    def claim(self, run_id: str) -> RowClaim:
        return RowClaim(self._heartbeat, run_id)

    def load(self, run_id: str, user: Who) -> RunState:
        """The run's plain state. `agent.load` gives one that can go on."""
        query = sql.select(RUNS.c.run, RUNS.c.held_until).where(_named(run_id), _owned_by(user))
        with self._database.transaction() as connection:
            row = connection.execute(query).first()
        if row is None:
            raise RunNotFound("This user has no run with that id. Pass the user who asked, as user=.")
        return _state(row.run, row.held_until)

    def latest(self, conversation_id: str, user: Who) -> tuple[RunState | None, int]:
        """A conversation's most recently saved run, if it has any, and how many it has."""
        query = (
            sql.select(RUNS.c.run, RUNS.c.held_until, sql.func.count().over().label("runs"))
            .where(RUNS.c.conversation_id == conversation_id, _owned_by(user))
            .order_by(RUNS.c.saved_at.desc())
            .limit(1)
        )
        with self._database.transaction() as connection:
            row = connection.execute(query).first()
        if row is None:
            return None, 0
        return _state(row.run, row.held_until), row.runs

    def ids(self, *, user: Who, status: str | None = None, conversation_id: str | None = None) -> list[str]:
        """One user's runs, the most recently saved first."""
        query = sql.select(RUNS.c.id).where(_owned_by(user)).order_by(RUNS.c.saved_at.desc())
        if status is not None:
            query = query.where(RUNS.c.status == status)
        if conversation_id is not None:
            query = query.where(RUNS.c.conversation_id == conversation_id)
        with self._database.transaction() as connection:
            return list(connection.scalars(query))

    def delete(self, run_id: str, *, user: Who = None) -> int:
        """Delete the run's whole conversation, since each run holds the words of those before it."""
        conversation = sql.select(RUNS.c.conversation_id).where(_named(run_id), _owned_by(user))
        deleted = self._delete(RUNS.c.conversation_id.in_(conversation))
        if not deleted:
            raise RunNotFound("This user has no run with that id. Pass the user who asked, as user=.")
        return deleted

    def delete_user(self, user: Who) -> int:
        return self._delete(_owned_by(user))

    def delete_older_than(self, age: timedelta) -> int:
        """Delete each conversation in which nothing has happened for that long."""
        idle = sql.func.max(RUNS.c.saved_at) < time.time() - age.total_seconds()
        conversations = sql.select(RUNS.c.conversation_id).group_by(RUNS.c.conversation_id).having(idle)
        return self._delete(RUNS.c.conversation_id.in_(conversations))

    def close(self) -> None:
        self._database.engine.dispose()

    def _delete(self, condition: sql.ColumnElement[bool]) -> int:
        """Returns how many runs went."""
        with self._database.transaction() as connection:
            return connection.execute(RUNS.delete().where(condition)).rowcount


def _state(text: str, held_until: float) -> RunState:
    run = format.loads(text)
    if run.status == "running" and held_until < time.time():
        return replace(run, status="interrupted")
    return run


def _named(run_id: str) -> sql.ColumnElement[bool]:
    """An id often comes straight from a URL. Text that is no id matches nothing, and upsets no database."""
    if not re.fullmatch(r"[0-9a-f]{32}", str(run_id)):
        return sql.false()
    return RUNS.c.id == run_id


def _owned_by(who: Who) -> sql.ColumnElement[bool]:
    user = as_user(who)
    if user is None:
        return RUNS.c.user_id.is_(None)
    return RUNS.c.user_id == str(user.id)
