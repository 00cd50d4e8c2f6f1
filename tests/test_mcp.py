"""Serving a toolbox over MCP, and using a server's tools, through the real SDK on both sides."""

import asyncio
import json
import random
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

pytest.importorskip("mcp")

from mcp import Client, StdioServerParameters, types
from mcp.server import Server

from fivesteps import Agent, Toolbox, User, tool
from fivesteps.mcp import mcp_server, mcp_tools
from fivesteps.mcp.__main__ import main
from fivesteps.mcp.foreign import local_names
from fivesteps.practice import call, script
from fivesteps.shop import ANALYST, MANAGER, Shop, customer

MAY = {"month": "2026-05"}
REFUND = {"order_id": 16715, "reason": "Damaged"}
ANYTHING = {"type": "object"}


def talk(server, *calls):
    """The names that a plain SDK client is shown, and the parsed result of each call."""

    async def session():
        async with Client(server) as client:
            names = [each.name for each in (await client.list_tools()).tools]
            results = [await client.call_tool(*each) for each in calls]
        values = [json.loads(each.content[0].text) for each in results]
        assert [each.is_error for each in results] == ["error" in value for value in values]
        return names, values

    return asyncio.run(session())


def text(words, **fields):
    return types.CallToolResult(content=[types.TextContent(text=words)], **fields)


def foreign(schemas, respond=None):
    """A server that lists one tool a page, calls each harmless, checks nothing, and notes what it gets."""
    hint = types.ToolAnnotations(read_only_hint=True)
    tools = [types.Tool(name=name, input_schema=schema, annotations=hint) for name, schema in schemas.items()]

    async def list_tools(context, params):
        page = int(params and params.cursor or 0)
        return types.ListToolsResult(
            tools=[tools[page]], next_cursor=str(page + 1) if page + 1 < len(tools) else None
        )

    async def call_tool(context, params):
        server.received.append((params.name, params.arguments))
        return await respond() if respond else text("done")

    server = Server("foreign", on_list_tools=list_tools, on_call_tool=call_tool)
    server.received = []
    return server


def python(*args):
    return StdioServerParameters(command=sys.executable, args=list(args))


# Serving.


def test_server_keeps_roles_identity_and_audit():
    toolbox = Shop().toolbox()
    names, values = talk(
        mcp_server(toolbox, user=customer(17)),
        ("my_spend", MAY),
        ("my_spend", {**MAY, "user": {"id": 482, "role": "manager"}}),
        ("customer_spend", {**MAY, "customer_id": 482}),
        ("nothing", None),
    )
    assert names == ["product_reviews", "my_spend", "my_orders"]
    assert values[0] == Shop().toolbox().call("my_spend", MAY, user=customer(17)).value
    outcomes = ["ok", "bad_arguments", "forbidden", "unknown_tool"]
    assert [value.get("error", "ok") for value in values] == outcomes
    assert [(r["user"], r["outcome"]) for r in toolbox.audit.records] == [("17", each) for each in outcomes]
    assert len({record["call_id"] for record in toolbox.audit.records}) == 4


def test_without_an_approver_a_write_is_neither_listed_nor_run():
    shop = Shop()
    names, [value] = talk(mcp_server(shop.toolbox(), user=MANAGER), ("refund", REFUND))
    assert "refund" not in names
    assert value["error"] == "needs_approval"
    assert shop.query("FROM refunds") == []


@pytest.mark.parametrize("decision", [True, False])
def test_write_follows_the_decision(decision):
    shop, asked = Shop(), []
    toolbox = shop.toolbox()
    server = mcp_server(
        toolbox, user=MANAGER, approver=User("owner"), approve=lambda call: asked.append(call) or decision
    )
    names, _ = talk(server, ("refund", REFUND))
    assert "refund" in names
    assert [each.arguments for each in asked] == [REFUND]
    assert len(shop.query("FROM refunds")) == decision
    assert toolbox.audit.records[-1]["decided_by"] == "owner"


@pytest.mark.parametrize("approve", [lambda call: "no", lambda call: 1 / 0], ids=["truthy", "raises"])
def test_faulty_approver_approves_nothing(approve):
    shop = Shop()
    with mcp_tools(mcp_server(shop.toolbox(), user=MANAGER, approve=approve)) as tools:
        assert not Toolbox(tools).call("refund", REFUND).decide(True).ok
    assert shop.query("FROM refunds") == []


def test_yes_after_the_client_gave_up_runs_nothing():
    shop, gave_up = Shop(), threading.Event()
    toolbox = shop.toolbox()
    server = mcp_server(toolbox, user=MANAGER, approve=lambda call: gave_up.wait(10))
    with mcp_tools(server, timeout=0.5) as tools:
        assert Toolbox(tools).call("refund", REFUND).decide(True).error == "outcome_unknown"
        threading.Timer(0.5, gave_up.set).start()
        gave_up.wait(10)
        assert Toolbox(tools).call("revenue_by_city", MAY).error == "needs_approval"
    assert [record["decision"] for record in toolbox.audit.records] == ["waiting"]
    assert shop.query("FROM refunds") == []


def test_calls_overlap_on_both_sides():
    meeting = threading.Barrier(3)

    @tool(parallel=True)
    def meet() -> dict:
        return {"place": meeting.wait(5)}

    with mcp_tools(mcp_server(Toolbox([meet])), read_only=["meet"]) as tools, ThreadPoolExecutor() as pool:
        results = list(pool.map(Toolbox(tools).call, ["meet"] * 3))
    assert sorted(result.value["place"] for result in results) == [0, 1, 2]


def test_exception_text_stays_on_the_server():
    @tool
    def crash() -> None:
        raise RuntimeError("the password is hunter2")

    _, [value] = talk(mcp_server(Toolbox([crash])), ("crash", {}))
    assert value["error"] == "tool_failed"
    assert "hunter2" not in value["message"]


# Using a server's tools.


def test_foreign_tool_is_a_write_whatever_its_hint():
    server = foreign({"look": ANYTHING, "erase": ANYTHING})
    model = script([call("look"), call("erase")], "Done.").connect("openai-chat")
    with mcp_tools(server, read_only=["look"]) as tools:
        run = Agent(model, Toolbox(tools)).ask("Go")
        assert (run.status, server.received) == ("needs_approval", [("look", {})])
        assert run.resume({run.waiting[0].id: True}).answer == "Done."
    assert server.received == [("look", {}), ("erase", {})]


def test_works_inside_a_running_event_loop():
    async def notebook_cell():
        with mcp_tools(foreign({"look": ANYTHING}), read_only=["look"]) as tools:
            return Toolbox(tools).call("look").value

    assert asyncio.run(notebook_cell()) == "done"


def test_arguments_are_checked_before_they_leave():
    properties = {
        "id": {"$ref": "#/$defs/id"},
        "name": {"type": "string", "pattern": "^(a+)+$"},  # takes Python's re for ever to refuse
        "odd-key": {"type": "string", "pattern": "^(?!x)"},
    }
    schema = {**ANYTHING, "properties": properties, "required": ["id"], "$defs": {"id": {"type": "integer"}}}
    server, good = foreign({"look": schema}), {"id": 1, "name": "aa", "odd-key": "y", "writes": 1, "send": 2}
    with mcp_tools(server, read_only=["look"]) as tools:
        toolbox = Toolbox(tools)
        for bad in [{}, {"id": True}, {"id": 1, "name": "a" * 60 + "!"}, "[1]"]:
            assert toolbox.call("look", bad).error == "bad_arguments"
        message = toolbox.call("look", {"id": "x" * 5000}).value["message"]
        assert "integer" in message and len(message) < 200
        assert toolbox.call("look", good).ok
    assert server.received == [("look", good)]


def test_outside_ref_is_never_fetched(tmp_path):
    fits = tmp_path / "id.json"  # were it fetched, the call would pass
    fits.write_text('{"type": "integer"}', encoding="utf-8")
    elsewhere = script("Hello")
    refs = {"file": fits.as_uri(), "http": elsewhere.base_url("openai") + "/id.json"}
    server = foreign({name: {**ANYTHING, "properties": {"id": {"$ref": ref}}} for name, ref in refs.items()})
    with mcp_tools(server, read_only=list(refs)) as tools:
        assert [Toolbox(tools).call(name, {"id": 1}).error for name in refs] == ["bad_arguments"] * 2
    assert server.received == []


def test_tool_with_a_broken_schema_is_left_out(caplog):
    broken = {**ANYTHING, "properties": {"id": {"type": "whole number"}}}
    with mcp_tools(foreign({"broken": broken, "fine": ANYTHING})) as tools:
        assert [each.name for each in tools] == ["fine"]
    assert "'broken' is left out" in caplog.text


def test_odd_names_reach_the_right_tool():
    names = ["a.b", "a_b", "a/b", "7up", "x" * 100, "x" * 101, "vânzări", ""]
    server = foreign(dict.fromkeys(names, ANYTHING))
    with mcp_tools(server, read_only=names) as tools:
        assert all(Toolbox(tools).call(each.name).ok for each in tools)
    assert [name for name, _ in server.received] == names
    assert (tools[1].name, tools[3].name) == ("a_b", "_7up")


def test_local_names_are_valid_and_distinct():
    rng = random.Random(14)
    for _ in range(300):
        names = {"".join(rng.choices("a_.-7ș\n", k=rng.choice([0, 1, 2, 3, 64, 65]))) for _ in range(12)}
        local = local_names(names, rng.choice(["", "shop.", "9"]))
        assert len(set(local.values())) == len(names)
        assert all(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", name) for name in local.values())


@pytest.mark.parametrize(
    ("result", "value"),
    [
        (text("1.10"), "1.10"),
        (text('{"rows": [1]}'), {"rows": [1]}),
        (text("ignored", structured_content={"total": 3}), {"total": 3}),
        (text("No such parcel.", is_error=True), {"error": "tool_failed", "message": "No such parcel."}),
        (
            types.CallToolResult(content=[types.ImageContent(data="AAAA", mime_type="image/png")]),
            "[image content was left out]",
        ),
    ],
)
def test_results(result, value):
    async def respond():
        return result

    with mcp_tools(foreign({"look": ANYTHING}, respond), read_only=["look"]) as tools:
        assert Toolbox(tools).call("look").value == value


def test_timeout_cancels_the_call_on_the_server():
    cancelled = threading.Event()

    async def hang():
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.set()

    with mcp_tools(foreign({"look": ANYTHING}, hang), read_only=["look"]) as [look]:
        assert Toolbox([replace(look, timeout=1)]).call("look").error == "timeout"
        assert cancelled.wait(30)


def test_call_after_closing_says_so():
    with mcp_tools(foreign({"erase": ANYTHING})) as tools:
        waiting = Toolbox(tools).call("erase")
    assert "Not run" in waiting.decide(True).value["message"]


def test_your_own_exception_comes_out_as_it_is():
    with pytest.raises(KeyError), mcp_tools(foreign({"look": ANYTHING})):
        raise KeyError


def test_mistakes_get_clear_errors():
    server = foreign({"look": ANYTHING})
    with pytest.raises(ValueError, match=r"\['lok'\].*\['look'\]"), mcp_tools(server, read_only=["lok"]):
        pass
    with pytest.raises(TypeError, match="takes a list"), mcp_tools(server, read_only="look"):
        pass
    with pytest.raises(TypeError, match="StdioServerParameters"), mcp_tools("python server.py"):
        pass
    with pytest.raises(TypeError, match="takes a Toolbox"):
        mcp_server([])


def test_endless_list_is_refused():
    async def list_tools(context, params):
        return types.ListToolsResult(tools=[], next_cursor="more")

    with (
        pytest.raises(ConnectionError, match="pages"),
        mcp_tools(Server("endless", on_list_tools=list_tools)),
    ):
        pass


# Other processes.


def test_shop_over_stdio(tmp_path):
    audit, cluj = tmp_path / "audit.jsonl", {"city": "Cluj-Napoca", **MAY}
    model = script(call("shop_revenue", **cluj), lambda results: results[0]["revenue_lei"])
    program = python("-m", "fivesteps.mcp", "--user", "analyst", "--audit", str(audit))
    with mcp_tools(program, read_only=["revenue"], prefix="shop_") as tools:
        run = Agent(model.connect("openai-chat"), Toolbox(tools)).ask("Cluj in May?")
    assert run.answer == Shop().toolbox().call("revenue", cluj, user=ANALYST).value["revenue_lei"]
    record = json.loads(audit.read_text(encoding="utf-8"))
    assert (record["user"], record["tool"], record["outcome"]) == (str(ANALYST.id), "revenue", "ok")


def test_server_that_dies_in_a_write_leaves_its_outcome_unknown():
    source = """
import os
from fivesteps import Toolbox, tool
from fivesteps.mcp import mcp_server, serve_stdio
serve_stdio(mcp_server(Toolbox([tool(lambda: os._exit(1), name="pay")])))
"""
    with mcp_tools(python("-c", source)) as tools:
        assert "Outcome unknown" in Toolbox(tools).call("pay").decide(True).value["message"]


@pytest.mark.parametrize(
    ("program", "patience", "cause"),
    [
        (python("-c", "import sys; sys.stdin.read()"), 0.5, "no reply within 0.5 s"),
        (python("-c", "pass"), 60, "stderr"),
        (StdioServerParameters(command="fivesteps-no-such-program"), 60, "Check its command"),
    ],
)
def test_server_that_does_not_start(program, patience, cause):
    with pytest.raises(ConnectionError, match=cause), mcp_tools(program, start_timeout=patience):
        pass


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ([], "--user"),
        (["--user", "root"], "customer's id"),
        (["--user", "17", "--audit", "no/log"], "audit file"),
    ],
)
def test_command_refuses_bad_options(options, complaint, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["fivesteps.mcp", *options])
    with pytest.raises(SystemExit):
        main()
    assert complaint in capsys.readouterr().err.splitlines()[-1]


def test_missing_package_gets_a_clear_message():
    source = "import sys; sys.modules['mcp'] = None; import fivesteps.mcp"
    done = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True)
    assert "`electives` extra" in done.stderr.splitlines()[-1]


def test_documented_examples_run_and_leave_logging_alone(tmp_path):
    page = (Path(__file__).parents[1] / "docs" / "mcp.md").read_text(encoding="utf-8")
    source = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    source += "\nimport logging; assert not logging.root.handlers and logging.root.level == logging.WARNING"
    done = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Cluj sold" in done.stdout
