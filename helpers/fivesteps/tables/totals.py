"""Find the lines that add up other lines. Arithmetic holds in every language.

Any line can add up by chance, as 100 does below 50 and 50, so each match has a strength: about the number of
digits that would have had to agree by luck.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import permutations, product, zip_longest

from fivesteps.tables.lines import Line, digits

LIKELY, STRONG, SURE = 3, 5, 6  # strengths
ODD_ONE_OUT = -1  # the line does not add up, though most lines like it do
UNMARKED = -2  # the line is one of many that add up, but nothing else tells them from rows

Totals = dict[Line, int]
Tally = list[tuple[float, int]]  # for each column of figures: the sum so far, and how many went into it


def find_totals(lines: list[Line]) -> Totals:
    """Lines that look alike are tried together, since subtotals come in families and coincidences don't."""
    families = defaultdict(list)
    for line in lines:
        if line.has_figures and (line.label or line.keyless or line.gaps):
            families[line.label, line.keyless, line.gaps, line.bare].append(line)
    totals: Totals = {}
    for _ in range(3):  # subtotals, their totals, and the grand total
        known = dict(totals)
        for family in families.values():
            unsettled = [line for line in family if totals.get(line, ODD_ONE_OUT) == ODD_ONE_OUT]
            totals |= _try_family(lines, unsettled, totals)
        totals |= _try_ends(lines, totals)
        totals |= _differences(lines, totals)
        if totals == known:
            break
    return totals | _unmarked_subtotals(lines, totals)


def _try_family(lines: list[Line], family: list[Line], totals: Totals) -> Totals:
    if not family:
        return {}
    below, above = (_walk(order, set(family), totals) for order in (lines, lines[::-1]))
    found = max(below, above, key=lambda found: (sum(found.values()), len(found)))
    strength, example = sum(found.values()), family[0]
    if len(found) * 2 <= len(family):
        return {line: ODD_ONE_OUT for line in found if line.label and found[line] >= SURE}
    if len(found) > 1 and strength > len(found):  # they bear each other out
        strength += LIKELY if example.label else 1
    if example.label == "total" or (example.label and (example.keyless or example.gaps > 1)):
        needed = 0
    elif example.bare or (example.label and not example.keyed):
        needed = 1
    elif example.keyed and not example.label:
        needed = SURE
    else:
        needed = LIKELY
    if strength < needed:
        return {}
    return dict.fromkeys(family, ODD_ONE_OUT) | dict.fromkeys(found, strength)


def _try_ends(lines: list[Line], totals: Totals) -> Totals:
    """The first and the last line may be a total even if they look like any row."""
    rest = [line for line in lines if line.has_figures and line not in totals]
    return _try_family(lines, rest[-1:], totals) or _try_family(lines, rest[:1], totals)


def _differences(lines: list[Line], totals: Totals) -> Totals:
    """A line such as Gross profit, which follows a total and is one total less another, or plus another."""
    found: Totals = {}
    recent: list[Line] = []
    follows_total = False
    for line, following in zip_longest(lines, lines[1:]):
        stands_alone = line.label or following is None or not following.has_figures
        unsettled = totals.get(line, ODD_ONE_OUT) == ODD_ONE_OUT
        if follows_total and stands_alone and unsettled and not line.keyed and any(line.figures):
            figure = line.figures[0]
            pairs = permutations([total.figures[0] for total in recent[-3:] if total.figures[0]], 2)
            fits = any(_equal(figure, a - b) or _equal(figure, a + b) for a, b in pairs)
            if fits and (line.label or digits(figure) >= LIKELY):
                found[line] = digits(figure) + LIKELY
        if line.has_figures:
            follows_total = line in totals or line in found
            if follows_total:
                recent.append(line)
    return found


def _unmarked_subtotals(lines: list[Line], totals: Totals) -> Totals:
    """A pivot table's groups look like its rows, so every line is tried. Only strong matches count."""
    rest = [line for line in lines if line.has_figures and line not in totals]
    strays = _sums_of_all_others(rest)
    for order, fewest in product((rest, rest[::-1]), (2, 1)):
        found = _walk(order, set(rest), {}, unmarked=True, fewest=fewest)
        strays += [line for line, strength in found.items() if strength >= STRONG + line.keyed]
        covers_the_table = len(found) * 50 >= len(rest) and not found.keys().isdisjoint(order[-2:])
        if len(found) < 2 or not covers_the_table:
            continue
        grand = _try_ends(lines, totals | found)
        found |= grand
        strength = sum(found.values())
        if any(line.label == "total" and found[line] > 0 for line in found):
            return dict.fromkeys(found, strength + LIKELY)
        if strength >= SURE + LIKELY:
            return dict.fromkeys(found, strength if sum(grand.values()) >= SURE else UNMARKED)
    return dict.fromkeys(strays, UNMARKED)


def _sums_of_all_others(lines: list[Line]) -> list[Line]:
    """A total that was sorted in among the rows, as World is among countries."""
    sums = [sum(column) for column in zip(*(line.figures for line in lines), strict=True)]
    found = []
    for line in lines:
        agreeing = [line.digits[i] for i, total in enumerate(sums) if _equal(2 * line.figures[i], total)]
        if line.cells and sum(agreeing) + min(len(lines) - 3, 2) >= STRONG:
            found.append(line)
    return found


def _walk(
    lines: Sequence[Line], tried: Collection[Line], totals: Totals, unmarked: bool = False, fewest: int = 1
) -> Totals:
    """Keep a running sum, and see which of the tried lines state what was added since a block began."""
    found: Totals = {}
    if not lines:
        return found
    tally: Tally = [(0.0, 0)] * len(lines[0].figures)
    starts, misses = [tally], 0
    previous = lines[0]
    first = next(line for line in lines if line.has_figures) if len(tried) > 1 else None
    for line in lines:
        if line in tried and line.cells:
            blocks = [_since(start, tally) for start in starts[:1] + starts[1:][-30:]]
            strength = max(_strength(line, block, previous, fewest) for block in blocks)
            if strength >= 0:
                found[line] = strength
            else:
                misses += 1
            if misses > 50 * (len(found) + 1):
                break
        is_row = line.has_figures and line not in totals and line not in found
        if is_row:
            tally = [(s + x, n + line.rows * bool(x)) for (s, n), x in zip(tally, line.figures, strict=True)]
            previous = line
        # A line that should have been a subtotal still ends its block. So may a grand total at the top.
        ends_block = line is first or (line in tried and not unmarked and len(tried) > 1)
        is_break = not is_row and (line.has_figures or not line.keyed)
        if (ends_block or is_break) and tally is not starts[-1]:
            starts.append(tally)
    return found


def _since(start: Tally, now: Tally) -> Tally:
    return [
        (total - before, count - earlier)
        for (total, count), (before, earlier) in zip(now, start, strict=True)
    ]


def _strength(line: Line, block: Tally, previous: Line, fewest: int) -> int:
    """How telling it is that the line sums or averages the block. Negative if it does neither."""
    matches, others = [], 0
    for i, (total, count) in enumerate(block):
        figure = line.figures[i]
        if not figure:
            continue
        may_average = (line.label == "average" or line.bare) and count > 1 and figure != previous.figures[i]
        if count > 1 and _equal(figure, total):
            telling = max(line.digits[i], previous.digits[i]) + min(count - 2, 4)
            matches.append(telling if line.digits[i] else 1)
        elif count == fewest == 1 and _equal(figure, total):
            matches.append(0)
        elif may_average and abs(figure - total / count) <= 0.0051:
            matches.append(digits(figure) - 1)
        else:
            others += 1
    if not matches:
        return -1
    return max(sum(matches) - min(others, 2), 0)


def _equal(figure: float, total: float) -> bool:
    """A sheet adds before it rounds, so its total may be a cent or two off."""
    return abs(figure - total) <= min(0.025, abs(figure) / 10_000) + abs(figure) * 1e-11
