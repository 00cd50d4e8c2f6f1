"""How mentions bear on each other: lists, and what is to be left out."""

import re
from dataclasses import replace

from fivesteps.tables import english
from fivesteps.tables.columns import Column
from fivesteps.tables.mentions.reader import TAKEN, Mention, Reader

_OPPOSITES = {">": "<=", ">=": "<", "<": ">=", "<=": ">", "!=": "="}


def merge_by_column(mentions: list[Mention]) -> list[Mention]:
    """In another language, a column's values make one mention. Whether it excludes them is not known."""
    merged: dict[tuple[Column, ...], Mention] = {}
    for mention in mentions:
        earlier = merged.get(mention.columns)
        if earlier:
            values = tuple(dict.fromkeys(earlier.values + mention.values))
            mention = replace(earlier, values=values, text=f"{earlier.text}, {mention.text}")
        merged[mention.columns] = replace(mention, may_exclude=True)
    return list(merged.values())


def without_the_indifferent(mentions: list[Mention], reader: Reader) -> list[Mention]:
    """Drop what may hold or not, as in "paid or not" or "including refunds", and the words that say so."""
    kept: list[Mention] = []
    included_to = None
    for mention in mentions:
        start, end = mention.start, mention.end
        if both := _both_ways(mention, mentions, reader.question):
            start, end = both.span()
        elif before := english.EVEN_IF.search(reader.rest[:start]):
            start, included_to = before.start(), end
        elif included_to and reader.rest[included_to:start] in (", ", " and ", " or "):
            start, included_to = included_to, end
        elif after := english.OR_NOT.match(reader.rest, end):
            end = after.end()
        else:
            kept.append(mention)
            continue
        reader.rest = reader.rest[:start] + " " * (end - start) + reader.rest[end:]
    return kept


def _both_ways(mention: Mention, mentions: list[Mention], question: str) -> re.Match[str] | None:
    """The "paid and unpaid" that it is part of, unless those are two values among others."""
    for found in english.BOTH_WAYS.finditer(question):
        within = [each for each in mentions if found.start() <= each.start < found.end()]
        if mention in within and all(each.values == mention.values for each in within):
            return found
    return None


def join(mentions: list[Mention], rest: str) -> list[Mention]:
    """Mark what is to be left out, and make one mention of "cats, dogs or ponies"."""
    joined: list[Mention] = []
    for mention in mentions:
        last = joined[-1] if joined else None
        link = rest[last.end if last else 0 : mention.start]
        listed = last and re.fullmatch(
            r"(['’]s)?( \w+)?,? ?(and|or|nor|,|&|/)( (the|in|at|for|from))? ?", link
        )
        follows_one_left_out = last and listed and last.operator == "!=" and last.columns == mention.columns
        is_taken_out = english.LEAVING.search(link) and re.match(r"( \w+)? out\b", rest[mention.end :])
        left_out_after = english.EXCLUDED.match(rest, mention.end) or is_taken_out
        if mention.operator == "=" and (_excludes(link) or follows_one_left_out or left_out_after):
            mention = replace(mention, operator="!=")
        elif mention.operator in _OPPOSITES and _excludes(link):
            mention = replace(mention, operator=_OPPOSITES[mention.operator])
        for place, earlier in enumerate(joined):
            alike = (earlier.columns, earlier.operator) == (mention.columns, mention.operator)
            together = len(mention.columns) == 1 or (listed and earlier is last)
            if alike and together and earlier.values and mention.values and mention.operator in ("=", "!="):
                values = tuple(dict.fromkeys(earlier.values + mention.values))
                text = f"{earlier.text} and {mention.text}"
                joined.append(replace(joined.pop(place), end=mention.end, values=values, text=text))
                break
        else:
            joined.append(mention)
    return joined


def _excludes(before: str) -> bool:
    """Whether these words, which lead up to a value, say to leave it out."""
    *earlier, after = english.EXCLUDING.split(before + TAKEN)
    return bool(earlier) and len(after.split()) <= 5 and not re.search(r"[,;.?]|\b(how|what|which)\b", after)
