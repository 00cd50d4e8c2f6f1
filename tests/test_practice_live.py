"""Gemini Live on the practice server: its rules with no I/O, and then through the SDK's own client."""

import asyncio
import io
import wave
from random import Random

import pytest
from google import genai
from google.genai.errors import APIError

from fivesteps.course import show, start
from fivesteps.course.errors import SetupError
from fivesteps.practice import call, fail, raw_call, script, turn
from fivesteps.practice.live.messages import Close
from fivesteps.practice.live.session import NEVER

WAITS, SLOW = call("waits", n=1), call("slow", n=2)
TOOLS = [{"function_declarations": [{"name": "waits", "behavior": "BLOCKING"}, {"name": "slow"}]}]
CONFIG = {"tools": TOOLS, "output_audio_transcription": {}}
ENDS = ["generationComplete", "turnComplete"]


class Line:
    """A session with no socket. Each method gives what the server then sent, in short."""

    def __init__(self, scene, **setup):
        self.session, self.handles = scene.open_session({}), []
        self.opening = self.send(setup=CONFIG | setup)

    def send(self, **message):
        return self.in_short(self.session.hear(message, now=0))

    def say(self):
        return self.send(realtime_input={"text": "Hello"})

    def answer(self, id, output=0, **more):
        response = {"id": id, "name": "any", "response": {"output": output}, **more}
        return self.send(tool_response={"functionResponses": [response]})

    def wait(self):
        return self.in_short(self.session.wake())

    def in_short(self, messages):
        short = []
        for message in messages:
            match message:
                case {"serverContent": {"outputTranscription": {"text": text}}}:
                    short.append(text)
                case {"serverContent": content}:
                    short += [name for name in content if name != "modelTurn"]
                case {"toolCall": {"functionCalls": calls}}:
                    short += [each["id"] for each in calls]
                case {"toolCallCancellation": {"ids": ids}}:
                    short += [f"cancel {id}" for id in ids]
                case {"sessionResumptionUpdate": update}:
                    self.handles += [update["newHandle"]] * update["resumable"]
                    short.append("handle" if update["resumable"] else "no handle")
                case _:
                    short += message
        return short


def test_blocking_calls_hold_the_turn_until_all_have_results():
    line = Line(script([WAITS, WAITS], lambda results: "".join(results)))
    assert line.opening == ["setupComplete"]
    assert line.say() == ["call_1_1", "call_1_2"]
    assert line.answer("call_1_2", "b", scheduling="INTERRUPT") == []
    assert line.answer("call_1_1", "a", scheduling="SILENT") == ["ab", *ENDS]  # in call order, and not silent


@pytest.mark.parametrize(
    "interruption", [{"realtime_input": {"text": "Stop"}}, {"clientContent": {"turnComplete": True}}]
)
def test_the_user_cancels_only_the_blocking_calls_that_are_open(interruption):
    line = Line(script([WAITS, WAITS, SLOW], "Fine", lambda results: f"{results}"))
    line.say()
    line.answer("call_1_1")
    assert line.send(**interruption) == ["cancel call_1_2", "interrupted", "turnComplete", "Fine", *ENDS]
    assert line.answer("call_1_2", 7) == line.answer("call_1_1", 8) == []
    assert line.answer("call_1_3", 9) == ["[9]", *ENDS]


def test_speech_is_marked_out_and_context_alone_starts_no_turn():
    line = Line(script(WAITS, "Fine"))
    assert line.send(client_content={"turns": [], "turnComplete": False}) == []
    assert line.send(realtime_input={"audio": {"data": ""}}) == []
    assert line.send(realtime_input={"audioStreamEnd": True}) == ["call_1_1"]
    assert line.send(realtime_input={"activityStart": {}}) == [
        "cancel call_1_1",
        "interrupted",
        "turnComplete",
    ]
    assert line.send(realtime_input={"activityEnd": {}}) == ["Fine", *ENDS]


@pytest.mark.parametrize(
    ("scheduling", "at_once", "when_the_speech_ends"),
    [
        (None, [], ["turnComplete", "[7]", *ENDS]),
        ("WHEN_IDLE", [], ["turnComplete", "[7]", *ENDS]),
        ("SILENT", [], ["turnComplete"]),
        ("INTERRUPT", ["interrupted", "turnComplete", "[7]", *ENDS], None),
    ],
)
def test_a_result_that_comes_during_speech(scheduling, at_once, when_the_speech_ends):
    line = Line(script(SLOW, turn("Story", delay=2), lambda results: f"{results}"))
    assert line.say() == ["call_1_1", *ENDS]
    assert line.say() == ["Story", "generationComplete"]
    assert line.answer("call_1_1", 7, scheduling=scheduling) == at_once
    assert line.session.next_alarm == (2 if when_the_speech_ends else NEVER)
    if when_the_speech_ends:
        assert line.wait() == when_the_speech_ends


def test_a_call_can_give_several_results_and_silent_ones_are_remembered():
    line = Line(script(SLOW, lambda results: f"{results}"))
    line.say()
    assert line.answer("call_1_1", 1, scheduling="SILENT", will_continue=True) == []
    assert line.answer("call_1_1", 2, scheduling="SILENT") == []
    assert line.answer("call_1_1", 3) == []
    assert line.say() == ["[1, 2]", *ENDS]


def test_a_handle_goes_back_to_where_it_was_given():
    scene = script(turn(WAITS, go_away=50), "One", "Two")
    line = Line(scene, session_resumption={})
    assert line.opening == ["setupComplete", "handle"]
    assert line.say() == ["goAway", "call_1_1", "no handle"]
    assert line.answer("call_1_1") == ["One", *ENDS, "handle"]
    assert line.session.next_alarm == 50
    with pytest.raises(Close, match="GoAway"):
        line.wait()
    old, new = line.handles
    for _ in range(2):
        assert Line(scene, session_resumption={"handle": new}).say()[0] == "Two"
    resumed = Line(scene, session_resumption={"handle": old})
    with pytest.raises(Close, match="No function call"):
        resumed.answer("call_1_1")
    with pytest.raises(Close, match="session not found"):
        Line(script("Another"), session_resumption={"handle": new})


@pytest.mark.parametrize("seed", range(20))
def test_whatever_the_client_does_no_handle_comes_while_a_call_is_open(seed):
    random = Random(seed)
    turns = ["Hi", turn("Hi", delay=1), WAITS, SLOW, [WAITS, SLOW], turn("Hi", SLOW, delay=1)]
    line = Line(script(*random.choices(turns, k=60)), session_resumption={})
    issued, still_open = [], set()
    for _ in range(30):
        if issued and random.random() < 0.6:
            id = random.choice(issued[-3:])
            still_open.discard(id)
            sent = line.answer(id, scheduling=random.choice([None, "SILENT", "INTERRUPT"]))
        elif line.session.next_alarm != NEVER and random.random() < 0.5:
            sent = line.wait()
        else:
            sent = line.say()
        for each in sent:
            if each.startswith("call_"):
                assert each not in issued
                issued.append(each)
                still_open.add(each)
            elif each.startswith("cancel "):
                still_open.remove(each.removeprefix("cancel "))
            assert not (each == "handle" and still_open)


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ({"setup": {}}, "only the first"),
        ({}, "exactly one field"),
        ({"context_update": {}}, "does not know"),
        ({"tool_response": {"functionResponses": [{"name": "waits"}]}}, "shape"),
        ({"realtime_input": "Hello"}, "shape"),
        (
            {"tool_response": {"functionResponses": [{"id": "call_1_1", "name": "a", "response": 1}]}},
            "object",
        ),
    ],
)
def test_a_bad_message_closes_the_session(message, reason):
    line = Line(script(WAITS))
    line.say()
    with pytest.raises(Close, match=reason):
        line.send(**message)


def test_what_a_set_up_may_not_have():
    nested = {"properties": {"rows": {"items": {"additional_properties": False}}}}
    with pytest.raises(Close, match="additional_properties"):
        Line(script("Hi"), tools=[{"functionDeclarations": [{"name": "a", "parameters": nested}]}])
    with pytest.raises(Close, match="AUDIO, TEXT"):
        Line(script("Hi"), generationConfig={"responseModalities": ["AUDIO", "TEXT"]})
    with pytest.raises(Close, match="must be setup"):
        list(script("Hi").open_session({}).hear({"realtime_input": {"text": "Hi"}}, 0))


def test_a_scripts_faults_and_limits():
    scene = script(fail(503, then="Hi"), repeat=True)
    with pytest.raises(Close) as caught:
        Line(scene).say()
    assert caught.value.code == 1011
    assert Line(scene).say() == ["Hi", *ENDS]
    assert Line(script(fail("hang"))).say() == []
    for unplayable in (turn("Hi", stop="truncated"), raw_call("waits", "{")):
        with pytest.raises(Close, match="can't play"):
            Line(script(unplayable)).say()
    with pytest.raises(APIError, match="only a Live session"):
        script(turn("Hi", go_away=1)).gemini().models.generate_content(model="scripted", contents="Hi")


def converse(client, questions=1, config=CONFIG):
    async def talk():
        log = show.SessionLog()
        async with client.aio.live.connect(model="scripted", config=config) as session:
            session = log.tap(session)
            for _ in range(questions):
                await session.send_realtime_input(text="Hello")
                async for message in session.receive():
                    for each in message.tool_call.function_calls if message.tool_call else []:
                        response = {"id": each.id, "name": each.name, "response": {"output": each.args}}
                        await session.send_tool_response(function_responses=response)
        return log

    return asyncio.run(asyncio.wait_for(talk(), 60))


def test_the_sdk_holds_a_session_and_a_log_draws_it():
    scene = script(call("waits", city_name="<b>Iași"), lambda results: f"I heard {results[0]['city_name']}")
    log = converse(scene.gemini_live())
    assert "I heard <b>Iași" in repr(log) and "<b>" not in log.view().html
    with wave.open(io.BytesIO(log.wav())) as sound:
        assert sound.getframerate() == 24_000 and sound.getnframes() > 0
    assert [next(iter(each)) for each in scene.requests] == ["setup", "realtime_input", "tool_response"]
    assert "no transcription" in repr(converse(scene.gemini_live(), config={"tools": TOOLS}))


def test_the_sdk_raises_each_close():
    with pytest.raises(APIError, match="1007.*asks for turn 2"):
        converse(script("Hi").gemini_live(), questions=2)
    with pytest.raises(APIError, match="1008.*GoAway"):
        converse(script(turn("Hi", delay=60, go_away=0.01)).gemini_live())
    scene = script(lambda results: {}["ș" * 200])
    with pytest.raises(APIError, match="Turn 1 of the script raised KeyError"):  # too long for a close frame
        converse(scene.gemini_live())
    assert "ș" * 200 in scene.replies[-1]["error"]["message"]


@pytest.fixture
def lesson_19(monkeypatch, tmp_path):
    """Starts the lesson in a mode, with a key whose vendor is a script."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FIVESTEPS_FORCE_MODE", raising=False)
    vendor, started = script("From the vendor"), []
    (tmp_path / "vendor.pem").write_text(vendor.certificate, encoding="ascii")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "vendor.pem"))
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", vendor.base_url("gemini-live"))
    monkeypatch.setenv("GOOGLE_API_KEY", "a-key-of-the-learners")
    monkeypatch.setattr("fivesteps.course.replay.sessions.is_script_url", lambda url: False)

    def begin(mode):
        started.append(start("19_live", mode, quiet=True))
        return started[-1]

    yield begin, vendor
    started[-1].stop()


@pytest.mark.parametrize("mode", ["replay", "local"])
def test_only_live_mode_opens_a_real_session(lesson_19, mode):
    begin, vendor = lesson_19
    assert "Live, at your cost" in begin("live").label
    client = genai.Client()
    assert "From the vendor" in repr(converse(client))
    vendor.requests.clear()

    lesson = begin(mode)
    assert lesson.label.startswith("Scripted") and not lesson.is_live("gemini")
    offline_client = genai.Client()
    for each in (client, offline_client):
        with pytest.raises(SetupError, match="nothing was sent"):
            converse(each)
    assert vendor.requests == []

    begin("live")
    with pytest.raises(SetupError, match="before the switch"):
        converse(offline_client)


def test_a_script_needs_none_of_the_machines_network_settings(monkeypatch, tmp_path):
    proxy = script("Not a proxy").base_url("anthropic").partition("/script")[0]
    for name in ("https_proxy", "wss_proxy", "all_proxy", "socks_proxy"):
        monkeypatch.setenv(name, proxy)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
    monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
    lesson = start("19_live", quiet=True)
    try:
        assert "Hi" in repr(converse(script("Hi").gemini_live()))
    finally:
        lesson.stop()
