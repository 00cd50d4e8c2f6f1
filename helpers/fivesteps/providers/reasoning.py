"""What OpenAI's models take on Chat Completions, where tools and reasoning don't mix."""

import re

_REASONS_BY_DEFAULT = re.compile(r"gpt-(5\.[5-9]|[6-9])\b")
_ALWAYS_REASONS = re.compile(r"gpt-[\d.]+-(astra|pro)\b|gpt-(6\.[1-9]|[7-9][\d.]*)-sol\b")


def takes_tools_on_chat(model: str) -> bool:
    """The strongest models can't stop reasoning, so they take tools only on Responses."""
    return not _ALWAYS_REASONS.match(model)


def takes_effort_none(model: str) -> bool:
    """These take tools on Chat Completions only with `reasoning_effort="none"`. Others may refuse it."""
    return bool(_REASONS_BY_DEFAULT.match(model)) and takes_tools_on_chat(model)
