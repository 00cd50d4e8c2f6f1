"""What the web and Slack share: one agent, and the rules on who may ask, approve and spend."""

import logging
import time
from asyncio import Semaphore, to_thread
from collections import defaultdict
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass
from pathlib import Path

from fivesteps import Agent, AuditLog, Call, Event, Model, ModelError, Run, StillWaiting, Toolbox, Turn, User
from fivesteps.costs import UnknownPrice, cost
from fivesteps.shop import INSTRUCTIONS, Shop
from fivesteps.store import RunNotFound, RunStore
from shop_service.books import Books
from shop_service.tools import shop_tools

LONGEST_QUESTION = 2000  # characters
DAILY_TOKENS = 200_000  # for each person, in any 24 hours
AT_ONCE = 3  # questions of one person, in each process; the rest wait their turn

log = logging.getLogger("shop_service")


class Refused(Exception):
    """Its message is meant for the user, and `status` is the HTTP status that fits."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass
class Decided:
    """A run whose writes have their outcomes. Whoever decided need not wait for the model's reply to them."""

    run: Run
    rest: AsyncGenerator[Event, None]

    async def finish(self) -> Run:
        """Let the model reply, for the person who asked."""
        try:
            async for event in self.rest:
                self.run = event.run
        except ModelError as error:
            log.error("The model refused a request: %s", error)
        return self.run


async def until_written(events: AsyncGenerator[Event, None]) -> Decided:
    event = await anext(events)
    while event.run.waiting and event.kind != "end":
        event = await anext(events)
    return Decided(event.run, events)


class Assistant:
    """All that it remembers is in `folder`, so another process on the same folder is the same service."""

    apology = "The assistant could not answer. Try again later, or in a new conversation."

    def __init__(self, model: Model, folder: Path, priced_as: str | None = None) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.shop = Shop()
        self.books = Books(folder / "books.db")
        self.store = RunStore(f"sqlite:///{folder / 'runs.db'}")
        self.priced_as = priced_as or model.name
        self._places: dict[int | str, Semaphore] = defaultdict(lambda: Semaphore(AT_ONCE))
        self.agent = Agent(
            model,
            Toolbox(shop_tools(self.shop, self.books), audit=AuditLog(folder / "audit.jsonl")),
            instructions=INSTRUCTIONS,
            store=self.store,
            on_event=self._bill,
            stream=True,
            token_budget=30_000,
            keep_exchanges=5,
        )

    def close(self) -> None:
        self.shop.close()
        self.store.close()

    async def ask(self, user: User, question: str, conversation: str | None) -> AsyncGenerator[Event, None]:
        """The run's events. It begins when they are read, and is cancelled when they are closed."""
        if not question.strip() or len(question) > LONGEST_QUESTION:
            raise Refused(422, f"Ask a question of 1 to {LONGEST_QUESTION:,} characters.")
        await self._check_allowance(user)
        return self._in_turn(user, self.agent.events(question, user=user, conversation=conversation))

    async def resume(self, user: User, run_id: str) -> AsyncGenerator[Event, None]:
        """Go on after a disconnect, a crash or a model that was down. It decides nothing."""
        run = await self.load(user, run_id)
        await self._check_allowance(user)
        return self._in_turn(user, run.resume_events())

    async def load(self, user: User, run_id: str) -> Run:
        try:
            return await self.agent.load_async(run_id, user=user)
        except RunNotFound:  # another user's run looks just like none
            raise Refused(404, "There is no such run.") from None

    async def approvals(self, user: User) -> list[dict[str, object]]:
        """The writes that wait: everyone's for a manager, and otherwise one's own."""
        askers = [user]
        if user.role == "manager":
            askers = list((await to_thread(self.books.everyone)).values())
        found = []
        for asker in askers:
            for run_id in await to_thread(self.store.ids, user=asker, status="needs_approval"):
                run = await self.load(asker, run_id)
                for call in undecided(run):
                    # With the question, because a model can ask for a write that nobody wanted.
                    shown = {"question": run.question, "tool": call.name, "arguments": call.arguments}
                    found.append(ticket(run, call) | shown)
        return found

    async def decide(self, user: User, asker: str, run_id: str, call_id: str, approve: bool) -> Decided:
        """The write runs as the person who asked for it, with the role that they have today."""
        withdraws_their_own = user.id == asker and not approve
        if user.role != "manager" and not withdraws_their_own:
            raise Refused(403, "Only a manager can do that.")
        people = await to_thread(self.books.everyone)
        run = await self.load(people.get(asker, User(asker)), run_id)
        if call_id not in [*run.decisions, *(call.id for call in run.waiting)]:
            raise Refused(404, "That run has no such write.")
        return await until_written(run.resume_events({call_id: approve}, by=user))

    def explain(self, error: Exception) -> str:
        """Words for the user. Those of an unexpected error may hold anything, so they go only to the log."""
        if isinstance(error, Refused):
            return str(error)
        if isinstance(error, StillWaiting):
            return "This conversation waits for a manager's decision. Deny the write, or ask in a new one."
        log.error("A request failed: %s", error, exc_info=not isinstance(error, ModelError))
        return self.apology

    async def _in_turn(self, user: User, events: AsyncGenerator[Event, None]) -> AsyncGenerator[Event, None]:
        """Or a thousand questions sent together would all pass the check before any was billed."""
        async with self._places[user.id], aclosing(events):
            await self._check_allowance(user)
            async for event in events:
                yield event

    async def _check_allowance(self, user: User) -> None:
        if await to_thread(self.books.tokens_since, user, time.time() - 24 * 3600) >= DAILY_TOKENS:
            raise Refused(429, "You have used today's allowance. Try again tomorrow.")

    async def _bill(self, event: Event) -> None:
        if event.kind == "turn" and event.turn:
            await to_thread(self._add_turn, event.run.user, event.turn)
        elif event.kind == "end" and event.run.error and event.run.error.transient:
            log.warning("The model is unavailable: %s", event.run.error)

    def _add_turn(self, user: User, turn: Turn) -> None:
        try:
            dollars = float(cost(turn.usage, self.priced_as))
        except UnknownPrice:
            dollars = None
        self.books.add_turn(user, turn, dollars)


def undecided(run: Run) -> list[Call]:
    """A write that is decided can still wait, behind an earlier one that is not."""
    return [call for call in run.waiting if call.id not in run.decisions]


def ticket(run: Run, call: Call) -> dict[str, str]:
    """Names one write, for `decide`. It is no secret, and gives no right to anything."""
    assert run.user
    return {"asker": str(run.user.id), "run_id": run.id, "call_id": call.id}


def outcome(run: Run, call_id: str) -> dict[str, object]:
    """What became of a write. The first decision stands, so it may not be the caller's."""
    decision = run.decisions[call_id]
    result = [each for each in run.results if each.call.id == call_id][-1]
    assert decision.by
    decided = {"approved": decision.approved, "by": decision.by.id}
    if result.error == "needs_approval":
        return decided | {"outcome": "waits for an earlier write", "result": None}
    return decided | {"outcome": result.error or "ok", "result": result.value}
