# %% anthropic_calls right: one pass, joined by index
def anthropic_calls(events):
    names, texts, stop = {}, {}, None
    for event in events:
        if event.type == "content_block_start" and event.content_block.type == "tool_use":
            names[event.index], texts[event.index] = event.content_block.name, ""
        elif event.type == "content_block_delta" and event.delta.type == "input_json_delta":
            texts[event.index] += event.delta.partial_json
        elif event.type == "message_delta":
            stop = event.delta.stop_reason
    if stop not in ("tool_use", "end_turn"):
        raise ValueError(f"Stopped with {stop}")
    return [(names[index], json.loads(texts[index] or "{}")) for index in names]


# %% anthropic_calls right: the SDK's types, and the lesson's parse
from anthropic.types import InputJSONDelta, RawContentBlockStartEvent, RawMessageDeltaEvent, ToolUseBlock


def anthropic_calls(events):
    reasons = [e.delta.stop_reason for e in events if isinstance(e, RawMessageDeltaEvent)]
    if reasons not in (["tool_use"], ["end_turn"]):
        raise ValueError("unfinished")
    calls = {}
    for e in events:
        if isinstance(e, RawContentBlockStartEvent) and isinstance(e.content_block, ToolUseBlock):
            calls[e.index] = {"id": e.content_block.id, "name": e.content_block.name, "text": ""}
        elif isinstance(getattr(e, "delta", None), InputJSONDelta):
            calls[e.index]["text"] += e.delta.partial_json
    return [(each["name"], each["arguments"]) for each in parse(calls.values())]


# %% anthropic_calls right: pairs as lists, and it waits for message_stop, as the lesson's table says
def anthropic_calls(events):
    plain = [event.model_dump() for event in events]
    stops = [e["delta"]["stop_reason"] for e in plain if e["type"] == "message_delta"]
    if not stops or stops[-1] not in {"tool_use", "end_turn"} or plain[-1]["type"] != "message_stop":
        raise ValueError("unfinished")
    pairs = []
    for start in plain:
        if start["type"] == "content_block_start" and start["content_block"]["type"] == "tool_use":
            own = [e for e in plain if e["type"] == "content_block_delta" and e["index"] == start["index"]]
            text = "".join(e["delta"]["partial_json"] for e in own)
            pairs.append([start["content_block"]["name"], json.loads(text) if text else {}])
    return pairs


# %% anthropic_calls right: parses each call when its block stops
def anthropic_calls(events):
    pairs, open_calls, stop = [], {}, None
    for event in events:
        match event.type:
            case "content_block_start" if event.content_block.type == "tool_use":
                open_calls[event.index] = [event.content_block.name, ""]
            case "content_block_delta" if event.index in open_calls:
                open_calls[event.index][1] += event.delta.partial_json
            case "content_block_stop" if event.index in open_calls:
                name, text = open_calls.pop(event.index)
                pairs.append((name, json.loads(text or "{}")))
            case "message_delta":
                stop = event.delta.stop_reason
    if stop not in ("tool_use", "end_turn"):
        raise ValueError(stop)
    return pairs


# %% anthropic_calls wrong: refuses only max_tokens, so a broken stream passes
def anthropic_calls(events):
    calls = {}
    for e in events:
        if e.type == "content_block_start" and e.content_block.type == "tool_use":
            calls[e.index] = [e.content_block.name, ""]
        elif e.type == "content_block_delta" and e.index in calls:
            calls[e.index][1] += e.delta.partial_json
        elif e.type == "message_delta" and e.delta.stop_reason not in ("tool_use", "end_turn"):
            raise ValueError("unfinished")
    return [(name, json.loads(text or "{}")) for name, text in calls.values()]


# %% anthropic_calls wrong: a refusal or a pause counts as finished
def anthropic_calls(events):
    stops = [e.delta.stop_reason for e in events if e.type == "message_delta"]
    if not stops or stops == ["max_tokens"]:
        raise ValueError("unfinished")
    calls = {}
    for e in events:
        if e.type == "content_block_start" and e.content_block.type == "tool_use":
            calls[e.index] = [e.content_block.name, ""]
        elif e.type == "content_block_delta" and e.index in calls:
            calls[e.index][1] += e.delta.partial_json
    return [(name, json.loads(text or "{}")) for name, text in calls.values()]


# %% anthropic_calls wrong: a call with no arguments raises
# says: trap 2
def anthropic_calls(events):
    if [e.delta.stop_reason for e in events if e.type == "message_delta"] not in (["tool_use"], ["end_turn"]):
        raise ValueError("unfinished")
    calls = {}
    for e in events:
        if e.type == "content_block_start" and e.content_block.type == "tool_use":
            calls[e.index] = [e.content_block.name, ""]
        elif e.type == "content_block_delta" and e.index in calls:
            calls[e.index][1] += e.delta.partial_json
    return [(name, json.loads(text)) for name, text in calls.values()]


# %% anthropic_calls wrong: keyed by name, so two calls to one tool become one
def anthropic_calls(events):
    if [e.delta.stop_reason for e in events if e.type == "message_delta"] not in (["tool_use"], ["end_turn"]):
        raise ValueError("unfinished")
    texts = {}
    for e in events:
        if e.type == "content_block_start" and e.content_block.type == "tool_use":
            name = e.content_block.name
            texts[name] = ""
        elif e.type == "content_block_delta" and e.delta.type == "input_json_delta":
            texts[name] += e.delta.partial_json
    return [(name, json.loads(text or "{}")) for name, text in texts.items()]


# %% anthropic_calls wrong: takes the block's placeholder for the arguments
def anthropic_calls(events):
    if [e.delta.stop_reason for e in events if e.type == "message_delta"] not in (["tool_use"], ["end_turn"]):
        raise ValueError("unfinished")
    blocks = [e.content_block for e in events if e.type == "content_block_start"]
    return [(block.name, block.input) for block in blocks if block.type == "tool_use"]


# %% anthropic_calls wrong: takes a block's index for its place among the calls
def anthropic_calls(events):
    if [e.delta.stop_reason for e in events if e.type == "message_delta"] not in (["tool_use"], ["end_turn"]):
        raise ValueError("unfinished")
    calls = []
    for e in events:
        if e.type == "content_block_start" and e.content_block.type == "tool_use":
            calls.append([e.content_block.name, ""])
        elif e.type == "content_block_delta" and e.delta.type == "input_json_delta":
            calls[e.index][1] += e.delta.partial_json
    return [(name, json.loads(text or "{}")) for name, text in calls]


# %% anthropic_calls wrong: refuses a plain answer
def anthropic_calls(events):
    if [e.delta.stop_reason for e in events if e.type == "message_delta"] != ["tool_use"]:
        raise ValueError("unfinished")
    calls = {}
    for e in events:
        if e.type == "content_block_start" and e.content_block.type == "tool_use":
            calls[e.index] = [e.content_block.name, ""]
        elif e.type == "content_block_delta" and e.index in calls:
            calls[e.index][1] += e.delta.partial_json
    return [(name, json.loads(text or "{}")) for name, text in calls.values()]


# %% anthropic_calls wrong: trusts whatever parses
def anthropic_calls(events):
    calls = {}
    for e in events:
        if e.type == "content_block_start" and e.content_block.type == "tool_use":
            calls[e.index] = [e.content_block.name, ""]
        elif e.type == "content_block_delta" and e.index in calls:
            calls[e.index][1] += e.delta.partial_json
    return [(name, json.loads(text or "{}")) for name, text in calls.values()]


# %% city_so_far right: from_json, with empty text set apart
from pydantic_core import from_json


def city_so_far(text):
    if not text.strip():
        return None
    return from_json(text, allow_partial=True).get("city")


# %% city_so_far right: from_json, and any ValueError means not yet
import pydantic_core


def city_so_far(text):
    try:
        return pydantic_core.from_json(text, allow_partial=True)["city"]
    except (ValueError, KeyError):
        return None


# %% city_so_far right: closes the object at each place where that could work
def city_so_far(text):
    for end in range(len(text), 0, -1):
        for closing in ("", "}"):
            try:
                return json.loads(text[:end] + closing).get("city")
            except ValueError:
                pass
    return None


# %% city_so_far right: a pattern for one whole JSON string
import re


def city_so_far(text):
    found = re.search(r'"city"\s*:\s*("(?:[^"\\]|\\.)*")', text)
    return json.loads(found[1]) if found else None


# %% city_so_far wrong: raises before any text has come
from pydantic_core import from_json


def city_so_far(text):
    return from_json(text, allow_partial=True).get("city")


# %% city_so_far wrong: shows half a name
from pydantic_core import from_json


def city_so_far(text):
    return from_json(text or "{}", allow_partial="trailing-strings").get("city")


# %% city_so_far wrong: waits for the whole object
def city_so_far(text):
    try:
        return json.loads(text)["city"]
    except ValueError:
        return None


# %% city_so_far wrong: takes the first value, whatever its key
from pydantic_core import from_json


def city_so_far(text):
    return next(iter(from_json(text or "{}", allow_partial=True).values()), None)


# %% city_so_far wrong: a pattern that allows no space after the colon
import re


def city_so_far(text):
    found = re.search(r'"city":"([^"]*)"', text)
    return found[1] if found else None


# %% city_so_far wrong: leaves JSON's escapes in the name
import re


def city_so_far(text):
    found = re.search(r'"city"\s*:\s*"([^"]*)"', text)
    return found[1] if found else None


# %% city_so_far wrong: empty text where the task says None
from pydantic_core import from_json


def city_so_far(text):
    return from_json(text or "{}", allow_partial=True).get("city", "")


# %% city_so_far wrong: forgets the import
# says: NameError
# never says: nothing to read
def city_so_far(text):
    return core.from_json(text or "{}", allow_partial=True).get("city")


# %% anthropic_calls right: finds the stop reason first, then gathers each block's text
def anthropic_calls(events):
    import json

    stops = [event.delta.stop_reason for event in events if event.type == "message_delta"]
    if not stops or stops[-1] not in ("tool_use", "end_turn"):
        raise ValueError("unfinished")
    found = []
    for opening in events:
        if opening.type == "content_block_start" and opening.content_block.type == "tool_use":
            own = [e for e in events if e.type == "content_block_delta" and e.index == opening.index]
            text = "".join(e.delta.partial_json for e in own)
            found.append((opening.content_block.name, json.loads(text or "{}")))
    return found


# %% anthropic_calls wrong: refuses max_tokens and a missing reason, and trusts any other
def anthropic_calls(events):
    import json

    stops = [event.delta.stop_reason for event in events if event.type == "message_delta"]
    if not stops or stops[-1] == "max_tokens":
        raise ValueError("unfinished")
    found = []
    for opening in events:
        if opening.type == "content_block_start" and opening.content_block.type == "tool_use":
            own = [e for e in events if e.type == "content_block_delta" and e.index == opening.index]
            text = "".join(e.delta.partial_json for e in own)
            found.append((opening.content_block.name, json.loads(text or "{}")))
    return found


# %% city_so_far right: treats any text that can't be read as no city yet
def city_so_far(text):
    import pydantic_core

    try:
        return pydantic_core.from_json(text, allow_partial=True)["city"]
    except (ValueError, KeyError):
        return None


# %% city_so_far wrong: waits for the comma or brace after the value
def city_so_far(text):
    import pydantic_core

    if not text.strip():
        return None
    arguments = pydantic_core.from_json(text, allow_partial=True)
    if list(arguments)[-1:] == ["city"] and text.endswith('"'):
        return None
    return arguments.get("city")
