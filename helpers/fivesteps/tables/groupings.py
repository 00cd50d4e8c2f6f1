"""Whether a question wants one figure for each group, and which groups it may mean."""

from collections.abc import Sequence

from fivesteps.tables import english
from fivesteps.tables.aggregation import Group
from fivesteps.tables.columns import Column
from fivesteps.tables.likeness import is_called, is_like
from fivesteps.tables.mentions import Mention
from fivesteps.tables.quantities import amounts, is_identifier, named_by
from fivesteps.tables.queries import PERIODS
from fivesteps.tables.questions import Question
from fivesteps.tables.vocabulary import ROWS, is_one_of
from fivesteps.tables.wording import group_words


def all_groups(columns: Sequence[Column]) -> dict[str, Group]:
    groups = [Group(column) for column in columns if not column.is_date]
    groups += [Group(column, period) for column in columns if column.is_date for period in PERIODS]
    return {group_words(group): group for group in groups}


def likely_groups(question: Question, columns: Sequence[Column]) -> list[Group]:
    """Empty if the question asks for one figure."""
    if not question.is_english:
        return []
    groups = list(all_groups(columns).values())
    phrases = question.phrases_after(english.WHICH) + question.phrases_after(english.EACH)
    phrases += question.phrases_after(english.BY) + question.phrases_after(english.WHAT)
    ids = [column for column in columns if is_identifier(column)]
    for phrase in question.phrases_after(english.PER):  # the average "per booking" is one figure
        is_a_row = is_one_of(phrase[-1], ROWS) and any(is_called(phrase[-1], column) for column in ids)
        if is_a_row and phrase in phrases and english.AVERAGE.search(question.rest):
            phrases.remove(phrase)
    phrases += [[english.PERIODIC[word]] for word in question.words if word in english.PERIODIC]
    named = [group for phrase in phrases for group in _named(phrase, groups)]
    if not named and not english.WHO.search(question.rest):  # "our best-selling product"
        best = [phrase for phrase in question.phrases_after(english.RANKING) if _is_a_group(phrase, question)]
        named = [group for phrase in best for group in _named(phrase, groups)]
    if named:
        return list(dict.fromkeys(named))
    if not english.GROUPING.search(question.rest):
        return []
    lists = [each for each in question.mentions if each.is_a_list]
    if lists and english.COMPARING.search(question.rest) and not english.RANKING.search(question.rest):
        return [group for mention in lists for group in _compared(mention)]
    if english.WHO.search(question.rest):
        groups = [group for group in groups if not group.column.is_date]
    return [group for group in groups if group.column not in amounts(columns)] or groups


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
    labels = [column for column in plain if column not in amounts(plain)]
    periods = [group for group in groups if group.period in [word.removesuffix("s") for word in phrase]]
    called = [column for column in labels if any(is_called(word, column) for word in phrase)]
    if len(called) > 1:  # "booking channel" is no booking
        called = [column for column in called if is_called(phrase[-1], column)] or called
    alike = [column for column in labels if any(is_like(word, column) for word in phrase)]
    found = named_by(phrase, called) or named_by(phrase[:1], labels) or alike
    return periods or [Group(column) for column in found]
