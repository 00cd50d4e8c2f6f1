"""When words in a question are like a column's value or name."""

import re
import unicodedata
from difflib import get_close_matches
from functools import lru_cache

from fivesteps.tables import english
from fivesteps.tables.columns import Column, words
from fivesteps.tables.queries import spellings

WORD = re.compile(r"[^\W_]+(?:[+#]+(?!\w))?")  # C++ is not C


def names_column(text: str, column: Column) -> bool:
    """By any word of its name, or by the start of one: "mins" names Minutes."""
    name = stems(words(column.name)) - {"of", "in", "at", "on", "per", "the"}
    if not name.isdisjoint(stems(text)):
        return True
    short = stems(text) - english.COMMON
    return any(word.startswith(start) for word in name for start in short if len(start) > 2)


def same(phrase: str, column: Column) -> list[str]:
    return _by_phrase(column.values).get(phrase, [])


def other_form(phrase: str, column: Column) -> list[str]:
    return _by_stems(column.values).get(" ".join(map(english.stem, phrase.split())), [])


def misspelt(phrase: str, column: Column) -> list[str]:
    if len(phrase) < 4 or re.search(r"\d", phrase):  # Route 12 is no slip for Route 13
        return []
    known = _by_phrase(column.values)
    alike = [each for each in known if each[0] == phrase[0] and abs(len(each) - len(phrase)) <= 2]
    for form in (phrase, phrase.removesuffix("s")):
        swapped = [each for each in alike if sorted(each) == sorted(form)]
        close = get_close_matches(form, swapped, 1, 0.7) or get_close_matches(form, alike, 1, 0.8)
        if close:
            return known[close[0]]
    return []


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
