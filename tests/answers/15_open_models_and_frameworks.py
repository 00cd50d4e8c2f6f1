# %% careful_loop right: one guard at the top
def careful_loop(complete, toolbox, question):
    declared = [{"name": t.name, "description": t.description, "parameters": t.schema} for t in toolbox]
    tools = [{"type": "function", "function": each} for each in declared]
    messages = [{"role": "user", "content": question}]
    for _ in range(8):
        choice = complete(messages=messages, tools=tools).choices[0]
        if choice.finish_reason not in ("stop", "tool_calls"):
            raise RuntimeError(f"The turn ended with {choice.finish_reason}.")
        if not choice.message.tool_calls:
            return choice.message.content
        messages.append(choice.message)
        for each in choice.message.tool_calls:
            result = toolbox.call(each.function.name, each.function.arguments)
            messages.append({"role": "tool", "tool_call_id": each.id, "content": result.content})
    raise RuntimeError("No answer after 8 turns.")


# %% careful_loop right: match, and the message as a dict
def careful_loop(complete, toolbox, question):
    declared = [{"name": t.name, "description": t.description, "parameters": t.schema} for t in toolbox]
    tools = [{"type": "function", "function": each} for each in declared]
    messages = [{"role": "user", "content": question}]
    for _ in range(8):
        choice = complete(messages=messages, tools=tools).choices[0]
        match choice.finish_reason, choice.message.tool_calls:
            case "stop" | "tool_calls", None | []:
                return choice.message.content
            case "stop" | "tool_calls", _:
                pass
            case _:
                raise RuntimeError
        messages.append(choice.message.model_dump(exclude_none=True))
        for each in choice.message.tool_calls:
            result = toolbox.call(each.function.name, each.function.arguments)
            messages.append({"role": "tool", "tool_call_id": each.id, "content": result.content})
    raise RuntimeError("No answer after 8 turns.")


# %% careful_loop right: an error class of its own, and parsed arguments
class CutShort(RuntimeError):
    pass


def careful_loop(complete, toolbox, question):
    declared = [{"name": t.name, "description": t.description, "parameters": t.schema} for t in toolbox]
    tools = [{"type": "function", "function": each} for each in declared]
    messages = [{"role": "user", "content": question}]
    for _ in range(8):
        choice = complete(messages=messages, tools=tools).choices[0]
        if choice.finish_reason not in ("stop", "tool_calls"):
            raise CutShort(choice.finish_reason)
        if not choice.message.tool_calls:
            return choice.message.content
        messages.append(choice.message)
        for each in choice.message.tool_calls:
            result = toolbox.call(each.function.name, json.loads(each.function.arguments))
            messages.append({"role": "tool", "tool_call_id": each.id, "content": result.content})
    raise RuntimeError("No answer after 8 turns.")


# %% careful_loop wrong: only length counts as cut short
def careful_loop(complete, toolbox, question):
    declared = [{"name": t.name, "description": t.description, "parameters": t.schema} for t in toolbox]
    tools = [{"type": "function", "function": each} for each in declared]
    messages = [{"role": "user", "content": question}]
    for _ in range(8):
        choice = complete(messages=messages, tools=tools).choices[0]
        if choice.finish_reason == "length":
            raise RuntimeError(f"The turn ended with {choice.finish_reason}.")
        if not choice.message.tool_calls:
            return choice.message.content
        messages.append(choice.message)
        for each in choice.message.tool_calls:
            result = toolbox.call(each.function.name, each.function.arguments)
            messages.append({"role": "tool", "tool_call_id": each.id, "content": result.content})
    raise RuntimeError("No answer after 8 turns.")


# %% careful_loop wrong: half a sentence is returned before the guard
def careful_loop(complete, toolbox, question):
    declared = [{"name": t.name, "description": t.description, "parameters": t.schema} for t in toolbox]
    tools = [{"type": "function", "function": each} for each in declared]
    messages = [{"role": "user", "content": question}]
    for _ in range(8):
        choice = complete(messages=messages, tools=tools).choices[0]
        if not choice.message.tool_calls:
            return choice.message.content
        if choice.finish_reason not in ("stop", "tool_calls"):
            raise RuntimeError(f"The turn ended with {choice.finish_reason}.")
        messages.append(choice.message)
        for each in choice.message.tool_calls:
            result = toolbox.call(each.function.name, each.function.arguments)
            messages.append({"role": "tool", "tool_call_id": each.id, "content": result.content})
    raise RuntimeError("No answer after 8 turns.")


# %% careful_loop wrong: the guard comes after the calls have run
def careful_loop(complete, toolbox, question):
    declared = [{"name": t.name, "description": t.description, "parameters": t.schema} for t in toolbox]
    tools = [{"type": "function", "function": each} for each in declared]
    messages = [{"role": "user", "content": question}]
    for _ in range(8):
        choice = complete(messages=messages, tools=tools).choices[0]
        if not choice.message.tool_calls and choice.finish_reason == "stop":
            return choice.message.content
        messages.append(choice.message)
        for each in choice.message.tool_calls or []:
            result = toolbox.call(each.function.name, each.function.arguments)
            messages.append({"role": "tool", "tool_call_id": each.id, "content": result.content})
        if choice.finish_reason not in ("stop", "tool_calls"):
            raise RuntimeError(f"The turn ended with {choice.finish_reason}.")
    raise RuntimeError("No answer after 8 turns.")


# %% careful_loop wrong: stop means an answer, so its calls never run
def careful_loop(complete, toolbox, question):
    declared = [{"name": t.name, "description": t.description, "parameters": t.schema} for t in toolbox]
    tools = [{"type": "function", "function": each} for each in declared]
    messages = [{"role": "user", "content": question}]
    for _ in range(8):
        choice = complete(messages=messages, tools=tools).choices[0]
        if choice.finish_reason not in ("stop", "tool_calls"):
            raise RuntimeError(f"The turn ended with {choice.finish_reason}.")
        if choice.finish_reason == "stop":
            return choice.message.content
        messages.append(choice.message)
        for each in choice.message.tool_calls:
            result = toolbox.call(each.function.name, each.function.arguments)
            messages.append({"role": "tool", "tool_call_id": each.id, "content": result.content})
    raise RuntimeError("No answer after 8 turns.")


# %% careful_loop wrong: another kind of error
def careful_loop(complete, toolbox, question):
    declared = [{"name": t.name, "description": t.description, "parameters": t.schema} for t in toolbox]
    tools = [{"type": "function", "function": each} for each in declared]
    messages = [{"role": "user", "content": question}]
    for _ in range(8):
        choice = complete(messages=messages, tools=tools).choices[0]
        if choice.finish_reason not in ("stop", "tool_calls"):
            raise ValueError(f"The turn ended with {choice.finish_reason}.")
        if not choice.message.tool_calls:
            return choice.message.content
        messages.append(choice.message)
        for each in choice.message.tool_calls:
            result = toolbox.call(each.function.name, each.function.arguments)
            messages.append({"role": "tool", "tool_call_id": each.id, "content": result.content})
    raise RuntimeError("No answer after 8 turns.")


# %% careful_loop wrong: guards the first turn only
def careful_loop(complete, toolbox, question):
    declared = [{"name": t.name, "description": t.description, "parameters": t.schema} for t in toolbox]
    tools = [{"type": "function", "function": each} for each in declared]
    messages = [{"role": "user", "content": question}]
    for step in range(8):
        choice = complete(messages=messages, tools=tools).choices[0]
        if step == 0 and choice.finish_reason not in ("stop", "tool_calls"):
            raise RuntimeError(f"The turn ended with {choice.finish_reason}.")
        if not choice.message.tool_calls:
            return choice.message.content
        messages.append(choice.message)
        for each in choice.message.tool_calls:
            result = toolbox.call(each.function.name, each.function.arguments)
            messages.append({"role": "tool", "tool_call_id": each.id, "content": result.content})
    raise RuntimeError("No answer after 8 turns.")


# %% careful_loop wrong: lists the bad reasons, so a missing one passes
def careful_loop(complete, toolbox, question):
    declared = [{"name": t.name, "description": t.description, "parameters": t.schema} for t in toolbox]
    tools = [{"type": "function", "function": each} for each in declared]
    messages = [{"role": "user", "content": question}]
    for _ in range(8):
        choice = complete(messages=messages, tools=tools).choices[0]
        if choice.finish_reason in ("length", "content_filter"):
            raise RuntimeError(f"The turn ended with {choice.finish_reason}.")
        if not choice.message.tool_calls:
            return choice.message.content
        messages.append(choice.message)
        for each in choice.message.tool_calls:
            result = toolbox.call(each.function.name, each.function.arguments)
            messages.append({"role": "tool", "tool_call_id": each.id, "content": result.content})
    raise RuntimeError("No answer after 8 turns.")


# %% careful_loop wrong: no longer sends the tools
def careful_loop(complete, toolbox, question):
    messages = [{"role": "user", "content": question}]
    for _ in range(8):
        choice = complete(messages=messages).choices[0]
        if choice.finish_reason not in ("stop", "tool_calls"):
            raise RuntimeError(f"The turn ended with {choice.finish_reason}.")
        if not choice.message.tool_calls:
            return choice.message.content
        messages.append(choice.message)
        for each in choice.message.tool_calls:
            result = toolbox.call(each.function.name, each.function.arguments)
            messages.append({"role": "tool", "tool_call_id": each.id, "content": result.content})
    raise RuntimeError("No answer after 8 turns.")


# %% careful_loop wrong: returns None when the turns run out
def careful_loop(complete, toolbox, question):
    declared = [{"name": t.name, "description": t.description, "parameters": t.schema} for t in toolbox]
    tools = [{"type": "function", "function": each} for each in declared]
    messages = [{"role": "user", "content": question}]
    for _ in range(8):
        choice = complete(messages=messages, tools=tools).choices[0]
        if choice.finish_reason not in ("stop", "tool_calls"):
            raise RuntimeError(f"The turn ended with {choice.finish_reason}.")
        if not choice.message.tool_calls:
            return choice.message.content
        messages.append(choice.message)
        for each in choice.message.tool_calls:
            result = toolbox.call(each.function.name, each.function.arguments)
            messages.append({"role": "tool", "tool_call_id": each.id, "content": result.content})
    return None


# %% careful_loop wrong: no longer sends the question
def careful_loop(complete, toolbox, question):
    declared = [{"name": t.name, "description": t.description, "parameters": t.schema} for t in toolbox]
    tools = [{"type": "function", "function": each} for each in declared]
    messages = [{"role": "user", "content": "question"}]
    for _ in range(8):
        choice = complete(messages=messages, tools=tools).choices[0]
        if choice.finish_reason not in ("stop", "tool_calls"):
            raise RuntimeError(f"The turn ended with {choice.finish_reason}.")
        if not choice.message.tool_calls:
            return choice.message.content
        messages.append(choice.message)
        for each in choice.message.tool_calls:
            result = toolbox.call(each.function.name, each.function.arguments)
            messages.append({"role": "tool", "tool_call_id": each.id, "content": result.content})
    raise RuntimeError("No answer after 8 turns.")


# %% HonestReport right: two validators
class HonestReport(BaseModel):
    city: str | None
    month: str

    @field_validator("city")
    @classmethod
    def known_city(cls, city):
        if city is not None and city not in CITIES:
            raise ValueError(f"city must be one of {', '.join(CITIES)}, or null")
        return city

    @field_validator("month")
    @classmethod
    def real_month(cls, month):
        if not re.fullmatch(r"[0-9]{4}-(0[1-9]|1[0-2])", month):
            raise ValueError("month must be YYYY-MM")
        return month


# %% HonestReport wrong: the error does not mention the way out
class HonestReport(BaseModel):
    city: str | None
    month: str

    @field_validator("city")
    @classmethod
    def known_city(cls, city):
        if city is not None and city not in CITIES:
            raise ValueError(f"city must be one of {', '.join(CITIES)}")
        return city

    @field_validator("month")
    @classmethod
    def real_month(cls, month):
        if not re.fullmatch(r"[0-9]{4}-(0[1-9]|1[0-2])", month):
            raise ValueError("month must be YYYY-MM")
        return month


# %% HonestReport wrong: the error does not list the cities
class HonestReport(BaseModel):
    city: str | None
    month: str

    @field_validator("city")
    @classmethod
    def known_city(cls, city):
        if city is not None and city not in CITIES:
            raise ValueError("city must be one of ours, or null")
        return city

    @field_validator("month")
    @classmethod
    def real_month(cls, month):
        if not re.fullmatch(r"[0-9]{4}-(0[1-9]|1[0-2])", month):
            raise ValueError("month must be YYYY-MM")
        return month


# %% HonestReport wrong: the validator refuses None
class HonestReport(BaseModel):
    city: str | None
    month: str

    @field_validator("city")
    @classmethod
    def known_city(cls, city):
        if city not in CITIES:
            raise ValueError(f"city must be one of {', '.join(CITIES)}, or null")
        return city

    @field_validator("month")
    @classmethod
    def real_month(cls, month):
        if not re.fullmatch(r"[0-9]{4}-(0[1-9]|1[0-2])", month):
            raise ValueError("month must be YYYY-MM")
        return month


# %% HonestReport wrong: month 13 passes
class HonestReport(BaseModel):
    city: str | None
    month: str

    @field_validator("city")
    @classmethod
    def known_city(cls, city):
        if city is not None and city not in CITIES:
            raise ValueError(f"city must be one of {', '.join(CITIES)}, or null")
        return city

    @field_validator("month")
    @classmethod
    def real_month(cls, month):
        if not re.fullmatch(r"[0-9]{4}-[0-9]{2}", month):
            raise ValueError("month must be YYYY-MM")
        return month


# %% HonestReport wrong: match, so a whole date passes
class HonestReport(BaseModel):
    city: str | None
    month: str

    @field_validator("city")
    @classmethod
    def known_city(cls, city):
        if city is not None and city not in CITIES:
            raise ValueError(f"city must be one of {', '.join(CITIES)}, or null")
        return city

    @field_validator("month")
    @classmethod
    def real_month(cls, month):
        if not re.match(r"[0-9]{4}-(0[1-9]|1[0-2])", month):
            raise ValueError("month must be YYYY-MM")
        return month


# %% HonestReport wrong: the validator returns nothing, so every city becomes None
class HonestReport(BaseModel):
    city: str | None
    month: str

    @field_validator("city")
    @classmethod
    def known_city(cls, city):
        if city is not None and city not in CITIES:
            raise ValueError(f"city must be one of {', '.join(CITIES)}, or null")

    @field_validator("month")
    @classmethod
    def real_month(cls, month):
        if not re.fullmatch(r"[0-9]{4}-(0[1-9]|1[0-2])", month):
            raise ValueError("month must be YYYY-MM")
        return month


# %% HonestReport wrong: strptime, which takes 2026-5
from datetime import datetime


class HonestReport(BaseModel):
    city: str | None
    month: str

    @field_validator("city")
    @classmethod
    def known_city(cls, city):
        if city is not None and city not in CITIES:
            raise ValueError(f"city must be one of {', '.join(CITIES)}, or null")
        return city

    @field_validator("month")
    @classmethod
    def real_month(cls, month):
        datetime.strptime(month, "%Y-%m")
        return month


# %% HonestReport wrong: empty text passes for a city
class HonestReport(BaseModel):
    city: str | None
    month: str

    @field_validator("city")
    @classmethod
    def known_city(cls, city):
        if city and city not in CITIES:
            raise ValueError(f"city must be one of {', '.join(CITIES)}, or null")
        return city

    @field_validator("month")
    @classmethod
    def real_month(cls, month):
        if not re.fullmatch(r"[0-9]{4}-(0[1-9]|1[0-2])", month):
            raise ValueError("month must be YYYY-MM")
        return month


# %% HonestReport right: a Literal with None in it, and a pattern
from typing import Literal

from pydantic import Field


class HonestReport(BaseModel):
    city: Literal[(*CITIES, None)]
    month: str = Field(pattern=r"^\d{4}-(0[1-9]|1[0-2])$")


# %% HonestReport right: extends the lesson's Report, with a default and one validator for the form
from datetime import date

from pydantic import model_validator


class HonestReport(Report):
    city: str | None = None

    @field_validator("city")
    @classmethod
    def known_city(cls, city):
        assert city in (*CITIES, None), f"Use None unless the city is among {CITIES}"
        return city

    @model_validator(mode="after")
    def real_month(self):
        date.fromisoformat(self.month + "-01")
        return self


# %% HonestReport right: mends a known spelling, as the lesson advises
from pydantic import Field


class HonestReport(BaseModel):
    city: str | None
    month: str = Field(pattern=r"^20[0-9]{2}-(0[1-9]|1[012])$")

    @field_validator("city")
    @classmethod
    def known_city(cls, city):
        if city is None:
            return None
        city = {"București": "Bucharest"}.get(city, city.title())
        if city not in CITIES:
            raise ValueError(f"Choose from {CITIES}. Null if it is none of them.")
        return city


# %% HonestReport wrong: an optional Literal, whose error does not mention None
from typing import Literal

from pydantic import Field


class HonestReport(BaseModel):
    city: Literal[CITIES] | None
    month: str = Field(pattern=r"^\d{4}-(0[1-9]|1[0-2])$")


# %% careful_loop right: guards the request, and leaves the loop as it was
def careful_loop(complete, toolbox, question):
    def finished(**request):
        choice = complete(**request).choices[0]
        if choice.finish_reason not in {"stop", "tool_calls"}:
            raise RuntimeError(choice.finish_reason)
        return choice.message

    declared = [{"name": t.name, "description": t.description, "parameters": t.schema} for t in toolbox]
    tools = [{"type": "function", "function": each} for each in declared]
    messages = [{"role": "user", "content": question}]
    for _ in range(8):
        message = finished(messages=messages, tools=tools)
        if not message.tool_calls:
            return message.content
        messages.append(message)
        for each in message.tool_calls:
            result = toolbox.call(each.function.name, each.function.arguments)
            messages.append({"role": "tool", "tool_call_id": each.id, "content": result.content})
    raise RuntimeError("No answer after 8 turns.")


# %% HonestReport right: one validator for the whole form
from pydantic import model_validator


class HonestReport(BaseModel):
    city: str | None
    month: str

    @model_validator(mode="after")
    def check(self):
        if self.city not in [*CITIES, None]:
            raise ValueError(f"Use one of {CITIES}, or None")
        if not re.fullmatch(r"\d{4}-(0[1-9]|1[0-2])", self.month):
            raise ValueError("Write the month as YYYY-MM")
        return self
