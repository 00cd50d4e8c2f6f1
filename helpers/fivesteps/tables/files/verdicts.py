"""The rule: how a line looks, and how well it adds up, make it plainly data, plainly not, or doubtful."""

from fivesteps.tables.files.arithmetic import NO_MATCH, SURE, Matcher, Totals, add_up
from fivesteps.tables.files.layout import Layout
from fivesteps.tables.files.lines import Line, Look, Verdict, Verdicts
from fivesteps.tables.files.looks import give_looks
from fivesteps.tables.files.prose import is_prose, judge_furniture, judge_prose, judge_second_table
from fivesteps.tables.files.staging import Cells
from fivesteps.tables.files.summaries import judge_balances, judge_followers, judge_parts, judge_recap
from fivesteps.tables.files.totals import find_totals, possible_rows

_DATA = None
_TOTAL = Verdict("a total")
_DOUBTFUL = Verdict("adds up other lines, so it may be a total", doubtful=True)
_UNEXPLAINED = Verdict("looks like a summary, but the rows do not add up to it", doubtful=True)
_RULE: dict[Look, dict[str, Verdict | None]] = {
    Look.ROW: {"no": _DATA, "by luck, perhaps": _DOUBTFUL, "surely": _DOUBTFUL},
    Look.ODD: {"no": _DATA, "by luck, perhaps": _DOUBTFUL, "surely": _TOTAL},
    Look.SUMMARY: {"no": _UNEXPLAINED, "by luck, perhaps": _TOTAL, "surely": _TOTAL},
}


def judge(lines: list[Line], layout: Layout, cells: Cells) -> dict[int, Verdict]:
    """A verdict for each line that is not plainly data."""
    verdicts = judge_furniture(lines, layout, cells.names) | judge_balances(lines, layout, cells.names)
    verdicts |= judge_parts(lines)
    lines = [line for line in lines if line not in verdicts]
    body = [line for line in lines if not is_prose(line, layout)]
    if body:
        give_looks(body, layout)
        totals = find_totals(lines)
        blanks = {number for number, (reason, _) in cells.skipped.items() if reason == "blank"}
        verdicts |= _judge_figures(lines, totals)
        verdicts |= judge_recap(lines, verdicts, blanks)
        beyond = judge_second_table(lines, layout, blanks)
        verdicts |= beyond | judge_prose(lines, set(totals), set(beyond), layout, blanks)
    return {line.number: verdict for line, verdict in verdicts.items() if line.cells}


def _judge_figures(lines: list[Line], totals: Totals) -> Verdicts:
    figures = [line for line in lines if line.has_figures]
    rows = [line for line in possible_rows(lines) if line not in totals]
    sums, count, matcher = add_up(rows), sum(line.rows for line in rows), Matcher(figures)
    summaries = [line for line in totals if line.look is Look.SUMMARY]
    grand_totals = {line for line in summaries if matcher.strength(line, sums, count) > 0}

    verdicts = {}
    for line in figures:
        adds_up = _adds_up(totals.get(line, NO_MATCH))
        look = _look(line, totals)
        if adds_up != "no" and grand_totals:  # which would not add up if this line were a row
            look = Look.SUMMARY
        verdict = _RULE[look][adds_up]
        if verdict is _UNEXPLAINED and line.label == "total" and line.outside and rows:
            verdict = _stale_total(line, sums)
        if verdict:
            verdicts[line] = verdict
    left_out = [line for line in figures if verdicts.get(line) is _TOTAL]
    return verdicts | judge_followers(lines, left_out, grand_totals)


def _adds_up(strength: int) -> str:
    if strength == NO_MATCH:
        return "no"
    return "surely" if strength >= SURE else "by luck, perhaps"


def _look(line: Line, totals: Totals) -> Look:
    if totals.get(line) == NO_MATCH:  # most lines like it are totals
        return Look.SUMMARY
    if line.look is Look.ROW and line.is_last_word:
        return Look.ODD
    return line.look


def _stale_total(line: Line, sums: list[float]) -> Verdict:
    """A plain Total with no date, at the end of a dated table, is no row whatever its figure."""
    filled = [total for figure, total in zip(line.figures, sums, strict=True) if figure] or sums
    reason = f"is labelled as a total, but the rows add up to {filled[-1]:,.2f}"
    return Verdict(reason, doubtful=not (line.plain and line.keyless))
