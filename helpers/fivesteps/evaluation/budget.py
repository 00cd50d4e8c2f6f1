"""A spending cap that is checked before each request, since afterwards the money has gone."""

import json
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from fivesteps.conversation import Json, Turn, Usage
from fivesteps.costs import cost
from fivesteps.drivers import Actions
from fivesteps.providers import Model
from fivesteps.providers.model import TextHandler

HIDDEN_TOKENS = 1000  # room for the prompt that a vendor wraps around the tools


class CapReached(Exception):
    """The next request could pass the cap. `report` holds the questions that were finished."""

    report: Any


@dataclass
class Capped:
    """Stands in for a model, and sends a request only if the most that it could cost still fits."""

    model: Model
    priced_as: str
    max_usd: Decimal
    spent: Decimal = Decimal(0)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.model, name)

    def sending(self, request: Json, on_text: TextHandler | None) -> Actions[Turn]:
        # A token is at least one byte, and json.dumps writes at least one character for each.
        most = Usage(len(json.dumps(request)) + HIDDEN_TOKENS, self.model.options.max_output_tokens)
        worst = cost(most, self.priced_as)
        if self.spent + worst > self.max_usd:
            raise CapReached(
                f"Stopped at {self.spent:.4f} US dollars: the next request could cost {worst:.4f}, and the "
                f"cap is {self.max_usd}. Raise max_usd, or lower max_output_tokens in connect()."
            )
        turn = yield from self.model.sending(request, on_text)
        # A server that reports no usage is not thereby free.
        self.spent += cost(turn.usage, self.priced_as) if turn.usage.total_tokens else worst
        return turn
