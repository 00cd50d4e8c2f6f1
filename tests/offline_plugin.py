"""Loaded by every pytest run, for notebooks too: always replay, reach only loopback, and sanitise outputs."""

import gc
import os
import runpy
import sys
from pathlib import Path

TESTS = Path(__file__).parent
LEARNERS_SETTINGS = ("OPENAI_", "ANTHROPIC_", "GOOGLE_API_", "GOOGLE_GE", "GEMINI_", "FIVESTEPS_")
TEST_SETTINGS = ("FIVESTEPS_WIRE", "FIVESTEPS_REDIS_URL", "FIVESTEPS_POSTGRES_URL")


def install_what_tests_need():
    """A first start leaves these out, and once the tests begin it is too late to fetch them."""
    from fivesteps.course.extras import SetupError, install_extra

    try:
        install_extra("frameworks")  # apart, so that a system with no build of the rest runs every lesson
        install_extra("service")
        install_extra("tests")
    except SetupError as error:
        print(f"{error}\nThe tests that need those will fail or be skipped.", file=sys.stderr)


def pytest_configure(config):
    gc.set_threshold(50_000)  # as in offline/sitecustomize.py
    if not hasattr(config, "workerinput"):  # once, and not in each of xdist's workers
        install_what_tests_need()
    for name in list(os.environ):
        if name not in TEST_SETTINGS and (
            name.startswith(LEARNERS_SETTINGS) or name.upper().endswith("_PROXY")
        ):
            del os.environ[name]
    os.environ["FIVESTEPS_FORCE_MODE"] = "replay"
    os.environ["PYTHONPATH"] = os.pathsep.join(
        filter(None, [str(TESTS / "offline"), os.environ.get("PYTHONPATH")])
    )
    runpy.run_path(str(TESTS / "offline" / "sitecustomize.py"))
    config.option.nbval_sanitize_with = str(TESTS / "nbval.cfg")


def pytest_collection_finish():
    gc.freeze()  # or each collection would walk every module that the tests import
