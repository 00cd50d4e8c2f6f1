# %% first_tool right: written out like revenue_tool
first_tool = {
    "type": "function",
    "name": "customer_spend",
    "description": "How much one customer spent in one month, in any city.",
    "parameters": {
        "type": "object",
        "properties": {
            "customer_id": {"type": "integer", "description": "The user's number."},
            "month": {"type": "string", "description": "Written YYYY-MM."},
        },
        "required": ["month", "customer_id"],
    },
}

# %% first_tool right: built from the lesson's dicts, and strict
spend = {"customer_id": {"type": "integer"}, "month": schema["properties"]["month"]}
first_tool = strict_tool | {
    "name": "customer_spend",
    "description": "A user's purchases, in lei.",
    "parameters": strict_tool["parameters"] | {"properties": spend, "required": list(spend)},
}

# %% first_tool right: pydantic and the SDK's type, with the format in the tool's description
from openai.types.responses import FunctionTool
from pydantic import BaseModel


class Spend(BaseModel):
    customer_id: int
    month: str


first_tool = FunctionTool(
    type="function",
    name="customer_spend",
    description="What a customer paid in a month (yyyy-mm).",
    parameters=Spend.model_json_schema(),
)

# %% first_tool right: a pattern, a minimum and a tuple
spend = {
    "customer_id": {"type": "integer", "minimum": 1},
    "month": {"type": "string", "pattern": r"^\d{4}-\d{2}$", "description": "YYYY-MM"},
}
parameters = {"type": "object", "properties": spend, "required": ("customer_id", "month")}
first_tool = dict(type="function", name="customer_spend", description="Spending.", parameters=parameters)

# %% first_tool wrong: required is one string
# says: required
spend = {"customer_id": {"type": "integer"}, "month": schema["properties"]["month"]}
parameters = {"type": "object", "properties": spend, "required": "customer_id, month"}
first_tool = dict(type="function", name="customer_spend", description="Spending.", parameters=parameters)

# %% first_tool wrong: Python's name for the type
spend = {"customer_id": {"type": "int"}, "month": schema["properties"]["month"]}
parameters = {"type": "object", "properties": spend, "required": list(spend)}
first_tool = dict(type="function", name="customer_spend", description="Spending.", parameters=parameters)

# %% first_tool wrong: the id may be a fraction
spend = {"customer_id": {"type": "number"}, "month": schema["properties"]["month"]}
parameters = {"type": "object", "properties": spend, "required": list(spend)}
first_tool = dict(type="function", name="customer_spend", description="Spending.", parameters=parameters)

# %% first_tool wrong: the month is optional
spend = {"customer_id": {"type": "integer"}, "month": schema["properties"]["month"]}
parameters = {"type": "object", "properties": spend, "required": ["customer_id"]}
first_tool = dict(type="function", name="customer_spend", description="Spending.", parameters=parameters)

# %% first_tool wrong: nothing says how a month is written
# says: YYYY-MM
spend = {"customer_id": {"type": "integer"}, "month": {"type": "string", "description": "The month."}}
parameters = {"type": "object", "properties": spend, "required": list(spend)}
first_tool = dict(type="function", name="customer_spend", description="Spending.", parameters=parameters)

# %% first_tool wrong: the month is described as a day
spend = {"customer_id": {"type": "integer"}, "month": {"type": "string", "description": "As YYYY-MM-DD."}}
parameters = {"type": "object", "properties": spend, "required": list(spend)}
first_tool = dict(type="function", name="customer_spend", description="Spending.", parameters=parameters)

# %% first_tool wrong: keeps the description of revenue
spend = {"customer_id": {"type": "integer"}, "month": schema["properties"]["month"]}
parameters = {"type": "object", "properties": spend, "required": list(spend)}
first_tool = revenue_tool | {"name": "customer_spend", "parameters": parameters}

# %% first_tool wrong: a description that says nothing
spend = {"customer_id": {"type": "integer"}, "month": schema["properties"]["month"]}
parameters = {"type": "object", "properties": spend, "required": list(spend)}
first_tool = dict(type="function", name="customer_spend", description="Gets data.", parameters=parameters)

# %% first_tool wrong: keeps the city
spend = schema["properties"] | {"customer_id": {"type": "integer"}}
parameters = {"type": "object", "properties": spend, "required": ["customer_id", "month"]}
first_tool = dict(type="function", name="customer_spend", description="Spending.", parameters=parameters)

# %% first_tool wrong: in the shape of Chat Completions
# says: Chat Completions
spend = {"customer_id": {"type": "integer"}, "month": schema["properties"]["month"]}
parameters = {"type": "object", "properties": spend, "required": list(spend)}
inner = {"name": "customer_spend", "description": "Spending.", "parameters": parameters}
first_tool = {"type": "function", "function": inner}

# %% first_tool wrong: strict, but open to other properties
spend = {"customer_id": {"type": "integer"}, "month": schema["properties"]["month"]}
parameters = {"type": "object", "properties": spend, "required": list(spend)}
first_tool = strict_tool | {"name": "customer_spend", "description": "Spending.", "parameters": parameters}

# %% first_tool wrong: the function itself
first_tool = revenue


# %% next_input right: reuses result_for
def next_input(history, response, functions):
    calls = [item for item in response.output if item.type == "function_call"]
    return [*history, *response.output, *[result_for(call) for call in calls]]


# %% next_input right: dicts, plain error text, and a history that grows in place
def next_input(history, response, functions):
    history.extend(item.to_dict() for item in response.output)
    for item in response.output:
        if item.type == "function_call":
            try:
                output = json.dumps(functions[item.name](**json.loads(item.arguments)), indent=2)
            except ToolError as error:
                output = f"Error: {error}"
            print(output)
            history.append({"type": "function_call_output", "call_id": item.call_id, "output": output})
    return history


# %% next_input right: the SDK's type, str() for the result, and results in reverse
from openai.types.responses import ResponseFunctionToolCall


def next_input(history, response, functions):
    results = []
    for item in reversed(response.output):
        if isinstance(item, ResponseFunctionToolCall):
            try:
                value = functions[item.name](**json.loads(item.arguments))
            except Exception as error:
                value = {"error": str(error)}
            results.append({"type": "function_call_output", "call_id": item.call_id, "output": str(value)})
    return history + response.output + results


# %% next_input wrong: drops the reasoning
# says: reasoning
def next_input(history, response, functions):
    calls = [item for item in response.output if item.type == "function_call"]
    return [*history, *calls, *map(result_for, calls)]


# %% next_input wrong: drops the model's remark
def next_input(history, response, functions):
    kept = [item for item in response.output if item.type != "message"]
    return [*history, *kept, *[result_for(item) for item in kept if item.type == "function_call"]]


# %% next_input wrong: keeps only the first item of the history
def next_input(history, response, functions):
    calls = [item for item in response.output if item.type == "function_call"]
    return [history[0], *response.output, *map(result_for, calls)]


# %% next_input wrong: takes every item but the first for a call
def next_input(history, response, functions):
    return [*history, *response.output, *map(result_for, response.output[1:])]


# %% next_input wrong: ties results to the item's id
# says: call_id
def next_input(history, response, functions):
    calls = [item for item in response.output if item.type == "function_call"]
    return [*history, *response.output, *[result_for(call) | {"call_id": call.id} for call in calls]]


# %% next_input wrong: lets a ToolError out
# says: ToolError
def next_input(history, response, functions):
    items = [*history, *response.output]
    for item in response.output:
        if item.type == "function_call":
            output = json.dumps(functions[item.name](**json.loads(item.arguments)))
            items.append({"type": "function_call_output", "call_id": item.call_id, "output": output})
    return items


# %% next_input wrong: hides the error's message
def next_input(history, response, functions):
    results = [result_for(item) for item in response.output if item.type == "function_call"]
    results = [each | {"output": "failed"} if "error" in each["output"] else each for each in results]
    return [*history, *response.output, *results]


# %% next_input wrong: the output is a dict
def next_input(history, response, functions):
    results = [result_for(item) for item in response.output if item.type == "function_call"]
    return [*history, *response.output, *[each | {"output": json.loads(each["output"])} for each in results]]


# %% next_input wrong: results come before the turn
def next_input(history, response, functions):
    results = [result_for(item) for item in response.output if item.type == "function_call"]
    return [*history, *results, *response.output]


# %% next_input wrong: every call is taken for revenue
def next_input(history, response, functions):
    items = [*history, *response.output]
    for item in response.output:
        if item.type == "function_call":
            output = run("revenue", item.arguments)
            items.append({"type": "function_call_output", "call_id": item.call_id, "output": output})
    return items


# %% next_input wrong: runs each call twice
def next_input(history, response, functions):
    calls = [item for item in response.output if item.type == "function_call"]
    return [*history, *response.output, *[result_for(call) for call in calls if result_for(call)]]


# %% next_input wrong: uses the lesson's results
def next_input(history, response, functions):
    return [*history, *response.output, *results]


# %% next_input wrong: returns nothing
def next_input(history, response, functions):
    history += response.output


# %% top_products_tool right: a list of types
fields = {"month": {"type": "string"}, "limit": {"type": ["null", "integer"]}}
top_products_tool["parameters"].update(properties=fields, required=list(fields), additionalProperties=False)

# %% top_products_tool right: anyOf, with bounds
limit = {"anyOf": [{"type": "integer", "minimum": 1, "maximum": 10}, {"type": "null"}]}
fields = {"month": schema["properties"]["month"], "limit": limit}
parameters = strict_tool["parameters"] | {"properties": fields, "required": list(fields)}
top_products_tool = top_products_tool | {"parameters": parameters}

# %% top_products_tool right: from pydantic
from pydantic import BaseModel


class Top(BaseModel, extra="forbid"):
    month: str
    limit: int | None


top_products_tool = top_products_tool | {"parameters": Top.model_json_schema()}

# %% top_products_tool wrong: gives up strictness
fields = {"month": {"type": "string"}, "limit": {"type": ["integer", "null"]}}
parameters = strict_tool["parameters"] | {"properties": fields, "required": list(fields)}
top_products_tool = top_products_tool | {"parameters": parameters, "strict": False}

# %% top_products_tool wrong: the limit must be chosen
fields = {"month": {"type": "string"}, "limit": {"type": "integer"}}
parameters = strict_tool["parameters"] | {"properties": fields, "required": list(fields)}
top_products_tool = top_products_tool | {"parameters": parameters}

# %% top_products_tool wrong: OpenAPI's nullable
fields = {"month": {"type": "string"}, "limit": {"type": "integer", "nullable": True}}
parameters = strict_tool["parameters"] | {"properties": fields, "required": list(fields)}
top_products_tool = top_products_tool | {"parameters": parameters}

# %% top_products_tool wrong: the month may be null too
fields = {"month": {"type": ["string", "null"]}, "limit": {"type": ["integer", "null"]}}
parameters = strict_tool["parameters"] | {"properties": fields, "required": list(fields)}
top_products_tool = top_products_tool | {"parameters": parameters}

# %% top_products_tool wrong: the limit is gone
parameters = strict_tool["parameters"] | {"properties": {"month": {"type": "string"}}, "required": ["month"]}
top_products_tool = top_products_tool | {"parameters": parameters}

# %% top_products_tool wrong: None where JSON Schema says "null"
fields = {"month": {"type": "string"}, "limit": {"type": ["integer", None]}}
parameters = strict_tool["parameters"] | {"properties": fields, "required": list(fields)}
top_products_tool = top_products_tool | {"parameters": parameters}

# %% top_products_tool wrong: the limit is not required
fields = {"month": {"type": "string"}, "limit": {"type": ["integer", "null"]}}
parameters = strict_tool["parameters"] | {"properties": fields, "required": ["month"]}
top_products_tool = top_products_tool | {"parameters": parameters}

# %% top_products_tool wrong: the limit is text
fields = {"month": {"type": "string"}, "limit": {"type": ["string", "null"]}}
parameters = strict_tool["parameters"] | {"properties": fields, "required": list(fields)}
top_products_tool = top_products_tool | {"parameters": parameters}


# %% first_tool right: the schema comes from pydantic, and the description gives the month's form
from pydantic import BaseModel


class SpendArguments(BaseModel):
    customer_id: int
    month: str


first_tool = {
    "type": "function",
    "name": "customer_spend",
    "description": "What a user paid us in a month. Write the month as YYYY-MM.",
    "parameters": SpendArguments.model_json_schema(),
}

# %% first_tool wrong: required sits beside the schema, not in it
first_tool = {
    "type": "function",
    "name": "customer_spend",
    "description": "How much one customer spent in one month.",
    "parameters": {
        "type": "object",
        "properties": {
            "customer_id": {"type": "integer", "description": "The customer's id."},
            "month": {"type": "string", "description": "The month, as YYYY-MM."},
        },
    },
    "required": ["customer_id", "month"],
}


# %% next_input right: dicts throughout, and an error as plain words
def next_input(history, response, functions):
    items = history + [item.to_dict() for item in response.output]
    for item in response.output:
        if item.type != "function_call":
            continue
        try:
            output = json.dumps(functions[item.name](**json.loads(item.arguments)))
        except ToolError as error:
            output = f"Error: {error}"
        items.append({"type": "function_call_output", "call_id": item.call_id, "output": output})
    return items


# %% next_input wrong: keeps one call for each tool's name
def next_input(history, response, functions):
    calls = {item.name: item for item in response.output if item.type == "function_call"}
    return [*history, *response.output, *map(result_for, calls.values())]


# %% top_products_tool right: null comes first in an anyOf
top_products_tool = {
    "type": "function",
    "name": "top_products",
    "description": "Best sellers.",
    "strict": True,
}
limit = {"anyOf": [{"type": "null"}, {"type": "integer"}], "description": "Null means 3."}
top_products_tool["parameters"] = {
    "type": "object",
    "properties": {"month": {"type": "string"}, "limit": limit},
    "required": ["limit", "month"],
    "additionalProperties": False,
}

# %% top_products_tool wrong: Python's None in place of the type's name
top_products_tool = {
    "type": "function",
    "name": "top_products",
    "description": "Best sellers.",
    "strict": True,
}
top_products_tool["parameters"] = {
    "type": "object",
    "properties": {"month": {"type": "string"}, "limit": {"type": ["integer", None]}},
    "required": ["month", "limit"],
    "additionalProperties": False,
}
