"""What a question names: values, periods, numbers and names. These shape the offer, and decide no figure."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

from fivesteps.tables import english
from fivesteps.tables.columns import Column, words
from fivesteps.tables.likeness import (
    WORD,
    misspelt,
    names_column,
    other_form,
    part_of,
    phrase_of,
    same,
    stems,
    unaccented,
)
from fivesteps.tables.periods import MONTH, YEAR, Span, find_spans
from fivesteps.tables.queries import spellings

_LONGEST_VALUE = 6  # words
_LONGEST_QUESTION = 1000  # characters; the rest is not searched
_OPPOSITES = {">": "<=", ">=": "<", "<": ">=", "<=": ">"}
_TAKEN = "\0"  # stands in for text that is accounted for
_NUMBER = rf"[$€£]?(-?\d+(?:,\d{{3}})*(?:\.\d+)?|{'|'.join(english.NUMBER_WORDS)})(?![\w/:]|[.,]\d)"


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


def find_mentions(question: str, columns: Sequence[Column], year: str | None = None) -> list[Mention]:
    """In the question's order. `year` is that of an earlier question."""
    reader = _Reader(question, columns).read(year)
    return _joined(sorted(reader.found, key=lambda each: each.start), reader.rest)


def without_mentions(question: str, columns: Sequence[Column]) -> str:
    """What is left to say what to measure, once "first quarter" and "High" can no longer mislead."""
    return _Reader(question, columns).read(None).rest


class _Reader:
    def __init__(self, question: str, columns: Sequence[Column]) -> None:
        self.question = " ".join(unicodedata.normalize("NFC", question[:_LONGEST_QUESTION]).split())
        self.rest = unaccented(self.question).replace(_TAKEN, " ")
        self.columns = columns
        self.numbers = tuple(column for column in columns if column.is_number)
        self.dates = tuple(column for column in columns if column.is_date)
        self.column_stems = {stem for column in columns for stem in stems(words(column.name))}
        self.found: list[Mention] = []

    def read(self, year: str | None) -> Self:
        # The surest come first, and each takes its words from those that follow.
        self.values(digits=False)
        self.vague(english.VAGUE_AMOUNTS, self.numbers)
        self.comparisons()
        self.periods(year)
        self.vague(english.VAGUE_TIMES, self.dates)
        self.values(digits=True)
        self.flags()
        self.near_values()
        self.names()
        self.bare_numbers()
        return self

    def add(self, mention: Mention) -> None:
        start, end = mention.start, mention.end
        self.found.append(replace(mention, text=self.question[start:end]))
        self.rest = self.rest[:start] + _TAKEN * (end - start) + self.rest[end:]

    def phrases(self) -> Iterator[tuple[int, int, str]]:
        """Runs of words that are not yet taken. The longest come first, so "New York" is not also York."""
        found = list(WORD.finditer(self.rest))
        for length in range(_LONGEST_VALUE, 0, -1):
            for first, last in zip(found, found[length - 1 :], strict=False):
                text = self.rest[first.start() : last.end()]
                starts_a_code = re.match(r"-\d", self.rest[last.end() :])  # the A of A-1042
                if _TAKEN not in text and not starts_a_code:
                    yield first.start(), last.end(), phrase_of(text)

    def add_values(self, start: int, end: int, owners: dict[Column, list[str]]) -> None:
        beside = self.beside(start, end, list(owners))
        for column in beside:
            owners = {column: owners[column]}
        if owners:
            self.add(Mention(start, end, tuple(owners), "=", tuple(next(iter(owners.values())))))

    def beside(self, start: int, end: int, columns: Sequence[Column]) -> list[Column]:
        """The column whose name stands next to these words, if only one does."""
        before = re.sub(r"( (is|was|of|in|on|from|between|=))+$", "", self.rest[:start].rstrip()).split()[-1:]
        for near in (self.rest[end:].split()[:1], before):
            named = [column for column in columns if names_column(" ".join(near), column)]
            if len(named) == 1:
                return named
        return []

    def values(self, digits: bool) -> None:
        for start, end, phrase in self.phrases():
            if phrase.isdigit() != digits:
                continue
            owners = {}
            for column in self.columns:
                values = same(phrase, column)
                if len(phrase) <= 2 or english.COMMON.issuperset(phrase.split()):
                    values = [value for value in values if self.is_meant(value, start, end, column)]
                if values:
                    owners[column] = values
            self.add_values(start, end, owners)

    def is_meant(self, value: str, start: int, end: int, column: Column) -> bool:
        """For a value that is also an everyday word: "IT" is not "it", and "Other" is not "other than"."""
        written = self.question[start:end]
        if written == value and not value.islower() and not self.starts_sentence(start):
            return True
        quoted = bool(re.search(r"""(^| )['"“‘]$""", self.question[:start]))
        return quoted or (written != "a" and bool(self.beside(start, end, [column])))

    def starts_sentence(self, start: int) -> bool:
        return bool(re.search(r"(^|[.?!:] )\W*$", self.question[:start]))

    def near_values(self) -> None:
        """Other forms of a value, slips of a letter, and one word of a longer value."""
        for like in (other_form, misspelt, part_of):
            for start, end, phrase in self.phrases():
                common = [word in english.COMMON for word in phrase.split()]
                everyday = all(common) or bool(english.EXCLUDING.fullmatch(phrase))
                if like is not other_form:
                    everyday = everyday or common[0] or common[-1]
                if not everyday and not stems(phrase) <= self.column_stems:
                    owners = {column: like(phrase, column) for column in self.columns if column.values}
                    self.add_values(start, end, {column: found for column, found in owners.items() if found})

    def flags(self) -> None:
        """A column of yes and no is named by its own name, as in "How many were returned?"."""
        for column in self.columns:
            values = list(spellings(column.values).values())
            if not values or not {value.lower() for value in values} <= english.YES | english.NO:
                continue
            yes = tuple(value for value in values if value.lower() in english.YES)
            name = stems(words(column.name)) - {"is", "has", "was"}
            for start, end, phrase in self.phrases():
                has_a_value = any(each.columns == (column,) for each in self.found)
                groups_by_it = re.search(r"\b(each|per|by) $", self.rest[:start])
                if yes and stems(phrase) == name and not (has_a_value or groups_by_it):
                    self.add(Mention(start, end, (column,), "=", yes))

    def comparisons(self) -> None:
        ranges = rf"(?:between {_NUMBER}(?: \w+)? and |{_NUMBER} ?(?:to|-|–) ?){_NUMBER}"
        forms = [(ranges, "..")]
        forms += [(rf"(?:{cue}) ?{_NUMBER}", sign) for cue, sign in english.BEFORE_A_NUMBER.items()]
        forms += [
            (rf"{_NUMBER}(?=(?: \w+)? (?:or|and) (?:{cue})\b(?! than))", sign)
            for cue, sign in english.AFTER_A_NUMBER.items()
        ]
        for form, operator in forms:
            for found in re.finditer(rf"(?<![\w-]){form}(?!-\d| {MONTH})", self.rest, re.IGNORECASE):
                figures = [figure for figure in found.groups() if figure]
                like_a_date = re.fullmatch(rf"\D*{YEAR}(\D+{YEAR}|-\d\d)|up to {YEAR}", found[0])
                if not (like_a_date and self.dates) or self.beside(found.end(), found.end(), self.numbers):
                    self.add_numbers(found, operator, figures)

    def bare_numbers(self) -> None:
        for found in re.finditer(rf"(?<![\w.,-]){_NUMBER}", self.rest):
            before, after = self.rest[: found.start()].lower(), self.rest[found.end() :].lower()
            near_a_rank = re.search(r"\b(top|bottom|best|worst|which|the) $", before)
            counts_groups = (near_a_rank and english.RANKING.search(self.rest)) or english.RANKING.match(
                after, 1
            )
            is_a_word = found[1] in english.NUMBER_WORDS and not self.beside(*found.span(), self.numbers)
            if not (counts_groups or is_a_word or found[1] in self.column_stems):
                self.add_numbers(found, "=", [found[1]])

    def add_numbers(self, found: re.Match[str], operator: str, figures: list[str]) -> None:
        columns = list(self.numbers)
        if operator == "=":  # which may be a code
            columns += [column for column in self.columns if column.type == "text" and column.values is None]
        if re.search("[$€£]", found[0]):
            columns = [column for column in columns if column.units] or columns
        unit = self.beside(found.start(), found.end(), columns)
        plain = tuple(map(english.in_digits, figures))
        self.add(Mention(found.start(), found.end(), tuple(unit or columns), operator, plain))

    def periods(self, year: str | None) -> None:
        if not self.dates:
            for found in re.finditer(
                rf"\b{MONTH}|\b(this|last) (week|month|year)\b", self.rest, re.IGNORECASE
            ):
                self.add(Mention(found.start(), found.end(), (), "="))
            return
        for span in find_spans(self.rest, year):
            is_bare_year = self.rest[span.start : span.end].isdigit()
            if is_bare_year and self.beside(span.end, span.end, self.numbers):  # 2000 km
                continue
            columns = tuple(self.beside(span.start, span.end, self.dates)) or self.dates
            self.add(Mention(span.start, span.end, columns, span.operator, span=span))
            word = re.search(r"(\w+) $", self.rest[: span.start])
            if is_bare_year and word and not self.is_everyday(word[1]):  # a month, misspelt or not English
                self.add(Mention(word.start(1), word.end(1), columns, "="))

    def vague(self, pattern: re.Pattern[str], columns: tuple[Column, ...]) -> None:
        for found in pattern.finditer(self.rest):
            if stems(found[0]).isdisjoint(self.column_stems):
                self.add(Mention(found.start(), found.end(), columns, "="))

    def names(self) -> None:
        """Capitals and codes that are no known value, which a column with many values may still hold."""
        texts = [column for column in self.columns if column.type == "text"]
        texts.sort(key=lambda column: column.values is not None)
        has_capitals = sum(word[0].isupper() for word in self.question.split())
        in_title_case = has_capitals > max(4, len(self.question.split()) * 0.7)
        name = r"[A-Za-z]+-?\d[\w-]*|[A-Z][a-z]{2,}(?:[ -][A-Z][a-z]+)*"
        for found in re.finditer(rf"(?<![\w-])(?:{name})\b", self.rest):
            is_code = bool(re.search(r"\d", found[0]))
            kept = [word for word in WORD.finditer(found[0]) if is_code or not self.is_everyday(word[0])]
            if kept and not in_title_case:
                start, end = found.start() + kept[0].start(), found.start() + kept[-1].end()
                if is_code or not self.starts_sentence(start):
                    columns = self.listed_with(start, end) or self.beside(start, end, texts) or texts
                    self.add(Mention(start, end, tuple(columns), "=", (self.question[start:end],)))

    def listed_with(self, start: int, end: int) -> Sequence[Column]:
        """In "Deva and Cluj", Cluj is whatever Deva is."""
        for each in self.found:
            between = self.rest[each.end : start] or self.rest[end : each.start]
            if each.values and each.operator == "=" and re.fullmatch(",| and | or |, ", between):
                return each.columns
        return ()

    def is_everyday(self, word: str) -> bool:
        return word.lower() in english.COMMON or stems(word) <= self.column_stems


def _joined(mentions: list[Mention], rest: str) -> list[Mention]:
    """Mark what is to be left out, and make one mention of "cats, dogs or ponies"."""
    joined: list[Mention] = []
    for mention in mentions:
        last = joined[-1] if joined else None
        link = rest[last.end if last else 0 : mention.start]
        listed = last and re.fullmatch(
            r"(['’]s)?( \w+)?,? ?(and|or|nor|,|&|/)( (the|in|at|for|from))? ?", link
        )
        follows_one_left_out = last and listed and last.operator == "!=" and last.columns == mention.columns
        left_out_after = english.EXCLUDED.match(rest, mention.end)
        if mention.operator == "=" and (_excludes(link) or follows_one_left_out or left_out_after):
            mention = replace(mention, operator="!=")
        elif mention.operator in _OPPOSITES and _excludes(link):
            mention = replace(mention, operator=_OPPOSITES[mention.operator])
        for place, earlier in enumerate(joined):
            alike = (earlier.columns, earlier.operator) == (mention.columns, mention.operator)
            together = len(mention.columns) == 1 or (listed and earlier is last)
            if alike and together and earlier.values and mention.values and mention.operator in ("=", "!="):
                values = tuple(dict.fromkeys(earlier.values + mention.values))
                text = f"{earlier.text} and {mention.text}"
                joined.append(replace(joined.pop(place), end=mention.end, values=values, text=text))
                break
        else:
            joined.append(mention)
    return joined


def _excludes(before: str) -> bool:
    """Whether these words, which lead up to a value, say to leave it out."""
    *earlier, after = english.EXCLUDING.split(before)
    return bool(earlier) and len(after.split()) <= 4 and not re.search(r"[,;.?]|\b(how|what|which)\b", after)
