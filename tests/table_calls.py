"""Call a table's `aggregate` from its parts, which tests vary one at a time."""

MEASURES = {"sum": "sum of", "average": "average", "min": "lowest", "max": "highest"}
MEASURES |= {"count": "count of", "count_distinct": "count of different"}


def aggregate(toolbox, parts):
    parts = dict(parts)
    offered = toolbox["aggregate"].schema["properties"]["for_each"]["anyOf"][0]["enum"]
    dates = [name.removeprefix("day of ") for name in offered if name.startswith("day of ")]
    dated = parts.pop("date_column", next(iter(dates), None))
    groups = [parts.pop("group_by")] if "group_by" in parts else []
    if "period" in parts:
        groups.append(f"{parts.pop('period')} of {dated}")
    where = []
    for prefix in ("filter", "filter2"):
        if f"{prefix}_column" in parts:
            value = str(parts.pop(f"{prefix}_value"))
            sign = "" if value.startswith(("!=", "<", ">")) else "="
            where.append(parts.pop(f"{prefix}_column") + sign + value)
    for name, sign in (("date_from", ">="), ("date_to", "<=")):
        if name in parts:
            where.append(dated + sign + parts.pop(name))
    measure = f"{MEASURES[parts.pop('function', 'sum')]} {parts.pop('column', 'rows')}"
    grouping = dict(zip(["for_each", "and_each"], groups or ["nothing"], strict=False))
    return toolbox.call("aggregate", {"measure": measure, "where": where} | grouping | parts)


def figures(toolbox, name, arguments):
    """A call's result, without the sentence that says what was computed."""
    result = aggregate(toolbox, arguments) if name == "aggregate" else toolbox.call(name, arguments)
    assert result.ok, result.content
    return {key: value for key, value in result.value.items() if key != "computed"}
