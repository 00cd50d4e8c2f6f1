"""How telling it is that a line adds up a block of rows.

Any line can add up by chance, as 100 does below 50 and 50. So a match has a strength: about the number of
digits that would have had to agree by luck.
"""

from collections import Counter
from collections.abc import Iterable
from math import gcd, log10

from fivesteps.tables.files.lines import Line, Look

LIKELY, SURE = 3, 5  # strengths
NO_MATCH = -1

Totals = dict[Line, int]  # lines that add up, with their strengths


def add_up(lines: Iterable[Line]) -> list[float]:
    return [sum(column) for column in zip(*(line.figures for line in lines), strict=True)]


def count_digits(figure: float) -> int:
    """How many digits could not have been guessed: 1,200 has two, 3.50 has two, and 37.90 has four."""
    cents = f"{abs(figure):.2f}".replace(".", "").lstrip("0")
    if cents.endswith(("00", "50")):
        return len(cents.rstrip("0"))
    return len(cents)


class Matcher:
    """Weighs matches against the figures that one table usually has."""

    def __init__(self, lines: list[Line]) -> None:
        rows = [line for line in lines if line.look is Look.ROW]
        self._seen = Counter(pair for line in rows for pair in enumerate(line.figures))
        columns = zip(*(line.figures for line in lines), strict=True)
        self._units = [gcd(*(round(figure * 100) for figure in column)) / 100 for column in columns]

    def strength(self, line: Line, sums: list[float], count: int) -> int:
        """Columns that agree bear each other out. One or two may not, such as a column of prices."""
        if not any(line.figures):
            is_balanced = count > 1 and all(abs(total) < 0.005 for total in sums)
            return 1 if is_balanced else NO_MATCH
        each = [self._of_column(line, i, sums[i], count) for i, figure in enumerate(line.figures) if figure]
        matches = [strength for strength in each if strength != NO_MATCH]
        if not matches:
            return NO_MATCH
        misses = each.count(NO_MATCH)
        strength = sum(matches) - min(misses, 2)
        needed = LIKELY if line.plain or line.gaps else SURE
        if misses >= len(matches) and strength < needed:
            return NO_MATCH
        return max(strength, 0)

    def _of_column(self, line: Line, i: int, total: float, count: int) -> int:
        figure = line.figures[i]
        if line.label == "count" and figure == count:
            return 2
        if (line.label == "average" or line.is_last_word) and _is_average(figure, total, count):
            if line.label == "average":
                return count_digits(figure) - 1 + 2 * line.outside
            if count > 3 and not self._twins(line, i):
                return min(count_digits(figure) - 1, LIKELY)
        if not _is_sum(figure, total, count, self._units[i]):
            return NO_MATCH

        digits = count_digits(figure)
        if self._units[i] > 1:  # among multiples of 50, 1,350 is only the 27th
            digits = len(str(round(abs(figure) / self._units[i])))
        if abs(figure - total) >= 0.005:
            digits = min(digits, int(log10(abs(figure / (figure - total)))) - 1)
        if count == 1:  # the total of one row only repeats it
            is_telling = self._twins(line, i) <= 1 and not line.keyed
            return min(digits - 1, 2) if is_telling else 0
        if self._twins(line, i):
            return 1
        return digits + 2 * (count > 2)  # a row is seldom as large as three others together

    def _twins(self, line: Line, i: int) -> int:
        """How many other rows have this figure, as they do if it is a price."""
        return self._seen[i, line.figures[i]] - (line.look is Look.ROW)


def _is_sum(figure: float, total: float, count: int, unit: float) -> bool:
    """A sheet adds before it rounds, so each row may be off by its rounding."""
    error = abs(figure - total)
    return error <= abs(figure) / 200 and error <= count * max(_rounding(figure), unit / 2)


def _is_average(figure: float, total: float, count: int) -> bool:
    return count > 1 and abs(figure - total / count) <= _rounding(figure)


def _rounding(figure: float) -> float:
    """A little over half of the last place that the figure shows."""
    for place in (1, 0.1):
        if abs(figure / place - round(figure / place)) < 1e-6:
            return place * 0.51
    return 0.0051
