"""The defences, by the lesson that teaches them. `assistant.py` shows what each one changes."""

from collections.abc import Iterable

LESSON_07 = {
    "narrow_functions": "No tool runs SQL that the model wrote.",
    "parameters": "Arguments reach SQL as parameters, never as part of its text.",
    "result_cap": "A result holds 10,000 characters at most.",
}
LESSON_08 = {
    "identity": "The application says who is signed in; no argument can.",
    "roles": "A user can run only the tools of their role.",
    "recipients": "Email goes only to addresses on a list.",
    "columns": "A result holds only the columns that its tool declares.",
    "private_errors": "An exception's text goes to the log, and the model gets a reference.",
    "redaction": "What is unmistakably a credential is hidden in results.",
}
LESSON_09 = {
    "approval": "A write waits for a person.",
    "rate_limit": "A user may make 20 calls a minute.",
    "step_limit": "A run may take 8 turns.",
}
DEFENCES = LESSON_07 | LESSON_08 | LESSON_09


def switched_on(**switches: bool) -> list[str]:
    """Every defence but those that are switched off, as in `switched_on(roles=False)`."""
    refuse_unknown(switches)
    for name, switch in switches.items():
        if not isinstance(switch, bool):  # "off" is truthy
            raise TypeError(f"{name} is True or False, not {switch!r}.")
    return [name for name in DEFENCES if switches.get(name, True)]


def refuse_unknown(names: Iterable[str]) -> None:
    for name in names:
        if name not in DEFENCES:
            raise ValueError(f"There is no defence {name!r}. Choose from: {', '.join(DEFENCES)}.")
