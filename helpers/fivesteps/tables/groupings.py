"""Whether a question wants one figure for each group, and which groups it may mean."""

import re
from collections.abc import Sequence

from fivesteps.tables import english
from fivesteps.tables.aggregation import Group
from fivesteps.tables.columns import Column, words
from fivesteps.tables.likeness import is_called, is_like, name_words
from fivesteps.tables.mentions import TAKEN, Mention
from fivesteps.tables.quantities import amounts, is_amount, is_identifier, named_by, of_the_kind
from fivesteps.tables.queries import PERIODS
from fivesteps.tables.questions import Question
from fivesteps.tables.vocabulary import ROWS, TRADES, is_listed
from fivesteps.tables.wording import group_words

_NOBODY_IN_PARTICULAR = frozenset({"person", "company", "firm", "business", "account", "party", "lead"})
_OF_A_PERSON = frozenset({"id", "no", "code", "ref", "initials", "surname"})
_SORTS = frozenset({"type", "kind", "category", "group", "segment"})
_PLACES = ("place", "area", "country", "port", "field")


def all_groups(columns: Sequence[Column]) -> dict[str, Group]:
    groups = [Group(column) for column in columns if not column.is_date]
    groups += [Group(column, period) for column in columns if column.is_date for period in PERIODS]
    return {group_words(group): group for group in groups}


def likely_groups(question: Question, columns: Sequence[Column]) -> list[Group]:
    """Empty if the question asks for one figure. A column that it pins to one value makes no groups."""
    if not question.is_english:
        return []
    groups = [group for group in all_groups(columns).values() if group.column not in pinned_by(question)]
    phrases = question.phrases_after(english.WHICH) + question.phrases_after(english.EACH)
    phrases += question.phrases_after(english.BY) + question.phrases_after(english.WHAT)
    kinds_of = question.phrases_after(english.KIND_OF)  # "what type of permit" is a permit_type
    phrases = [[*phrase, "type"] if phrase in kinds_of else phrase for phrase in phrases]
    for phrase in question.phrases_after(english.PER):  # the average "per booking" is one figure
        if _is_a_row(phrase, question, columns) and phrase in phrases:
            phrases.remove(phrase)
    phrases += [[english.PERIODIC[word]] for word in question.words if word in english.PERIODIC]
    named = [group for phrase in phrases for group in _named(phrase, groups)]
    if not named and not english.WHO.search(question.rest):  # "our best-selling product"
        best = [phrase for phrase in question.phrases_after(english.RANKING) if _is_a_group(phrase, question)]
        best = [phrase for phrase in best if not _is_a_row(phrase, question, columns)]
        named = [group for phrase in best for group in _named(phrase, groups)]
    if named:
        return list(dict.fromkeys(named))
    wants_a_date = question.rest.startswith("when ") and english.IN_TIME.search(question.rest)
    if wants_a_date or not english.GROUPING.search(question.rest):
        return []
    lists = [each for each in question.mentions if each.is_a_list]
    if lists and english.COMPARING.search(question.rest) and not english.RANKING.search(question.rest):
        return [group for mention in lists for group in _compared(mention)]
    labels = [group for group in groups if not is_amount(group.column)]
    if english.WHO.search(question.rest):
        labels = [group for group in labels if not group.column.is_date]
    if english.ASKING_WHO.search(question.rest):
        people = whoever(question, columns)
        labels = [Group(column) for column in people] or labels
    elif question.rest.startswith("when "):
        labels = [group for group in labels if group.period] or labels
    elif "where" in question.words:
        labels.sort(key=lambda group: not any(is_like(word, group.column) for word in _PLACES))
    return sorted(labels, key=lambda group: is_identifier(group.column)) or groups


def pinned_by(question: Question) -> list[Column]:
    return [
        each.columns[0]
        for each in question.mentions
        if each.operator == "=" and len(each.columns) == len(each.values) == 1
    ]


def whoever(question: Question, columns: Sequence[Column]) -> list[Column]:
    """The columns that "who" may mean: people first, then kinds of people, then names that no list has."""
    labels = [
        each for each in columns if not (is_amount(each) or each.is_date or each in pinned_by(question))
    ]
    people = [each for each in labels if holds_people(each)]
    parties = [each for each in labels if each.type == "text" and _may_hold_parties(each)]
    if english.AT_WORK.search(question.rest):  # which no kind of customer is
        parties = [each for each in parties if not _holds_kinds_of_people(each)]
    parties.sort(key=lambda each: not _holds_kinds_of_people(each))
    return list(dict.fromkeys(people + parties))


def _holds_kinds_of_people(column: Column) -> bool:
    first, *others = name_words(column)
    return bool(others) and _is_a_role(first) and others[-1] in _SORTS


def _may_hold_parties(column: Column) -> bool:
    name = name_words(column)
    is_a_recipient = words(column.name).endswith(" to")
    is_a_party = any(is_like(party, column) for party in english.PARTIES)
    is_unknown = not any(is_listed(word) or word in TRADES for word in name)
    is_unknown = is_unknown or not _NOBODY_IN_PARTICULAR.isdisjoint(name[-1:])
    return is_a_recipient or is_a_party or is_unknown or _holds_kinds_of_people(column)


def is_named(group: Group, phrase: list[str]) -> bool:
    """Whether a phrase such as the "delivery van" of "which delivery van" points to this group."""
    return bool(group.period or _named(phrase, [group]) or named_by(phrase, [group.column]))


def holds_people(column: Column) -> bool:
    """By the last word of its name, so a guest_country holds none."""
    if column.type == "text" and re.search(r"(?<!^paid) by$|^assigned to$", words(column.name)):
        return True
    name = [word for word in name_words(column) if word not in _OF_A_PERSON]
    return bool(name) and (_is_a_role(name[-1]) or name[-1] == "member") and not is_amount(column)


def _is_a_role(word: str) -> bool:
    return word != "number" and bool(
        english.A_ROLE.fullmatch(word) or word in english.STAFF | english.OUTSIDERS
    )


def likely_order(thread: Sequence[Question], columns: Sequence[Column]) -> str | None:
    """The end that a ranking starts from, if the latest question that ranks leaves no doubt."""
    for question in thread:
        ranks = [found.start() for found in english.RANKING.finditer(question.rest)]
        if question.is_english and ranks:
            ends = {_end(question.rest[start:], columns) for start in ranks}
            if len(ends) > 1:
                ends.discard("top")  # "the top 3 cheapest"
            ends = {{"top": "highest", "bottom": "lowest"}.get(end, end) for end in ends}
            return ends.pop() if ends in ({"highest"}, {"lowest"}) else None
    return None


def _end(text: str, columns: Sequence[Column]) -> str:
    """For the word that starts this text: highest, lowest, or else the word."""
    for end, cue in english.ENDS_OF_A_RANKING.items():
        if cue.match(text):
            return end
    word = re.split(r"\W", text)[0]
    if of_the_kind(["mph"], amounts(columns)) or re.match(r"\w+.(sell|grow|mov)", text):
        return word
    return english.ENDS_IN_TIME.get(word, word)


def _is_a_row(phrase: list[str], question: Question, columns: Sequence[Column]) -> bool:
    noun = next((word for word in reversed(phrase) if word != TAKEN), TAKEN)  # "the dearest job Ana did"
    has_an_id = any(is_identifier(column) and is_called(noun, column) for column in columns)
    is_the_table = english.stem(noun) in question.table_stems and not english.PLURAL.fullmatch(noun)
    labels = [column for column in columns if not (is_identifier(column) or column.is_date)]
    is_a_column = any(is_called(noun, column) for column in labels)
    return (has_an_id and noun in ROWS) or (is_the_table and not is_a_column)


def _compared(listed: Mention) -> list[Group]:
    """The groups of "Bonn or Köln", or of "March and April"."""
    period = listed.span.unit if listed.span else None
    return [Group(column, period) for column in listed.columns]


def _is_a_group(phrase: list[str], question: Question) -> bool:
    """The "top 3 shops" are groups, and "the most orders" are what is counted."""
    return not (english.PLURAL.fullmatch(phrase[-1]) and phrase in question.phrases_after(english.COUNTED))


def ranks_groups(question: Question, columns: Sequence[Column]) -> bool:
    return bool(english.RANKING.search(question.rest) and likely_groups(question, columns))


def _named(phrase: list[str], groups: list[Group]) -> list[Group]:
    plain = [group.column for group in groups if not group.period]
    labels = [column for column in plain if not is_amount(column)]
    periods = [group for group in groups if group.period in [word.removesuffix("s") for word in phrase]]
    called = [column for column in labels if any(is_called(word, column) for word in phrase)]
    if len(called) > 1:  # "booking channel" is no booking
        called = [column for column in called if is_called(phrase[-1], column)] or called
    alike = [column for column in labels if any(is_like(word, column) for word in phrase)]
    whole = [column for column in labels if len(phrase) > 1 and name_words(column) == phrase]
    found = whole or named_by(phrase, called) or named_by(phrase[:1], labels) or alike
    return periods or [Group(column) for column in found]
