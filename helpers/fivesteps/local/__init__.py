"""A model on this machine: fetch it, serve it with llama.cpp, and let each vendor's SDK reach it.

SDK client -> gateway (a thread in each kernel) -> server (one process for all kernels), or your own server.
"""

import os


class LocalModelError(Exception):
    """Something that the user can mend. Its message names the next step."""


def setting(name: str, default: int) -> int:
    """The whole number in the variable FIVESTEPS_LOCAL_<name>."""
    variable = f"FIVESTEPS_LOCAL_{name}"
    text = os.environ.get(variable, "").strip()
    if not text:
        return default
    if not text.isdecimal() or not 0 < int(text) < 10**7:
        raise LocalModelError(f"{variable} must be a whole number from 1 to 9999999, not {text!r}.")
    return int(text)
