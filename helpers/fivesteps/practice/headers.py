"""What vendors refuse in a request's headers."""

from collections.abc import Mapping

from .neutral import Refusal

UNSCOPED_KEY = "practice-key-with-no-workspace"  # plays an Anthropic key that belongs to no workspace
SHORTEST_DEADLINE = 10  # seconds, at Gemini


def check_headers(format: str, headers: Mapping[str, str]) -> None:
    """The names are in lower case."""
    if format == "anthropic":
        check_workspace(headers)
    elif format.startswith("gemini"):
        check_deadline(headers)


def check_deadline(headers: Mapping[str, str]) -> None:
    """Gemini's SDK sends its time-out to the server."""
    seconds = headers.get("x-server-timeout", "")
    if seconds.isdecimal() and int(seconds) < SHORTEST_DEADLINE:
        raise Refusal(
            f"Manually set deadline {seconds}s is too short. "
            f"Minimum allowed deadline is {SHORTEST_DEADLINE}s."
        )


def check_workspace(headers: Mapping[str, str]) -> None:
    keys = (headers.get("x-api-key"), headers.get("authorization", "").removeprefix("Bearer "))
    if UNSCOPED_KEY in keys and not headers.get("anthropic-workspace-id"):
        raise Refusal(
            "This API key is not scoped to a workspace, so this request must include the "
            "anthropic-workspace-id header with the ID of the workspace to use."
        )
