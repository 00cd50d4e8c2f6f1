"""Lines of words: repeated headers, units, headings and small print. Each would count as a row."""

import re

from fivesteps.tables.files.layout import Layout
from fivesteps.tables.files.lines import Line, Verdict, Verdicts

_SMALL_PRINT = re.compile(
    r"(\S+ ){4}"  # five words or more
    r"|:( |$)|\w{4}\.$"  # a colon, or a sentence's full stop
    r"|^[-=*_#`©(]|^(end of|generated|printed|exported|page \d)",
    re.IGNORECASE,
)
_RULED = r"[-=*_+~ ]{3,}"


def judge_furniture(lines: list[Line], layout: Layout, names: list[str]) -> Verdicts:
    """Lines that repeat, explain or underline the header."""
    verdicts = {}
    for line in lines[:-1][:2]:
        if not (_is_units(line, layout) or _numbers_the_columns(line, layout)):
            break
        verdicts[line] = Verdict("part of the header")
    for line in lines:
        if _repeats(line, names):
            verdicts[line] = Verdict("repeats the header")
        elif not line.has_figures and re.fullmatch(_RULED, "".join(line.filled)):
            verdicts[line] = Verdict("a ruled line")
    return verdicts


def _repeats(line: Line, names: list[str]) -> bool:
    """Every name, or all but the first where no figure stands, as in Starters and then Reserves."""
    same = [
        name.lower().split() == (cell or "").lower().split()
        for name, cell in zip(names, line.cells, strict=False)
        if name
    ]
    return bool(same) and (all(same) or (len(same) > 2 and all(same[1:]) and not line.has_figures))


def _is_units(line: Line, layout: Layout) -> bool:
    """Directly below the header, words such as `kg` stand where figures belong, and nothing names a row."""
    filled = {i: cell for i, cell in enumerate(line.cells) if cell}
    names_a_row = any(i not in layout.figures and cell[0] not in "([-" for i, cell in filled.items())
    has_unit = not filled.keys().isdisjoint(layout.figures)
    return has_unit and not line.has_figures and not line.keyed and (line.keyless or not names_a_row)


def _numbers_the_columns(line: Line, layout: Layout) -> bool:
    """Official forms put (1), (2), (3) below the names, above columns of text too."""
    numbers = [cell.strip("()[]") for cell in line.filled]
    has_text = len(layout.figures) + len(layout.keys) < len(layout.usual)
    return has_text and len(numbers) > 3 and numbers == [str(n + 1) for n in range(len(numbers))]


def is_prose(line: Line, layout: Layout) -> bool:
    """Mostly empty, with no figures and no date."""
    if line.has_figures or (line.keyed and layout.is_dated):
        return False
    filled = len(line.filled)
    return filled * 2 <= len(layout.usual) or (filled <= 2 and (line.keyless or line.plain))


def judge_prose(
    lines: list[Line], totals: set[Line], beyond: set[Line], layout: Layout, blanks: set[int]
) -> Verdicts:
    """Such a line is a row with empty cells, unless something sets it apart from the rows."""
    settled = totals | beyond
    rows = [line.number for line in lines if line not in settled and not is_prose(line, layout)]
    end = max(rows, default=0)
    breaks = blanks | {line.number for line in totals}
    footer = min((number for number in breaks if number > end), default=lines[-1].number)
    has_headings = is_prose(lines[0], layout)
    verdicts = {}
    for line in lines:
        if not is_prose(line, layout):
            continue
        is_lone = len(line.filled) == 1 and bool(layout.figures)
        follows_a_break = line.number - 1 in breaks
        reads_as_footer = line.keyless or line.plain or _SMALL_PRINT.search(" ".join(line.filled[:1]))
        if line.number > footer or (line.number > end and reads_as_footer):
            verdicts[line] = Verdict("a footer")
        elif layout.figures and (line.keyless or (line.plain and follows_a_break)):
            verdicts[line] = Verdict("a heading or note", doubtful=len(line.filled) > 2)
        elif follows_a_break and _has_words_for_figures(line, layout):
            verdicts[line] = Verdict("a page's title")
        elif is_lone and (len(totals) > 1 or (has_headings and follows_a_break)):
            verdicts[line] = Verdict("a heading or note")
        elif is_lone and has_headings and len(layout.usual) > 2:
            verdicts[line] = Verdict("may be a heading", doubtful=True)
    return verdicts


def judge_second_table(lines: list[Line], layout: Layout, blanks: set[int]) -> Verdicts:
    """After a blank line, words that stand where figures belong are a footer, or a second table's header."""
    last_row = max((line.number for line in lines if line.has_figures or line.keyed), default=0)
    headings = {line.number for line in lines if len(line.filled) == 1 and line.number - 1 in blanks}
    breaks = blanks | headings
    for n, line in enumerate(lines):
        if line.number - 1 not in breaks or line.has_figures or line.keyed:
            continue
        has_names = _has_words_for_figures(line, layout)
        is_last_block = line.number > last_row
        if is_last_block and (has_names or (line.undated and layout.figures)):
            return dict.fromkeys(lines[n:], Verdict("a footer"))
        if has_names:
            return dict.fromkeys(lines[n:], Verdict("may belong to another table", doubtful=True))
    return {}


def _has_words_for_figures(line: Line, layout: Layout) -> bool:
    return any(re.search(r"[^\W\d]{4}", line.cells[i] or "") for i in layout.figures)
