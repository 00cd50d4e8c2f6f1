"""When words in a question are like a column's value or name."""

import re
import unicodedata
from difflib import get_close_matches
from functools import lru_cache

from fivesteps.tables import english
from fivesteps.tables.columns import Column, words
from fivesteps.tables.queries import spellings
from fivesteps.tables.vocabulary import SYNONYMS, THINGS, is_one_of

WORD = re.compile(r"[^\W_]+(?:[+#]+(?!\w))?")  # C++ is not C
_NO_NAME = frozenset({"of", "in", "at", "on", "to", "by", "the", "is", "total", "num"})
_SYNONYMS = [[list(map(english.stem, phrase.split())) for phrase in group] for group in SYNONYMS]
_SOUNDS = {"ph": "f", "ck": "k", "c": "k", "y": "i", "z": "s", "w": "v"}


def name_words(column: Column) -> list[str]:
    """Those that say what it holds: price_per_kg holds no kg, and unit_price no units."""
    whole = words(column.name)
    name = re.sub(r" per .*|^unit (?=price|cost)", "", whole).split()
    return [word for word in name if word not in _NO_NAME] or whole.split()


def names_column(text: str, column: Column) -> bool:
    """By any word of its name, or for numbers by the start of one: "mins" names Minutes."""
    name = stems(" ".join(name_words(column)))
    if not name.isdisjoint(stems(text)):
        return True
    if not column.is_number:
        return False
    short = [word.removesuffix("s") for word in phrase_of(text).split() if word not in english.COMMON]
    return any(word.startswith(start) for word in name for start in short if len(start) > 2)


def is_called(noun: str, column: Column) -> bool:
    """Whether its values are these things: a booking_id is a booking, and a booking_channel is not."""
    name = [
        word for word in name_words(column) if word not in ("id", "no", "nr", "ref", "number", "name", "code")
    ]
    return bool(name) and stems(noun) == stems(name[-1])


def is_like(noun: str, column: Column) -> bool:
    """By another word for the same thing, as store is for Branch."""
    groups = [group for group in THINGS if is_one_of(re.sub("(?<=ch)es$|ies$", _singular, noun), group)]
    return column.type == "text" and any(not group.isdisjoint(name_words(column)) for group in groups)


def _singular(ending: re.Match[str]) -> str:
    return "y" if ending[0] == "ies" else ""


def same(phrase: str, column: Column) -> list[str]:
    """Wherever the spaces fall: "cheese cake" is Cheesecake."""
    known = _by_phrase(column.values)
    if phrase in known or re.search(r"\d", phrase):
        return known.get(phrase, [])
    return known.get(phrase.replace(" ", ""), [])


def other_form(phrase: str, column: Column) -> list[str]:
    return _by_stems(column.values).get(" ".join(map(english.stem, phrase.split())), [])


def synonym(phrase: str, column: Column) -> list[str]:
    said = list(map(english.stem, phrase.split()))
    for group in _SYNONYMS:
        if said in group:
            known = _by_stems(column.values)
            return [value for other in group for value in known.get(" ".join(other), [])]
    return []


def initials(letters: str, column: Column) -> list[str]:
    """UK is the United Kingdom, if it is nothing else."""
    known = _by_phrase(column.values)
    owners = [whole for whole in known if "".join(word[0] for word in whole.split()) == letters]
    return known[owners[0]] if len(owners) == 1 else []


def misspelt(phrase: str, column: Column) -> list[str]:
    if len(phrase) < 4 or re.search(r"\d", phrase):  # Route 12 is no slip for Route 13
        return []
    known = _by_phrase(column.values)
    alike = [each for each in known if each[0] == phrase[0] and abs(len(each) - len(phrase)) <= 3]
    for each in alike:
        is_its_adjective = (
            re.sub("(ian|ern|ish|ese)$", "", phrase) in (each, each[:-1]) and phrase != each[:-1]
        )
        if _sound(each) == _sound(phrase) or is_its_adjective:
            return known[each]
    for form in (phrase, phrase.removesuffix("s")):
        swapped = [each for each in alike if sorted(each) == sorted(form)]
        close = get_close_matches(form, swapped, 1, 0.7) or get_close_matches(form, alike, 1, 0.8)
        if close:
            return known[close[0]]
    return []


def _sound(phrase: str) -> str:
    """The same for Sophia and Sofia."""
    return re.sub("|".join(_SOUNDS), lambda letters: _SOUNDS[letters[0]], phrase)


def part_of(phrase: str, column: Column) -> list[str]:
    """Irina is Irina Moldovan, if there is no other Irina."""
    owners = [values for whole, values in _by_phrase(column.values).items() if f" {phrase} " in f" {whole} "]
    if len(owners) == 1 and len(phrase) > 2 and not phrase.isdigit():
        return owners[0]
    return []


@lru_cache(maxsize=1024)
def _by_phrase(values: tuple[str, ...] | None) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for value in spellings(values).values():
        if phrase_of(value):
            found.setdefault(phrase_of(value), []).append(value)
    return found


@lru_cache(maxsize=1024)
def _by_stems(values: tuple[str, ...] | None) -> dict[str, list[str]]:
    return {
        " ".join(map(english.stem, phrase.split())): found for phrase, found in _by_phrase(values).items()
    }


def stems(text: str) -> set[str]:
    return set(map(english.stem, phrase_of(text).split()))


def phrase_of(text: str) -> str:
    return " ".join(WORD.findall(unaccented(text))).casefold()


def unaccented(text: str) -> str:
    """Letter for letter, so that places in it are places in the text."""
    return "".join(unicodedata.normalize("NFD", letter)[0] for letter in text)
