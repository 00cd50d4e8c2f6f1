"""OpenTelemetry spans: their shape, and that they hold no content unless asked to."""

import asyncio
import json

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from fivesteps import FORMATS, Agent, ModelError, Toolbox, tracing
from fivesteps.practice import call, fail, script


@pytest.fixture
def spans(monkeypatch):
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(trace, "_TRACER_PROVIDER", provider)  # set_tracer_provider can't be undone
    return exporter.get_finished_spans


def look(word: str) -> str:
    with trace.get_tracer("app").start_as_current_span("query"):
        return "private result"


def crash():
    raise RuntimeError("private exception")


def agent_on(format):
    calls = [call("look", word="private argument"), call("crash"), call("private_name")]
    return Agent(
        script(calls, "private answer").connect(format), Toolbox([look, crash]), instructions="private"
    )


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("is_async", [False, True])
def test_a_run_is_one_tree_with_no_content(spans, format, is_async):
    agent = agent_on(format)
    run = asyncio.run(agent.ask_async("private question")) if is_async else agent.ask("private question")
    names = {span.context.span_id: span.name for span in spans()}
    assert sorted((span.name, span.parent and names[span.parent.span_id]) for span in spans()) == [
        *[("chat scripted", "invoke_agent")] * 2,
        *((f"execute_tool {name}", "invoke_agent") for name in ("crash", "look", "unknown")),
        ("invoke_agent", None),
        ("query", "execute_tool look"),
    ]
    assert (
        sum(span.attributes.get("gen_ai.usage.input_tokens", 0) for span in spans()) == run.usage.input_tokens
    )
    assert {span.attributes.get("error.type") for span in spans()} == {None, "tool_failed", "unknown_tool"}
    assert not any("private" in span.to_json() for span in spans())


def test_content_is_there_when_asked_for(spans, monkeypatch):
    monkeypatch.setenv(tracing.CONTENT_VARIABLE, "true")
    agent_on("anthropic").ask("private question")
    everything = json.dumps([dict(span.attributes) for span in spans()])
    assert all(f"private {each}" in everything for each in ("question", "argument", "result", "answer"))


def test_a_failed_request_marks_its_spans(spans):
    with pytest.raises(ModelError):
        Agent(script(fail(401)).connect("anthropic")).ask("Hi")
    assert [span.attributes["error.type"] for span in spans()] == ["401", "401"]


def test_no_span_is_made_until_tracing_is_set_up(monkeypatch):
    monkeypatch.setattr(trace, "get_tracer", lambda *_, **__: pytest.fail("a tracer was asked for"))
    assert Agent(script(call("crash"), "Hi").connect("gemini"), Toolbox([crash])).ask("Hi").answer == "Hi"
