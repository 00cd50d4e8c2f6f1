"""Figures that are no rows, though they are not the sum of the rows beside them either."""

import re

from fivesteps.tables.files.arithmetic import LIKELY, add_up, count_digits
from fivesteps.tables.files.layout import Layout
from fivesteps.tables.files.lines import Line, Verdict, Verdicts
from fivesteps.tables.files.looks import SUMMARY_LINES

_BALANCE_COLUMN = re.compile(r"balance|\bbal\b|saldo|solde|kontostand", re.IGNORECASE)
_BALANCE_WORD = re.compile(r"saldo:?$|^(balance|solde):?$", re.IGNORECASE)


def judge_balances(lines: list[Line], layout: Layout, names: list[str]) -> Verdicts:
    lines = [line for line in lines if line.has_figures]
    columns = [names[i] for i in layout.figures]
    balances = [line for line in lines if line.label == "balance"]
    # The mere word counts only at the ends of a statement. Among the rows, it may be a kind of payment.
    hinted = [line for line in lines if _mentions_a_balance(line)]
    if layout.keys and all(line in (lines[0], lines[-1]) for line in hinted):
        balances += hinted
    entries = [line for line in lines if any(line.figures)]
    if len(entries) > 2 and layout.is_dated:
        balances += [order[0] for order in (entries, entries[::-1]) if _opens_with_a_balance(order, columns)]
    verdicts = {}
    for line in balances:
        filled = [name for name, figure in zip(columns, line.figures, strict=True) if figure]
        if line.keyless or all(map(_BALANCE_COLUMN.search, filled)):
            verdicts[line] = Verdict("a balance")
        else:
            verdicts[line] = Verdict("may be a balance, not a payment", doubtful=True)
    return verdicts


def _mentions_a_balance(line: Line) -> bool:
    pattern = _BALANCE_COLUMN if line.gaps else _BALANCE_WORD  # a full row may pay New Balance
    return any(map(pattern.search, line.filled))


def _opens_with_a_balance(entries: list[Line], columns: list[str]) -> bool:
    """In any language: the first line's one figure is the balance before or after the next entry."""
    first, *others = entries
    filled = [i for i, figure in enumerate(first.figures) if figure]
    if len(filled) != 1 or not _BALANCE_COLUMN.search(columns[filled[0]]):
        return False
    [column] = filled
    entry = next((line for line in others if line.figures[column]), first)
    payments = [abs(figure) for i, figure in enumerate(entry.figures) if figure and i != column]
    change = abs(entry.figures[column] - first.figures[column])
    return bool(payments) and any(abs(change - payment) < 0.005 for payment in [0, *payments])


def judge_followers(lines: list[Line], totals: list[Line], grand_totals: set[Line]) -> Verdicts:
    """Undated figures that follow a total: a tax below the last, or a Gross profit between two sections."""
    known = set(totals)
    rows = [line for line in lines if line.has_figures and line not in known]
    if not (rows and totals) or totals[0].number < rows[0].number:
        return {}  # totals that stand above their rows close nothing
    closing = totals[-1]
    if len(totals) == 2 and grand_totals == {closing}:
        closing = totals[0]  # an invoice has a subtotal, then its charges, and then the amount due
    followers = {line for line in rows if line.number > closing.number}
    if len(followers) * 2 > SUMMARY_LINES:
        followers = set()
    for above, line, below in zip(lines, lines[1:], lines[2:], strict=False):
        follows_a_total = line.has_figures and (above in known or above in followers)
        ends_a_section = not below.has_figures or (line.label in ("result", "other") and below.label)
        if follows_a_total and ends_a_section and not grand_totals:
            followers.add(line)

    verdicts = {}
    for line in followers - known:
        if line.keyed:
            continue
        if line.plain or line.label in ("statistic", "result"):
            verdicts[line] = Verdict("a summary")
        else:
            verdicts[line] = Verdict("stands below a total", doubtful=True)
    return verdicts


def judge_parts(lines: list[Line]) -> Verdicts:
    parts = [line for line in lines if line.label == "part" and line.has_figures]
    return dict.fromkeys(parts, Verdict("may be counted in a line above it", doubtful=True))


def judge_recap(lines: list[Line], verdicts: Verdicts, blanks: set[int]) -> Verdicts:
    """A short last block that adds up to as much as all the rows above it repeats them in brief."""
    rows = [line for line in lines if line.has_figures and line not in verdicts]
    breaks = blanks | {line.number for line in lines if line in verdicts or not line.has_figures}
    starts = [n for n, line in enumerate(rows) if line.number - 1 in breaks]
    for n in starts[-SUMMARY_LINES:]:
        above, below = rows[:n], rows[n:]
        if len(below) >= sum(line.rows for line in above):
            continue
        for first, again in zip(add_up(above), add_up(below), strict=True):
            if abs(first - again) < 0.03 and count_digits(first) >= LIKELY:
                reason = "may be a total, since its block adds up to all the rows above"
                return dict.fromkeys(below, Verdict(reason, doubtful=True))
    return {}
