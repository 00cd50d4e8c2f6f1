"""Loaded by every pytest run, for notebooks too: always replay, reach only loopback, and sanitise outputs."""

import os
import runpy
from pathlib import Path

TESTS = Path(__file__).parent
LEARNERS_SETTINGS = ("OPENAI_", "ANTHROPIC_", "GOOGLE_API_", "GOOGLE_GE", "GEMINI_", "FIVESTEPS_")
TEST_SETTINGS = ("FIVESTEPS_WIRE", "FIVESTEPS_REDIS_URL", "FIVESTEPS_POSTGRES_URL")


def pytest_configure(config):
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
