"""The offer follows the question, a call that passes over it is sent back, and code states the result."""

import json
import re
import sqlite3
from contextlib import closing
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


def without_rows(computed):
    return re.sub(r", \d+ rows?$", "", computed)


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
    is_ungrouped = "each" in question or "top" in question  # these calls all give one figure
    assert ("caution" in result) == is_ungrouped


@pytest.mark.parametrize("question", ["In summer?", "On Mondays?", "Over 2 miles?", "In martie 2026?"])
def test_what_code_can_make_no_filter_of_is_cautioned(table, question):
    assert "which this figure ignores" in first_choices(table, question)["caution"]


@pytest.mark.parametrize(
    ("question", "arguments", "caution"),
    [
        ("What is the average weight?", {"other_measure": "average Fee"}, "The table has no column or"),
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
        ("How many orders were there?", "count of rows"),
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
    assert (without_rows(result["computed"]), result.get("caution")) == (computed, None)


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
        ("What profit did we make at Harbour?", "profit"),
        ("How much revenue did we lose to theft?", "lose"),
        ("How many of Harbour's sales had to be repacked?", "repacked"),
        ("How many sales were haggled?", "haggled"),
        ("How many customers complained?", "complained"),
        ("How many sales needed a voucher?", "voucher"),
        ("Which supermarket bought the most?", "supermarket"),
        ("How much did we spend on flour?", "flour"),
        ("How many sales didn't go through?", "didn't go through"),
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
        stated and without_rows(stated).removesuffix(" where Channel is Phone or Booking.com")
    ) == computed


def test_an_average_for_a_total_is_cautioned(sales):
    toolbox = sales.toolbox().for_questions(["What were our takings?"])
    result = toolbox.call("aggregate", required(toolbox) | {"other_measure": "average unit_price"})
    assert "seems to want a total" in result.value["caution"]


@pytest.mark.parametrize(
    ("question", "orders"),
    [
        ("Which shop has the longest average minutes?", ["highest"]),
        ("Which shop is the fastest on average?", ["lowest"]),
        ("Which shop had the most sales with a rating of at least 2?", ["highest"]),
        ("The top 2 cheapest products?", ["lowest"]),
        ("Which shop earned the most? / And the least?", ["lowest"]),
        ("Which shop earned the least? / And in April?", ["lowest"]),
        ("Which shops have the highest and the lowest revenue?", ["highest", "lowest"]),
        ("Which shop has the best minutes?", ["highest", "lowest"]),
        ("Which product is the most affordable?", ["highest", "lowest"]),
    ],
)
def test_a_ranking_is_offered_only_the_end_that_the_question_names(sales, question, orders):
    toolbox = sales.toolbox().for_questions(question.split(" / "))
    assert toolbox["aggregate"].schema["properties"]["order"]["enum"] == orders


def test_the_other_end_is_sent_back_unless_the_model_overrules(sales):
    toolbox = sales.toolbox().for_questions(["Which shop earned the most?"])
    assert not toolbox.call("aggregate", required(toolbox) | {"order": "lowest"}).ok
    overruled = toolbox.call("aggregate", required(toolbox) | {"other_order": "lowest"}).value
    assert overruled["rows"][0]["shop"] == "Harbour" and "starts from the lowest" in overruled["caution"]


@pytest.mark.parametrize("question", ["What is the median revenue?", "Which day of the week is busiest?"])
def test_what_no_call_can_work_out_gets_no_figure(sales, question):
    assert list(first_call(sales, question)) == ["caution"]


@pytest.mark.parametrize(
    "question",
    [
        "The auditors are coming. What was the revenue at Harbour?",
        "What revenue did the Harbour kiosk have?",
        "How much revenue was notched at Harbour?",
        "What revenue did Harbour make behind the counter?",
    ],
)
def test_a_turn_of_phrase_does_not_withhold_the_figure(sales, question):
    assert first_call(sales, question)["sum of revenue"] == "7.00"


@pytest.fixture(scope="module")
def accounts(tmp_path_factory):
    path = tmp_path_factory.mktemp("accounts") / "crm.sqlite"
    with closing(sqlite3.connect(path)) as db:
        db.executescript("""
            CREATE TABLE reps (id INTEGER PRIMARY KEY, name TEXT, office TEXT);
            INSERT INTO reps VALUES (1, 'Bill Young', 'Church Meadow'), (2, 'Grace Long', 'Mill Field');
            CREATE TABLE subscriptions (
                acct_id INTEGER, rep_id INTEGER REFERENCES reps, plan_cd TEXT, zone INTEGER, signup_dt DATE,
                cancel_dt DATE, seat_cnt INTEGER, disc_amt REAL, is_trial INTEGER, insured INTEGER
            );
            INSERT INTO subscriptions VALUES
                (71, 1, 'Pro 1', 2, '2026-01-05', NULL, 10, 1.5, 1, 0),
                (72, 1, 'Pro 2', 5, '2026-01-09', '2026-03-01', 30, 0, 0, 1),
                (73, 2, 'Basic', 5, '2026-02-01', NULL, 4, 2.5, 0, 1),
                (74, 2, 'Basic', 7, '2026-01-20', NULL, 6, 4, 1, 1);
        """)
    with load(path, table="subscriptions") as table:
        yield table


@pytest.mark.parametrize(
    ("question", "computed"),
    [
        ("how many trials", "count of rows where is_trial is 1"),
        ("how many subs are not on trial", "count of rows where is_trial is not 1"),
        ("uninsured accounts", "count of rows where insured is not 1"),
        ("how many have cancelled", "count of rows where cancel_dt is not (empty)"),
        ("how many haven't cancelled", "count of rows where cancel_dt is (empty)"),
        ("how many with no cancel date", "count of rows where cancel_dt is (empty)"),
        ("how many cancelled in mar '26", "count of rows where cancel_dt is 2026-03"),
        ("total discount for account 73", "sum of disc_amt where acct_id is 73"),
        ("total seats in zones 2 and 5", "sum of seat_cnt where zone is 2 or 5"),
        ("which zone has the fewest seats", "sum of seat_cnt for each zone, the lowest 1"),
        ("accounts with 10+ seats", "count of rows where seat_cnt is at least 10"),
        ("average seats at Chruch Meadow", "average seat_cnt where rep.office is Church Meadow"),
        ("total seats for Garce Long", "sum of seat_cnt where rep.name is Grace Long"),
        ("total seats on one of bill's accounts", "sum of seat_cnt where rep.name is Bill Young"),
        ("total seats on the pros", "sum of seat_cnt where plan_cd is Pro 1 or Pro 2"),
        ("how many times has basic gone out?", "count of rows where plan_cd is Basic"),
        ("total seats, leaving basic out", "sum of seat_cnt where plan_cd is not Basic"),
        ("total seats for basic / only trials", "sum of seat_cnt where is_trial is 1 and plan_cd is Basic"),
        ("total seats for basic / how many trials", "count of rows where is_trial is 1"),
        ("total seats for basic / count the accounts that are insured", "count of rows where insured is 1"),
    ],
)
def test_terse_questions_on_a_database_with_short_names(accounts, question, computed):
    result = first_call(accounts, question)
    assert (without_rows(result["computed"]), result.get("caution")) == (computed, None)


@pytest.mark.parametrize(
    ("question", "name", "figure"),
    [
        ("what percent of accounts are insured", "percent", 75),
        ("what % of basic accounts were trials in 2026", "percent", 50),
        ("what share of seats is on basic", "percent", 20),
        ("what's the cancellation rate", "percent", 25),
        ("average number of accounts per month", "average of these", 2),
    ],
)
def test_code_does_the_arithmetic(accounts, question, name, figure):
    result = first_call(accounts, question)
    assert (result[name], result.get("caution")) == (figure, None)


def test_each_group_has_its_share_and_two_currencies_have_none(accounts, tmp_path):
    assert [row["percent"] for row in first_call(accounts, "share of seats by zone")["rows"]] == [68, 20, 12]
    (tmp_path / "a.csv").write_text("city,amount\nDeva,€1.50\nArad,900 JPY\nArad,€2\n", encoding="utf-8")
    mixed = first_call(load(tmp_path / "a.csv"), "What share of the amount is from Arad?")
    assert "percent" not in str(mixed["rows"]) and "this is none" in mixed["caution"]


def test_a_needless_grouping_does_not_make_a_share_the_whole(accounts):
    toolbox = accounts.toolbox().for_questions(["what share of seats comes from basic"])
    assert toolbox.call("aggregate", required(toolbox) | {"for_each": "plan_cd"}).value["percent"] == 20


def test_a_rate_is_ranked_by_its_percentage(accounts):
    highest = first_call(accounts, "which zone has the highest trial rate")["rows"]
    assert sorted((row["zone"], row["percent"]) for row in highest) == [(2, 100), (7, 100)]
    lowest = first_call(accounts, "which zone has the lowest trial rate")["rows"]
    assert lowest == [{"zone": 5, "count": 0, "percent": 0}]


def test_two_questions_in_one_are_offered_both_measures(accounts):
    toolbox = accounts.toolbox().for_questions(["how many trials, and what is their average discount?"])
    offered = toolbox["aggregate"].schema["properties"]["measure"]["enum"]
    assert offered[:2] == ["count of rows", "average disc_amt"]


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


@pytest.mark.parametrize(("answer", "cautioned"), [("It is 7.", True), ("It is 90.50.", False)])
def test_a_split_that_was_not_asked_for_also_gives_the_whole(sales, answer, cautioned):
    played = script(call("aggregate", measure="sum of revenue", for_each="shop"), answer)
    run = Agent(played.connect("openai-chat"), sales.toolbox()).ask("What is the revenue?")
    assert run.results[0].value["together"] == {"sum of revenue": "90.50"}
    assert any("names none" in line for line in statements(run)) == cautioned


@pytest.mark.parametrize(
    "question",
    ["which plan has the most trials in summer", "how many lapsed?", "median seats", "Umsatz ohne Basic"],
)
def test_whatever_the_offer_a_model_can_ask_for_something_else(accounts, question):
    toolbox = accounts.toolbox().for_questions([question])
    offered = toolbox["aggregate"].schema["properties"]
    waived = {name: "(ignore)" for name, each in offered.items() if "(ignore)" in each.get("enum", ())}
    own = {"other_measure": "sum of seat_cnt", "where": ["cancel_dt=(empty)"], "for_each": "nothing"}
    own |= {"and_each": "rep.name", "top": 5}
    result = toolbox.call("aggregate", required(toolbox) | waived | own).value
    assert [row["sum of seat_cnt"] for row in result["rows"]] == [10, 10]


def test_a_model_can_overrule_the_offer(table):
    toolbox = table.toolbox().for_questions(["What did the clinics near Deva take?"])
    result = toolbox.call("aggregate", SUM | {"Clinic_is": "(ignore)", "where": ["clinic = Brașov|York"]})
    assert result.value == {
        "computed": "sum of Fee where Clinic is Brașov or York, 2 rows",
        "sum of Fee": 120,
        "caution": "Nothing in this figure stands for 'near'.",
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
    words += " which how many most each by an hour week 2k had no twice ohne average who than % share 5+ ytd"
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


@pytest.fixture(scope="module")
def purchases(tmp_path_factory):
    path = tmp_path_factory.mktemp("intake") / "intake.csv"
    path.write_text(
        "ticket_no,depot,seller_type,material,net_kg,amount_paid\n"
        "1,Deva,Family,Copper,1500,10\n2,Deva,Factory,Brass,500,20\n3,Arad,Factory,Brass,250,40\n",
        encoding="utf-8",
    )
    return load(path)


@pytest.fixture(scope="module")
def lessons(tmp_path_factory):
    path = tmp_path_factory.mktemp("lessons") / "lessons.csv"
    path.write_text(
        "Tutor,Status,Minutes,Fee,Paid\nMaureen,Closed,120,10,Yes\nSiobhan,Open,30,20,No\n", encoding="utf-8"
    )
    return load(path)


@pytest.mark.parametrize(
    ("question", "computed", "caution"),
    [
        ("How much are we still owed?", "sum of Fee where Paid is not Yes", None),
        ("How many are yet to be paid?", "count of rows where Paid is not Yes", None),
        ("How many lessons are unresolved?", "count of rows where Status is not Closed", None),
        ("How many two-hour lessons were there?", "count of rows where Minutes is 120", None),
        ("Please confirm the total fee.", "sum of Fee", None),
        ("How many different teachers are there?", "count of different Tutor", None),
        ("Total of moreen's fees?", "sum of Fee where Tutor is Maureen", "'moreen' is read as 'Maureen'."),
        ("Total fee for Shivon?", "sum of Fee where Tutor is Siobhan", "'Shivon' is read as 'Siobhan'."),
        ("How many lessons were on time?", "count of rows", "No column or value is called 'on time'."),
    ],
)
def test_a_condition_that_is_put_in_other_words(lessons, question, computed, caution):
    result = first_call(lessons, question)
    assert (without_rows(result["computed"]), result.get("caution")) == (computed, caution)


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("How much are we owed?", "'owed'"),
        ("How many different customers came?", "'customers'"),
        ("Who handled the most tickets at Deva?", "says who"),
        ("How much did we get when we sold the brass on?", "not what came in"),
        ("Why did Deva take brass?", "'why'"),
    ],
)
def test_no_figure_for_what_purchases_do_not_record(purchases, question, reason):
    result = first_call(purchases, question)
    assert list(result) == ["caution"]
    assert reason in result["caution"]


def test_a_column_that_is_pinned_to_one_value_is_no_group(purchases):
    schema = purchases.toolbox().for_questions(["Where do families sell the most?"])["aggregate"].schema
    choices = schema["properties"]["for_each"]["enum"]
    assert (choices[0], "seller_type" in choices) == ("depot", False)


def test_a_figure_comes_in_the_question_s_unit_too(purchases):
    assert first_call(purchases, "How many tonnes of brass came in?")["in tonnes"] == 0.75


@pytest.mark.parametrize(("answer", "lines"), [("Factories 60, families 10.", 1), ("Factory: 60.", 2)])
def test_an_answer_that_drops_a_group_is_cautioned(purchases, answer, lines):
    played = script(call("aggregate", measure="sum of amount_paid", for_each="seller_type"), answer)
    run = Agent(played.connect("openai-chat"), purchases.toolbox()).ask("Total paid by seller type?")
    assert run.results[0].value["note"] == "Give all of these: Factory: 60; Family: 10."
    assert len(statements(run)) == lines


@pytest.fixture(scope="module")
def charters(tmp_path_factory):
    path = tmp_path_factory.mktemp("charters") / "charters.csv"
    path.write_text(
        "day,craft,skipper,state,wait_sec,fuel_cost,deposit,paid,low_tide\n"
        "2026-03-01,Canoe,Ana,Refunded,30,10,5,yes,1.5\n"
        "2026-03-02,Canoe,Ana,Booked,40,20,0,no,1.5\n"
        "2026-03-03,Yacht,Dan,Deferred,50,40,5,yes,1.5\n",
        encoding="utf-8",
    )
    return load(path)


@pytest.mark.parametrize(
    ("question", "arguments", "word"),
    [
        ("Which sail do we use most?", {"for_each": "skipper"}, "sail"),
        ("Which hop do we use most?", {"for_each": "state"}, "hop"),
        ("Which rope do we use most? / And in March?", {"for_each": "skipper"}, "rope"),
        ("How many canoes do we own?", {}, "own"),
        ("How many canoes do we own? / And yachts?", {}, "own"),
        ("What have we spent repairing canoes?", {"measure": "sum of fuel_cost"}, "repairing"),
        ("What did we spend on hops?", {"measure": "sum of fuel_cost"}, "hops"),
        ("What is the average high tide?", {"measure": "average low_tide"}, "high tide"),
        ("How much revenue did yachts bring in?", {"measure": "sum of fuel_cost"}, "revenue"),
        ("On average, how many days does Ana take?", {"measure": "average wait_sec"}, "days"),
    ],
)
def test_no_figure_where_the_call_has_nothing_for_a_deciding_word(charters, question, arguments, word):
    toolbox = charters.toolbox().for_questions(question.split(" / "))
    arguments = required(toolbox) | arguments
    withheld = toolbox.call("aggregate", arguments).value
    assert "computed" not in withheld and repr(word) in withheld["caution"]
    insisted = toolbox.call("aggregate", arguments | {"other_measure": "sum of deposit"}).value
    assert "sum of deposit" in insisted["computed"]


@pytest.mark.parametrize(
    ("question", "computed", "caution"),
    [
        ("How many charters lost their deposit?", None, "'lost'"),
        (
            "How many charters needed the deposit?",
            "count of rows",
            "Nothing in this figure stands for 'deposit'.",
        ),
        (
            "How many charters were repaired?",
            "count of rows",
            "Nothing in this figure stands for 'repaired'.",
        ),
        ("Total fuel cost, paid or not paid?", "sum of fuel_cost", None),
        ("What did we spend on fuel?", "sum of fuel_cost", None),
        ("Total fuel cost, paid or not, in March?", "sum of fuel_cost where day is 2026-03", None),
        ("Total fuel cost, whether or not it was paid?", "sum of fuel_cost", None),
        ("Total fuel cost of paid and unpaid charters?", "sum of fuel_cost", None),
        ("Total fuel cost, including refunded and deferred ones?", "sum of fuel_cost", None),
        (
            "Total fuel cost, not including refunded ones?",
            "sum of fuel_cost where state is not Refunded",
            None,
        ),
    ],
)
def test_each_word_has_a_part_in_the_call_or_a_caution(charters, question, computed, caution):
    result = first_call(charters, question)
    assert (without_rows(result.get("computed", "")) or None) == computed
    assert caution in result["caution"] if caution else "caution" not in result


@pytest.mark.parametrize("question", ["How many different skippers?", "Which craft had the most charters?"])
def test_a_count_has_no_number_of_rows_beside_it_to_be_taken_for_it(charters, question):
    result = json.dumps(first_call(charters, question))
    assert "2" in result and "3" not in result


@pytest.mark.parametrize("cue", ["apart from", "excluding", "other than", "for everything but"])
def test_no_word_of_an_exclusion_is_taken_for_a_value(tmp_path, cue):
    (tmp_path / "jobs.csv").write_text("Premises,Fee\nHouse,10\nApartment,25\nShop,40\n", encoding="utf-8")
    fitted = load(tmp_path / "jobs.csv").toolbox().for_questions([f"Total fee {cue} houses"])
    assert fitted["aggregate"].schema["properties"]["Premises_is"]["enum"][0] == "not House"
