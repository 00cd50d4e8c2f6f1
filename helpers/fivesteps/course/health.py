"""What `fivesteps doctor` checks. A check returns what it found, or raises."""

import platform
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

from fivesteps import Agent, Toolbox, connect
from fivesteps.conversation import Json
from fivesteps.course.extras import LESSON_EXTRAS, missing
from fivesteps.course.keys import KEY_NAMES, find_key, misnamed_dotenv
from fivesteps.course.lesson import find_cassette, load_recording, start
from fivesteps.course.modes import VENDORS, SetupError, check_network, live_source, variables
from fivesteps.course.network import safe_settings, unusable_settings
from fivesteps.course.replay.secrets import keys_in_use
from fivesteps.paths import CASSETTES, lessons
from fivesteps.practice import script
from fivesteps.providers import Model

_FORMATS = {"openai": "openai-responses", "anthropic": "anthropic", "gemini": "gemini-interactions"}
_LESSONS = {"openai": "01_openai", "anthropic": "02_anthropic", "gemini": "03_gemini"}
_TESTED = "In a clone, run `python3 start.py`, which installs the versions that were tested."


class Problem(Exception):
    """What a check found wrong."""


def checks(local: bool, live: Sequence[str]) -> Iterator[tuple[str, Callable[[], str], str]]:
    """Each check's name, the check, and the fix if it fails."""
    yield "Python", _python, "Install Python 3.11 or later."
    yield "Packages", _packages, _TESTED
    yield "Extras", _extras, _TESTED
    yield "Data", _data, "Restore data/ and notebooks/ from git, or install the course again."
    yield "Keys", _keys, "Put lines such as NAME=value in a file named .env, saved as UTF-8."
    yield "Proxies and certificates", _network, "Mend that before live mode. Other modes work round it."
    yield "Recordings", _recordings, "Record that lesson again, with --keep. Revoke any key that was shared."
    yield "Scripts", _scripts, "Let Python listen and connect on 127.0.0.1, in your firewall or antivirus."
    for vendor, title in VENDORS.items():
        yield f"Replay on {title}'s SDK", partial(_replay, vendor), f"Restore any missing file. {_TESTED}"
    for vendor in live:
        fix = f"Check {KEY_NAMES[vendor][0]}, your credit, and the id in FIVESTEPS_{vendor.upper()}_MODEL."
        yield f"{VENDORS[vendor]}, live", partial(_live, vendor), fix
    if local:  # last, because a start() that fails leaves replay on
        yield "Local model", _local, "Run `fivesteps model status`, and see docs/local-model.md."


def _python() -> str:
    return f"{platform.python_version()} on {platform.system()}, at {sys.executable}"


def _packages() -> str:
    """Every requirement is met. The pinned ones are listed, with the tested version where that differs."""
    from packaging.requirements import Requirement

    found, installed = [], {each.name.replace("_", "-") for each in metadata.distributions()}
    for needed in map(Requirement, metadata.requires("fivesteps") or []):
        if needed.marker is None:
            if not needed.specifier.contains(version := metadata.version(needed.name), prereleases=True):
                raise Problem(f"The course needs {needed}, and this is {version}.")
        elif needed.marker.evaluate({"extra": "tested"}) and needed.name in installed:
            version, tested = metadata.version(needed.name), str(needed.specifier).lstrip("=")
            found.append(f"{needed.name} {version}" + ("" if version == tested else f" (tested: {tested})"))
    return ", ".join(found)


def _extras() -> str:
    wanted = {"`fivesteps lab`": "lab"} | {f"lesson {name[:2]}": x for name, x in LESSON_EXTRAS.items()}
    absent = [f"{extra} (for {user})" for user, extra in wanted.items() if missing(extra)]
    return f"optional, and not installed: {', '.join(absent)}" if absent else "all installed"


def _data() -> str:
    from fivesteps.shop import Shop

    with Shop() as shop:
        orders = shop.query("SELECT count(*) AS orders FROM orders")[0]["orders"]
    if not (orders and lessons()):
        raise Problem("The shop's orders or the lessons are missing.")
    return f"{orders:,} orders, {len(lessons())} lessons"


def _keys() -> str:
    if problem := misnamed_dotenv():
        raise Problem(problem)
    states = (f"{title} {'set' if find_key(vendor) else 'not set'}" for vendor, title in VENDORS.items())
    return f"{', '.join(states)} (only live mode needs one)"


def _network() -> str:
    if problems := unusable_settings():
        raise Problem(" ".join(problems.values()))
    return "nothing is set that the SDKs can't use"


def _recordings() -> str:
    """An older `fivesteps record` could keep an error or a key."""
    folders = [Path("cassettes"), CASSETTES]
    paths = [path for folder in folders for path in sorted(folder.glob("*.json"))]
    for path in paths:
        _check_recording(path)
    found = f"{len(paths)} cassettes, with no error and no key in them"
    stopped = {path.stem for folder in folders for path in folder.glob(".unfinished/*/*/*.json")}
    if stopped:
        return f"{found}. Stopped halfway, and waiting for `record --keep`: {', '.join(sorted(stopped))}"
    return found


def _check_recording(path: Path) -> None:
    try:
        exchanges = load_recording(path).exchanges.values()
    except SetupError:
        if path.stem in _LESSONS.values():
            return  # the replay checks report it
        raise
    for exchange in exchanges:
        if not exchange.is_reply:
            raise Problem(f"{path} holds a server's error in the place of a reply.")
        if place := exchange.where_a_key_is(keys_in_use()):
            raise Problem(f"In {path}, {place} holds a key.")


def _scripts() -> str:
    """Exercises and faults are played by a server on loopback."""
    with variables(safe_settings()):
        run = Agent(script("Hello.").connect("openai-chat", retries=0)).ask("Hello?")
    if run.answer is None:
        raise Problem(run.reason)
    return "the practice server answers on 127.0.0.1"


def _replay(vendor: str) -> str:
    """Send a lesson's first recorded request through the vendor's SDK."""
    path = find_cassette(_LESSONS[vendor])
    recorded = [each for each in load_recording(path).exchanges.values() if each.format == _FORMATS[vendor]]
    if not recorded:
        raise Problem(f"{path} is missing, or holds no request for this SDK.")
    lesson = start(path.stem, "replay", quiet=True)
    try:
        _send(vendor, recorded[0].request)
    finally:
        lesson.stop()
    if [each.asked for each in lesson.exchanges] != [recorded[0].asked]:
        raise Problem("The request went round the cassette.")
    return f"got the reply recorded from {recorded[0].origin['model']}"


def _send(vendor: str, request: Json) -> Any:
    if vendor == "openai":
        from openai import OpenAI

        return OpenAI().responses.create(**request)
    if vendor == "anthropic":
        from anthropic import Anthropic

        return Anthropic().messages.create(**request)
    from google import genai

    with genai.Client() as client:
        return client.interactions.create(**request)


def _local() -> str:
    lesson = start("doctor", "local", quiet=True)
    try:
        return _ask(connect("openai-chat", retries=0))
    finally:
        lesson.stop()


def _live(vendor: str) -> str:
    if not (key := find_key(vendor)):
        raise Problem(f"{KEY_NAMES[vendor][0]} is in neither the environment nor a .env file.")
    check_network()
    url = live_source(vendor, key).url or None
    return _ask(connect(_FORMATS[vendor], api_key=key, base_url=url, max_output_tokens=1024, retries=0))


def _ask(model: Model) -> str:
    """One request, which a model that can call tools answers with a call."""
    from fivesteps.shop import INSTRUCTIONS, Shop

    with Shop() as shop:
        agent = Agent(model, Toolbox([shop.revenue]), instructions=INSTRUCTIONS, max_steps=1)
        run = agent.ask("How much did we sell in Cluj in May 2026?")
    if not any(turn.calls for turn in run.turns):
        raise Problem(f"{model.name} made no call. {run.reason}")
    return f"{model.name} answered with a call"
