"""How mentions bear on each other: lists, and what is to be left out."""

import re
from dataclasses import replace

from fivesteps.tables import english
from fivesteps.tables.columns import Column
from fivesteps.tables.mentions.reader import TAKEN, Mention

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
