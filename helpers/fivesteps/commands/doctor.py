"""Check that the course can run here, and say how to mend what can't.

With no option, it sends nothing over the network. It says which keys are set, never their values.
"""

import argparse


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--local", action="store_true", help="also ask the model on this machine a question")
    parser.add_argument(
        "--live",
        action="append",
        default=[],
        choices=["openai", "anthropic", "gemini"],
        help="also ask this vendor a question: one small request, at your cost",
    )


def run(args: argparse.Namespace) -> int:
    from fivesteps.course.errors import SetupError
    from fivesteps.course.health import Problem, checks

    problems = 0
    for name, check, fix in checks(args.local, args.live):
        try:
            print(f"ok    {name}: {check()}", flush=True)
        except Exception as error:
            problems += 1
            cause = error if isinstance(error, Problem | SetupError) else f"{type(error).__name__}: {error}"
            print(f"FAIL  {name}: {cause}\n      Fix: {fix}", flush=True)
    print(f"\nChecks that failed: {problems}." if problems else "\nThe course can run here.")
    return 1 if problems else 0
