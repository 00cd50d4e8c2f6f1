"""The first question: does a line look like a row, a little odd, or like a summary?"""

import re
from collections import Counter
from itertools import pairwise

from fivesteps.tables.files.arithmetic import add_up
from fivesteps.tables.files.layout import Layout
from fivesteps.tables.files.lines import Line, Look

SUMMARY_LINES = 10  # as many as a summary may have
_UNMISTAKABLE = re.compile(r"(grand |sub-? ?)?totals?:?", re.IGNORECASE)  # unlike Sum, which is a surname too
_OF_A_GROUP = re.compile(r".+ (sub-?)?total:?|(sub-?)?total for .+", re.IGNORECASE)

Gaps = tuple[int, ...]


def give_looks(lines: list[Line], layout: Layout) -> None:
    unmarked = [line for line in lines if not (line.label or line.keyless or line.bare)]
    rows = [line for line in unmarked if len(line.gaps) <= 1] or lines
    for line in lines:
        line.outside = not rows[0].number <= line.number <= rows[-1].number
        if _is_odd(line):
            line.look = Look.ODD
    last = lines[-1]
    last.is_last_word = last.texts <= 1 and not last.keyed
    common = _common_gaps(lines)
    for line in _labelled_summaries(lines, common) + _unlabelled_summaries(lines, common, layout):
        line.look = Look.SUMMARY


def _common_gaps(lines: list[Line]) -> set[Gaps]:
    """What many rows lack, or a few in the midst of the others, is no sign."""
    unlabelled = [line for line in lines if not line.label]
    counts = Counter(line.gaps for line in unlabelled)
    among_rows = {line.gaps for line in unlabelled if not line.outside}
    of_many = {gaps for gaps, count in counts.items() if count > SUMMARY_LINES}
    of_a_few = {gaps for gaps in among_rows if counts[gaps] > 2}
    return {()} | of_many | of_a_few


def _is_odd(line: Line) -> bool:
    if line.keyed:  # a date or an id of its own outweighs one sign
        return line.plain or bool(line.label and line.empty)
    return bool(line.label or line.gaps)


def _is_thin(line: Line) -> bool:
    return not line.keyed and (len(line.gaps) > 1 or (line.undated and line.texts < 2))


def _labelled_summaries(lines: list[Line], common: set[Gaps]) -> list[Line]:
    """A customer may be called Total, and a rating may be Average, but they have the rest of a row."""
    labelled = [line for line in lines if line.label]
    texts = {cell for line in labelled for cell in line.filled}
    never_names = set(filter(_OF_A_GROUP.fullmatch, texts))
    if len(never_names) == 1:  # one name may end in Total, as a toothpaste's does
        never_names.clear()
    never_names.update(filter(_UNMISTAKABLE.fullmatch, texts))

    found = []
    for line in labelled:
        is_plain = line.plain and (line.outside or line.label == "total")
        has_rare_gaps = line.gaps not in common
        lacks_the_rest = has_rare_gaps or line.texts == 1
        is_named_so = not line.keyed and not never_names.isdisjoint(line.filled)
        if (is_plain and lacks_the_rest) or is_named_so or (has_rare_gaps and _is_thin(line)):
            found.append(line)
    found += [line for above, line in pairwise(lines) if above.plain and line.label == "statistic"]
    if _may_be_stale(lines[-1], lines[:-1]):
        found.append(lines[-1])
    return found


def _may_be_stale(last: Line, others: list[Line]) -> bool:
    """A total that was typed before the last rows were added is still about the size of their sum."""
    if last.label != "total" or (last.keyed and not last.plain):
        return False
    pairs = zip(last.figures, add_up(others), strict=False)
    return bool(last.gaps) or any(abs(figure - total) < abs(total) / 2 for figure, total in pairs)


def _unlabelled_summaries(lines: list[Line], common: set[Gaps], layout: Layout) -> list[Line]:
    unlabelled = [line for line in lines if not line.label]
    empties = Counter(i for line in unlabelled for i in line.empty)

    found = []
    for line in unlabelled:
        if line.gaps in common:
            continue
        if line.outside:
            is_summary = line.bare or _is_thin(line) or len(line.gaps) * 2 > len(layout.usual)
        else:
            is_summary = line.bare and len(line.gaps) > 1
        is_at_an_end = line in (lines[0], lines[-1]) and len(lines) > SUMMARY_LINES and not line.keyed
        alone_lacks = [i for i in line.empty if empties[i] == 1]
        if is_summary or (is_at_an_end and len(alone_lacks) > 1):
            found.append(line)
    return found
