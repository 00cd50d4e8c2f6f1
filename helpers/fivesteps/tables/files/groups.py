"""Find totals that look like any row, as a pivot table's do, from how the table falls into groups."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, groupby, product
from math import gcd, log10
from statistics import median

from fivesteps.tables.files.arithmetic import LIKELY, SURE, Matcher, Totals, add_up
from fivesteps.tables.files.lines import Line, Look

_DEPTHS = (1, 2, 3, 4)  # levels of totals
_ROUNDING = (0, 1, -1, 2, -2, 3, -3)  # cents


class _Order:
    """One column of figures, in an order in which each group would start with its total."""

    def __init__(self, lines: list[Line], column: int) -> None:
        self.lines, self.column = lines, column
        self.cents = [round(line.figures[column] * 100) for line in lines]
        self.running = list(accumulate(self.cents))
        self.place_of = {total: place for place, total in enumerate(self.running)}

    def end(self, head: int, depth: int, off_by: int = 0) -> int:
        """Where the group that `head` adds up ends, or 0. Each level of totals in it repeats the sum."""
        last = self.place_of.get(self.running[head] + self.cents[head] * depth + off_by, head)
        return last + 1 if last > head else 0

    def rounded_end(self, head: int, depth: int) -> int:
        """The same, where a total of over 100.00 may be a few cents off."""
        for off_by in _ROUNDING if abs(self.cents[head]) > 10_000 else (0,):
            end = self.end(head, depth, off_by)
            if end:
                return end
        return 0


def find_groups(lines: list[Line], matcher: Matcher) -> Totals:
    """The totals of a table that splits wholly into groups."""
    best = max((_split(order, depth, matcher) for order, depth in _tries(lines)), key=_rank, default={})
    if len(best) < 2:
        return {}
    strength = sum(best.values())
    if strength * 2 < min(len(best), 40):  # mostly rows that repeat their neighbours
        strength = 0
    else:
        strength += len(best) // 2
    if any(line.look is Look.ROW for line in best):  # they go or stay together
        strength = min(strength, SURE - 1)
    return dict.fromkeys(best, strength)


def find_run(lines: list[Line]) -> Totals:
    """The totals of a table that has groups only in part, because it was cut off or edited."""
    runs = [_run(order, depth) for order, depth in _tries(lines)]
    longest: list[Line] = max(runs, key=len, default=[])
    return dict.fromkeys(longest, LIKELY)


def _tries(lines: list[Line]) -> Iterator[tuple[_Order, int]]:
    width = len(lines[0].figures) if lines else 0
    for column in range(width)[-8:]:  # a wide pivot has its totals last
        filled = [line for line in lines if abs(line.figures[column]) >= 0.01]
        if len({line.figures[column] for line in filled}) > 1:
            yield from product(_both_ways(filled, column), _DEPTHS)


def _both_ways(lines: list[Line], column: int) -> list[_Order]:
    return [_Order(lines, column), _Order(lines[::-1], column)]


def _split(order: _Order, depth: int, matcher: Matcher) -> Totals:
    """The total of each group and of each group within it, or none unless every line finds a group."""
    totals: Totals = {}
    place = 0
    while place < len(order.lines):
        end = order.rounded_end(place, depth)
        head, members = order.lines[place], order.lines[place + 1 : end]
        inner: Totals = {}
        if depth > 1:
            ways = _both_ways(sorted(members, key=lambda line: line.number), order.column)
            inner = max((_split(way, depth - 1, matcher) for way in ways), key=_rank)
        if not members or (depth > 1 and not inner):
            return {}
        rows = [line for line in members if line not in inner]
        strength = matcher.strength(head, add_up(rows), sum(line.rows for line in rows))
        totals |= inner | {head: strength + _marks(head) - min(map(_marks, rows))}
        place = end
    return totals


def _marks(line: Line) -> int:
    return len(line.gaps) + (line.label == "total")


def _rank(totals: Totals) -> tuple[bool, int]:
    return bool(totals), sum(totals.values())


def _run(order: _Order, depth: int) -> list[Line]:
    """The lines that add up several rows, if their groups follow each other further than luck would go."""
    length = len(order.lines)
    seen = Counter(figure for figure, _ in groupby(order.cents))
    any_figure = gcd(*order.cents) / median(map(abs, order.cents))
    a_repeated_one = sum(n * (n - 1) for n in seen.values()) / seen.total() ** 2
    is_signed = min(order.cents) < 0 < max(order.cents)

    heads = []
    digits = [0.0] * (length + 1)  # of luck, that the run which starts at each place would need
    sizes = [0] * (length + 1)
    for place in reversed(range(length)):
        end = order.end(place, depth)
        if not end:
            continue
        digits[place] = digits[end]
        if end == place + depth + 1 and order.lines[end - 1].rows == 1:  # it only repeats one row
            continue
        heads.append(order.lines[place])
        sizes[place] = end - place
        chance = 2 * max(any_figure, a_repeated_one if seen[order.cents[place]] > 1 else 0)
        if is_signed:  # a sum that goes up and down passes the same figure again and again
            chance *= sizes[place]
        else:  # a long group may end anywhere, but hardly just where another long one starts
            chance /= max(min(sizes[place], sizes[end]) / 4, 1)
        digits[place] -= log10(min(chance, 1))
    return heads if max(digits) >= LIKELY + log10(length) else []
