"""Values that a question names, exactly or nearly, and names that are no known value."""

import re

from fivesteps.tables import english, vocabulary
from fivesteps.tables.columns import Column, words
from fivesteps.tables.likeness import (
    WORD,
    all_of,
    initials,
    misspelt,
    opposite,
    other_form,
    part_of,
    same,
    sounds_like,
    stems,
    synonym,
)
from fivesteps.tables.mentions.reader import Mention, Reader, is_english_word
from fivesteps.tables.quantities import (
    is_identifier,
)

_WERE = r" (?:ran|went|came|arrived|were|was) "


def find_values(reader: Reader, digits: bool) -> None:
    for start, end, phrase in reader.phrases():
        if phrase.isdigit() != digits:
            continue
        owners = {}
        for column in reader.columns:
            values = same(phrase, column)
            if len(phrase) <= 2 or english.COMMON.issuperset(phrase.split()):
                values = [value for value in values if _is_meant(reader, value, start, end, column)]
            if values:
                owners[column] = values
        _add_values(reader, start, end, owners)


def find_near_values(reader: Reader) -> None:
    """Other forms of a value, slips of a letter, and one word of a longer value."""
    for like in (other_form, synonym, misspelt, part_of, all_of):
        for start, end, phrase in reader.phrases():
            owners = {column: like(phrase, column) for column in reader.columns if column.values}
            owners = {column: found for column, found in owners.items() if found}
            if owners and not _is_only_a_word(reader, start, end, phrase, like):
                _add_values(reader, start, end, owners)


def find_opposites(reader: Reader) -> None:
    """So "unresolved" asks for every status but Resolved."""
    for found in re.finditer(r"\bun\w{4,}", reader.rest, re.IGNORECASE):
        owners = [column for column in reader.columns if opposite(found[0].lower(), column)]
        if len(owners) == 1 and not is_english_word(found[0].lower()):
            reader.add(
                Mention(*found.span(), (owners[0],), "!=", tuple(opposite(found[0].lower(), owners[0])))
            )


def find_misheard_names(reader: Reader) -> None:
    """A capitalised or possessive word that is spelt as a value sounds."""
    for found in re.finditer(r"\b(?:[A-Z][a-z]+\b|[a-z]+(?=['’]s\b))", reader.rest):
        name = found[0].lower()
        owners = [column for column in reader.columns if sounds_like(name, column)]
        if len(owners) == 1 and not (is_english_word(name) or reader.is_everyday(name)):
            values = tuple(sounds_like(name, owners[0]))
            reader.add(Mention(*found.span(), (owners[0],), "=", values, is_a_guess=True))


def find_listed_values(reader: Reader) -> None:
    """In "high or urgent", high is a value because urgent is."""
    for start, end, phrase in reader.phrases():
        for column in reader.listed_with(start, end)[:1]:
            if same(phrase, column):
                _add_values(reader, start, end, {column: same(phrase, column)})
    for found in re.finditer(r"\b[A-Z]{2,4}\b", reader.rest):
        owners = {column: initials(found[0].lower(), column) for column in reader.columns}
        _add_values(reader, *found.span(), {column: values for column, values in owners.items() if values})


def find_names(reader: Reader) -> None:
    """Capitals and codes that are no known value, which a column with many values may still hold."""
    texts = [column for column in reader.columns if column.type == "text"]
    texts.sort(key=lambda column: column.values is not None)
    has_capitals = sum(word[0].isupper() for word in reader.question.split())
    in_title_case = has_capitals > max(4, len(reader.question.split()) * 0.7)
    name = r"[A-Za-z]+-?\d[\w-]*|[A-Z][a-z]{2,}(?:[ -][A-Z][a-z]+)*"
    for found in re.finditer(rf"(?<![\w-])(?:{name})\b", reader.rest):
        is_code = bool(re.search(r"\d", found[0]))
        kept = [word for word in WORD.finditer(found[0]) if is_code or not reader.is_everyday(word[0])]
        if kept and not in_title_case:
            start, end = found.start() + kept[0].start(), found.start() + kept[-1].end()
            if is_code or not reader.starts_sentence(start):
                likely = [column for column in texts if is_code or not is_identifier(column)] or texts
                columns = reader.listed_with(start, end) or reader.beside(start, end, texts) or likely
                reader.add(Mention(start, end, tuple(columns), "=", (reader.question[start:end],)))


def _add_values(reader: Reader, start: int, end: int, owners: dict[Column, list[str]]) -> None:
    beside = reader.beside(start, end, list(owners))
    if len(owners) > 1 and not beside:  # Hamburg is an origin after "from", and a destination after "to"
        cue = "".join(reader.rest[:start].lower().split()[-1:])
        ends = english.ENDS.get(cue, frozenset())
        beside = [column for column in owners if not ends.isdisjoint(words(column.name).split())][:1]
    for column in beside:
        owners = {column: owners[column]}
    if owners:
        reader.add(Mention(start, end, tuple(owners), "=", tuple(next(iter(owners.values())))))


def _is_meant(reader: Reader, value: str, start: int, end: int, column: Column) -> bool:
    """For a value that is also an everyday word: "IT" is not "it", and "Other" is not "other than"."""
    written = reader.question[start:end]
    if written == value and not value.islower() and not reader.starts_sentence(start):
        return True
    quoted = bool(re.search(r"""(^| )['"“‘]$""", reader.question[:start]))
    return quoted or (written != "a" and bool(reader.beside(start, end, [column])))


def _is_only_a_word(reader: Reader, start: int, end: int, phrase: str, like: object) -> bool:
    """Whether a phrase that is like a value more likely has its everyday meaning."""
    said, before = phrase.split(), reader.rest[:start].lower()
    if stems(phrase) <= reader.column_stems | reader.table_stems:
        return True
    if english.COMMON.issuperset(said):
        return True
    for cue in english.EXCLUDING.finditer(reader.rest):  # the apart of "apart from" is no Apartment
        if start in range(*cue.span()) and end <= cue.end() and not cue[0].lower().endswith(" but"):
            return True
    if like is synonym:
        return False
    if like is other_form:  # "how many deliveries were late" counts rows, and not the value Delivery
        is_counted = before.endswith("how many ") and re.match(_WERE, reader.rest[end:])
        return bool(is_counted) and vocabulary.is_one_of(phrase, vocabulary.ROWS)
    if english.VAGUE_TIMES.fullmatch(phrase):
        return True
    is_lower = reader.rest[start].islower()
    if like is misspelt:  # "bookings came" is no slip for Booking.com
        return all(map(is_english_word, said)) and (is_lower or reader.starts_sentence(start))
    if like is all_of:
        return vocabulary.is_listed(phrase)
    if is_lower and re.search(r"\b(which|each|per) $", before):  # "which book" is no E-book
        return True
    is_somebody = re.search(r"\b(did|does|has) $", before) or re.match("['’]s", reader.rest[end:])
    is_a_measure = is_lower and vocabulary.kinds_of(phrase) and not is_somebody  # bill, or Bill Young
    return bool(is_a_measure) or not english.COMMON.isdisjoint([said[0], said[-1]])
