"""The offer follows the question, a call that passes over it is sent back, and code states the result."""

import json
import re
from datetime import date
from random import Random

import pytest

from fivesteps import Agent
from fivesteps.practice import call, script
from fivesteps.tables import load, statements

VISITS = """Date,Clinic,Animal,Team,Owner,Insured,Fee
2026-03-01,Deva,Cat,IT,Ana Pop,yes,10
2026-03-09,Deva,Pony,IT,Ana Pop,yes,20
2026-04-01,Brașov,Cat,HR,Dan Ilie,no,40
2026-05-01,York,Dog,HR,Dan Ilie,no,80
2026-05-02,New York,Dog,HR,Dan Ilie,no,160
"""
SUM = {"measure": "sum of Fee", "for_each": "nothing"}
ANY_SUM = {"other_measure": "sum of Fee", "for_each": "nothing"}


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("visits") / "visits.csv"
    path.write_text(VISITS, encoding="utf-8")
    return load(path)


def required(toolbox):
    schema, free = toolbox["aggregate"].schema, {"where": [], "top": 1}
    offered = {name: schema["properties"][name] for name in schema["required"]}
    return {name: each.get("enum", [free.get(name)])[0] for name, each in offered.items()}


def first_choices(table, *questions):
    """What is computed when a model takes the first choice of each required argument."""
    toolbox = table.toolbox(today=date(2026, 5, 13)).for_questions(questions)
    result = toolbox.call("aggregate", required(toolbox) | ANY_SUM)
    assert result.ok, result.content
    return result.value


@pytest.mark.parametrize(
    ("question", "conditions"),
    [
        ("Fees for ponies and cats in DEVA?", "Animal is Pony or Cat and Clinic is Deva"),
        ("What did Brasow take?", "Clinic is Brașov"),
        ("Is it more in New York?", "Clinic is New York"),
        ("what did ana pay?", "Owner is Ana Pop"),
        ("What about IT?", "Team is IT"),
        ("May I see it all, for each clinic?", ""),
        ("The top 3 owners?", ""),
        ("Animals other than cats or dogs, in Deva?", "Animal is not Cat or Dog and Clinic is Deva"),
        ("Every clinic but Deva?", "Clinic is not Deva"),
        ("With dogs left out?", "Animal is not Dog"),
        ("How many were insured?", "Insured is yes"),
        ("How many weren't insured?", "Insured is not yes"),
        ("A fee between 20 and 2000?", "Fee is at least 20 and Fee is at most 2000"),
        ("Those not over €1,000.50?", "Fee is at most 1000.50"),
        ("Those under 2k?", "Fee is under 2000"),
        ("How many had a fee?", "Fee is over 0"),
        ("What did NY take, if we drop the ponies?", "Clinic is New York and Animal is not Pony"),
        ("In 2026, from March to April?", "Date is from 2026-03-01 and Date is up to 2026-04-30"),
        ("Before the end of April?", "Date is up to 2026-04"),
        ("In the first week of May?", "Date is from 2026-05-01 and Date is up to 2026-05-07"),
        ("Those of 40 or more?", "Fee is at least 40"),
        ("In March and May?", "Date is 2026-03 or 2026-05"),
        ("Between 1 and 9 March 2026?", "Date is from 2026-03-01 and Date is up to 2026-03-09"),
        ("From November to March?", "Date is from 2025-11-01 and Date is up to 2026-03-31"),
        ("In the second quarter of 2026?", "Date is 2026-Q2"),
        ("On or after April 1st?", "Date is from 2026-04-01"),
        ("Last month?", "Date is 2026-04"),
        ("In the past two weeks?", "Date is from 2026-04-30 and Date is up to 2026-05-13"),
        ("Cats in Deva? / And in Brașov?", "Clinic is Brașov and Animal is Cat"),
        ("Cats in Deva? / And for each clinic?", "Animal is Cat"),
        ("Cats in Deva? / How much did all the dogs cost?", "Animal is Dog"),
    ],
)
def test_a_question_s_conditions_are_offered_and_stated(table, question, conditions):
    result = first_choices(table, *question.split(" / "))
    assert result["computed"].rpartition(", ")[0].partition(" where ")[2] == conditions
    assert "caution" not in result


@pytest.mark.parametrize(
    "question", ["In summer?", "On Mondays?", "Over 2 miles?", "In martie 2026?", "The median fee?"]
)
def test_what_code_can_make_no_filter_of_is_cautioned(table, question):
    assert "which this figure ignores" in first_choices(table, question)["caution"]


@pytest.mark.parametrize(
    ("question", "arguments", "caution"),
    [
        ("What is the average weight?", {"other_measure": "average Fee"}, "No column or value is called 'we"),
        ("What did we take at the spa?", SUM, "No column or value is called 'spa'"),
        ("What is the average fee?", {"measure": "average Fee"}, ""),
        ("How much money did we take?", SUM, ""),
        (
            "Who paid the least?",
            {"other_measure": "lowest Fee", "for_each": "Owner"},
            "This compares single rows",
        ),
    ],
)
def test_a_measure_that_may_not_be_the_one_asked_for(table, question, arguments, caution):
    toolbox = table.toolbox().for_questions([question])
    given = toolbox.call("aggregate", required(toolbox) | arguments).value.get("caution", "")
    assert given.startswith(caution) and bool(given) == bool(caution)


SALES = """day,shop,product,urgency,origin,destination,quantity,unit_price,revenue,minutes,rating
2026-03-01,Harbour,Rye loaf,High,Deva,Arad,2,3.50,7.00,30,4
2026-04-01,Hilltop,Cheesecake,Medium,Arad,Deva,20,4.00,80.00,90,5
2026-04-02,Hilltop,Rye loaf,Low,Arad,Deva,1,3.50,3.50,150,1
"""


@pytest.fixture(scope="module")
def sales(tmp_path_factory):
    path = tmp_path_factory.mktemp("sales") / "sales.csv"
    path.write_text(SALES, encoding="utf-8")
    return load(path)


def first_call(table, question):
    toolbox = table.toolbox().for_questions(question.split(" / "))
    return toolbox.call("aggregate", required(toolbox)).value


@pytest.mark.parametrize(
    ("question", "computed"),
    [
        ("What was our turnover?", "sum of revenue"),
        ("How many rye loaves did we sell?", "sum of quantity where product is Rye loaf"),
        ("How many orders were paid for?", "count of rows"),
        ("How long does cheese cake typically take?", "average minutes where product is Cheesecake"),
        ("How many took over an hour?", "count of rows where minutes is over 60"),
        ("How many were of more than ten units?", "count of rows where quantity is over 10"),
        ("How many were high or medium?", "count of rows where urgency is High or Medium"),
        ("How many went from Arad to Deva?", "count of rows where origin is Arad and destination is Deva"),
        ("What was the longest sale?", "highest minutes"),
        ("What was the longest sale? / And the shortest?", "lowest minutes"),
        ("What was the revenue? / And the average?", "average revenue"),
        ("Which store has the highest revenue?", "sum of revenue for each shop, the highest 1"),
        ("Which shop has the best rating?", "average rating for each shop, the highest 1"),
        ("Which shop had the longest sale?", "highest minutes for each shop, the highest 1"),
        ("Show the revenue by month.", "sum of revenue for each month of day"),
        (
            "Which shop earned most? / How much did all the rye loaves earn?",
            "sum of revenue where product is Rye loaf",
        ),
    ],
)
def test_the_first_choices_answer_the_question(sales, question, computed):
    result = first_call(sales, question)
    assert (result["computed"].rpartition(", ")[0], result.get("caution")) == (computed, None)


@pytest.mark.parametrize(
    ("question", "lacking"),
    [
        ("What was our profit?", "profit"),
        ("What was the profit at Harbour? / And at Hilltop?", "profit"),
        ("How old is the shop?", "old"),
        ("How many sales were cancelled?", "cancelled"),
        ("How many doughnuts did we sell?", "doughnuts"),
        ("What was the revenue from pretzels?", "pretzels"),
        ("Which cashier took the most?", "cashier"),
    ],
)
def test_what_the_table_lacks_gets_no_figure_unless_the_model_names_one(sales, question, lacking):
    assert first_call(sales, question) == {
        "caution": f"The table has no column or value for {lacking!r}, so there is no figure."
    }
    toolbox = sales.toolbox().for_questions(question.split(" / "))
    named = toolbox.call("aggregate", required(toolbox) | {"other_measure": "sum of quantity"}).value
    assert named["sum of quantity"] and repr(lacking) in named["caution"]


TILL = """Sale Ref,Day,Channel,Item,Status,Qty,Unit Price,Sale Total,Word Count
A1,2026-03-01,Booking.com,Compost,Overdue,2,3.50,7.00,10
A2,2026-04-01,Phone,Bench,Paid,3,90.00,270.00,20
"""


@pytest.mark.parametrize(
    ("question", "computed"),
    [
        ("How much revenue came from benches?", "sum of Sale Total where Item is Bench"),
        ("What do our sales come to?", "sum of Sale Total"),
        ("How many bookings came by phone?", "count of rows where Channel is Phone"),
        ("What did we take from outside Phone?", "sum of Sale Total where Channel is not Phone"),
        ("What is the total word count of benches?", "sum of Word Count where Item is Bench"),
        ("What is the average quantity per sale?", "average Qty"),
        ("How many bags of compost went?", "sum of Qty where Item is Compost"),
        ("How many were past due?", "count of rows where Status is Overdue"),
        ("How many by phone, and how many by Booking.com?", "count of rows for each Channel"),
        ("On average, how many days does it take?", None),
    ],
)
def test_names_and_wordings_that_mislead(tmp_path, question, computed):
    (tmp_path / "sales.csv").write_text(TILL, encoding="utf-8")
    stated = first_call(load(tmp_path / "sales.csv"), question).get("computed")
    assert (
        stated and stated.rpartition(", ")[0].removesuffix(" where Channel is Phone or Booking.com")
    ) == computed


def test_an_average_for_a_total_is_cautioned(sales):
    toolbox = sales.toolbox().for_questions(["What were our takings?"])
    result = toolbox.call("aggregate", required(toolbox) | {"other_measure": "average unit_price"})
    assert "seems to want a total" in result.value["caution"]


@pytest.mark.parametrize(
    ("question", "opposite"),
    [
        ("Which shop has the longest average minutes?", "lowest"),
        ("Which shop has the shortest average minutes?", "highest"),
        ("Which shop had the most sales with a rating of at least 2?", "lowest"),
        ("Which shops have the highest and the lowest revenue?", None),
        ("Which shop is the fastest on average?", None),
    ],
)
@pytest.mark.parametrize("order", ["highest", "lowest"])
def test_a_ranking_from_the_wrong_end_is_cautioned(sales, question, opposite, order):
    toolbox = sales.toolbox().for_questions([question])
    result = toolbox.call("aggregate", required(toolbox) | {"for_each": "shop", "order": order, "top": 1})
    assert result.ok
    assert ("starts from the" in result.value.get("caution", "")) == (order == opposite)


def test_another_language_is_offered_every_reading(sales):
    question = "Wie hoch ist der Umsatz ohne Harbour vor 2026-04?"
    toolbox = sales.toolbox().for_questions([question])
    offered = toolbox["aggregate"].schema["properties"]
    assert offered["shop_is"]["enum"] == ["Harbour", "not Harbour", "(ignore)"]
    assert offered["measure"] == sales.toolbox()["aggregate"].schema["properties"]["measure"]
    assert "names '2026-04'" in first_call(sales, question)["caution"]


@pytest.mark.parametrize(("answer", "cautioned"), [("It is 7.", True), ("Harbour 7, Hilltop 83.50.", False)])
def test_one_group_s_figure_given_for_all_is_cautioned(sales, answer, cautioned):
    played = script(call("aggregate", measure="sum of revenue", for_each="shop"), answer)
    run = Agent(played.connect("openai-chat"), sales.toolbox()).ask("What is the revenue per shop?")
    assert any("names none" in line for line in statements(run)) == cautioned


def test_a_model_can_overrule_the_offer(table):
    toolbox = table.toolbox().for_questions(["What did the clinics near Deva take?"])
    result = toolbox.call("aggregate", SUM | {"Clinic_is": "(ignore)", "where": ["clinic = Brașov|York"]})
    assert result.value == {
        "computed": "sum of Fee where Clinic is Brașov or York, 2 rows",
        "sum of Fee": 120,
    }


def test_a_list_that_is_split_is_also_added_up_and_months_can_be_ranked(table):
    toolbox = table.toolbox()
    split = toolbox.call("aggregate", SUM | {"for_each": "Clinic", "where": ["Clinic=Deva|York"]})
    assert split.value["together"] == {"sum of Fee": 110}
    ranked = toolbox.call("aggregate", SUM | {"for_each": "month of Date", "order": "highest"})
    assert [row["month"] for row in ranked.value["rows"]] == ["2026-05", "2026-04", "2026-03"]


def test_no_jumble_of_words_breaks_the_offer(table):
    random = Random(15)
    words = "not between and to or more over -3 0 31 2026 9999 1,000 2026-13 February May Q4 last first"
    words += " months days Deva cats IT Ana insured fee , . ? ' ( \0 \u0301 ß İ A-1 half of the Summer any"
    words += " which how many most each by an hour week 2k had no twice ohne average who than"
    for _ in range(150):
        questions = [" ".join(random.choices(words.split(), k=random.randint(0, 9))) for _ in range(2)]
        toolbox = table.toolbox().for_questions(questions)
        result = toolbox.call("aggregate", required(toolbox))
        assert result.ok or re.search("No row has|not a date|no single filter", result.content), questions


def test_an_ignored_value_is_sent_back_and_a_waived_one_is_cautioned(table):
    toolbox = table.toolbox().for_questions(["What did Deva take?"])
    assert "Clinic_is: required" in toolbox.call("aggregate", SUM).content
    assert "names 'Deva'" in toolbox.call("aggregate", SUM | {"Clinic_is": "(ignore)"}).value["caution"]
    assert (
        "caution"
        not in toolbox.call("aggregate", SUM | {"Clinic_is": "(ignore)", "for_each": "Clinic"}).value
    )


def test_a_name_that_the_table_lacks_never_gets_the_grand_total_unremarked(table):
    toolbox = table.toolbox().for_questions(["What did Timișoara take?"])
    assert "condition_1: required" in toolbox.call("aggregate", SUM).content
    assert "'Timișoara'" in toolbox.call("aggregate", SUM | {"condition_1": "(ignore)"}).value["caution"]
    assert "closest values" in toolbox.call("aggregate", SUM | {"condition_1": "Clinic is Timișoara"}).content


def test_a_left_out_column_is_not_matched(table):
    preview = table.preview(exclude=["Owner"], questions=["What did Ana pay in Deva?"])
    assert ["Owner" in json.dumps(preview), "Pop" in json.dumps(preview)] == [False, False]


def test_a_follow_up_through_the_agent_and_an_exact_preview(table):
    questions = ["Cats in Deva?", "And in Brașov?"]
    turns = [call("aggregate", **SUM, Clinic_is=name, Animal_is="Cat") for name in ("Deva", "Brașov")]
    played = script(turns[0], "10.", turns[1], "40.")
    agent = Agent(played.connect("openai-chat"), table.toolbox(), instructions=table.instructions())
    run = agent.ask(questions[0]).ask(questions[1])
    assert statements(run) == ["Computed: sum of Fee where Clinic is Brașov and Animal is Cat, 1 row."]
    sent = [each["function"] for each in played.requests[-1]["tools"]]
    assert sent == table.preview(questions=questions)["tools"]
