"""Checks for lesson 17: an error that teaches, a date worked out by code, and a search for tools."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import date
from random import Random
from typing import Any

from fivesteps import Tool, User, tool
from fivesteps.course.exercises import attempt, attempt_tool, draws, exercise
from fivesteps.evaluation import states
from fivesteps.shop import ANALYST, MANAGER
from fivesteps.shop.catalogue import PRODUCTS

PRICES = {name: bani / 100 for name, _, bani, _, _ in PRODUCTS}
TOPICS = ["parcels", "invoices", "vouchers", "suppliers", "couriers", "shelves"]


@exercise(starter="68ed31be")
def price_of(answer: Any) -> None:
    for random in draws(4):
        name = random.choice(list(PRICES))
        for spelling in name, name.lower(), name.upper():
            trial = attempt_tool(answer, {"product": spelling})
            has_price = not trial.refused and states(str(trial.value), PRICES[name])
            trial.expect(has_price, f"the price of {name}, {PRICES[name]:.2f}")
        typo = _without_a_letter(name, random)
        _expect_advice(answer, typo, name)
        _expect_advice(answer, typo.upper(), name, hint="To get_close_matches, capitals are other letters.")
    _expect_advice(answer, "zzzz", None)


def _without_a_letter(name: str, random: Random) -> str:
    place = random.choice([place for place, letter in enumerate(name) if letter.islower()])
    return name[:place] + name[place + 1 :]


def _expect_advice(answer: Any, given: str, meant: str | None, hint: str = "") -> None:
    hints = {(ValueError, KeyError): "Only a ToolError's text reaches the model."}
    trial = attempt_tool(answer, {"product": given}, hints=hints)
    trial.expect(trial.refused, "a ToolError, as no product has that name")
    message = trial.result.content if trial.result else ""
    suggested = [name for name in PRICES if name.lower() in message.lower()]
    trial.expect(len(suggested) <= 3, "three names at most", got=f"an error with {len(suggested)} names")
    if meant:
        trial.expect(meant in suggested, f"an error that suggests {meant}", got=message, hint=hint)


@exercise()
def last_quarter(answer: Any) -> None:
    for month, random in enumerate(draws(12), start=1):
        year = random.randint(2020, 2035)
        if month <= 3:
            expected = [f"{year - 1}-{number}" for number in (10, 11, 12)]
        else:
            first = max(start for start in (1, 4, 7) if start + 3 <= month)
            expected = [f"{year}-{number:02}" for number in range(first, first + 3)]
        for day in 1, monthrange(year, month)[1]:
            today = date(year, month, day)
            trial = attempt(_listing(answer), today, tried=f"last_quarter(date({year}, {month}, {day}))")
            trial.expect_value(expected, hint="Oldest first." if trial.value == expected[::-1] else "")


def _listing(answer: Any) -> Any:
    """The answer, with a tuple or a generator turned into a list."""
    if not callable(answer):
        return answer

    def listed(*arguments: Any) -> Any:
        value = answer(*arguments)
        return list(value) if isinstance(value, tuple | Iterator) else value

    return listed


@exercise(starter="f539df99")
def find_tools(answer: Any) -> None:
    for random in draws(3):
        wide, narrow, secret = random.sample(TOPICS, 3)
        # The manager's tools match "late" as well, so they outrank the others on their topic.
        late = _tools(f"late_{wide}", 3, roles=["manager"])
        ordinary, few = _tools(wide, 3), _tools(narrow, 2)
        tools = [*late, *ordinary, *few, *_tools(secret, 1, roles=["manager"])]
        random.shuffle(tools)
        on_wide, on_narrow, on_secret = f"Any late {wide}?", f"Count {narrow}.", f"Count {secret}."

        _expect_tools(answer, tools, [on_narrow], ANALYST, few)
        _expect_tools(answer, tools, [on_wide], MANAGER, late)
        hint = "Leave out the forbidden tools before you search, or they take up the three places."
        _expect_tools(answer, tools, [on_wide], ANALYST, ordinary, hint)
        _expect_tools(answer, tools, [on_wide, on_narrow], MANAGER, few, "The latest match decides, alone.")
        hint = "When a question matches nothing that the user may call, try each earlier question in turn."
        _expect_tools(answer, tools, [on_wide, on_narrow, "And in April?", "And May?"], ANALYST, few, hint)
        _expect_tools(answer, tools, [on_narrow, on_secret], ANALYST, few, hint)
        _expect_tools(answer, tools, ["Hello.", "And in April?"], MANAGER, [])


def _tools(topic: str, count: int, roles: list[str] | None = None) -> list[Tool]:
    def report() -> None: ...

    about = topic.replace("_", " ")
    return [tool(report, name=f"{topic}_{n}", description=about, roles=roles) for n in range(1, count + 1)]


def _expect_tools(
    answer: Any, tools: list[Tool], questions: list[str], user: User, expected: list[Tool], hint: str = ""
) -> None:
    listed = ", ".join(sorted(each.name + ("*" if each.roles else "") for each in tools))
    tried = f"the questions {questions}, from the {user.role}, with the tools {listed} (* managers only)"
    trial = attempt(_listing(answer), tools, questions, user, tried=tried)
    found = trial.value
    trial.expect(isinstance(found, list) and all(isinstance(each, Tool) for each in found), "a list of tools")
    names, wanted = sorted(each.name for each in found), sorted(each.name for each in expected)
    trial.expect(all(each.permits(user) for each in found), "no tool that this user may not call", got=names)
    trial.expect(names == wanted, str(wanted), got=names, hint=hint)
    trial.expect(not trial.changed_input, "the lists that were passed in, unchanged", got="one was changed")
