"""From a model's text to a plan. The text looks like Python, but it is only parsed and never executed."""

import ast
import textwrap
from collections.abc import Iterable
from typing import Any

from fivesteps.conversation import Json
from fivesteps.planning.steps import BadPlan, Plan, Reference, Step
from fivesteps.tools import Tool
from fivesteps.tools.arguments import clip

MAX_LENGTH = 10_000
_JSON_WORDS = {"true": True, "false": False, "null": None}
_FORM = 'Write only lines such as b = tool("text", 7, a.field).'


def read_plan(text: str, tools: Iterable[Tool]) -> Plan:
    """Read lines of `name = tool(arguments)`, or raise BadPlan. `tools` name the arguments given in order."""
    parameters = {tool.name: list(tool.schema.get("properties", {})) for tool in tools}
    plan: Plan = {}
    try:
        for statement in _statements(text):
            match statement:
                case ast.Assign([ast.Name(name)], ast.Call(ast.Name(tool)) as call):
                    if name in plan or name in _JSON_WORDS:
                        raise BadPlan(f"The name {clip(name)} is taken. Give each step a name of its own.")
                    plan[name] = Step(tool, _arguments(call, parameters.get(tool, [])))
                case _:
                    raise BadPlan(f"{_quoted(statement)} is not a step. {_FORM}")
    except (RecursionError, MemoryError):  # Python's parser raises either
        raise BadPlan(f"The plan is nested too deeply. {_FORM}") from None
    return plan


def _statements(text: str) -> list[ast.stmt]:
    if not isinstance(text, str):  # such as the answer of a run that was cut short
        raise BadPlan(f"There is no plan to read. {_FORM}")
    if len(text) > MAX_LENGTH:
        raise BadPlan(f"The plan is longer than {MAX_LENGTH:,} characters. Write a shorter one.")
    lines = textwrap.dedent(text).strip().split("\n")
    if lines[0].startswith("```") and lines[-1] == "```":  # models like to put code in a Markdown block
        lines = lines[1:-1]
    try:
        return ast.parse("\n".join(lines)).body
    except SyntaxError as error:
        raise BadPlan(f"{clip((error.text or '').strip(), 80)!r} can't be read. {_FORM}") from None
    except ValueError:  # a null character, or half of a surrogate pair
        raise BadPlan(f"The plan can't be read. {_FORM}") from None


def _arguments(call: ast.Call, parameters: list[str]) -> Json:
    arguments: Json = {}
    for position, node in enumerate(call.args):
        # One too many gets a name that no tool has, so the check reports it.
        name = parameters[position] if position < len(parameters) else f"#{position + 1}"
        arguments[name] = _value(node)
    for keyword in call.keywords:
        if keyword.arg is None or keyword.arg in arguments:
            raise BadPlan(f"{_quoted(call)} must give each argument once, in order or by name.")
        arguments[keyword.arg] = _value(keyword.value)
    return arguments


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Constant(str() | int() | float() | None as value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            return -number
        case ast.Name(word) if word in _JSON_WORDS:
            return _JSON_WORDS[word]
        case ast.List(items) | ast.Tuple(items):
            return [_value(item) for item in items]
        case ast.Dict(keys, items):
            return {_key(key, node): _value(item) for key, item in zip(keys, items, strict=True)}
    return _reference(node)


def _key(key: ast.expr | None, whole: ast.Dict) -> str:
    match key:
        case ast.Constant(str(text)):
            return text
    raise BadPlan(f"The keys of {_quoted(whole)} must be text.")


def _reference(node: ast.expr) -> Reference:
    part: str | int
    match node:
        case ast.Name(step):
            return Reference(step)
        case ast.Attribute(inner, field):
            part = field
        case ast.Subscript(inner, ast.Constant(str() | int() as key)):
            part = key
        case ast.Subscript(inner, ast.UnaryOp(ast.USub(), ast.Constant(int(from_the_end)))):
            part = -from_the_end
        case _:
            raise BadPlan(
                f"{_quoted(node)} is neither a value nor a part of a result. "
                "A plan can't calculate, and each call needs a line of its own."
            )
    start = _reference(inner)
    return Reference(start.step, (*start.path, part))


def _quoted(node: ast.AST) -> str:
    try:
        return repr(clip(ast.unparse(node), 80))
    except ValueError:  # Python refuses to write out a number of thousands of digits
        return "A part of the plan"
