"""Take out the lines that are not data, and stop at any doubtful one that the user has not settled."""

from collections import Counter
from collections.abc import Collection
from typing import Any

from fivesteps.tables.cells import Cells, Connection, one, printable, shown
from fivesteps.tables.lines import DATE, EDGE, SAMPLE, Layout, find_layout, read_lines
from fivesteps.tables.options import DoubtfulLines, Options, TableError
from fivesteps.tables.verdicts import Verdict, judge

_LISTED = 8  # doubtful lines that an error shows


def remove_non_data(db: Connection, cells: Cells, options: Options) -> None:
    """Move such lines from the table to `cells.skipped`, or raise `DoubtfulLines`."""
    skip, keep = options.skip, options.keep
    keys = ", ".join(f"c{i}" for i in range(len(cells.names)))
    for (line,) in db.execute(f"DELETE FROM cells WHERE coalesce({keys}) IS NULL RETURNING line").fetchall():
        cells.skipped[line] = ("blank", "")
    layout = find_layout(db, len(cells.names), options.decimal)
    verdicts = _judge_table(db, layout, cells)
    texts = _texts(db, {*verdicts, *skip.numbers, *keep.numbers})
    unknown = (keep.numbers | (skip.numbers - cells.skipped.keys())) - texts.keys()
    if unknown:
        raise TableError(
            f"No row starts on line {min(unknown)}. Check --skip and --keep, or pass --header LINE."
        )

    doubts, removed = [], {}
    for line, text in sorted(texts.items()):
        if line in keep.numbers:
            continue
        if line in skip.numbers or (verdicts[line].doubtful and skip.doubtful):
            removed[line] = ("skipped as asked", text)
        elif not verdicts[line].doubtful:
            removed[line] = (verdicts[line].reason, text)
        elif not keep.doubtful:
            doubts.append({"line": line, "reason": verdicts[line].reason, "text": printable(text)})
    if doubts:
        raise DoubtfulLines(_question(doubts), doubts)
    db.execute(f"DELETE FROM cells WHERE {_among(removed)}")
    cells.skipped |= removed
    kept = _among(texts.keys() - removed.keys())
    for i, pattern in layout.keys.items():
        if pattern == DATE:  # a label that stood in place of a date is not one
            db.execute(f"UPDATE cells SET c{i} = NULL WHERE {kept} AND NOT regexp_full_match(c{i}, '{DATE}')")
    for i in layout.keys:
        count, first = one(db, f"SELECT count(*), min(line) FROM cells WHERE c{i} IS NULL")
        if count:
            name = cells.names[i] or f"column {i + 1}"
            cells.notes.append(
                f"{count:,} row(s), first line {first}, have no {name!r}, so filters on it miss them."
            )
    short = [line for line in cells.short if line not in cells.skipped]
    if short:
        cells.notes.append(f"{len(short):,} line(s), first line {short[0]}, end before the last column.")


def _judge_table(db: Connection, layout: Layout, cells: Cells) -> dict[int, Verdict]:
    """The first lines show which shapes are ordinary, so that a long table need not be read line by line."""
    lines = read_lines(db, layout, f"(FROM cells LIMIT {SAMPLE})")
    verdicts = judge(lines, layout, cells)
    if one(db, "SELECT count(*) FROM cells")[0] <= len(lines):
        return verdicts
    unlabelled = [line for line in lines[EDGE:-EDGE] if not line.label]
    common = {shape for shape, count in Counter(line.shape for line in unlabelled).items() if count >= 5}
    ordinary = common - {line.shape for line in unlabelled if line.number in verdicts}
    return judge(read_lines(db, layout, "cells", ordinary), layout, cells)


def _texts(db: Connection, lines: Collection[int]) -> dict[int, str]:
    found = db.execute(f"FROM cells WHERE {_among(lines)}").fetchall()
    return {line: shown(" | ".join(filter(None, row))) for line, *row in found}


def _among(lines: Collection[int]) -> str:
    """Passed as one text, since DuckDB is slow to take in a long list."""
    if not lines:
        return "false"
    return f"line IN (SELECT unnest(string_split('{','.join(map(str, lines))}', ','))::BIGINT)"


def _question(doubts: list[dict[str, Any]]) -> str:
    listed = [f"  line {doubt['line']} {doubt['reason']}: {doubt['text']}" for doubt in doubts[:_LISTED]]
    which = ",".join(str(doubt["line"]) for doubt in doubts)
    if len(doubts) > _LISTED:
        listed.append(f"  and {len(doubts) - _LISTED:,} more")
        which = "doubtful"
    advice = f"Pass --skip {which} to leave out, or --keep {which} to count as data."
    return "\n".join([f"{len(doubts):,} line(s) may or may not be data:", *listed, advice])
