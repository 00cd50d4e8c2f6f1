"""What a learner sees in a notebook when a request was not recorded, or the model's server fails."""

import pytest

from lesson_kernel import after_run_all

SET_UP = """
import asyncio, anthropic, openai
from google import genai
from fivesteps import connect

said = [{"role": "user", "content": "Something new?"}]
chat = {"model": "m", "messages": said}
message = chat | {"max_tokens": 9}
content = {"model": "m", "contents": "Something new?"}
asked = {"model": "m", "input": "Something new?"}
gemini = genai.Client()
"""
REQUESTS = [
    "openai.OpenAI().responses.create(**asked)",
    "openai.OpenAI().chat.completions.create(**chat, stream=True)",
    "await openai.AsyncOpenAI().responses.create(**asked, stream=True)",
    "anthropic.Anthropic().messages.create(**message)",
    "with anthropic.Anthropic().messages.stream(**message): pass",
    "await anthropic.AsyncAnthropic().messages.create(**message)",
    "gemini.models.generate_content(**content)",
    "list(gemini.models.generate_content_stream(**content))",
    "await gemini.aio.models.generate_content(**content)",
    "[each async for each in await gemini.aio.models.generate_content_stream(**content)]",
    "gemini.interactions.create(**asked)",
    "list(gemini.interactions.create(**asked, stream=True))",
    "await gemini.aio.interactions.create(**asked)",
    "agent.ask('Something new?')",
    "Agent(connect('gemini'), stream=True).ask('Something new?')",
    "async with asyncio.TaskGroup() as group: group.create_task(asyncio.to_thread(agent.ask, 'New?'))",
]


@pytest.fixture(scope="module")
def kernel():
    with after_run_all("00_start_here") as kernel:
        assert "error" not in kernel.run(SET_UP)
        yield kernel


@pytest.mark.parametrize("source", REQUESTS)
def test_an_unrecorded_request_shows_our_message_and_no_frames(kernel, source):
    shown = kernel.run(source)["traceback"]
    assert shown.startswith("This request was not recorded for 00_start_here.")
    assert "undo your edit" in shown.splitlines()[1]
    assert len(shown.splitlines()) < 25
    assert "\\n" not in shown


def test_other_exceptions_keep_their_traceback(kernel):
    assert "Traceback" in kernel.run("1 / 0")["traceback"]
    assert "SyntaxError" in kernel.run("1 +")["traceback"]


def test_lesson_00_gives_the_reason_when_the_server_fails(kernel):
    down = "script(fail(503)).connect('openai-responses', retries=0)"
    with kernel.names_restored():
        kernel.run(f"from fivesteps.practice import fail, script\nrun = Agent({down}).ask('Hello?')")
        outputs = [kernel.run(kernel.cells[number].source) for number in kernel.code[2:]]
    errors = [output["traceback"] for output in outputs if "traceback" in output]
    assert errors[0].startswith("The model gave no reply.") and "503" in errors[0]
    assert not any("IndexError" in error for error in errors)
