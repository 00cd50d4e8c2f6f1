"""Say where replies come from: once for the lesson, and in live mode under each cell that was replayed."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from fivesteps.conversation import Json
from fivesteps.course import show
from fivesteps.course.choices import Choices
from fivesteps.course.modes import VENDORS
from fivesteps.course.privacy import UNPAID_TIER
from fivesteps.course.source import Source
from fivesteps.providers import VENDOR

if TYPE_CHECKING:
    from fivesteps.course.replay.cassette import Exchange
    from fivesteps.course.replay.player import Player


def local_label(source: Source) -> str:
    return f"Local: replies come from {source.model} on {source.server}, relayed for Gemini's formats."


def replay_label(origins: list[Json]) -> str:
    if not origins:
        return "Replay: every reply in this lesson is a script, written by us and shown in its cell."
    return f"Replay, with no key and no network: replies were recorded from {_places(origins)}."


def session_label(gemini: Source) -> str:
    """For a lesson on Gemini's Live API, where a session is either real or a script."""
    if gemini.mode == "live":
        return (
            f"Live, at your cost. Sessions that name a Gemini model go to {gemini.server}. "
            f"The others are scripts, and say so. {UNPAID_TIER}"
        )
    return (
        "Scripted: every reply in this lesson is a script, written by us and shown in its cell. "
        "No local model speaks Gemini Live, so a real session needs live mode and a Gemini key."
    )


def live_label(sources: dict[str, Source], choices: Choices, subject: str | None) -> str:
    """`subject` is the vendor that the lesson is about, if it is about one."""
    live = {vendor: source for vendor, source in sources.items() if source.mode == "live"}
    if subject and subject not in live:
        others = " or ".join(VENDORS[vendor] for vendor in live)
        return (
            f"Replay: this lesson is about one vendor. {VENDORS[subject]}: no key, so "
            f"{sources[subject].model} is replayed. Only requests that you add for {others} cost money."
        )
    places = (f"{VENDORS[vendor]}: {source.model} on {source.server}" for vendor, source in live.items())
    sentences = [f"Live, at your cost. {'; '.join(places)}."]
    if keyless := [f"{title}: no key." for vendor, title in VENDORS.items() if vendor not in live]:
        sentences += [*keyless, "A cell that needs a missing key is replayed, and says so."]
    if "openai" in live and choices.models["openai-chat"] != live["openai"].model:
        sentences.append(
            f"{live['openai'].model} takes no tools on Chat Completions, "
            f"so cells about that API ask {choices.models['openai-chat']}."
        )
    if "gemini" in live:
        sentences.append(UNPAID_TIER)
    return " ".join(sentences)


@contextmanager
def noting_replays(player: "Player") -> Iterator[None]:
    """For live mode. A plain script has no cells, so there each note goes to stderr, once."""
    from IPython.core.getipython import get_ipython
    from IPython.display import display

    shell = get_ipython()
    replayed: dict[tuple[str, str], Json] = {}  # origins by vendor and model, since the cell began

    def hear(exchange: "Exchange") -> None:
        vendor = VENDOR[exchange.format]
        speaker = (vendor, exchange.origin["model"])
        if player.sources[vendor].mode == "replay" and speaker not in replayed:
            replayed[speaker] = exchange.origin
            if shell is None:
                print(_replayed_note({speaker: exchange.origin}), file=sys.stderr)

    def before_cell(*_: object) -> None:
        replayed.clear()

    def after_cell(*_: object) -> None:
        if replayed:
            display(show.note(_replayed_note(replayed)))  # type: ignore[no-untyped-call]

    with player.listening(hear):
        if shell is None:
            yield
            return
        shell.events.register("pre_run_cell", before_cell)
        shell.events.register("post_run_cell", after_cell)
        try:
            yield
        finally:
            shell.events.unregister("pre_run_cell", before_cell)
            shell.events.unregister("post_run_cell", after_cell)


def _replayed_note(origins: dict[tuple[str, str], Json]) -> str:
    vendors = " or ".join(dict.fromkeys(VENDORS[vendor] for vendor, _ in origins))
    return (
        f"Replayed, not live: there is no key for {vendors}, "
        f"so those replies are recordings of {_places(origins.values())}."
    )


def _places(origins: Iterable[Json]) -> str:
    origins = list(origins)
    places = dict.fromkeys(f"{each['model']} on {each['server']}" for each in origins)
    longest = [place for place in places if not any(other.startswith(place + ",") for other in places)]
    dates = ", ".join(sorted({each["date"] for each in origins}))
    return f"{'; '.join(longest)} ({dates})"
