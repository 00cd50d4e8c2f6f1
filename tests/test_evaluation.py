import random
from dataclasses import replace
from decimal import Decimal

import pytest

from fivesteps import Agent, CallCache, ModelError, Toolbox, Turn, tool
from fivesteps.costs import UnknownPrice, cost
from fivesteps.evaluation import (
    CapReached,
    Case,
    Rate,
    evaluate,
    load_cases,
    states,
    unsupported_figures,
)
from fivesteps.paths import DATA
from fivesteps.practice import call, fail, raw_call, script
from fivesteps.shop import Shop

RESULT = '{"city": "Ia\\u0219i", "month": "2026-05", "lei": "41,898.76", "ids": [100,200], "kg": 1.234}'
EXPECTED = {"name": "revenue", "arguments": {"city": {"any_of": ["Cluj", "Cluj-Napoca"]}}}
CASE = Case("How much did Cluj sell?", [EXPECTED], [Decimal("41898.76")], "plain")
RIGHT = (call("revenue", city="Cluj"), "41,898.76 lei.")


@tool
def revenue(city: str) -> str:
    """One city's sales."""
    return "41898.76" if city.lower().startswith("cluj") else "7.50"


def agent_on(play, **options):
    return Agent(play.connect("openai-chat", retries=0, **options), Toolbox([revenue]))


@pytest.mark.parametrize(
    ("answer", "unsupported"),
    [
        ("41,898.76 lei in May 2026.", []),
        ("41898.76, or 41.898,76, or 41\u202f898,76", []),
        ("About 41,899, or 41,898.8.", []),
        ("1. Order 100\n2. Order 200", []),
        ("418,987.60 lei, I say 418,987.60", ["418,987.60"]),
        ("41,898.77 or 41,898 or 42,000", ["41,898.77", "41,898", "42,000"]),
        ("100,200 or 219 or 1234", ["100,200", "219", "1234"]),
        ("Up 12% by 31.05.2026", ["12", "31"]),
        ("7.", ["7"]),
        ("", []),
    ],
)
def test_unsupported_figures(answer, unsupported):
    assert unsupported_figures(answer, [RESULT]) == unsupported


def test_any_amount_is_known_in_any_spelling_and_a_slipped_point_is_not():
    rng = random.Random(12)
    for _ in range(300):
        amount = Decimal(rng.randrange(100, 10 ** rng.randint(3, 11))) / 100
        english = f"{amount:,.2f}"
        for written in (english, f"{amount:.2f}", english.translate(str.maketrans(".,", ",."))):
            assert states(f"It was {written}.", amount)
            assert not unsupported_figures(f"It was {written}.", [{"total": float(amount)}])
        assert not states(f"It was {amount * 10:,.2f}.", amount)


def test_sources_must_be_a_list():
    with pytest.raises(TypeError, match="list"):
        unsupported_figures("5", "5")


def test_a_phrase_is_matched_as_whole_words():
    assert states("It was IAȘI.", "Iasi")
    assert not states("At your leisure.", "lei")


@pytest.mark.parametrize(
    ("turns", "mistake"),
    [
        (RIGHT, None),
        ((call("revenue", city="cluj-napoca"), "41,899 lei."), None),
        ((call("revenue"), *RIGHT), None),
        (("41,898.76 lei.",), "tool"),
        (([RIGHT[0], call("refund")], RIGHT[1]), "tool"),
        ((call("revenue", city="Iasi"), "7.50 lei."), "arguments"),
        ((raw_call("revenue", '{"city": '), "Sorry."), "arguments"),
        ((RIGHT[0], "418,987.60 lei."), "answer"),
        ((RIGHT[0], "41,898.76 lei, up 12%."), "supported"),
    ],
)
def test_the_first_mistake_is_named(turns, mistake):
    report = evaluate(agent_on(script(*turns)), [CASE])
    assert report.scores[0].mistake == mistake
    assert len(report.mistakes) == bool(mistake)


def test_a_run_with_no_answer_earns_no_credit_for_it():
    [score] = evaluate(replace(agent_on(script(*RIGHT)), max_steps=1), [CASE]).scores
    assert (score.arguments, score.answer, score.supported) == (True, False, False)


def test_rates_by_kind_and_no_cache_or_output(capsys):
    play = script(*RIGHT)
    agent = replace(agent_on(play), cache=CallCache())
    report = evaluate(agent, [CASE, CASE, Case("Which currency?", [], ["lei"], "no tool")])
    assert (report.rate("tool"), report.rate("tool", "no tool")) == (Rate(2, 3), Rate(0, 1))
    assert "answer: 3 of 3 (44% to 100%)" in str(report)
    assert len(play.requests) == 6
    assert capsys.readouterr() == ("", "")
    with pytest.raises(ValueError, match="arguments"):
        report.rate("argument")


def test_wilson_intervals():
    assert Rate(5, 10).interval == pytest.approx((0.2366, 0.7634), abs=1e-4)
    assert Rate(0, 10).interval == pytest.approx((0, 0.2775), abs=1e-4)
    with pytest.raises(ValueError, match="at least one"):
        Rate(0, 0)


def test_a_model_with_no_price_is_refused_before_any_request():
    play = script(*RIGHT)
    agent = agent_on(play, model="my-model")
    with pytest.raises(UnknownPrice, match="max_usd=None"):
        evaluate(agent, [CASE])
    assert not play.requests
    assert evaluate(agent, [CASE], max_usd=None).usd is None
    report = evaluate(agent, [CASE], priced_as="gpt-6-luna")
    assert report.usd == sum(cost(turn.usage, "gpt-6-luna") for turn in report.scores[0].run.turns) > 0


def test_the_cap_is_never_passed_and_keeps_what_was_paid_for():
    agent = agent_on(script(*RIGHT), model="gpt-6-luna", max_output_tokens=50)
    with pytest.raises(CapReached, match="max_usd") as stopped:
        evaluate(agent, [CASE] * 100, max_usd=0.0003)
    assert 0 < len(stopped.value.report.scores) < 100
    assert 0 < stopped.value.report.usd <= Decimal("0.0003")


def test_the_cap_is_on_by_default():
    play = script(*RIGHT)
    with pytest.raises(CapReached):
        evaluate(agent_on(play, model="gpt-6.1-sol", max_output_tokens=100_000), [CASE])
    assert not play.requests


def test_a_server_that_reports_no_usage_still_meets_the_cap(monkeypatch):
    agent = agent_on(script("Hello."), model="gpt-6-luna")
    monkeypatch.setattr(agent.model, "read", lambda *_: Turn("Hello.", [], "answered"))
    with pytest.raises(CapReached):
        evaluate(agent, [CASE] * 10, max_usd=0.01)


def test_an_outage_is_not_scored_as_a_mistake():
    with pytest.raises(ModelError) as stopped:
        evaluate(agent_on(script(fail(503))), [CASE])
    assert stopped.value.report.scores == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{", "Expecting"),
        ('{"question": "Q"}', "needs"),
        ('{"question": "Q", "calls": ["revenue"], "sql": ""}', "each call"),
        ('{"question": "Q", "calls": [], "sql": ""}', "NULL"),
    ],
)
def test_a_bad_case_is_refused_with_its_line(tmp_path, line, message):
    (path := tmp_path / "cases.jsonl").write_text(f"\n{line}\n", encoding="utf-8")
    with pytest.raises(ValueError, match=f"line 2: .*{message}"):
        load_cases(path, lambda sql: [{"total": None}])


def test_the_shops_cases_can_all_be_answered_by_their_calls():
    with Shop() as shop:
        cases = load_cases(DATA / "evaluation" / "questions.jsonl", shop.query)
        assert len({case.question for case in cases}) >= 40
        assert len({case.kind for case in cases}) == 6
        for case in filter(lambda case: case.calls, cases):
            for choice in (0, -1):
                results = [
                    getattr(shop, each["name"])(
                        **{
                            k: v["any_of"][choice] if type(v) is dict else v
                            for k, v in each["arguments"].items()
                        }
                    )
                    for each in case.calls
                ]
                assert all(states(str(results), fact) for fact in case.facts), case.question
