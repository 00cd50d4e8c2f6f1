"""Checks for lesson 03: results, signatures and automatic calling on Gemini's two formats."""

import json
from functools import partial
from random import Random
from typing import Any

from fivesteps.course.checks.walks import PRODUCTS, expect_accepted, results_after, send, tied_to, walks
from fivesteps.course.exercises import Trial, attempt, draws, exercise
from fivesteps.practice import Script, call, script, turn

_HISTORY = [
    {"type": "user_input", "content": [{"type": "text", "text": text}]}
    for text in ("Good morning.", "How are we doing?")
]
_LET_PYDANTIC = "Don't pick or convert fields. The turn is a pydantic model, which can write itself as JSON."


@exercise()
def next_steps(answer: Any) -> None:
    for walk in walks():
        interactions: Any = walk.practice.gemini().interactions
        create = partial(interactions.create, model="scripted")
        interaction = create(input=_HISTORY)
        said = walk.practice.replies[-1]["steps"]
        if not walk.thinks:  # a script always opens with a thought, and a model need not
            interaction.steps = [step for step in interaction.steps if step.type != "thought"]
            said = [step for step in said if step["type"] != "thought"]
        trial = walk.attempt(answer, _HISTORY, interaction)
        trial.expect(isinstance(trial.value, list), "a list of steps")
        nested = any(isinstance(step, list) for step in trial.value)
        trial.expect(not nested, "a flat list of steps", hint="Unpack each list into the new one, with *.")
        request, refusal = send(trial, walk.practice, partial(create, input=trial.value))

        rest = results_after(trial, request["input"], _HISTORY, said)
        ids = [step["id"] for step in said if step["type"] == "function_call"]
        results = tied_to(trial, ids, rest, "function_result", "call_id")
        walk.expect_results(trial, [result.get("result") for result in results])
        walk.expect_flags(trial, results)
        for wanted, result in zip(walk.wanted, results, strict=True):
            trial.expect(
                result.get("name") == wanted.name, f"the result of {wanted} to name its tool", got=result
            )
        if walk.thinks:
            expect_accepted(trial, refusal)


def _turns(random: Random) -> dict[str, list[Any]]:
    """The parts of turns that a thinking model sends."""
    product = random.choice(PRODUCTS)
    stock = {"function_call": {"id": "call_1", "name": "stock", "args": {"product": product}}}
    refund = {"function_call": {"name": "refund", "args": {"order_id": random.randint(1, 9999), "why": None}}}
    signed = {"thought_signature": random.randbytes(16)}
    return {
        "two calls, the first with a signature": [stock | signed, refund],
        "a thought, a remark and a call": [
            {"text": "I need the stock.", "thought": True},
            {"text": "Caut în depozit."},
            stock | signed,
        ],
        "an answer with a signature": [{"text": f"We have one {product}."} | signed],
    }


@exercise(starter="cc755518")
def save_turn(answer: Any) -> None:
    from google.genai.types import Content

    for random in draws(2):
        for description, parts in _turns(random).items():
            content = Content(role="model", parts=parts)
            trial = attempt(answer, content, tried=f"a turn that holds {description}", may_raise=TypeError)
            trial.expect("bytes" not in str(trial.error), "no exception", hint=_LET_PYDANTIC)
            trial.expect(not trial.error, "no exception")
            trial.expect(isinstance(trial.value, str), "JSON text")
            loading = attempt(Content.model_validate_json, trial.value, may_raise=ValueError)
            trial.expect(
                not loading.error, "text that Content.model_validate_json loads", got=str(loading.error)
            )
            _expect_same_turn(trial, loading.value, content)


def _expect_same_turn(trial: Trial, loaded: Any, content: Any) -> None:
    trial.expect(loaded.role == content.role, "the role 'model', once loaded", got={"role": loaded.role})
    parts = loaded.parts or []
    expected = f"{len(content.parts)} parts, once loaded"
    trial.expect(len(parts) == len(content.parts), expected, got=str(len(parts)), hint=_LET_PYDANTIC)
    for number, (theirs, ours) in enumerate(zip(parts, content.parts, strict=True)):
        for field, value in ours:
            got = getattr(theirs, field)
            trial.expect(
                got == value,
                f"once loaded, parts[{number}].{field} = {value!r}",
                got=repr(got),
                hint=_LET_PYDANTIC,
            )


@exercise(starter="6d1486f0")
def propose_calls(answer: Any) -> None:
    ran = []

    def cancel(order_id: int) -> str:
        """Cancel an order."""
        ran.append(f"cancel({order_id})")
        return "Cancelled."

    def resend(order_id: int) -> str:
        """Send an order again."""
        ran.append(f"resend({order_id})")
        return "Sent."

    def propose(practice: Script, question: str) -> Trial:
        tried = f"{question!r}, with the functions cancel and resend"
        trial = attempt(answer, practice.gemini(), question, [cancel, resend], tried=tried)
        config = json.dumps([request.get("toolConfig") for request in practice.requests]).upper()
        for mode in ("ANY", "NONE"):
            trial.expect(
                f'"{mode}"' not in config, "a model that is free to call or not", got=f"the mode {mode}"
            )
        hint = "Disable automatic_function_calling in the config."
        trial.expect(not ran, "no function to run", got=f"{' and '.join(ran)} ran", hint=hint)
        trial.expect(len(practice.requests) == 1, "one request", got=f"{len(practice.requests)} sent")
        [request] = practice.requests
        trial.expect(
            question in json.dumps(request), "the question in the request", got="a request without it"
        )
        for name in ("cancel", "resend"):
            offered = name in json.dumps(request.get("tools"))
            trial.expect(offered, "every function on offer to the model", got=f"a request without {name}")
        return trial

    for count, random in enumerate(draws(3), start=1):
        orders = random.sample(range(1000, 9999), count)
        wanted = [(random.choice(["cancel", "resend"]), {"order_id": order}) for order in orders]
        calls = [call(name, **arguments) for name, arguments in wanted]
        practice = script(turn("I can do that.", *calls), "Done.", repeat=True, obedient=False)
        trial = propose(practice, f"Please sort out the orders {orders}.")
        trial.expect(isinstance(trial.value, list), "a list of the SDK's FunctionCall objects")
        proposed = [(getattr(each, "name", None), getattr(each, "args", None)) for each in trial.value]
        trial.expect(proposed == wanted, f"the SDK's FunctionCall objects for {wanted}")

    trial = propose(script("Good morning.", repeat=True, obedient=False), "Good morning!")
    trial.expect(trial.value is not None, "[]", hint="With no calls, function_calls is None.")
    trial.expect_value([])
