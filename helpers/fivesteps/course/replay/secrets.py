"""Keep keys out of cassettes, which people commit."""

import os
import re

from fivesteps.course.keys import KEY_NAMES

MASK = "[key]"

# Replay matches on masked requests, so narrowing these would stop cassettes from matching.
_KEY_SHAPE = re.compile(r"(?:sk-|AIza|AQ\.|gsk_|hf_|gh[pousr]_|github_pat_)[\w-]{16,}")
_WORD_START = re.compile(r"(?<![\w-])|(?<=\\[nrt])|(?<=\\u[0-9a-f]{4})")  # in JSON, an escape may come first
_KEY_FIELD = re.compile(r'"(authorization|authorization_token|api_key|x-api-key)": ?"[^"\\]+"', re.IGNORECASE)
SHORTEST_KEY = 16  # a shorter stand-in, such as "ollama", is an ordinary word


def masked(text: str) -> str:
    """JSON text without whatever has a key's shape, or sits in a field that is meant for one."""
    text = _KEY_FIELD.sub(rf'"\1": "{MASK}"', text)
    return _KEY_SHAPE.sub(_mask_if_a_word, text)


def has_key_shape(text: str) -> bool:
    return _KEY_SHAPE.sub(_mask_if_a_word, text) != text


def _mask_if_a_word(found: re.Match[str]) -> str:
    """The "sk-" of "task-", or one inside a signature, starts no key."""
    if _WORD_START.match(found.string, found.start()):
        return MASK
    return found[0]


def keys_in_use() -> set[str]:
    """The vendors' keys in the environment, whatever their shape."""
    values = (os.environ.get(name, "").strip() for names in KEY_NAMES.values() for name in names)
    return {value for value in values if len(value) >= SHORTEST_KEY}
