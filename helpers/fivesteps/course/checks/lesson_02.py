"""Checks for lesson 02: results, stop reasons and tool choice on Anthropic's Messages."""

import json
from functools import partial
from random import Random
from typing import Any

from fivesteps.conversation import Json
from fivesteps.course.checks.walks import CITIES, expect_accepted, ran_past_the_end, send, tied_to, walks
from fivesteps.course.exercises import attempt, draws, exercise
from fivesteps.practice import Script, call, fail, script, turn
from fivesteps.practice.turns import Step

_OTHER_STOPS = (
    *("max_tokens", "model_context_window_exceeded", "refusal", "schema_enforcement_failed"),
    *("pause_turn", "end_turn", "stop_sequence", "a_reason_added_next_year"),
)
_TOOLS = [{"name": "revenue", "description": "Total sales.", "input_schema": {"type": "object"}}]
_MOST_REQUESTS = 4


def _ask(practice: Script, *later: Any) -> Any:
    messages: list[Any] = [{"role": "user", "content": "How are we doing?"}, *later]
    return practice.anthropic().messages.create(model="scripted", max_tokens=4096, messages=messages)


@exercise()
def results_message(answer: Any) -> None:
    for walk in walks():
        message = _ask(walk.practice)
        trial = walk.attempt(answer, message)
        reply = trial.value
        trial.expect(isinstance(reply, dict), 'one message: a dict with a "role" and a "content"')
        trial.expect(reply.get("role") == "user", '"role": "user"', got={"role": reply.get("role")})
        request, refusal = send(trial, walk.practice, partial(_ask, walk.practice, message.to_param(), reply))

        blocks = request["messages"][-1].get("content")
        are_blocks = isinstance(blocks, list) and all(isinstance(block, dict) for block in blocks)
        trial.expect(are_blocks, '"content": a list of blocks')
        not_text = [block for block in blocks if block.get("type") != "text"]
        ids = [block.id for block in message.content if block.type == "tool_use"]
        results = tied_to(trial, ids, not_text, "tool_result", "tool_use_id")
        walk.expect_results(trial, [result.get("content") for result in results])
        walk.expect_flags(trial, results)
        trial.expect(
            blocks[: len(ids)] == not_text,
            "the results first, and any text after them",
            got=[block["type"] for block in blocks],
        )
        expect_accepted(trial, refusal)


@exercise(starter="56ad457a")
def calls_to_run(answer: Any) -> None:
    for walk in walks():
        message = _ask(walk.practice)
        calls = [block for block in message.content if block.type == "tool_use"]
        trial = attempt(answer, message, tried=f"{walk.description}, with the stop_reason tool_use")
        trial.expect(
            trial.value == calls,
            f"a list of its {len(calls)} tool_use blocks, in order",
            got=_kinds(trial.value),
        )
        for reason in _OTHER_STOPS:
            stopped = message.model_copy(update={"stop_reason": reason})
            trial = attempt(answer, stopped, tried=f"{walk.description}, with the stop_reason {reason}")
            hint = "Only one stop_reason means that the calls may run. Test for that one."
            trial.expect(not trial.value, "[]", got=_kinds(trial.value), hint=hint)
            trial.expect_value([])
    attempt(answer, _ask(script("Hello.")), tried="a plain answer, with no call").expect_value([])


def _kinds(blocks: Any) -> Any:
    """The SDK's blocks are too long to read in full."""
    if isinstance(blocks, list):
        return f"[{', '.join(type(block).__name__ for block in blocks)}]"
    return repr(blocks)


class _Wayward:
    """A model that guesses unless it must call, and then calls again for as long as it may."""

    def __init__(self, random: Random, count: int) -> None:
        self.figures = {city: f"{random.uniform(1e3, 9e4):,.2f}" for city in random.sample(CITIES, count)}
        self.question = f"How much did we sell in {' and '.join(self.figures)}?"
        self.answer = " ".join(f"{city} sold {lei} lei." for city, lei in self.figures.items())
        self.practice = script(self._turn, repeat=True, obedient=False)

    def result_for(self, block: Any) -> Json:
        return {"type": "tool_result", "tool_use_id": block.id, "content": self.figures[block.input["city"]]}

    def _turn(self, results: list[Any]) -> Step:
        if len(self.practice.requests) > _MOST_REQUESTS:
            return fail(400)
        choice = _choice(self.practice.requests[-1])
        if choice in ("any", "tool") or (choice == "auto" and results):
            return turn("Let me look.", *(call("revenue", city=city) for city in self.figures))
        if results:
            return turn(self.answer, thinking="I have the figures.")
        return "About a million, I expect."


def _choice(request: Json) -> str:
    """With no tools on offer, a model can't call, whatever the choice."""
    if not request.get("tools"):
        return "none"
    return str((request.get("tool_choice") or {}).get("type", "auto"))


@exercise(starter="8a0f1937")
def look_up_first(answer: Any) -> None:
    from anthropic import BadRequestError

    for count, random in enumerate(draws(2), start=1):
        model = _Wayward(random, count)
        arguments = (model.practice.anthropic(), model.question, _TOOLS, model.result_for)
        tried = f"{model.question!r}, on a model that guesses at first and later wants to call again"
        trial = attempt(answer, *arguments, tried=tried, may_raise=BadRequestError)
        ran_past_the_end(trial, model.practice)
        trial.expect(not trial.error, "requests that the API accepts")
        requests = model.practice.requests
        trial.expect(len(requests) == 2, "two requests", got=f"{len(requests)} sent")

        first, second = requests
        room = min(first["max_tokens"], second["max_tokens"])
        trial.expect(room >= 100, "enough tokens for a whole turn", got=f"max_tokens={room}")
        trial.expect(first.get("tools"), "the tools in the first request", got="no tools")
        got = f"its tool_choice was {_choice(first)}"
        trial.expect(_choice(first) in ("any", "tool"), "the first request to require a call", got=got)
        trial.expect(
            _choice(second) == "none",
            "the second request to allow no call",
            got=f"its tool_choice was {_choice(second)}, and the model called again",
            hint="Give each request its own tool_choice. Only one of them forbids calls.",
        )
        for needed in (model.question, *model.figures.values()):
            held = needed in json.dumps(second["messages"])
            expected = "the question, the model's turn and the results in the second request"
            trial.expect(held, expected, got=f"a request without {needed!r}")
        trial.expect_value(model.answer)
