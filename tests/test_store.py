"""Saved runs, on SQLite and on PostgreSQL: other processes, races and kills."""

import asyncio
import json
import multiprocessing
import os
import random
import signal
import stat
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path

import pytest
import sqlalchemy as sql

from fivesteps import FORMATS, Agent, StillWaiting, Toolbox, User, connect, tool
from fivesteps.practice import call, fail, script, turn
from fivesteps.store import RunNotFound, RunStore, RunTaken, UnreadableRun, format
from fivesteps.store.connection import Database

BOSS = User(1, "manager")
FORK = multiprocessing.get_context("fork") if hasattr(os, "fork") else None
needs_fork = pytest.mark.skipif(FORK is None, reason="needs fork")


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'runs.db'}"
    server, schema = request.getfixturevalue("postgres_url"), f"test_{uuid.uuid4().hex}"
    engine = sql.create_engine(server.replace("postgresql:", "postgresql+psycopg:"), poolclass=sql.NullPool)
    with engine.begin() as connection:
        connection.execute(sql.text(f"CREATE SCHEMA {schema}"))
    return f"{server}?options=-csearch_path%3D{schema}"


@pytest.fixture
def ledger(tmp_path):
    (tmp_path / "ledger").touch()
    return tmp_path / "ledger"


def agent_for(model, url, ledger, during=lambda: None, lease=5):
    @tool(writes=True, roles=["manager"])
    def refund(order_id: int, tags: frozenset[str] = frozenset()):
        with ledger.open("a") as file:
            file.write(f"{order_id} ")
        during()
        return "refunded"

    return Agent(model, Toolbox([refund]), store=RunStore(url, lease=lease))


@pytest.mark.parametrize("wire", FORMATS)
def test_a_paused_write_and_its_conversation_go_on_with_another_agent(url, ledger, wire):
    play = script(turn("I\0ll ask \u2028.", call("refund", order_id=7), thinking="Hm."), "Done.", "Welcome.")
    paused = agent_for(play.connect(wire), url, ledger).ask("Refund 7, Ștefan", user=BOSS)
    loaded = agent_for(play.connect(wire), url, ledger).load(paused.id, user=BOSS)
    for field in ("status", "waiting", "history", "turns", "usage", "question"):
        assert getattr(loaded, field) == getattr(paused, field)
    done = loaded.resume({loaded.waiting[0].id: True}, by=BOSS)
    assert paused.resume({paused.waiting[0].id: False}).answer == done.answer == "Done."  # a stale copy
    later = agent_for(play.connect(wire), url, ledger).load(done.id, user=BOSS).ask("Thanks")
    assert (later.answer, ledger.read_text(), len(play.requests)) == ("Welcome.", "7 ", 3)


def test_loading_needs_the_same_user_and_takes_their_role_of_today(url, ledger):
    agent = agent_for(script(call("refund", order_id=7), "Sorry.").connect("anthropic"), url, ledger)
    paused = agent.ask("Refund 7", user=BOSS)
    for run_id, user in [
        (paused.id, User(2, "manager")),
        (paused.id, None),
        ("x\0'", BOSS),
        ("0" * 32, BOSS),
    ]:
        with pytest.raises(RunNotFound):
            agent.load(run_id, user=user)
    run = agent.load(paused.id, user=User("1", "customer")).resume({paused.waiting[0].id: True}, by=BOSS)
    assert (run.results[0].error, ledger.read_text()) == ("forbidden", "")
    assert agent.toolbox.audit.records[-1]["role"] == "customer"


def test_a_write_whose_tool_has_changed_its_meaning_does_not_run(url, ledger):
    @tool(writes=True)
    def refund(order_id: int, tags: frozenset[str] = frozenset(), twice: bool = True):
        ledger.write_text("ran")

    agent = agent_for(script(call("refund", order_id=7), "Sorry.").connect("anthropic"), url, ledger)
    paused = agent.ask("Refund 7", user=BOSS)
    run = replace(agent, toolbox=Toolbox([refund])).load(paused.id, user=BOSS)
    assert (run.resume({run.waiting[0].id: True}).results[0].error, ledger.read_text()) == ("not_run", "")


def test_another_format_is_refused_before_anything_runs(url, ledger):
    play = script(call("refund", order_id=7), "Done.")
    paused = agent_for(play.connect("anthropic"), url, ledger).ask("Refund 7", user=BOSS)
    run = agent_for(play.connect("gemini"), url, ledger).load(paused.id, user=BOSS)
    with pytest.raises(ValueError, match="anthropic format, and can't go on in gemini"):
        run.resume({run.waiting[0].id: True})
    assert ledger.read_text() == ""


def test_a_failed_request_is_saved_and_sent_again(url, ledger):
    agent = agent_for(script(fail(503, times=1, then="Hello.")).connect("gemini", retries=0), url, ledger)
    run = agent.load(agent.ask("Hi").id)
    assert (run.status, run.error.status, run.resume().answer) == ("unavailable", 503, "Hello.")


def test_many_async_clicks_make_one_write(url, ledger):
    play = script(call("refund", order_id=7), "Done.")
    agent = agent_for(play.connect("openai-chat"), url, ledger)

    async def main():
        paused = await agent.ask_async("Refund 7", user=BOSS)
        runs = [await agent.load_async(paused.id, user=BOSS) for _ in range(8)]
        return await asyncio.gather(*(run.resume_async({run.waiting[0].id: True}) for run in runs))

    assert {run.answer for run in asyncio.run(main())} == {"Done."}
    assert (ledger.read_text(), len(play.requests)) == ("7 ", 2)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def click(address, url, ledger, paused, start, kill_at):
    """Approve in a process of its own, which is killed at the `kill_at`th moment that matters."""
    moments = iter(range(1000))

    def moment(*_):
        if threading.current_thread().name != "fivesteps-claims" and next(moments) == kill_at:
            die()

    agent = agent_for(connect("openai-chat", base_url=address), url, ledger, during=moment, lease=0.3)
    run = agent.load(paused.id, user=BOSS)
    transaction = Database.transaction

    def dying_before(database):
        moment()
        return transaction(database)

    Database.transaction = dying_before
    sql.event.listen(agent.store._database.engine, "commit", moment)  # written, but not yet committed
    agent.toolbox.audit.store = moment
    start.wait(60)
    run.resume({each.id: True for each in paused.waiting}, by=BOSS)


@needs_fork
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_write_runs_at_most_once_whoever_races_and_wherever_one_is_killed(url, ledger):
    play = script([call("refund", order_id=1, tags=list("abcdef")), call("refund", order_id=2)], "Done.")
    agent, rng, outcomes = (
        agent_for(play.connect("openai-chat"), url, ledger, lease=0.3),
        random.Random(1),
        set(),
    )
    alone = [[moment] for moment in range(11)]  # before, in and after the first write
    racing = [[rng.randrange(20), rng.randrange(8), rng.randrange(8), None] for _ in range(4)]
    for deaths in [*alone, *racing, [None] * 4]:
        ledger.write_text("")
        paused = agent.ask("Refund both", user=BOSS)
        start = FORK.Barrier(len(deaths))
        address = play.base_url("openai-chat")
        racers = [FORK.Process(target=click, args=(address, url, ledger, paused, start, at)) for at in deaths]
        for racer in racers:
            racer.start()
        for racer in racers:
            racer.join(60)
        run = agent.load(paused.id, user=BOSS).resume({each.id: True for each in paused.waiting})

        written = ledger.read_text().split()
        assert run.answer == "Done."
        for order_id, result in zip("12", run.results, strict=True):
            assert (written.count(order_id), result.error) in [
                (1, None),
                (1, "outcome_unknown"),
                (0, "outcome_unknown"),
            ]
            outcomes.add((written.count(order_id), result.error))
    assert len(outcomes) == 3


@needs_fork
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_run_that_was_killed_in_mid_write_loads_as_unknown(url, ledger):
    model = script(call("refund", order_id=7), "Please check.").connect("anthropic")
    agent = agent_for(model, url, ledger, during=die, lease=0.2)
    paused = agent.ask("Refund 7", user=BOSS)
    child = FORK.Process(target=paused.resume, args=({paused.waiting[0].id: True},))
    child.start()
    child.join(60)
    run = agent.load(paused.id, user=BOSS)
    assert (child.exitcode, run.results[0].error, run.waiting) == (-signal.SIGKILL, "outcome_unknown", [])
    assert (run.resume().answer, ledger.read_text()) == ("Please check.", "7 ")


def test_a_write_does_not_run_unless_its_claim_was_saved(url, ledger, monkeypatch):
    agent = agent_for(script(call("refund", order_id=7), "Done.").connect("anthropic"), url, ledger)
    paused = agent.ask("Refund 7", user=BOSS)
    with monkeypatch.context() as patch, pytest.raises(OSError, match="disk full"):
        patch.setattr(format, "dumps", lambda run: (_ for _ in ()).throw(OSError("disk full")))
        paused.resume({paused.waiting[0].id: True})
    assert ledger.read_text() == ""
    assert (paused.resume({paused.waiting[0].id: True}).answer, ledger.read_text()) == ("Done.", "7 ")


def test_deleting_takes_whole_conversations_and_only_ones_own(url, ledger):
    agent = agent_for(script("Hello.", repeat=True).connect("anthropic"), url, ledger)
    store, first = agent.store, agent.ask("My secret plan", user=1)
    second, kept, others = first.ask("More"), agent.ask("Hi", user=1), agent.ask("Hi", user=2)
    assert store.ids(user=1, conversation_id=first.conversation_id) == [second.id, first.id]
    with pytest.raises(RunNotFound):
        store.delete(first.id, user=2)
    assert (store.delete(first.id, user=1), store.ids(user=1)) == (2, [kept.id])
    if url.startswith("sqlite"):
        path = Path(url.removeprefix("sqlite:///"))
        assert b"secret plan" not in path.read_bytes()
        assert os.name != "posix" or stat.S_IMODE(path.stat().st_mode) == 0o600
    assert (store.delete_user(1), store.delete_older_than(timedelta(days=1))) == (1, 0)
    assert (store.ids(user=2), store.delete_older_than(timedelta(0))) == ([others.id], 1)


def test_a_run_that_is_deleted_under_way_does_not_come_back(url, ledger):
    model = script(call("refund", order_id=7), "Done.").connect("anthropic")
    agent = agent_for(model, url, ledger, during=lambda: agent.store.delete_user(BOSS))
    paused = agent.ask("Refund 7", user=BOSS)
    with pytest.raises(RunTaken):
        paused.resume({paused.waiting[0].id: True})
    assert agent.store.ids(user=BOSS) == []


def test_format_1_still_opens_and_goes_on(ledger):
    text = (Path(__file__).parent / "formats" / "run-1.json").read_text()
    state = format.loads(text)
    assert json.loads(format.dumps(state)) == json.loads(text)
    model = script(call("refund", order_id=7), "Done.").connect("openai-chat")
    agent = agent_for(model, "sqlite://", ledger)
    claim = agent.store.claim(state.id)
    claim.create(state).blocking()
    claim.release().blocking()
    run = agent.load(state.id, user=BOSS)
    assert (run.resume({run.waiting[0].id: True}).answer, ledger.read_text()) == ("Done.", "7 ")


@pytest.mark.parametrize(
    ("text", "cause"), [('{"version": 2}', "newer"), ('{"version": 1}', "damaged"), ("{", "damaged")]
)
def test_a_run_that_cannot_be_read_says_why(text, cause):
    with pytest.raises(UnreadableRun, match=cause):
        format.loads(text)


def test_a_password_never_shows():
    with pytest.raises(ValueError, match="takes a URL") as caught:
        RunStore("app:hunter2@db")
    assert "hunter2" not in str(caught.value)


def test_a_named_conversation_is_one_users_and_goes_on_with_another_agent(url, ledger):
    model = script("First.", "Second.", call("refund", order_id=7)).connect("anthropic")
    one, two = agent_for(model, url, ledger), agent_for(model, url, ledger)
    first = one.ask("Hi", user=BOSS, conversation="thread")
    others = [two.ask("Hi", user=2, conversation="thread"), two.ask("Hi", user=BOSS, conversation="other")]
    second = two.ask("And?", user=User("1", "manager"), conversation="thread")
    assert [run.answer for run in (first, *others, second)] == ["First."] * 3 + ["Second."]

    paused = one.ask("Refund 7", user=BOSS, conversation="thread")
    with pytest.raises(StillWaiting) as caught:
        two.ask("Well?", user=BOSS, conversation="thread")
    assert caught.value.run.id == paused.id
    assert one.store.delete(first.id, user=BOSS) == 3
    assert one.ask("Hi", user=BOSS, conversation="thread").answer == "First."
    assert one.load(others[0].id, user=2).answer == "First."


def test_questions_that_reach_one_conversation_at_once_follow_each_other(url, ledger, monkeypatch):
    model = script("1", "2", "3", "4").connect("openai-chat")
    agents = [agent_for(model, url, ledger) for _ in range(4)]
    all_have_looked, looked, latest = threading.Barrier(4, timeout=60), threading.local(), RunStore.latest

    def at_the_same_moment(*arguments):
        found = latest(*arguments)
        if not vars(looked).get("once"):
            looked.once = True
            all_have_looked.wait()
        return found

    monkeypatch.setattr(RunStore, "latest", at_the_same_moment)
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda agent: agent.ask("Next", user=BOSS, conversation="thread"), agents))
    assert sorted(run.answer for run in runs) == ["1", "2", "3", "4"]


@needs_fork
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_fork_waits_for_another_threads_transaction(tmp_path):
    database, begun, steps = Database(f"sqlite:///{tmp_path / 'runs.db'}"), threading.Event(), []

    def write():
        with database.transaction() as connection:
            connection.execute(sql.text("DELETE FROM fivesteps_runs"))
            begun.set()
            time.sleep(0.1)
            steps.append("written")

    threading.Thread(target=write).start()
    begun.wait(60)
    child = FORK.Process(target=lambda: os._exit(len(steps)))
    child.start()
    child.join(60)
    assert child.exitcode == 1


def test_writes_that_wait_together_share_commits_and_fail_alone(tmp_path):
    database, commits = Database(f"sqlite:///{tmp_path / 'runs.db'}"), []
    with database.transaction() as connection:
        connection.execute(sql.text("CREATE TABLE seen (n INTEGER)"))

    def write(n, connection):
        connection.execute(sql.text("INSERT INTO seen VALUES (:n)"), {"n": n})
        if n == 40:
            raise RunTaken

    async def all_at_once():
        with database.transaction():  # so that none can start until all wait
            tasks = [asyncio.create_task(database.writing(partial(write, n)).awaitable()) for n in range(100)]
            await asyncio.sleep(0)
            tasks[7].cancel()
            sql.event.listen(database.engine, "commit", commits.append)
        return await asyncio.gather(*tasks, return_exceptions=True)

    outcomes = asyncio.run(all_at_once())
    failed = {n: type(outcome) for n, outcome in enumerate(outcomes) if outcome}
    assert failed == {7: asyncio.CancelledError, 40: RunTaken}
    assert len(commits) < 12
    with database.transaction() as connection:
        assert list(connection.scalars(sql.text("SELECT n FROM seen"))) == [n for n in range(100) if n != 40]
