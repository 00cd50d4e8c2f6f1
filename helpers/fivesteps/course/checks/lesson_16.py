"""Checks for lesson 16: an allow-list of columns, and a conversation for each user."""

import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from fivesteps import Agent, Toolbox, User
from fivesteps.course.exercises import attempt, draws, exercise
from fivesteps.practice import call, script, turn
from fivesteps.practice.turns import Step
from fivesteps.tables import load

STAFF = """Team,Team Leader,Email,Salary,Days,Sick Days
North,Ana,ana@example.com,5100,3,1
South,Dan,dan@example.com,4800,4,0
"""


@exercise()
def share_only(answer: Any) -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "staff.csv"
        path.write_text(STAFF, encoding="utf-8")
        table = load(path)
    columns = [column.name for column in table.columns]
    choices = [["Team", "Days"], ["Email", "Salary"], ["Team Leader", "Sick Days"], columns]
    for names in choices + [random.sample(columns, 3) for random in draws(2)]:
        trial = attempt(answer, table, names, tried=f"sharing {names} of a table with the columns {columns}")
        trial.expect(isinstance(trial.value, Toolbox), "a toolbox, from table.toolbox(...)")
        known = list(trial.value.call("describe_table", {}).value.get("columns", []))
        hint = ""
        if set(known) == set(columns) - {"Email"}:
            hint = "Only exclude= hides a column."
        elif set(names) - set(known) == {"Email"}:
            hint = "Contact details stay hidden unless they are in include=."
        trial.expect(
            set(known) == set(names), f"tools that know {names}", got=f"tools that know {known}", hint=hint
        )


def whoami(user: User) -> str:
    """Who is signed in."""
    return f"user {user.id}, {user.role}"


class _Chat:
    """A learner's bot, on a model that answers each message by looking up who is signed in."""

    def __init__(self, make_bot: Any) -> None:
        each_message: list[Step] = [call("whoami"), lambda results: f"You are {results[0]}."]
        self.model = script(*each_message * 8)
        agent = Agent(self.model.connect("openai-chat"), Toolbox([whoami]))
        made = attempt(make_bot, agent, tried="make_bot(agent)")
        made.expect(callable(made.value), "a function that takes a user and a message")
        self.reply = made.value
        self.story: list[str] = []

    def send(self, user: User, text: str, remembers: list[str] | None, hint: str = "") -> None:
        """`remembers` are the earlier messages that must reach the model, or None if that is open."""
        self.story.append(f"{user!r} writes {text!r}")
        self.model.requests.clear()
        trial = attempt(self.reply, replace(user), text, tried=",\nthen ".join(self.story))
        trial.expect(self.model.requests, "a request to this bot's own agent", got="no request")
        messages = self.model.requests[0]["messages"]
        heard = [message["content"] for message in messages if message["role"] == "user"]
        if remembers is not None:
            expected = [*remembers, text]
            trial.expect(heard == expected, f"the model is sent {expected}", got=f"it is sent {heard}")
        if not isinstance(trial.value, str):
            trial.fail("the answer, as text", got=f"a {type(trial.value).__name__}")
        trial.expect_value(f"You are {whoami(user)}.", hint=hint)


@exercise(starter="ca235753")
def make_bot(answer: Any) -> None:
    ana, dan = (User(id, "manager") for id in next(draws(1)).sample(range(1, 99), 2))
    chat = _Chat(answer)
    chat.send(ana, "Ana's first", [], hint="The agent's tool names the user: pass user= when you ask.")
    chat.send(dan, "Dan's first", [])
    chat.send(ana, "Ana's second", ["Ana's first"])
    chat.send(ana, "Ana's third", ["Ana's first", "Ana's second"])
    chat.send(dan, "Dan's second", ["Dan's first"])
    hint = "A follow-up keeps the user of the run before it, role and all, unless you pass user= again."
    chat.send(replace(ana, role="customer"), "Ana's fourth, after she lost her role", None, hint=hint)

    chat.story.append("an hour passes")
    with patch("time.time", return_value=time.time() + 3600):
        chat.send(dan, "Dan's third", ["Dan's first", "Dan's second"])

    second = _Chat(answer)
    second.story.append("a second bot is made, for another agent")
    second.send(dan, "Dan's first to this bot", [])

    refusing = Agent(script(turn(stop="refused")).connect("openai-chat"))
    trial = attempt(lambda: answer(refusing)(ana, "Hello"), tried="a message that the model refuses")
    trial.expect(isinstance(trial.value, str) and trial.value, "an apology, as in the starter")
