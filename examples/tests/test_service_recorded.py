"""The service with a real model's replies, recorded once."""

from fivesteps import connect
from fivesteps.evaluation import states
from fivesteps.shop import Shop
from rehearsal import events_in, in_a_thread


def test_the_answer_has_the_databases_figure(cassette):
    [truth] = Shop().query("SELECT sum(total) AS lei FROM sales WHERE city = 'Iasi' AND month = '2026-03'")
    with in_a_thread(connect("openai-chat")) as site:
        response = site.ana.post("/questions", json={"text": "How much did Iasi sell in March 2026?"})
    kind, end = list(events_in(response))[-1]
    assert kind == "end"
    assert states(end["answer"], truth["lei"])
