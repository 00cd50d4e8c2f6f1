"""Show how a data file is read: its columns, their sums, and every line that was skipped."""

import argparse
import json
import sys
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from fivesteps.commands import CommandError

if TYPE_CHECKING:
    from fivesteps.tables import Table

_SKIPPED_SHOWN = 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a data file, a database file or a PostgreSQL URL")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_reading_options(parser)


def run(args: argparse.Namespace) -> int:
    profile = load_table(args.file, args).profile()
    write(_json(profile) if args.json else _report(profile))
    return 0


def write(text: object) -> None:
    encoding = sys.stdout.encoding or "utf-8"  # a Windows pipe can't carry every letter
    print(str(text).encode(encoding, "backslashreplace").decode(encoding), flush=True)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """The options that settle an ambiguous file, for every command that reads one."""
    add = parser.add_argument_group("reading the file").add_argument
    add("--table", "--sheet", metavar="NAME", help="which table or sheet, if there are several")
    add("--dates", choices=["dmy", "mdy", "ymd"], help="the order in dates such as 03/04/2026")
    add("--decimal", metavar="{point,comma}", help="the decimal mark in numbers such as 12.500")
    add("--encoding", metavar="NAME", help="such as cp1250")
    add("--separator", metavar="CHARACTER", help="such as ';' or tab")
    add("--header", type=int, metavar="LINE", help="the line that names the columns, or 0 if none does")
    add("--text", action="append", default=[], metavar="COLUMN", help="keep a column as text (repeatable)")
    add("--missing", action="append", default=[], metavar="VALUE", help="count a value as empty (repeatable)")
    lines = "such as 7,12-14, or the word doubtful"
    add("--skip", action="append", default=[], metavar="LINES", help=f"lines that are not data, {lines}")
    add("--keep", action="append", default=[], metavar="LINES", help=f"lines that are data, {lines}")


def load_table(path: str, args: argparse.Namespace) -> "Table":
    """Load a file with the options of `add_reading_options`."""
    from fivesteps.tables import TableError, load

    names = ["table", "dates", "decimal", "encoding", "separator", "header"]
    names += ["text", "missing", "skip", "keep"]
    try:
        return load(path, **{name: getattr(args, name) for name in names})
    except TableError as error:
        raise CommandError(str(error)) from error


def _json(value: object) -> str:
    """Like `json.dumps`, which can't write a Decimal as a number with all its digits."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)}: {_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_json, value)) + "]"
    return format(value, "f") if isinstance(value, Decimal) else json.dumps(value)


def _report(profile: dict[str, Any]) -> str:
    table = [["column", "type", "empty", "min", "max", "sum", "notes"]]
    for column in profile["columns"]:
        sums = "; ".join(f"{total} {unit}" for unit, total in column.get("sums", {}).items())
        notes = [
            column.get("unit"),
            column.get("note"),
            column.get("contact") and "contact details, not shared",
            column.get("secret") and "may hold secrets, not shared",
        ]
        ends = [_printable(column[end])[:26] for end in ("min", "max")]
        total = _printable(sums or column.get("sum"))
        table.append(
            [
                column["name"],
                column["type"],
                str(column["empty"]),
                *ends,
                total,
                "; ".join(filter(None, notes)),
            ]
        )
    widths = [max(map(len, cells)) for cells in zip(*table, strict=True)]
    lines = [f"{profile['rows']:,} rows", ""]
    lines += ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]
    if skipped := profile["skipped"]:
        lines += ["", f"Skipped {len(skipped):,} line(s):"]
        first = sorted(skipped, key=lambda s: s["reason"] == "blank")[:_SKIPPED_SHOWN]
        for entry in sorted(first, key=lambda s: s["line"]):
            lines.append(
                f"  line {entry['line']}, {entry['reason']}: {_printable(entry['text'])}".rstrip(": ")
            )
        if len(skipped) > _SKIPPED_SHOWN:
            lines.append("  --json lists the rest.")
    return "\n".join(lines + [f"\n{note}" for note in profile["notes"]])


def _printable(value: object) -> str:
    """Text from a file must not send commands to the terminal."""
    return "".join(c if c.isprintable() else " " for c in ("" if value is None else str(value)))
