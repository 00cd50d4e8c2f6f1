"""Plain functions and writes run one at a time, so tools that share a connection are safe by default."""

import asyncio
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import duckdb
import pytest

from fivesteps import Call, Toolbox, tool


def test_two_tools_on_one_connection_never_swap_rows_across_users_and_toolboxes():
    connection = duckdb.connect()

    def echo(n: int) -> int:
        connection.execute("SELECT ?", [n])
        time.sleep(0.001)
        return connection.fetchone()[0]

    def one_user(user):
        calls = [Call(str(n), f"echo_{n % 2}", {"n": 10 * user + n}) for n in range(4)]
        toolbox = Toolbox([tool(echo, name="echo_0"), tool(echo, name="echo_1")])
        results = asyncio.run(toolbox.call_all_async(calls)) if user % 2 else toolbox.call_all(calls)
        return [result.value for result in results]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(one_user, range(16))) == [
            [10 * user + n for n in range(4)] for user in range(16)
        ]


def test_parallel_tools_run_together():
    meeting = threading.Barrier(3, timeout=30)
    toolbox = Toolbox([tool(lambda: meeting.wait(), name="meet", parallel=True, timeout=30)])
    assert sorted(each.value for each in toolbox.call_all([Call(str(n), "meet", {}) for n in range(3)])) == [
        0,
        1,
        2,
    ]


@pytest.mark.parametrize("is_async", [False, True])
def test_no_healthy_write_is_dropped_or_overlaps_when_users_approve_together(is_async):
    active, most = [], []

    def plain():
        active.append(1)
        time.sleep(0.06)
        most.append(len(active))
        active.pop()

    async def awaited():
        plain()

    toolbox = Toolbox([tool(awaited if is_async else plain, name="note", writes=True, timeout=1)])
    held = [toolbox.call("note", user=n) for n in range(24)]  # together, far longer than one time-out
    with ThreadPoolExecutor(24) as pool:
        assert all(result.ok for result in pool.map(lambda each: each.decide(True), held))
    assert most == [1] * 24


def test_a_call_that_timed_out_holds_up_only_the_tools_that_share_its_data():
    release, shop = threading.Event(), SimpleNamespace(rows=[])

    def query():
        return shop.rows

    def stuck():
        query()
        release.wait(60)

    def related():
        return len(query())

    unrelated = tool(lambda: release.is_set(), name="unrelated")
    toolbox = Toolbox([tool(stuck, timeout=0.05), tool(related, timeout=0.05), unrelated])
    results = toolbox.call_all([Call(name, name, {}) for name in ("stuck", "related", "unrelated")])
    release.set()
    assert [result.error for result in results] == ["timeout", "timeout", None]
    assert "earlier call" in results[1].content and not results[1].started
    assert Toolbox([related]).call("related").value == 0


def test_a_stuck_write_does_not_drop_another_users():
    release = threading.Event()
    slow = tool(lambda: release.wait(60), name="slow", writes=True, timeout=0.05)
    toolbox = Toolbox([slow, tool(lambda: "ok", name="note", writes=True)])
    assert toolbox.call("slow", user=1).decide(True).error == "outcome_unknown"
    assert toolbox.call("note", user=2).decide(True).ok
    release.set()


def test_a_tool_may_use_tools():
    inner = Toolbox([tool(lambda: 42, name="inner")])
    assert Toolbox([tool(lambda: inner.call("inner").value, name="outer")]).call("outer").value == 42


def test_a_default_sqlite3_connection_reads_writes_and_times_out():
    connection = sqlite3.connect(":memory:")
    connection.row_factory = sqlite3.Row
    connection.execute("CREATE TABLE t(n)")

    @tool(writes=True)
    def add():
        return connection.execute("INSERT INTO t VALUES (1) RETURNING n").fetchall()

    @tool(timeout=0.05)
    def endless():
        sql = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT max(n) FROM c"
        return connection.execute(sql).fetchall()

    toolbox = Toolbox([add, endless, tool(lambda: connection.execute("SELECT n FROM t"), name="read")])
    assert toolbox.call("add").decide(True).value == [{"n": 1}]
    assert toolbox.call("endless").error == "timeout"
    assert asyncio.run(toolbox.call_async("read")).value == [{"n": 1}]


def test_a_connection_that_a_tool_opens_for_itself_keeps_working():
    opened = threading.local()

    def count():
        if not hasattr(opened, "connection"):
            opened.connection, opened.calls = sqlite3.connect(":memory:"), 0
        opened.calls += 1
        return opened.connection.execute("SELECT ?", [opened.calls]).fetchone()[0]

    with ThreadPoolExecutor(4) as pool:
        assert sorted(each.value for each in pool.map(Toolbox([count]).call, ["count"] * 8)) == list(
            range(1, 9)
        )


def test_a_blocking_call_on_the_loop_does_not_wait_for_ever_behind_that_loops_write():
    started = asyncio.Event()

    @tool(writes=True, timeout=0.3)
    async def slow():
        started.set()
        await asyncio.sleep(60)

    async def main():
        writing = asyncio.create_task(Toolbox([slow]).call("slow").decide_async(True))
        await started.wait()
        return Toolbox([tool(lambda: 1, name="quick")]).call("quick").value, (await writing).error

    assert asyncio.run(main()) == (1, "outcome_unknown")


class Database:
    rows = []


@pytest.mark.parametrize("why", ["cancelled", "timed out"])
def test_a_call_that_was_given_up_is_not_overtaken_on_its_connection(why):
    started, release = threading.Event(), threading.Event()

    def query(user: str):
        Database.rows.append(user)
        started.set()
        release.wait(60 if user == "ana" else 0)
        return Database.rows.pop(0)

    async def main():
        ana = Toolbox([tool(query, timeout=60 if why == "cancelled" else 0.05)])
        asking = asyncio.create_task(ana.call_async("query", {"user": "ana"}))
        await asyncio.to_thread(started.wait)
        if why == "cancelled":
            asking.cancel()
        await asyncio.wait([asking])
        asyncio.get_running_loop().call_later(0.1, release.set)
        return await Toolbox([query]).call_async("query", {"user": "bob"})

    assert asyncio.run(main()).value == "bob"
