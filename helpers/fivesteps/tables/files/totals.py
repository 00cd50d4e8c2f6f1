"""The second question: does a line add up other lines? Arithmetic holds in every language."""

from collections import defaultdict
from math import log10

from fivesteps.tables.files.arithmetic import LIKELY, NO_MATCH, SURE, Matcher, Totals, add_up
from fivesteps.tables.files.groups import find_groups, find_run
from fivesteps.tables.files.lines import Line, Look


def find_totals(lines: list[Line]) -> Totals:
    """The lines that add up. One that does not, though most lines like it do, has `NO_MATCH`."""
    matcher = Matcher(lines)
    marked = [line for line in lines if line.has_figures and (line.label or line.gaps)]
    totals = _marked_totals(lines, marked, {}, matcher)
    rows = possible_rows(lines)
    named = [line for line in marked if line.label or line.bare]
    with_groups = _try_hidden(lines, find_groups(rows, matcher), named, totals, matcher)
    if with_groups:
        return with_groups
    rows = [line for line in rows if line not in totals]
    return _try_hidden(lines, find_run(rows) | _lone_totals(rows, matcher), marked, totals, matcher) or totals


def _try_hidden(
    lines: list[Line], hidden: Totals, marked: list[Line], before: Totals, matcher: Matcher
) -> Totals:
    """All the totals, if these that look like rows are some. A Total adds up either with them or without."""
    if not hidden:
        return {}
    totals = _marked_totals(lines, marked, hidden, matcher)
    gained = _stated(totals) - _stated(before)
    return totals if gained > 0 or (gained == 0 and max(hidden.values()) >= LIKELY) else {}


def possible_rows(lines: list[Line]) -> list[Line]:
    return [line for line in lines if line.has_figures and not (line.label and line.look is Look.SUMMARY)]


def _stated(totals: Totals) -> int:
    found = [line for line in totals if totals[line] != NO_MATCH]
    return sum(line.label == "total" and (line.look is Look.SUMMARY or totals[line] > SURE) for line in found)


def _marked_totals(lines: list[Line], marked: list[Line], known: Totals, matcher: Matcher) -> Totals:
    """Lines that look alike are tried together, since subtotals come in families and coincidences don't."""
    families = defaultdict(list)
    for line in sorted(marked, key=lambda line: line.look is not Look.SUMMARY):
        families[line.label, line.plain, line.look, len(line.gaps), line.bare].append(line)
    totals = dict(known)
    tried_with: dict[Line, int] = {}  # how many totals were known, by each family's first line
    for family in list(families.values()) * 3:  # subtotals, their totals, and the grand total
        open_lines = [line for line in family if totals.get(line, NO_MATCH) == NO_MATCH]
        if open_lines and tried_with.get(family[0]) != len(totals):
            tried_with[family[0]] = len(totals)
            totals |= _try_family(lines, open_lines, totals, matcher)
    return totals


def _try_family(lines: list[Line], family: list[Line], totals: Totals, matcher: Matcher) -> Totals:
    ways = [_walk(order, set(family), totals, matcher) for order in (lines, lines[::-1])]
    found = max(ways, key=lambda found: (sum(found.values()), len(found)))
    if len(found) * 2 <= len(family):  # most don't add up, and each gave luck another try
        needed = SURE + int(log10(len(family)))
        return {line: n for line, n in found.items() if n >= needed or (n and line.look is Look.SUMMARY)}
    strength = sum(found.values())
    if family[0].label in ("total", "count") and len(found) > 1:
        strength += len(found)
    if strength < max(LIKELY, len(found)):
        # A lone Total in the midst of the rows, and lacking nothing, may be a shop of that name.
        is_plain_case = len(found) > 1 or any(line.gaps or line.outside for line in found)
        return {line: strength for line in found if line.look is Look.SUMMARY and is_plain_case}
    return dict.fromkeys(family, NO_MATCH) | dict.fromkeys(found, strength)


def _walk(lines: list[Line], tried: set[Line], totals: Totals, matcher: Matcher) -> Totals:
    """Keep a running sum, and see which of the tried lines state what was added since a block began."""
    found: Totals = {}
    sums, count = [0.0] * len(lines[0].figures), 0
    starts = [(sums, count)]  # the running sum and the count of rows where each block begins
    guesses: list[tuple[list[float], int]] = []  # and where one may
    for line in lines:
        if line in tried:
            for before, earlier in starts[:2] + starts[-12:] + guesses[:1] + guesses[-1:]:
                block = [now - then for now, then in zip(sums, before, strict=True)]
                strength = matcher.strength(line, block, count - earlier)
                if strength > found.get(line, NO_MATCH):
                    found[line] = strength
        is_row = line.has_figures and line not in totals and line not in found
        if is_row:
            sums = [total + figure for total, figure in zip(sums, line.figures, strict=True)]
            count += line.rows
        is_heading = not (line.has_figures or line.keyed)
        if line in tried or (count == 1 and line.look is Look.ODD):  # it is a total, or may yet prove one
            guesses.append((sums, count))
        is_break = is_heading or (line.has_figures and not is_row) or line.look is Look.SUMMARY
        if is_break and count > starts[-1][1]:
            starts.append((sums, count))
    return found


def _lone_totals(rows: list[Line], matcher: Matcher) -> Totals:
    """Lines that look like any row, but add up all the others, as World does, or all that come before."""
    everything, length = add_up(rows), sum(line.rows for line in rows)
    above, count = [0.0] * len(everything), 0
    found = {}
    for line in rows:
        others = [total - figure for total, figure in zip(everything, line.figures, strict=True)]
        strength = max(matcher.strength(line, others, length - 1), matcher.strength(line, above, count))
        if line.cells and strength >= (LIKELY if line in (rows[0], rows[-1]) and not line.keyed else SURE):
            found[line] = strength
            above, count = [0.0] * len(everything), 0
        else:
            above = [total + figure for total, figure in zip(above, line.figures, strict=True)]
            count += line.rows
    return found
