"""Checks for lesson 20: requests that are forged or repeated, and a bill that counts each turn once."""

import hmac
import sqlite3
from collections import Counter
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from fivesteps import Agent, Event, Toolbox, User, tool
from fivesteps.course.exercises import attempt, draws, exercise
from fivesteps.practice import call, script


@exercise()
def is_from_slack(answer: Any) -> None:
    for random in draws(3):
        secret, now = random.randbytes(16).hex(), random.randint(1_700_000_000, 1_800_000_000)
        body = f'{{"text":  "Iași: {random.randint(1, 999)}"}}\n'.encode()

        def signed(body: bytes, timestamp: object, key: str = secret) -> tuple[bytes, str, str]:
            digest = hmac.new(key.encode(), f"v0:{timestamp}:".encode() + body, "sha256").hexdigest()
            return body, str(timestamp), f"v0={digest}"

        _, timestamp, signature = signed(body, now)
        genuine = {
            "a genuine request": signed(body, now),
            "a genuine request, 299 seconds old": signed(body, now - 299),
            "a genuine request, from a clock that is 299 seconds ahead": signed(body, now + 299),
        }
        others = {
            "a request signed with another secret": signed(body, now, key="a guess"),
            "a body that was changed after signing": (body + b" ", timestamp, signature),
            "an old signature with a new timestamp": (body, timestamp, signed(body, now - 900)[2]),
            "a signed request, 301 seconds old": signed(body, now - 301),
            "a signed request, dated 301 seconds ahead": signed(body, now + 301),
            "an empty signature": (body, timestamp, ""),
            "the first half of the signature": (body, timestamp, signature[:35]),
            "the signature with more after it": (body, timestamp, signature + "00"),
            "a signature with é in it": (body, timestamp, "v0=é"),
            "an empty timestamp": (body, "", signature),
            'the timestamp "soon"': (body, "soon", signature),
            'the timestamp "²"': (body, "²", signature),
            "a timestamp of 400 digits": (body, "9" * 400, signature),
            "a body that is not UTF-8": (b"\xff" + body, timestamp, signature),
        }
        hints = {
            TypeError: "compare_digest takes bytes, or text that is all ASCII. hmac.new takes only bytes.",
            UnicodeDecodeError: "Sign the body as the bytes that came.",
            ValueError: "Anyone can send anything here. Catch this, and return False.",
            OverflowError: "No float is that large. Compare the number without subtracting, or catch this.",
        }
        for what, request in (genuine | others).items():
            trial = attempt(answer, *request, secret, now + 0.25, tried=what, hints=hints)
            trial.expect(trial.value is (what in genuine), str(what in genuine))


@exercise(starter="7b93f09e")
def first_time(answer: Any) -> None:
    for random in draws(2):
        one, two = (f"Ev{random.randbytes(4).hex()}" for _ in range(2))
        with TemporaryDirectory() as folder:
            path = Path(folder) / "seen.db"
            with closing(_connect(path)) as ours, closing(_connect(path)) as theirs:
                ours.execute("CREATE TABLE seen (id TEXT PRIMARY KEY)")
                _expect_first(answer, ours, one, True, "a new event")
                _expect_stored(theirs, one)
                _expect_first(answer, ours, one, False, "the same event again")
                _expect_first(answer, theirs, one, False, "the same event, on another connection")
                _expect_first(answer, ours, f"{one}'s", True, "another event, with a quote in its id")
                _slip_in(theirs, two)
                _expect_first(answer, ours, two, False, "an event that another process has taken")
                for moment in range(1, 6):
                    _race(answer, ours, theirs, f"{two}-{moment}", moment)
                _expect_first(answer, ours, one, False, "the first event again, after some others")
                _expect_no_guess(answer, ours, theirs, f"{one}-locked")


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=0)
    connection.execute("PRAGMA synchronous = OFF")
    return connection


def _expect_first(answer: Any, db: sqlite3.Connection, event_id: str, first: bool, what: str) -> None:
    trial = attempt(answer, db, event_id, tried=f"{what}: {event_id!r}")
    trial.expect_value(first)
    try:
        pending = db.in_transaction
    except sqlite3.ProgrammingError:
        trial.fail("the connection left open", got="a closed connection")
    hint = "Commit or roll back on every path, as `with db:` does. Until then, others can't write."
    trial.expect(not pending, "no transaction pending", got="an open transaction", hint=hint)


def _expect_stored(db: sqlite3.Connection, event_id: str) -> None:
    trial = attempt(lambda: db.execute("SELECT id FROM seen").fetchall(), tried="reading `seen` afterwards")
    trial.expect_value([(event_id,)], hint="Another process can see only what is in the table.")


def _slip_in(db: sqlite3.Connection, event_id: str) -> bool:
    """What the other process does. It loses if the id is there, or if the file is locked."""
    with suppress(sqlite3.Error), db:
        db.execute("INSERT INTO seen VALUES (?)", [event_id])
        return True
    return False


def _race(
    answer: Any, ours: sqlite3.Connection, theirs: sqlite3.Connection, event_id: str, moment: int
) -> None:
    """The other process gets the event just before the answer's statement number `moment`."""
    statements, they_won = [], []

    def before_each(statement: str) -> None:
        statements.append(statement)
        if len(statements) == moment:
            they_won.append(_slip_in(theirs, event_id))

    ours.set_trace_callback(before_each)
    hints = {sqlite3.IntegrityError: "That is the other process winning. Catch it, and return False."}
    trial = attempt(answer, ours, event_id, tried="an event that two processes get at once", hints=hints)
    ours.set_trace_callback(None)
    hint = "It came between your look and your write. Let the INSERT itself say whether it added a row."
    if any(they_won):
        trial.expect(not trial.value, "False, since the other process got there first", hint=hint)
    else:
        trial.expect_value(True)
    trial.expect(not ours.in_transaction, "no transaction pending", got="an open transaction")


def _expect_no_guess(
    answer: Any, ours: sqlite3.Connection, theirs: sqlite3.Connection, event_id: str
) -> None:
    theirs.execute("BEGIN IMMEDIATE")
    tried = "a new event, while another process has the file locked"
    trial = attempt(answer, ours, event_id, tried=tried, may_raise=sqlite3.OperationalError)
    hint = "False would drop an event that nobody has handled. Catch only sqlite3.IntegrityError."
    trial.expect(trial.error, "the database's error, raised", hint=hint)


@exercise(starter="65098a7c")
def tokens_by_user(answer: Any) -> None:
    @tool(writes=True)
    def refund(order_id: int) -> str:
        return "Refunded."

    heard: list[Event] = []
    model = script(call("refund", order_id=7), "Done.", "You are welcome.").connect("openai-chat")
    agent = Agent(model, Toolbox([refund]), on_event=heard.append)

    def day_of(user: User, random: Random) -> tuple[list[Event], int]:
        """A refund that a manager approves, and then a follow-up in another role."""
        heard.clear()
        run = agent.ask("Refund order 7" + ", please" * random.randint(0, 30), user=user)
        run = run.resume({run.waiting[0].id: True}, by=User("mara", "manager"))
        thanks = run.ask("Thanks", user=replace(user, role="manager"))
        return list(heard), run.usage.total_tokens + thanks.usage.total_tokens

    for random in draws(2):
        ana, radu = User("ana", "clerk"), User(random.randint(1, 99), "clerk")
        (anas, ana_used), (radus, radu_used) = day_of(ana, random), day_of(radu, random)
        alike = [_renamed(event) for event in anas]
        cases: dict[str, tuple[list[Event], dict[Any, int]]] = {
            "a run that was resumed, and its follow-up": (anas, {ana.id: ana_used}),
            "two users' runs": (anas + radus, {ana.id: ana_used, radu.id: radu_used}),
            "events that the queue delivered twice": (anas + [replace(e) for e in anas], {ana.id: ana_used}),
            "the same questions, really asked twice": (anas + alike, {ana.id: 2 * ana_used}),
            "a process that died before the last event": (radus[:-1], {radu.id: radu_used}),
            "no events": ([], {}),
        }
        for what, (events, expected) in cases.items():
            trial = attempt(answer, events, tried=what)
            hint = "Add up each turn's own usage, once for each turn.id. A run's usage repeats earlier turns."
            trial.expect(isinstance(trial.value, dict), f"a dict, {expected}")
            trial.expect(Counter(trial.value) == Counter(expected), str(expected), hint=hint)


def _renamed(event: Event) -> Event:
    """The same event in another run, with the same words and counts."""
    turns = tuple(replace(turn, id=f"{turn.id}-2") for turn in event.run.turns)
    run = replace(event.run, id=f"{event.run.id}-2", turns=turns)
    return replace(event, run=run, turn=event.turn and replace(event.turn, id=f"{event.turn.id}-2"))
