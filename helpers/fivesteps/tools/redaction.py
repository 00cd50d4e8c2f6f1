"""Hide what is unmistakably a credential, and say so in its place.

This is a second line of defence. Patterns miss things, so the first is never to select or raise a secret.
When in doubt the text stays, because a result that was quietly rewritten gives a wrong answer.
Every pattern runs in linear time, because the text may be hostile.
"""

import re
from functools import lru_cache
from typing import Any

HIDDEN = "[redacted: a credential was hidden]"

# 1. Credentials that are known by their shape alone.
_SHAPES = re.compile(
    r"""
      -----BEGIN\ [A-Z ]{0,20}PRIVATE\ KEY[A-Z ]{0,8}-----(?s:.*?)(?:-----END[A-Z ]*(?:-----)?|\Z)
    | \b(?:sk|rk)[-_](?:proj|ant|or|live|test|svcacct|admin)[-_](?=[\w-]{0,60}[A-Za-z0-9]{12})[\w-]{16,}
    | \b(?:sk-|gsk_|xai-|hf_|npm_|whsec_|gh[pousr]_)(?=[A-Za-z]{0,60}\d|[a-z]{0,9}[A-Z])[A-Za-z0-9]{20}[\w-]*
    | \b(?:AIza|AQ\.|ya29\.|github_pat_|glpat-)[\w-]{20}[\w.-]*(?<!\.)     # Google, GitHub and GitLab
    | \b(?:xox[abeprs]|xapp)-\d[\w-]{16,}                                  # Slack
    | \b(?:AKIA|ASIA)(?=[A-Z]{0,15}\d)[A-Z0-9]{16}\b                       # AWS
    | \beyJ[\w-]{8,400}\.[\w-]{8,}\.?[\w-]*                                # a JSON Web Token
    | (?<=Bearer\ )(?=[A-Za-z._~+/=-]{0,60}\d)[\w.~+/=-]{12,}
    | (?<=[Aa]uthorization:\ (?:Basic|Token)\ )[A-Za-z0-9+/]{12,}=*
    """,
    re.VERBOSE,
)
_PASSWORD_IN_URL = re.compile(r"(?P<before>://[^\s/:@]{0,100}:)(?!\d+[?#])[^\s/]{1,200}(?=@)")

# 2. Credentials that are known by their name: a key of a dict, or `name=value` in text.
_NAME_AND_VALUE = re.compile(
    r"""
    (?<![\w-])(?P<name>[\w-]{0,40}?
        (?i:password|passwd|pwd|secret|token|authorization|credentials?|(?:api\ ?|[_-])key))
    (?P<between>\\?["']?\ ?[:=]\ ?\\?["']?)
    (?P<value>(?<=["'])[^"'\\\n]{1,500} | [^\s,;&"'\\]+)
    """,
    re.VERBOSE,
)
# These names mean nothing else. The second kind have everyday meanings, so the value must look random too.
_SURE_NAME = re.compile(
    r"(?:password|passwd|pwd|passphrase|(?:api|secret|access|private) ?key|(?:client|app|api) secret"
    r"|(?:access|refresh|auth|api|session|bearer) token)(?: hash)?$"
)
_POSSIBLE_NAME = re.compile(r"(?:secret|token|authorization|credentials?|(?:signing|encryption) key)$")
# A name that starts or goes on like this is about a credential, or is a bookmark in a list.
_ONLY_ABOUT_ONE = re.compile(
    r"\b(?:of|has|is|needs|requires|reset|forgot|forgotten|change|changed|lost|wrong"
    r"|page|next|prev|previous|cursor|continuation|pagination|sync)\b"
)
_CLUES = re.compile(
    r"://|pass|pwd|secret|token|authoriz|credential|key|bearer"
    r"|k[-_]|xai-|hf_|npm_|whsec_|gh._|github_|glpat|aiza|aq\.|ya29|xox|xapp|a[ks]ia|eyj"
)


def redact(text: str) -> str:
    if len(text) < 8 or not _CLUES.search(text.lower()):  # most text, and much quicker than the patterns
        return text
    text = _SHAPES.sub(HIDDEN, text)
    text = _PASSWORD_IN_URL.sub(_hide_password, text)
    return _NAME_AND_VALUE.sub(_hide_value, text)


def holds_credential(name: str, value: Any) -> bool:
    """Whether a field's name and its value, taken together, leave no doubt."""
    kind = _kind_of_name(name)
    if kind is None:
        return False
    if isinstance(value, bytes):
        value = value.decode("ascii", "replace")
    if isinstance(value, int) and value >= 100_000:  # a smaller one is more likely a count
        value = str(value)
    if not isinstance(value, str) or not value or value.startswith(HIDDEN[:9]):
        return False
    return kind == "sure" or _looks_random(re.sub(r"^(Bearer|Basic|Token|Bot|ApiKey) ", "", value))


@lru_cache(maxsize=1024)
def _kind_of_name(name: str) -> str | None:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name[-80:])  # githubToken, GITHUB_TOKEN
    words = spaced.lower().strip()
    if _ONLY_ABOUT_ONE.search(words):
        return None
    if _SURE_NAME.search(words):
        return "sure"
    return "possible" if _POSSIBLE_NAME.search(words) else None


def _looks_random(value: str) -> bool:
    """One long word with a stretch of mixed letters and digits, which a phrase or a number lacks."""
    if not re.fullmatch(r"[\w.~+/=-]{16,}", value):
        return False
    stretches = re.findall(r"[A-Za-z0-9]{12,}", value)
    return any(not each.isalpha() and not each.isdigit() for each in stretches)


def _hide_password(match: re.Match[str]) -> str:
    return match["before"] + HIDDEN


def _hide_value(match: re.Match[str]) -> str:
    name, between, value = match["name"], match["between"], match["value"]
    # After a bare colon may come prose, as in "Password: forgotten again", so a plain word or number stays.
    word = value.rstrip(".!?%)")
    may_be_prose = between.strip() == ":" and (word.isalpha() or word.isdigit())
    if may_be_prose or not holds_credential(name, value):
        return match[0]
    return name + between + HIDDEN
