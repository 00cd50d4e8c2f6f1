"""Ordinary signatures work, identities can't be chosen, and every vendor takes the schema."""

import datetime
import json
import typing
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial, wraps
from typing import Annotated, Any, Literal, NotRequired

import pytest
from pydantic import AfterValidator, BaseModel, Field

import fivesteps
from fivesteps import FORMATS, Agent, Tool, Toolbox, tool
from fivesteps.mcp.validation import validator
from fivesteps.practice import call, script


def orders(month: str, tenant: str, api_key: str, connection=None) -> str:
    """Orders of one month."""
    return tenant


def logged(function):
    return wraps(function)(lambda **keywords: function(**keywords))


BOUND = partial(partial(orders, tenant="acme"), api_key="hunter2", connection=object())


@pytest.mark.parametrize("function", [BOUND, logged(BOUND)])
def test_what_partial_binds_is_neither_sent_nor_replaced(function):
    bound = tool(function)
    assert (bound.name, bound.description) == ("orders", "Orders of one month.")
    assert list(bound.schema["properties"]) == ["month"] and "hunter2" not in json.dumps(bound.schema)
    toolbox = Toolbox([bound])
    assert toolbox.call("orders", {"month": "May", "tenant": "rival"}).error == "bad_arguments"
    assert toolbox.call("orders", {"month": "May"}).value == "acme"


class User(BaseModel):
    id: int


@dataclass
class Account:
    id: int


class Form(BaseModel):
    author: User


def test_an_applications_own_user_class_is_refused():
    def plain(user: User): ...
    def renamed(who: User | None = None): ...
    def other_class(current_user: Account): ...
    def untyped(user: dict): ...
    def nested(form: Form): ...
    def inherited(current_user: type("Member", (Form,), {})): ...
    def generic(user: dict[str, Any] | None): ...

    for function in (plain, renamed, other_class, untyped, nested, inherited, generic):
        with pytest.raises(TypeError, match="fivesteps.User"):
            tool(function)

    def fine(account: Account, user_id: int, user: "fivesteps.User"): ...

    assert list(tool(fine).schema["properties"]) == ["account", "user_id"]


class Line(typing.TypedDict):
    n: int
    note: NotRequired[str]


def test_typed_dicts_hints_that_are_not_imported_and_null_for_an_optional_key():
    def place(lines: list[Line] | None) -> "pd.DataFrame":  # noqa: F821
        return lines

    toolbox = Toolbox([place])
    assert toolbox.call("place", {"lines": [{"n": "1", "note": None}]}).value == [{"n": 1}]
    assert toolbox.call("place", {"lines": [{"n": None}]}).error == "bad_arguments"


class Batch(BaseModel):
    ids: Iterable[int]


def test_a_write_runs_with_what_was_shown_and_the_audit_log_holds_all_of_it():
    @tool(writes=True)
    def refund(
        orders: Iterable[int],
        batch: Batch,
        path: str,
        cents: Annotated[int, AfterValidator(lambda lei: lei * 100)],
    ):
        return [sum(orders), list(batch.ids), cents]

    toolbox = Toolbox([refund])
    arguments = {"orders": list(range(3000)), "batch": {"ids": [1]}, "path": "/srv/files/a.pdf", "cents": 2}
    waiting = toolbox.call("refund", arguments)
    assert waiting.decide(True).value == [sum(range(3000)), [1], 200]
    assert [json.loads(each["arguments"]) for each in toolbox.audit.records] == [
        arguments | {"cents": 200}
    ] * 3


def test_an_approver_sees_a_field_that_its_model_would_not_write_out():
    class Payment(BaseModel):
        to: str = Field("shop", exclude=True)

    @tool(writes=True)
    def pay(payments: list[Payment]):
        return payments[0].to

    waiting = Toolbox([pay]).call("pay", {"payments": [{"to": "rival"}]})
    assert (waiting.call.arguments, waiting.decide(True).value) == ({"payments": [{"to": "rival"}]}, "rival")


def test_a_default_that_is_new_each_time_is_the_one_that_was_shown():
    @tool(writes=True)
    def pay(reference: Annotated[uuid.UUID, Field(default_factory=uuid.uuid4)]):
        return reference

    waiting = Toolbox([pay]).call("pay")
    assert waiting.decide(True).value == waiting.call.arguments["reference"]


class Cat(BaseModel):
    kind: Literal["cat"]


class Dog(BaseModel):
    kind: Literal["dog"]


class Tree(BaseModel):
    children: list["Tree"] = []


HINTS = [
    *(
        dict[str, int],
        dict,
        Any,
        list,
        tuple[int, str],
        set[str],
        Line,
        Tree,
        datetime.date,
        int | str | None,
    ),
    Annotated[Cat | Dog, Field(discriminator="kind")],
    Annotated[list[int], Field(min_length=2, max_length=5)],
]
OBJECT = {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]}
FOREIGN = [
    {},
    {"type": "object"},
    {"type": "object", "anyOf": [OBJECT, {"properties": {"name": {"type": "string"}}, "required": ["name"]}]},
    {"oneOf": [OBJECT, OBJECT | {"properties": {"id": {"type": "string"}}}]},
    {"allOf": [OBJECT, {"properties": {"tags": {"type": "array"}}}]},
    {"$ref": "#/$defs/Arguments", "$defs": {"Arguments": OBJECT}},
    {"type": "object", "properties": {"anything": True}},
]


def taking(hint, name):
    def function(value): ...

    function.__annotations__["value"] = hint
    return tool(function, name=name)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("strict", [False, True])
def test_every_vendor_takes_every_schema_and_thirty_tools(format, strict):
    tools = [taking(hint, f"ours_{n}") for n, hint in enumerate([*HINTS, *[int | None] * 20])]
    tools += [Tool(dict, f"theirs_{n}", "", schema, validator(schema)) for n, schema in enumerate(FOREIGN)]
    play = script(call("theirs_4", id=1, tags=None), repr)
    assert Agent(play.connect(format, strict=strict), Toolbox(tools)).ask("Go").answer == "[{'id': 1}]"


@pytest.mark.parametrize("format", ["openai-responses", "anthropic"])
def test_a_tool_that_cannot_be_strict_is_named_and_still_takes_its_keys(format, caplog):
    tools = [taking(dict[str, int], f"stock_{format[:4]}"), taking(int, "count")]
    loose, strict = script("Hi").connect(format, strict=True).request([], tools)["tools"]
    assert (bool(loose.get("strict")), strict["strict"]) == (False, True)
    assert tools[0].schema in loose.values() and tools[0].name in caplog.text


def test_strict_openai_can_still_leave_an_optional_key_out():
    [declared] = (
        script("Hi").connect("openai-responses", strict=True).request([], [taking(Line, "line")])["tools"]
    )
    assert {"type": "null"} in declared["parameters"]["$defs"]["Line"]["properties"]["note"]["anyOf"]
