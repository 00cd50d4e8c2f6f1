"""OpenTelemetry spans, by the GenAI conventions. Until the application sets up tracing, nothing happens.

Spans hold no question, answer, argument or result, and no exception's text, unless the conventions' own
variable asks for content.
"""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, Protocol

from fivesteps.conversation import Call, Json, Result, RunState, Turn, Usage

CONTENT_VARIABLE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"

Span = Any  # None while tracing is off

_PROVIDERS = {"gemini": "gcp.gemini"}  # where the conventions' name differs from ours


class Named(Protocol):
    """What a span says of a model."""

    @property
    def name(self) -> str: ...
    @property
    def vendor(self) -> str: ...


def run_span(run: RunState, model: Named) -> AbstractContextManager[Span]:
    if not _is_on():
        return nullcontext()
    attributes = _about(model) | {"gen_ai.conversation.id": run.conversation_id, "fivesteps.run.id": run.id}
    if _with_content():
        attributes["gen_ai.input.messages"] = _message("user", run.question)
    return _current_until_it_ends(_start("invoke_agent", "", "INTERNAL", attributes))


def note_run(span: Span, run: RunState) -> None:
    if span is None:
        return
    span.set_attribute("fivesteps.run.status", run.status)
    if run.error:
        _mark_failed(span, run.status)
    if run.answer and _with_content():
        span.set_attribute("gen_ai.output.messages", _message("assistant", run.answer, finish_reason="stop"))


def request_span(model: Named) -> AbstractContextManager[Span]:
    if not _is_on():
        return nullcontext()
    return _current_until_it_ends(_start("chat", model.name, "CLIENT", _about(model)))


def note_turn(span: Span, turn: Turn) -> None:
    if span is None:
        return
    span.set_attributes(_tokens(turn.usage))
    span.set_attribute("gen_ai.response.model", turn.model)
    span.set_attribute("gen_ai.response.finish_reasons", [turn.vendor_stop or turn.stop])


def start_call(call: Call, tool_name: str) -> Span:
    """`tool_name` is one of ours. A name that the model made up is content, so it stays out."""
    if not _is_on():
        return None
    attributes = {
        "gen_ai.tool.name": tool_name,
        "gen_ai.tool.type": "function",
        "gen_ai.tool.call.id": call.id,
    }
    return _start("execute_tool", tool_name, "INTERNAL", attributes)


def end_call(span: Span, result: Result, record: Json | None) -> None:
    """Content comes from the audit `record`, which hides credentials."""
    if span is None:
        return
    if result.error and result.error != "needs_approval":
        _mark_failed(span, result.error)
    span.set_attribute("fivesteps.tool.outcome", result.error or "ok")
    if record and _with_content():
        span.set_attribute("gen_ai.tool.call.arguments", record["arguments"])
        span.set_attribute("gen_ai.tool.call.result", result.content)
    span.end()


def inside(span: Span) -> AbstractContextManager[object]:
    """Spans that start in this block, such as a tool's queries, are children of `span`."""
    if span is None:
        return nullcontext()
    trace = sys.modules["opentelemetry.trace"]
    return trace.use_span(span, record_exception=False, set_status_on_exception=False)  # type: ignore[no-any-return]


def _is_on() -> bool:
    trace = sys.modules.get("opentelemetry.trace")  # an application that traces has imported it
    if trace is None:
        return False
    return not isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider | trace.NoOpTracerProvider)


def _with_content() -> bool:
    return os.environ.get(CONTENT_VARIABLE, "").lower() in ("true", "span_only", "span_and_event")


def _start(operation: str, subject: str, kind: str, attributes: Json) -> Span:
    trace = sys.modules["opentelemetry.trace"]
    return trace.get_tracer("fivesteps").start_span(
        f"{operation} {subject}".strip(),
        kind=trace.SpanKind[kind],
        attributes={"gen_ai.operation.name": operation, **attributes},
    )


@contextmanager
def _current_until_it_ends(span: Span) -> Iterator[Span]:
    try:
        with inside(span):
            yield span
    except BaseException as exception:
        _mark_failed(span, str(getattr(exception, "status", None) or type(exception).__name__))
        raise
    finally:
        span.end()


def _mark_failed(span: Span, kind: str) -> None:
    span.set_attribute("error.type", kind)
    span.set_status(sys.modules["opentelemetry.trace"].StatusCode.ERROR)


def _about(model: Named) -> Json:
    return {
        "gen_ai.provider.name": _PROVIDERS.get(model.vendor, model.vendor),
        "gen_ai.request.model": model.name,
    }


def _tokens(usage: Usage) -> Json:
    return {
        "gen_ai.usage.input_tokens": usage.input_tokens,
        "gen_ai.usage.output_tokens": usage.output_tokens,
        "gen_ai.usage.cache_read.input_tokens": usage.cached_tokens,
        "gen_ai.usage.cache_creation.input_tokens": usage.cache_write_tokens,
    }


def _message(role: str, text: str, **more: str) -> str:
    return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}], **more}])
