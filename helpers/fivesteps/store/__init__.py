"""Saved runs, so that a conversation or a paused write can go on in any process."""

from fivesteps.store.claims import RunNotFound, RunTaken
from fivesteps.store.format import UnreadableRun
from fivesteps.store.runs import RunStore

__all__ = ["RunNotFound", "RunStore", "RunTaken", "UnreadableRun"]
