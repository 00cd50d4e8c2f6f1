"""What a user must know before their own data goes to a vendor."""

import os
from pathlib import Path

from fivesteps.course.errors import SetupError
from fivesteps.paths import DATA
from fivesteps.providers import Model

_SAMPLES = ("bike_hire.csv",)

UNPAID_TIER = (
    "On Gemini's unpaid tier, Google may use what you send, tool results included, to improve its products, "
    "and people may read it, whatever `store` says. Send private data only with a key that has billing on."
)


def data_notice(model: Model) -> str | None:
    """What to say before this model gets a user's own data, if anything."""
    is_gemini = model.vendor == "gemini" or "gemini" in model.name
    if is_gemini and model.name != "scripted":
        return UNPAID_TIER
    return None


def is_sample(path: str | os.PathLike[str]) -> bool:
    """Whether this is one of the course's made-up files. One that is only put beside them is not."""
    return Path(path).resolve() in [(DATA / "samples" / name).resolve() for name in _SAMPLES]


def gemini_not_asked_for(how_to_ask: str) -> SetupError:
    return SetupError(
        f"The only key here is Gemini's, and nothing was sent. {UNPAID_TIER}\n"
        f"To use it all the same, {how_to_ask}. Or set OPENAI_API_KEY or ANTHROPIC_API_KEY, "
        "or keep the data on this machine with local mode."
    )
