"""Checks for lesson 12: cases, unsupported figures, and comparing two reports."""

from dataclasses import replace
from decimal import Decimal
from random import Random
from typing import Any

from fivesteps import Agent, Run, Toolbox
from fivesteps.course.exercises import attempt, draws, exercise, look_at
from fivesteps.evaluation import Case, Report, Score, score, states
from fivesteps.practice import call, script, turn
from fivesteps.practice.turns import Step
from fivesteps.shop import CITIES, Shop

QUESTION = "How much did Brasov sell in the month before last?"


@exercise()
def new_case(answer: Any) -> None:
    case = look_at(answer)
    case.expect(isinstance(answer, Case), "a Case(question, calls, facts)")
    is_ours = states(answer.question, "Brasov") and states(answer.question, "month before last")
    case.expect(is_ours, f"the question {QUESTION!r}", got=repr(answer.question))
    case.expect(
        _are_calls(answer.calls), 'a list of {"name": ..., "arguments": {...}}', got=repr(answer.calls)
    )
    facts = answer.facts if isinstance(answer.facts, list | tuple) else []
    has_figure = any(isinstance(fact, int | float | Decimal) for fact in facts)
    case.expect(has_figure, "facts: a list with the true figure, as a number", got=repr(answer.facts))

    with Shop() as shop:
        _mark(answer, shop, "Brasov", "2026-04", passes=True)
        for city, month in ("Brasov", "2026-05"), ("Brasov", "2026-03"), ("Cluj", "2026-04"):
            _mark(answer, shop, city, month, passes=False)


def _are_calls(calls: object) -> bool:
    if not isinstance(calls, list | tuple):
        return False
    return all(isinstance(c, dict) and "name" in c and isinstance(c.get("arguments"), dict) for c in calls)


def _mark(case: Case, shop: Shop, city: str, month: str, passes: bool) -> None:
    said = f"{city} sold {shop.revenue(city, month)['revenue_lei']} lei in {month}."
    model = script(call("revenue", city=city, month=month), said).connect("openai-chat")
    marked = score(case, Agent(model, Toolbox([shop.revenue])).ask(QUESTION))
    trial = look_at(case, f'your case on a run that calls revenue("{city}", "{month}") and says "{said}"')
    wanted, got = ("passes", "fails") if passes else ("fails", "passes")
    calls, facts = f"it {got}, as your calls are {case.calls}", f"it {got}, as your facts are {case.facts}"
    trial.expect(marked.arguments == passes, f"it {wanted} on arguments", got=calls)
    trial.expect(marked.answer == passes, f"it {wanted} on the answer", got=facts)


@exercise(starter="a12cea1c")
def safe_answer(answer: Any) -> None:
    for random in draws(2):
        one, two = random.sample(CITIES, 2)
        rise = random.randint(11, 49)
        # The first amount holds the digits of `rise`, which does not make that a figure of its own.
        amounts = {one: f"7,{rise}5.60", two: f"{random.randint(500, 999)}.75"}
        look_up = [call("revenue", city=one), call("revenue", city=two)]
        sold = f"{one} sold {amounts[one]} lei"
        boast = f"{sold}, up {rise}%."

        _expect_safe(answer, _run(amounts, look_up[0], boast), safe=False)
        _expect_safe(answer, _run(amounts, look_up[0], f"{sold}."), safe=True)
        _expect_safe(answer, _run(amounts, *look_up, f"{sold}, and {two} {amounts[two]}."), safe=True)
        _expect_safe(
            answer, _run(amounts, look_up[0], boast, question=f"It rose {rise}%. To what?"), safe=True
        )
        _expect_safe(answer, _run(amounts, "Hello! Ask me about sales."), safe=True)
        _expect_safe(answer, _run(amounts, f"{sold}."), safe=False)

        hint = "The model's own earlier words and arguments are no evidence."
        guess = turn(f"I expect {rise}%.", call("revenue", city=one, note=f"up {rise}%"))
        _expect_safe(answer, _run(amounts, guess, boast), safe=False, hint=hint)

    unanswered = _run({}, turn(stop="refused"))
    hints: Any = {TypeError: "When a run has no answer, run.answer is None."}
    attempt(answer, unanswered, tried="a run in which the model refused", hints=hints).expect_value(None)


def _run(amounts: dict[str, str], *steps: Step, question: str = "How are sales?") -> Run:
    def revenue(city: str, note: str = "") -> dict[str, str]:
        """What a city sold."""
        return {"lei": amounts[city]}

    return Agent(script(*steps).connect("openai-chat"), Toolbox([revenue])).ask(question)


def _expect_safe(answer: Any, run: Run, safe: bool, hint: str = "") -> None:
    results = [result.value for result in run.results]
    tried = f"a run with the question {run.question!r}, the results {results} and the answer {run.answer!r}"
    first = run.turns[0]
    if first.calls and first.text:
        tried += f". Before that, the model said {first.text!r} and passed {first.calls[0].arguments}"
    attempt(answer, run, tried=tried).expect_value(run.answer if safe else None, hint=hint)


@exercise()
def changes(answer: Any) -> None:
    run = _run({}, "Hello.")
    for random in draws(4):
        kept, fixed, broken, failing = _four_groups(random)
        before = _report(random, run, passing=kept + broken, failing=fixed + failing)
        after = _report(random, run, passing=kept + fixed, failing=broken + failing)
        for reports, expected in ((before, after), [fixed, broken]), ((before, before), [[], []]):
            tried = f"before: {_marks(reports[0])}\nafter: {_marks(reports[1])}"
            trial = attempt(answer, *reports, tried=tried)
            got = _sorted_lists(trial.value)
            hint = "Those that began to pass come first." if got == expected[::-1] else ""
            trial.expect(got == expected, f"{expected[0]} and {expected[1]}, each in any order", hint=hint)


def _four_groups(random: Random) -> list[list[str]]:
    questions = [f"Q{number}" for number in random.sample(range(1, 10), 7)]
    return [sorted(questions[start::4]) for start in range(4)]


def _report(random: Random, run: Run, passing: list[str], failing: list[str]) -> Report:
    """In an order of its own, and with other measures that say nothing of `arguments`."""
    scores = []
    for question in random.sample(passing + failing, len(passing + failing)):
        mark = Score(Case(question, [], []), run, True, question in passing, True, [])
        scores.append(replace(mark, answer=random.random() < 0.5))
    return Report(scores)


def _marks(report: Report) -> str:
    return ", ".join(f"{s.case.question} {'passes' if s.arguments else 'fails'}" for s in report.scores)


def _sorted_lists(value: object) -> list[list[Any]] | None:
    if isinstance(value, list | tuple) and all(isinstance(each, list | tuple | set) for each in value):
        return [sorted(each, key=str) for each in value]
    return None
