"""What a question names: a table's values, periods and numbers. These are hints, and decide no figure."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

from fivesteps.tables.columns import Column, words
from fivesteps.tables.queries import spellings

_LONGEST_VALUE = 6  # words
_LONGEST_QUESTION = 200  # words; the rest is not searched
_PERIOD = re.compile(
    r"(?i:\b((19|20)\d\d|q[1-4]|yesterday|today"
    r"|(last|this|past|previous) (\d+ )?(day|week|month|quarter|year)s?"
    r"|january|february|march|april|june|july|august|september|october|november|december)\b)|(?<!^)\bMay\b"
)
_DATE = re.compile(r"\b(19|20)\d\d(-\d\d){0,2}\b|\b\d\d?(st|nd|rd|th)? (?=[A-Z][a-z]{2})|\b\d\d?:\d\d\b")


@dataclass(frozen=True)
class Mentions:
    values: dict[str, list[str]]  # by column name, in the question's order
    period: bool
    numbers: list[str]
    unknown: list[str]  # words with a capital that name no known value, as of a column with many


def find_mentions(question: str, columns: Sequence[Column]) -> Mentions:
    """Longer values win, so that "New York" does not also name York. Plurals and slips of a letter count."""
    written = re.findall(r"\w+", unaccented(question))[:_LONGEST_QUESTION]
    plain = [word.casefold() for word in written]
    column_words = {form for c in columns for word in words(c.name).split() for form in (word, word + "s")}
    hits, taken = [], set[int]()
    for exact in (True, False):
        for length in range(_LONGEST_VALUE, 0, -1):
            for start in range(len(plain) - length + 1):
                span = range(start, start + length)
                phrase = " ".join(plain[start : span.stop])
                if not taken.isdisjoint(span) or (not exact and phrase in column_words):
                    continue
                for column in columns:
                    for value in _values_like(phrase, column, exact):
                        # Such a short value is named only by its own spelling: "IT" is not "it".
                        if len(phrase) > 2 or (value == written[start] and span.start > 0):
                            hits.append((start, column.name, value))
                            taken.update(span)
    unknown = []
    for place, word in enumerate(written):
        is_name = place > 0 and len(word) > 2 and word.istitle() and not _PERIOD.search(f" {word}")
        if not is_name or place in taken or plain[place] in column_words:
            continue
        owners = _values_with(plain[place], columns)
        if len(owners) == 1:  # Irina is Irina Moldovan, if there is no other Irina
            hits.append((place, *owners[0]))
        elif not re.search(rf"[.?!]\s+{word}", question):
            unknown.append(word)
    values: defaultdict[str, list[str]] = defaultdict(list)
    for _, name, value in sorted(hits):
        if value not in values[name]:
            values[name].append(value)
    in_values = {plain[place] for place in taken}
    figures = re.findall(r"(?<![\w.])\d+(?:[.,]\d+)*(?!\w)", _DATE.sub(" ", question))
    numbers = [figure for figure in figures if figure not in in_values]
    return Mentions(dict(values), bool(_PERIOD.search(question)), numbers, unknown)


def _values_with(word: str, columns: Sequence[Column]) -> list[tuple[str, str]]:
    found = []
    for column in columns:
        for phrase, values in _phrases(column.values).items():
            if word in phrase.split():
                found += [(column.name, value) for value in values]
    return found


def _values_like(phrase: str, column: Column, exact: bool) -> list[str]:
    known = _phrases(column.values)
    if exact:
        forms = [phrase, phrase + "s", phrase.removesuffix("s"), phrase.removesuffix("es")]
        forms.append(re.sub("ies$", "y", phrase))
        return next((known[form] for form in forms if form in known), [])
    if len(phrase) < 5 or re.search(r"\d", phrase):  # Route 12 is no slip for Route 13
        return []
    alike = [each for each in known if each[0] == phrase[0] and each.count(" ") == phrase.count(" ")]
    return [value for each in get_close_matches(phrase, alike, n=1, cutoff=0.8) for value in known[each]]


@lru_cache(maxsize=1024)
def _phrases(values: tuple[str, ...] | None) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for value in spellings(values).values():
        phrase = " ".join(re.findall(r"\w+", unaccented(value))).casefold()
        if phrase:
            found.setdefault(phrase, []).append(value)
    return found


def unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
