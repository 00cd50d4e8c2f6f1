"""Checks for lesson 13: a schema with room for "I don't know", and a loop that passes everything through."""

import json
import re
from random import Random
from typing import Any

from fivesteps.conversation import Json
from fivesteps.course.checks.forms import expect_accepted, expect_form, fill_in
from fivesteps.course.exercises import Trial, attempt, draws, exercise
from fivesteps.practice import Script, call, script, turn
from fivesteps.practice.turns import ScriptedTurn
from fivesteps.shop import CITIES

MOODS = ["good", "mixed", "bad"]
QUESTION = "What did we sell?"
MOST_REQUESTS = 20


@exercise(starter="01753517")
def ReviewTags(answer: Any) -> None:
    expect_form(answer)
    for mood, random in zip(MOODS, draws(3), strict=True):
        for days in random.randint(1, 30), None:
            expect_accepted(answer, {"mood": mood, "days_to_deliver": days})

    faulty: list[Json] = [{"mood": mood, "days_to_deliver": 2} for mood in ("delighted", "other", "", None)]
    faulty += [{"mood": "good", "days_to_deliver": days} for days in ("soon", 2.5)]
    for reply in faulty:
        trial = fill_in(answer, reply)
        trial.expect(trial.refused, "it is refused")
    for partial in {"mood": "good"}, {"days_to_deliver": 2}:
        trial = fill_in(answer, dict(partial))
        trial.expect(trial.refused, "it is refused", hint="A field with a default may be left out.")

    trial = attempt(answer.model_json_schema, tried="reading the schema, which is what a server enforces")
    schema = json.dumps(trial.value)
    choices = [part["enum"] for part in _parts(trial.value) if "enum" in part]
    is_exact = all(mood in schema for mood in MOODS) and all(set(each) == set(MOODS) for each in choices)
    trial.expect(is_exact, f"exactly the moods {MOODS}", got=schema, hint="Literal lists the choices.")


def _parts(schema: Json) -> list[Json]:
    return [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]


@exercise(starter="35f580cb")
def patient_loop(answer: Any) -> None:
    for random in draws(2):
        one, two = (f"container_{number}" for number in random.sample(range(10, 99), 2))
        _expect_answer(answer, [turn(call("revenue", city=random.choice(CITIES))), _calls(random)])
        _expect_answer(answer, [_pause(1), _pause(2)])
        _expect_answer(
            answer, [_calls(random), _pause(1, one), _calls(random), _calls(random, two), _pause(2)]
        )

    model = script(*(_pause(number) for number in range(MOST_REQUESTS)))
    trial = _try_loop(answer, model, "a model that pauses again and again")
    got = f"{len(model.requests)} requests"
    Trial(trial.tried).expect(len(model.requests) == 8, "8 requests, as a pause counts as a turn", got=got)
    trial.expect(isinstance(trial.error, RuntimeError), "a RuntimeError after 8 turns")


def _pause(number: int, container: str = "") -> ScriptedTurn:
    search = {"type": "server_tool_use", "id": f"srvtoolu_{number}", "name": "web_search", "input": {}}
    return turn("Searching.", raw={"anthropic": [search]}, stop="paused", extra=_container(container))


def _calls(random: Random, container: str = "") -> ScriptedTurn:
    """Two calls for the learner's code, after one that the vendor has run."""
    search = _search(f"srvtoolu_{random.randint(100, 999)}")
    calls = [call("revenue", city=city) for city in random.sample(CITIES, 2)]
    return turn("Let me look.", *calls, raw={"anthropic": search}, extra=_container(container))


def _search(id: str) -> list[Json]:
    return [
        {"type": "server_tool_use", "id": id, "name": "web_search", "input": {}},
        {"type": "web_search_tool_result", "tool_use_id": id, "content": []},
    ]


def _container(id: str) -> Json:
    if not id:
        return {}
    return {"container": {"id": id, "expires_at": "2026-06-15T12:05:00Z"}}


def _run_tool(name: str, arguments: Json) -> str:
    return f"{name} of {arguments.get('city')}"


def _try_loop(answer: Any, model: Script, tried: str) -> Trial:
    client = model.anthropic()

    def send(**settings: Any) -> Any:
        if len(model.requests) == MOST_REQUESTS:
            raise TimeoutError("The check stopped a loop that did not end.")
        return client.messages.create(model="scripted", max_tokens=1024, **settings)

    return attempt(answer, send, _run_tool, QUESTION, tried=tried, may_raise=Exception)


def _expect_answer(answer: Any, turns: list[ScriptedTurn]) -> None:
    first_part = {"type": "text", "text": "Let me check once more."}
    model = script(*turns, turn("That is all.", raw={"anthropic": [first_part, *_search("srvtoolu_99")]}))
    trial = _try_loop(answer, model, f"a model whose replies are: {'; '.join(map(_told, turns))}; an answer")
    quiet = Trial(trial.tried)  # for a fault in a request, which says more than the error that follows it
    if model.requests:
        quiet.expect(QUESTION in str(model.requests[0]), "the question in request 1", got=model.requests[0])

    container = None
    for number, (played, reply) in enumerate(zip(turns, model.replies, strict=False), start=2):
        if "content" not in reply:  # the last request was refused
            break
        if len(model.requests) < number:
            hint = "A pause is no answer: send the history again." if played.stop and not trial.error else ""
            trial.fail(f"request {number}, after {_told(played)}", hint=hint)
        request = model.requests[number - 1]
        container = played.extra.get("container", {}).get("id", container)
        sent = request.get("container")
        quiet.expect(
            sent == container, f"container={container!r} in request {number}", got=f"container={sent!r}"
        )
        _expect_history(quiet, number, request["messages"], reply)
    is_whole = re.fullmatch(r"Let me check once more\.\s*That is all\.", str(trial.value))
    trial.expect(is_whole, "the last reply's two texts: 'Let me check once more.' and 'That is all.'")


def _expect_history(trial: Trial, number: int, messages: list[Json], reply: Json) -> None:
    """The reply has joined the history, with a result for each of our calls and nothing more."""
    calls = [block for block in reply["content"] if block["type"] == "tool_use"]
    expected = [("assistant", [block["type"] for block in reply["content"]])]
    if calls:
        expected.append(("user", ["tool_result"] * len(calls)))
    ending = [(message.get("role"), _kinds(message.get("content"))) for message in messages[-len(expected) :]]
    trial.expect(ending == expected, f"request {number} ends with {expected}", got=f"it ends with {ending}")
    fields = sorted(messages[-len(expected)])
    hint = "reply.to_param() leaves out the fields that Anthropic would refuse."
    trial.expect(fields == ["content", "role"], "a turn with role and content only", got=fields, hint=hint)
    for block in calls:
        wanted = _run_tool(block["name"], block["input"])
        results = {each.get("tool_use_id"): each.get("content") for each in messages[-1]["content"]}
        trial.expect(
            wanted in str(results.get(block["id"])),
            f"the result {wanted!r} for {block['id']}",
            got=messages[-1],
        )


def _kinds(content: object) -> list[Any]:
    if isinstance(content, list):
        return [block.get("type") for block in content]
    return ["text"]


def _told(played: ScriptedTurn) -> str:
    what = "a pause_turn"
    if played.calls:
        what = "a web search and two calls" if played.raw else "one call"
    if played.extra:
        return f"{what}, in {played.extra['container']['id']}"
    return what
