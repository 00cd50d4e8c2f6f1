"""The order in which a question is searched."""

import re

from fivesteps.tables import english
from fivesteps.tables.likeness import (
    WORD,
    names_column,
)
from fivesteps.tables.mentions.joining import join, merge_by_column, without_the_indifferent
from fivesteps.tables.mentions.numbers import find_bare_numbers, find_comparisons
from fivesteps.tables.mentions.reader import Mention, Reader, is_english_word
from fivesteps.tables.mentions.states import find_any_at_all, find_debts, find_empties, find_flags
from fivesteps.tables.mentions.times import find_periods, find_vague
from fivesteps.tables.mentions.values import (
    find_listed_values,
    find_misheard_names,
    find_names,
    find_near_values,
    find_opposites,
    find_values,
)


def find_mentions(reader: Reader, year: str | None) -> list[Mention]:
    """In the question's order. `year` is that of an earlier question."""
    # The surest come first, and each takes its words from those that follow.
    find_values(reader, digits=False)
    reader.is_english = _reads_as_english(reader)
    if reader.is_english:
        find_comparisons(reader)
        find_periods(reader, year)
        find_values(reader, digits=True)
        find_debts(reader)
        find_flags(reader)
        find_near_values(reader)
        find_opposites(reader)
        find_vague(reader, english.VAGUE_TIMES, reader.dates)
        find_listed_values(reader)
        find_misheard_names(reader)
        find_names(reader)
        find_bare_numbers(reader)
        find_any_at_all(reader)
        find_empties(reader)
    else:  # "vor 2026" and "über 7" are for the model to read
        find_vague(reader, re.compile(r"\w*\d[\w.,/-]*(?<![.,])"), tuple(reader.columns))
    found = sorted(reader.found, key=lambda each: each.start)
    if not reader.is_english:
        return merge_by_column(found)
    found = without_the_indifferent(found, reader)
    return join(found, reader.rest)


def _reads_as_english(reader: Reader) -> bool:
    """A terse question has few words to tell by, so it takes some evidence to say no."""
    if english.ONLY_ENGLISH.search(reader.rest):
        return True
    said = [word.lower() for word in WORD.findall(reader.rest) if not re.search(r"\d", word)]
    said = [word for word in said if not any(names_column(word, column) for column in reader.columns)]
    if any(english.NOT_ENGLISH.fullmatch(word) or not word.isascii() for word in said):
        return False
    unknown = [word for word in said if not is_english_word(word)]
    return len(unknown) < 3 or len(unknown) * 2 <= len(said)
