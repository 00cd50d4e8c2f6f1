"""Checks for lesson 04: a well-described tool, a conversation, and a second provider."""

import json
from random import Random
from typing import Any

from fivesteps import Run, Tool, Toolbox
from fivesteps.course.checks import schemas
from fivesteps.course.checks.walks import PRODUCTS, ran_past_the_end
from fivesteps.course.exercises import Trial, attempt, attempt_tool, draws, exercise, look_at
from fivesteps.practice import Script, call, fail, script, turn
from fivesteps.practice.strict import walk
from fivesteps.practice.turns import Step
from fivesteps.shop import Shop

_STATUSES = ("completed", "cancelled", "refunded")
_COUNT = "SELECT count(*) AS orders FROM orders WHERE status = ? AND strftime(order_date, '%Y-%m') = ?"


@exercise(starter="d7d7ee05")
def count_orders(answer: Any) -> None:
    look_at(answer).expect(isinstance(answer, Tool), "a tool", hint="Keep the @tool line.")
    trial = look_at(answer.description, "reading the tool's description")
    has_summary = answer.description and not answer.description.startswith("Args")
    trial.expect(has_summary, "a description", hint="It is the first line of the docstring.")
    trial.expect("order" in answer.description.lower(), "a description that says that it counts orders")
    schema, fields = answer.schema, answer.schema["properties"]
    trial = look_at(list(fields), "reading the tool's schema")
    trial.expect(set(fields) == {"status", "month"}, "the arguments status and month")
    for name, field in fields.items():
        hint = "Give it a line under Args: in the docstring."
        trial.expect(field.get("description"), f"a description of {name}", got=field, hint=hint)
    schemas.expect_month_format(answer.description, schema)

    for status in _STATUSES:
        schemas.expect_allows(schema, {"status": status, "month": "2026-05"})
    hint = "A type hint can list the allowed values: typing.Literal[...]."
    schemas.expect_refuses(schema, {"status": "lost in the post", "month": "2026-05"}, hint)
    for _, inner in walk(schema):
        for status in inner.get("enum", []):
            if status not in _STATUSES:
                schemas.expect_refuses(schema, {"status": status, "month": "2026-05"}, "It is not a status.")

    with Shop() as shop:
        for status, random in zip(_STATUSES * 2, draws(6), strict=True):
            month = f"2025-{random.randint(1, 12):02}"
            [count] = shop.query(_COUNT, [status, month])
            attempt_tool(answer, {"status": status, "month": month}).expect_value(count)


def stock(product: str) -> str:
    """How many of a product are in stock."""
    return f"{len(product) * 111} left"


class _Conversation:
    """Questions that take different numbers of turns, and a script that answers them."""

    def __init__(self, random: Random, lookups: list[int]) -> None:
        self.products = random.sample(PRODUCTS, len(lookups))
        self.questions = [f"And the {product}?" for product in self.products]
        self.answers = [f"The {product} is on shelf {random.randint(10, 99)}." for product in self.products]
        self.turns: list[Step] = []
        self.starts = []  # the number of the request that should first hold each question
        for product, count, text in zip(self.products, lookups, self.answers, strict=True):
            self.starts.append(len(self.turns))
            self.turns += [[call("stock", product=product), call("stock", product="box")]] * count
            self.turns.append(text)

    def expect_history(self, trial: Trial, practice: Script) -> None:
        for number, start in enumerate(self.starts):
            if start >= len(practice.requests):
                return
            sent, question = json.dumps(practice.requests[start]), self.questions[number]
            trial.expect("How many of a product" in sent, "the tools in every request", got="no tools")
            hint = (
                "Once a question is answered, break out of its loop and add the next one." if number else ""
            )
            trial.expect(question in sent, f"{question!r} in request {start + 1}", got="not there", hint=hint)
            for earlier in [*self.questions[:number], *self.answers[:number]]:
                trial.expect(
                    sent.count(earlier) == 1,
                    f"{earlier!r} once in the history, when {question!r} is asked",
                    got=f"it is there {sent.count(earlier)} times",
                    hint="Keep one history for all the questions, and add every turn to it, an answer too.",
                )


def _converse(answer: Any, format: str, practice: Script, questions: list[str], tried: str) -> Trial:
    return attempt(
        answer, practice.connect(format), Toolbox([stock]), questions, tried=tried, may_raise=Exception
    )


@exercise()
def converse(answer: Any) -> None:
    names = getattr(getattr(answer, "__code__", None), "co_names", ())
    look_at(answer).expect(
        "Agent" not in names, "a loop of your own, on the Model methods", got="it uses Agent"
    )

    plans = {"openai-responses": [1, 0], "anthropic": [0, 3, 1], "gemini": [1, 2, 1, 1, 1]}
    for random, (format, lookups) in zip(draws(3), plans.items(), strict=True):
        talk = _Conversation(random, lookups)
        practice = script(*talk.turns)
        trial = _converse(answer, format, practice, talk.questions, f"{talk.questions}, on {format}")
        too_many = ran_past_the_end(trial, practice)
        talk.expect_history(trial, practice)
        trial.expect(not too_many, "no request after the last answer", got="the model was asked again")
        trial.expect_value(talk.answers)

    lookup = call("stock", product="mug")
    unanswered: dict[str, list[Step]] = {
        "never stops calling": [lookup] * 30,
        "is cut short in a call": [turn(lookup, stop="truncated")],
        "is cut short in its answer": [turn("We have", stop="truncated")],
        "refuses": [turn(stop="refused")],
    }
    for case, turns in unanswered.items():
        practice = script("Hello.", *turns)
        tried = f"two questions, and on the second a model that {case}"
        trial = _converse(answer, "openai-chat", practice, ["Hello!", "Any mugs?"], tried)
        went_on = ran_past_the_end(trial, practice)
        got = f"it went on, to request {len(practice.requests)}"
        trial.expect(not went_on, "it to stop and raise, as ask does", got=got)
        trial.expect(trial.error, "an exception, since that question got no answer")


_PROVIDERS: dict[str, list[Step]] = {
    "down": [fail(503)],
    "up": [call("stock", product="mug"), "We have mugs."],
    "up but declines": [turn("No.", stop="refused")],
    "up but is cut short": [turn("We", stop="truncated")],
}
_LINE_UPS = [
    ["down", "up", "up"],
    ["up", "up"],
    ["down", "down", "down", "up"],
    ["up but declines", "up"],
    ["down", "up but is cut short", "up"],
    ["down", "down", "down"],
    ["down"],
]


@exercise()
def ask_any(answer: Any) -> None:
    for random, states in zip(draws(len(_LINE_UPS)), _LINE_UPS, strict=True):
        scripts = [script(*_PROVIDERS[state], repeat=True) for state in states]
        models = [each.connect("openai-chat", retries=0) for each in scripts]
        question = f"Is the {random.choice(PRODUCTS)} in stock?"
        tried = f"models that are, in order: {', '.join(states)}"
        trial = attempt(answer, models, Toolbox([stock]), question, tried=tried)
        run = trial.value
        trial.expect(isinstance(run, Run), "a run, as Agent.ask returns it")

        working = [number for number, state in enumerate(states) if state != "down"]
        right = working[0] if working else len(states) - 1
        got = "the run of a model that was not in the list"
        if run.agent.model in models:
            got = f"the run of models[{models.index(run.agent.model)}], with the status {run.status}"
        trial.expect(run.agent.model is models[right], f"the run of models[{right}]", got=got)
        asked = [number for number, each in enumerate(scripts) if each.requests]
        expected = f"requests to models {list(range(right + 1))} only, since each one costs money"
        trial.expect(asked == list(range(right + 1)), expected, got=f"requests to models {asked}")
        trial.expect(run.question == question, f"a run of the question {question!r}", got=repr(run.question))
        offered = [each.name for each in run.agent.toolbox]
        trial.expect(
            offered == ["stock"], "an agent that has the toolbox", got=f"one with the tools {offered}"
        )
