"""A vendor on loopback: the practice server's rules, and turns borrowed from a lesson's cassette."""

from dataclasses import replace

from fivesteps.course.replay.cassette import Recording
from fivesteps.paths import CASSETTES
from fivesteps.practice import Script, call, turn
from fivesteps.practice.actor import Actor, Place
from fivesteps.practice.formats import FORMATS
from fivesteps.practice.live.messages import INVALID, Close
from fivesteps.practice.neutral import Refusal
from fivesteps.providers import VENDOR


class StandIn(Script):
    """Takes one vendor's formats, and only with `key`."""

    def __init__(self, lesson, vendor, key):
        super().__init__(Borrower(lesson))
        self.vendor, self.key = vendor, key

    def answer(self, format, body, model, headers):
        if VENDOR[format] != self.vendor or not any(self.key in value for value in headers.values()):
            raise Refusal("That is not a key of ours.", 401)
        return super().answer(format, body, model, headers)

    def open_session(self, headers):
        if self.vendor != "gemini" or headers.get("x-goog-api-key") != self.key:
            raise Close(INVALID, "That is not a key of ours.")
        return super().open_session(headers)


class Borrower(Actor):
    """Says what the recorded model said at the same point, in whichever format is asking."""

    def __init__(self, lesson):
        super().__init__([], repeat=False, obedient=True)
        self.said, self.calls = {}, []
        for exchange in Recording.load(CASSETTES / f"{lesson}.json").exchanges.values():
            if not exchange.asked.is_streamed:
                wire = FORMATS[exchange.format]
                message = wire.said(exchange.reply)
                self.said.setdefault(point(wire.read(exchange.request), exchange.request), message)
                self.calls += message.calls

    def turn_at(self, number, format, results):
        """No cassette holds a Live session. Unlike the lesson's scripts, this speaks before it calls."""
        if results:
            return turn(f"The stand-in was told {results}")
        return turn("Let me look.", call("revenue", city="Sibiu", month="2026-04"))

    def choose(self, request, place):
        names = tool_names(request.body)
        if message := self.said.get(point(request, request.body)):
            text, calls = message.text, message.calls
        elif names and request.messages[-1].role == "user":
            known = (each for each in self.calls if each.name in names)
            text, calls = "", [next(known, call(names[0], city="Cluj", month="2026-05"))]
        else:
            text, calls = " ".join(each.content for each in request.messages[-1].results), []
        calls = [replace(each, id="") for each in calls if each.is_object and request.choice != "none"]
        parts = calls or [text or "I can't say."]
        return turn(*parts, thinking="The vendors' models think by default."), Place(0)


def point(request, body):
    question = [message.text for message in request.messages if message.role == "user"][-1:]
    return *question, len(request.turns), *tool_names(body)


def tool_names(body):
    tools = [each for tool in body.get("tools", []) for each in tool.get("functionDeclarations", [tool])]
    return sorted(filter(None, (tool.get("function", tool).get("name") for tool in tools)))
