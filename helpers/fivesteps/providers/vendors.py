"""What we know of each vendor. Ids and rules change, so they stand only here."""

import os
import re

from fivesteps.conversation import Stop

DEFAULT_MODELS = {
    "openai": "gpt-6-luna",
    "anthropic": "claude-haiku-5-5",
    "gemini": "gemini-3.5-flash-lite",
}
KEY_VARIABLE = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY", "gemini": "GEMINI_API_KEY"}
KEY_PREFIXES = ("sk-", "AIza", "AQ.")

WORKSPACE_VARIABLE, WORKSPACE_HEADER = "ANTHROPIC_WORKSPACE_ID", "anthropic-workspace-id"
GEMINI_SHORTEST_DEADLINE = 10  # seconds

# Errors that describe the model's turn, and are no fault of the request or the server.
_MALFORMED = (
    *(
        "malformed_tool_call",
        "malformed_function_call",
        "unexpected_tool_call",
        "too_many_tool_calls",
    ),  # Gemini
    *("tool_use_failed", "output_parse_failed"),  # Groq
)
_BLOCKED = (
    *(
        "safety",
        "recitation",
        "language",
        "prohibited_content",
        "spii",
        "blocklist",
        "content_blocked",
    ),  # Gemini
    *("content_filter", "content_policy_violation"),  # Azure and OpenAI
)
_TOO_LONG = ("context_length_exceeded", "exceed_context_size_error", "request_too_large")
STOPS_BY_ERROR_CODE: dict[str | None, Stop] = {
    **dict.fromkeys(_MALFORMED, "malformed"),
    **dict.fromkeys(_BLOCKED, "blocked"),
    **dict.fromkeys(_TOO_LONG, "context_overflow"),
}
# Most servers have no code for an overflow, only a sentence.
SAYS_TOO_LONG = re.compile(
    r"""maximum\ (context|prompt|model)\ length | (prompt|input)\ is\ too\ long | too\ large\ for\ model
      | exceeds?\ (the\ )?(available\ |model's\ )?context | input\ token\ count.{0,30}exceeds
      | context\ (length|window|size).{0,20}exceeded | reduce\ the\ length\ of\ the\ messages""",
    re.VERBOSE | re.IGNORECASE,
)

_REASONS_BY_DEFAULT = re.compile(r"gpt-(5\.[5-9]|[6-9])\b")
_ALWAYS_REASONS = re.compile(r"gpt-[\d.]+-(astra|pro)\b|gpt-(6\.[1-9]|[7-9][\d.]*)-sol\b")


def default_model(vendor: str) -> str:
    """The id in FIVESTEPS_OPENAI_MODEL (or _ANTHROPIC_, or _GEMINI_) if there is one, else the default."""
    if vendor not in DEFAULT_MODELS:
        raise ValueError(f"There is no vendor {vendor!r}. Choose one of: {', '.join(DEFAULT_MODELS)}.")
    return os.environ.get(f"FIVESTEPS_{vendor.upper()}_MODEL") or DEFAULT_MODELS[vendor]


def takes_tools_on_chat(model: str) -> bool:
    """OpenAI's strongest models can't stop reasoning, so they take tools only on Responses."""
    return not _ALWAYS_REASONS.match(model)


def takes_effort_none(model: str) -> bool:
    """These take tools on Chat Completions only with `reasoning_effort="none"`. Others may refuse it."""
    return bool(_REASONS_BY_DEFAULT.match(model)) and takes_tools_on_chat(model)
