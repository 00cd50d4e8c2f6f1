"""Columns that hold passwords, tokens and the like. No model gets them unasked, and no profile shows them."""

import re

from fivesteps.tables.columns import words

_KEYS = "api|app|private|access|secret|session|licen[cs]e|signing|encryption|activation|auth|ssh"
_CODES = "recovery|backup|verification|confirmation|reset|security|auth|access"
# Words may be run together, since PostgreSQL stores PasswordHash as passwordhash.
_NAME = (
    r"\b(\w*(password|passwd|passphrase|passcode)\w*|pwd?|user ?pass|\w*(secret|token)|credentials?"
    rf"|salt|hash|digest|encrypted|ciphertext|jwt|t?otp|pin|({_KEYS}) ?keys?|({_CODES}) ?codes?"
    r"|security ?(stamp|answer)|session ?data|card ?(no|number)|cv[cv]|passport|social security)\b"
)
_TABLE = r"(session|token|secret|credential|password|api ?key)s?$"
_IN_SUCH_A_TABLE = r"(session )?(id|key|value|code|data|payload)"

_HASH = r"^\$(2[abxy]?|[156y]|argon2\w*|scrypt|pbkdf2[\w-]*)\$|^(pbkdf2|argon2|bcrypt|scrypt)\w*[$:]"
_KEY = r"PRIVATE KEY-----|\b[sr]k_live_\w|\beyJ[\w-]+\.eyJ"
# JSON, a DuckDB struct, an hstore or Rails' YAML. Each can hold anything, under names that we can't see.
_DOCUMENT = r"""^\s*\[?\s*\{\s*["'][^"']*["']\s*:|^"[^"]*"=>|^---\s+\S+:"""
SECRET = f"{_HASH}|{_KEY}|{_DOCUMENT}"  # for values


def is_named_like_a_secret(name: str, is_text: bool, table: str = "") -> bool:
    """A number's name must end that way: `otp_code` is a secret, and `token_count` is not."""
    name = words(name)
    if not is_text:
        return bool(re.search(rf"{_NAME}( (code|no|number))?$", name))
    is_the_point_of_its_table = re.search(_TABLE, words(table)) and re.fullmatch(_IN_SUCH_A_TABLE, name)
    return bool(is_the_point_of_its_table or re.search(rf"{_NAME}|\b(secrets|tokens)\b", name))
