"""All that can be known to be wrong with a plan before any of it runs."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from fivesteps.planning.steps import BadPlan, Plan, Step
from fivesteps.tools import Tool, Toolbox
from fivesteps.tools.access import Who
from fivesteps.tools.arguments import clip

MOST_PROBLEMS = 5  # in one message


def check_plan(plan: Plan, toolbox: Toolbox, *, user: Who = None) -> None:
    """Raise BadPlan for its size, a tool that is not on offer, a wrong parameter or reference, or a cycle."""
    if len(plan) > toolbox.max_calls:
        raise BadPlan(f"The plan has {len(plan)} steps, and may have {toolbox.max_calls} at most.")
    tools = {tool.name: tool for tool in toolbox.offered_to(user)}
    problems = []
    for name, step in plan.items():
        found = [*_wrong_call(step, tools), *_wrong_references(step, plan, tools)]
        problems += [f"Step {clip(name)}: {problem}" for problem in found]
    if problems:
        raise BadPlan("\n".join(problems[:MOST_PROBLEMS]))
    try:
        TopologicalSorter(waits_for(plan, toolbox)).prepare()
    except CycleError as error:
        circle = " -> ".join(map(clip, error.args[1]))
        raise BadPlan(f"These steps wait for each other: {circle}. Refer only to earlier steps.") from None


def waits_for(plan: Plan, toolbox: Toolbox) -> dict[str, list[str]]:
    """For each step, those that it refers to, and each write above it, which may change what it finds."""
    graph: dict[str, list[str]] = {}
    writes: set[str] = set()
    for name, step in plan.items():
        graph[name] = sorted(step.needs | writes)
        if toolbox[step.tool].writes:
            writes.add(name)
    return graph


def _wrong_call(step: Step, tools: dict[str, Tool]) -> Iterator[str]:
    if step.tool not in tools:
        yield f"there is no tool {clip(step.tool)}. The tools are: {', '.join(tools) or 'none'}."
        return
    schema = tools[step.tool].schema
    parameters = schema.get("properties", {})
    lacks_one = not step.arguments.keys() >= set(schema.get("required", []))
    has_a_spare = schema.get("additionalProperties") is False and step.arguments.keys() - parameters.keys()
    if lacks_one or has_a_spare:
        yield f"the arguments must fit {step.tool}({', '.join(parameters)})."


def _wrong_references(step: Step, plan: Plan, tools: dict[str, Tool]) -> Iterator[str]:
    for reference in step.references:
        if reference.step not in plan:
            yield f"there is no step {clip(reference.step)}. If that is text, put it in quotes."
            continue
        source = tools.get(plan[reference.step].tool)
        fields = {part for part in reference.path if isinstance(part, str)}
        if source and source.columns is not None and not fields <= set(source.columns):
            yield f"there is no {clip(reference)}. {source.name} gives: {', '.join(sorted(source.columns))}."
