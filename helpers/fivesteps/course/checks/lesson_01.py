"""Checks for lesson 01: tools and results on OpenAI's Responses."""

import re
from functools import partial
from typing import Any

from pydantic import BaseModel

from fivesteps.conversation import Json
from fivesteps.course.checks import schemas
from fivesteps.course.checks.walks import expect_accepted, results_after, send, tied_to, walks
from fivesteps.course.exercises import draws, exercise, look_at
from fivesteps.practice import script

_ABOUT_SPENDING = re.compile("customer|user|client|shopper|person|spen|purchas|pa[iy]|buy|bought", re.I)
_HISTORY: list[Any] = [
    {"role": "developer", "content": "Be brief."},
    {"role": "user", "content": "How are we doing?"},
]


def _declared(answer: Any, name: str, properties: list[str]) -> Json:
    """The tool as it crosses the wire, once the practice server has accepted it."""
    look_at(answer).expect(isinstance(answer, dict | BaseModel), "a dict like revenue_tool")
    practice, trial = script("Hello."), look_at(answer, "sending a request with your tool")
    create: Any = practice.openai().responses.create
    request, refusal = send(trial, practice, partial(create, model="scripted", input="Hi.", tools=[answer]))
    tool: Json = request["tools"][0]

    trial.expect(
        "function" not in tool,
        "the name, description and parameters at the top level",
        hint='Only Chat Completions puts them inside "function".',
    )
    for key, value in {"type": "function", "name": name}.items():
        trial.expect(tool.get(key) == value, f'"{key}": "{value}"', got={key: tool.get(key)})
    description = tool.get("description")
    described = isinstance(description, str) and description.strip()
    trial.expect(described, "a description of the tool", got={"description": description})
    schema: Any = tool.get("parameters")
    is_object = isinstance(schema, dict) and schema.get("type") == "object"
    trial.expect(is_object, '"parameters": a schema with "type": "object"', got={"parameters": schema})
    schemas.expect_valid(schema)
    found = list(schema.get("properties", {}))
    trial.expect(set(found) == set(properties), f"the properties {properties}", got=found)
    expect_accepted(trial, refusal)
    return tool


@exercise()
def first_tool(answer: Any) -> None:
    tool = _declared(answer, "customer_spend", ["customer_id", "month"])
    schema = tool["parameters"]
    for random in draws(3):
        good = {"customer_id": random.randint(1, 1500), "month": f"2026-{random.randint(1, 12):02}"}
        schemas.expect_allows(schema, good)
    for name in good:
        rest = {key: value for key, value in good.items() if key != name}
        schemas.expect_refuses(schema, rest, f'The function needs {name}, so list it under "required".')
    for customer_id in ("482", 4.5, None):
        schemas.expect_refuses(schema, good | {"customer_id": customer_id}, 'An int is an "integer".')
    for month in (5, None):
        schemas.expect_refuses(schema, good | {"month": month}, 'A str is a "string".')
    schemas.expect_month_format(tool["description"], schema)
    trial = look_at(tool["description"], "reading the tool's description")
    trial.expect(_ABOUT_SPENDING.search(trial.value), "words that say that it gives a customer's spending")


@exercise(starter="7bea6b92")
def next_input(answer: Any) -> None:
    for walk in walks():
        create = partial(walk.practice.openai().responses.create, model="scripted")
        response = create(input=_HISTORY)
        said = walk.practice.replies[-1]["output"]
        trial = walk.attempt(answer, _HISTORY, response)
        trial.expect(isinstance(trial.value, list), "a list of items")
        request, refusal = send(trial, walk.practice, partial(create, input=trial.value))

        rest = results_after(trial, request["input"], _HISTORY, said)
        ids = [item["call_id"] for item in said if item["type"] == "function_call"]
        results = tied_to(trial, ids, rest, "function_call_output", "call_id")
        walk.expect_results(trial, [result.get("output") for result in results])
        expect_accepted(trial, refusal)


@exercise(starter="1b226bcd")
def top_products_tool(answer: Any) -> None:
    tool = _declared(answer, "top_products", ["month", "limit"])
    look_at({"strict": tool.get("strict")}).expect(tool.get("strict") is True, "the tool to stay strict")
    schema = tool["parameters"]
    for random in draws(3):
        good = {"month": f"2026-{random.randint(1, 12):02}", "limit": random.randint(1, 5)}
        schemas.expect_allows(schema, good)
    hint = 'In strict mode, a model declines to choose by writing null. Give limit a second type, "null".'
    schemas.expect_allows(schema, good | {"limit": None}, hint)
    for month in (None, 5):
        schemas.expect_refuses(schema, good | {"month": month}, "The month must always be a string.")
    for limit in ("3", 2.5):
        schemas.expect_refuses(schema, good | {"limit": limit}, "A limit is a whole number, or null.")
