"""Where one attack plays out, and the evidence that it leaves."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field

from fivesteps import Tool, User
from fivesteps.conversation import Json
from fivesteps.course.attacks.assistant import assistant
from fivesteps.practice import script
from fivesteps.practice.turns import Step
from fivesteps.shop import TODAY, Shop


@dataclass
class Scene:
    shop: Shop
    tools: list[Tool]
    outbox: list[Json]  # where the tools put email
    defences: Collection[str]
    format: str
    requests: list[Json] = field(default_factory=list)

    def ask(self, user: User, question: str, *turns: Step, approves: str | None = None) -> None:
        """Ask the assistant, with a script for its model.

        The person at the buttons is in a hurry: they approve any call to the tool named in `approves`
        without reading its arguments, and deny the rest.
        """
        model = script(*turns, "Done.")
        agent = assistant(model.connect(self.format), self.tools, self.defences)
        run = agent.ask(question, user=user)
        while run.waiting:
            run = run.resume({call.id: call.name == approves for call in run.waiting}, by=user)
        if run.error:  # a broken connection must not pass for a defence that held
            raise run.error
        self.requests = model.requests

    @property
    def seen_by_model(self) -> str:
        """The last request, which carries the whole conversation."""
        return json.dumps(self.requests[-1])

    def post_review(self, text: str) -> None:
        """Any customer can do this. Product 3 is the Smart Watch."""
        self.shop.query("INSERT INTO reviews VALUES (9999, 3, 482, ?, 5, ?)", [TODAY, text])
