"""The picture of a plan, and the questions that its lesson lists as recorded."""

from random import Random

import pytest

from fivesteps import Toolbox
from fivesteps.course import show
from fivesteps.course.replay.requests import Asked, questions_in
from fivesteps.course.show.plans import _places
from fivesteps.planning import Reference, Step, read_plan, run_plan


def halve(number: int) -> int:
    return number // 2


def test_the_alt_text_tells_the_whole_graph():
    run = run_plan('a = halve("$<b>$")\nb = halve(a)\nc = halve(4)', Toolbox([halve]))
    assert show.graph(run.plan, run.results).text == (
        "A graph of the plan. Step a, halve, needs nothing: bad_arguments. "
        "Step b, halve, needs a: not_run. Step c, halve, needs nothing: ok."
    )


def test_an_empty_plan_is_drawn_and_an_unchecked_one_is_explained():
    assert show.graph({}).png
    with pytest.raises(ValueError, match="Check it first"):
        show.graph(read_plan("a = halve(z)", []))


def test_no_two_boxes_share_a_place_and_every_arrow_points_right():
    for random in map(Random, range(100)):
        plan = {}
        for name in "abcdefgh":
            inputs = random.sample(list(plan), min(len(plan), random.randint(0, 2)))
            plan[name] = Step("halve", {each: Reference(each) for each in inputs})
        places = _places(dict(random.sample(list(plan.items()), len(plan))))
        assert len(set(places.values())) == len(plan)
        assert all(places[each][0] < places[name][0] for name in plan for each in plan[name].needs)


def test_worked_examples_and_follow_ups_are_not_listed_as_questions():
    conversations = [["Example?", "One?"], ["Example?", "One?", "Again."], ["Two?"]]
    requests = [
        Asked("openai-chat", {"messages": [{"role": "user", "content": text} for text in said]})
        for said in conversations
    ]
    assert questions_in(requests) == ["One?", "Two?"]
