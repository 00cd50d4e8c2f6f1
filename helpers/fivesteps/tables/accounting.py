"""Hold each word of a question against what one call really used.

A word may be everyday English, or be like something in the table, and still have had no part in the figure:
"which hop" answered by brewer, or "how many do we own" by a count of hires. Where the answer hangs on such a
word, the figure is withheld. Elsewhere it gets a caution.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from fivesteps.tables import english, vocabulary
from fivesteps.tables.aggregation import Aggregation
from fivesteps.tables.columns import Column
from fivesteps.tables.gaps import is_a_verb, is_an_aside
from fivesteps.tables.groupings import holds_people, is_named
from fivesteps.tables.likeness import is_like, name_words, names_column, stems
from fivesteps.tables.measures import names_rows
from fivesteps.tables.mentions import TAKEN
from fivesteps.tables.money import is_a_cost_of_something_else
from fivesteps.tables.quantities import kinds, size_of
from fivesteps.tables.queries import PERIODS, Queries, spellings
from fivesteps.tables.questions import Question
from fivesteps.tables.vocabulary import is_one_of, kinds_of

_FURTHEST_UNIT = 100  # an hour is 60 minutes, and a day 1,440
_ANY_ROW = vocabulary.ROWS | vocabulary.ROUGHLY_ROWS | vocabulary.TRADES | vocabulary.ANY_AMOUNT


def unmet(thread: Sequence[Question], asked: Aggregation, queries: Queries) -> list[str]:
    """Words that the answer hangs on, and that nothing in the call stands for."""
    question = _asking(thread)
    return list(dict.fromkeys(_Call(question, asked, queries).unmet())) if question else []


def unused(thread: Sequence[Question], asked: Aggregation, queries: Queries) -> list[str]:
    """Words that mean something, here or in any trade, and that had no part in the call."""
    question = _asking(thread)
    if question is None:
        return []
    call = _Call(question, asked, queries)
    return list(dict.fromkeys(filter(call.could_matter, call.leftovers())))


def _asking(thread: Sequence[Question]) -> Question | None:
    """The one before, for "And in May?". None for two questions in one, as each has a call of its own."""
    for question in thread:
        if not english.ONLY_A_VALUE.fullmatch(question.rest):
            return question if question.is_english and len(question.parts) == 1 else None
    return None


class _Call:
    def __init__(self, question: Question, asked: Aggregation, queries: Queries) -> None:
        self.question, self.asked, self.queries = question, asked, queries
        self.measured = None if asked.counts else asked.column
        self.used = [each.column for each in asked.groups] + [each.column for each in asked.filters]
        self.used += [asked.column] if asked.column else []

    def accounts_for(self, word: str) -> bool:
        if word == TAKEN or word in english.COMMON or english.is_a_cue(word) or len(word) < 3:
            return True
        if names_rows(word, self.queries) or is_one_of(word, _ANY_ROW) or word.removesuffix("s") in PERIODS:
            return True
        return any(_stands_for(column, word) for column in self.used)

    def leftovers(self) -> Iterator[str]:
        """But for the verb of "did Ana drive", which is what every row records."""
        text = english.IDIOMS.sub("", english.PER_UNIT.sub("", self.question.rest))
        for found in re.finditer(r"(?<![\w'])[^\W\d_]+", text):
            word, before, after = found[0], text[: found.start()], text[found.end() :]
            is_the_deed = is_a_verb(before, word) and not self.is_elsewhere(word)
            if not (self.accounts_for(word) or is_the_deed or is_an_aside(before, after)):
                yield word

    def is_elsewhere(self, word: str) -> bool:
        """Whether it is like a column that the call did not use, or like one of its values."""
        others = [column for column in self.queries.columns if column not in self.used]
        return any(names_column(word, column) or _is_in_a_value(word, column) for column in others)

    def could_matter(self, word: str) -> bool:
        """Strange words have their own caution. These are the familiar ones."""
        if self.is_elsewhere(word) or kinds_of(word):
            return True
        return english.stem(word) in vocabulary.EVERYDAY and english.stem(word) not in vocabulary.NEUTRAL

    def unmet(self) -> Iterator[str]:
        after = self.question.phrases_after
        yield from (phrase[-1] for phrase in after(english.WHICH) if self.is_no_group(phrase))
        yield from (phrase[-1] for phrase in after(english.HOW_MANY) if self.is_another_unit(phrase[-1]))
        yield from (phrase[0] for phrase in after(english.SPENT_ON) if self.is_not_bought(phrase[0]))
        yield from self.opposites()
        if self.asked.function == "count":  # rows tell what happened to things, and not how many there are
            verbs = english.STANDING_COUNT.findall(self.question.rest)
            yield from (verb for verb in verbs if not self.accounts_for(verb) and self.could_matter(verb))
        if self.measured and is_a_cost_of_something_else(self.question, self.measured):
            yield from (word for word in self.question.words if is_one_of(word, vocabulary.INCOME))

    def is_no_group(self, phrase: list[str]) -> bool:
        """Asked "which driver", any column of people may be meant. Asked "which hop", none is."""
        groups = self.asked.groups
        if not groups or any(is_named(group, phrase) for group in groups):
            return False
        if any(group.column in each.columns for group in groups for each in self.question.mentions):
            return False
        noun = phrase[-1]
        if any(map(self.accounts_for, phrase)) or is_one_of(noun, english.ANYONE):
            return False
        if english.A_ROLE.fullmatch(noun) or is_one_of(noun, english.STAFF):
            return not any(holds_people(group.column) for group in groups)
        if vocabulary.is_a_thing(noun) or noun in vocabulary.LOOSE_NOUNS:
            return all(holds_people(group.column) for group in groups)
        return not any(_is_in_a_value(noun, group.column) for group in groups)

    def is_another_unit(self, noun: str) -> bool:
        """The days that something takes are in no column of seconds, unless the question names it."""
        measured = self.measured
        if measured is None or self.asked.function == "sum" or "time" not in kinds_of(noun):
            return False
        is_far_off = (size_of(noun, measured) or 1) > _FURTHEST_UNIT
        return is_far_off and not names_column(self.question.rest, measured)

    def is_not_bought(self, noun: str) -> bool:
        """The repairs of "spent on repairs", where the column's name says that its money is for hire."""
        measured = self.measured
        if measured is None or "money" not in kinds(measured) or all(map(kinds_of, name_words(measured))):
            return False
        is_vague = english.stem(noun) in vocabulary.NEUTRAL and not english.PLURAL.fullmatch(noun)
        if is_vague or noun == TAKEN or names_rows(noun, self.queries):
            return False
        labels = [column for column in self.queries.columns if column.type == "text"]
        return not any(_stands_for(column, noun) for column in self.used + labels)

    def opposites(self) -> Iterator[str]:
        """The high of "high estimate", where the low_estimate was measured."""
        name = name_words(self.measured) if self.measured else []
        for own, following in pairwise(name):
            other = vocabulary.OPPOSITES.get(own)
            if other and f"{other} {following}" in self.question.rest and own not in self.question.words:
                yield f"{other} {following}"


def _stands_for(column: Column, word: str) -> bool:
    if names_column(word, column) or is_like(word, column) or kinds_of(word) & kinds(column):
        return True
    if len(word) > 4 and any(own[:4] == word[:4] for own in name_words(column)):  # strong, and strength
        return True
    return bool(kinds_of(word)) and column.is_number and not kinds(column)  # which may be of any kind


def _is_in_a_value(word: str, column: Column) -> bool:
    values = spellings(column.values).values() if column.type == "text" else ()
    return any(english.stem(word) in stems(value) for value in values)
