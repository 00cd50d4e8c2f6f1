"""What a question asks for that the table does not seem to hold.

A small model never says that a column is missing: asked for a salary, it takes the nearest number. So code
looks for words that are neither everyday English nor like anything in the table.
"""

from collections.abc import Iterator, Sequence

from fivesteps.tables import english, vocabulary
from fivesteps.tables.columns import words
from fivesteps.tables.likeness import is_like, name_words, names_column
from fivesteps.tables.measures import names_rows
from fivesteps.tables.mentions import TAKEN
from fivesteps.tables.quantities import amounts, kinds, may_hold, of_the_kind
from fivesteps.tables.queries import PERIODS, Queries
from fivesteps.tables.questions import Question
from fivesteps.tables.vocabulary import is_one_of, kinds_of

_GENERAL = [vocabulary.ROUGHLY_ROWS, vocabulary.TRADES, english.ANYONE, *vocabulary.THINGS]


def missing(thread: Sequence[Question], queries: Queries) -> str | None:
    """Words that the answer hangs on, and that the table lacks. "And for Ana?" lacks them still."""
    for question in thread:
        if not question.is_english:
            break
        for phrase in _Words(question, queries).missing():
            return " ".join(phrase)
        if english.ASKING.search(question.rest):
            break
    return None


def unplaced(question: Question, queries: Queries) -> list[str]:
    """Words that may be a condition which no figure meets, or may be harmless."""
    if not question.is_english:
        return []
    return list(dict.fromkeys(_Words(question, queries).unplaced()))


class _Words:
    """One question's words, held against one table."""

    def __init__(self, question: Question, queries: Queries) -> None:
        self.question, self.queries = question, queries
        self.amounts = amounts(queries.columns)
        names = [queries.table_name, *(column.name for column in queries.columns)]
        self.roots = {word[:5] for name in names for word in words(name).split()}

    def in_table(self, word: str) -> bool:
        columns = self.queries.columns
        if word == TAKEN or names_rows(word, self.queries) or of_the_kind([word], self.amounts):
            return True
        if len(word) > 5 and word[:5] in self.roots:  # claimants, in a table of claims
            return True
        is_period = word.removesuffix("s") in PERIODS and any(column.is_date for column in columns)
        return is_period or any(names_column(word, each) or is_like(word, each) for each in columns)

    def is_strange(self, word: str) -> bool:
        is_general = is_one_of(word, vocabulary.ROWS | vocabulary.ANY_AMOUNT)
        return not (self.in_table(word) or is_general or english.is_a_cue(word) or _is_everyday(word))

    def missing(self) -> Iterator[list[str]]:
        after, text = self.question.phrases_after, self.question.rest
        yield from filter(self.is_no_quantity, after(english.QUANTITY))
        yield from filter(self.is_not_counted, after(english.HOW_MANY))
        yield from (phrase[:1] for phrase in after(english.WHAT_OF) if self.is_no_trait(phrase[0]))
        yield from (phrase[:1] for phrase in after(english.WHICH) if self.is_nobody_here(phrase))
        yield from ([word] for word in english.NO_VERB.findall(text) if self.is_unknown_mishap(word))
        yield from ([word] for word in english.ADJECTIVE.findall(text) if self.is_unknown_adjective(word))
        yield from ([word] for word in english.OBJECT.findall(text) if self.picks_rows(word))
        yield from ([word] for word in self.question.words if self.is_unknown_money(word))

    def is_no_trait(self, word: str) -> bool:
        """The colour of "what colour of car". A share can be worked out, so it is not missing."""
        return self.is_strange(word) and word not in vocabulary.DERIVED

    def is_unknown_mishap(self, word: str) -> bool:
        alike = _exceptions_like(word)
        return bool(alike) and word not in english.COMMON and not any(map(self.in_table, [word, *alike]))

    def is_unknown_adjective(self, word: str) -> bool:
        """In "were borrowed", the word may be what every row records. In "were vegan" it is not."""
        return self.is_strange(word) and not word.endswith(("ed", "en", "wn", "ght", "ing"))

    def is_unknown_money(self, word: str) -> bool:
        """The cost of "what did it cost", unless the question is about some other column after all."""
        if "money" not in kinds_of(word) or not english.PRICE.search(self.question.rest):
            return False
        return self.lacks("money") and not of_the_kind(self.question.words, self.amounts)

    def is_nobody_here(self, phrase: list[str]) -> bool:
        """Asked "which cashier", any column of people may be meant. A customer is never one of the staff."""
        if any(map(self.in_table, phrase)) or not english.A_ROLE.fullmatch(phrase[0]):
            return False
        names = [word for column in self.queries.columns for word in name_words(column)]
        has_people = any(english.A_ROLE.fullmatch(word) or word in english.ANYONE for word in names)
        return self.is_strange(phrase[0]) and (not has_people or is_one_of(phrase[0], english.OUTSIDERS))

    def picks_rows(self, word: str) -> bool:
        """Whether it reads as a value that no column has, like the hamsters of "visits for hamsters"."""
        is_general = any(is_one_of(word, group) for group in _GENERAL)
        return self.is_strange(word) and not is_general and not word.endswith(("ing", "ed"))

    def lacks(self, kind: str) -> bool:
        return not may_hold(kind, self.amounts) and not any(kind in kinds(each) for each in self.amounts)

    def is_no_quantity(self, phrase: list[str]) -> bool:
        noun = phrase[-1]
        holds_stuff = of_the_kind(["kg", "litre", "kwh"], self.amounts)
        if holds_stuff and not kinds_of(noun) and phrase in self.question.phrases_after(english.TOTAL):
            return False  # "how much milk" may be the column of litres
        if kinds_of(noun) and not (self.in_table(noun) or is_one_of(noun, vocabulary.ANY_AMOUNT)):
            return all(map(self.lacks, kinds_of(noun)))
        if any(map(self.in_table, phrase)):
            return False
        if kinds_of(phrase[0]) - {"units", "volume"}:  # "how old is"
            return all(map(self.lacks, kinds_of(phrase[0])))
        strange = [word for word in phrase if self.is_no_trait(word)]
        is_general = is_one_of(phrase[-1], vocabulary.ROWS | vocabulary.ANY_AMOUNT)
        return bool(strange) and not is_general and not may_hold("anything else", self.amounts)

    def is_not_counted(self, phrase: list[str]) -> bool:
        """An unknown noun may be what a row is, unless the table's name says that already."""
        if len(phrase) == 2 and names_rows(phrase[1], self.queries) and self.picks_rows(phrase[0]):
            return True
        noun = phrase[-1]
        is_a_duration = (
            "time" in kinds_of(noun) and noun != "times" and english.DURATION.search(self.question.rest)
        )
        if is_a_duration and self.lacks("time"):  # dates have days too, but no column says how many it took
            return True
        if any(map(self.in_table, phrase)):
            return False
        if f"{noun} of {TAKEN}" in self.question.rest:  # "bags of compost" are its units
            return False
        if kinds_of(noun) - {"people", "units", "money"} and noun != "times":
            return all(map(self.lacks, kinds_of(noun)))
        name = words(self.queries.table_name).split()
        if not any(map(english.PLURAL.fullmatch, name)):
            return False
        verbs = [word for word in self.question.words if word.endswith("ed")]
        if any(names_rows(verb, self.queries) for verb in verbs):  # "bikes were rented"
            return False
        if is_one_of(noun, vocabulary.ROWS | vocabulary.ROUGHLY_ROWS):
            return any(map(self.is_strange, phrase[:-1]))
        return self.is_strange(noun)

    def unplaced(self) -> Iterator[str]:
        said = self.question.words
        counted = [phrase[-1] for phrase in self.question.phrases_after(english.HOW_MANY)]
        for place, word in enumerate(said):
            is_a_thing = english.PLURAL.fullmatch(word) and not is_one_of(word, vocabulary.ROWS)
            if word in counted and is_a_thing and not self.in_table(word):
                yield word
            elif self.is_strange(word) and not _is_a_verb(said[:place], word):
                is_harmless = is_one_of(word, vocabulary.ROUGHLY_ROWS | vocabulary.TRADES | english.ANYONE)
                if not is_harmless:
                    yield word
        yield from english.THE_OTHERS.findall(self.question.rest)


def _exceptions_like(word: str) -> list[str]:
    """If it picks out the rows where something went wrong, the words for that: lost, missing, stolen."""
    for group in vocabulary.EXCEPTIONS:
        if english.stem(word) in map(english.stem, group):
            return [each for each in group if " " not in each]
    return []


def _is_everyday(word: str) -> bool:
    is_a_small_word = len(word.removesuffix("s")) < 3 or "'" in word or word.isdigit()
    return is_a_small_word or word.endswith("ly") or english.stem(word) in vocabulary.EVERYDAY


def _is_a_verb(before: list[str], word: str) -> bool:
    """In "did Ana bake" and "who baked", the verb is what every row records. In "were burnt" it is not."""
    if not before:
        return False
    follows_a_subject = before[-1] in (TAKEN, "we", "they", "you", "i", "he", "she", "it")
    if follows_a_subject and not {"do", "does", "did"}.isdisjoint(before):
        return True
    return word.endswith("ed") and before[0] in ("who", "which") and english.BEING.isdisjoint(before)
