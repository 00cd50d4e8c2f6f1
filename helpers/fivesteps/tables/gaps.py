"""What a question asks for that the table does not seem to hold.

A small model never says that a column is missing: asked for a salary, it takes the nearest number. So code
looks for strange words, which are neither everyday English nor like anything in the table. Where the answer
hangs on one, there is no figure. Elsewhere it is most often a turn of phrase, and earns a caution.
"""

import re
from collections.abc import Iterator, Sequence

from fivesteps.tables import english, vocabulary
from fivesteps.tables.columns import words
from fivesteps.tables.groupings import holds_people, whoever
from fivesteps.tables.likeness import is_like, names_column
from fivesteps.tables.measures import counted_by, names_rows
from fivesteps.tables.mentions import TAKEN
from fivesteps.tables.money import other_way
from fivesteps.tables.quantities import amounts, is_unit, kinds, may_hold, named_by, of_the_kind, stuffs_of
from fivesteps.tables.queries import PERIODS, Queries
from fivesteps.tables.questions import Question
from fivesteps.tables.vocabulary import is_one_of, kinds_of

_ROWS = vocabulary.ROWS | vocabulary.ROUGHLY_ROWS
_SELDOM_FIGURATIVE = frozenset({"profit", "wage", "rating", "area", "energy"})  # unlike hot, or far
_MISHAPS = [phrase for group in vocabulary.EXCEPTIONS for phrase in group if " " in phrase]
_GENERAL = _ROWS | vocabulary.ANY_AMOUNT | vocabulary.TRADES | english.ANYONE


def refusal(thread: Sequence[Question], queries: Queries) -> str | None:
    """Why there can be no figure, if so. "And for Ana?" lacks what the question before it lacked."""
    for question in thread:
        if not question.is_english:
            break
        said = _Words(question, queries)
        for phrase in said.uncomputed():
            return f"These tools can't work out {phrase!r}"
        for phrase in said.missing():
            return no_column_for(phrase)
        if said.has_nobody():
            return "The table has no column that says who"
        if reason := other_way(question, queries):
            return reason
        if english.ASKING.search(question.rest):
            break
    return None


def no_column_for(phrase: str) -> str:
    return f"The table has no column or value for {phrase!r}"


def unplaced(question: Question, queries: Queries) -> list[str]:
    """Words that may be a condition which no figure meets, or may be harmless."""
    if not question.is_english:
        return []
    said = _Words(question, queries)
    strange = [word for word, before, _ in said.strange() if not is_a_verb(before, word)]
    for counted in question.phrases_after(english.HOW_MANY):  # a row may not be one customer
        if is_one_of(counted[-1], vocabulary.ROUGHLY_ROWS) and said.is_loose(counted):
            strange.append(counted[-1])
    narrowing = english.NARROWING.findall(question.rest)
    strange += [phrase for phrase in narrowing if not said.in_table(phrase.replace(" ", ""))]
    return list(dict.fromkeys(strange))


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
        if is_one_of(word, english.STAFF) and any(map(holds_people, columns)):
            return True
        is_period = word.removesuffix("s") in PERIODS and any(column.is_date for column in columns)
        return is_period or any(names_column(word, each) or is_like(word, each) for each in columns)

    def is_strange(self, word: str) -> bool:
        is_plain = is_one_of(word, _GENERAL) or english.is_a_cue(word) or is_unit(word) or _is_everyday(word)
        return not (is_plain or self.in_table(word))

    def strange(self) -> Iterator[tuple[str, str, str]]:
        """Each strange word, with the text before and after it."""
        text = self.question.rest
        for found in re.finditer(r"[^\W_]+(?:'\w+)?", text):
            word = found[0].removesuffix("'s")
            if self.is_strange(word):
                yield word, text[: found.start()], text[found.end() :]

    def uncomputed(self) -> Iterator[str]:
        vague = [each.text for each in self.question.mentions if not (each.values or each.span)]
        for phrase in english.UNCOMPUTED.findall(" ".join([self.question.rest, *vague])):
            if not any(names_column(phrase.split()[-1], column) for column in self.queries.columns):
                yield phrase

    def has_nobody(self) -> bool:
        """In "who sold more, Bonn or Köln", the question itself says who."""
        if not english.ASKING_WHO.search(self.question.rest):
            return False
        columns = whoever(self.question, self.queries.columns)
        if any(each.is_a_list for each in self.question.mentions) or any(map(holds_people, columns)):
            return False
        return not columns or any(self.strange())

    def missing(self) -> Iterator[str]:
        after, text = self.question.phrases_after, self.question.rest
        yield from (word for word, *around in self.strange() if self.is_decisive(word, *around))
        # Everyday words, which the answer hangs on all the same.
        yield from map(" ".join, filter(self.is_no_quantity, after(english.QUANTITY)))
        yield from (phrase[-1] for phrase in after(english.HOW_MANY) if self.is_not_counted(phrase))
        yield from (phrase[0] for phrase in after(english.WHICH) if self.is_nobody_here(phrase))
        yield from filter(self.is_unknown_mishap, english.NO_VERB.findall(text))
        yield from (phrase for phrase in _MISHAPS if phrase in text and self.is_unknown_mishap(phrase))
        yield from (phrase[-1] for phrase in after(english.HOW_MANY_DIFFERENT) if self.is_no_column(phrase))
        yield from filter(self.is_unknown_debt, english.OWING.findall(text))
        if text.startswith("why ") and not self.in_table("reason"):
            yield "why"
        yield from filter(self.is_unknown_money, self.question.words)
        yield from english.LOOSE_NEGATION.findall(text)

    def is_decisive(self, word: str, before: str, after: str) -> bool:
        """Whether a strange word stands where it says what to measure, to group by or to pick out."""
        phrases = self.question.phrases_after
        if word in vocabulary.DERIVED or is_an_aside(before, after) or is_a_verb(before, word):
            return False
        if kinds_of(word):  # a column whose kind is not known may be of this one
            return all(map(self.lacks, kinds_of(word))) and not kinds_of(word).isdisjoint(_SELDOM_FIGURATIVE)
        if english.ONLY_SOME.fullmatch(word):
            return True
        is_a_link = english.LINK_TO_A_MENTION.match(after)
        if word.endswith("ed") and is_a_link:  # "were posted from Bonn"
            return False
        if english.BEFORE_A_STATE.search(before) and not (is_a_link or word.endswith("ing")):
            return True
        if before.endswith(f"{TAKEN} ") or after.startswith(f" {TAKEN}"):  # the lorries of "Volvo lorries"
            return False
        for counted in phrases(english.HOW_MANY):
            if word in counted:
                return self.says_what_a_row_is() and (word != counted[-1] or self.is_loose(counted))
            if before.endswith(f"{counted[-1]} ") and word.endswith("ed"):  # "how many guests complained"
                return True
        if english.BEFORE_A_STUFF.search(before) and stuffs_of(self.amounts):
            return vocabulary.GETTING.isdisjoint(self.question.words)  # "how much honey did we get"
        if any(word in phrase for phrase in phrases(english.QUANTITY)):
            return not may_hold("anything else", self.amounts)
        cues = (english.WHICH, english.WHAT, english.WHO_IS, english.COMMONEST)
        for phrase in (phrase for cue in cues for phrase in phrases(cue)):
            if word in phrase:
                return not any(map(self.in_table, phrase))
        return bool(english.BEFORE_AN_OBJECT.search(before)) and not word.endswith("ing")

    def says_what_a_row_is(self) -> bool:
        """A table called export does not. Nor does one of rentals, to "how many kayaks were rented"."""
        is_plural = any(map(english.PLURAL.fullmatch, words(self.queries.table_name).split()))
        verbs = [word for word in self.question.words if word.endswith("ed")]
        return is_plural and not any(names_rows(verb, self.queries) for verb in verbs)

    def lacks(self, kind: str) -> bool:
        return not may_hold(kind, self.amounts) and not any(kind in kinds(each) for each in self.amounts)

    def is_no_quantity(self, phrase: list[str]) -> bool:
        """The age of "the average age", or of "how old is"."""
        noun = phrase[-1]
        if kinds_of(noun) and not (self.in_table(noun) or is_one_of(noun, vocabulary.ANY_AMOUNT)):
            return all(map(self.lacks, kinds_of(noun)))
        if any(map(self.in_table, phrase)) or not kinds_of(phrase[0]) - {"units", "volume"}:
            return False
        return all(map(self.lacks, kinds_of(phrase[0])))

    def is_loose(self, counted: list[str]) -> bool:
        """Whether nothing ties a counted noun to the table, as compost does the bags of "bags of compost"."""
        return not any(map(self.in_table, counted)) and f"{counted[-1]} of {TAKEN}" not in self.question.rest

    def is_not_counted(self, phrase: list[str]) -> bool:
        noun = phrase[-1]
        if noun == "times" or not kinds_of(noun) - {"people", "units", "money"}:
            is_a_thing = english.PLURAL.fullmatch(noun) and not (is_one_of(noun, _GENERAL) or kinds_of(noun))
            return bool(is_a_thing) and self.is_loose(phrase) and self.says_what_a_row_is()
        # Dates have days too, but no column of them says how many something took.
        is_a_duration = "time" in kinds_of(noun) and english.DURATION.search(self.question.rest)
        if any(map(self.in_table, phrase)) and not is_a_duration:
            return False
        return all(map(self.lacks, kinds_of(noun)))

    def is_nobody_here(self, phrase: list[str]) -> bool:
        """Asked "which worker", any column of people may be meant. A customer is never one of the staff."""
        is_a_role = english.A_ROLE.fullmatch(phrase[0]) or is_one_of(phrase[0], english.OUTSIDERS)
        if any(map(self.in_table, phrase)) or not is_a_role:
            return False
        if is_one_of(phrase[0], vocabulary.ROWS) or _is_everyday(phrase[0]):
            return False
        return is_one_of(phrase[0], english.OUTSIDERS) or not any(map(holds_people, self.queries.columns))

    def is_no_column(self, phrase: list[str]) -> bool:
        """Only a column's values can be told apart, or else whole rows."""
        is_anyone = is_one_of(phrase[-1], english.ANYONE) and any(map(holds_people, self.queries.columns))
        named = [word for word in phrase if counted_by([word], self.queries.columns) or word == TAKEN]
        return not (named or is_anyone or names_rows(phrase[-1], self.queries))

    def is_unknown_debt(self, phrase: str) -> bool:
        """A column such as balance_due may hold what is owed."""
        return not any(map(self.in_table, [phrase, *vocabulary.UNSETTLED])) and not named_by(
            ["balance"], self.amounts
        )

    def is_unknown_mishap(self, word: str) -> bool:
        alike = _exceptions_like(word)
        return bool(alike) and word not in english.COMMON and not any(map(self.in_table, [word, *alike]))

    def is_unknown_money(self, word: str) -> bool:
        """The cost of "what did it cost", unless the question is about some other column after all."""
        if "money" not in kinds_of(word) or not english.PRICE.search(self.question.rest):
            return False
        return self.lacks("money") and not of_the_kind(self.question.words, self.amounts)


def _exceptions_like(word: str) -> list[str]:
    """If it picks out the rows where something went wrong, the words for that: lost, missing, stolen."""
    for group in vocabulary.EXCEPTIONS:
        if english.stem(word) in map(english.stem, group):
            return [each for each in group if " " not in each]
    return []


def _is_everyday(word: str) -> bool:
    is_a_small_word = len(word) < 3 or word in ("ins", "ups") or "'" in word or word.isdigit()
    return is_a_small_word or word.endswith("ly") or english.stem(word) in vocabulary.EVERYDAY


def is_an_aside(before: str, after: str) -> bool:
    """In a sentence that asks nothing, beside one that does: "The auditors are coming. How many...?"."""
    *earlier, start = re.split(r"[.!?:;] | - ", before)
    end, *later = re.split(r"[.!?:;] | - ", after)
    return not english.ASKING.search(start + end) and any(map(english.ASKING.search, earlier + later))


def is_a_verb(before: str, word: str) -> bool:
    """In "did Ana bake" and "who baked", the verb is what every row records. In "were burnt" it is not."""
    said = re.findall(rf"\w+|{TAKEN}", before)
    if not said or english.ONLY_SOME.fullmatch(word):
        return False
    is_past = word.endswith("ed")
    if said[-1] in ("we", "they", "you", "i", "he", "she", "ve") or english.REQUEST.search(before):
        return True
    if said[-1] in (TAKEN, "it") and not {"do", "does", "did"}.isdisjoint(said):
        return True
    if said[-1] == TAKEN and is_past and not {"has", "have"}.isdisjoint(said):
        return True
    return is_past and said[0] in ("who", "which") and english.BEING.isdisjoint(said)
