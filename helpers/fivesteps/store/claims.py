"""The claim that lets one caller, among any number of processes, go on with a run.

A claim is a random word in the run's row. Every save must find that word still there. A write runs only
after a save that says "outcome unknown", so whoever claims the run next can't run it again. That holds
whatever the clocks say: they only decide how soon a dead process's claim may be taken over.
"""

import logging
import os
import threading
import time
from functools import partial

import sqlalchemy as sql

from fivesteps.conversation import Json, RunState, new_id
from fivesteps.drivers import Action, Actions, as_one, done, in_thread
from fivesteps.keeping import Overtaken
from fivesteps.store import format
from fivesteps.store.connection import RUNS, Database

log = logging.getLogger("fivesteps")

# Built once, since building a statement costs more than running it.
_INSERT = RUNS.insert()
_UPDATE_OURS = RUNS.update().where(
    RUNS.c.id == sql.bindparam("run_id"), RUNS.c.holder == sql.bindparam("ours")
)


class RunNotFound(LookupError):
    """There is no such run for this user. It does not say whether another user has one."""


class RunTaken(RuntimeError):
    """The run was deleted, or taken over, while this process was going on with it."""


class Heartbeat:
    """Renews this process's claims for as long as it has any. When it dies, they lapse by themselves."""

    _beating: bool

    def __init__(self, database: Database, lease: float) -> None:
        self.database, self.lease = database, lease
        self._forget_all()

    def add(self, holder: str, run_id: str) -> None:
        if self._pid != os.getpid():  # a forked child holds none of its parent's claims
            self._forget_all()
        with self._lock:
            self._runs[holder] = run_id
            if not self._beating:
                self._beating = True
                threading.Thread(target=self._beat, name="fivesteps-claims", daemon=True).start()

    def discard(self, holder: str) -> None:
        with self._lock:
            self._runs.pop(holder, None)

    def _forget_all(self) -> None:
        self._pid, self._lock = os.getpid(), threading.Lock()
        self._runs: dict[str, str] = {}
        self._beating = False

    def _beat(self) -> None:
        while True:
            time.sleep(self.lease / 5)
            with self._lock:
                runs = dict(self._runs)
                if not runs:
                    self._beating = False
                    return
            ours = sql.and_(RUNS.c.id.in_(runs.values()), RUNS.c.holder.in_(runs))
            try:
                with self.database.transaction() as connection:
                    connection.execute(RUNS.update().where(ours).values(held_until=time.time() + self.lease))
            except sql.exc.SQLAlchemyError as error:
                log.warning("The claims on running runs could not be renewed: %s", error)


class RowClaim:
    def __init__(self, heartbeat: Heartbeat, run_id: str) -> None:
        self._heartbeat, self._database = heartbeat, heartbeat.database
        self._run_id, self._holder = run_id, new_id()
        self._held = False

    def create(self, run: RunState, earlier_runs: int | None = None) -> Action:
        return self._database.writing(partial(self._create, run, earlier_runs))

    def take(self) -> Action:
        return in_thread(self._take)

    def save(self, run: RunState) -> Action:
        return self._database.writing(partial(self._save, run))

    def release(self) -> Action:
        self._heartbeat.discard(self._holder)
        if not self._held:
            return done(None)
        self._held = False
        return as_one(self._releasing)

    def _create(self, run: RunState, earlier_runs: int | None, connection: sql.Connection) -> None:
        user_id = None if run.user is None else str(run.user.id)
        names = {"id": run.id, "conversation_id": run.conversation_id, "user_id": user_id}
        connection.execute(_INSERT, names | _columns(run) | self._lease())
        if earlier_runs is not None and _count_alone(connection, run.conversation_id) != earlier_runs + 1:
            raise Overtaken  # which undoes the insert
        self._hold()

    def _take(self) -> RunState | None:
        this_run = RUNS.c.id == self._run_id
        with self._database.transaction() as connection:
            free = sql.and_(this_run, RUNS.c.held_until < time.time())
            taken = connection.execute(RUNS.update().where(free), self._lease()).rowcount
            text = connection.scalar(sql.select(RUNS.c.run).where(this_run))
        if text is None:
            raise RunNotFound("This run is not in the store. It was deleted, or was asked without one.")
        if not taken:
            return None
        self._hold()
        return format.loads(text)

    def _save(self, run: RunState, connection: sql.Connection) -> None:
        if not self._update(connection, _columns(run) | self._lease()):
            raise RunTaken("This run was deleted, or taken over by another process. Load it again to go on.")

    def _releasing(self) -> Actions[None]:
        try:
            yield self._database.writing(partial(self._update, changes={"holder": None, "held_until": 0}))
        except sql.exc.SQLAlchemyError as error:  # it lapses in a moment anyway
            log.warning("The claim on a run could not be released: %s", error)

    def _hold(self) -> None:
        self._held = True
        self._heartbeat.add(self._holder, self._run_id)

    def _update(self, connection: sql.Connection, changes: Json) -> bool:
        """Whether the row was still ours to change."""
        ours = {"run_id": self._run_id, "ours": self._holder}
        return bool(connection.execute(_UPDATE_OURS, changes | ours).rowcount)

    def _lease(self) -> Json:
        return {"holder": self._holder, "held_until": time.time() + self._heartbeat.lease}


def _count_alone(connection: sql.Connection, conversation_id: str) -> int:
    """A conversation's runs, counted by one writer at a time. SQLite never has more than one."""
    if connection.dialect.name == "postgresql":
        connection.execute(sql.select(sql.func.pg_advisory_xact_lock(sql.func.hashtext(conversation_id))))
    query = sql.select(sql.func.count()).where(RUNS.c.conversation_id == conversation_id)
    return connection.execute(query).scalar_one()


def _columns(run: RunState) -> Json:
    return {"status": run.status, "saved_at": time.time(), "run": format.dumps(run)}
