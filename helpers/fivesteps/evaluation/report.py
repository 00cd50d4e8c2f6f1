"""Ask every question, and sum up the scores with their uncertainty."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import cast

from fivesteps.agent import Agent
from fivesteps.conversation import Usage
from fivesteps.costs import UnknownPrice, cost
from fivesteps.evaluation.budget import Capped, CapReached
from fivesteps.evaluation.cases import Case
from fivesteps.evaluation.scores import MEASURES, Score, score
from fivesteps.providers import Model, ModelError
from fivesteps.tools import User

Z = 1.96  # standard errors on each side of a 95% interval


@dataclass(frozen=True)
class Rate:
    right: int
    total: int

    def __post_init__(self) -> None:
        if not 0 <= self.right <= self.total or not self.total:
            raise ValueError(f"{self.right} of {self.total} is no rate: it needs at least one question.")

    @property
    def share(self) -> float:
        return self.right / self.total

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which stays sensible for few questions and for shares near 0 or 1."""
        middle = (self.right + Z**2 / 2) / (self.total + Z**2)
        margin = Z * math.sqrt(self.right * (1 - self.share) + Z**2 / 4) / (self.total + Z**2)
        return max(0.0, middle - margin), min(1.0, middle + margin)

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.right} of {self.total} ({low:.0%} to {high:.0%})"


@dataclass(frozen=True)
class Report:
    scores: list[Score] = field(repr=False)
    usd: Decimal | None = None  # None if there was no cap, and so no price

    def rate(self, measure: str, kind: str | None = None) -> Rate:
        """How often a measure passed, on all the cases or those of one kind."""
        if measure not in MEASURES:
            raise ValueError(f"There is no measure {measure!r}. Choose one of: {', '.join(MEASURES)}.")
        passed = [getattr(each, measure) for each in self.scores if kind in (None, each.case.kind)]
        return Rate(sum(passed), len(passed))

    @property
    def mistakes(self) -> list[Score]:
        return [each for each in self.scores if each.mistake]

    def __str__(self) -> str:
        return "\n".join(f"{measure}: {self.rate(measure)}" for measure in MEASURES if self.scores)


def evaluate(
    agent: Agent,
    cases: Iterable[Case],
    *,
    user: User | int | str | None = None,
    max_usd: float | None = 0.50,
    priced_as: str | None = None,
    progress: bool = True,
) -> Report:
    """Ask each case in turn. No write runs, as nobody approves it. The cache, store and rate limit are off.

    An error that ends the evaluation early (CapReached, ModelError) has the scores so far as `.report`.

    Args:
        max_usd: The most to spend on tokens. None lifts the cap, for a model that costs nothing.
        priced_as: The model whose prices apply, if genai-prices does not know this one's id.
        progress: Show a bar on stderr, once the evaluation has taken five seconds.
    """
    from tqdm import tqdm

    if not (cases := list(cases)):
        raise ValueError("There are no cases to evaluate.")
    capped = _capped(agent.model, max_usd, priced_as)
    toolbox = agent.toolbox.with_tools(agent.toolbox)
    toolbox.rate_limit = False  # an exam is one user asking fast, and a refused call would score as a mistake
    model = cast(Model, capped or agent.model)
    asked = replace(agent, model=model, toolbox=toolbox, cache=None, store=None)
    scores: list[Score] = []

    def report() -> Report:
        return Report(scores, capped.spent if capped else None)

    try:
        for case in tqdm(cases, unit="question", delay=5, disable=not progress):
            run = asked.ask(case.question, user=user)
            if run.error:  # an outage says nothing of the model, so it must not count as a wrong answer
                raise run.error
            scores.append(score(case, replace(run, agent=agent)))
    except (CapReached, ModelError) as error:
        vars(error)["report"] = report()
        raise
    return report()


def _capped(model: Model, max_usd: float | None, priced_as: str | None) -> Capped | None:
    name = priced_as or model.name
    if max_usd is None or name == "scripted":  # the practice server
        return None
    if not max_usd >= 0:
        raise ValueError("max_usd must be 0 or more, or None for no cap.")
    if model.options.server_tools:
        raise ValueError("Server tools have charges that the cap can't see. Drop them, or pass max_usd=None.")
    try:
        cost(Usage(), name)
    except UnknownPrice:
        raise UnknownPrice(
            f"No price is known for {name!r}, so spending can't be capped and nothing was sent. "
            "If it runs on your own machine, pass max_usd=None. "
            "Otherwise name a model that costs at least as much, with priced_as=."
        ) from None
    return Capped(model, name, Decimal(str(max_usd)))
