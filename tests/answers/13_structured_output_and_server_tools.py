# %% ReviewTags right: Literal and a union
class ReviewTags(BaseModel):
    mood: Literal["good", "mixed", "bad"]
    days_to_deliver: int | None


# %% ReviewTags right: an Enum and Optional
from enum import Enum
from typing import Optional


class Mood(Enum):
    GOOD = "good"
    MIXED = "mixed"
    BAD = "bad"


class ReviewTags(BaseModel):
    mood: Mood
    days_to_deliver: Optional[int]  # noqa: UP045


# %% ReviewTags right: described fields, a lower bound and no extras
from pydantic import Field


class ReviewTags(BaseModel, extra="forbid", strict=True):
    days_to_deliver: int | None = Field(..., ge=0, description="Null if the review does not say.")
    mood: Literal["bad", "mixed", "good"] = Field(description="How the customer feels.")


# %% ReviewTags wrong: None as a default
class ReviewTags(BaseModel):
    mood: Literal["good", "mixed", "bad"]
    days_to_deliver: int | None = None


# %% ReviewTags wrong: a default mood
class ReviewTags(BaseModel):
    mood: Literal["good", "mixed", "bad"] = "mixed"
    days_to_deliver: int | None


# %% ReviewTags wrong: any text is a mood
class ReviewTags(BaseModel):
    mood: str
    days_to_deliver: int | None


# %% ReviewTags wrong: a fourth mood
class ReviewTags(BaseModel):
    mood: Literal["good", "mixed", "bad", "other"]
    days_to_deliver: int | None


# %% ReviewTags wrong: fractions of a day
class ReviewTags(BaseModel):
    mood: Literal["good", "mixed", "bad"]
    days_to_deliver: float | None


# %% ReviewTags wrong: the mood may be None too
class ReviewTags(BaseModel):
    mood: Literal["good", "mixed", "bad"] | None
    days_to_deliver: int | None


# %% ReviewTags wrong: the moods are in a validator, so the server cannot enforce them
from pydantic import field_validator


class ReviewTags(BaseModel):
    mood: str
    days_to_deliver: int | None

    @field_validator("mood")
    @classmethod
    def known(cls, mood):
        assert mood in ("good", "mixed", "bad")
        return mood


# %% patient_loop right: settings that grow
def patient_loop(send, run_tool, question):
    messages, settings = [{"role": "user", "content": question}], {}
    for _ in range(8):
        reply = send(messages=messages, **settings)
        if reply.container:
            settings["container"] = reply.container.id
        messages = [*messages, reply.to_param()]
        if reply.stop_reason == "pause_turn":
            continue
        if reply.stop_reason != "tool_use":
            return "".join(block.text for block in reply.content if block.type == "text")
        calls = [block for block in reply.content if block.type == "tool_use"]
        results = [
            {"type": "tool_result", "tool_use_id": c.id, "content": run_tool(c.name, c.input)} for c in calls
        ]
        messages = [*messages, {"role": "user", "content": results}]
    raise RuntimeError("No answer after 8 turns.")


# %% patient_loop right: container=None until there is one, and one list that grows
def patient_loop(send, run_tool, question):
    messages, container = [{"role": "user", "content": question}], None
    for _ in range(8):
        reply = send(messages=messages, container=container)
        container = reply.container.id if reply.container is not None else container
        if reply.stop_reason not in ("tool_use", "pause_turn"):
            return "".join(block.text for block in reply.content if block.type == "text")
        messages.append({"role": "assistant", "content": reply.content})
        results = []
        for block in reply.content:
            if block.type == "tool_use":
                content = run_tool(block.name, block.input)
                results.append({"type": "tool_result", "tool_use_id": block.id, "content": content})
        if results:
            messages.append({"role": "user", "content": results})
    raise RuntimeError("No answer after 8 turns.")


# %% patient_loop right: the SDK's types and omit, and results as text blocks
from anthropic.types import TextBlock, ToolUseBlock


def patient_loop(send, run_tool, question):
    messages, container = [{"role": "user", "content": question}], anthropic.omit
    for _ in range(8):
        reply = send(messages=messages, container=container)
        container = getattr(reply.container, "id", container)
        messages += [reply.to_param()]
        match reply.stop_reason:
            case "pause_turn":
                pass
            case "tool_use":
                results = []
                for block in reply.content:
                    if isinstance(block, ToolUseBlock):
                        text = [{"type": "text", "text": run_tool(block.name, block.input)}]
                        results.append({"type": "tool_result", "tool_use_id": block.id, "content": text})
                messages += [{"role": "user", "content": results}]
            case _:
                return "\n".join(block.text for block in reply.content if isinstance(block, TextBlock))
    raise RuntimeError("No answer after 8 turns.")


# %% patient_loop wrong: forgets the container when a reply leaves it out
def patient_loop(send, run_tool, question):
    messages, settings = [{"role": "user", "content": question}], {}
    for _ in range(8):
        reply = send(messages=messages, **settings)
        settings = {"container": reply.container.id} if reply.container else {}
        if reply.stop_reason == "pause_turn":
            messages = [*messages, reply.to_param()]
            continue
        if reply.stop_reason != "tool_use":
            return "".join(block.text for block in reply.content if block.type == "text")
        results = [
            {"type": "tool_result", "tool_use_id": block.id, "content": run_tool(block.name, block.input)}
            for block in reply.content
            if block.type == "tool_use"
        ]
        messages = [*messages, reply.to_param(), {"role": "user", "content": results}]
    raise RuntimeError("No answer after 8 turns.")


# %% patient_loop wrong: keeps the first container, and not the latest
def patient_loop(send, run_tool, question):
    messages, settings = [{"role": "user", "content": question}], {}
    for _ in range(8):
        reply = send(messages=messages, **settings)
        if reply.container:
            settings.setdefault("container", reply.container.id)
        if reply.stop_reason == "pause_turn":
            messages = [*messages, reply.to_param()]
            continue
        if reply.stop_reason != "tool_use":
            return "".join(block.text for block in reply.content if block.type == "text")
        results = [
            {"type": "tool_result", "tool_use_id": block.id, "content": run_tool(block.name, block.input)}
            for block in reply.content
            if block.type == "tool_use"
        ]
        messages = [*messages, reply.to_param(), {"role": "user", "content": results}]
    raise RuntimeError("No answer after 8 turns.")


# %% patient_loop wrong: misses a container that comes with a pause
def patient_loop(send, run_tool, question):
    messages, settings = [{"role": "user", "content": question}], {}
    for _ in range(8):
        reply = send(messages=messages, **settings)
        if reply.stop_reason == "pause_turn":
            messages = [*messages, reply.to_param()]
            continue
        if reply.stop_reason != "tool_use":
            return "".join(block.text for block in reply.content if block.type == "text")
        if reply.container:
            settings["container"] = reply.container.id
        results = [
            {"type": "tool_result", "tool_use_id": block.id, "content": run_tool(block.name, block.input)}
            for block in reply.content
            if block.type == "tool_use"
        ]
        messages = [*messages, reply.to_param(), {"role": "user", "content": results}]
    raise RuntimeError("No answer after 8 turns.")


# %% patient_loop wrong: asks again without the paused turn
def patient_loop(send, run_tool, question):
    messages, settings = [{"role": "user", "content": question}], {}
    for _ in range(8):
        reply = send(messages=messages, **settings)
        if reply.container:
            settings["container"] = reply.container.id
        if reply.stop_reason == "pause_turn":
            continue
        if reply.stop_reason != "tool_use":
            return "".join(block.text for block in reply.content if block.type == "text")
        results = [
            {"type": "tool_result", "tool_use_id": block.id, "content": run_tool(block.name, block.input)}
            for block in reply.content
            if block.type == "tool_use"
        ]
        messages = [*messages, reply.to_param(), {"role": "user", "content": results}]
    raise RuntimeError("No answer after 8 turns.")


# %% patient_loop wrong: says something after the paused turn
def patient_loop(send, run_tool, question):
    messages, settings = [{"role": "user", "content": question}], {}
    for _ in range(8):
        reply = send(messages=messages, **settings)
        if reply.container:
            settings["container"] = reply.container.id
        if reply.stop_reason == "pause_turn":
            messages = [*messages, reply.to_param(), {"role": "user", "content": "Go on."}]
            continue
        if reply.stop_reason != "tool_use":
            return "".join(block.text for block in reply.content if block.type == "text")
        results = [
            {"type": "tool_result", "tool_use_id": block.id, "content": run_tool(block.name, block.input)}
            for block in reply.content
            if block.type == "tool_use"
        ]
        messages = [*messages, reply.to_param(), {"role": "user", "content": results}]
    raise RuntimeError("No answer after 8 turns.")


# %% patient_loop wrong: answers the server's calls too
def patient_loop(send, run_tool, question):
    messages, settings = [{"role": "user", "content": question}], {}
    for _ in range(8):
        reply = send(messages=messages, **settings)
        if reply.container:
            settings["container"] = reply.container.id
        if reply.stop_reason == "pause_turn":
            messages = [*messages, reply.to_param()]
            continue
        if reply.stop_reason != "tool_use":
            return "".join(block.text for block in reply.content if block.type == "text")
        results = [
            {"type": "tool_result", "tool_use_id": block.id, "content": run_tool(block.name, block.input)}
            for block in reply.content
            if block.type.endswith("tool_use")
        ]
        messages = [*messages, reply.to_param(), {"role": "user", "content": results}]
    raise RuntimeError("No answer after 8 turns.")


# %% patient_loop wrong: no limit, so endless pauses never end
def patient_loop(send, run_tool, question):
    messages, settings = [{"role": "user", "content": question}], {}
    while True:
        reply = send(messages=messages, **settings)
        if reply.container:
            settings["container"] = reply.container.id
        if reply.stop_reason == "pause_turn":
            messages = [*messages, reply.to_param()]
            continue
        if reply.stop_reason != "tool_use":
            return "".join(block.text for block in reply.content if block.type == "text")
        results = [
            {"type": "tool_result", "tool_use_id": block.id, "content": run_tool(block.name, block.input)}
            for block in reply.content
            if block.type == "tool_use"
        ]
        messages = [*messages, reply.to_param(), {"role": "user", "content": results}]


# %% patient_loop wrong: the container itself, and not its id
def patient_loop(send, run_tool, question):
    messages, settings = [{"role": "user", "content": question}], {}
    for _ in range(8):
        reply = send(messages=messages, **settings)
        if reply.container:
            settings["container"] = reply.container
        if reply.stop_reason == "pause_turn":
            messages = [*messages, reply.to_param()]
            continue
        if reply.stop_reason != "tool_use":
            return "".join(block.text for block in reply.content if block.type == "text")
        results = [
            {"type": "tool_result", "tool_use_id": block.id, "content": run_tool(block.name, block.input)}
            for block in reply.content
            if block.type == "tool_use"
        ]
        messages = [*messages, reply.to_param(), {"role": "user", "content": results}]
    raise RuntimeError("No answer after 8 turns.")


# %% patient_loop wrong: the result under another key
def patient_loop(send, run_tool, question):
    messages, settings = [{"role": "user", "content": question}], {}
    for _ in range(8):
        reply = send(messages=messages, **settings)
        if reply.container:
            settings["container"] = reply.container.id
        if reply.stop_reason == "pause_turn":
            messages = [*messages, reply.to_param()]
            continue
        if reply.stop_reason != "tool_use":
            return "".join(block.text for block in reply.content if block.type == "text")
        results = [
            {"type": "tool_result", "tool_use_id": block.id, "output": run_tool(block.name, block.input)}
            for block in reply.content
            if block.type == "tool_use"
        ]
        messages = [*messages, reply.to_param(), {"role": "user", "content": results}]
    raise RuntimeError("No answer after 8 turns.")


# %% patient_loop wrong: takes the first block for text, and skips it
def patient_loop(send, run_tool, question):
    messages, settings = [{"role": "user", "content": question}], {}
    for _ in range(8):
        reply = send(messages=messages, **settings)
        if reply.container:
            settings["container"] = reply.container.id
        if reply.stop_reason == "pause_turn":
            messages = [*messages, reply.to_param()]
            continue
        if reply.stop_reason != "tool_use":
            return "".join(block.text for block in reply.content if block.type == "text")
        results = [
            {"type": "tool_result", "tool_use_id": block.id, "content": run_tool(block.name, block.input)}
            for block in reply.content[1:]
            if block.type == "tool_use"
        ]
        messages = [*messages, reply.to_param(), {"role": "user", "content": results}]
    raise RuntimeError("No answer after 8 turns.")


# %% patient_loop wrong: returns only the last text
def patient_loop(send, run_tool, question):
    messages, settings = [{"role": "user", "content": question}], {}
    for _ in range(8):
        reply = send(messages=messages, **settings)
        if reply.container:
            settings["container"] = reply.container.id
        if reply.stop_reason == "pause_turn":
            messages = [*messages, reply.to_param()]
            continue
        if reply.stop_reason != "tool_use":
            return reply.content[-1].text
        results = [
            {"type": "tool_result", "tool_use_id": block.id, "content": run_tool(block.name, block.input)}
            for block in reply.content
            if block.type == "tool_use"
        ]
        messages = [*messages, reply.to_param(), {"role": "user", "content": results}]
    raise RuntimeError("No answer after 8 turns.")


# %% patient_loop wrong: echoes the whole reply, with its id and usage
def patient_loop(send, run_tool, question):
    messages, settings = [{"role": "user", "content": question}], {}
    for _ in range(8):
        reply = send(messages=messages, **settings)
        if reply.container:
            settings["container"] = reply.container.id
        if reply.stop_reason == "pause_turn":
            messages = [*messages, reply]
            continue
        if reply.stop_reason != "tool_use":
            return "".join(block.text for block in reply.content if block.type == "text")
        results = [
            {"type": "tool_result", "tool_use_id": block.id, "content": run_tool(block.name, block.input)}
            for block in reply.content
            if block.type == "tool_use"
        ]
        messages = [*messages, reply, {"role": "user", "content": results}]
    raise RuntimeError("No answer after 8 turns.")


# %% patient_loop wrong: a higher limit
def patient_loop(send, run_tool, question):
    messages, settings = [{"role": "user", "content": question}], {}
    for _ in range(12):
        reply = send(messages=messages, **settings)
        if reply.container:
            settings["container"] = reply.container.id
        if reply.stop_reason == "pause_turn":
            messages = [*messages, reply.to_param()]
            continue
        if reply.stop_reason != "tool_use":
            return "".join(block.text for block in reply.content if block.type == "text")
        results = [
            {"type": "tool_result", "tool_use_id": block.id, "content": run_tool(block.name, block.input)}
            for block in reply.content
            if block.type == "tool_use"
        ]
        messages = [*messages, reply.to_param(), {"role": "user", "content": results}]
    raise RuntimeError("No answer after 8 turns.")


# %% ReviewTags right: a range of days, with a description for the model
from typing import Annotated

from pydantic import Field


class ReviewTags(BaseModel):
    mood: Literal["bad", "mixed", "good"] = Field(description="How the customer feels.")
    days_to_deliver: Annotated[int, Field(ge=0)] | None = Field(description="Null if the review is silent.")


# %% ReviewTags wrong: a default that hides in a Field
from pydantic import Field


class ReviewTags(BaseModel):
    mood: Literal["good", "mixed", "bad"]
    days_to_deliver: int | None = Field(None, description="Null if the review is silent.")


# %% patient_loop right: one list that grows, and a match on the reason
def patient_loop(send, run_tool, question):
    messages, settings = [{"role": "user", "content": question}], {}
    for _ in range(8):
        reply = send(messages=messages, **settings)
        messages.append({"role": "assistant", "content": reply.content})
        if reply.container is not None:
            settings["container"] = reply.container.id
        match reply.stop_reason:
            case "pause_turn":
                pass
            case "tool_use":
                results = []
                for block in reply.content:
                    if block.type == "tool_use":
                        text = run_tool(block.name, block.input)
                        results.append({"type": "tool_result", "tool_use_id": block.id, "content": text})
                messages.append({"role": "user", "content": results})
            case _:
                return "".join(block.text for block in reply.content if block.type == "text")
    raise RuntimeError("No answer after 8 turns.")
