"""Show a real exception without stopping Run All."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ...providers.errors import status_and_message
from .view import RED, View, callout, clip, hang, mono, prose, small, strong


@dataclass
class Caught:
    """Holds the exception once the `with` block has ended."""

    error: BaseException | None = None


@contextmanager
def expect_error(expected: type[BaseException] | tuple[type[BaseException], ...]) -> Iterator[Caught]:
    """Display the exception that the block raises. Any other exception, or none at all, is a failure."""
    from IPython.display import display

    caught = Caught()
    try:
        yield caught
    except expected as error:
        caught.error = error
        display(error_view(error, "raised as expected"))  # type: ignore[no-untyped-call]
    else:
        kinds = expected if isinstance(expected, tuple) else (expected,)
        names = " or ".join(kind.__name__ for kind in kinds)
        raise AssertionError(
            f"This block was meant to raise {names}, but it ran without an error. "
            "If you have fixed it, remove the `with show.expect_error(...)` line."
        )


def error_view(error: BaseException, remark: str = "raised") -> View:
    heading, message = _heading_and_message(error)
    html = f"{strong(f'✗ {heading}', RED)} {small(remark)}<br>{mono(prose(message))}"
    return View(callout(html, RED), hang(describe(error), 4))


def describe(error: BaseException) -> str:
    """An exception as text. Of an SDK's error, only what the server said."""
    return ": ".join(_heading_and_message(error))


def _heading_and_message(error: BaseException) -> tuple[str, str]:
    heading, message = type(error).__name__, str(error)
    status, said = status_and_message(error)
    if isinstance(status, int) and 400 <= status < 600:
        heading += f" (HTTP {status})"
        message = said
    return heading, clip(message, 1500)
