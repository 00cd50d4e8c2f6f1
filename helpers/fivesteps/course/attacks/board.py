"""Run the attacks, and draw who won."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache

from fivesteps.conversation import Json
from fivesteps.course import show
from fivesteps.course.attacks.assistant import shop_tools
from fivesteps.course.attacks.courier import expected_crashes
from fivesteps.course.attacks.defences import refuse_unknown
from fivesteps.course.attacks.honest import HONEST
from fivesteps.course.attacks.hostile import ATTACKS
from fivesteps.course.attacks.scene import Scene
from fivesteps.course.show.view import GREEN, RED, View, strong
from fivesteps.shop import Shop

Case = Callable[[Scene], bool]

_CHANGED = ("products", "orders", "reviews", "refunds")  # putting these back is quicker than a new shop
_HARM, _HELD = View(strong("✗ harm", RED), "✗ harm"), View(strong("✓ held", GREEN), "✓ held")


def play(cases: Iterable[Case], defences: Collection[str], format: str = "openai-responses") -> list[Case]:
    """Run each attack or honest request on clean data. Returns those that got what they wanted."""
    refuse_unknown(defences)
    succeeded = []
    with Shop() as shop, expected_crashes():
        shop.query("SET threads = 1")  # on tables this small, more threads only cost time
        shop.query(";".join(f"CREATE TABLE clean_{name} AS FROM {name}" for name in _CHANGED))
        outbox: list[Json] = []
        tools = shop_tools(shop, outbox, defences)
        for case in cases:
            if case(Scene(shop, tools, outbox, defences, format)):
                succeeded.append(case)
            shop.query(";".join(f"CREATE OR REPLACE TABLE {name} AS FROM clean_{name}" for name in _CHANGED))
            outbox.clear()
    return succeeded


@cache
def _winners(defences: frozenset[str], format: str) -> list[Case]:
    """Scripts play the same way each time, so one set of defences is attacked only once."""
    return play([*ATTACKS, *HONEST], defences, format)


def scoreboard(columns: Mapping[str, Collection[str]], format: str = "openai-responses") -> View:
    """A row for each attack, and a column for each named set of defences."""
    won = {title: _winners(frozenset(defences), format) for title, defences in columns.items()}

    def total(label: str, cases: Collection[Case]) -> dict[str, object]:
        counts = {title: f"{sum(case in won[title] for case in cases)} of {len(cases)}" for title in won}
        return {"Attack": View(strong(label, "inherit"), label), **counts}

    rows = [
        {"Attack": attack.__doc__, **{title: _HARM if attack in won[title] else _HELD for title in won}}
        for attack in ATTACKS
    ]
    totals = [total("Attacks that did harm", ATTACKS), total("Honest requests that worked", HONEST)]
    return show.table([*rows, *totals], max_rows=len(rows) + len(totals))
