"""A pytest plugin: a test that takes the `cassette` fixture replays its model requests from a file."""

import re
import zlib
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from fivesteps.course.replay.for_tests import Cassette

_CASSETTE = pytest.StashKey["Cassette"]()
_PASSED = pytest.StashKey[bool]()
_LONGEST_NAME = 100


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("fivesteps").addoption(
        "--record-cassettes",
        choices=["local", "live"],
        help="ask the local model, or the vendor, for the replies that a test's cassette lacks",
    )


@pytest.fixture
def cassette(request: pytest.FixtureRequest) -> Iterator["Cassette"]:
    """Replays this test's model requests from cassettes/, beside its file. See --record-cassettes."""
    from fivesteps.course.errors import SetupError
    from fivesteps.course.modes import import_vcrpy

    import_vcrpy()
    from fivesteps.course.replay.for_tests import Cassette

    test, mode = request.node, request.config.getoption("--record-cassettes") or "replay"
    try:
        cassette = test.stash[_CASSETTE] = Cassette(_path_for(test), mode)
    except SetupError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    with cassette.in_use():
        yield cassette
    if mode != "replay" and test.stash.get(_PASSED, False) and not cassette.problems:
        cassette.drop_unused()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    """A request that was not recorded fails its test, whatever the code under test made of the error."""
    try:
        yield
    except Exception:
        _fail_on_problems(item)
        raise
    _fail_on_problems(item)
    item.stash[_PASSED] = True


def _fail_on_problems(test: pytest.Item) -> None:
    if _CASSETTE in test.stash and test.stash[_CASSETTE].problems:
        raise pytest.fail.Exception(test.stash[_CASSETTE].problems[0], pytrace=False) from None


def _path_for(test: pytest.Item) -> Path:
    """cassettes/FILE/TEST.json. A name that some disk would refuse or confuse gets a checksum."""
    classes = [each.name for each in test.listchain() if isinstance(each, pytest.Class)]
    name = ".".join([*classes, test.name])
    plain = re.sub(r"[^a-z0-9_.]+", "-", name.lower()).strip("-")[:_LONGEST_NAME]
    if plain != name:
        plain += f"-{zlib.crc32(name.encode()):08x}"
    return test.path.parent / "cassettes" / test.path.stem / f"{plain}.json"
