# %% next_steps right: reuses result_for
def next_steps(history, interaction, functions):
    calls = [step for step in interaction.steps if step.type == "function_call"]
    return [*history, *interaction.steps, *map(result_for, calls)]


# %% next_steps right: reads the status, and sends objects as results
def next_steps(history, interaction, functions):
    history = history + interaction.steps
    if interaction.status != "requires_action":
        return history
    for step in interaction.steps:
        if step.type == "function_call":
            result = {"type": "function_result", "call_id": step.id, "name": step.name, "is_error": False}
            try:
                result["result"] = functions[step.name](**step.arguments)
            except ToolError as error:
                result.update(result={"error": str(error)}, is_error=True)
            history.append(result)
    return history


# %% next_steps right: dicts for the turn, and text parts for the results
def next_steps(history, interaction, functions):
    history += [step.model_dump(exclude_none=True) for step in interaction.steps]
    for step in interaction.steps:
        if step.type == "function_call":
            result = result_for(step)
            history.append(result | {"result": [{"type": "text", "text": result["result"]}]})
    return history


# %% next_steps wrong: drops the thought
# says: thought
def next_steps(history, interaction, functions):
    calls = [step for step in interaction.steps if step.type == "function_call"]
    return [*history, *calls, *map(result_for, calls)]


# %% next_steps wrong: takes the first step for a thought
def next_steps(history, interaction, functions):
    calls = [step for step in interaction.steps[1:] if step.type == "function_call"]
    return [*history, *interaction.steps, *map(result_for, calls)]


# %% next_steps wrong: only the results
def next_steps(history, interaction, functions):
    return [result_for(step) for step in interaction.steps if step.type == "function_call"]


# %% next_steps wrong: answers only the first call
def next_steps(history, interaction, functions):
    first = next(step for step in interaction.steps if step.type == "function_call")
    return [*history, *interaction.steps, result_for(first)]


# %% next_steps wrong: flags nothing
# says: is_error
def next_steps(history, interaction, functions):
    results = [result_for(step) for step in interaction.steps if step.type == "function_call"]
    return [*history, *interaction.steps, *[each | {"is_error": False} for each in results]]


# %% next_steps wrong: names the wrong tool
def next_steps(history, interaction, functions):
    results = [result_for(step) for step in interaction.steps if step.type == "function_call"]
    return [*history, *interaction.steps, *[each | {"name": "revenue"} for each in results]]


# %% next_steps wrong: parses arguments that are a dict already
# says: json.loads(step.arguments)
def next_steps(history, interaction, functions):
    for step in interaction.steps:
        if step.type == "function_call":
            functions[step.name](**json.loads(step.arguments))


# %% next_steps wrong: the turn as one nested list
def next_steps(history, interaction, functions):
    results = [result_for(step) for step in interaction.steps if step.type == "function_call"]
    return [*history, interaction.steps, *results]


# %% next_steps wrong: results in the format of generate_content
def next_steps(history, interaction, functions):
    calls = [step for step in interaction.steps if step.type == "function_call"]
    parts = [{"function_response": {"name": call.name, "response": result_for(call)}} for call in calls]
    return [*history, *interaction.steps, *parts]


# %% save_turn right: pydantic's JSON, with its nulls
def save_turn(content):
    return content.model_dump_json()


# %% save_turn right: the SDK's own dict
def save_turn(content):
    return json.dumps(content.to_json_dict())


# %% save_turn right: base64 by hand, under the wire's names
import base64


def save_turn(content):
    fields = content.model_dump(exclude_none=True, by_alias=True)
    return json.dumps(fields, default=lambda raw: base64.b64encode(raw).decode())


# %% save_turn wrong: bytes are not JSON
# says: bytes
def save_turn(content):
    return json.dumps(content.model_dump())


# %% save_turn wrong: str() of the bytes
def save_turn(content):
    return json.dumps(content.model_dump(), default=str)


# %% save_turn wrong: hex, which loads as other bytes
def save_turn(content):
    return json.dumps(content.model_dump(), default=bytes.hex)


# %% save_turn wrong: keeps the signature and loses the text
def save_turn(content):
    parts = [part.to_json_dict() for part in content.parts if part.function_call]
    return json.dumps({"role": "model", "parts": parts})


# %% save_turn wrong: picks the fields that it knows
def save_turn(content):
    known = {"function_call", "text", "thought_signature"}
    parts = [part.model_dump(mode="json", include=known) for part in content.parts]
    return json.dumps({"role": content.role, "parts": parts})


# %% save_turn wrong: loses the role
def save_turn(content):
    return json.dumps({"parts": [part.to_json_dict() for part in content.parts]})


# %% save_turn wrong: a dict, and not text
def save_turn(content):
    return content.to_json_dict()


# %% propose_calls right: no chat, and the lesson's config
def propose_calls(client, question, functions):
    reply = client.models.generate_content(
        model="scripted", contents=question, config=manual | {"tools": functions}
    )
    return reply.function_calls or []


# %% propose_calls right: the SDK's types, and calls picked from the parts
from google.genai import types


def propose_calls(client, question, functions):
    off = types.AutomaticFunctionCallingConfig(disable=True)
    config = types.GenerateContentConfig(tools=functions, automatic_function_calling=off)
    reply = client.chats.create(model="scripted", config=config).send_message(question)
    return [part.function_call for part in reply.candidates[0].content.parts if part.function_call]


# %% propose_calls right: declarations in place of functions
def propose_calls(client, question, functions):
    declare = genai.types.FunctionDeclaration.from_callable_with_api_option
    tools = [{"function_declarations": [declare(callable=each) for each in functions]}]
    chat = client.chats.create(model="scripted", config={"tools": tools})
    return list(chat.send_message(question).function_calls or ())


# %% propose_calls wrong: None when there is no call
# says: None
def propose_calls(client, question, functions):
    chat = client.chats.create(model="scripted", config=manual | {"tools": functions})
    return chat.send_message(question).function_calls


# %% propose_calls wrong: still runs them
def propose_calls(client, question, functions):
    chat = client.chats.create(model="scripted", config={"tools": functions})
    return chat.send_message(question).function_calls or []


# %% propose_calls wrong: forces a call
def propose_calls(client, question, functions):
    config = manual | {"tools": functions, "tool_config": {"function_calling_config": {"mode": "ANY"}}}
    return client.chats.create(model="scripted", config=config).send_message(question).function_calls or []


# %% propose_calls wrong: forbids calls
def propose_calls(client, question, functions):
    config = {"tools": functions, "tool_config": {"function_calling_config": {"mode": "NONE"}}}
    return client.chats.create(model="scripted", config=config).send_message(question).function_calls or []


# %% propose_calls wrong: offers the lesson's tools, and not those that it is given
def propose_calls(client, question, functions):
    return client.chats.create(model="scripted", config=manual).send_message(question).function_calls or []


# %% propose_calls wrong: only the first call
def propose_calls(client, question, functions):
    chat = client.chats.create(model="scripted", config=manual | {"tools": functions})
    return (chat.send_message(question).function_calls or [])[:1]


# %% propose_calls wrong: asks the lesson's question
def propose_calls(client, question, functions):
    chat = client.chats.create(model="scripted", config=manual | {"tools": functions})
    return chat.send_message(complaint).function_calls or []


# %% next_steps right: copies the history, then extends it with dicts
def next_steps(history, interaction, functions):
    steps = list(history)
    steps.extend(step.model_dump(exclude_none=True) for step in interaction.steps)
    steps.extend(result_for(step) for step in interaction.steps if step.type == "function_call")
    return steps


# %% next_steps wrong: stops at the first failed call
def next_steps(history, interaction, functions):
    results = []
    for step in interaction.steps:
        if step.type == "function_call":
            results.append(result_for(step))
            if results[-1].get("is_error"):
                break
    return [*history, *interaction.steps, *results]


# %% save_turn right: the SDK's own JSON dict, indented
def save_turn(content):
    return json.dumps(content.to_json_dict(), indent=2)


# %% save_turn wrong: writes the signature in hex, which loads as other bytes
def save_turn(content):
    return json.dumps(content.model_dump(exclude_none=True), default=bytes.hex)


# %% propose_calls right: a typed config, and the calls read from the parts
def propose_calls(client, question, functions):
    off = genai.types.AutomaticFunctionCallingConfig(disable=True)
    config = genai.types.GenerateContentConfig(tools=functions, automatic_function_calling=off)
    reply = client.models.generate_content(model="scripted", contents=question, config=config)
    return [part.function_call for part in reply.parts if part.function_call]


# %% propose_calls wrong: allows one automatic round, which still runs the calls
def propose_calls(client, question, functions):
    config = {"tools": functions, "automatic_function_calling": {"maximum_remote_calls": 2}}
    chat = client.chats.create(model="scripted", config=config)
    chat.send_message(question)
    return [part.function_call for turn in chat.get_history() for part in turn.parts if part.function_call]
