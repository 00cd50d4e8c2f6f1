# %% results_message right: reuses result_for
def results_message(message, functions):
    return {"role": "user", "content": [result_for(b) for b in message.content if b.type == "tool_use"]}


# %% results_message right: the SDK's types, text blocks, and is_error on every result
from anthropic.types import ToolResultBlockParam, ToolUseBlock


def results_message(message, functions):
    blocks = []
    for block in message.content:
        if isinstance(block, ToolUseBlock):
            try:
                text, failed = str(functions[block.name](**block.input)), False
            except ToolError as error:
                text, failed = json.dumps({"error": str(error)}), True
            content = [{"type": "text", "text": text}]
            result = ToolResultBlockParam(type="tool_result", tool_use_id=block.id, content=content)
            blocks.append(result | {"is_error": failed})
    return dict(role="user", content=blocks)


# %% results_message right: a remark after the results
def results_message(message, functions):
    results = [result_for(block) for block in message.content if block.type == "tool_use"]
    return {"role": "user", "content": [*results, {"type": "text", "text": "That is all."}]}


# %% results_message wrong: a remark before the results
def results_message(message, functions):
    results = [result_for(block) for block in message.content if block.type == "tool_use"]
    return {"role": "user", "content": [introduction, *results]}


# %% results_message wrong: the tool role
def results_message(message, functions):
    return {"role": "tool", "content": [result_for(b) for b in message.content if b.type == "tool_use"]}


# %% results_message wrong: only the blocks
def results_message(message, functions):
    return [result_for(block) for block in message.content if block.type == "tool_use"]


# %% results_message wrong: leaves out the failures
def results_message(message, functions):
    results = [result_for(block) for block in message.content if block.type == "tool_use"]
    return {"role": "user", "content": [each for each in results if not each.get("is_error")]}


# %% results_message wrong: flags nothing
# says: is_error
def results_message(message, functions):
    results = [result_for(block) for block in message.content if block.type == "tool_use"]
    return {"role": "user", "content": [each | {"is_error": False} for each in results]}


# %% results_message wrong: the flag stays on after a failure
def results_message(message, functions):
    results, failed = [], False
    for block in message.content:
        if block.type == "tool_use":
            result = result_for(block)
            failed = failed or result.get("is_error", False)
            results.append(result | {"is_error": failed})
    return {"role": "user", "content": results}


# %% results_message wrong: skips two blocks by position
def results_message(message, functions):
    return {"role": "user", "content": [result_for(block) for block in message.content[2:]]}


# %% results_message wrong: takes whatever is not text for a call
def results_message(message, functions):
    return {"role": "user", "content": [result_for(b) for b in message.content if b.type != "text"]}


# %% results_message wrong: the content is a dict
def results_message(message, functions):
    results = [result_for(block) for block in message.content if block.type == "tool_use"]
    return {"role": "user", "content": [each | {"content": {"result": each["content"]}} for each in results]}


# %% calls_to_run right: an early return
def calls_to_run(message):
    if message.stop_reason != "tool_use":
        return []
    return [block for block in message.content if block.type == "tool_use"]


# %% calls_to_run right: one comprehension
def calls_to_run(message):
    return [block for block in message.content if block.type == message.stop_reason == "tool_use"]


# %% calls_to_run right: match, and the SDK's type
from anthropic.types import ToolUseBlock


def calls_to_run(message):
    match message.stop_reason:
        case "tool_use":
            return list(filter(lambda block: isinstance(block, ToolUseBlock), message.content))
        case _:
            return []


# %% calls_to_run wrong: also runs on pause_turn and end_turn
def calls_to_run(message):
    if message.stop_reason not in ("tool_use", "pause_turn", "end_turn"):
        return []
    return [block for block in message.content if block.type == "tool_use"]


# %% calls_to_run wrong: knows only of max_tokens
def calls_to_run(message):
    if message.stop_reason == "max_tokens":
        return []
    return [block for block in message.content if block.type == "tool_use"]


# %% calls_to_run wrong: None in place of an empty list
def calls_to_run(message):
    if message.stop_reason == "tool_use":
        return [block for block in message.content if block.type == "tool_use"]
    return None


# %% calls_to_run wrong: returns every block
def calls_to_run(message):
    return message.content if message.stop_reason == "tool_use" else []


# %% calls_to_run wrong: only the last call
def calls_to_run(message):
    return message.content[-1:] if message.stop_reason == "tool_use" else []


# %% calls_to_run wrong: on max_tokens, drops only the last call
def calls_to_run(message):
    calls = [block for block in message.content if block.type == "tool_use"]
    return {"tool_use": calls, "max_tokens": calls[:-1]}.get(message.stop_reason, [])


# %% calls_to_run wrong: never runs anything
def calls_to_run(message):
    return []


# %% look_up_first right: leaves the tools out of the second request
def look_up_first(client, question, tools, result_for):
    options = {"model": "scripted", "max_tokens": 4096}
    history = [{"role": "user", "content": question}]
    message = client.messages.create(messages=history, tools=tools, tool_choice={"type": "any"}, **options)
    results = [result_for(block) for block in message.content if block.type == "tool_use"]
    history += [message.to_param(), {"role": "user", "content": results}]
    return text_of(client.messages.create(messages=history, **options))


# %% look_up_first right: changes the options in between, and echoes the content
def look_up_first(client, question, tools, result_for):
    options = {"model": "scripted", "max_tokens": 1024, "tools": tools, "tool_choice": {"type": "any"}}
    history = [{"role": "user", "content": [{"type": "text", "text": question}]}]
    message = client.messages.create(messages=history, **options)
    history.append({"role": "assistant", "content": message.content})
    history.append(
        {"role": "user", "content": [result_for(b) for b in message.content if b.type == "tool_use"]}
    )
    options["tool_choice"] = {"type": "none"}
    return text_of(client.messages.create(messages=history, **options))


# %% look_up_first right: a loop, streamed
def look_up_first(client, question, tools, result_for):
    history = [{"role": "user", "content": question}]
    for choice in ("any", "none"):
        options = {"model": "scripted", "max_tokens": 4096, "tools": tools, "tool_choice": {"type": choice}}
        with client.messages.stream(messages=history, **options) as stream:
            message = stream.get_final_message()
        results = [result_for(block) for block in message.content if block.type == "tool_use"]
        history = [*history, message.to_param(), {"role": "user", "content": results}]
    return text_of(message)


# %% look_up_first wrong: the second request is on auto
# says: auto
def look_up_first(client, question, tools, result_for):
    options = {"model": "scripted", "max_tokens": 4096, "tools": tools}
    history = [{"role": "user", "content": question}]
    message = client.messages.create(messages=history, tool_choice={"type": "any"}, **options)
    results = [result_for(block) for block in message.content if block.type == "tool_use"]
    history += [message.to_param(), {"role": "user", "content": results}]
    return text_of(client.messages.create(messages=history, **options))


# %% look_up_first wrong: the first request is not forced
def look_up_first(client, question, tools, result_for):
    options = {"model": "scripted", "max_tokens": 4096, "tools": tools}
    history = [{"role": "user", "content": question}]
    message = client.messages.create(messages=history, **options)
    results = [result_for(block) for block in message.content if block.type == "tool_use"]
    history += [message.to_param(), {"role": "user", "content": results}]
    return text_of(client.messages.create(messages=history, tool_choice={"type": "none"}, **options))


# %% look_up_first wrong: tool_choice is a string
def look_up_first(client, question, tools, result_for):
    options = {"model": "scripted", "max_tokens": 4096, "tools": tools}
    history = [{"role": "user", "content": question}]
    message = client.messages.create(messages=history, tool_choice={"type": "any"}, **options)
    results = [result_for(block) for block in message.content if block.type == "tool_use"]
    history += [message.to_param(), {"role": "user", "content": results}]
    return text_of(client.messages.create(messages=history, tool_choice="none", **options))


# %% look_up_first wrong: the results are not sent
def look_up_first(client, question, tools, result_for):
    options = {"model": "scripted", "max_tokens": 4096, "tools": tools}
    history = [{"role": "user", "content": question}]
    client.messages.create(messages=history, tool_choice={"type": "any"}, **options)
    return text_of(client.messages.create(messages=history, tool_choice={"type": "none"}, **options))


# %% look_up_first wrong: returns the results and asks no more
def look_up_first(client, question, tools, result_for):
    options = {"model": "scripted", "max_tokens": 4096, "tools": tools, "tool_choice": {"type": "any"}}
    message = client.messages.create(messages=[{"role": "user", "content": question}], **options)
    return " ".join(result_for(block)["content"] for block in message.content if block.type == "tool_use")


# %% look_up_first wrong: returns the message
def look_up_first(client, question, tools, result_for):
    options = {"model": "scripted", "max_tokens": 4096, "tools": tools}
    history = [{"role": "user", "content": question}]
    message = client.messages.create(messages=history, tool_choice={"type": "any"}, **options)
    results = [result_for(block) for block in message.content if block.type == "tool_use"]
    history += [message.to_param(), {"role": "user", "content": results}]
    return client.messages.create(messages=history, tool_choice={"type": "none"}, **options)


# %% look_up_first wrong: takes every block for a call
def look_up_first(client, question, tools, result_for):
    options = {"model": "scripted", "max_tokens": 4096, "tools": tools}
    history = [{"role": "user", "content": question}]
    message = client.messages.create(messages=history, tool_choice={"type": "any"}, **options)
    history += [message.to_param(), {"role": "user", "content": [result_for(b) for b in message.content]}]
    return text_of(client.messages.create(messages=history, tool_choice={"type": "none"}, **options))


# %% look_up_first wrong: no room for an answer
# says: max_tokens
def look_up_first(client, question, tools, result_for):
    options = {"model": "scripted", "max_tokens": 1, "tools": tools}
    history = [{"role": "user", "content": question}]
    message = client.messages.create(messages=history, tool_choice={"type": "any"}, **options)
    results = [result_for(block) for block in message.content if block.type == "tool_use"]
    history += [message.to_param(), {"role": "user", "content": results}]
    return text_of(client.messages.create(messages=history, tool_choice={"type": "none"}, **options))


# %% results_message right: text blocks as content, and is_error on every result
def results_message(message, functions):
    blocks = []
    for block in message.content:
        if block.type == "tool_use":
            try:
                text, failed = json.dumps(functions[block.name](**block.input)), False
            except ToolError as error:
                text, failed = str(error), True
            content = [{"type": "text", "text": text}]
            blocks.append(
                {"type": "tool_result", "tool_use_id": block.id, "content": content, "is_error": failed}
            )
    return {"role": "user", "content": blocks}


# %% results_message wrong: the flag stays on after the first failure
def results_message(message, functions):
    blocks, failed = [], False
    for block in message.content:
        if block.type == "tool_use":
            try:
                text = json.dumps(functions[block.name](**block.input))
            except ToolError as error:
                text, failed = str(error), True
            blocks.append(
                {"type": "tool_result", "tool_use_id": block.id, "content": text, "is_error": failed}
            )
    return {"role": "user", "content": blocks}


# %% calls_to_run right: matches the stop reason, and picks blocks by class
from anthropic.types import ToolUseBlock


def calls_to_run(message):
    match message.stop_reason:
        case "tool_use":
            return [block for block in message.content if isinstance(block, ToolUseBlock)]
    return []


# %% calls_to_run wrong: rules out only the rows that say "run nothing"
def calls_to_run(message):
    if message.stop_reason in (
        "max_tokens",
        "model_context_window_exceeded",
        "refusal",
        "schema_enforcement_failed",
    ):
        return []
    return [block for block in message.content if block.type == "tool_use"]


# %% look_up_first right: changes the choice between requests, and reuses text_of
def look_up_first(client, question, tools, result_for):
    options = {"model": "scripted", "max_tokens": 4096, "tools": tools, "tool_choice": {"type": "any"}}
    history = [{"role": "user", "content": question}]
    message = client.messages.create(messages=history, **options)
    results = [result_for(block) for block in message.content if block.type == "tool_use"]
    history += [message.to_param(), {"role": "user", "content": results}]
    options["tool_choice"] = {"type": "none"}
    return text_of(client.messages.create(messages=history, **options))


# %% look_up_first wrong: only asks the model nicely to stop calling
def look_up_first(client, question, tools, result_for):
    options = {"model": "scripted", "max_tokens": 4096, "tools": tools}
    history = [{"role": "user", "content": question}]
    message = client.messages.create(messages=history, tool_choice={"type": "any"}, **options)
    results = [result_for(block) for block in message.content if block.type == "tool_use"]
    plea = {"type": "text", "text": "Now answer, with no more calls."}
    history += [message.to_param(), {"role": "user", "content": [*results, plea]}]
    return text_of(client.messages.create(messages=history, **options))
