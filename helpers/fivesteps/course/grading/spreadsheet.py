"""Rows as CSV in which a learner's text stays text."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import astuple, fields

from fivesteps.course.grading.marks import Row
from fivesteps.course.show.view import clip

MOST_CHARACTERS = 2000

# Control characters, halves of a character, and the marks that reverse the text around them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028-\u202e\u2066-\u2069]")
# Where the list separator is a semicolon, a spreadsheet starts a new cell after each one.
_FORMULA_START = re.compile(r"""(^|;)(?=[\s"]*[=+\-@＝＋－＠])""")
# A spreadsheet would turn 007 into 7, 3-4 into a date, and round a long student number.
_ALTERED_NUMBER = re.compile(r"0\d+|\d{12,}|\d+([eE/.,:-]\d+)+")


def as_csv(rows: Iterable[Row]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(column.name for column in fields(Row))
    writer.writerows(map(as_cell, astuple(row)) for row in rows)
    return text.getvalue()


def as_cell(text: str) -> str:
    text = clip(one_line(text), MOST_CHARACTERS)
    if _ALTERED_NUMBER.fullmatch(text):
        return f"'{text}"
    return _FORMULA_START.sub(r"\1'", text)


def one_line(text: str) -> str:
    """Safe for a terminal too."""
    text = re.sub(r"\n\s*", " | ", text)
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
