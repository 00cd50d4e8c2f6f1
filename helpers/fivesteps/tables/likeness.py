"""When words in a question are like a column's value or name."""

import re
import unicodedata
from collections import Counter
from difflib import SequenceMatcher, get_close_matches
from functools import lru_cache

from fivesteps.tables import english
from fivesteps.tables.columns import Column, words
from fivesteps.tables.queries import spellings
from fivesteps.tables.vocabulary import ABBREVIATIONS, SYNONYMS, THINGS, is_listed, is_one_of

WORD = re.compile(r"[^\W_]+(?:[+#]+(?!\w))?")  # C++ is not C
_NO_NAME = frozenset({"of", "in", "at", "on", "to", "by", "the", "is", "total", "num"})
_LABELS = frozenset({"id", "no", "nr", "ref", "number", "name", "code"})
_SYNONYMS = [[list(map(english.stem, phrase.split())) for phrase in group] for group in SYNONYMS]
_SOUNDS = {"ph": "f", "ck": "k", "c": "k", "y": "i", "z": "s", "w": "v"}


def name_words(column: Column) -> list[str]:
    """Those that say what it holds: price_per_kg holds no kg, and unit_price no units."""
    whole = " ".join(ABBREVIATIONS.get(word, word) for word in words(column.name).split())
    name = re.sub(r" per .*|^unit (?=price|cost)", "", whole).split()
    return [word for word in name if word not in _NO_NAME] or whole.split() or [column.name]


def names_column(text: str, column: Column) -> bool:
    """By any word of its name, written out or not."""
    name = {*name_words(column), *ABBREVIATIONS.keys() & words(column.name).split()} - {"no"}
    return any(is_same_word(word, own) for word in phrase_of(text).split() for own in name)


@lru_cache(maxsize=65536)
def is_same_word(one: str, other: str) -> bool:
    """In another form, cut short, or with a slip: fees and fee, subs and subscription, revnue and revenue."""
    one, other = ABBREVIATIONS.get(one, one), ABBREVIATIONS.get(other, other)
    if english.stem(one) == english.stem(other):
        return not any(len(a) == 3 and f"{a}e" == b for a, b in [(one, other), (other, one)])  # car, care
    if one[:1] != other[:1] or (is_listed(one) and is_listed(other)) or not (one + other).isalpha():
        return False
    short, long = sorted((one.removesuffix("s"), other.removesuffix("s")), key=len)
    if len(short) >= 3 and not is_listed(short):
        has_no_vowels = not re.search("[aeiou]", short[1:])
        if has_no_vowels and re.match(".*".join(short), long):
            return True
        if long.startswith(short) and len(short) <= 4 and len(long) >= len(short) + 3:
            return True
    is_a_swap = sorted(short) == sorted(long)
    return len(long) >= 5 and bool(get_close_matches(short, [long], 1, 0.75 if is_a_swap else 0.88))


def is_called(noun: str, column: Column) -> bool:
    """Whether its values are these things: a booking_id is a booking, and a booking_channel is not."""
    name = [word for word in name_words(column) if word not in _LABELS]
    return bool(name) and is_same_word(noun, name[-1])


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
    if " " not in phrase:
        known = _by_own_word(column.values) | known
    alike = [each for each in known if each[0] == phrase[0] and abs(len(each) - len(phrase)) <= 3]
    if not english.COMMON.isdisjoint(phrase.split()):  # or "Bonnn or" would swallow its "or"
        alike = [each for each in alike if each.count(" ") == phrase.count(" ")]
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


def sounds_like(name: str, column: Column) -> list[str]:
    """Moreen is Maureen, if no other value sounds like it or is two edits away."""
    known = _by_phrase(column.values)
    if len(name) < 4:
        return []
    alike = [
        whole
        for whole in known
        if any(_is_near(name, part) for part in [whole, *whole.split()] if len(part) >= 4)
    ]
    return known[alike[0]] if len(alike) == 1 else []


def _is_near(one: str, other: str) -> bool:
    if _sound(one) == _sound(other):
        return True
    if len(_consonants(one)) >= 3 and _consonants(one) == _consonants(other):
        return True
    return min(len(one), len(other)) >= 6 and abs(len(one) - len(other)) <= 2 and _edits(one, other) <= 2


def _consonants(name: str) -> str:
    """Its first sound, and then each consonant that is heard."""
    sound = _sound(name.replace("bh", "v"))
    return re.sub(r"(.)\1+", r"\1", sound[0] + re.sub("[aeiouh]", "", sound[1:]))


def _edits(one: str, other: str) -> int:
    changes = SequenceMatcher(None, one, other).get_opcodes()
    return sum(max(end - start, to - at) for tag, start, end, at, to in changes if tag != "equal")


def opposite(phrase: str, column: Column) -> list[str]:
    """The values that "unresolved" rules out."""
    plain = re.sub("^un", "", phrase)
    return (other_form(plain, column) or synonym(plain, column)) if plain != phrase else []


def part_of(phrase: str, column: Column) -> list[str]:
    """Irina is Irina Moldovan, if there is no other Irina."""
    owners = [values for whole, values in _by_phrase(column.values).items() if f" {phrase} " in f" {whole} "]
    if len(owners) == 1 and len(phrase) > 2 and not phrase.isdigit():
        return owners[0]
    return []


def all_of(phrase: str, column: Column) -> list[str]:
    """The presses are Press 1 and Press 2."""
    known = _by_stems(column.values)
    if not english.PLURAL.fullmatch(phrase):
        return []
    owners = [whole for whole in known if english.stem(phrase) in whole.split()]
    return [value for whole in owners for value in known[whole]] if len(owners) < len(known) else []


@lru_cache(maxsize=1024)
def _by_own_word(values: tuple[str, ...] | None) -> dict[str, list[str]]:
    """By each long word that only one value has, and that is no everyday one."""
    known = _by_phrase(values)
    counts = Counter(word for whole in known for word in whole.split())
    own = {word for word, count in counts.items() if count == 1 and len(word) > 5 and not is_listed(word)}
    return {word: found for whole, found in known.items() for word in whole.split() if word in own}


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
