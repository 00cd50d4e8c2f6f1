"""Numbers in a question, and the columns that they are about."""

import re

from fivesteps.tables import english
from fivesteps.tables.columns import Column
from fivesteps.tables.likeness import (
    WORD,
    names_column,
)
from fivesteps.tables.mentions.reader import TAKEN, Mention, Reader
from fivesteps.tables.periods import MONTH, YEAR
from fivesteps.tables.quantities import (
    converted,
    is_amount,
    is_identifier,
    is_unit,
    kinds,
    meant_by,
)

_DIGITS = r"-?\d{1,20}(?:,\d{3})*(?:\.\d{1,10})?"
_IN_WORDS = "|".join([*english.NUMBER_WORDS, *english.OTHER_NUMBERS])
_MULTIPLE = rf" ?(?:{'|'.join(english.MULTIPLES)})"
_ONE = r"(?:half )?an?(?= (?:minute|hour|day|night|week|fortnight|kilo|kilometre|tonne)\b)"
_NUMBER = rf"[$€£]?((?:{_DIGITS}|{_IN_WORDS})(?:{_MULTIPLE})?|a{_MULTIPLE}|{_ONE})(?![\w/:]|[.,]\d)"


def find_comparisons(reader: Reader) -> None:
    ranges = rf"(?:between {_NUMBER}(?: \w+)? and |{_NUMBER} ?(?:to|-|–) ?){_NUMBER}"
    forms = [(ranges, "..")]
    forms += [(rf"(?:{cue}) ?{_NUMBER}", sign) for cue, sign in english.BEFORE_A_NUMBER.items()]
    forms += [
        (rf"{_NUMBER}(?=(?: \w+)? (?:or|and) (?:{cue})\b(?! than))", sign)
        for cue, sign in english.AFTER_A_NUMBER.items()
    ]
    for form, operator in forms:
        for found in re.finditer(rf"(?<![\w-]){form}(?!-\d| {MONTH})", reader.rest, re.IGNORECASE):
            figures = [figure for figure in found.groups() if figure]
            like_a_date = re.fullmatch(rf"\D*{YEAR}(\D+{YEAR}|-\d\d)|up to {YEAR}", found[0])
            if not (like_a_date and reader.dates) or reader.beside(found.end(), found.end(), reader.numbers):
                _add_numbers(reader, found, operator, figures)


def find_bare_numbers(reader: Reader) -> None:
    counts = [
        column for column in reader.numbers if not is_identifier(column)
    ]  # "one ticket" is no ticket_no
    for found in re.finditer(rf"(?<![\w.,-]){_NUMBER}", reader.rest):
        before, after = reader.rest[: found.start()].lower(), reader.rest[found.end() :].lower()
        near_a_rank = re.search(r"\b(top|bottom|best|worst|which|the) $", before)
        counts_groups = (near_a_rank and english.RANKING.search(reader.rest)) or english.RANKING.match(
            after, 1
        )
        is_a_count = reader.beside(*found.span(), counts) and not after.startswith(" of ")
        unit = "".join(_word_after(reader, found.end()))
        if is_unit(unit) and found[1].lower() in english.NUMBER_WORDS[2:]:  # two hours, in minutes
            is_a_count = [column for column in counts if converted("1", unit, column)] or is_a_count
        is_a_word = not re.search(r"\d", found[1]) and not is_a_count
        if not (counts_groups or is_a_word or found[1] in reader.column_stems):
            _add_numbers(reader, found, "=", [found[1]])


def _add_numbers(reader: Reader, found: re.Match[str], operator: str, figures: list[str]) -> None:
    columns = list(reader.numbers)
    if operator == "=":  # which may be a code
        columns += [column for column in reader.columns if column.type == "text" and column.values is None]
    listed = reader.listed_with(*found.span()) if operator == "=" else ()  # the 5 of "wards 2 and 5"
    columns = [column for column in listed if column.is_number] or _measured(reader, found, columns)
    plain = [english.in_digits(figure) for figure in figures]
    unit = "".join(_word_after(reader, found.end()))
    if is_unit(unit) and not any(names_column(unit, column) for column in columns):
        columns = [
            column for column in [*columns, *reader.numbers] if converted("1", unit, column)
        ] or columns
        in_its_unit = [converted(figure, unit, column) for column in columns[:1] for figure in plain]
        plain = [figure for figure in in_its_unit if figure]  # if none, the model must write the filter
        columns = columns[:1] if plain else columns
    reader.add(Mention(found.start(), found.end(), tuple(columns), operator, tuple(plain)))


def _word_after(reader: Reader, end: int) -> list[str]:
    """The seats of "10 seats" or of "10 or more seats", if there is one."""
    return WORD.findall(re.sub(r"^ or (more|fewer|less)\b", "", reader.rest[end:].lower()))[:1]


def _measured(reader: Reader, found: re.Match[str], columns: list[Column]) -> list[Column]:
    """The columns that a number may be about, by the nearest words that say anything."""
    if re.search("[$€£]", found[0]):
        columns = [column for column in columns if "money" in kinds(column)] or columns
    beside = reader.beside(found.start(), found.end(), columns)
    if beside and not is_amount(beside[0]):  # ward 3, whatever follows
        return beside
    after = _word_after(reader, found.end())
    before = WORD.findall(reader.rest[: found.start()].lower().rpartition(TAKEN)[2])[-3:]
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
