"""What can be computed, and the few of those that a question's wording points to."""

import re
from collections.abc import Sequence
from dataclasses import replace

from fivesteps.tables import english, vocabulary
from fivesteps.tables.columns import Column, words
from fivesteps.tables.groupings import holds_people, likely_groups, ranks_groups
from fivesteps.tables.likeness import is_called, is_like, is_same_word, stems
from fivesteps.tables.mentions import TAKEN
from fivesteps.tables.quantities import (
    adds_up,
    amounts,
    is_identifier,
    kinds,
    may_hold,
    meant_by,
    named_by,
    of_the_kind,
    stuffs_of,
)
from fivesteps.tables.queries import PERIODS, Queries
from fivesteps.tables.questions import Question
from fivesteps.tables.vocabulary import is_one_of, kinds_of
from fivesteps.tables.wording import measure_words

Measure = tuple[str, Column | None]  # a function, and its column or None for rows
ROWS: Measure = ("count", None)


def all_measures(queries: Queries) -> dict[str, Measure]:
    offered = [ROWS]
    for column in queries.columns:
        functions = ["count_distinct"]
        if column.is_number or column.is_date:
            functions = ["max", "min", *functions]
        if column.is_number and not queries.source.through(column):
            functions = ["sum", "average", *functions]
        offered += [(function, column) for function in functions]
    return {measure_words(*measure): measure for measure in offered}


def likely_measures(thread: Sequence[Question], queries: Queries) -> list[str]:
    """`thread` starts with the latest question. What that leaves unsaid comes from those before it."""
    possible = all_measures(queries)
    if not thread or not all(question.is_english for question in thread):
        return list(possible)
    first, *others = thread[0].parts
    guesses = _guess([first, *thread[1:]], queries)
    for part in others:
        guesses += _guess([part, first, *thread[1:]], queries)
    likely = [measure_words(*measure) for measure in guesses]
    return [name for name in dict.fromkeys(likely) if name in possible] or list(possible)


def _guess(thread: Sequence[Question], queries: Queries) -> list[Measure]:
    latest, *earlier = thread
    turn = english.ONLY_A_RANK.fullmatch(latest.rest)
    if turn and earlier and english.RANKING.search(earlier[0].rest):  # "And the shortest?"
        turned = replace(earlier[0], rest=english.RANKING.sub(turn[1], earlier[0].rest))
        return _guess([turned, *earlier[1:]], queries)
    measured = [measured_by(question, queries.columns) for question in thread]
    columns = next(filter(None, measured), amounts(queries.columns))
    for question in thread:
        guess = _pointed_to(question, columns, queries)
        if guess == [ROWS] and question is not latest and measured[0]:  # "And the revenue?"
            break
        if guess:
            return guess
    if _is_about_rows(thread[-1], queries) and not any(measured[:-1]):
        return [ROWS, *_totals(columns)] if measured[-1] or thread[-1].rest[0] == TAKEN else [ROWS]
    if any(measured):
        return _totals(columns)
    return [*_totals(columns), ROWS]


def _is_about_rows(question: Question, queries: Queries) -> bool:
    """With no word that asks for a figure: "permits issued in May", "what share of jobs were late"."""
    subject = re.split(rf"(?:{english.SHARE.pattern}) of (?:all |the |our )*", question.rest)[-1]
    [phrase] = replace(question, rest=subject).phrases_after(re.compile("^")) or [[]]
    noun = "".join(phrase[-1:])
    if kinds_of(noun) or meant_by([noun], amounts(queries.columns)):
        return False
    is_rows = names_rows(noun, queries) or is_one_of(noun, vocabulary.ROWS | vocabulary.ROUGHLY_ROWS)
    is_a_share = bool(english.SHARE.search(question.rest))
    return is_rows or ((noun == TAKEN or is_a_share) and not measured_by(question, queries.columns))


def measured_by(question: Question, columns: Sequence[Column]) -> list[Column]:
    """The amounts that follow a word such as "total". Or else all that any word points to."""
    candidates = amounts(columns)
    for phrase in question.phrases_after(english.QUANTITY) + question.phrases_after(english.BASIS):
        if meant_by(phrase, candidates):
            return meant_by(phrase, candidates)
    stuffs = stuffs_of(candidates)
    nouns = [phrase[-1] for phrase in question.phrases_after(english.HOW_MUCH)]
    if stuffs and (not all(map(kinds_of, nouns)) or "quantity" in question.words):
        return stuffs  # "how much cod" is no sum of money
    said = [word for word in english.PER_UNIT.sub("", question.rest).split() if word != "sales"]
    said = [word.strip(".,;:?!") for word in said]
    others = [
        word for word in said if not (english.PLURAL.fullmatch(word) and is_one_of(word, vocabulary.ROWS))
    ]
    if named_by(others, candidates):  # "deposits from hires" are no hire_charge
        said = others
    alike = of_the_kind(said, candidates)
    if "sales" in question.words:  # which are money, unless the table has none
        alike += [each for each in of_the_kind(["money"], candidates) if adds_up(each)]
    if not vocabulary.SELLING.isdisjoint(question.words) or ("sales" in question.words and not alike):
        alike += filter(adds_up, of_the_kind(["money", "units"], candidates))
    if any("money" in kinds(each) for each in alike):  # in "what did guests pay", guests is who paid
        candidates = [each for each in candidates if "people" not in kinds(each)]
        alike = [each for each in alike if each in candidates]
    if named_by(said, alike):  # the parts_cost of "parts cost", and not every cost
        return named_by(said, alike)
    named = named_by(said, candidates)
    if not named and any("money" in kinds(each) for each in alike):  # money goes by endless names
        unknown = [each for each in candidates if not kinds(each)]
        alike += [each for each in unknown if each.type != "integer" or not any(map(adds_up, alike))]
    if not alike and not named and _is_about_money(question):  # in a column called Net, say
        unnamed = [each for each in candidates if not kinds(each) and each.type != "integer"]
        return of_the_kind(["money"], candidates) or unnamed
    if not alike and not named:  # "how much gas was used" is its usage, and not its cost
        return [each for each in candidates if _is_usage(each) and not vocabulary.USING.isdisjoint(said)]
    return list(dict.fromkeys(alike + named))


def _is_about_money(question: Question) -> bool:
    money = vocabulary.SPENDING | vocabulary.INCOME | {"money"}
    is_owed = any(english.OWING.fullmatch(each.text) for each in question.mentions)
    return is_owed or any(is_one_of(word, money) for word in question.words)


def _is_usage(column: Column) -> bool:
    return bool(stuffs_of([column])) or not vocabulary.USING.isdisjoint(words(column.name).split())


def names_rows(word: str, queries: Queries) -> bool:
    """Whether this is the table's own word for its rows, as trips is for trips.csv or for a trip_date."""
    table = words(queries.table_name).split()
    names = [queries.table_name, english.ANY_ROWS]
    names += [column.name for column in queries.columns if column.is_date]
    own = {stem for name in names for stem in stems(words(name))} - stems("date day month year at on in")
    if english.PLURAL.fullmatch(word) and not vocabulary.is_listed(word):  # ads, for adverts
        own |= {english.stem(word) for name in table if name.startswith(word.removesuffix("s"))}
    return bool(word) and (english.stem(word) in own or any(is_same_word(word, name) for name in table))


def counted_by(nouns: list[str], columns: Sequence[Column]) -> list[Column]:
    """The columns whose different values are these things. A customer_type holds no customers."""
    called = [each for each in columns if any(is_called(noun, each) for noun in nouns)]
    if called:
        return named_by(nouns, called)
    alike = [each for each in columns if any(is_like(noun, each) for noun in nouns)]
    if any(is_one_of(noun, english.OUTSIDERS) for noun in nouns):
        return list(filter(holds_people, alike))
    if any(noun.removesuffix("s") in PERIODS for noun in nouns):
        return [each for each in columns if each.is_date]
    if any(is_one_of(noun, english.STAFF | {"people"}) for noun in nouns):
        return alike or list(filter(holds_people, columns))
    return named_by(nouns, columns) or alike


def wants_a_share(thread: Sequence[Question], queries: Queries) -> bool:
    """Not if the word is a column's, as in "the highest discount percent"."""
    for question in thread:
        text = question.rest
        found = english.SHARE.search(text)
        if found and not english.AVERAGE.search(text) and f"{TAKEN}%" not in text:
            is_of_something = text[found.end() :].startswith(" of ")
            return is_of_something or all(map(adds_up, measured_by(question, queries.columns)))
        if english.ASKING.search(text):
            break
    return False


def averaged_totals(question: Question, queries: Queries) -> list[Measure]:
    """What "the average number of orders per clerk" or "average monthly sales" first adds up, by group."""
    if not (english.AVERAGE.search(question.rest) and likely_groups(question, queries.columns)):
        return []
    counted = question.phrases_after(english.HOW_MANY)
    if counted and _counts(question, counted[0], queries)[0] == ROWS:
        return [ROWS]
    is_a_flow = any(is_one_of(word, vocabulary.INCOME | {"sales"}) for word in question.words)
    if is_a_flow and english.PER_PERIOD.search(question.rest):
        return [("sum", each) for each in measured_by(question, queries.columns) if adds_up(each)]
    return []


def _pointed_to(question: Question, columns: list[Column], queries: Queries) -> list[Measure]:
    text, counted = question.rest, question.phrases_after(english.COUNTED)
    if english.DISTINCT.search(text) and english.COUNTED.search(text):
        nouns = [phrase[-1] for phrase in counted]
        different = question.phrases_after(english.HOW_MANY_DIFFERENT)
        called = counted_by(different[0] if different else nouns, queries.columns)
        if called or not any(names_rows(noun, queries) for noun in nouns):
            return [("count_distinct", each) for each in called or queries.columns]
    if english.RATE.search(text) and not measured_by(question, queries.columns):
        return [ROWS]
    if averaged_totals(question, queries):
        return averaged_totals(question, queries)
    if english.AVERAGE.search(text):
        return [("average", each) for each in columns]
    if english.COMMONEST.search(text):
        return [ROWS]
    is_one_row = bool(english.RANKING.search(text)) and not ranks_groups(question, queries.columns)
    if english.HOW_MANY.search(text) or (counted and not is_one_row):
        return _counts(question, counted[0] if counted else [], queries)
    if english.RANKING.search(text) or english.EXTREME.search(text):
        return _extremes(question, columns, queries)
    if english.TOTAL.search(text):
        nouns = [phrase[-1] for phrase in question.phrases_after(english.QUANTITY)]
        of_rows = any(names_rows(noun, queries) and english.PLURAL.fullmatch(noun) for noun in nouns)
        return [*_totals(columns, english.SUM.search(text) is not None), *([ROWS] if of_rows else [])]
    return []


def _totals(columns: Sequence[Column], insist: bool = False) -> list[Measure]:
    """Ages and unit prices have no total, so unless the question insists, their average stands in."""
    sums: list[Measure] = [("sum", each) for each in columns if adds_up(each)]
    return sums or [("sum" if insist else "average", each) for each in columns]


def _counts(question: Question, phrase: list[str], queries: Queries) -> list[Measure]:
    """How many km is a sum, how many trips a count of rows, and how many drivers either kind of count."""
    noun = phrase[-1] if phrase else ""
    candidates = amounts(queries.columns)
    if english.HOW_MANY.search(question.rest):  # "how many fines" is no sum of money
        candidates = [each for each in candidates if "money" not in kinds(each)]
    else:  # "the most cherries by weight"
        for basis in question.phrases_after(english.BASIS):
            if meant_by(basis, candidates):
                return _totals(meant_by(basis, candidates))
    if is_one_of(noun, vocabulary.ROUGHLY_ROWS):  # patients are not in patient_age
        candidates = [each for each in candidates if kinds(each) <= {"units", "people", *kinds_of(noun)}]
    if noun == "times":  # "how many times were they renewed", with a column of renewals
        repeats = named_by(question.words, [each for each in candidates if not kinds(each)])
        return [*_totals(repeats), ROWS]
    summed = meant_by([noun], candidates) or of_the_kind(phrase, candidates)
    if any(names_rows(word, queries) for word in phrase[-1:]):
        return [*_totals([each for each in summed if stems(words(each.name)) == stems(noun)]), ROWS]
    if summed and (len(phrase) == 1 or not is_one_of(noun, vocabulary.ROWS)):
        return _totals(summed)
    called = [
        each for each in queries.columns if each not in amounts(queries.columns) and is_called(noun, each)
    ]
    if called and TAKEN not in phrase:
        distinct: list[Measure] = [("count_distinct", each) for each in called]
        if all(map(is_identifier, called)) or is_one_of(noun, vocabulary.ROWS):
            return [ROWS, *distinct]
        return [*distinct, ROWS]
    if is_one_of(noun, vocabulary.ROWS) or not noun:
        return [ROWS]
    unknown = [each for each in candidates if not kinds(each)]
    if any(may_hold(kind, candidates) for kind in kinds_of(noun) - {"people", "units", "money"}):
        return _totals(unknown)  # the kWh in a column called usage
    units = _totals(of_the_kind(["units"], candidates))
    if "people" in kinds_of(noun):  # as many as the tickets sold
        return [*units, ROWS]
    stuffs = stuffs_of(candidates)
    verbs = vocabulary.SELLING | vocabulary.MAKING if noun == TAKEN else vocabulary.SELLING
    if units and not verbs.isdisjoint(question.words):  # "how many rolls did we sell"
        return units
    if noun == TAKEN and named_by(question.words, of_the_kind(["units"], candidates)):  # copies_printed
        return [*units, ROWS]
    if units and f"{noun} of {TAKEN}" in question.rest:  # "bags of compost"
        return units
    if english.HOW_MANY.search(question.rest):
        candidates = [each for each in candidates if kinds(each) <= {"units"}]
        if noun == TAKEN:
            return [ROWS, *units]
    elif noun == TAKEN and not (units or stuffs) and not vocabulary.SELLING.isdisjoint(question.words):
        return [ROWS, *_totals(measured_by(question, queries.columns))]  # each row is one that was sold
    elif noun == TAKEN and measured_by(question, queries.columns):  # "used the most gas"
        return [*_totals(measured_by(question, queries.columns)), ROWS]
    elif noun == TAKEN and stuffs and not vocabulary.GETTING.isdisjoint(question.words):
        return [*_totals(stuffs), ROWS]
    elif noun == TAKEN:  # "the most delays"
        candidates = [each for each in candidates if kinds(each).isdisjoint({"money", "time"})]
    return [ROWS, *(("sum", each) for each in candidates if adds_up(each))]


def _extremes(question: Question, columns: list[Column], queries: Queries) -> list[Measure]:
    text = question.rest
    functions = ["min" if english.LOW.search(text) else "max"]
    if english.BOTH_ENDS.search(text):
        functions = ["min", "max"]
    single: list[Measure] = [(function, each) for function in functions for each in columns]
    dates: list[Measure] = [(f, each) for f in functions for each in queries.columns if each.is_date]
    if english.IN_TIME.search(text):
        named = named_by(question.words, [each for each in queries.columns if each.is_date])
        return sorted(dates, key=lambda measure: measure[1] not in named) + single
    if not ranks_groups(question, queries.columns) or english.ONE_ROW.search(text):
        return single
    if english.BUSIEST.search(text):
        return [ROWS, *_totals(columns)]
    if english.TOTAL.search(text) or english.OF_GROUPS.search(text):
        if measured_by(question, queries.columns) or english.DOING_MOST.search(text):
            return _totals(columns)
        return [*_totals(columns), ROWS]
    nouns = [phrase[-1] for phrase in question.phrases_after(english.RANKING)]
    nouns += [phrase[-1] for phrase in question.phrases_after(english.WHICH)]
    for noun in nouns:  # "the longest trip" is one row, and "the highest revenue" a total
        is_one = names_rows(noun, queries) or noun in vocabulary.ROWS or english.OF_ONE_ROW.fullmatch(noun)
        if is_one and not english.PLURAL.fullmatch(noun):
            return single
    is_named = named_by(question.words, columns) or any(meant_by([noun], columns) for noun in nouns)
    if is_named and any(map(adds_up, columns)):
        return _totals(columns)
    return _totals(columns) + single
