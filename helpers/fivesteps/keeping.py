"""Where a run's latest state is kept, and the claim that lets one caller at a time go on with it."""

import hashlib
import json
import threading
from typing import Protocol

from fivesteps.conversation import RunState, User
from fivesteps.drivers import Action, done


class Overtaken(Exception):
    """Another question joined the conversation first, so this one has to follow that one."""


def named_conversation(name: str, user: User | None) -> str:
    """The id of the conversation that this user knows by this name. Two users never share one."""
    if not isinstance(name, str) or not name:
        raise ValueError("conversation is empty or is not text. Pass a name, or None for a new conversation.")
    owner = None if user is None else str(user.id)
    return hashlib.sha256(json.dumps([owner, name]).encode()).hexdigest()[:32]


class Claim(Protocol):
    """One caller's right to go on with one run. Yield what each method returns."""

    def create(self, run: RunState, earlier_runs: int | None = None) -> Action:
        """Keep a new run, and hold it. Raises Overtaken if its conversation no longer has `earlier_runs`."""

    def take(self) -> Action:
        """Hold the run and give its latest state, or give None if someone else holds it."""

    def save(self, run: RunState) -> Action:
        """Raises if the claim was lost, so that nothing that follows a save can happen twice."""

    def release(self) -> Action:
        """Let the next caller in. Does nothing if the run is not held."""


class Store(Protocol):
    """What an agent needs of a RunStore."""

    def claim(self, run_id: str) -> Claim: ...
    def load(self, run_id: str, user: User | None) -> RunState: ...
    def latest(self, conversation_id: str, user: User | None) -> tuple[RunState | None, int]: ...


class InMemory:
    """With no store, the copies of one run share one of these, so that all clicks meet at one lock."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.latest: RunState | None = None


class MemoryClaim:
    def __init__(self, memory: InMemory) -> None:
        self._memory = memory
        self._held = False

    def create(self, run: RunState, earlier_runs: int | None = None) -> Action:
        self._memory.latest = run
        return self.take()

    def take(self) -> Action:
        self._held = self._memory.lock.acquire(blocking=False)
        return done(self._memory.latest if self._held else None)

    def save(self, run: RunState) -> Action:
        self._memory.latest = run
        return done(None)

    def release(self) -> Action:
        if self._held:
            self._held = False
            self._memory.lock.release()
        return done(None)
