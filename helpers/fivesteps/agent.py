"""What an application holds: an Agent to ask, and the Runs that it gives back. The steps are in loop.py."""

import inspect
import time
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from functools import partial
from typing import Any, cast

from fivesteps import history, loop, tracing
from fivesteps.cache import CallCache
from fivesteps.conversation import Decision, Event, Result, RunState, User, new_id
from fivesteps.drivers import Actions, callback, drive, drive_async, in_thread, pause
from fivesteps.errands import Errands, Listener
from fivesteps.keeping import Claim, InMemory, MemoryClaim, Overtaken, Store, named_conversation
from fivesteps.providers import Model
from fivesteps.tools import Toolbox
from fivesteps.tools.access import Who, as_user, same_user
from fivesteps.tools.approval import as_decision

ROLE_LASTS = 15 * 60  # seconds for which a follow-up may rely on the role that was last passed in
_RESUMABLE = ("running", "unavailable", "cancelled", "interrupted", "context_overflow")

Decisions = Mapping[str, bool] | None


class StillWaiting(ValueError):
    """A follow-up was asked while a write waits for its decision. `run` is the run that waits."""

    def __init__(self, run: "Run") -> None:
        super().__init__("This run waits for approval. Approve or deny its calls with resume() first.")
        self.run = run


@dataclass(frozen=True)
class Agent:
    """A model and its tools. It keeps no conversation, so one agent serves many users, threads and tasks."""

    model: Model
    toolbox: Toolbox = field(default_factory=Toolbox)
    _: KW_ONLY
    instructions: str | None = None
    max_steps: int = 8  # turns of the model, for one question
    token_budget: int | None = None  # once a run has used this many, it sends no more requests
    keep_exchanges: int | None = None  # how many earlier questions a follow-up sends; None for all
    stream: bool = False
    on_text: Callable[[str], object] | None = None  # gets text as it arrives, and turns streaming on
    on_event: Listener | None = None  # gets every event, once
    answer_with: Callable[[list[Result]], str | None] | None = None  # words the answer, saving a request
    cache: CallCache | None = None
    store: Store | None = None  # saves each run, so that any process can go on with it

    def __post_init__(self) -> None:
        if not isinstance(self.toolbox, Toolbox):
            raise TypeError("Agent takes a Toolbox: Agent(model, Toolbox([your_tool])).")
        if isinstance(self.store, str):
            raise TypeError("store takes a RunStore: Agent(..., store=RunStore(url)).")
        if inspect.iscoroutinefunction(self.answer_with):
            raise TypeError("answer_with only words the results, so make it a plain function, not async.")
        _check_keep(self.keep_exchanges)

    def ask(
        self, question: str, *, user: Who = None, tool_choice: str = "auto", conversation: str | None = None
    ) -> "Run":
        """`tool_choice` is "auto", "required", "none" or a tool's name, and forces the first turn only.

        `conversation` is a name of your own, such as a chat thread's. The question then follows up this
        user's latest saved one under that name.
        """
        return drive(self._asking(question, as_user(user), tool_choice, conversation))

    async def ask_async(
        self, question: str, *, user: Who = None, tool_choice: str = "auto", conversation: str | None = None
    ) -> "Run":
        return await drive_async(self._asking(question, as_user(user), tool_choice, conversation))

    def events(
        self, question: str, *, user: Who = None, tool_choice: str = "auto", conversation: str | None = None
    ) -> AsyncGenerator[Event, None]:
        """Ask, and stream what happens. The last event is "end", and its `run` is the finished run."""
        from fivesteps.events import events_of  # which imports asyncio

        return events_of(partial(self._asking, question, as_user(user), tool_choice, conversation))

    def load(self, run_id: str, *, user: Who = None) -> "Run":
        """A saved run, for the user who asked it. From here on they have the role that is passed now."""
        saved = self._needed_store().load(run_id, as_user(user))
        return Run(agent=self, **_state_of(saved, as_user(user)))

    async def load_async(self, run_id: str, *, user: Who = None) -> "Run":
        run: Run = await in_thread(partial(self.load, run_id, user=user)).awaitable()
        return run

    def _asking(
        self, question: str, user: User | None, choice: str, name: str | None, reader: Listener | None = None
    ) -> Actions["Run"]:
        if name is None:
            return (yield from self._blank_run(user, new_id())._asking(question, None, choice, None, reader))

        store, conversation_id = self._needed_store(), named_conversation(name, user)
        while True:
            latest, earlier_runs = yield in_thread(partial(store.latest, conversation_id, user))
            if latest is None:
                run = self._blank_run(user, conversation_id)
            elif latest.status == "running":  # the question before this one is still being answered
                yield pause(0.1)
                continue
            else:
                run = Run(agent=self, **_state_of(latest, user))
            with suppress(Overtaken):
                return (yield from run._asking(question, None, choice, None, reader, earlier_runs))

    def _blank_run(self, user: User | None, conversation_id: str) -> "Run":
        """A first question is a follow-up to a conversation in which nothing has been said."""
        return Run(
            agent=self,
            user=user,
            id="",
            conversation_id=conversation_id,
            format=self.model.format,
            question="",
            history=(),
            exchanges=(),
        )

    def _needed_store(self) -> Store:
        if self.store is None:
            raise ValueError("This agent saves no runs. Give it a store: Agent(..., store=RunStore(url)).")
        return self.store


@dataclass(frozen=True, eq=False, kw_only=True)
class Run(RunState):
    """A run's plain state, and the ways to go on from it with the agent that made or loaded it."""

    agent: Agent = field(repr=False)
    previous: "Run | None" = field(default=None, repr=False)  # the run that this follows up, unless loaded
    _role_given_at: float = field(default_factory=time.time, repr=False)
    _memory: InMemory = field(default_factory=InMemory, repr=False)  # stands in for a store

    def ask(
        self, question: str, *, user: Who = None, tool_choice: str = "auto", keep_exchanges: int | None = None
    ) -> "Run":
        """Ask a follow-up. `user` is the same person, with the role that they have now."""
        return drive(self._asking(question, user, tool_choice, keep_exchanges))

    async def ask_async(
        self, question: str, *, user: Who = None, tool_choice: str = "auto", keep_exchanges: int | None = None
    ) -> "Run":
        return await drive_async(self._asking(question, user, tool_choice, keep_exchanges))

    def events(
        self, question: str, *, user: Who = None, tool_choice: str = "auto", keep_exchanges: int | None = None
    ) -> AsyncGenerator[Event, None]:
        from fivesteps.events import events_of

        return events_of(partial(self._asking, question, user, tool_choice, keep_exchanges))

    def resume(
        self,
        decisions: Decisions = None,
        *,
        by: Who = None,
        user: Who = None,
        keep_exchanges: int | None = None,
    ) -> "Run":
        """Approve (True) or deny (False) waiting calls by id, or go on after a failure or a cancellation.

        The first decision on a call is final. Writes run in order, so each waits for those before it.
        """
        return drive(self._resuming(decisions, by, user, keep_exchanges))

    async def resume_async(
        self,
        decisions: Decisions = None,
        *,
        by: Who = None,
        user: Who = None,
        keep_exchanges: int | None = None,
    ) -> "Run":
        return await drive_async(self._resuming(decisions, by, user, keep_exchanges))

    def resume_events(
        self,
        decisions: Decisions = None,
        *,
        by: Who = None,
        user: Who = None,
        keep_exchanges: int | None = None,
    ) -> AsyncGenerator[Event, None]:
        from fivesteps.events import events_of

        return events_of(partial(self._resuming, decisions, by, user, keep_exchanges))

    def _asking(
        self,
        question: str,
        user: Who,
        choice: str,
        keep: int | None,
        reader: Listener | None = None,
        earlier_runs: int | None = None,
    ) -> Actions["Run"]:
        if not isinstance(question, str) or not question.strip():
            raise ValueError("The question is empty or is not text. Pass it as a string.")
        if self.status == "needs_approval":
            raise StillWaiting(self)
        run = self._for(user)
        if run.user and run.user.role is not None and time.time() - run._role_given_at > ROLE_LASTS:
            raise ValueError(
                f"The role {run.user.role!r} was given over {ROLE_LASTS // 60} minutes ago, and may have "
                "been withdrawn since. Pass the user as they are now: run.ask(question, user=user)."
            )
        run = history.with_question(run, question, self.agent.model.codec)
        run = replace(run, tool_choice=choice, previous=self if self.id else None, _memory=InMemory())
        run, toolbox, setup = _prepare(run, keep)
        choices = ["auto", "required", "none", *(tool.name for tool in setup.tools)]
        if choice not in choices:
            raise ValueError(f"tool_choice is {choice!r}, but for this user it must be one of {choices}.")

        claim = run._claim()
        try:
            yield claim.create(run, earlier_runs)
            return (yield from _advancing(run, toolbox, setup, claim, reader))
        finally:
            yield claim.release()

    def _resuming(
        self, decisions: Decisions, by: Who, user: Who, keep: int | None, reader: Listener | None = None
    ) -> Actions["Run"]:
        decided = self._read_decisions(decisions or {}, as_user(by))
        current = self._for(user)
        claim = self._claim()
        try:
            latest = yield claim.take()
            while latest is None:  # another click got here first, so wait for what comes of it
                yield pause(0.05)
                latest = yield claim.take()
            run = current._caught_up_with(latest)
            if run.status in _RESUMABLE:
                run = replace(run, status="running", error=None)
            elif run.status == "needs_approval":
                run = replace(run, decisions=decided | run.decisions)
            if run.status in ("running", "needs_approval"):
                return (yield from _advancing(*_prepare(run, keep), claim, reader))
            if reader:
                yield callback(reader, Event("end", run, text=run.answer or ""))
            return run
        finally:
            yield claim.release()

    def _read_decisions(self, decisions: Mapping[str, bool], by: User | None) -> dict[str, Decision]:
        known = {call.id for turn in self.turns for call in turn.calls}
        waiting = [call.id for call in self.waiting]
        decided = {}
        for id, approve in decisions.items():
            approved = as_decision(approve)
            if id not in known:
                raise ValueError(f"This run has no call {id!r}. The ids that wait are {waiting}.")
            if id in waiting:  # a repeated click on any other call changes nothing
                decided[id] = Decision(approved, by)
        return decided

    def _for(self, user: Who) -> "Run":
        """This run, about to go on for `user`. With none, it goes on for the user that it has."""
        if self.format != self.agent.model.format:
            raise ValueError(
                f"This conversation is in the {self.format} format, and can't go on in "
                f"{self.agent.model.format}. Use connect({self.format!r}), or start anew with agent.ask()."
            )
        if user is None:
            return self
        if not same_user(as_user(user), self.user):
            raise PermissionError("This conversation is another user's. Start a new one with agent.ask().")
        return replace(self, user=as_user(user), _role_given_at=time.time())

    def _caught_up_with(self, latest: RunState) -> "Run":
        if isinstance(latest, Run):
            knows_as_much = latest.user == self.user and latest._role_given_at >= self._role_given_at
            if knows_as_much and latest.agent is self.agent:
                return latest
        return replace(self, **_state_of(latest, self.user))

    def _claim(self) -> Claim:
        if self.agent.store is None:
            return MemoryClaim(self._memory)
        return self.agent.store.claim(self.id)


def _prepare(run: Run, keep: int | None) -> tuple[Run, Toolbox, loop.Setup]:
    """Settle what the model will be sent, for this user and this question."""
    agent, codec = run.agent, run.agent.model.codec
    _check_keep(keep)
    run = history.with_latest_exchanges(run, agent.keep_exchanges if keep is None else keep, codec)
    toolbox = agent.toolbox.for_questions([each.question for each in run.exchanges])
    tools = toolbox.offered_to(run.user)
    run = history.with_offer(run, tools, agent.instructions, codec)
    setup = loop.Setup(
        codec, tools, agent.instructions, agent.max_steps, agent.token_budget, agent.answer_with
    )
    return run, toolbox, setup


def _advancing(
    run: Run, toolbox: Toolbox, setup: loop.Setup, claim: Claim, reader: Listener | None
) -> Actions[Run]:
    """Drive the loop until it stops. Whatever is raised carries the run so far, as `.run`."""
    agent = run.agent
    listeners = [each for each in (agent.on_event, _text_listener(agent.on_text), reader) if each]
    stream = bool(agent.stream or agent.on_text or reader)
    errands = Errands(run, agent.model, toolbox, claim, agent.cache, stream, listeners)
    with tracing.run_span(run, agent.model) as span:
        yield from errands.serve(loop.advance(run, setup))
        run = cast(Run, errands.run)
        tracing.note_run(span, run)
        yield claim.release()  # before the last events, since their listener may go on with the run
        for call in run.waiting:
            yield from errands.tell(Event("waiting", run, call=call))
        yield from errands.tell(Event("end", run, text=run.answer or ""))
        if run.error:
            run.error.run = run
        if errands.stopped_by:
            vars(errands.stopped_by)["run"] = run
            raise errands.stopped_by
        if run.error and not run.error.transient:  # a wrong key or request: waiting won't mend it
            raise run.error
    return run


def _text_listener(on_text: Callable[[str], object] | None) -> Listener | None:
    if on_text is None:
        return None
    return lambda event: on_text(event.text) if event.kind == "text" else None


def _state_of(run: RunState, user: User | None) -> dict[str, Any]:
    """The fields of a saved run, for the user as they are now."""
    return {each.name: getattr(run, each.name) for each in fields(RunState)} | {"user": user}


def _check_keep(keep: int | None) -> None:
    if keep is not None and (not isinstance(keep, int) or keep < 0):
        raise ValueError(f"keep_exchanges is {keep!r}. Pass 0 or more, or None to keep them all.")
