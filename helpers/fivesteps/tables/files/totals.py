"""Find the lines that add up other lines. Arithmetic holds in every language.

Any line can add up by chance, as 100 does below 50 and 50, so each match has a strength: about the number of
digits that would have had to agree by luck.
"""

from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import product
from math import log10

from fivesteps.tables.files.lines import Line

LIKELY, SURE = 3, 5  # strengths
MISFIT = -1  # the line does not add up, though most lines like it do

Totals = dict[Line, int]
Block = tuple[list[float], int]  # the sum of each column of figures, and the number of rows


def find_groups(lines: list[Line], width: int) -> Totals:
    """The totals of a table that splits wholly into groups, as a pivot does. They may look like rows."""
    lines = [line for line in lines if line.has_figures and line.label not in ("average", "count")]
    parts = [lines, lines[:-1]] if lines and lines[-1].label else [lines]  # since a last Total may be stale
    splits: Counter[frozenset[Line]] = Counter()  # columns that split alike bear each other out
    for part, column in product(parts, range(width)[-8:]):  # a wide pivot has its totals last
        filled = [line for line in part if line.figures[column]]
        if len({line.figures[column] for line in filled}) < 2:
            continue
        for depth in (1, 2, 3, 4):
            heads = _split(filled, column, depth)
            if len(heads) > 1:
                splits[frozenset(heads)] += sum(heads.values())
    for found, strength in splits.most_common(1):
        if strength >= max(LIKELY, len(found) / 2):
            is_borne_out = strength > LIKELY * len(found) or any(line.label == "total" for line in found)
            return dict.fromkeys(found, SURE if is_borne_out and strength > SURE + 1 else 1)
    return {}


def _split(lines: list[Line], column: int, depth: int) -> Totals:
    """Cut the lines into groups that each start, or each end, with their total, on `depth` levels."""
    on_top, below = (_heads(order, column, depth) for order in (lines, lines[::-1]))
    return max(on_top, below, key=lambda heads: (sum(heads.values()), len(heads)))


def _heads(lines: list[Line], column: int, depth: int) -> Totals:
    """The first line of each group and of each group within it, or none unless every line finds a group."""
    heads: Totals = {}
    rest = iter(lines)
    for head in rest:
        figure, added, members = head.figures[column], 0.0, []
        for member in rest:
            added += member.figures[column]
            members.append(member)
            if _equal(figure, added / depth):  # each level below repeats the total
                break
        else:
            return {}
        if depth > 1:
            inner = _split(sorted(members, key=lambda line: line.number), column, depth - 1)
            if not inner:
                return {}
            heads |= inner
        different = {member.figures[column] for member in members}
        heads[head] = _marks(head) - min(map(_marks, members))
        if len(different) > 1 and figure not in different:
            heads[head] += _digits(figure) + min(len(different) - 2, 3)
        elif _digits(figure) >= SURE:  # the total of one row repeats it, but so do prices
            heads[head] += 1
    return heads


def _marks(line: Line) -> int:
    return line.lacks + bool(line.label) + LIKELY * (line.label == "total")


def find_totals(lines: list[Line], groups: Totals) -> Totals:
    """Lines that look alike are tried together, since subtotals come in families and coincidences don't."""
    families = defaultdict(list)
    for line in lines:
        is_explained = groups and line.label not in ("total", "average", "count")
        if line.has_figures and (line.label or line.lacks) and not is_explained:
            families[line.label, line.lacks, line.bare].append(line)
    totals = dict(groups)
    for _ in range(3):  # subtotals, their totals, and the grand total
        known = dict(totals)
        for family in families.values():
            totals |= _try_family(
                lines, [line for line in family if totals.get(line, MISFIT) == MISFIT], totals
            )
        if totals == known:
            break
    if groups:
        return totals
    hidden = _strays(lines, {}) if totals else {}  # by a row that only happens to add up
    return hidden | totals | _strays(lines, totals)


def _try_family(lines: list[Line], family: list[Line], totals: Totals) -> Totals:
    """Lines that add up bear each other out. If most don't, those that do need to be sure by themselves."""
    if not family:
        return {}
    below, above = (_walk(order, set(family), totals) for order in (lines, lines[::-1]))
    found = max(below, above, key=lambda found: (sum(found.values()), len(found)))
    strength, example = sum(found.values()), family[0]
    if len(found) * 2 <= len(family):
        needed = SURE + int(log10(len(family)))  # each line gave luck another try
        return {line: found[line] for line in found if line.label and found[line] >= needed}
    if example.label and strength:  # few lines have a label, so luck had few tries
        strength = max(strength + len(found) - 1, LIKELY) + (len(found) > 1)
    is_marked = example.label == "total" or example.bare or (example.label and example.lacks)
    is_telling = strength >= LIKELY and (example.label or strength > len(found))
    if not is_telling and (example.keyed or not is_marked):
        return {}
    return dict.fromkeys(family, MISFIT) | dict.fromkeys(found, strength)


def _walk(lines: list[Line], tried: Collection[Line], totals: Totals) -> Totals:
    """Keep a running sum, and see which of the tried lines state what was added since a block began."""
    found: Totals = {}
    sums, count = [0.0] * len(lines[0].figures), 0
    starts: list[Block] = [(sums, count)]
    for line in lines:
        if line in tried:
            blocks = [
                ([now - then for now, then in zip(sums, before, strict=True)], count - earlier)
                for before, earlier in starts[:2] + starts[2:][-12:]
            ]
            strength = max(_strength(line, block) for block in blocks)
            if strength != MISFIT:
                found[line] = strength
        is_row = line.has_figures and line not in totals and line not in found
        if is_row:
            sums = [total + figure for total, figure in zip(sums, line.figures, strict=True)]
            count += line.rows
        # A block begins after a total or a heading, and after a line that may yet prove to be a total.
        may_be_total = line in tried or (count == 1 and (line.label or line.lacks))
        is_break = not is_row and (line.has_figures or not line.keyed)
        if (is_break or may_be_total) and count > starts[-1][1]:
            starts.append((sums, count))
    return found


def _strays(lines: list[Line], totals: Totals) -> Totals:
    """Lines that look like any row, but add up all the others, as World does, or all that come before."""
    rows = [line for line in lines if line.has_figures and line not in totals]
    everything = [sum(column) for column in zip(*(line.figures for line in rows), strict=True)]
    above, count, length = [0.0] * len(everything), 0, sum(line.rows for line in rows)
    found = {}
    for line in rows:
        others = [total - figure for total, figure in zip(everything, line.figures, strict=True)]
        strength = max(_strength(line, (others, length - 1)), _strength(line, (above, count)))
        if line.cells and strength >= (LIKELY if line in (rows[0], rows[-1]) else SURE):
            found[line] = strength
        else:
            above = [total + figure for total, figure in zip(above, line.figures, strict=True)]
            count += line.rows
    return found


def _strength(line: Line, block: Block) -> int:
    """How telling it is that the line sums the block or, if it says so, averages or counts it."""
    sums, count = block
    matches, others = [], 0
    for i, (figure, total) in enumerate(zip(line.figures, sums, strict=True)):
        if not figure or not count:
            continue
        if line.label == "average" and count > 1 and abs(figure - total / count) <= 0.0051:
            matches.append(_digits(figure))
        elif line.label == "count" and figure == count:
            matches.append(1)
        elif not _equal(figure, total):
            rounding = count * (0.5 if figure.is_integer() else 0.005)  # of each row, as it was shown
            if line.label and count > 1 and abs(figure - total) <= min(rounding, abs(figure) / 200):
                matches.append(1)
            else:
                others += 1
        elif count == 1:  # the total of one row only repeats it
            matches.append(0)
        else:
            matches.append(1 if i in line.repeats else _digits(figure) + min(count - 2, 3))
    return max(sum(matches) - min(others, 2), MISFIT) if matches else MISFIT


def _digits(figure: float) -> int:
    """How many digits could not have been guessed: 1,200 has two, 3.50 has two, and 37.90 has four."""
    cents = f"{abs(figure):.2f}".replace(".", "").lstrip("0")
    if cents.endswith(("00", "50")):
        return len(cents.rstrip("0"))
    return len(cents)


def _equal(figure: float, total: float) -> bool:
    """A sheet adds before it rounds, so its total may be a cent or two off."""
    return abs(figure - total) <= min(0.025, abs(figure) / 10_000) + abs(figure) * 1e-11
