"""What a follow-up inherits: history, identity, and the ids that approvals name."""

import json
import time

import pytest

from fivesteps import FORMATS, Agent, Call, Toolbox, User, connect, conversation, tool
from fivesteps.evaluation import Case, evaluate
from fivesteps.practice import call, script, turn
from mock_server import chat, chat_call, refusal

BOSS = User(17, "manager")
secret = tool(lambda: 42, name="secret", roles=["manager"])


def agent_on(server, *tools, **options):
    return Agent(connect("openai-chat", model="m", base_url=server.url, retries=0), Toolbox(tools), **options)


def said(request):
    return [message["content"] for message in request.body["messages"]]


@pytest.mark.parametrize("format", FORMATS)
def test_a_follow_up_takes_todays_role(format):
    play = script(turn("Hello.", thinking="Hm."), call("secret"), "Sorry.")
    run = Agent(play.connect(format), Toolbox([secret])).ask("Hi", user=BOSS)
    assert run.ask("Tell me", user=User(17, "customer")).results[0].error == "forbidden"
    assert run.ask("Tell me").results[0].value == 42
    with pytest.raises(PermissionError, match="another user's"):
        run.ask("Tell me", user=User(18, "manager"))


def test_a_role_that_nobody_has_restated_runs_out(monkeypatch):
    agent = Agent(script("Hello.", repeat=True).connect("anthropic"))
    run, roleless, later = agent.ask("Hi", user=BOSS).ask("More"), agent.ask("Hi", user=17), time.time() + 901
    monkeypatch.setattr(time, "time", lambda: later)
    with pytest.raises(ValueError, match="user=user"):
        run.ask("More")
    assert run.ask("More", user=BOSS).ask("More").answer == roleless.ask("More").answer == "Hello."


@pytest.mark.parametrize("id", [None, "call_0"])
def test_a_repeated_click_never_approves_a_later_write(serve, id):
    paid = []

    @tool(writes=True)
    def pay(amount: int):
        paid.append(amount)

    def respond(request):
        amounts = {1: 5, 3: 50, 7: 500}
        count = len(request.body["messages"])
        return chat_call("pay", id, amount=amounts[count]) if count in amounts else chat()

    server = serve(respond)
    run = agent_on(server, pay).ask("Pay")
    click = {run.waiting[0].id: True}
    run = run.resume(click).resume(click)
    assert (paid, run.waiting[0].arguments) == ([5], {"amount": 50})
    run = run.resume({run.waiting[0].id: False}).ask("Again")
    with pytest.raises(ValueError, match="has no call"):
        run.resume(click)
    assert paid == [5]
    answered = [each["tool_call_id"] for each in server.seen[-1].body["messages"] if each["role"] == "tool"]
    assert answered == [id or "fivesteps_call_1"] * 2


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (chat("", "content_filter"), "blocked"),
        (refusal("Filtered by policy.", code="content_filter"), "blocked"),
        (chat(None, refusal="No."), "refused"),
        (refusal("Too long.", code="context_length_exceeded"), "context_overflow"),
    ],
)
def test_a_question_that_was_turned_down_spoils_no_follow_up(serve, reply, status):
    server = serve(lambda request: reply if "RUDE" in said(request) else chat("ok"))
    rude = agent_on(server).ask("hi").ask("RUDE")
    assert (rude.status, rude.ask("Sorry").status) == (status, "answered")
    assert said(server.seen[-1]) == ["hi", "ok", "Sorry"]


@pytest.mark.parametrize("format", FORMATS)
def test_the_words_of_answer_with_join_the_history(format):
    play = script(turn(call("secret"), thinking="Hm."), "By city, then.")
    agent = Agent(play.connect(format), Toolbox([secret]), answer_with=lambda _: "42. Want a breakdown?")
    assert agent.ask("How much?", user=BOSS).ask("Yes").answer == "By city, then."
    assert "Want a breakdown?" in json.dumps(play.requests[-1])


def test_an_overflow_is_mended_by_dropping_whole_old_exchanges(serve):
    def respond(request):
        messages = request.body["messages"]
        if len(messages) > 8:
            return refusal("This model's maximum context length is 8 messages.")
        return chat_call("secret") if messages[-1]["role"] == "user" else chat()

    server = serve(respond)
    run = agent_on(server, secret).ask("one", user=BOSS).ask("two").ask("three")
    assert run.status == "context_overflow" and "8 messages" in run.reason
    assert run.resume(keep_exchanges=1).status == "answered"
    assert said(server.seen[-1]) == ["two", None, "42", "Done.", "three", None, "42"]
    run = agent_on(server, secret, keep_exchanges=0).ask("one", user=BOSS).ask("two").ask("three")
    assert (run.status, said(server.seen[-1])) == ("answered", ["three", None, "42"])


def test_anthropic_gets_no_thinking_from_before_a_change():
    play = script(turn("Hello.", thinking="Hm."), repeat=True)
    run = Agent(play.connect("anthropic")).ask("one").ask("two")
    assert "signature" in json.dumps(play.requests[-1])
    assert run.ask("three", keep_exchanges=1).answer == "Hello."
    assert "signature" not in json.dumps(play.requests[-1])


def test_a_toolbox_can_narrow_its_offer_for_each_question():
    class Narrowing(Toolbox):
        def for_questions(self, questions):
            return self.with_tools(each for each in self if each.name in " ".join(questions))

    toolbox = Narrowing([tool(lambda: 1, name="apples"), tool(lambda: 2, name="pears")])
    play = script(call("pears"), "No.", call("pears"), "Two.")
    run = Agent(play.connect("anthropic"), toolbox).ask("apples?")
    assert (run.results[0].error, run.ask("pears?").results[0].value) == ("unknown_tool", 2)
    assert len(toolbox.audit.records) == 2


def test_an_evaluation_is_not_scored_by_the_rate_limit():
    from fivesteps import RateLimit

    agent = Agent(
        script(call("secret"), repr).connect("anthropic"), Toolbox([secret], rate_limit=RateLimit(1))
    )
    cases = [Case("How much?", [{"name": "secret", "arguments": {}}], [42])] * 3
    assert evaluate(agent, cases, user=BOSS).rate("answer").right == 3
    assert agent.ask("How much?", user=BOSS).results[0].ok


def test_a_write_is_remembered_although_its_question_is_left_out(serve, monkeypatch):
    refund = tool(lambda: "RUDE", name="refund", writes=True)
    replies = [chat(), chat("", "content_filter"), chat_call("refund")]
    server = serve(lambda request: replies.pop())
    paused, later = agent_on(server, refund).ask("Refund it", user=BOSS), time.time() + 901
    monkeypatch.setattr(time, "time", lambda: later)
    paused.resume({"c1": True}, user=BOSS).ask("Did it go through?")
    assert said(server.seen[-1])[1:] == ["I ran refund with {}. Outcome: ok.", "Did it go through?"]


def test_copy_with_makes_a_frozen_copy_and_refuses_an_unknown_field():
    call = Call("c1", "revenue", {"city": "Cluj"})
    renamed = conversation.copy_with(call, name="returns")
    assert (call.name, renamed) == ("revenue", Call("c1", "returns", {"city": "Cluj"}))
    with pytest.raises(AttributeError):
        renamed.name = "stock"
    with pytest.raises(TypeError, match="'nmae'"):
        conversation.copy_with(call, nmae="returns")
