"""Keep keys out of cassettes, which people commit."""

import os
import re

from fivesteps.course.keys import KEY_NAMES

MASK = "[key]"

# Replay matches on masked requests, so narrowing these would stop cassettes from matching.
_KEY_SHAPE = re.compile(r"(?<![\w-])(?:sk-|AIza|AQ\.|gsk_|hf_|gh[pousr]_|github_pat_)[\w-]{16,}")
_KEY_FIELD = re.compile(r'"(authorization|authorization_token|api_key|x-api-key)": ?"[^"\\]+"', re.IGNORECASE)
_LINE_START = re.compile(r"(?<=\\[nrt])(?:sk-|AIza|AQ\.)[\w-]{16,}")  # after an escape, in JSON text
SHORTEST_KEY = 16  # a shorter stand-in, such as "ollama", is an ordinary word


def masked(text: str) -> str:
    """JSON text without whatever has a key's shape, or sits in a field that is meant for one."""
    text = _KEY_FIELD.sub(rf'"\1": "{MASK}"', text)
    return _LINE_START.sub(MASK, _KEY_SHAPE.sub(MASK, text))


def has_key_shape(text: str) -> bool:
    return _KEY_SHAPE.search(text) is not None


def keys_in_use() -> set[str]:
    """The vendors' keys in the environment, whatever their shape."""
    values = (os.environ.get(name, "").strip() for names in KEY_NAMES.values() for name in names)
    return {value for value in values if len(value) >= SHORTEST_KEY}
