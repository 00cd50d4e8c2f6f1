"""The practice server: turns that we write, played to the real SDKs under the vendors' rules."""

from .headers import UNSCOPED_KEY
from .relay import relay_url
from .scripts import Script, is_script_url, script
from .turns import call, fail, raw_call, turn

__all__ = [
    "UNSCOPED_KEY",
    "Script",
    "call",
    "fail",
    "is_script_url",
    "raw_call",
    "relay_url",
    "script",
    "turn",
]
