"""Read numbers as people write them: `1.234,50 €`, `($1,234.50)`, `1 234.5-`, `12%`."""

import re
from dataclasses import replace
from functools import cache

from fivesteps.tables.cells import EXACT, Connection, literal, one
from fivesteps.tables.files.readings import Reading, example, odd_value
from fivesteps.tables.options import DECIMAL_MARKS, TableError

# Codes that are also words, such as ALL, TOP and CUP, are left out.
_CODES = (
    "AED|ARS|AUD|BDT|BGN|BHD|BRL|CAD|CHF|CLP|CNY|COP|CZK|DKK|DZD|EGP|ETB|EUR|GBP|GHS|HKD|HUF|IDR|ILS|INR|ISK"
    "|JOD|JPY|KES|KRW|KWD|KZT|LKR|MAD|MDL|MXN|MYR|NGN|NOK|NPR|NZD|OMR|PEN|PHP|PKR|PLN|QAR|RON|RSD|RUB|SAR"
    "|SEK|SGD|THB|TND|TRY|TWD|TZS|UAH|UGX|USD|UYU|VND|XAF|XOF|ZAR"
)
CURRENCY_CODES = _CODES.split("|")
_SIGNS = "[$¢£¥֏৳฿៛₠-₿＄￠￡￥]"
_CURRENCY = rf"[A-Z]{{1,2}}\$|{_SIGNS}|{_CODES}|[Ll]ei|LEI|zł|Kč|Ft|kr\.?|Fr\.|Rs\.?|Rp\.?"
_UNIT = f"(?:{_CURRENCY}|%)"
_SAME_UNIT = {"€": "EUR", "£": "GBP", "US$": "USD", "lei": "RON", "Lei": "RON", "LEI": "RON"}
_MINUS = "[-−–]"
_SPACE = "[ \xa0\u2009\u202f]"
_PLAIN = r"-?\d+(\.\d+)?"


@cache
def _pattern(mark: str) -> str:
    """Matches a whole cell that is a number, if `mark` is the decimal mark. Python and DuckDB both use it."""
    point, comma = (r"\.", ",") if mark == "." else (",", r"\.")
    grouped = rf"[1-9]\d{{0,2}}(({comma}\d{{3}})+|(({_SPACE}|['’])\d{{3}})+)"  # 1,234,567 or 1 234 567
    indian = r"[1-9]\d?(,\d\d)+,\d{3}"  # 12,34,567
    fraction = rf"{point}(\d+|-)"  # 10,- is ten exactly
    digits = rf"((\d+|{grouped}|{indian})({fraction})?|{point}\d+)([eE][-+]?\d{{1,3}})?"
    unit = f"({_SPACE}*{_UNIT}{_SPACE}*)?"
    forms = [
        f"'?({_MINUS}|[+]){_SPACE}*{unit}{digits}",  # -$5, and '-5 from exporters that guard against formulas
        f"{unit}({_MINUS}{_SPACE}*)?{digits}",  # $5 and $-5
        f"{unit}{digits}{unit}{_MINUS}",  # 5-
        rf"{unit}\({unit}{digits}{unit}\)",  # ($5)
    ]
    return f"({'|'.join(forms)}){unit}|{EXACT}.*"


def is_number(cell: str, mark: str) -> bool:
    return bool(re.fullmatch(_pattern(mark), cell))


def find_currency(text: str) -> str:
    """The currency in a column's name or a cell's format, such as `Cost (€)`, if there is one."""
    found = re.search(rf"{_SIGNS}|(?<![A-Za-z])({_CURRENCY})(?![A-Za-z])", text)
    return found[0] if found else ""


def rough_number(cell: str, mark: str) -> str:
    """SQL for a cell's value as a float, or NULL, before its column's type is known."""
    simple = cell if mark == "." else f"replace(replace({cell}, '.', '?'), ',', '.')"
    fits = f"regexp_full_match({cell}, {literal(_pattern(mark))})"
    finite = f"least(greatest(TRY_CAST({_plain(cell, mark)} AS DOUBLE), -1e100), 1e100)"
    slow = f"CASE WHEN {fits} THEN {finite} END"
    return f"coalesce(TRY_CAST({simple} AS DECIMAL(18, 6))::DOUBLE, {slow})"


def _plain(cell: str, mark: str) -> str:
    """SQL that rewrites a cell which matches `_pattern(mark)` in the form that DuckDB can cast."""
    bare = rf"regexp_replace({cell}, '{_UNIT}|^[^\d.,]+|{_MINUS}[^\d]*$|[^\deE{mark}+-]', '', 'g')"
    negative = rf"regexp_matches({cell}, '^[^\d]*(\(|{_MINUS})|[^.,]{_MINUS}[^\d]*$')"
    digits = rf"regexp_replace(replace({bare}, ',', '.'), '^[-+]', '')"
    stored = f"split_part({cell}[2:], ' ', 1)"  # a currency may follow
    return f"if(starts_with({cell}, '{EXACT}'), {stored}, if({negative}, '-', '') || {digits})"


def read_numbers(db: Connection, name: str, cell: str, count: int) -> list[Reading]:
    """The ways to read the column under study as numbers. It has none if it is text."""
    point, comma = (f"regexp_full_match(cell, {literal(_pattern(mark))})" for mark in ".,")
    numbers, as_point, as_comma, marked, measured, plain = one(
        db,
        f"""SELECT sum(n * (point OR comma)::INT), bool_and(point), bool_and(comma),
                   bool_or(regexp_matches(cell, '^[^{EXACT}]*[.,]\\d')),
                   bool_or((point OR comma) AND NOT regexp_full_match(cell, '\\d+')),
                   bool_and(regexp_full_match(cell, '{_PLAIN}'))
            FROM (SELECT *, {point} AS point, {comma} AS comma FROM seen)""",
    )
    if numbers < count:
        # A few words among whole numbers may be sizes or codes. Among amounts, they are mistakes.
        if numbers >= count * (0.5 if measured else 0.9):
            raise odd_value(name, "numbers", example(db, f"NOT ({point} OR {comma})"))
        return []
    if not (as_point or as_comma):
        both = " and ".join(example(db, f"NOT {fits}") for fits in (comma, point))
        raise TableError(
            f"Column {name!r} mixes decimal marks: {both}."
            " Correct the file, or pass --text COLUMN to keep the column as text."
        )
    units = () if plain else _units(db, name)
    is_dollars = as_point and marked and example(db, r"regexp_matches(cell, '^[-(]*[$£¥₹₦] ?\d+,\d{3}')")
    fits = {"point": as_point, "comma": as_comma and marked and not is_dollars}  # $1,200 is never $1.20
    sample = example(db, f"regexp_matches(cell, '^[^{EXACT}]*[.,]')") if marked else ""
    readings = []
    grouping = [mark for mark, other in (".,", ",.") if marked and example(db, f"contains(cell, '{other}')")]
    is_round = marked and not example(db, r"regexp_matches(cell, '[.,]\d\d[1-9]')")
    for style, mark in DECIMAL_MARKS.items():
        if fits[style] or (style == "comma" and not as_point):
            as_is = plain and mark == "."
            kind, sql_type = _type(db, "cell" if as_is else _plain("cell", mark))
            sql = f"CAST({cell if as_is else _plain(cell, mark)} AS {sql_type})"
            note = f"{mark!r} marks decimals" if marked else ""
            reading = Reading(kind, sql, note, style if marked else None, sample, units, _unit(cell))
            readings.append(replace(reading, grouped=mark in grouping, round=is_round))
    return readings


def _type(db: Connection, number: str) -> tuple[str, str]:
    """The narrowest type that rounds nothing."""
    scale, largest = one(
        db,
        rf"""SELECT max(length(regexp_extract(t, '\.\d*')[2:])
                        - coalesce(TRY_CAST(split_part(t, 'e', 2) AS INT), 0)),
                    max(abs(t::DOUBLE)) FROM (SELECT lower({number}) AS t FROM seen)""",
    )
    scale = max(scale, 0)
    if scale > 20 or largest >= 10 ** (30 - scale):  # leaves eight digits for sums
        return "float", "DOUBLE"
    precision = 18 if scale < 17 and largest < 10 ** (17 - scale) else 38
    if scale == 0:
        return "integer", "BIGINT" if precision == 18 else "HUGEINT"
    return "decimal", f"DECIMAL({precision}, {scale})"


def _unit(cell: str) -> str:
    same = " ".join(f"WHEN '{sign}' THEN '{code}'" for sign, code in _SAME_UNIT.items())
    found = f"nullif(regexp_extract({cell}, '{_UNIT}'), '')"
    code = f"nullif(regexp_extract({cell}, '{_CODES}'), '')"  # outranks the sign in "$5 CAD"
    return f"coalesce({code}, CASE {found} {same} ELSE {found} END)"


def _units(db: Connection, name: str) -> tuple[str, ...]:
    unit = _unit("cell")
    units = {
        found for (found,) in db.execute(f"SELECT DISTINCT {unit} FROM seen WHERE cell <> '0'").fetchall()
    }
    if "%" in units and len(units) > 1:  # is 0.2 beside 15% a fifth, or a fifth of one percent?
        raise odd_value(name, "percentages", example(db, f"{unit} IS DISTINCT FROM '%' AND cell <> '0'"))
    return tuple(sorted(units - {None}))
