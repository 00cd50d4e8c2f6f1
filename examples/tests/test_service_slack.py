"""The Slack app, with signed requests and a stand-in for Slack's API. Slack itself was not tried."""

import threading

import pytest

from fivesteps.practice import call, script
from rehearsal import SlackStandIn, in_a_process, in_a_thread

REFUND = call("refund", order_id=16715, reason="<!here> Damaged")


@pytest.fixture
def slack():
    with SlackStandIn() as slack:
        yield slack


def serving(slack, *turns):
    return in_a_thread(script(*turns).connect("openai-chat"), slack=slack)


def test_only_slack_and_only_staff_are_heard(slack):
    with serving(slack, "Hello.") as site:
        assert slack.send(site.url, slack.mention("UANA", "Hi"), secret="a guess") == 401
        assert slack.send(site.url, slack.mention("UANA", "Hi"), age=600) == 401
        assert site.stranger.post("/slack/events", content=b"\xff").status_code in (400, 401)
        slack.send(site.url, slack.mention("UANA", "Hi", bot_id="BOTHER"))
        slack.send(site.url, slack.mention("UGUEST", "Hi"))
        [refusal] = slack.wait_for(1)
        assert (refusal["method"], refusal["user"]) == ("chat.postEphemeral", "UGUEST")
        assert site.ana.get("/runs").json() == []


def test_an_event_is_acknowledged_before_the_model_answers(slack):
    acknowledged = threading.Event()
    with serving(slack, lambda _: "In time." if acknowledged.wait(30) else "Late.") as site:
        assert slack.send(site.url, slack.mention("UANA", "Hi")) == 200
        acknowledged.set()
        assert slack.wait_for(1)[0]["text"] == "In time."


def test_the_buttons_give_way_to_the_outcome_before_the_model_replies(slack):
    shown = threading.Event()
    with serving(slack, REFUND, lambda _: "In time." if shown.wait(30) else "Late.") as site:
        slack.send(site.url, slack.mention("UANA", "Refund 16715"))
        [buttons] = slack.wait_for(1)
        slack.send(site.url, slack.click("UMARA", buttons, "approve"))
        assert slack.wait_for(2)[1]["text"] == "Approved by mara. Outcome: ok."
        shown.set()
        assert slack.wait_for(3)[2]["text"] == "In time."


def test_a_thread_is_a_conversation_for_each_person_in_it(slack):
    with serving(slack, "First.", "Second.") as site:
        opening = slack.mention("UANA", "Hi")
        thread = opening["event"]["ts"]
        slack.send(site.url, opening)
        slack.send(site.url, slack.mention("UANA", "And quickly", thread_ts=thread))
        slack.wait_for(2)
        slack.send(site.url, slack.mention("URADU", "Me too", thread_ts=thread))
        slack.wait_for(3)
        slack.send(site.url, slack.mention("UANA", "In private", type="message", channel_type="im"))
        said = [(each["text"], each["thread_ts"] == thread) for each in slack.wait_for(4)]
        assert sorted(said[:2]) == [("First.", True), ("Second.", True)]
        assert said[2:] == [("First.", True), ("First.", False)]


def test_a_models_text_mentions_nobody_and_unfurls_nothing(slack):
    with serving(slack, "<!channel> <@UMARA> &lt; <https://evil.example|here>") as site:
        slack.send(site.url, slack.mention("UANA", "Hi"))
        [posted] = slack.wait_for(1)
    assert posted["text"] == "&lt;!channel&gt; &lt;@UMARA&gt; &amp;lt; &lt;https://evil.example|here&gt;"
    assert [posted[name] for name in ("unfurl_links", "unfurl_media", "link_names", "mrkdwn")] == [False] * 4


def test_after_a_kill_a_retry_does_nothing_and_only_a_managers_click_refunds(slack, tmp_path):
    model, message = script(REFUND, "Done."), slack.mention("UANA", "Refund 16715")
    with in_a_process(model.base_url("openai-chat"), tmp_path, slack) as site:
        slack.send(site.url, message)
        [buttons] = slack.wait_for(1)
        assert "<" not in str(buttons)

    with in_a_thread(model.connect("openai-chat"), tmp_path, slack) as site:
        assert slack.send(site.url, message) == 200
        slack.send(site.url, slack.click("UANA", buttons, "approve"))
        assert slack.wait_for(2)[1]["text"] == "Only a manager can do that."
        assert site.books.refunded_orders() == []

        for _ in range(2):
            slack.send(site.url, slack.click("UMARA", buttons, "approve"))
        slack.wait_for(5)
        slack.send(site.url, slack.click("UMARA", buttons, "deny"))
        said = sorted(each["text"] for each in slack.wait_for(6)[2:])
        assert said == ["Approved by mara. Outcome: ok."] * 3 + ["Done."]
        assert site.books.refunded_orders() == [16715]
        assert len(site.ana.get("/runs").json()) == 1 and len(model.requests) == 2
