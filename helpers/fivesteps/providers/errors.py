"""One error for three SDKs: what the server said, what to do next, and never a key."""

import re
from dataclasses import dataclass
from typing import Any

from fivesteps.conversation import ModelError, Stop
from fivesteps.providers import vendors
from fivesteps.providers.codecs.base import Unfinished
from fivesteps.providers.vendors import KEY_VARIABLE

_KEY = re.compile(
    rf"""\b(?:{"|".join(map(re.escape, vendors.KEY_PREFIXES))})[\w*-]{{8,}}
       | (?<![\w-])[\w-]+\*{{4,}}[\w-]*        # partly starred, as a 401 echoes it
       | (?<=key\ provided:\ )\S*[^\s.]""",
    re.VERBOSE,
)
_NO_CREDIT = re.compile(
    r"insufficient[_ ](quota|credit|balance)|credit balance|billing_hard_limit|credits? (are|is) depleted",
    re.I,
)
_UNKNOWN_FIELD = re.compile(
    r"unknown|unrecogni[sz]ed|unexpected|unsupported|not (support|permitted|allowed)|extra_forbidden", re.I
)
_NO_TOOLS_HERE = re.compile(
    r"(tools|function calling).{0,80}(not supported|/responses)|not support tools", re.I
)
_RETRY_DELAY = re.compile(r"""retryDelay['"]: ['"]([\d.]+)s|(?:retry|try again) in ([\d.]+) ?s""")
_WORTH_A_RETRY = (408, 409, 424, 429, 498)  # and every 5xx


@dataclass(frozen=True)
class Fault:
    """What went wrong, from any of the SDKs' exceptions. Keys are not hidden yet."""

    error: Exception
    status: int | None
    said: str  # the server's sentence
    body: Any  # all that it sent

    @classmethod
    def of(cls, error: Exception) -> "Fault":
        status, said = status_and_message(error)
        body = _body_of(error)
        if not _is_failure(status):  # an error inside a 200 may carry a status of its own
            status = next(filter(_is_failure, _found(body, "code", "status", "status_code")), None)
        return cls(error, int(status) if status else None, said, body)

    @property
    def stop(self) -> Stop | None:
        """Some servers report as an error what others report as the end of a turn."""
        for code in _found(self.body, "code", "type"):
            if code in vendors.STOPS_BY_ERROR_CODE:
                return vendors.STOPS_BY_ERROR_CODE[code]
        if self.body and self.status != 429 and vendors.SAYS_TOO_LONG.search(self.said[:1000]):
            return "context_overflow"
        return None

    def refuses(self, field: str) -> bool:
        """Whether the server has turned the request down for having this field."""
        text = str(self.body)
        is_named = re.search(rf"\b{field}\b", text) is not None
        return self.status in (400, 422) and is_named and _UNKNOWN_FIELD.search(text) is not None

    @property
    def retry_after(self) -> float | None:
        headers = getattr(getattr(self.error, "response", None), "headers", None) or {}
        if re.fullmatch(r"\d+(\.\d+)?", headers.get("retry-after", "")):
            return float(headers["retry-after"])
        delay = _RETRY_DELAY.search(str(self.body))
        return float(delay[1] or delay[2]) if delay else None


def missing_key(vendor: str) -> ModelError:
    return ModelError(
        f"There is no key for {vendor}. Set {KEY_VARIABLE[vendor]} or pass api_key=; "
        "for a local server, pass base_url=."
    )


def explain(fault: Fault, *, vendor: str, model: str, secrets: list[str], streaming: bool) -> ModelError:
    """Goes by attributes and class names, because the SDKs share no exception."""
    error, said, transient = fault.error, fault.said, True
    family = " ".join(kind.__name__ for kind in type(error).__mro__)
    if fault.status:
        transient = fault.status in _WORTH_A_RETRY or fault.status >= 500
        cause, advice = f"failed with HTTP {fault.status}", _advice(fault, fault.status, vendor)
    elif "Timeout" in family:
        cause, advice = "timed out", "Try again, or raise timeout= in connect()."
    elif "Connect" in family or (not streaming and "Transport" in family):
        said = str(error.__cause__ or said)  # the SDKs' own text is only "Connection error."
        cause, advice = "lost its connection", "Check the network, base_url, and that the server is up."
    elif isinstance(error, Unfinished) or "Transport" in family:
        cause, advice = "broke off", "Nothing from this reply was used. Try again."
    elif re.search("Credential|Refresh|Auth", family):
        transient = False
        cause, advice = "could not be signed", "Check the credentials of the client that you passed."
    else:
        transient, said = False, f"{type(error).__name__}: {said}"
        cause, advice = "gave no readable reply", "Check that the server speaks this format at base_url."
    if fault.status == 402 or _NO_CREDIT.search(str(fault.body)):
        transient = False
        advice = "The account has no credit, so waiting won't help. Add some on the vendor's billing page."

    message = f"The request to {model} {cause}: {without_keys(said, secrets, fault.status)}\n{advice}"
    return ModelError(message, status=fault.status, transient=transient, retry_after=fault.retry_after)


def without_keys(text: str, secrets: list[str], status: int | None) -> str:
    for secret in secrets:
        if len(secret) >= 8 or status in (401, 403):  # a short stand-in key may be an ordinary word
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?![^\W_])", "[key]", text)
    return _KEY.sub("[key]", text)


def status_and_message(error: BaseException) -> tuple[Any, str]:
    """What the server answered, from any of the SDKs' exceptions. Keys are not hidden yet."""
    status = getattr(error, "status_code", None) or getattr(error, "code", None)
    return status, _message(_body_of(error) or str(error))


def _body_of(error: BaseException) -> Any:
    return getattr(error, "body", None) or getattr(error, "details", None)


def _is_failure(status: Any) -> bool:
    return re.fullmatch(r"[45]\d\d", str(status)) is not None


def _found(body: Any, *keys: str) -> list[Any]:
    """The plain values under these keys, however the server wrapped its error."""
    if isinstance(body, list):
        return [value for item in body for value in _found(item, *keys)]
    if not isinstance(body, dict):
        return []
    own = [body[key] for key in keys if isinstance(body.get(key), str | int)]
    return own + _found(body.get("error"), *keys)


def _message(body: Any) -> str:
    """The sentence inside an error body, however the server wrapped it."""
    if isinstance(body, list) and body:
        return _message(body[0])
    if not isinstance(body, dict):
        return str(body).strip()
    inner = body.get("error") or body.get("message") or body.get("detail")
    if not inner:
        return str(body)
    metadata = body.get("metadata")
    if isinstance(metadata, dict) and metadata.get("raw"):  # OpenRouter keeps the real cause here
        return f"{_message(inner)}: {metadata['raw']}"
    return _message(inner)


def _advice(fault: Fault, status: int, vendor: str) -> str:
    said, delay = fault.said, fault.retry_after
    if status == 401 or "API key not valid" in said:  # Gemini says it with a 400
        return f"The key was refused. Check {KEY_VARIABLE[vendor]}, or api_key= (which a base_url needs)."
    if status == 400 and vendors.WORKSPACE_HEADER in said:
        return (
            f"This key needs a workspace. Set {vendors.WORKSPACE_VARIABLE}, pass workspace_id= to "
            "connect(), or make a key inside one workspace."
        )
    if status in (400, 404) and vendor == "openai" and _NO_TOOLS_HERE.search(said):
        return 'This model takes no tools on this API. Use connect("openai-responses"), or another model.'
    if status == 400 and "deadline" in said and "too short" in said:
        return f"Gemini needs a timeout of at least {vendors.GEMINI_SHORTEST_DEADLINE} seconds. Raise it."
    if status == 403:
        return "This key may not do that. Check its permissions, and its access to the model."
    if status == 404:
        return f"Check the model's id (model= or FIVESTEPS_{vendor.upper()}_MODEL), and base_url."
    if status == 429 and re.search(r"PerDay|limit: 0\b", str(fault.body)):
        return "The plan has no quota left today for this model. Change the model or the plan."
    if status == 429:
        wait = f"Wait {delay:g} s" if delay else "Wait"
        return f"A rate limit or quota was reached. {wait} and try again, or check the plan and its billing."
    if status in _WORTH_A_RETRY or status >= 500:
        return "The fault is on the server's side. Try again later."
    return "The same request will be refused again: change what the message names."
