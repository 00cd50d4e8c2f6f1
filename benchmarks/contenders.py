"""Each contender's loop, with its defaults. Only step limits are raised, and telemetry is off.

A contender takes a format, an address, functions and `stream`. It returns a function that asks one
question and gives the answer, or None if it does not support the format.
"""

import asyncio
import json
import os
import warnings
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from fivesteps import Agent, Toolbox, connect, tool

os.environ.update(
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",
    PYDANTIC_AI_NO_VERSION_CHECK="1",
    PYDANTIC_AI_NO_BANNER="1",
    OPENAI_AGENTS_DISABLE_TRACING="1",
    LANGSMITH_TRACING="false",
)
warnings.simplefilter("ignore")  # some peers warn about our mock's address and model

Ask = Callable[[], str | None]
Functions = list[Callable[..., Any]]

QUESTION = "How much did we sell?"
KEY, MODEL, STEPS = "not-a-real-key", "scripted", 1000
LOOP = asyncio.new_event_loop()


@dataclass
class Async:
    """A contender that is async by nature. Calling it asks one question, and `ask` serves a crowd."""

    ask: Callable[[], Awaitable[str | None]]

    def __call__(self) -> str | None:
        return LOOP.run_until_complete(self.ask())


def fivesteps(format: str, url: str, functions: Functions, stream: bool) -> Ask:
    model = connect(format, model=MODEL, base_url=url, api_key=KEY)
    agent = Agent(model, Toolbox(functions), max_steps=STEPS, stream=stream)
    return lambda: agent.ask(QUESTION).answer


def bare_sdk(format: str, url: str, functions: Functions, stream: bool) -> Ask | None:
    """The loop that tutorials print: the SDK's typed calls, and no guard at all."""
    import anthropic
    import openai

    by_name, tools = {each.__name__: each for each in functions}, [tool(each) for each in functions]
    specs: Any = [{"name": t.name, "description": t.description, "parameters": t.schema} for t in tools]

    def run(name: str, arguments: Any) -> str:
        return json.dumps(by_name[name](**arguments))

    def responses(client: Any = openai.OpenAI(base_url=url, api_key=KEY)) -> str:  # noqa: B008
        items: list[Any] = [{"role": "user", "content": QUESTION}]
        offered = [{"type": "function", **spec} for spec in specs]
        while True:
            reply = client.responses.create(model=MODEL, input=items, tools=offered, store=False)
            if not (calls := [item for item in reply.output if item.type == "function_call"]):
                return str(reply.output_text)
            items += reply.output
            for call in calls:
                output = run(call.name, json.loads(call.arguments))
                items.append({"type": "function_call_output", "call_id": call.call_id, "output": output})

    def messages(client: Any = anthropic.Anthropic(base_url=url, api_key=KEY)) -> str:  # noqa: B008
        history: list[Any] = [{"role": "user", "content": QUESTION}]
        offered = [{"name": t.name, "description": t.description, "input_schema": t.schema} for t in tools]
        while True:
            reply = client.messages.create(model=MODEL, max_tokens=1024, messages=history, tools=offered)
            if not (calls := [block for block in reply.content if block.type == "tool_use"]):
                return str(reply.content[-1].text)
            results = [
                {"type": "tool_result", "tool_use_id": c.id, "content": run(c.name, c.input)} for c in calls
            ]
            history += [reply.to_param(), {"role": "user", "content": results}]

    if stream:
        return None
    if format == "openai-chat":
        create = openai.OpenAI(base_url=url, api_key=KEY).chat.completions.create
        return _chat_loop(lambda **request: create(model=MODEL, **request), functions)
    return {"openai-responses": responses, "anthropic": messages}.get(format)  # type: ignore[return-value]


def litellm(format: str, url: str, functions: Functions, stream: bool) -> Ask | None:
    """LiteLLM runs no tools, so this is the bare loop on its `completion`."""
    import litellm

    if not (vendor := {"openai-chat": "openai", "anthropic": "anthropic", "gemini": "gemini"}.get(format)):
        return None
    litellm.suppress_debug_info = True
    settings = {
        "model": f"{vendor}/{MODEL}",
        "api_base": url + "/v1beta" * (format == "gemini"),
        "api_key": KEY,
    }

    def complete(**request: Any) -> Any:
        reply = litellm.completion(**settings, **request, stream=stream)
        return litellm.stream_chunk_builder(list(reply)) if stream else reply

    return _chat_loop(complete, functions)


def _chat_loop(complete: Callable[..., Any], functions: Functions) -> Ask:
    tools = {each.__name__: tool(each) for each in functions}
    offered = [
        {
            "type": "function",
            "function": {"name": t.name, "description": t.description, "parameters": t.schema},
        }
        for t in tools.values()
    ]

    def ask() -> str:
        history: list[Any] = [{"role": "user", "content": QUESTION}]
        while (message := complete(messages=history, tools=offered).choices[0].message).tool_calls:
            history.append(message)
            for call in message.tool_calls:
                result = tools[call.function.name].function(**json.loads(call.function.arguments))
                history.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})
        return str(message.content)

    return ask


def chatlas(format: str, url: str, functions: Functions, stream: bool) -> Ask | None:
    chat = chatlas_chat(format, url, functions)
    if chat is None:
        return None

    def ask() -> str:
        chat.set_turns([])
        chat.chat(QUESTION, echo="none", stream=stream)
        return str(chat.get_last_turn().text)

    return ask


def chatlas_chat(format: str, url: str, functions: Functions) -> Any:
    import chatlas

    makers: dict[str, Callable[..., Any]] = {
        "openai-responses": lambda **options: chatlas.ChatOpenAI(base_url=url, **options),
        "openai-chat": lambda **options: chatlas.ChatOpenAICompletions(base_url=url, **options),
        "anthropic": lambda **options: chatlas.ChatAnthropic(kwargs={"base_url": url}, **options),
        "gemini": lambda **options: chatlas.ChatGoogle(kwargs={"http_options": {"base_url": url}}, **options),
    }
    if format not in makers:
        return None
    chat = makers[format](model=MODEL, api_key=KEY)
    for function in functions:
        chat.register_tool(function)
    return chat


def pydantic_ai(format: str, url: str, functions: Functions, stream: bool) -> Ask | None:
    import pydantic_ai
    from pydantic_ai.models import anthropic, google, openai
    from pydantic_ai.providers.anthropic import AnthropicProvider
    from pydantic_ai.providers.google import GoogleProvider
    from pydantic_ai.providers.openai import OpenAIProvider

    kinds = {
        "openai-responses": (openai.OpenAIResponsesModel, OpenAIProvider),
        "openai-chat": (openai.OpenAIChatModel, OpenAIProvider),
        "anthropic": (anthropic.AnthropicModel, AnthropicProvider),
        "gemini": (google.GoogleModel, GoogleProvider),
    }
    if format not in kinds:
        return None
    model, provider = kinds[format]
    agent = pydantic_ai.Agent(model(MODEL, provider=provider(base_url=url, api_key=KEY)), tools=functions)
    limits = pydantic_ai.UsageLimits(request_limit=STEPS)

    async def read(context: Any, events: Any) -> None:
        async for _ in events:
            pass

    options = {"usage_limits": limits, "event_stream_handler": read if stream else None}

    async def ask() -> str:
        return str((await agent.run(QUESTION, **options)).output)

    return Async(ask)


def openai_agents(format: str, url: str, functions: Functions, stream: bool) -> Ask | None:
    import agents
    import openai

    kinds = {
        "openai-responses": agents.OpenAIResponsesModel,
        "openai-chat": agents.OpenAIChatCompletionsModel,
    }
    if format not in kinds:
        return None
    model = kinds[format](MODEL, openai.AsyncOpenAI(base_url=url, api_key=KEY))
    agent = agents.Agent("shop", model=model, tools=[agents.function_tool(each) for each in functions])

    async def ask() -> str:
        if not stream:
            return str((await agents.Runner.run(agent, QUESTION, max_turns=STEPS)).final_output)
        run = agents.Runner.run_streamed(agent, QUESTION, max_turns=STEPS)
        async for _ in run.stream_events():
            pass
        return str(run.final_output)

    return Async(ask)


def langchain(format: str, url: str, functions: Functions, stream: bool) -> Ask | None:
    agent = langchain_agent(format, url, functions, stream)
    question = {"messages": [{"role": "user", "content": QUESTION}]}
    return agent and (lambda: agent.invoke(question, {"recursion_limit": STEPS})["messages"][-1].text)


def langchain_agent(format: str, url: str, functions: Functions, stream: bool) -> Any:
    from langchain.agents import create_agent
    from langchain_anthropic import ChatAnthropic
    from langchain_google_genai import ChatGoogleGenerativeAI
    from langchain_openai import ChatOpenAI

    makers: dict[str, Callable[..., Any]] = {
        "openai-responses": lambda **options: ChatOpenAI(use_responses_api=True, **options),
        "openai-chat": ChatOpenAI,
        "anthropic": ChatAnthropic,
        "gemini": ChatGoogleGenerativeAI,
    }
    if format not in makers:
        return None
    return create_agent(makers[format](model=MODEL, base_url=url, api_key=KEY, streaming=stream), functions)


PEERS = {
    "chatlas": chatlas,
    "pydantic-ai": pydantic_ai,
    "openai-agents": openai_agents,
    "LangChain": langchain,
    "LiteLLM": litellm,
}
