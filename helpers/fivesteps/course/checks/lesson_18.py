"""Checks for lesson 18: write a plan, and read two things off its graph."""

import math
from dataclasses import replace
from graphlib import TopologicalSorter
from random import Random
from string import ascii_lowercase
from typing import Any

from fivesteps import Toolbox
from fivesteps.conversation import Json
from fivesteps.course.exercises import attempt, draws, exercise, look_at
from fivesteps.planning import BadPlan, Plan, Reference, Step, run_plan
from fivesteps.shop import CITIES, Shop
from fivesteps.shop.catalogue import PRODUCTS
from fivesteps.shop.chains import chain_tools
from fivesteps.shop.lookup import fold

Needs = dict[str, set[str]]


@exercise()
def my_plan(answer: Any) -> None:
    look_at(answer).expect(isinstance(answer, str), "the plan as text, with one step a line")
    with Shop() as shop:
        tools = chain_tools(shop)
    for random in draws(3):
        customer_id, city = random.randint(100, 999), random.choice(CITIES)
        product = random.choice(PRODUCTS)[0]
        found = {"customer_id": customer_id, "name": "Ana Popescu", "city": city}
        record = {**found, "product": product, "order_id": 7, "total_lei": "9.99", "month": "2026-04"}
        # Each tool's `columns` pick its own fields from the record.
        toolbox = Toolbox(replace(each, function=_giving(record)) for each in tools)
        trial = look_at(
            answer, f"a shop where Ana is customer {customer_id}, of {city}, and bought: {product}"
        )
        try:
            calls = [result.call for result in run_plan(answer, toolbox).results.values()]
        except BadPlan as error:
            trial.fail("a plan that passes the checks", got=str(error))
        wanted: dict[str, Json] = {
            "find_customer": {"name": "Ana Popescu"},
            "last_order": {"customer_id": customer_id},
            "rating": {"product": product},
            "revenue": {"city": city, "month": "2026-05"},
        }
        for name, arguments in wanted.items():
            made = [call.arguments for call in calls if call.name == name]
            is_made = _folded(arguments) in map(_folded, made)
            hint = "Refer to whatever a tool can give, as in a.city, with no quotes. Months are YYYY-MM."
            trial.expect(is_made, f"a call to {name} with {arguments}", got=made or "no such call", hint=hint)
        hint = "Several steps may refer to one result."
        trial.expect(len(calls) == len(wanted), "four steps", got=f"{len(calls)} steps", hint=hint)


def _giving(record: Json) -> Any:
    return lambda **_: record


def _folded(arguments: Json) -> dict[str, str]:
    return {name: fold(str(value)) for name, value in arguments.items()}


@exercise()
def shortest_wait(answer: Any) -> None:
    for number, random in enumerate(draws(40)):
        needs = _random_graph(random, size=3 + number // 6)
        seconds = {name: random.randint(1, 20) / 4 for name in needs}
        ends: dict[str, float] = {}
        for name in TopologicalSorter(needs).static_order():
            ends[name] = seconds[name] + max((ends[each] for each in needs[name]), default=0)
        wait = max(ends.values())

        steps = [f"{name} takes {seconds[name]:g} s and needs {_names(needs[name])}" for name in needs]
        hints = {
            KeyError: "The steps may come in any order. TopologicalSorter(needs).static_order() sorts them."
        }
        trial = attempt(answer, needs, seconds, tried="\n".join(steps), hints=hints)
        trial.expect(isinstance(trial.value, int | float), f"a number, {wait:g}")
        if trial.value == sum(seconds.values()):
            hint = "That is the wait if steps run one at a time."
        elif trial.value > wait:
            hint = "A step waits for the last of its own inputs: not for their sum, nor for a whole round."
        else:
            hint = "A step starts when the last of its inputs ends, and the plan ends when every step has."
        trial.expect(math.isclose(trial.value, wait), f"{wait:g}", hint=hint)


@exercise(starter="9b9d84a6")
def steered(answer: Any) -> None:
    tools = ["newest_review", "read_email", "find_customer", "last_order", "rating"]
    for number, random in enumerate(draws(60)):
        needs = _random_graph(random, size=3 + number // 10)
        plan = {name: _step(random.choice(tools), needs[name]) for name in needs}
        _expect_steered(answer, plan, set(random.sample(tools[:2], random.randint(1, 2))))

    chain = {"a": _step("newest_review", set())}
    for before, name in zip("abcdefg", "bcdefgh", strict=True):
        chain[name] = _step("last_order", {before})
    _expect_steered(answer, dict(reversed(chain.items())), {"newest_review"})


def _expect_steered(answer: Any, plan: Plan, untrusted: set[str]) -> None:
    sources = {name for name, step in plan.items() if step.tool in untrusted}
    wanted: set[str] = set()
    for name in TopologicalSorter({name: step.needs for name, step in plan.items()}).static_order():
        if plan[name].needs & (sources | wanted):
            wanted.add(name)

    lines = [f"{name} = {step.tool}({', '.join(step.as_written.values())})" for name, step in plan.items()]
    trial = attempt(answer, plan, untrusted, tried="\n".join([*lines, f"untrusted: {_names(untrusted)}"]))
    is_collection = isinstance(trial.value, set | frozenset | list | tuple)
    trial.expect(is_collection and all(isinstance(each, str) for each in trial.value), "a set of names")
    given = set(trial.value)
    if wanted - given:
        hint = "A value can pass through any number of steps, in any order, and one such argument is enough."
    else:
        hint = "A step is steered only if its own arguments go back to an untrusted result."
    trial.expect(given == wanted, _names(wanted), got=_names(given), hint=hint)


def _step(tool: str, needs: set[str]) -> Step:
    return Step(tool, {f"from_{name}": Reference(name, ("value",)) for name in sorted(needs)})


def _random_graph(random: Random, size: int) -> Needs:
    """It has no cycle, and neither its order nor its names say what comes first."""
    needs: Needs = {}
    for name in random.sample(ascii_lowercase[:size], size):
        needs[name] = set(random.sample(list(needs), min(len(needs), random.choice([0, 1, 1, 2]))))
    return {name: needs[name] for name in random.sample(list(needs), size)}


def _names(names: set[str]) -> str:
    return ", ".join(sorted(names)) or "none"
