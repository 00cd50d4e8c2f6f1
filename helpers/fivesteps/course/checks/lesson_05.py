"""Checks for lesson 05: answering several calls, running them at once, and a cursor for each."""

import json
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from random import Random
from typing import Any, Self

import duckdb
from anthropic.types import ServerToolUseBlock, TextBlock, ThinkingBlock, ToolResultBlockParam, ToolUseBlock

from fivesteps import Result, Toolbox, ToolError
from fivesteps.conversation import Json
from fivesteps.course.exercises import Trial, attempt, draws, exercise
from fivesteps.shop import CITIES, Shop

PATIENCE = 2  # seconds. Only a wrong answer ever waits this long.

TEXT = TextBlock(type="text", text="I will look these up.")
THINKING = ThinkingBlock(type="thinking", thinking="One call for each city.", signature="signed")
SEARCH = ServerToolUseBlock(
    type="server_tool_use", id="srvtoolu_1", name="web_search", input={"query": "lei"}
)


@exercise(starter="a4bae36e")
def result_messages(answer: Any) -> None:
    layouts: list[tuple[list[Any], int]] = [([TEXT], 3), ([], 2), ([THINKING, TEXT], 5), ([SEARCH], 1)]
    for random, (others, count) in zip(draws(len(layouts)), layouts, strict=True):
        calls = [_tool_use(random, city) for city in random.sample(CITIES, count)]
        if count == 5:
            calls[1] = _tool_use(random, "Atlantis")
        _try_reply(answer, [*others, *calls], calls)


def _tool_use(random: Random, city: str) -> ToolUseBlock:
    name = random.choice(["postcode", "couriers"])
    return ToolUseBlock(type="tool_use", id=f"toolu_{city.lower()}", name=name, input={"city": city})


def _city_tools(ran: list[str]) -> Toolbox:
    def number_of(city: str) -> int:
        ran.append(city)
        if city not in CITIES:
            raise ToolError("Unknown city.")
        return CITIES.index(city) + 1

    def postcode(city: str) -> Json:
        return {"city": city, "postcode": f"{number_of(city)}00100"}

    def couriers(city: str) -> Json:
        return {"city": city, "couriers": number_of(city)}

    return Toolbox([postcode, couriers])


def _try_reply(answer: Any, content: list[Any], calls: list[ToolUseBlock]) -> None:
    ran: list[str] = []
    kinds = ", ".join(block.type for block in content)
    trial = attempt(answer, content, _city_tools(ran), tried=f"a reply with these blocks: {kinds}")
    results = _result_blocks(trial)

    ids = [call.id for call in calls]
    answered = [block.get("tool_use_id") for block in results]
    trial.expect(
        sorted(map(str, answered)) == sorted(ids),
        f"one result for each tool_use block, under its id as tool_use_id: {ids}",
        got=answered,
    )
    for call in calls:
        _expect_result(trial, results[answered.index(call.id)], _city_tools([]).call(call.name, call.input))
    trial.expect(len(ran) == len(calls), "each call run once", got=f"{len(ran)} runs for {len(calls)} calls")


def _result_blocks(trial: Trial) -> list[Json]:
    """The tool_result blocks of the one message, which must be shaped as Anthropic wants."""
    messages = trial.value
    is_list = isinstance(messages, list | tuple) and all(isinstance(each, dict) for each in messages)
    trial.expect(is_list and all("role" in each for each in messages), "a list of messages, each with a role")
    roles = [message["role"] for message in messages]
    hint = ""
    if roles.count("user") > 1:
        hint = "Collect the tool_result blocks in a list, and put that list in a single message."
    trial.expect(roles == ["user"], "one message, from the user", got=f"messages from {roles}", hint=hint)

    blocks = messages[0].get("content")
    is_list = isinstance(blocks, list | tuple) and all(isinstance(each, dict) for each in blocks)
    trial.expect(is_list, "a list of blocks, each a dict, as the message's content")
    kinds = [block.get("type") for block in blocks]
    count = kinds.count("tool_result")
    in_order = ["tool_result"] * count + ["text"] * (len(kinds) - count)
    trial.expect(kinds == in_order, "tool_result blocks, before any text", got=kinds)
    return list(blocks[:count])


def _expect_result(trial: Trial, block: Json, right: Result) -> None:
    known = ToolResultBlockParam.__annotations__
    trial.expect(block.keys() <= known.keys(), f"only fields that Anthropic knows: {list(known)}", got=block)
    trial.expect(not (right.ok and block.get("is_error")), "no is_error on a call that worked", got=block)
    text = block.get("content")
    if isinstance(text, list) and all(isinstance(part, dict) and part.get("type") == "text" for part in text):
        text = "".join(str(part.get("text")) for part in text)
    value = None
    with suppress(TypeError, ValueError):
        value = json.loads(text)  # type: ignore[arg-type]
    expected = f"this text as the content for {block['tool_use_id']}: {right.content}"
    trial.expect(value == right.value, expected, got=block)


class WarehouseError(Exception):
    """A kind of exception that no answer can know by name."""


FAILED = {"error": "failed"}
FAILURES = {"Atlantis": KeyError, "Lemuria": WarehouseError, "Avalon": TimeoutError}


@exercise()
def run_together(answer: Any) -> None:
    _try_three_at_once(answer)

    def stock(city: str) -> int:
        if city in FAILURES:
            raise FAILURES[city](city)
        return CITIES.index(city)  # one is 0, which is a result like any other

    for random, count in zip(draws(3), (2, 5, 8), strict=True):
        cities = [*CITIES[:count], *FAILURES, CITIES[1]]
        random.shuffle(cities)
        tried = f"{cities}, with a function that raises for {', '.join(FAILURES)}"
        hints: dict[type[BaseException], str] = dict.fromkeys(
            FAILURES.values(), "A tool can raise anything: catch Exception, around each call."
        )
        trial = attempt(_listed(answer), stock, cities, tried=tried, hints=hints)
        trial.expect_value([FAILED if city in FAILURES else stock(city) for city in cities])


def _listed(answer: Any) -> Callable[..., Any]:
    """`pool.map` gives an iterator, which is as good as a list."""

    def run_together(function: Any, cities: list[str]) -> Any:
        results = answer(function, cities)
        if isinstance(results, Iterable) and not isinstance(results, dict | str):
            return list(results)
        return results

    return run_together


def _try_three_at_once(answer: Any) -> None:
    cities, called = ["Iasi", "Cluj", "Sibiu"], []
    together = threading.Barrier(len(cities), timeout=PATIENCE)

    def shout(city: str) -> str:
        called.append(city)
        with suppress(threading.BrokenBarrierError):
            together.wait()
        time.sleep(0.02 * cities[::-1].index(city))
        return city.upper()

    tried = f"{cities}, with a function that gives the name in capitals, and is slowest for the first"
    trial = attempt(_listed(answer), shout, cities, tried=tried)
    trial.expect(
        set(called) == set(cities), "function called for every city", got=f"calls for {sorted(called)}"
    )
    trial.expect(
        not together.broken,
        "three calls running at once",
        got="one call had to end before the third began",
        hint="Start every call, in a pool of three threads or more, before you wait for any.",
    )
    trial.expect_value([city.upper() for city in cities])


@exercise(starter="74f56d5c")
def count_sales(answer: Any) -> None:
    with Shop() as shop:
        shop.query("UPDATE orders SET city = ? WHERE id % 7 = 0", ["L'Aquila"])  # so unlike the lesson's shop
        rows = shop.query("SELECT city, count(*) AS sales FROM sales GROUP BY city")
        counts = {row["city"]: row["sales"] for row in rows} | {"Paris": 0}
        for city in [*next(draws(1)).sample(CITIES, 3), "Paris", "L'Aquila"]:
            _try_beside_other_code(answer, shop.connection, city, counts[city])
        _try_beside_itself(answer, shop.connection, counts)


def _try_beside_other_code(answer: Any, connection: Any, city: str, count: int) -> None:
    connection.execute("SELECT 'their row'")
    tried = f"{city!r}, on a copy of the shop, between another thread's execute and its fetch"
    trial = attempt(
        answer, connection, city, tried=tried, hints={duckdb.ParserException: "Keep the parameter."}
    )
    theirs = None
    with suppress(duckdb.Error):
        theirs = connection.fetchone()
    try:
        connection.execute("SELECT 1")
    except duckdb.ConnectionException:
        trial.fail("the connection left open", got="it is closed")
    trial.expect(
        theirs == ("their row",),
        "the other thread still gets its row",
        got="its row was lost, because your code used the shared connection's one result",
        hint="Take connection.cursor() inside the function, and both execute and fetch on that cursor.",
    )
    trial.expect_value(count)


class _Unlucky:
    """A real connection, whose cursors let `meanwhile` happen straight after each execute."""

    def __init__(self, connection: Any, meanwhile: Callable[[], None]) -> None:
        self._connection, self._meanwhile = connection, meanwhile

    def cursor(self) -> "_Unlucky":
        return _Unlucky(self._connection.cursor(), self._meanwhile)

    def execute(self, *arguments: Any, **keywords: Any) -> Self:
        self._connection.execute(*arguments, **keywords)
        self._meanwhile()
        return self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._connection, name)


def _try_beside_itself(answer: Any, connection: Any, counts: dict[str, int]) -> None:
    def second_call() -> None:
        with suppress(Exception):  # the first call is the one on trial
            answer(unlucky, "Iasi")

    def meanwhile() -> None:
        if second.ident is None:
            second.start()
            second.join(PATIENCE / 4)  # a lock of the answer's own may rightly hold it back

    second, unlucky = threading.Thread(target=second_call, daemon=True), _Unlucky(connection, meanwhile)
    tried = "'Cluj', while another thread calls count_sales for 'Iasi' between your execute and your fetch"
    hint = "Two calls of your function share a cursor. Take a new one in each."
    trial = attempt(answer, unlucky, "Cluj", tried=tried, hints={TypeError: hint, IndexError: hint})
    if second.is_alive():
        second.join(PATIENCE)
    trial.expect_value(counts["Cluj"], hint=hint)
