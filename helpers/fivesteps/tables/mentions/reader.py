"""A question as it is searched: what has been found, and the words that are left."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from fivesteps.tables import english, vocabulary
from fivesteps.tables.columns import Column, words
from fivesteps.tables.likeness import (
    WORD,
    names_column,
    phrase_of,
    stems,
    unaccented,
)
from fivesteps.tables.periods import MONTH, Span

_LONGEST_VALUE = 6  # words
_LONGEST_QUESTION = 1000  # characters; the rest is not searched
TAKEN = "\0"  # stands in for text that is accounted for
_SHORTHANDS = {
    r"\b(up to|until) and including\b": "up to",
    rf"\b({MONTH}|q[1-4]) ?['’](\d\d)\b": r"\1 20\2",  # Jan '26
    r"(?<!\S)([$€£]?\d[\d,.]*k?)\+(?!\w)": r"at least \1",  # 10+
    r"\ban? (hour|day|week) and a half": r"1.5 \1s",
    r"(?<=\w)-(?=(?:minute|hour|night)\b)": " ",  # two-hour
    r"(?<=\d)(?=(?:km|kg|min|hr)s?\b)": " ",
}


@dataclass(frozen=True)
class Mention:
    """A condition that the question seems to set, on one of `columns`."""

    start: int
    end: int
    columns: tuple[Column, ...]
    operator: str  # as in a filter, or .. for a range
    values: tuple[str, ...] = ()
    span: Span | None = None  # for dates, in place of values
    text: str = ""  # as the question has it
    may_exclude: bool = False  # it is in another language, where "without" goes unseen
    is_a_guess: bool = False  # the value only sounds like the question's word

    @property
    def is_a_list(self) -> bool:
        count = len(self.span.periods if self.span else self.values)
        return self.operator == "=" and count > 1


class Reader:
    """Holds one question's mentions. `rest` is the question with TAKEN in their place."""

    def __init__(self, question: str, columns: Sequence[Column], table_name: str) -> None:
        question = " ".join(unicodedata.normalize("NFKC", question[:_LONGEST_QUESTION]).split())
        for shorthand, in_full in _SHORTHANDS.items():
            question = re.sub(shorthand, in_full, question, flags=re.IGNORECASE)
        self.question = question
        self.rest = unaccented(self.question).replace(TAKEN, " ")
        self.columns = columns
        self.numbers = tuple(column for column in columns if column.is_number)
        self.dates = tuple(column for column in columns if column.is_date)
        self.column_stems = {stem for column in columns for stem in stems(words(column.name))}
        self.table_stems = stems(words(table_name))
        self.found: list[Mention] = []
        self.is_english = True

    def add(self, mention: Mention) -> None:
        start, end = mention.start, mention.end
        self.found.append(replace(mention, text=self.question[start:end]))
        self.rest = self.rest[:start] + TAKEN * (end - start) + self.rest[end:]

    def phrases(self) -> Iterator[tuple[int, int, str]]:
        """Runs of words that are not yet taken. The longest come first, so "New York" is not also York."""
        found = list(WORD.finditer(self.rest))
        for length in range(_LONGEST_VALUE, 0, -1):
            for first, last in zip(found, found[length - 1 :], strict=False):
                text = self.rest[first.start() : last.end()]
                starts_a_code = re.match(r"-\d", self.rest[last.end() :])  # the A of A-1042
                if TAKEN not in text and not starts_a_code:
                    yield first.start(), last.end(), phrase_of(text)

    def beside(self, start: int, end: int, columns: Sequence[Column]) -> list[Column]:
        """The column whose name stands next to these words, if only one does."""
        before = re.sub(r"( (is|was|of|in|on|from|between|=))+$", "", self.rest[:start].rstrip()).split()[-1:]
        for near in (self.rest[end:].split()[:1], before):
            named = [column for column in columns if names_column(" ".join(near), column)]
            if len(named) == 1:
                return named
        return []

    def starts_sentence(self, start: int) -> bool:
        return bool(re.search(r"(^|[.?!:] )\W*$", self.question[:start]))

    def listed_with(self, start: int, end: int) -> Sequence[Column]:
        """In "Deva and Cluj", Cluj is whatever Deva is."""
        for each in self.found:
            between = self.rest[each.end : start] or self.rest[end : each.start]
            if each.values and each.operator == "=" and re.fullmatch(",| and | or |, ", between):
                return each.columns
        return ()

    def is_everyday(self, word: str) -> bool:
        return word.lower() in english.COMMON or stems(word) <= self.column_stems


def is_english_word(word: str) -> bool:
    is_a_time = re.fullmatch(MONTH, word) or english.VAGUE_TIMES.fullmatch(word)
    return bool(is_a_time or vocabulary.is_listed(word) or english.is_a_cue(word))
