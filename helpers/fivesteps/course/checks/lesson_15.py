"""Checks for lesson 15. They import neither framework, since an answer needs only what both build on."""

from dataclasses import replace
from functools import partial
from typing import Any

from fivesteps import Toolbox, tool
from fivesteps.course.checks.forms import complaints, expect_accepted, expect_form, fill_in
from fivesteps.course.exercises import Trial, attempt, draws, exercise, look_at
from fivesteps.practice import call, script
from fivesteps.shop import CITIES

PRODUCTS = ["mug", "lamp", "kettle", "blanket", "backpack"]
QUESTION = "How many are left?"


@exercise(starter="ff96ae86")
def careful_loop(answer: Any) -> None:
    for random in draws(2):
        products = random.sample(PRODUCTS, 3)
        for reason in "tool_calls", "stop":
            trial, ran = _try_loop(answer, products, [reason, reason, "stop"])
            hint = ""
            if reason == "stop" and not trial.refused:
                hint = "Only the message can tell you whether there are calls."
            trial.expect(ran == products, "three calls run", got=f"{len(ran)} ran", hint=hint)
            trial.expect_value(f"There are {len(products[-1])}.")

    _expect_a_limit(answer)
    for unfinished in "length", "content_filter", None:
        for turns_before, may_run in enumerate([[], products[:2], products]):
            trial, ran = _try_loop(answer, products, [*["tool_calls"] * turns_before, unfinished])
            too_many = ran[len(may_run) :]
            calls = Trial(trial.tried)  # without the error that may have followed
            calls.expect(
                not too_many, "none of the last turn's calls runs", got=f"{len(too_many)} of them ran"
            )
            trial.expect(isinstance(trial.error, RuntimeError), "a RuntimeError")


def _expect_a_limit(answer: Any) -> None:
    """What the starter did must still hold: it sends the question and the tools, and it gives up."""

    def price(product: str) -> int:
        """What a product costs."""
        return 5

    toolbox = Toolbox([price, replace(tool(price), name="old_price")])
    model = script(*[call("price", product="mug")] * 20, "It costs 5 lei.")
    complete = partial(model.openai().chat.completions.create, model="scripted")
    trial = attempt(
        answer, complete, toolbox, QUESTION, tried="a model that calls a tool 20 times", may_raise=Exception
    )
    trial.expect(len(model.requests) == 8, "8 requests", got=f"{len(model.requests)} requests")
    trial.expect(isinstance(trial.error, RuntimeError), "a RuntimeError after 8 turns")

    request = look_at(model.requests[0], "reading the loop's first request")
    request.expect({"role": "user", "content": QUESTION} in request.value["messages"], "the user's question")
    sent = [
        each.get("function", {}) for each in request.value.get("tools", []) if each.get("type") == "function"
    ]
    for each in toolbox:
        declared = {"name": each.name, "description": each.description, "parameters": each.schema}
        request.expect(any(declared.items() <= one.items() for one in sent), f"the function {declared}")


def _try_loop(answer: Any, products: list[str], reasons: list[str | None]) -> tuple[Trial, list[str]]:
    """The model makes two calls, then one, then answers. Also gives the products that were looked up."""
    ran: list[str] = []

    def stock(product: str) -> int:
        """How many of a product are in stock."""
        ran.append(product)
        return len(product)

    calls = [call("stock", product=product) for product in products]
    model = script(calls[:2], calls[2], lambda results: f"There are {results[0]}.")
    client = model.openai()

    def complete(**request: Any) -> Any:
        if len(model.requests) >= len(reasons):
            raise ConnectionError("The loop asked for another turn, when it should have ended.")
        reply = client.chat.completions.create(model="scripted", **request)
        reply.choices[0].finish_reason = reasons[len(model.requests) - 1]
        return reply

    turns = zip(["two calls", "one call", "an answer"], reasons, strict=False)
    tried = ", then ".join(f"{what} with finish_reason={reason!r}" for what, reason in turns)
    trial = attempt(answer, complete, Toolbox([stock]), QUESTION, tried=tried, may_raise=Exception)
    return trial, ran


@exercise()
def HonestReport(answer: Any) -> None:
    expect_form(answer)
    for number, random in enumerate(draws(12), start=1):
        city = [*CITIES, None][number % (len(CITIES) + 1)]
        expect_accepted(answer, {"city": city, "month": f"{random.randint(2025, 2026)}-{number:02}"})

    for month in "May", "2026-13", "2026-00", "2026-5", "2026-05-01", "26-05", "in 2026-05", "2026/05", None:
        trial = fill_in(answer, {"city": "Cluj", "month": month})
        is_mended = not trial.refused and trial.value["month"] == "2026-05"
        trial.expect(trial.refused or is_mended, "it is refused, as the month is not a real YYYY-MM")

    for city in "Paris", "Cl", "":
        trial = fill_in(answer, {"city": city, "month": "2026-05"})
        trial.expect(trial.refused, "it is refused, as the shop has no such city")
        error = complaints(trial)
        refusal = look_at(error, trial.tried)
        refusal.expect(all(each in error for each in CITIES), "an error that lists the shop's cities")
        hint = ""
        if error.startswith("Input should"):
            hint = "Those are pydantic's words. Raise a ValueError with your own, from a field_validator."
        has_way_out = "null" in error.lower() or "none" in error.lower()
        refusal.expect(has_way_out, "an error that mentions null or None", hint=hint)
