"""Read dates as people write them: `31.01.2026`, `1/31/26 2:05 PM`, `Sat, 31st Jan 2026`."""

from dataclasses import replace

from fivesteps.tables.cells import Connection, one
from fivesteps.tables.files.readings import Reading, example, odd_value

_DAY = (
    r"\d{1,4}[-/.] ?\d\d?[-/.] ?\d{1,4}|\d\d?\w{0,2}[-. ]+[^\d ]{3,9}[- ]\d+|[^\d ]{3,9} \d\d?\w{0,2},? \d{4}"
)
DATE = rf"([A-Za-z]{{3,9}},? )?({_DAY})\.?([ T,]+(at |as of )?\d.*)?"  # roughly, and in any language
_ORDERS = {
    None: ["%Y-%m-%d", "%Y-%b-%d"]
    + [f"{d}-{y}" for y in ("%y", "%Y") for d in ("%d-%b", "%b-%d", "%d-%B", "%B-%d")],
    "dmy": ["%d-%m-%Y", "%d-%m-%y"],
    "mdy": ["%m-%d-%Y", "%m-%d-%y"],
    "ymd": ["%y-%m-%d"],
}
_NOTES = {None: "", "dmy": "day first", "mdy": "month first", "ymd": "year first"}
_SHAPE = r"(?i)\d[-/.] ?\d\d?[-/.] ?\d\d|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec).*\d\d"
_ZONE = r"(z|utc|gmt|[+-]\d\d(:?\d\d)?)"
_TIME = rf"(t|[ ,]+(at )?)(\d\d?:\d\d(:\d\d(\.\d+)?)?(\pZ?[ap]m)?) ?{_ZONE}?$"
_CLOCKS = ["%H:%M:%S", "%H:%M", "%H:%M:%S.%n", "%I:%M%p", "%I:%M:%S%p"]


def _day(cell: str, timed: bool = True) -> str:
    """SQL for a cell's date in one spelling: `Sat, 31st Jan 2026 14:05` gives `31-jan-2026`."""
    day = f"split_part(lower({cell}), ' as of ', 1)"  # brokers add the day on which an entry took effect
    if timed:
        day = f"regexp_replace({day}, '{_TIME}', '')"
    noise = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+|(\d)(?:st|nd|rd|th)|(sep)t\b|\.$"
    return rf"regexp_replace(regexp_replace({day}, '{noise}', '\1\2', 'g'), '[-/., ]+', '-', 'g')"


def _clock(cell: str) -> str:
    clock = rf"regexp_replace(regexp_extract(lower({cell}), '{_TIME}', 3), '\pZ', '')"
    return f"try_strptime(coalesce(nullif({clock}, ''), '0:00'), {_CLOCKS})::TIME"


def _parse(day: str, form: str) -> str:
    """DuckDB's %Y takes any number, and would put 03/04/26 in the year 3."""
    parsed = f"try_strptime({day}, '{form}')"
    return f"CASE WHEN {parsed} >= '1000-01-01' THEN {parsed} END"


def read_dates(db: Connection, name: str, cell: str, count: int, asked: str | None) -> list[Reading]:
    """The ways to read the column under study as dates. It has none if it is something else."""
    standard = r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d:\d\d(\.\d+)?)?"
    shaped, iso, timed = one(
        db,
        rf"""SELECT sum(n), sum(n * regexp_full_match(cell, '{standard}')::INT),
                    bool_or(contains(cell, ':')) FROM seen WHERE regexp_matches(cell, '{_SHAPE}')""",
    )
    if (shaped or 0) * 2 < count:
        return []
    if iso == count and not example(db, "TRY_CAST(cell AS TIMESTAMP) IS NULL"):
        timed = timed and example(db, "cell::TIMESTAMP::TIME <> '00:00'")
        return [Reading("timestamp", f"{cell}::TIMESTAMP") if timed else Reading("date", f"{cell}::DATE")]

    db.execute(
        f"CREATE OR REPLACE TEMP TABLE days AS SELECT {_day('cell')} AS d, sum(n) AS n FROM seen GROUP BY 1"
    )
    forms = [form for order in _ORDERS.values() for form in order]
    counts = one(db, "SELECT " + ", ".join(f"count({_parse('d', form)})" for form in forms) + " FROM days")
    used = {form for form, n in zip(forms, counts, strict=True) if n}

    def date(day: str, order: str | None) -> str:
        parsers = [
            _parse(day, form) for form in dict.fromkeys(_ORDERS[None] + _ORDERS[order]) if form in used
        ]
        return f"coalesce({', '.join(parsers)})" if parsers else "NULL::TIMESTAMP"

    read, span = {}, {}
    for order in _ORDERS:
        read[order], span[order] = one(
            db,
            f"""SELECT coalesce(sum(n), 0), epoch(max(v)) - epoch(min(v))
                FROM (SELECT n, {date("d", order)} AS v FROM days) WHERE v IS NOT NULL""",
        )
    orders = [order for order in _ORDERS if read[order] == count]
    if None in orders:
        orders = [None]
    best = max(read, key=read.__getitem__)
    if not orders and read[best] * 2 < count:
        return []
    if not orders:
        kind = f"dates ({_NOTES[best]})" if best else "dates"
        raise odd_value(name, kind, example(db, f"{date(_day('cell'), best)} IS NULL"))
    # Most dd/mm/yy dates fit yy/mm/dd too. That rare order counts only if it puts them closer together.
    if "ymd" in orders and asked != "ymd" and any(span[o] <= span["ymd"] for o in orders if o != "ymd"):
        orders.remove("ymd")
    sample = ""
    if len(orders) > 1:
        sample = example(db, f"{date(_day('cell'), orders[0])} <> {date(_day('cell'), orders[-1])}")
        if not sample:  # as with 03/03/2026
            return [_reading(db, name, cell, date(_day(cell), orders[0]), timed)]
    readings = []
    for order in orders:
        reading = _reading(db, name, cell, date(_day(cell, timed), order), timed)
        note = ", ".join(filter(None, [_NOTES[order], reading.note]))
        readings.append(replace(reading, note=note, style=order, example=sample))
    return readings


def _reading(db: Connection, name: str, cell: str, date: str, timed: bool) -> Reading:
    """Add the time of day, if any. It stays as written, so that an order keeps the day that the shop saw."""
    if timed and (odd := example(db, f"{_clock('cell')} IS NULL")):
        raise odd_value(name, "dates with times", odd)
    if not timed or not example(db, f"{_clock('cell')} <> '00:00'"):
        return Reading("date", f"{date}::DATE")
    zoned = example(db, rf"regexp_matches(lower(cell), ':\d\d(\.\d+)? ?{_ZONE}$')")
    return Reading("timestamp", f"{date}::DATE + {_clock(cell)}", "time zones ignored" if zoned else "")


def read_day_numbers(db: Connection, cell: str) -> list[Reading]:
    """Read 20260131, or Excel's 46053. Only a column's name can tell these from other numbers."""
    compact = "CASE WHEN length({0}) = 8 THEN try_strptime({0}, '%Y%m%d')::DATE END"
    if not example(db, f"{compact.format('cell')} IS NULL"):
        return [Reading("date", compact.format(cell))]
    if not example(db, r"NOT regexp_full_match(cell, '[3-5]\d{4}')"):
        return [Reading("date", f"DATE '1899-12-30' + {cell}::INT", "from Excel's day numbers")]
    return []
