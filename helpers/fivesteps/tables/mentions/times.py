"""Periods in a question, and words that code can make no filter of."""

import re

from fivesteps.tables import english
from fivesteps.tables.columns import Column
from fivesteps.tables.likeness import (
    stems,
)
from fivesteps.tables.mentions.reader import Mention, Reader, is_english_word
from fivesteps.tables.periods import MONTH, find_spans


def find_periods(reader: Reader, year: str | None) -> None:
    if not reader.dates:
        for found in re.finditer(rf"\b{MONTH}|\b(this|last) (week|month|year)\b", reader.rest, re.IGNORECASE):
            reader.add(Mention(found.start(), found.end(), (), "="))
        return
    spans = find_spans(reader.rest, year)
    for span in spans:
        is_bare_year = reader.rest[span.start : span.end].isdigit()
        if is_bare_year and reader.beside(span.end, span.end, reader.numbers):  # 2000 km
            continue
        columns = tuple(reader.beside(span.start, span.end, reader.dates)) or reader.dates
        reader.add(Mention(span.start, span.end, columns, span.operator, span=span))
        word = re.search(r"(\w+) $", reader.rest[: span.start])
        if is_bare_year and word and not (reader.is_everyday(word[1]) or is_english_word(word[1].lower())):
            # a month, misspelt or not English
            reader.add(Mention(word.start(1), word.end(1), columns, "="))
    for used in {period.parts.get("year") for span in spans for period in span.periods} - {None}:
        reader.rest = re.sub(rf"(?<=in|of) {used}\b", " " * 5, reader.rest, flags=re.IGNORECASE)


def find_vague(reader: Reader, pattern: re.Pattern[str], columns: tuple[Column, ...]) -> None:
    for found in pattern.finditer(reader.rest):
        is_spelt_out = found[0].lower() in english.SEASONS and any(
            each.span and each.operator == ".." for each in reader.found
        )
        if is_spelt_out:
            reader.rest = reader.rest.replace(found[0], " " * len(found[0]))
        elif not stems(found[0]) <= reader.column_stems:
            reader.add(Mention(found.start(), found.end(), columns, "="))
