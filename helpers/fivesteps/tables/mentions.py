"""What a question names: values, periods, numbers and names. These shape the offer, and decide no figure."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from fivesteps.tables import english, vocabulary
from fivesteps.tables.columns import Column, words
from fivesteps.tables.filters import EMPTY
from fivesteps.tables.likeness import (
    WORD,
    all_of,
    initials,
    is_same_word,
    misspelt,
    name_words,
    names_column,
    other_form,
    part_of,
    phrase_of,
    same,
    stems,
    synonym,
    unaccented,
)
from fivesteps.tables.periods import MONTH, YEAR, Span, find_spans
from fivesteps.tables.quantities import (
    amounts,
    converted,
    is_amount,
    is_identifier,
    is_unit,
    kinds,
    meant_by,
    named_by,
)
from fivesteps.tables.queries import spellings

_LONGEST_VALUE = 6  # words
_LONGEST_QUESTION = 1000  # characters; the rest is not searched
_OPPOSITES = {">": "<=", ">=": "<", "<": ">=", "<=": ">", "!=": "="}
TAKEN = "\0"  # stands in for text that is accounted for
_DIGITS = r"-?\d{1,20}(?:,\d{3})*(?:\.\d{1,10})?"
_IN_WORDS = "|".join([*english.NUMBER_WORDS, *english.OTHER_NUMBERS])
_MULTIPLE = rf" ?(?:{'|'.join(english.MULTIPLES)})"
_ONE = r"(?:half )?an?(?= (?:minute|hour|day|night|week|fortnight|kilo|kilometre|tonne)\b)"
_NUMBER = rf"[$€£]?((?:{_DIGITS}|{_IN_WORDS})(?:{_MULTIPLE})?|a{_MULTIPLE}|{_ONE})(?![\w/:]|[.,]\d)"
_SHORTHANDS = {
    rf"\b({MONTH}|q[1-4]) ?['’](\d\d)\b": r"\1 20\2",  # Jan '26
    r"(?<!\S)([$€£]?\d[\d,.]*k?)\+(?!\w)": r"at least \1",  # 10+
    r"\ban? (hour|day|week) and a half": r"1.5 \1s",
    r"(?<=\d)(?=(?:km|kg|min|hr)s?\b)": " ",
}
_WERE = r" (?:ran|went|came|arrived|were|was) "
_LACK = r"\b(?:no|without|missing|blank|empty|lack(?:s|ing)?)(?: an?| any| their| the)? $"
_HAVING = r"\b(?:had|have|has|with|got|gave|left) (?:an?|any) $"
_NO_PART_OF_A_NAME = frozenset({"has", "was", "flag", "flg", "yn", "ind", "date", "time"})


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

    @property
    def is_a_list(self) -> bool:
        count = len(self.span.periods if self.span else self.values)
        return self.operator == "=" and count > 1


class Reader:
    """Finds one question's mentions. Afterwards, `rest` is the question with TAKEN in their place."""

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

    def read(self, year: str | None) -> list[Mention]:
        """In the question's order. `year` is that of an earlier question."""
        # The surest come first, and each takes its words from those that follow.
        self.values(digits=False)
        self.is_english = self.reads_as_english()
        if self.is_english:
            self.comparisons()
            self.periods(year)
            self.values(digits=True)
            self.flags()
            self.near_values()
            self.vague(english.VAGUE_TIMES, self.dates)
            self.listed_values()
            self.names()
            self.bare_numbers()
            self.any_at_all()
            self.empties()
        else:  # "vor 2026" and "über 7" are for the model to read
            self.vague(re.compile(r"\w*\d[\w.,/-]*(?<![.,])"), tuple(self.columns))
        found = sorted(self.found, key=lambda each: each.start)
        return _joined(found, self.rest) if self.is_english else _listed(found)

    def reads_as_english(self) -> bool:
        """A terse question has few words to tell by, so it takes some evidence to say no."""
        if english.ONLY_ENGLISH.search(self.rest):
            return True
        said = [word.lower() for word in WORD.findall(self.rest) if not re.search(r"\d", word)]
        said = [word for word in said if not any(names_column(word, column) for column in self.columns)]
        if any(english.NOT_ENGLISH.fullmatch(word) or not word.isascii() for word in said):
            return False
        unknown = [word for word in said if not _is_english(word)]
        return len(unknown) < 3 or len(unknown) * 2 <= len(said)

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

    def add_values(self, start: int, end: int, owners: dict[Column, list[str]]) -> None:
        beside = self.beside(start, end, list(owners))
        if len(owners) > 1 and not beside:  # Hamburg is an origin after "from", and a destination after "to"
            cue = "".join(self.rest[:start].lower().split()[-1:])
            ends = english.ENDS.get(cue, frozenset())
            beside = [column for column in owners if not ends.isdisjoint(words(column.name).split())][:1]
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
        for like in (other_form, synonym, misspelt, part_of, all_of):
            for start, end, phrase in self.phrases():
                owners = {column: like(phrase, column) for column in self.columns if column.values}
                owners = {column: found for column, found in owners.items() if found}
                if owners and not self.is_only_a_word(start, end, phrase, like):
                    self.add_values(start, end, owners)

    def is_only_a_word(self, start: int, end: int, phrase: str, like: object) -> bool:
        """Whether a phrase that is like a value more likely has its everyday meaning."""
        said, before = phrase.split(), self.rest[:start].lower()
        if stems(phrase) <= self.column_stems | self.table_stems:
            return True
        if english.COMMON.issuperset(said) or english.EXCLUDING.fullmatch(phrase):
            return True
        if like is synonym:
            return False
        if like is other_form:  # "how many deliveries were late" counts rows, and not the value Delivery
            is_counted = before.endswith("how many ") and re.match(_WERE, self.rest[end:])
            return bool(is_counted) and vocabulary.is_one_of(phrase, vocabulary.ROWS)
        if english.VAGUE_TIMES.fullmatch(phrase):
            return True
        is_lower = self.rest[start].islower()
        if like is misspelt:  # "bookings came" is no slip for Booking.com
            return all(map(_is_english, said)) and (is_lower or self.starts_sentence(start))
        if like is all_of:
            return vocabulary.is_listed(phrase)
        is_somebody = re.search(r"\b(did|does|has) $", before) or re.match("['’]s", self.rest[end:])
        is_a_measure = is_lower and vocabulary.kinds_of(phrase) and not is_somebody  # bill, or Bill Young
        return bool(is_a_measure) or not english.COMMON.isdisjoint([said[0], said[-1]])

    def listed_values(self) -> None:
        """In "high or urgent", high is a value because urgent is."""
        for start, end, phrase in self.phrases():
            for column in self.listed_with(start, end)[:1]:
                if same(phrase, column):
                    self.add_values(start, end, {column: same(phrase, column)})
        for found in re.finditer(r"\b[A-Z]{2,4}\b", self.rest):
            owners = {column: initials(found[0].lower(), column) for column in self.columns}
            self.add_values(*found.span(), {column: values for column, values in owners.items() if values})

    def any_at_all(self) -> None:
        """In a count, "had a fee" asks for a fee above zero, and "never renewed" for no renewals."""
        if not english.HOW_MANY.search(self.rest) or "times" in self.rest:
            return
        form = (
            r"\b(?:never|without|(?:had|have|has|with|got|incurred|received) (?:an?|any|no)) (\w+(?: \w+)?)"
        )
        for found in re.finditer(form, self.rest):
            named = named_by(found[1].split(), amounts(self.columns))
            if len(named) != 1 or any(named[0] in each.columns for each in self.found):
                continue
            if named[0].is_often_empty:
                self.add(Mention(*found.span(1), (named[0],), "!=", ("0", EMPTY)))
            else:
                self.add(Mention(*found.span(1), (named[0],), ">", ("0",)))

    def flags(self) -> None:
        """A column of yes and no is named by its own name, as in "How many were returned?"."""
        for column in self.columns:
            yes = _yes_values(column)
            for start, end, is_negated in self.namings(column) if yes else ():
                off = english.SWITCHED_OFF.match(self.rest, end)
                operator = "!=" if is_negated or off else "="
                self.add(Mention(start, off.end() if off else end, (column,), operator, yes))

    def empties(self) -> None:
        """So "with no rating" asks for an empty cell, and "were cancelled" for a filled cancel_date."""
        for column in self.columns:
            for start, end, is_negated in self.namings(column) if column.is_often_empty else ():
                lack = re.search(_LACK, self.rest[:start].lower())
                is_an_event = column.is_date and self.rest[start:end].lower().endswith(("ed", "ion", "ions"))
                if lack:
                    self.add(Mention(lack.start(), end, (column,), "=", (EMPTY,)))
                elif is_an_event or re.search(_HAVING, self.rest[:start].lower()):
                    self.add(Mention(start, end, (column,), "=" if is_negated else "!=", (EMPTY,)))

    def namings(self, column: Column) -> Iterator[tuple[int, int, bool]]:
        """Where the column's whole name stands, and if with an un-. Not if it has a condition, or groups."""
        name = [word for word in name_words(column) if word not in _NO_PART_OF_A_NAME]
        for start, end, phrase in self.phrases():
            has_a_condition = any(column in each.columns for each in self.found)
            if has_a_condition or re.search(r"\b(each|per|by) $", self.rest[:start].lower()):
                continue
            for said in dict.fromkeys([phrase, re.sub(r"^(un|non)(?=\w)", "", phrase)]):
                if len(said.split()) == len(name) and all(map(is_same_word, said.split(), name)):
                    yield start, end, said != phrase
                    break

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
            is_a_count = self.beside(*found.span(), self.numbers) and not after.startswith(" of ")
            is_a_word = not re.search(r"\d", found[1]) and not is_a_count
            if not (counts_groups or is_a_word or found[1] in self.column_stems):
                self.add_numbers(found, "=", [found[1]])

    def add_numbers(self, found: re.Match[str], operator: str, figures: list[str]) -> None:
        columns = list(self.numbers)
        if operator == "=":  # which may be a code
            columns += [column for column in self.columns if column.type == "text" and column.values is None]
        listed = self.listed_with(*found.span()) if operator == "=" else ()  # the 5 of "wards 2 and 5"
        columns = [column for column in listed if column.is_number] or self.measured(found, columns)
        plain = [english.in_digits(figure) for figure in figures]
        unit = "".join(self.word_after(found.end()))
        if is_unit(unit) and not any(names_column(unit, column) for column in columns):
            in_its_unit = [converted(figure, unit, column) for column in columns[:1] for figure in plain]
            plain = [figure for figure in in_its_unit if figure]  # if none, the model must write the filter
            columns = columns[:1] if plain else columns
        self.add(Mention(found.start(), found.end(), tuple(columns), operator, tuple(plain)))

    def word_after(self, end: int) -> list[str]:
        """The seats of "10 seats" or of "10 or more seats", if there is one."""
        return WORD.findall(re.sub(r"^ or (more|fewer|less)\b", "", self.rest[end:].lower()))[:1]

    def measured(self, found: re.Match[str], columns: list[Column]) -> list[Column]:
        """The columns that a number may be about, by the nearest words that say anything."""
        if re.search("[$€£]", found[0]):
            columns = [column for column in columns if "money" in kinds(column)] or columns
        beside = self.beside(found.start(), found.end(), columns)
        if beside and not is_amount(beside[0]):  # ward 3, whatever follows
            return beside
        after = self.word_after(found.end())
        before = WORD.findall(self.rest[: found.start()].lower().rpartition(TAKEN)[2])[-3:]
        if not set(after).isdisjoint({"time", "times"}):
            after = []
        numbers = [column for column in columns if column.is_number]
        for said in (after, found[0].lower().split(), *([word] for word in reversed(before))):
            meant = meant_by([word for word in said if word not in english.COMMON - {"days"}], numbers)
            if meant and said is not after and beside:
                return beside
            if meant:
                return meant
        return beside or columns

    def periods(self, year: str | None) -> None:
        if not self.dates:
            for found in re.finditer(
                rf"\b{MONTH}|\b(this|last) (week|month|year)\b", self.rest, re.IGNORECASE
            ):
                self.add(Mention(found.start(), found.end(), (), "="))
            return
        spans = find_spans(self.rest, year)
        for span in spans:
            is_bare_year = self.rest[span.start : span.end].isdigit()
            if is_bare_year and self.beside(span.end, span.end, self.numbers):  # 2000 km
                continue
            columns = tuple(self.beside(span.start, span.end, self.dates)) or self.dates
            self.add(Mention(span.start, span.end, columns, span.operator, span=span))
            word = re.search(r"(\w+) $", self.rest[: span.start])
            if is_bare_year and word and not (self.is_everyday(word[1]) or _is_english(word[1].lower())):
                # a month, misspelt or not English
                self.add(Mention(word.start(1), word.end(1), columns, "="))
        for used in {period.parts.get("year") for span in spans for period in span.periods} - {None}:
            self.rest = re.sub(rf"(?<=in|of) {used}\b", " " * 5, self.rest, flags=re.IGNORECASE)

    def vague(self, pattern: re.Pattern[str], columns: tuple[Column, ...]) -> None:
        for found in pattern.finditer(self.rest):
            is_spelt_out = found[0].lower() in english.SEASONS and any(
                each.span and each.operator == ".." for each in self.found
            )
            if is_spelt_out:
                self.rest = self.rest.replace(found[0], " " * len(found[0]))
            elif not stems(found[0]) <= self.column_stems:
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
                    likely = [column for column in texts if is_code or not is_identifier(column)] or texts
                    columns = self.listed_with(start, end) or self.beside(start, end, texts) or likely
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


def _is_english(word: str) -> bool:
    is_a_time = re.fullmatch(MONTH, word) or english.VAGUE_TIMES.fullmatch(word)
    return bool(is_a_time or vocabulary.is_listed(word) or english.is_a_cue(word))


def _yes_values(column: Column) -> tuple[str, ...]:
    """Empty unless it is a column of yes and no."""
    if column.is_zero_or_one:
        return ("1",)
    values = spellings(column.values).values()
    if not {value.lower() for value in values} <= english.YES | english.NO:
        return ()
    return tuple(value for value in values if value.lower() in english.YES)


def _listed(mentions: list[Mention]) -> list[Mention]:
    """In another language, a column's values make one mention. Whether it excludes them is not known."""
    merged: dict[tuple[Column, ...], Mention] = {}
    for mention in mentions:
        earlier = merged.get(mention.columns)
        if earlier:
            values = tuple(dict.fromkeys(earlier.values + mention.values))
            mention = replace(earlier, values=values, text=f"{earlier.text}, {mention.text}")
        merged[mention.columns] = replace(mention, may_exclude=True)
    return list(merged.values())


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
        is_taken_out = english.LEAVING.search(link) and re.match(r"( \w+)? out\b", rest[mention.end :])
        left_out_after = english.EXCLUDED.match(rest, mention.end) or is_taken_out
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
    *earlier, after = english.EXCLUDING.split(before + TAKEN)
    return bool(earlier) and len(after.split()) <= 5 and not re.search(r"[,;.?]|\b(how|what|which)\b", after)
