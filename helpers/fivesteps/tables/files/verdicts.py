"""The rule: a line is plainly data, plainly not, or doubtful.

Four signs speak against a line with figures, and each gives points: its arithmetic, its label, what it lacks,
and its place. Three points make it doubtful. Four remove it, if arithmetic gave some of them.
"""

import re
from collections import Counter
from dataclasses import dataclass

from fivesteps.tables.files.lines import Layout, Line
from fivesteps.tables.files.staging import Cells
from fivesteps.tables.files.totals import LIKELY, MISFIT, SURE, find_groups, find_totals

_DOUBTFUL, _NOT_DATA = 3, 4  # points
_FEW = 10  # lines, as many as a summary may have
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
    lines = [line for line in lines if line not in verdicts]
    if any(not _is_words(line, layout) for line in lines):
        body = _Body(lines, layout, cells)
        for line in lines:
            verdict = body.judge_words(line) if _is_words(line, layout) else body.judge_figures(line)
            if verdict:
                verdicts[line] = verdict
    return {line.number: verdict for line, verdict in verdicts.items()}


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


def _is_words(line: Line, layout: Layout) -> bool:
    """Mostly empty, with no figures and no id or date."""
    filled = len(line.cells) - line.cells.count(None)
    mostly_empty = filled * 2 <= len(layout.usual) or (line.keyless and filled <= 2)
    return mostly_empty and not line.has_figures and not line.keyed


def _judge_balance(line: Line, layout: Layout, names: list[str]) -> Verdict:
    columns = [names[i] for i, figure in zip(layout.figures, line.figures, strict=True) if figure]
    if line.keyless or all(re.search(_BALANCE_COLUMN, name) for name in columns):
        return Verdict("a balance")
    return Verdict("may be a balance, not a payment", doubtful=True)


class _Body:
    """The rows of the table, against which each line is judged."""

    def __init__(self, lines: list[Line], layout: Layout, cells: Cells) -> None:
        self.layout, self.opens_with_words = layout, _is_words(lines[0], layout)
        self.groups = find_groups(lines, len(layout.figures))
        self.has_grand_total = any(line.label == "total" for line in self.groups)
        self.totals = find_totals(lines, self.groups)
        rows = [line for line in lines if line not in self.totals and not _is_words(line, layout)] or lines
        plain = [line for line in rows if not (line.label or line.keyless or line.lacks > 1)] or rows
        self.first, self.last, self.end = plain[0].number, plain[-1].number, rows[-1].number
        self.sums = [sum(column) for column in zip(*(line.figures for line in rows), strict=True)]
        self.breaks = {number for number, (reason, _) in cells.skipped.items() if reason == "blank"}
        self.breaks |= {line.number for line in self.totals}
        single = [line.figures for line in plain if line.cells]
        self.largest = [max(map(abs, column)) for column in zip(*single, strict=True)]
        # What many rows lack is no sign, and nor is what a few lack in the midst of the others.
        shapes = Counter(line.shape for line in rows if line.keyed or not line.label)
        midst = [line for line in rows if self.first <= line.number <= self.last]
        self.common = {line.shape for line in midst if shapes[line.shape] > 2}
        self.common |= {line.shape for line in midst if shapes[line.shape] and line.cells.count(None) == 1}
        self.common |= {shape for shape in shapes if shapes[shape] > _FEW}
        self.beyond = dict.fromkeys(self._below_totals(lines, rows), "stands below the total")
        below = self._below_new_names(lines)
        self.footer = [] if any(line.has_figures for line in below) else below
        self.beyond |= dict.fromkeys(below, "may belong to another table")

    def _below_totals(self, lines: list[Line], rows: list[Line]) -> list[Line]:
        """A Gross profit between two sections, and any few lines after the closing Total."""
        stated = [line.number for line in self.totals if line.label and self.totals[line] > 0]
        if min(stated, default=0) < rows[0].number:
            return []  # totals that stand above their rows close nothing
        found = [line for line in rows if line.number > max(stated)]
        if len(found) * 2 > _FEW:
            found = []
        for above, line, below in zip(lines, lines[1:], lines[2:], strict=False):
            ends_the_section = not below.has_figures or (line.label and below.label)
            if (above in self.totals or above in found) and line not in self.totals and ends_the_section:
                found.append(line)
        return [line for line in found if not line.keyed]

    def _below_new_names(self, lines: list[Line]) -> list[Line]:
        """After a blank line, words that stand where figures belong are the header of a second table."""
        for n, line in enumerate(lines):
            if line.number - 1 not in self.breaks or line.has_figures or line.keyed:
                continue
            if any(re.search(r"[^\W\d]{4}", line.cells[i] or "") for i in self.layout.figures):
                return lines[n:]
        return []

    def judge_figures(self, line: Line) -> Verdict | None:
        if not line.cells or not (line.has_figures or line in self.beyond):
            return None
        if line in self.footer:
            return Verdict("a footer")
        if self.totals.get(line) == MISFIT:
            return Verdict("looks like the totals around it, but does not fit them", doubtful=True)
        arithmetic, outside = self._arithmetic(line), not self.first <= line.number <= self.last
        is_plain_label = line.label == "total" or (outside and line.label in ("average", "count"))
        label = bool(line.label) + is_plain_label
        is_common = line.shape in self.common and line not in self.totals
        shape = 0 if is_common else min(line.lacks, 2) + line.bare
        # A budget may open with the income that the rest share out, so the top counts only with another sign.
        place = int(line.number > self.last or (outside and label + shape > 0))
        if line in self.groups:
            place = int(self.has_grand_total)
        points = arithmetic + label + shape + place - line.keyed

        # A line with a name of its own may be a row that happens to add up, above all if it has a date.
        may_go = line.label or line.bare or (arithmetic + (line.number > self.last) >= 3 and not line.keyed)
        if line in self.totals and points >= _NOT_DATA and may_go:
            return Verdict("a count of the rows" if line.label == "count" else "a total")
        if line.label == "total" and line.keyless and outside and not is_common:
            return Verdict("a total that the rows do not add up to")
        if line in self.beyond:
            return Verdict(self.beyond[line], doubtful=True)
        if max(points, arithmetic) < _DOUBTFUL and line not in self.groups:
            return None
        if line in self.totals:
            return Verdict("adds up other lines, so it may be a total", doubtful=True)
        if line.label:
            figure, total = max(zip(line.figures, self.sums, strict=True), key=lambda pair: abs(pair[0]))
            reason = f"is labelled like a total, but the other lines add up to {total - figure:,.2f}"
            return Verdict(reason, doubtful=True)
        return Verdict("lacks the date, number or text that the rows have", doubtful=True)

    def _arithmetic(self, line: Line) -> int:
        if line in self.totals:
            return 1 + (self.totals[line] >= LIKELY) + (self.totals[line] >= SURE)
        # A total that was typed before the last rows were added still towers over them.
        for figure, total, largest in zip(line.figures, self.sums, self.largest, strict=False):
            towers = abs(figure) >= largest and abs(2 * figure - total) < abs(total - figure) / 2
            if towers and line.label and (line.number > self.last or line.label == "total"):
                return 1
        return 0

    def judge_words(self, line: Line) -> Verdict | None:
        """A mostly empty line with no figures can't change a sum, but it would count as a row."""
        filled = [cell for cell in line.cells if cell]
        if line.number > self.end:
            set_apart = any(self.end < number < line.number for number in self.breaks)
            if line.keyless or set_apart or line.label == "total" or re.search(_SMALL_PRINT, filled[0]):
                return Verdict("a footer")
        if line.keyless and self.layout.figures:
            return Verdict("a heading or note", doubtful=len(filled) > 2)
        if len(filled) == 1 and self.layout.figures:
            if len(self.totals) > 1 or (self.opens_with_words and line.number - 1 in self.breaks):
                return Verdict("a heading or note")
            if self.opens_with_words and len(self.layout.usual) > 2:
                return Verdict("may be a heading", doubtful=True)
        return None
