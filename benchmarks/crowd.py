"""Many users at once: each asks one question, which takes one call and two requests of half a second."""

import asyncio
import copy
import gc
import json
import multiprocessing
import resource
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator
from itertools import count
from multiprocessing.connection import Connection
from typing import Any

import contenders
from contenders import KEY, LOOP, MODEL, QUESTION
from loop import ANSWER, FUNCTIONS

from fivesteps import Agent, Toolbox, User, connect
from fivesteps.practice import call, script
from fivesteps.store import RunStore

Ask = Callable[[], Awaitable[Any]]

USERS = (200, 1000)
MODEL_SECONDS = 0.5
FORMATS = ("openai-chat", "anthropic")


def many_users() -> Iterator[dict[str, str]]:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 16384), most_files))
    for format in FORMATS:
        ours, theirs = multiprocessing.Pipe()
        server = multiprocessing.get_context("spawn").Process(target=_serve, args=[_replies(format), theirs])
        server.start()
        try:
            url = f"http://127.0.0.1:{ours.recv()}" + "/v1" * format.startswith("openai")
            with tempfile.TemporaryDirectory() as folder:
                yield from _compare(format, url, folder)
        finally:
            server.kill()


def _compare(format: str, url: str, folder: str) -> Iterator[dict[str, str]]:
    asks = {
        "Ours": _fivesteps(format, url, store=None),
        "Ours, saved in SQLite": _fivesteps(format, url, RunStore(f"sqlite:///{folder}/runs.db")),
    }
    peers = _peers(format, url)
    for users in USERS:
        seconds = {
            name: LOOP.run_until_complete(_time(ask, users)) for name, ask in (asks | peers).items() if ask
        }
        fastest_peer = min(seconds[name] for name in peers if name in seconds)
        yield {
            "Users": f"{users:,}",
            "Format": format,
            **{name: f"{seconds[name]:.1f} s" if name in seconds else "-" for name in asks | peers},
            "Ours / fastest peer": f"{seconds['Ours'] / fastest_peer:.2f}",
        }


async def _time(ask: Ask, users: int) -> float:
    await ask()  # to warm up
    gc.collect()
    gc.freeze()  # or each collection would walk every contender's modules
    started = time.perf_counter()
    answers = await asyncio.gather(*(ask() for _ in range(users)))
    assert set(answers) == {ANSWER}
    return time.perf_counter() - started


def _fivesteps(format: str, url: str, store: RunStore | None) -> Ask:
    """Every guard is on: each user is signed in, so the rate limit counts too."""
    agent = Agent(connect(format, model=MODEL, base_url=url, api_key=KEY), Toolbox(FUNCTIONS), store=store)
    ids = count()

    async def ask() -> str | None:
        run = await agent.ask_async(QUESTION, user=User(next(ids), "customer"))
        assert run.results[0].ok
        return run.answer

    return ask


def _peers(format: str, url: str) -> dict[str, Ask | None]:
    chat = contenders.chatlas_chat(format, url, FUNCTIONS)
    graph = contenders.langchain_agent(format, url, FUNCTIONS, stream=False)

    async def chatlas() -> str:
        own_chat = copy.deepcopy(chat)  # a Chat holds one conversation; its copies share their client
        await own_chat.chat_async(QUESTION, echo="none", stream=False)
        return str(own_chat.get_last_turn().text)

    async def langchain() -> str:
        state = await graph.ainvoke({"messages": [{"role": "user", "content": QUESTION}]})
        return str(state["messages"][-1].text)

    return {
        "chatlas": chatlas,
        "pydantic-ai": getattr(contenders.pydantic_ai(format, url, FUNCTIONS, False), "ask", None),
        "openai-agents": getattr(contenders.openai_agents(format, url, FUNCTIONS, False), "ask", None),
        "LangChain": langchain,
    }


def _replies(format: str) -> list[bytes]:
    """The two replies, made once by the practice server, which would itself be too slow for a crowd."""
    play = script(call("revenue", city="Cluj", month="2026-05"), ANSWER)
    run = Agent(play.connect(format), Toolbox(FUNCTIONS)).ask(QUESTION)
    return [json.dumps(turn.reply).encode() for turn in run.turns]


def _serve(replies: list[bytes], pipe: Connection) -> None:
    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                head = (await reader.readuntil(b"\r\n\r\n")).lower()
                body = await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
                await asyncio.sleep(MODEL_SECONDS)
                reply = replies[b"Kettle 2" in body]  # the answer only once the tool's result is there
                writer.write(b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\n")
                writer.write(b"content-length: %d\r\n\r\n%s" % (len(reply), reply))
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    async def main() -> None:
        server = await asyncio.start_server(answer, "127.0.0.1", 0, backlog=4096)
        pipe.send(server.sockets[0].getsockname()[1])
        await server.serve_forever()

    asyncio.run(main())
