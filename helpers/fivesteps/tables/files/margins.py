"""Find totals that stand apart from their rows, as World does for each year, or a block of totals by kind.

Such lines share a value in some column, and together they hold exactly half of a column's sum. The largest
figure is one of theirs, so only its line's values need trying.
"""

from collections.abc import Collection

from fivesteps.tables.cells import Connection, numbered, one, shown
from fivesteps.tables.files.arithmetic import LIKELY, count_digits
from fivesteps.tables.files.layout import Layout
from fivesteps.tables.files.lines import Verdict


def judge_margins(db: Connection, layout: Layout, settled: Collection[int]) -> dict[int, Verdict]:
    """Among the lines that are not `settled`."""
    rows = f"lines ANTI JOIN {numbered(settled)} USING (line)"
    texts = [f"c{i}" for i in layout.usual if i not in layout.figures][:8]
    verdicts: dict[int, Verdict] = {}
    if not texts:
        return verdicts
    for figure in list(layout.figures.values())[-3:]:
        figures = f"(SELECT line, {figure} AS figure FROM {rows})"
        top, total, count = one(
            db, f"SELECT arg_max(line, abs(figure)), sum(figure), count(figure) FROM {figures}"
        )
        if not total or count_digits(total / 2) <= LIKELY:
            continue
        values = one(db, f"SELECT {', '.join(texts)} FROM lines WHERE line = {top}")
        for column, value in zip(texts, values, strict=True):
            alike = f"{rows} WHERE {column} IS NOT DISTINCT FROM ?"
            part, size = one(db, f"SELECT sum({figure}), count({figure}) FROM {alike}", [value])
            is_half = abs(2 * part - total) < 0.03 and 1 < size < count / 2
            # With only one other value, they are the two sides of an account.
            if is_half and one(db, f"SELECT count(DISTINCT coalesce({column}, '')) FROM {rows}")[0] > 2:
                like = f"with {shown(value)!r}" if value else "with that empty cell"
                verdict = Verdict(f"may be a total, since the lines {like} add up to all the others", True)
                lines = db.execute(f"SELECT line FROM {alike} AND {figure} IS NOT NULL", [value]).fetchall()
                verdicts |= {line: verdict for (line,) in lines}
    return verdicts
