"""The HTTP API, on a real socket. Scripts play the model, so these test our code and nothing else."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from fivesteps.practice import call, fail, script, turn
from fivesteps.shop import Shop, amount
from rehearsal import events_in, in_a_thread
from shop_service import assistant

REFUND = call("refund", order_id=16715, reason="Damaged")


def serving(*turns, **options):
    return in_a_thread(script(*turns).connect("openai-chat", retries=0), **options)


def ask(client, text="Hello", **more):
    """The data of the last event."""
    return list(events_in(client.post("/questions", json={"text": text, **more})))[-1][1]


def decide(site, waiting, approve=True):
    return site.mara.post("/approvals", json=waiting | {"approve": approve})


@pytest.fixture(scope="module")
def site():
    with serving(REFUND, "Done.") as site:
        yield site


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer"}, {"Authorization": "Bearer guess"}])
def test_every_route_needs_a_token(site, headers):
    for path in "/runs", "/runs/1", "/approvals", "/costs":
        assert site.stranger.get(path, headers=headers).status_code == 401
    for path in "/questions", "/runs/1/resume", "/approvals":
        assert site.stranger.post(path, headers=headers, json={}).status_code == 401


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b'{"text": ', 422),
        (b'{"text": " "}', 422),
        (b'{"text": NaN}', 422),
        (b'{"text": "\\ud800"}', 422),
        (b'{"text": "Hi", "role": "manager"}', 422),
        (b'{"text": "%s"}' % (b"x" * 2001), 422),
        (b"x" * 40_000, 413),
    ],
    ids=["cut short", "blank", "NaN", "half a character", "a role", "long", "huge"],
)
def test_a_bad_body_is_refused(site, body, status):
    response = site.radu.post("/questions", content=body, headers={"Content-Type": "application/json"})
    assert response.status_code == status
    assert site.radu.get("/runs").json() == []


def test_a_run_is_its_askers_and_a_decision_is_a_managers(site):
    run_id = ask(site.ana, conversation="c")["run_id"]
    [waiting] = site.mara.get("/approvals").json()
    for other in site.radu, site.mara:
        assert other.get(f"/runs/{run_id}").status_code == 404
        assert other.post(f"/runs/{run_id}/resume").status_code == 404
    assert (site.ana.get("/approvals").json(), site.radu.get("/approvals").json()) == ([waiting], [])
    assert site.radu.post("/approvals", json=waiting | {"approve": False}).status_code == 403
    assert site.ana.post("/approvals", json=waiting | {"approve": True}).status_code == 403
    assert decide(site, waiting, "no").status_code == 422
    for name in "asker", "run_id", "call_id":
        assert decide(site, waiting | {name: "radu"}).status_code == 404
    assert "waits for a manager" in ask(site.ana, conversation="c")["detail"]
    site.ana.post(f"/runs/{run_id}/resume")
    assert site.books.refunded_orders() == []

    assert site.ana.post("/approvals", json=waiting | {"approve": False}).json()["outcome"] == "denied"
    assert decide(site, waiting, True).json()["approved"] is False
    assert site.ana.get(f"/runs/{run_id}").json()["decided"][0]["outcome"] == "denied"
    assert site.books.refunded_orders() == []


def test_many_clicks_refund_once_and_another_process_counts_the_refund(tmp_path):
    revenue = [call("revenue", city="Bucharest", month="2026-05"), lambda results: results[0]["revenue_lei"]]
    with serving(*revenue, folder=tmp_path) as other, serving(REFUND, "Done.", folder=tmp_path) as site:
        ask(site.ana)
        [waiting] = site.mara.get("/approvals").json()
        with ThreadPoolExecutor(4) as pool:
            assert set(pool.map(lambda _: decide(site, waiting).json()["outcome"], range(4))) == {"ok"}
        ask(site.radu)
        [again] = site.mara.get("/approvals").json()
        assert decide(site, again).json()["outcome"] == "tool_failed"

        other.ana.headers = site.ana.headers
        before = amount(Shop().revenue("Bucharest", "2026-05")["revenue_lei"])
        assert amount(ask(other.ana)["answer"]) == before - 279


def test_a_manager_hears_the_outcome_before_the_model_replies():
    heard = threading.Event()
    with serving(REFUND, lambda _: "In time." if heard.wait(30) else "Late.") as site:
        run_id = ask(site.ana)["run_id"]
        [waiting] = site.mara.get("/approvals").json()
        assert decide(site, waiting).json()["outcome"] == "ok"
        site.mara.close()
        heard.set()
        while (run := site.ana.get(f"/runs/{run_id}").json())["status"] == "running":
            time.sleep(0.02)
        assert run["answer"] == "In time."


def test_writes_run_in_their_order_whichever_is_decided_first():
    with serving([REFUND, call("refund", order_id=16001, reason="Lost")], "Done.") as site:
        ask(site.ana)
        first, second = site.mara.get("/approvals").json()
        assert decide(site, second).json()["outcome"] == "waits for an earlier write"
        assert site.mara.get("/approvals").json() == [first] and site.books.refunded_orders() == []
        decide(site, first, False)
        assert site.books.refunded_orders() == [16001]


def test_someone_who_has_lost_their_role_is_out_and_their_write_does_not_run():
    with serving(REFUND, "Done.") as site:
        ask(site.ana)
        site.books.set_person("ana", None)
        assert site.ana.get("/runs").status_code == 401
        [waiting] = site.mara.get("/approvals").json()
        assert decide(site, waiting).json()["outcome"] == "forbidden"
        assert site.books.refunded_orders() == []


def test_leaving_cancels_the_run():
    with serving(turn(call("revenue", city="Cluj", month="2026-05")), fail("hang")) as site:
        with site.ana.stream("POST", "/questions", json={"text": "Hello"}) as response:
            assert next(kind for kind, _ in events_in(response) if kind == "result")
        [run_id] = site.ana.get("/runs").json()
        while (status := site.ana.get(f"/runs/{run_id}").json()["status"]) == "running":
            time.sleep(0.02)
        assert status == "cancelled"


def test_a_model_that_is_down_loses_nothing():
    with serving(fail(503, times=1, then="Back.")) as site:
        end = ask(site.ana)
        assert end["status"] == "unavailable"
        *_, (_, end) = events_in(site.ana.post(f"/runs/{end['run_id']}/resume"))
        assert end["answer"] == "Back."


def test_a_refused_key_is_not_the_users_business_and_hides_no_refund():
    with serving(REFUND, fail(401)) as site:
        run_id = ask(site.ana)["run_id"]
        [waiting] = site.mara.get("/approvals").json()
        assert decide(site, waiting).json()["outcome"] == "ok"
        *_, last = events_in(site.ana.post(f"/runs/{run_id}/resume"))
        assert last == ("error", {"detail": assistant.Assistant.apology})


def test_costs_and_the_allowance_are_each_persons_own(monkeypatch):
    with serving("One.", "Two.", priced_as="gpt-6-luna") as site:
        answers = [ask(who, conversation="c")["answer"] for who in (site.ana, site.radu, site.ana)]
        assert answers == ["One.", "One.", "Two."]
        ana, radu = site.mara.get("/costs").json()
        assert (ana["requests"], radu["requests"]) == (2, 1) and ana["dollars"] > radu["dollars"] > 0
        assert site.radu.get("/costs").json() == [radu]

        monkeypatch.setattr(assistant, "DAILY_TOKENS", ana["input_tokens"])
        assert site.ana.post("/questions", json={"text": "More"}).status_code == 429
        assert ask(site.radu)["answer"] == "One."


def test_questions_sent_together_do_not_all_get_past_the_allowance(monkeypatch):
    monkeypatch.setattr(assistant, "DAILY_TOKENS", 1)
    with serving("Hello.") as site, ThreadPoolExecutor(12) as pool:
        replies = list(pool.map(lambda _: site.ana.post("/questions", json={"text": "Hi"}).text, range(12)))
        answered = len(site.ana.get("/runs").json())
    assert 1 <= answered <= assistant.AT_ONCE
    assert sum("allowance" in reply for reply in replies) == 12 - answered
