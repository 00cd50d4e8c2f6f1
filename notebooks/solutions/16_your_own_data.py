# %% share_only
def share_only(table, names):
    others = [column.name for column in table.columns if column.name not in names]
    return table.toolbox(exclude=others, include=names)


# %% takings
from fivesteps import ToolError


def takings(toolbox, station):
    conditions = [f"Station={station}", "Status!=open"]
    result = toolbox.call("aggregate", {"measure": "sum of Amount", "where": conditions})
    if not result.ok:
        raise ToolError(json.loads(result.content)["message"])  # it names the closest stations
    return Decimal(result.value.get("sum of Amount", 0))  # when no row is left, there is no figure
