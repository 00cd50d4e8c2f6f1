"""Checks for lesson 16: an allow-list of columns, and a business rule."""

from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fivesteps import Toolbox, ToolError
from fivesteps.course.exercises import attempt, draws, exercise
from fivesteps.tables import Table, load

STAFF = """Team,Team Leader,Email,Salary,Days,Sick Days
North,Ana,ana@example.com,5100,3,1
South,Dan,dan@example.com,4800,4,0
"""


def _table(text: str) -> Table:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "export.csv"
        path.write_text(text, encoding="utf-8")
        return load(path, keep="doubtful")


@exercise()
def share_only(answer: Any) -> None:
    table = _table(STAFF)
    columns = [column.name for column in table.columns]
    choices = [["Team", "Days"], ["Email", "Salary"], ["Team Leader", "Sick Days"], columns]
    for names in choices + [random.sample(columns, 3) for random in draws(2)]:
        trial = attempt(answer, table, names, tried=f"sharing {names} of a table with the columns {columns}")
        trial.expect(isinstance(trial.value, Toolbox), "a toolbox, from table.toolbox(...)")
        known = list(trial.value.call("describe_table", {}).value.get("columns", []))
        hint = ""
        if set(known) == set(columns) - {"Email"}:
            hint = "Only exclude= hides a column."
        elif set(names) - set(known) == {"Email"}:
            hint = "Contact details stay hidden unless they are in include=."
        trial.expect(
            set(known) == set(names), f"tools that know {names}", got=f"tools that know {known}", hint=hint
        )


STATUSES = {
    "Bonn": ["paid", "open", "paid", "refunded"],
    "Trier": ["open", "paid"],
    "Essen": ["open", "open"],
}


@exercise()
def takings(answer: Any) -> None:
    for random in draws(2):
        bookings = []
        for station, statuses in STATUSES.items():
            for status in statuses:
                amount = Decimal(random.randint(1001, 9999)).scaleb(-2)
                bookings.append((station, status, -amount if status == "refunded" else amount))
        lines = [f"{station},{status},{amount}" for station, status, amount in bookings]
        toolbox = _table("\n".join(["Station,Status,Amount", *lines])).toolbox()

        for station in STATUSES:
            own = [(status, amount) for place, status, amount in bookings if place == station]
            expected = sum(amount for status, amount in own if status != "open")
            listed = ", ".join(f"{amount} {status}" for status, amount in own)
            hints = {KeyError: "When no row meets the conditions, the result has a note and no figure."}
            trial = attempt(answer, toolbox, station, tried=f"{station}, which has {listed}", hints=hints)
            is_a_number = isinstance(trial.value, int | float | Decimal)
            trial.expect(is_a_number, f"the number {expected}")
            trial.expect(abs(Decimal(trial.value) - expected) < Decimal("0.005"), f"{expected}")

        trial = attempt(answer, toolbox, "Bon", tried="Bon, which is no station", may_raise=(Exception,))
        trial.expect(trial.error, "a ToolError", hint="A misspelt station must not pass for a true zero.")
        hint = "No other exception's text reaches the model."
        trial.expect(isinstance(trial.error, ToolError), "a ToolError", got=repr(trial.error), hint=hint)
