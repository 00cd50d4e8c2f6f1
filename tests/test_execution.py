"""Exceptions, timeouts and parallel calls."""

import asyncio
import re
import subprocess
import sys
import threading
import time

import duckdb
import pytest

from fivesteps import Call, Toolbox, ToolError, stop_with, tool


def calls(*names):
    return [Call(f"id{n}", name, {}) for n, name in enumerate(names)]


def raising(error):
    def fail():
        raise error

    return Toolbox([fail]).call("fail")


@pytest.mark.parametrize("kind", [RuntimeError, SystemExit, asyncio.CancelledError, TimeoutError])
def test_the_model_gets_a_reference_and_the_log_gets_the_traceback(kind, caplog):
    result = raising(kind("hunter2"))
    assert result.error == "tool_failed"
    assert "hunter2" not in result.content
    assert re.search(r"err-\w+", result.content)[0] in caplog.text
    assert "hunter2" in caplog.text
    assert "in fail" in caplog.text


def test_tool_error_text_reaches_the_model():
    assert raising(ToolError("Try Cluj.")).value == {"error": "tool_failed", "message": "Try Cluj."}


def test_ctrl_c_still_stops():
    with pytest.raises(KeyboardInterrupt):
        raising(KeyboardInterrupt())


def test_stuck_tools_time_out_and_starve_nothing():
    release, cancelled = threading.Event(), threading.Event()

    def blocking():
        release.wait()

    async def blocking_async():
        release.wait()

    async def waiting_async():
        try:
            await asyncio.sleep(60)
        finally:
            await asyncio.sleep(0.05)  # clean-up is not cancelled in its turn
            cancelled.set()

    stuck = [tool(each, timeout=0.1) for each in (blocking, blocking_async)]
    stuck.append(tool(waiting_async, timeout=0.5))  # it has to begin in time, on busy cores too
    toolbox = Toolbox([*stuck, tool(lambda: 1, name="quick")], max_parallel=2)
    results = toolbox.call_all(calls("blocking", "blocking_async", "waiting_async", "quick"))
    release.set()
    assert [result.error for result in results] == ["timeout", "timeout", "timeout", None]
    assert cancelled.wait(10)


def test_a_stuck_tool_does_not_keep_python_from_exiting():
    program = """
import asyncio, time
from fivesteps import Toolbox, tool
async def handed_off(): await asyncio.to_thread(time.sleep, 600)
box = Toolbox([tool(lambda: time.sleep(600), name="stuck", timeout=0.1), tool(handed_off, timeout=0.3)])
print(box.call("stuck").error, box.call("handed_off").error)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert done.stdout.split() == ["timeout", "timeout"]


@pytest.mark.parametrize("late_by", [0, 0.2])
def test_a_timeout_really_stops_a_query_even_one_that_starts_late(late_by):
    cursor, stopped = duckdb.connect().cursor(), threading.Event()

    @tool(timeout=0.1)
    def runaway():
        try:
            with stop_with(cursor.interrupt):
                time.sleep(late_by)
                cursor.execute("SELECT sum(hash(range)) FROM range(10000000000000)").fetchall()
        except (duckdb.InterruptException, TimeoutError):  # the second if busy cores never let it begin
            stopped.set()

    assert Toolbox([runaway]).call("runaway").error == "timeout"
    assert stopped.wait(20)


def test_calls_run_at_once_in_order_and_one_failure_loses_nothing():
    together = threading.Barrier(2, timeout=30)

    def plain():
        together.wait()
        return "plain"

    async def awaited():
        together.wait()
        return "awaited"

    async def in_a_running_loop():
        return Toolbox([plain, awaited]).call_all(calls("plain", "missing", "awaited"))

    first, missing, last = asyncio.run(in_a_running_loop())
    assert (first.value, missing.error, last.value) == ("plain", "unknown_tool", "awaited")
    assert "plain, awaited" in missing.content


def test_the_pool_and_the_turn_are_bounded():
    active, seen = [], []

    def count():
        active.append(1)
        time.sleep(0.005)
        seen.append(len(active))
        active.pop()

    results = Toolbox([count], max_parallel=3, max_calls=10).call_all(calls(*["count"] * 12))
    assert [result.error for result in results] == [None] * 10 + ["not_run"] * 2
    assert max(seen) <= 3
