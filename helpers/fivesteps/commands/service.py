"""Run the example of lesson 20: the shop's assistant as a web service and a Slack app."""

import argparse
import importlib
import sys

from fivesteps.commands import CommandError
from fivesteps.paths import EXAMPLES


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [serve | user | costs] [OPTION ...]"
    parser.add_argument(
        "passed_on",
        nargs=argparse.REMAINDER,
        metavar="ACTION",
        help="serve (the default), user or costs; put --help after one for its options",
    )


def run(args: argparse.Namespace) -> int:
    from fivesteps.course.errors import SetupError
    from fivesteps.course.extras import install_extra

    try:
        install_extra("service")
    except SetupError as error:
        raise CommandError(str(error)) from None
    sys.path.insert(0, str(EXAMPLES))
    importlib.import_module("shop_service.__main__").main(args.passed_on)
    return 0
