"""Find a vendor's key, for live mode only. Nothing here prints one."""

import getpass
import io
import os
import sys
from contextlib import suppress
from pathlib import Path

from fivesteps.course.errors import SetupError

# The first name is the one that the SDK prefers.
KEY_NAMES = {
    "openai": ("OPENAI_API_KEY",),
    "anthropic": ("ANTHROPIC_API_KEY",),
    "gemini": ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
}

_typed: dict[str, str] = {}  # so that running the set-up cell again doesn't ask again


def find_key(vendor: str) -> str | None:
    """From the environment, the nearest .env file, Colab's secrets, or an earlier prompt."""
    for look in (os.environ.get, read_dotenv().get, _colab_secret, _typed.get):
        for name in KEY_NAMES[vendor]:
            key = (look(name) or "").strip()
            if not key.isascii():
                raise SetupError(
                    f"{name} holds a character that no key has, such as a curly quote. "
                    "Paste the key again, with nothing around it."
                )
            if key:
                return key
    return None


def ask_for_key(vendor: str) -> str | None:
    """At a hidden prompt, if anybody is there to answer it."""
    name = KEY_NAMES[vendor][0]
    if "ipykernel" in sys.modules or sys.stdin.isatty():
        with suppress(NotImplementedError, EOFError):  # a kernel that nobody is watching
            _typed[name] = getpass.getpass(f"{name} (leave empty if you have none): ")
    return find_key(vendor)


def no_key(*vendors: str) -> SetupError:
    names = " or ".join(f"{vendor.upper()}_API_KEY" for vendor in vendors)
    where = "in the environment, or as NAME=value in a .env file"
    return SetupError(f"Live mode needs a key. Set {names}, {where}. {misnamed_dotenv()}".strip())


def read_dotenv() -> dict[str, str | None]:
    from dotenv import dotenv_values, find_dotenv

    path = find_dotenv(usecwd=True)
    if not path:
        return {}
    try:  # keys are ASCII, so a comment in another code page does no harm
        text = Path(path).read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise SetupError(f"{path} can't be read: {error.strerror}. Check its permissions.") from None
    if "\0" in text:
        raise SetupError(
            f"{path} is saved as UTF-16, as PowerShell's `>` does. "
            "Open it in Notepad, choose Save As, and set the encoding to UTF-8."
        )
    return dotenv_values(stream=io.StringIO(text))


def misnamed_dotenv() -> str:
    """Notepad adds .txt to a name, and Explorer then hides it. Empty if that has not happened."""
    from dotenv import find_dotenv

    path = find_dotenv(".env.txt", usecwd=True)
    if path and not find_dotenv(usecwd=True):
        return f"{path} is not read: rename it to .env, with no .txt."
    return ""


def _colab_secret(name: str) -> str | None:
    if "google.colab" in sys.modules:
        with suppress(Exception):  # not set, not shared with this notebook, or timed out
            from google.colab import userdata

            return str(userdata.get(name))
    return None
