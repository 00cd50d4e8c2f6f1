"""Fit a lesson to the learner's keys and models. A cassette keeps the choices, for replay to repeat."""

from dataclasses import dataclass, field

from fivesteps.course.source import Source
from fivesteps.providers import VENDOR
from fivesteps.providers.vendors import DEFAULT_MODELS, takes_effort_none, takes_tools_on_chat

# The format that stands in for a vendor with no key. Gemini comes last, for the terms of its unpaid tier.
MAIN_FORMATS = {"openai": "openai-responses", "anthropic": "anthropic", "gemini": "gemini"}


@dataclass(frozen=True)
class Choices:
    """By default, a lesson runs as it is written."""

    formats: dict[str, str] = field(default_factory=dict)  # what `lesson.connect` uses in a format's place
    models: dict[str, str] = field(default_factory=dict)  # by format
    effort_none: bool = True  # whether Chat Completions is sent reasoning_effort="none"


def choose(mode: str, sources: dict[str, Source], recorded: Choices) -> Choices:
    if mode == "replay":
        return recorded
    if mode == "local":
        return Choices()
    stand_in = next(format for vendor, format in MAIN_FORMATS.items() if sources[vendor].mode == "live")
    formats, models = {}, {}
    for format, vendor in VENDOR.items():
        models[format] = sources[vendor].model
        if sources[vendor].mode == "replay":
            formats[format] = stand_in
            models[format] = recorded.models.get(format, models[format])
    if sources["openai"].mode == "replay":
        return Choices(formats, models, recorded.effort_none)
    if not takes_tools_on_chat(models["openai-chat"]):
        formats["openai-chat"] = "openai-responses"
        models["openai-chat"] = DEFAULT_MODELS["openai"]  # for the cells that teach that API by hand
    return Choices(formats, models, takes_effort_none(models["openai-chat"]))
