"""The async driver: the same runs as the blocking one, their events, and cancelling them."""

import asyncio
import subprocess
import sys
import threading

import anyio
import pytest

from fivesteps import FORMATS, Agent, ModelError, Toolbox, connect, stop_with, tool
from fivesteps.practice import call, fail, script, turn
from fivesteps.store import RunStore
from mock_server import chat, chat_call


def revenue(city: str) -> int:
    return len(city)


@tool(writes=True)
async def refund(order_id: int) -> str:
    return "refunded"


async def collect(events):
    return [event async for event in events]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("stream", [False, True])
def test_an_async_run_equals_the_blocking_one(format, stream):
    play = script(
        turn("Looking.", call("revenue", city="Iași"), call("refund", order_id=7), thinking="Hm."),
        "Done.",
        "Welcome.",
    )
    agent = Agent(play.connect(format), Toolbox([revenue, refund]), stream=stream)

    async def converse():
        paused = await agent.ask_async("Go")
        return await (await paused.resume_async({paused.waiting[0].id: True})).ask_async("Thanks")

    paused = agent.ask("Go")
    blocking = paused.resume({paused.waiting[0].id: True}).ask("Thanks")
    for _ in range(2):  # the second time on another event loop
        awaited = asyncio.run(converse())
        assert (awaited.answer, awaited.history) == ("Welcome.", blocking.history)
    assert play.requests[:3] == play.requests[3:6]


@pytest.mark.parametrize("format", FORMATS)
def test_failures_are_the_same_in_async_code(format):
    def ask(step, **options):
        return asyncio.run(Agent(script(step).connect(format, retries=0, **options)).ask_async("Hi"))

    assert ask(fail(503)).error.status == 503
    assert "timed out" in ask(fail("hang"), timeout=0.05).reason
    with pytest.raises(ModelError, match="key was refused"):
        ask(fail(401))


def test_events_come_in_order_and_each_turn_once():
    play = script(turn("Looking.", call("revenue", city="Cluj"), call("refund", order_id=7)), "Done.")
    heard = []
    agent = Agent(play.connect("anthropic"), Toolbox([revenue, refund]), on_event=heard.append)
    first = asyncio.run(collect(agent.events("Go")))
    assert [event.kind for event in first if event.kind != "text"] == [
        *("turn", "call", "call", "result", "waiting", "end")
    ]
    assert "".join(event.text for event in first) == "Looking."
    paused, click = first[-1].run, {first[-2].call.id: True}
    second = asyncio.run(collect(paused.resume_events(click)))
    assert [event.kind for event in second if event.kind != "text"] == ["result", "turn", "end"]
    [again] = asyncio.run(collect(paused.resume_events(click)))
    assert (again.kind, again.text) == ("end", "Done.")
    assert [event.turn.id for event in heard if event.kind == "turn"] == [each.id for each in again.run.turns]


@pytest.mark.parametrize("url", [None, "sqlite://"])
def test_a_write_can_be_approved_from_inside_the_stream(url):
    model = script(call("refund", order_id=7), "Done.").connect("anthropic")
    agent = Agent(model, Toolbox([refund]), store=url and RunStore(url))

    async def main():
        async for event in agent.events("Go"):
            if event.kind == "waiting":
                run = await asyncio.wait_for(event.run.resume_async({event.call.id: True}), 30)
        return run

    assert asyncio.run(main()).answer == "Done."


def test_a_reader_who_leaves_stops_the_run():
    ran, heard = [], []
    toolbox = Toolbox([tool(lambda: ran.append(1), name="look")])
    play = script(call("look"), repeat=True)

    async def main():
        async for event in Agent(play.connect("openai-chat"), toolbox, on_event=heard.append).events("Go"):
            if event.kind == "call":
                break
        while heard[-1].kind != "end":
            await asyncio.sleep(0.005)

    asyncio.run(main())
    assert (ran, len(play.requests), heard[-1].run.status) == ([], 1, "cancelled")
    assert [record["outcome"] for record in toolbox.audit.records] == ["not_run"]


def test_async_tools_run_together_on_the_callers_loop():
    async def main():
        loop, meeting = asyncio.get_running_loop(), asyncio.Barrier(2)

        async def meet() -> bool:
            await meeting.wait()
            return asyncio.get_running_loop() is loop

        wrapped = tool(lambda: meet(), name="wrapped")
        agent = Agent(
            script([call("meet"), call("wrapped")], repr).connect("gemini"), Toolbox([meet, wrapped])
        )
        return [(await agent.ask_async("Go")).answer, (await asyncio.to_thread(agent.ask, "Go")).answer]

    assert asyncio.run(main()) == ["[True, True]"] * 2


def test_a_tool_can_use_the_applications_asyncpg_pool(postgres_url):
    import asyncpg

    async def main():
        async with asyncpg.create_pool(postgres_url, min_size=1, max_size=2) as pool:

            async def rows() -> list:
                return await pool.fetch("SELECT 1 AS id, 2 AS id, 1.50 AS lei")

            toolbox = Toolbox([rows])
            return [await asyncio.to_thread(toolbox.call, "rows"), await toolbox.call_async("rows")]

    assert [result.value for result in asyncio.run(main())] == [[{"id": 1, "id_2": 2, "lei": "1.50"}]] * 2


@pytest.mark.parametrize("canceller", ["asyncio", "anyio"])
def test_cancelling_stops_the_tools_and_keeps_the_audit_and_the_usage(canceller):
    started, stopped, plain_stopped = threading.Semaphore(0), [], threading.Event()

    async def slow():
        try:
            started.release()
            await asyncio.sleep(60)
        finally:
            stopped.append("slow")

    def plain():
        with stop_with(plain_stopped.set):
            started.release()
            plain_stopped.wait(60)

    play = script([call("slow"), call("plain"), call("revenue", city="Cluj")], "Done.")
    store = RunStore("sqlite://")
    agent = Agent(play.connect("anthropic"), Toolbox([slow, plain, revenue]), store=store)

    async def main():
        async with anyio.create_task_group() as group:
            task = asyncio.create_task(agent.ask_async("Go", user=7)) if canceller == "asyncio" else None
            if not task:
                group.start_soon(lambda: agent.ask_async("Go", user=7))
            await asyncio.to_thread(lambda: started.acquire() and started.acquire())
            if task:
                task.cancel()
                with pytest.raises(asyncio.CancelledError):
                    await task
            group.cancel_scope.cancel()
        while not stopped:
            await asyncio.sleep(0.005)

    asyncio.run(main())
    assert plain_stopped.wait(10) and len(play.requests) == 1
    assert [record["outcome"] for record in agent.toolbox.audit.records] == [
        "cancelled",
        "cancelled",
        "not_run",
    ]
    [run_id] = store.ids(user=7)
    run = agent.load(run_id, user=7)
    assert (run.status, run.usage.total_tokens > 0, run.resume().answer) == ("cancelled", True, "Done.")


@pytest.mark.parametrize("stream", [False, True])
def test_cancelling_hangs_up_on_the_server(stream):
    async def main():
        asked, hung_up = asyncio.Event(), asyncio.Event()

        async def silent(reader, writer):
            asked.set()
            await reader.read()
            hung_up.set()
            writer.close()

        async with await asyncio.start_server(silent, "127.0.0.1", 0) as server:
            url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            task = asyncio.create_task(
                Agent(connect("anthropic", base_url=url), stream=stream).ask_async("Hi")
            )
            await asked.wait()
            task.cancel()
            with pytest.raises(asyncio.CancelledError) as caught:
                await task
            await asyncio.wait_for(hung_up.wait(), 20)
        return caught.value.run

    assert asyncio.run(main()).status == "cancelled"


def test_a_cancelled_write_is_unknown_and_never_runs_again():
    ran = []

    @tool(writes=True)
    async def pay():
        ran.append(1)
        await asyncio.sleep(60)

    agent = Agent(script(call("pay"), "Please check.").connect("openai-chat"), Toolbox([pay]))

    async def main():
        paused = await agent.ask_async("Pay")
        click = {paused.waiting[0].id: True}
        task = asyncio.create_task(paused.resume_async(click))
        while not ran:
            await asyncio.sleep(0.005)
        task.cancel()
        return await paused.resume_async(click)

    run = asyncio.run(main())
    assert (run.answer, run.results[0].error, ran) == ("Please check.", "outcome_unknown", [1])
    outcomes = [record["outcome"] for record in agent.toolbox.audit.records]
    assert outcomes == ["needs_approval", "started", "outcome_unknown"]


def test_an_async_on_text_is_awaited_or_refused():
    pieces = []

    async def send(text):
        pieces.append(text)

    agent = Agent(script("Hello there").connect("anthropic"), on_text=send)
    asyncio.run(agent.ask_async("Hi"))
    assert "".join(pieces) == "Hello there"
    with pytest.raises(TypeError, match="ask_async"):
        agent.ask("Hi")


def test_many_users_at_once_each_get_their_own_answer(serve):
    everyone = threading.Barrier(60, timeout=60)  # more than any default pool of threads holds

    def respond(request):
        last = request.body["messages"][-1]
        if last["role"] == "tool":
            return chat(last["content"])
        everyone.wait()
        return chat_call("revenue", city=last["content"])

    agent = Agent(connect("openai-chat", base_url=serve(respond).url), Toolbox([revenue]))

    async def main():
        return await asyncio.gather(*(agent.ask_async("x" * n, user=n) for n in range(1, 61)))

    assert [run.answer for run in asyncio.run(main())] == [str(n) for n in range(1, 61)]


def test_an_async_program_replays_and_exits_without_a_warning():
    program = """
import asyncio
from fivesteps import Agent, ModelError, Toolbox, connect
from fivesteps.course import start
from fivesteps.practice import script
from fivesteps.shop import INSTRUCTIONS, Shop
lesson, shop = start("05_parallel_calls", quiet=True), Shop()
agent = Agent(connect("openai-responses"), Toolbox([shop.revenue]), instructions=INSTRUCTIONS)
async def main():
    question = lesson.questions[0]
    print((await agent.ask_async(question)).answer == agent.ask(question).answer)
    try: await agent.ask_async("Nobody recorded this")
    except Exception as error: print("not recorded" in str(error))
    print(len([e async for e in Agent(script("One two three").connect("gemini")).events("Hi")]) > 3)
asyncio.run(main())
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    assert (done.stdout.split(), done.stderr) == (["True"] * 3, "")


@pytest.mark.parametrize("format", FORMATS)
def test_one_request_can_be_sent_without_an_agent(format):
    model = script("Hello there.").connect(format)
    request = model.request(Agent(model).ask("Hi").history[:1], [])
    pieces = []

    async def both_ways():
        return await model.send_async(request), await model.send_async(request, on_text=pieces.append)

    plain, streamed = asyncio.run(both_ways())
    assert plain.text == streamed.text == "".join(pieces) == "Hello there."
