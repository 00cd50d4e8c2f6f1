"""Take out the lines that are not data, and stop at any doubtful one that the user has not settled."""

from collections.abc import Collection
from typing import Any

from fivesteps.tables.cells import Connection, numbered, one, printable, shown
from fivesteps.tables.files.dates import DATE
from fivesteps.tables.files.layout import find_layout
from fivesteps.tables.files.margins import judge_margins
from fivesteps.tables.files.skimming import SHEET_LINES, judge_table
from fivesteps.tables.files.staging import Cells
from fivesteps.tables.options import DoubtfulLines, Options, TableError

_LISTED = 8  # doubtful lines that an error shows


def remove_non_data(db: Connection, cells: Cells, options: Options) -> None:
    """Define `cells` as the `lines` that are data and list the rest as skipped, or raise `DoubtfulLines`."""
    skip, keep = options.skip, options.keep
    layout = find_layout(db, len(cells.names), options.decimal)
    blank = db.execute(f"SELECT line FROM lines WHERE {layout.is_blank}").fetchall()
    cells.skipped |= {line: ("blank", "") for (line,) in blank}
    verdicts = judge_table(db, layout, cells, keep)
    if one(db, "SELECT count(*) FROM lines")[0] <= SHEET_LINES:
        for settled in {frozenset(), frozenset(verdicts)}:  # a margin may have a total of its own
            verdicts = judge_margins(db, layout, settled | skip.numbers) | verdicts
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
            doubts.append({"line": line, "reason": printable(verdicts[line].reason), "text": printable(text)})
    if doubts:
        raise DoubtfulLines(_question(doubts), doubts)
    cells.skipped |= removed
    kept = numbered(texts.keys() - removed.keys())
    columns = [f"c{i}" for i in range(len(cells.names))]
    for i, pattern in layout.keys.items():
        if pattern == DATE and len(texts) > len(removed):  # a label that stood in place of a date is not one
            is_label = f"line IN {kept} AND NOT regexp_full_match(c{i}, '{DATE}')"
            columns[i] = f"if({is_label}, NULL, c{i}) AS c{i}"
    db.execute(
        f"""CREATE TABLE skipped AS FROM {numbered(cells.skipped)};
        CREATE VIEW cells AS SELECT line, {", ".join(columns)} FROM lines ANTI JOIN skipped USING (line)"""
    )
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


def _texts(db: Connection, lines: Collection[int]) -> dict[int, str]:
    found = db.execute(f"FROM lines WHERE line IN {numbered(lines)}").fetchall()
    return {line: shown(" | ".join(filter(None, row))) for line, *row in found if any(row)}


def _question(doubts: list[dict[str, Any]]) -> str:
    listed = [f"  line {doubt['line']} {doubt['reason']}: {doubt['text']}" for doubt in doubts[:_LISTED]]
    which = ",".join(str(doubt["line"]) for doubt in doubts)
    if len(doubts) > _LISTED:
        listed.append(f"  and {len(doubts) - _LISTED:,} more")
        which = "doubtful"
    advice = f"Pass --skip {which} to leave out, or --keep {which} to count as data."
    return "\n".join([f"{len(doubts):,} line(s) may or may not be data:", *listed, advice])
