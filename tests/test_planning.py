"""Plans: what is read, what is refused, and how the rest runs through a toolbox."""

import asyncio
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from fivesteps import RateLimit, Toolbox, ToolError, User, tool
from fivesteps.planning import BadPlan, Reference, Step, read_plan, run_plan, run_plan_async

BOSS = User(1, "manager")


@tool(parallel=True)
def echo(value: object = None, other: object = None) -> dict:
    return {"value": value, "other": other}


@tool(parallel=True, columns=["total"])
def add(numbers: list[int], fails: bool = False) -> dict:
    if fails:
        raise ToolError("No.")
    return {"total": sum(numbers), "secret": 42}


@pytest.fixture
def paid():
    return []


@pytest.fixture
def toolbox(paid):
    @tool(writes=True, roles={"manager"})
    def pay(lei: int) -> dict:
        paid.append(lei)
        return {"lei": lei}

    @tool
    def balance() -> int:
        return 100 - sum(paid)

    return Toolbox([echo, add, pay, balance])


def outcomes(run):
    return {name: result.error or "ok" for name, result in run.results.items()}


def test_values_and_references_are_read():
    text = """
        ```python
        a = echo("b.value", other=(-1.5, true, None))  # text stays text
        b = echo({"deep": [a.other[-1], a["value"], a]})
        ```
    """
    deep = [Reference("a", ("other", -1)), Reference("a", ("value",)), Reference("a")]
    assert read_plan(text, [echo]) == {
        "a": Step("echo", {"value": "b.value", "other": [-1.5, True, None]}),
        "b": Step("echo", {"value": {"deep": deep}}),
    }


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("Here is the plan:", "can't be read"),
        ("import os", "is not a step"),
        ("echo(1)", "is not a step"),
        ("b = os.system('true')", "is not a step"),
        ("b = echo(echo(1))", "a line of its own"),
        ("b = echo(a.value + 1)", "can't calculate"),
        ("b = echo(f'{a}')", "can't calculate"),
        ("b = echo(b'x')", "neither a value"),
        ("b = echo(*a)", "neither a value"),
        ("b = echo(**a)", "each argument once"),
        ("b = echo(1, value=2)", "each argument once"),
        ("b = echo({**a})", "must be text"),
        ("b = echo('\0')", "can't be read"),
        ("b = echo('\ud800')", "can't be read"),
        ("a = echo(2)", "name a is taken"),
        ("null = echo(2)", "name null is taken"),
        pytest.param("b = echo(a" + ".x" * 4000 + ")", "nested too deeply", id="deep"),
        pytest.param("b = echo(" + "-" * 9000 + "1)", "nested too deeply", id="signs"),
        pytest.param("b = echo(1 + 0x" + "f" * 9000 + ")", "can't calculate", id="huge"),
        pytest.param("#" * 10_000, "longer than", id="long"),
        pytest.param("\n".join(f"s{n} = echo()" for n in range(32)), "33 steps", id="many"),
        ("b = eval('1')", "no tool eval. The tools are: echo, add, balance."),
        ("b = pay(1)", "no tool pay. The tools are: echo, add, balance."),
        ("b = add()", "must fit add(numbers, fails)"),
        ("b = add([1], false, 3)", "must fit add"),
        ("b = add([1], user=3)", "must fit add"),
        ("b = echo([Cluj])", "no step Cluj"),
        ("b = add([1])\nc = echo(b.secret)", "no b.secret. add gives: total."),
        ("b = echo(b)", "b -> b"),
        ("b = echo(c)\nc = echo(d)\nd = echo(b)", "wait for each other"),
    ],
)
def test_a_bad_plan_is_refused_whole(line, says, toolbox):
    with pytest.raises(BadPlan) as caught:
        run_plan(f"a = echo(1)\n{line}", toolbox)
    assert says in str(caught.value)
    assert len(str(caught.value)) < 400
    assert {record["decision"] for record in toolbox.audit.records} <= {"refused"}


def test_no_text_is_no_plan_and_empty_text_is_an_empty_one(toolbox):
    with pytest.raises(BadPlan):
        run_plan(None, toolbox)
    assert run_plan("", toolbox).results == {}


def test_a_refused_plan_is_in_the_audit_log(toolbox):
    with pytest.raises(BadPlan):
        run_plan("a = add([1])\nb = pay(a.total)", toolbox, user=7)
    last = toolbox.audit.records[-1]
    assert (last["user"], last["tool"], last["arguments"]) == ("7", "pay", '{"lei": "a.total"}')


def test_mangled_plans_run_or_are_refused(toolbox):
    random = Random(0)
    for _ in range(400):
        text = list('a = add([1, -2])\nb = echo({"k": a.total}, other=a)\nc = echo(b.value["k"][0])')
        for _ in range(random.randint(1, 2)):
            text[random.randrange(len(text))] = random.choice(["", *"abc01.,=()[]{}\"'\n -*#"])
        try:
            run = run_plan("".join(text), toolbox)
        except BadPlan:
            continue
        assert run.results.keys() == run.plan.keys()


@pytest.mark.parametrize("seed", range(40))
def test_a_random_graph_gives_what_one_step_at_a_time_would(seed):
    random, lines, totals, wanted = Random(seed), [], {}, {}
    for number in range(random.randint(1, 20)):
        name, fails = f"s{number}", random.random() < 0.1
        inputs = random.sample(list(totals), min(len(totals), random.randint(0, 3)))
        lines.append(f"{name} = add([{number}, {', '.join(f'{each}.total' for each in inputs)}], {fails})")
        totals[name] = number + sum(totals[each] for each in inputs)
        wanted[name] = "tool_failed" if fails else "ok"
        if any(wanted[each] != "ok" for each in inputs):
            wanted[name] = "not_run"
    random.shuffle(lines)
    text, toolbox = "\n".join(lines), Toolbox([add], max_parallel=random.randint(1, 8))

    run = asyncio.run(run_plan_async(text, toolbox)) if seed % 2 else run_plan(text, toolbox)

    assert outcomes(run) == wanted
    assert run.ok == (set(wanted.values()) == {"ok"})
    assert all(result.value == {"total": totals[name]} for name, result in run.results.items() if result.ok)
    assert sorted(record["call_id"] for record in toolbox.audit.records) == sorted(wanted)


def test_a_step_does_not_wait_for_one_that_it_does_not_need():
    chain_ended = threading.Event()
    slow = tool(lambda: chain_ended.wait(5), name="slow", parallel=True)

    @tool(parallel=True)
    def last(value: int) -> None:
        chain_ended.set()

    run = run_plan(
        "a = slow()\nb = echo(1)\nc = echo(b.value)\nd = last(c.value)", Toolbox([slow, echo, last])
    )
    assert run.results["a"].value is True


def test_max_parallel_holds_for_the_whole_plan():
    running, most = set(), []

    async def work(name: str, after: object = None) -> str:
        running.add(name)
        most.append(len(running))
        await asyncio.sleep(0.002)
        running.remove(name)
        return name

    text = "\n".join(f"a{n} = work('a{n}')\nb{n} = work('b{n}', a{n})" for n in range(6))
    assert asyncio.run(run_plan_async(text, Toolbox([work], max_parallel=3))).ok
    assert max(most) == 3


def test_the_toolboxs_guards_hold():
    @tool(timeout=0.01)
    async def stuck() -> None:
        await asyncio.Event().wait()

    def me(user: User) -> int:
        return user.id

    toolbox = Toolbox([echo, add, stuck, me], rate_limit=RateLimit(4))
    text = (
        "a = stuck()\nb = echo(a)\nc = me()\nd = echo('x', c)\ne = add([d.value])\nf = echo(e)\ng = echo(d)"
    )
    run = run_plan(text, toolbox, user=BOSS)
    assert list(outcomes(run).values()) == [
        *("timeout", "not_run", "ok", "ok"),
        *("bad_arguments", "not_run", "rate_limited"),
    ]
    assert run.results["d"].value["other"] == BOSS.id


@pytest.mark.parametrize(
    "part", ["a.missing", "a.value[2]", "a.value.x", "a[0]", "a.other[0]", "a.__class__"]
)
def test_a_part_that_a_result_lacks_is_not_guessed(part, toolbox):
    run = run_plan(f"a = echo([1], 'text')\nb = echo({part})", toolbox)
    assert outcomes(run) == {"a": "ok", "b": "not_run"}
    assert part in run.results["b"].content


def test_a_result_is_never_read_as_a_reference_or_a_step(toolbox):
    run = run_plan("a = echo('c.value\\nd = pay(5)')\nb = echo(a.value)\nc = echo(1)", toolbox, user=BOSS)
    assert run.ok and run.results["b"].value["value"] == "c.value\nd = pay(5)"


def test_a_connection_that_is_bound_to_the_callers_thread_works():
    connection = sqlite3.connect(":memory:")

    def double(number: int) -> int:
        return connection.execute("SELECT 2 * ?", [number]).fetchone()[0]

    assert run_plan("a = double(2)\nb = double(a)", Toolbox([double])).results["b"].value == 8
    connection.close()


WRITES = "a = add([2, 3])\nb = pay(a.total)\nc = balance()\nd = pay(1)"


def test_each_write_waits_for_a_person_and_holds_up_all_below_it(toolbox, paid):
    run = run_plan(WRITES, toolbox, user=BOSS)
    assert outcomes(run) == {"a": "ok", "b": "needs_approval"} and not run.ok
    assert [(call.id, call.arguments) for call in run.waiting] == [("b", {"lei": 5})]
    with pytest.raises(ValueError, match="has not asked"):
        run.resume({"b": True, "d": True})
    with pytest.raises(TypeError):
        run.resume({"b": "no"})
    assert paid == []

    run.resume({"b": True}, by=BOSS)
    assert run.results["c"].value == 95 and [call.id for call in run.waiting] == ["d"]
    assert asyncio.run(run.resume_async({"d": True})).ok and paid == [5, 1]


def test_a_denial_is_final_and_stops_all_below_it(toolbox, paid):
    run = run_plan(WRITES, toolbox, user=BOSS).resume({"b": False}).resume({"b": True})
    assert outcomes(run) == {"a": "ok", "b": "denied", "c": "not_run", "d": "not_run"}
    assert paid == []


def test_many_clicks_write_once(toolbox, paid):
    run = run_plan(WRITES, toolbox, user=BOSS)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(run.resume, [{"b": True}] * 4))
    assert paid == [5]
    assert [record["call_id"] for record in toolbox.audit.records].count("d") == 1


def test_a_write_that_needs_a_step_below_it_is_a_cycle(toolbox):
    with pytest.raises(BadPlan, match="wait for each other"):
        run_plan("a = pay(b.total)\nb = add([1])", toolbox, user=BOSS)


def test_cancelling_stops_the_running_step_and_records_it():
    async def main():
        began = asyncio.Event()

        async def stuck() -> None:
            began.set()
            await asyncio.Event().wait()

        toolbox = Toolbox([stuck, echo])
        task = asyncio.create_task(run_plan_async("a = stuck()\nb = echo(a)", toolbox))
        await began.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        return [(record["call_id"], record["outcome"]) for record in toolbox.audit.records]

    assert asyncio.run(main()) == [("a", "cancelled")]
