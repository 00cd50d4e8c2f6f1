"""Checks for lesson 11: fewer requests and fewer tokens, with the same answers."""

from collections.abc import Hashable
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from fivesteps import Call, Result, Toolbox, User
from fivesteps.course.exercises import attempt, draws, exercise
from fivesteps.evaluation import states
from fivesteps.shop import CITIES, TODAY, Shop, amount

MONTHS = ["2025-08", "2025-11", "2026-01", "2026-03", "2026-04"]


@exercise()
def sentences(answer: Any) -> None:
    with Shop() as shop:
        toolbox = Toolbox([shop.revenue, shop.customer_spend])
        spend = toolbox.call("customer_spend", {"customer_id": 17, "month": "2026-05"})
        for random in draws(3):
            months = [*random.sample(MONTHS, 2), f"{TODAY:%Y-%m}"]  # the last is not over, so it has a note
            one, two, noted = (
                toolbox.call("revenue", {"city": city, "month": month})
                for city, month in zip(random.sample(CITIES, 3), months, strict=True)
            )
            same_city = toolbox.call("revenue", {"city": one.value["city"], "month": two.value["month"]})
            for results in [one], [one, two], [noted], [one, noted, two], [one, same_city], [two, same_city]:
                _expect_sentences(answer, results)

    forecast = replace(one, call=Call("forecast_1", "forecast", one.call.arguments))  # the same keys
    for results in [spend], [one, spend], [spend, one], [one, forecast, two]:
        tried = f"results from {', '.join(result.call.name for result in results)}"
        trial = attempt(answer, results, tried=tried)
        trial.expect(trial.value is None, "None", hint="Look at every result's call.name before you write.")


def _expect_sentences(answer: Any, results: list[Result]) -> None:
    rows = [result.value for result in results]
    trial = attempt(answer, results, tried=f"results from revenue, with the values {rows}")
    text = trial.value
    trial.expect(isinstance(text, str), "text")
    for row in rows:
        city, month, lei = row["city"], row["month"], row["revenue_lei"]
        trial.expect(states(text, city), f"text that names {city}")
        trial.expect(states(text, amount(lei)), f"text with {city}'s amount, {lei}")
        first = date.fromisoformat(f"{month}-01")
        spellings = [month, f"{first:%B %Y}", f"{first:%b %Y}", f"{first:%m/%Y}", f"{first:%m.%Y}"]
        said = any(states(text, spelling) for spelling in spellings)
        trial.expect(said, f"text with {city}'s month, as {month} or {first:%B %Y}")
        if "note" in row:
            trial.expect(states(text, row["note"].rstrip(".")), f"text with {city}'s note")
    trial.expect(not states(text, "None"), 'no "None" in the text', hint="Most results have no note.")


@exercise(starter="a113a099")
def cache_key(answer: Any) -> None:
    for random in draws(3):
        number, user = random.randint(12, 19), User(random.randint(21, 99), "analyst")
        today = date(2026, random.randint(1, 6), random.randint(1, 28))
        question = f"{number} best days in Iași, not Cluj, with orders > {number}"
        asked = (question, user, today)

        others = {
            "two users": (question, replace(user, id=100), today),
            "one user in two roles": (question, replace(user, role="customer"), today),
            "two days": (question, user, today + timedelta(days=1)),
            "one day of two months": (question, user, today.replace(month=7)),
            "one day of two years": (question, user, today.replace(year=2027)),
            # Parts that are glued together can be cut in two ways.
            "two users and two questions": (
                question[:-1],
                replace(user, id=int(f"{question[-1]}{user.id}")),
                today,
            ),
            "two questions and two users": (
                question[1:],
                replace(user, id=int(f"{user.id}{question[0]}")),
                today,
            ),
        }
        for what, other in others.items():
            _compare_keys(answer, what, asked, other, same=False)
        for reworded in (
            question.replace(">", "<"),
            question.replace("> ", "> -"),
            question.replace("Iași, not Cluj", "Cluj, not Iași"),
            question.replace("ș", "s"),
            question.replace(str(number), " ".join(str(number))),
            question + "0",
            question + "?",
        ):
            _compare_keys(answer, "two questions", asked, (reworded, user, today), same=False)
        for retyped in question, question.upper(), f" {question}  ", question.replace(" ", "   "):
            _compare_keys(
                answer, "one question, typed twice", asked, (retyped, replace(user), today), same=True
            )


def _compare_keys(answer: Any, what: str, one: tuple[Any, ...], other: tuple[Any, ...], same: bool) -> None:
    first, second = attempt(answer, *one), attempt(answer, *other)
    hint = "Return text or a tuple, with no list inside it."
    first.expect(_is_hashable(first.value), "a value that a dict takes as a key", hint=hint)
    second.tried = f"{what}:\n{first.tried}\n{second.tried}"
    if same:
        hint = '" ".join(question.lower().split()) evens out capitals and spaces.'
        second.expect(first.value == second.value, "one key", got=[first.value, second.value], hint=hint)
    else:
        second.expect(first.value != second.value, "two keys", got=f"{second.value!r} for both")


def _is_hashable(key: Hashable) -> bool:
    try:
        hash(key)
    except TypeError:
        return False
    return True


@exercise(starter="a6ade4ec")
def best_day(answer: Any) -> None:
    sql = """SELECT order_date AS day, sum(total) AS lei FROM sales WHERE city = ? AND month = ?
             GROUP BY day ORDER BY lei DESC LIMIT 1"""
    with Shop() as shop:
        for random in draws(12):
            city, month = random.choice(CITIES), random.choice(MONTHS)
            [best] = shop.query(sql, [city, month])
            _expect_day(answer, city, month, best["day"], best["lei"])

    # Pasted into the SQL, each of these makes the query find the last best day again.
    escape = f"x' OR city = '{city}' AND month = '{month}"
    for arguments in (escape, month), (city, escape):
        trial = attempt(answer, *arguments, may_raise=Exception)
        hint = "A model chooses these arguments. Pass them as parameters, with ? in the SQL."
        leaked = states(str(trial.value), best["lei"])
        trial.expect(not leaked, "no day, since there is no such city or month", hint=hint)


def _expect_day(answer: Any, city: str, month: str, day: date, lei: object) -> None:
    trial = attempt(answer, city, month)
    expected = f'{{"day": {day}, "revenue_lei": {lei}}}'
    if isinstance(trial.value, list):
        hint = "shop.query returns a list. Let SQL leave one row in it, and return that row."
        trial.fail(f"one dict, {expected}", got=f"a list of {len(trial.value)}", hint=hint)
    trial.expect(isinstance(trial.value, dict) and trial.value.keys() == {"day", "revenue_lei"}, expected)
    given = str(trial.value["day"])
    trial.expect(given.startswith(str(day)) or given.lstrip("0") == str(day.day), expected)
    trial.expect(states(str(trial.value["revenue_lei"]), lei), expected)
