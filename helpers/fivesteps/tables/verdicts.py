"""The rule: a line is plainly data, plainly not, or doubtful.

Three signs speak against a line with figures: it adds up other lines, it has a label such as Total, or it
lacks what the other rows have. Two good signs remove it, and two weak ones make it doubtful.
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

from fivesteps.tables.cells import Cells
from fivesteps.tables.lines import Layout, Line
from fivesteps.tables.totals import LIKELY, ODD_ONE_OUT, SURE, UNMARKED, find_totals

_BALANCE_COLUMN = r"(?i)balance|\bbal\b|saldo|solde|kontostand"
_SMALL_PRINT = r"(\S+ ){4}|:( |$)|\w{4}\.$|^[-=*_#`©(]|(?i:^(end of|generated|printed|exported|page \d))"


@dataclass(frozen=True)
class Verdict:
    """Why a line is not data, or may not be."""

    reason: str
    doubtful: bool = False


def judge(lines: list[Line], layout: Layout, cells: Cells) -> dict[int, Verdict]:
    """A verdict for each line that is not plainly data."""
    verdicts = {line: Verdict("repeats the header") for line in lines if _is_header(line, cells.names)}
    if len(lines) > 1 and _is_units(lines[0], layout):
        verdicts[lines[0]] = Verdict("units")
    balances = [line for line in lines if line.label == "balance" and line.has_figures]
    verdicts |= {line: _judge_balance(line, layout, cells.names) for line in balances}
    for line in verdicts:
        line.has_figures = False  # no total counts them
    totals = find_totals(lines)
    last = next((line for line in reversed(lines) if line.has_figures), None)
    for line, strength in totals.items():
        alone_on_top = len(totals) == 1 and line is lines[0]
        verdicts[line] = _judge_total(line, strength, alone_on_top, is_last=line is last)

    rest = [line for line in lines if line not in verdicts]
    if any(not line.sparse for line in rest):
        sure = [line for line in lines if line in totals and not verdicts[line].doubtful]
        body = _Body(rest, sure, layout, cells)
        for line in rest:
            verdict = body.judge_words(line) if line.sparse else body.judge_figures(line)
            if verdict:
                verdicts[line] = verdict
    _doubt_thin_evidence([line for line in lines if line.has_figures], verdicts, totals)
    return {line.number: verdict for line, verdict in verdicts.items()}


def _doubt_thin_evidence(lines: list[Line], verdicts: dict[Line, Verdict], totals: Collection[Line]) -> None:
    """Three places where arithmetic alone points the wrong way, or says nothing."""
    # The total of one row only repeats it, so it is the label that tells which of the two is which.
    for pair in pairwise(lines):
        row, labelled = sorted(pair, key=lambda line: bool(line.label))
        repeats = any(row.figures) and row.figures == labelled.figures
        if repeats and labelled.label and not (row.label or labelled.keyed or labelled in verdicts):
            verdicts[labelled] = Verdict("repeats the line beside it, so it may be its total", doubtful=True)
            verdicts.pop(row, None)
    # One nameless line among the rows may be a sale that happens to add up.
    for line in lines[1:-1]:
        is_nameless = line in verdicts and not (line.label or line.keyless)
        if is_nameless and list(totals) == [line] and lines[-1] not in verdicts:
            verdicts[line] = Verdict("adds up other lines, so it may be a total", doubtful=True)
    # An average that counts a total above it matches nothing.
    if totals and lines[-1].label == "average" and not lines[-1].keyed:
        verdicts.setdefault(lines[-1], Verdict("may be an average", doubtful=True))


def _is_header(line: Line, names: list[str]) -> bool:
    pairs = [(name, cell or "") for name, cell in zip(names, line.cells, strict=False) if name]
    return bool(pairs) and all(name.lower() == " ".join(cell.lower().split()) for name, cell in pairs)


def _is_units(line: Line, layout: Layout) -> bool:
    """Directly below the header, words such as `kg` stand where figures belong, and nothing names a row."""
    filled = {i: cell for i, cell in enumerate(line.cells) if cell}
    if not "".join(filled.values()).strip("-=+ "):
        return True  # a rule drawn under the header
    names_a_row = any(i not in layout.figures and cell[0] not in "([-" for i, cell in filled.items())
    has_unit = not filled.keys().isdisjoint(layout.figures)
    return has_unit and not line.has_figures and not line.keyed and (line.keyless or not names_a_row)


def _judge_balance(line: Line, layout: Layout, names: list[str]) -> Verdict:
    columns = [names[i] for i, figure in zip(layout.figures, line.figures, strict=True) if figure]
    if line.keyless or all(re.search(_BALANCE_COLUMN, name) for name in columns):
        return Verdict("a balance")
    return Verdict("may be a balance, not a payment", doubtful=True)


def _judge_total(line: Line, strength: int, alone_on_top: bool, is_last: bool) -> Verdict:
    """The more the other signs say, the less the arithmetic has to. With None, no strength is enough."""
    if strength == ODD_ONE_OUT:
        return Verdict("looks like the totals around it, but does not fit them", doubtful=True)
    odd_shape = line.keyless or line.gaps > 0
    if strength == UNMARKED:
        needed = None
    elif line.label == "total" and (odd_shape or (is_last and not line.keyed)):
        needed = 0
    elif line.label == "total":
        needed = LIKELY if line.keyed else 1
    elif line.keyed:
        needed = SURE if line.label else None
    elif line.label and line.keyless:
        needed = 0
    elif line.label == "average" or (line.label and line.gaps):
        needed = LIKELY
    elif line.bare:
        needed = 1
    elif alone_on_top and not (line.label or odd_shape):
        needed = None  # a budget may open with the income that the rest share out
    else:
        needed = SURE
    if needed is None or strength < needed:
        return Verdict("adds up other lines, so it may be a total", doubtful=True)
    return Verdict("a total")


class _Body:
    """The rows of the table, against which a line that adds up nothing is judged."""

    def __init__(self, lines: list[Line], totals: list[Line], layout: Layout, cells: Cells) -> None:
        self.layout, self.names, self.totals = layout, cells.names, totals
        rows = [line for line in lines if not line.sparse]
        plain = [line for line in rows if not (line.label or line.keyless or line.bare)] or rows
        self.first, self.last, self.end = plain[0].number, plain[-1].number, rows[-1].number
        self.count = sum(line.rows for line in rows)
        self.ends = (rows[0], rows[-1])
        self.has_gaps = sum(line.gaps > 0 for line in plain) > 1
        self.shapes = Counter(line.shape for line in rows if not line.label)
        self.sums = [sum(column) for column in zip(*(line.figures for line in rows), strict=True)]
        single = [line.figures for line in plain if line.cells]
        self.largest = [max(map(abs, column)) for column in zip(*single, strict=True)]
        self.breaks = {number for number, (reason, _) in cells.skipped.items() if reason == "blank"}
        self.breaks |= {line.number for line in totals}
        self.has_headings = lines[0].sparse or len(totals) > 1
        # One last row may well lack its date. Several, or any beside a total, look like a summary.
        undated = [line for line in rows if line.keyless]
        at_the_ends = not any(self.first < line.number < self.last for line in undated)
        self.has_summary = at_the_ends and 1 < len(undated) + bool(totals) <= 10
        self.below_total = self._below_the_total(rows)

    def judge_figures(self, line: Line) -> Verdict | None:
        if not line.cells or not line.has_figures:
            return None
        outside = not self.first <= line.number <= self.last
        unusual = self.shapes[line.shape] < 3
        set_apart = line.number == self.end and line.number - 1 in self.breaks
        if line.label == "total" and line.keyless and outside and unusual:
            return Verdict("a total that the rows do not add up to")
        if not line.keyed and (set_apart or line.label == "count") and self._counts_rows(line):
            return Verdict("a count of the rows", doubtful=line.label != "count" and self.count < 10)

        hollow = line.gaps > 1 and not self.has_gaps
        lacking = unusual and (line.keyless or hollow)
        if line.label and (lacking or (outside and self._passes_for_a_total(line))):
            figure, total = max(zip(line.figures, self.sums, strict=True), key=lambda pair: abs(pair[0]))
            reason = f"is labelled like a total, but the other lines add up to {total - figure:,.2f}"
            return Verdict(reason, doubtful=True)
        if line in self.below_total:
            return Verdict("stands below the total", doubtful=True)
        if unusual and line.bare and (hollow or (outside and self._towers(line))):
            return Verdict("has figures, but nothing to say what they are", doubtful=True)
        word_for_key = unusual and line.gaps > 0 and any(line.cells[i] for i in self.layout.keys)
        stands_out = unusual and outside and (line.gaps > 1 or set_apart or self._towers(line))
        if line.keyless and (word_for_key or stands_out or self.has_summary):
            return Verdict("lacks the date or number that the rows have", doubtful=True)
        return None

    def judge_words(self, line: Line) -> Verdict | None:
        """A mostly empty line with no figures can't change a sum, but it would count as a row."""
        filled = [cell for cell in line.cells if cell]
        if line.number > self.end:
            set_apart = any(self.end < number < line.number for number in self.breaks)
            if line.keyless or set_apart or line.label == "total" or re.search(_SMALL_PRINT, filled[0]):
                return Verdict("a footer")
        if line.keyless and self.layout.figures:
            return Verdict("a heading or note", doubtful=len(filled) > 2)
        if len(filled) == 1 and self.layout.figures and self.has_headings:
            is_report = len(self.totals) > 1 or line.number - 1 in self.breaks
            if is_report:
                return Verdict("a heading or note")
            if len(self.layout.usual) > 2:
                return Verdict("may be a heading", doubtful=True)
        return None

    def _below_the_total(self, rows: list[Line]) -> list[Line]:
        """A few lines after the closing Total are more often remarks on it than rows."""
        if not self.totals or self.totals[0].number < self.first:
            return []  # totals that stand above their rows close nothing
        below = [line for line in rows if line.number > self.totals[-1].number]
        if self.totals[-1].label not in ("total", "average") or len(below) > 5:
            return []
        return [line for line in below if not line.keyed]

    def _counts_rows(self, line: Line) -> bool:
        return {figure for figure in line.figures if figure} == {self.count - 1}

    def _towers(self, line: Line) -> bool:
        return any(abs(figure) > most for figure, most in zip(line.figures, self.largest, strict=False))

    def _passes_for_a_total(self, line: Line) -> bool:
        """As a total does that was typed before the last row was changed."""
        if line.label == "total":
            return not line.keyed or self._towers(line)
        others = [total - figure for figure, total in zip(line.figures, self.sums, strict=True)]
        near = any(
            abs(figure - total) < abs(total) / 10 for figure, total in zip(line.figures, others, strict=True)
        )
        return near and line in self.ends and not line.keyed and self._towers(line)
