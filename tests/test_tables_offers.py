"""The offer follows the question, a call that passes over it is sent back, and code states the result."""

import json

import pytest

from fivesteps import Agent
from fivesteps.practice import call, script
from fivesteps.tables import load, statements
from fivesteps.tables.mentions import find_mentions

VISITS = """Date,Clinic,Animal,Team,Owner,Fee
2026-03-01,Deva,Cat,IT,Ana Pop,10
2026-03-09,Deva,Pony,IT,Ana Pop,20
2026-04-01,Brașov,Cat,HR,Dan Ilie,40
2026-05-01,York,Dog,HR,Dan Ilie,80
2026-05-02,New York,Dog,HR,Dan Ilie,160
"""
SUM = {"measure": "sum of Fee", "for_each": "nothing"}


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("visits") / "visits.csv"
    path.write_text(VISITS, encoding="utf-8")
    return load(path)


@pytest.mark.parametrize(
    ("question", "values"),
    [
        ("Fees for ponies and cats in DEVA?", {"Animal": ["Pony", "Cat"], "Clinic": ["Deva"]}),
        ("What did Brasow take?", {"Clinic": ["Brașov"]}),
        ("Is it more in New York?", {"Clinic": ["New York"]}),
        ("What did Ana pay?", {"Owner": ["Ana Pop"]}),
        ("What about IT?", {"Team": ["IT"]}),
        ("Which clinic took the most?", {}),
    ],
)
def test_named_values(table, question, values):
    assert find_mentions(question, table.columns).values == values


@pytest.mark.parametrize(
    ("question", "arguments", "words", "figure"),
    [
        ("Deva and York?", {"Clinic_is": "Deva and York"}, "Clinic is Deva or York, 3 rows", 110),
        ("Without dogs?", {"Animal_is": "all except Dog"}, "Animal is not Dog, 3 rows", 70),
        ("In April 2026?", {"Date_is": "2026-04"}, "Date is 2026-04, 1 row", 40),
        ("From 20 to 40?", {"Fee_is": "20..40"}, "Fee is at least 20 and Fee is at most 40, 2 rows", 60),
        ("In the west?", {"where": ["clinic = Deva|York"]}, "Clinic is Deva or York, 3 rows", 110),
    ],
)
def test_a_result_says_what_was_computed(table, question, arguments, words, figure):
    result = table.toolbox().for_questions([question]).call("aggregate", SUM | arguments)
    assert result.value == {"computed": f"sum of Fee where {words}", "sum of Fee": figure}


def test_an_ignored_value_is_sent_back_and_a_waived_one_is_cautioned(table):
    toolbox = table.toolbox().for_questions(["What did Deva take?"])
    assert "Clinic_is: required" in toolbox.call("aggregate", SUM).content
    assert "names Deva" in toolbox.call("aggregate", SUM | {"Clinic_is": "any"}).value["caution"]
    assert "caution" not in toolbox.call("aggregate", SUM | {"Clinic_is": "any", "for_each": "Clinic"}).value


def test_a_name_that_the_table_lacks_never_gets_the_grand_total_unremarked(table):
    toolbox = table.toolbox().for_questions(["What did Timișoara take?"])
    assert "where: required" in toolbox.call("aggregate", SUM).content
    assert "names Timisoara" in toolbox.call("aggregate", SUM | {"where": []}).value["caution"]
    assert "closest values" in toolbox.call("aggregate", SUM | {"where": ["Clinic=Timișoara"]}).content


def test_a_left_out_column_is_not_matched(table):
    preview = table.preview(exclude=["Owner"], questions=["What did Ana Pop pay in Deva?"])
    assert ["Owner" in json.dumps(preview), "Ana" in json.dumps(preview)] == [False, False]


def test_a_follow_up_through_the_agent_and_an_exact_preview(table):
    questions = ["Cats in Deva?", "And in Brașov?"]
    turns = [call("aggregate", **SUM, Clinic_is=name, Animal_is="Cat") for name in ("Deva", "Brașov")]
    played = script(turns[0], "10.", turns[1], "40.")
    agent = Agent(played.connect("openai-chat"), table.toolbox(), instructions=table.instructions())
    run = agent.ask(questions[0]).ask(questions[1])
    assert statements(run) == ["Computed: sum of Fee where Clinic is Brașov and Animal is Cat, 1 row."]
    sent = [each["function"] for each in played.requests[-1]["tools"]]
    assert sent == table.preview(questions=questions)["tools"]
