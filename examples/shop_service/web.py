"""The HTTP API. Who is asking comes from the token, and never from the body."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from typing import Annotated, Any

from fastapi import BackgroundTasks, Depends, FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import BaseModel, Field, StrictBool

from fivesteps import Event, Run, User
from shop_service.assistant import Assistant, Refused, outcome, undecided

Events = AsyncGenerator[Event, None]
Name = Annotated[str, Field(min_length=1, max_length=200)]


class Question(BaseModel, extra="forbid"):
    text: Annotated[str, Field(min_length=1)]
    conversation: Name | None = None  # any name; questions under the same one follow each other


class Decision(BaseModel):
    asker: Name
    run_id: Name
    call_id: Name
    approve: StrictBool


def web_app(assistant: Assistant) -> FastAPI:
    app = FastAPI(
        openapi_url=None,
        max_body_size=32_000,
        exception_handlers={Refused: _refusal, RequestValidationError: _bad_body},
    )

    def signed_in(bearer: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]) -> User:
        """Looked up on every request, so a change of role counts at once. Put your own sign-in here."""
        user = assistant.books.by_token(bearer.credentials)
        if user is None:
            raise HTTPException(401, "That token signs nobody in.", {"WWW-Authenticate": "Bearer"})
        return user

    SignedIn = Annotated[User, Depends(signed_in)]

    # A stream's status goes out first, so whatever may refuse the request runs before it, as a dependency.

    async def asked(question: Question, user: SignedIn) -> Events:
        conversation = question.conversation and f"web {question.conversation}"
        return await assistant.ask(user, question.text, conversation)

    async def resumed(run_id: str, user: SignedIn) -> Events:
        return await assistant.resume(user, run_id)

    @app.post("/questions", response_class=EventSourceResponse)
    async def ask(events: Annotated[Events, Depends(asked)]) -> AsyncIterator[ServerSentEvent]:
        async with aclosing(streamed(assistant, events)) as stream:
            async for each in stream:
                yield each

    @app.post("/runs/{run_id}/resume", response_class=EventSourceResponse)
    async def resume(events: Annotated[Events, Depends(resumed)]) -> AsyncIterator[ServerSentEvent]:
        async with aclosing(streamed(assistant, events)) as stream:
            async for each in stream:
                yield each

    @app.get("/runs")
    def runs(user: SignedIn) -> list[str]:
        return assistant.store.ids(user=user)

    @app.get("/runs/{run_id}")
    async def run(run_id: str, user: SignedIn) -> dict[str, Any]:
        return _summary(await assistant.load(user, run_id))

    @app.get("/approvals")
    async def approvals(user: SignedIn) -> list[dict[str, Any]]:
        return await assistant.approvals(user)

    @app.post("/approvals")
    async def decide(decision: Decision, user: SignedIn, afterwards: BackgroundTasks) -> dict[str, Any]:
        """Not a stream, so a manager who closes the tab can't cut a write short."""
        decided = await assistant.decide(user, **decision.model_dump())
        afterwards.add_task(decided.finish)
        return outcome(decided.run, decision.call_id)

    @app.get("/costs")
    def costs(user: SignedIn) -> list[dict[str, Any]]:
        return [row for row in assistant.books.costs() if user.role == "manager" or row["name"] == user.id]

    return app


async def streamed(assistant: Assistant, events: Events) -> AsyncGenerator[ServerSentEvent, None]:
    try:
        async with aclosing(events):  # when the client leaves, this cancels the run
            async for event in events:
                if data := _public(event):
                    yield ServerSentEvent(event=event.kind, data=data)
    except Exception as error:
        yield ServerSentEvent(event="error", data={"detail": assistant.explain(error)})


def _public(event: Event) -> dict[str, Any] | None:
    """Name what a client gets. An event holds the whole run, with its history and the vendor's errors."""
    if event.kind == "text":
        return {"text": event.text}
    if event.kind == "call" and event.call:
        return {"tool": event.call.name, "arguments": event.call.arguments}
    if event.kind == "result" and event.result:
        return {"tool": event.result.call.name, "outcome": event.result.error or "ok"}
    if event.kind == "end":
        return _summary(event.run)
    return None


def _summary(run: Run) -> dict[str, Any]:
    waiting = [{"tool": call.name, "arguments": call.arguments} for call in undecided(run)]
    decided = [outcome(run, call_id) for call_id in run.decisions]
    return {
        "run_id": run.id,
        "status": run.status,
        "answer": run.answer,
        "waiting": waiting,
        "decided": decided,
    }


async def _refusal(request: Request, error: Refused) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, error.status)


async def _bad_body(request: Request, error: RequestValidationError) -> JSONResponse:
    """FastAPI's own answer repeats the input, which may be something that JSON can't hold."""
    problems = [f"{ascii(each['loc'][-1])}: {each['msg']}" for each in error.errors()[:5]]
    return JSONResponse({"detail": "; ".join(problems)}, 422)
