"""Where a run's latest state is kept, and the claim that lets one caller at a time go on with it."""

import threading
from typing import Protocol

from fivesteps.conversation import RunState, User
from fivesteps.drivers import Action, done


class Claim(Protocol):
    """One caller's right to go on with one run. Yield what each method returns."""

    def create(self, run: RunState) -> Action:
        """Keep a new run, and hold it."""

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


class InMemory:
    """With no store, the copies of one run share one of these, so that all clicks meet at one lock."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.latest: RunState | None = None


class MemoryClaim:
    def __init__(self, memory: InMemory) -> None:
        self._memory = memory
        self._held = False

    def create(self, run: RunState) -> Action:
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
