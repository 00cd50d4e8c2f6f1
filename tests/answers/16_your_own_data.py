# %% share_only right: excludes the rest, and includes the named
def share_only(table, names):
    others = [column.name for column in table.columns if column.name not in names]
    return table.toolbox(exclude=others, include=names)


# %% share_only right: a set difference
def share_only(table, names):
    return table.toolbox(sorted({column.name for column in table.columns} - set(names)), list(names))


# %% share_only right: names from the profile, and every column included
def share_only(table, names):
    every = [column["name"] for column in table.profile()["columns"]]
    return table.toolbox(include=every, exclude=[name for name in every if name not in names])


# %% share_only wrong: include alone hides nothing
def share_only(table, names):
    return table.toolbox(include=names)


# %% share_only wrong: a named contact column stays hidden
def share_only(table, names):
    return table.toolbox(exclude=[column.name for column in table.columns if column.name not in names])


# %% share_only wrong: hides the named columns
def share_only(table, names):
    return table.toolbox(exclude=names)


# %% share_only wrong: knows only the sample's columns, so a new one is shared
def share_only(table, names):
    known = [
        "Booking No",
        "Date",
        "Station",
        "Bike",
        "Customer",
        "Email",
        "Phone",
        "Days",
        "Amount",
        "Status",
    ]
    present = [column.name for column in table.columns if column.name in known]
    return table.toolbox(exclude=[name for name in present if name not in names], include=names)


# %% share_only wrong: a part of a name counts as named
def share_only(table, names):
    others = [column.name for column in table.columns if column.name not in " ".join(names)]
    return table.toolbox(exclude=others, include=names)


# %% share_only wrong: the preview, and not a toolbox
def share_only(table, names):
    others = [column.name for column in table.columns if column.name not in names]
    return table.preview(exclude=others, include=names)


# %% share_only wrong: includes the hidden columns in place of the named ones
def share_only(table, names):
    shared = {column.name for column in table.columns} - set(table.left_out())
    return table.toolbox(exclude=sorted(shared - set(names)), include=table.left_out())


# %% takings right: as a float, with a message of its own
from fivesteps import ToolError


def takings(toolbox, station):
    conditions = [f"Station={station}", "Status!=open"]
    result = toolbox.call("aggregate", {"measure": "sum of Amount", "where": conditions})
    if not result.ok:
        raise ToolError(f"There is no station called {station}.")
    return float(result.value.get("sum of Amount", 0))


# %% takings right: names the statuses that count
from fivesteps import ToolError


def takings(toolbox, station):
    conditions = [f"Station={station}", "Status=paid|refunded"]
    result = toolbox.call("aggregate", {"measure": "sum of Amount", "where": conditions})
    if not result.ok:
        raise ToolError(json.loads(result.content)["message"])
    return Decimal(result.value.get("sum of Amount", 0))


# %% takings right: adds up the statuses in Python
from fivesteps import ToolError


def takings(toolbox, station):
    result = toolbox.call(
        "aggregate", {"measure": "sum of Amount", "for_each": "Status", "where": [f"Station={station}"]}
    )
    if not result.ok:
        raise ToolError(result.content)
    return sum(Decimal(row["sum of Amount"]) for row in result.value["rows"] if row["Status"] != "open")


# %% takings wrong: counts open bookings
from fivesteps import ToolError


def takings(toolbox, station):
    conditions = [f"Station={station}"]
    result = toolbox.call("aggregate", {"measure": "sum of Amount", "where": conditions})
    if not result.ok:
        raise ToolError(json.loads(result.content)["message"])
    return Decimal(result.value.get("sum of Amount", 0))


# %% takings wrong: forgets the refunds
from fivesteps import ToolError


def takings(toolbox, station):
    conditions = [f"Station={station}", "Status=paid"]
    result = toolbox.call("aggregate", {"measure": "sum of Amount", "where": conditions})
    if not result.ok:
        raise ToolError(json.loads(result.content)["message"])
    return Decimal(result.value.get("sum of Amount", 0))


# %% takings wrong: every station
from fivesteps import ToolError


def takings(toolbox, station):
    conditions = ["Status!=open"]
    result = toolbox.call("aggregate", {"measure": "sum of Amount", "where": conditions})
    if not result.ok:
        raise ToolError(json.loads(result.content)["message"])
    return Decimal(result.value.get("sum of Amount", 0))


# %% takings wrong: a misspelling is a zero
# says: true zero
def takings(toolbox, station):
    conditions = [f"Station={station}", "Status!=open"]
    result = toolbox.call("aggregate", {"measure": "sum of Amount", "where": conditions})
    if not result.ok:
        return 0
    return Decimal(result.value.get("sum of Amount", 0))


# %% takings wrong: fails when every booking is open
# says: a note and no figure
from fivesteps import ToolError


def takings(toolbox, station):
    conditions = [f"Station={station}", "Status!=open"]
    result = toolbox.call("aggregate", {"measure": "sum of Amount", "where": conditions})
    if not result.ok:
        raise ToolError(json.loads(result.content)["message"])
    return Decimal(result.value["sum of Amount"])


# %% takings wrong: a true zero is an error
from fivesteps import ToolError


def takings(toolbox, station):
    conditions = [f"Station={station}", "Status!=open"]
    result = toolbox.call("aggregate", {"measure": "sum of Amount", "where": conditions})
    if not result.ok or "note" in result.value:
        raise ToolError("No such station.")
    return Decimal(result.value.get("sum of Amount", 0))


# %% takings wrong: None for a true zero
from fivesteps import ToolError


def takings(toolbox, station):
    conditions = [f"Station={station}", "Status!=open"]
    result = toolbox.call("aggregate", {"measure": "sum of Amount", "where": conditions})
    if not result.ok:
        raise ToolError(json.loads(result.content)["message"])
    figure = result.value.get("sum of Amount")
    return figure and Decimal(figure)


# %% takings wrong: an error that the model never sees
def takings(toolbox, station):
    conditions = [f"Station={station}", "Status!=open"]
    result = toolbox.call("aggregate", {"measure": "sum of Amount", "where": conditions})
    if not result.ok:
        raise ValueError(json.loads(result.content)["message"])
    return Decimal(result.value.get("sum of Amount", 0))


# %% takings wrong: whole euros
from fivesteps import ToolError


def takings(toolbox, station):
    conditions = [f"Station={station}", "Status!=open"]
    result = toolbox.call("aggregate", {"measure": "sum of Amount", "where": conditions})
    if not result.ok:
        raise ToolError(json.loads(result.content)["message"])
    return round(float(result.value.get("sum of Amount", 0)))


# %% takings wrong: the figure, still as text
from fivesteps import ToolError


def takings(toolbox, station):
    conditions = [f"Station={station}", "Status!=open"]
    result = toolbox.call("aggregate", {"measure": "sum of Amount", "where": conditions})
    if not result.ok:
        raise ToolError(json.loads(result.content)["message"])
    return result.value.get("sum of Amount", 0)
