"""Signs that a call answers some other question than the one that was asked. Each is a sentence."""

from collections.abc import Iterable

from fivesteps.tables import english, vocabulary
from fivesteps.tables.aggregation import Aggregation
from fivesteps.tables.conditions import Condition
from fivesteps.tables.filters import Filter
from fivesteps.tables.groupings import holds_people, is_named
from fivesteps.tables.money import may_be_other_way
from fivesteps.tables.quantities import adds_up
from fivesteps.tables.queries import Queries
from fivesteps.tables.questions import Question
from fivesteps.tables.vocabulary import is_a_thing, is_one_of


def ignored(waived: list[Condition], where: list[Filter], asked: Aggregation) -> list[str]:
    """What the question names, and the call neither filters nor groups by."""
    names, unchecked = [], []
    for condition in waived:
        mention = condition.mention
        covered = {each.column for each in where}
        if mention.operator == "=" and condition.choices:
            covered |= {group.column for group in asked.groups}
        if condition.required and covered.isdisjoint(mention.columns):
            names.append(mention.text)
        elif condition.required and not condition.choices:
            unchecked.append(mention.text)
    found = []
    if names:
        found.append(f"The question names {_listed(names)}, which this figure ignores.")
    if unchecked:
        found.append(f"Check that the conditions say what {_listed(unchecked)} means.")
    return found


def unknown(words: list[str]) -> list[str]:
    if not words:
        return []
    return [f"No column or value is called {_listed(words[:5], 'or')}."]


def passed_over(words: list[str]) -> list[str]:
    if not words:
        return []
    return [f"Nothing in this figure stands for {_listed(words[:5], 'or')}."]


def other_measure(question: Question, asked: Aggregation, queries: Queries) -> list[str]:
    """A sum where a median was wanted, say, or costs where income was."""
    if not question.is_english:
        return []
    text, measured = question.rest, asked.column
    mean = english.MEAN.search(text)
    if mean and asked.function != "average" and not (measured and english.MEAN.search(measured.name)):
        return [f"The question names {mean[0]!r}, which this figure ignores."]
    if asked.groups and asked.function in ("min", "max") and english.OF_TOTALS.search(text):
        return ["This compares single rows, and not totals."]
    wants_a_total = english.TOTAL.search(text) or any(is_one_of(w, vocabulary.INCOME) for w in question.words)
    if asked.function == "average" and wants_a_total and not english.AVERAGE.search(text):
        return ["This is an average, and the question seems to want a total."]
    if measured and asked.function == "sum" and not adds_up(measured):
        return [f"A sum of {measured.name} may mean nothing."]
    if measured and not asked.counts and may_be_other_way(question, measured, queries):
        return [f"{measured.name} may be money that goes the other way."]
    return []


def other_group(question: Question, asked: Aggregation) -> list[str]:
    """Drivers where the question asks which truck, or places where it asks who."""
    if not question.is_english or len(asked.groups) != 1:
        return []
    [group] = asked.groups
    if any(group.column in each.columns for each in question.mentions):
        return []
    if english.ASKING_WHO.search(question.rest):
        if holds_people(group.column):
            return []
        return [f"The question asks who, and this is by {group.column.name}."]
    phrases = question.phrases_after(english.WHICH) + question.phrases_after(english.COMMONEST)
    if any(is_named(group, phrase) for phrase in phrases):
        return []
    nouns = [phrase[-1] for phrase in phrases]
    return unknown([noun for noun in nouns if is_a_thing(noun) or english.A_ROLE.fullmatch(noun)])


def guessed(conditions: Iterable[Condition]) -> list[str]:
    """A name that only sounds like a value may be somebody else's."""
    guesses = [each.mention for each in conditions if each.mention.is_a_guess]
    return [f"{each.text!r} is read as {_listed(each.values, 'or')}." for each in guesses]


def other_end(wanted: str | None, asked: Aggregation) -> list[str]:
    """The model has overruled the end of the ranking that code read in the question."""
    if wanted and asked.order and asked.order != wanted:
        return [f"The question seems to want the {wanted}, but this starts from the {asked.order}."]
    return []


def _listed(words: Iterable[str], link: str = "and") -> str:
    return f" {link} ".join(map(repr, words))
