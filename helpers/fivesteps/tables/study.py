"""Learn what a database's column holds, by asking the database. Every value has a say."""

import re
from collections.abc import Sequence
from dataclasses import replace

from fivesteps.tables.cells import literal, shown
from fivesteps.tables.columns import CODE_NAME, CONTACT_NAME, FEW, Column, words
from fivesteps.tables.engines.base import Field
from fivesteps.tables.secrets import SECRET, is_named_like_a_secret
from fivesteps.tables.source import PRIVATE, Source, looks_private

_SAMPLE = 20_000  # rows, enough to see that a column has many values without grouping all of it

# Only days that exist, since one 30 February would make every cast of its column fail.
_MONTH_AND_DAY = "(0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31"
_FOURTH = "(0[48]|[2468][048]|[13579][26])"
_DAY = f"([0-9]{{4}}-({_MONTH_AND_DAY})|([0-9]{{2}}{_FOURTH}|{_FOURTH}00)-02-29)"
_ZONE = "(Z|[+-][0-9]{2}(:?[0-9]{2})?)"
_TIME = rf"[ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\.[0-9]+)?{_ZONE}?)?"
# Text is read as another type only where it has one meaning. A leading zero or a 16th digit marks a code.
_WRITTEN = {
    "date": f"^{_DAY}$",
    "timestamp": f"^{_DAY}({_TIME})?$",
    "number": r"^-?(0|[1-9][0-9]{0,14})(\.[0-9]+(e[+-][0-9]{2})?)?$",
}
_THOUSANDS = r"-?[0-9]{1,3}(\.[0-9]{3})?"  # 12.500 may be twelve thousand five hundred
_OTHERWISE_WRITTEN = {
    "dates": r"\d{4}[-/]\d\d?[-/]\d\d?([ T].*)?|\d\d?[-/.]\d\d?[-/.]\d{4}( .*)?",
    "amounts": r"-?[$€£]? ?-?\d{1,3}([,. ]?\d{3})*([.,]\d\d)? ?[$€£]?",
}
_TIME_NAME = r"\b(at|(?<!to )date|timestamp|created|updated|modified)$"
_CLOCKS = {"seconds": 1, "milliseconds": 1000, "microseconds": 1_000_000}
_THIS_CENTURY = (946_684_800, 4_102_444_800)  # in seconds since 1970
_CONTACT_NAME = CONTACT_NAME + r"|\w(address|email)\d?\b|\bip$"  # PostgreSQL lowers ShipAddress
_AREA = r"(city|town|district|county|state|province|region|country)( (id|code|name))?"


def study(
    source: Source,
    name: str,
    key: str,
    field: Field,
    rows: int,
    as_text: bool,
    missing: Sequence[str],
    notes: list[str],
) -> Column:
    """Describe the column, and leave in the source the SQL that gives it its type."""
    _, table, _ = source.stored[key].origin
    kind, note = field.type, field.note
    if as_text and kind != "text":
        kind, note = "text", ""
    else:
        _wrap(source, key, field.sql)

    values: list[str] = []
    doubts: list[str] = []
    if kind == "text":
        _wrap(source, key, source.engine.functions["as_text"])
        values = _commonest(source, key, rows)
        if not as_text:
            kind = _read_text(source, name, key, values, missing, doubts)
            if kind == "timestamp" and any(re.search(rf":[\d.]+{_ZONE}$", value) for value in values):
                note = "in UTC"
    is_number = kind in ("number", "integer", "decimal", "float")
    if is_number and re.search(_TIME_NAME, words(field.name)) and (clock := _read_clock(source, key)):
        kind, note, is_number = "timestamp", f"{clock} since 1970, in UTC", False

    contact = _is_named_like_a_contact(name, field)
    secret = is_named_like_a_secret(field.name, kind == "text", table)
    if kind == "text" and not secret:
        found = _private_values(source, key, values)
        secret = any(re.search(SECRET, value) for value in found)
        contact = contact or (bool(found) and not secret)
    elif kind != "text" and (contact or secret) and not (is_number and _is_whole(source, key)):
        contact = secret = False  # a phone bill, or when a password was changed
    if kind in ("number", "float"):
        kind = _read_floats(source, key, may_be_whole=kind == "number")

    if not (secret or contact):
        notes += doubts
    few = tuple(values) if kind == "text" and len(values) <= FEW else None
    return Column(name, key, kind, note, units=(), contact=contact, values=few, secret=secret)


def _wrap(source: Source, key: str, template: str) -> None:
    stored = source.stored[key]
    source.stored[key] = replace(stored, sql=template.format(stored.sql))


def _commonest(source: Source, key: str, rows: int) -> list[str]:
    """Every value, or more than FEW of them."""

    def among(table: str) -> list[str]:
        found = source.fetch(
            f"""SELECT v FROM (SELECT {key} AS v, count(*) AS n FROM {table} GROUP BY 1) AS seen
            WHERE trim(v) != '' ORDER BY n DESC, v LIMIT {FEW + 1}"""
        )
        return [value for (value,) in found]

    values = among(f"(SELECT {key} FROM data LIMIT {_SAMPLE}) AS head")
    if rows > _SAMPLE and len(values) <= FEW:
        return among("data")
    return values


def _read_text(
    source: Source, name: str, key: str, values: list[str], missing: Sequence[str], notes: list[str]
) -> str:
    """The type of a column of text: dates and numbers are often kept as such, above all in SQLite."""
    blanks = ["", "0000-00-00", "0000-00-00 00:00:00", *missing]
    filled = [value.strip(" ") for value in values if value.strip(" ") not in blanks]
    listed = ", ".join(map(literal, blanks)).replace("{", "{{").replace("}", "}}")
    if any("." in value for value in filled) and all(re.fullmatch(_THOUSANDS, value) for value in filled):
        notes.append(f"Column {name!r} stays text, since a point in it may mark decimals or thousands.")
        return "text"
    if re.search(CODE_NAME, words(name)) and any("." in value for value in filled):
        return "text"  # version 1.10 is not version 1.1

    as_stored, doubt = source.stored[key], None
    _wrap(source, key, f"CASE WHEN trim({{0}}) NOT IN ({listed}) THEN trim({{0}}) END")
    for kind, pattern in _WRITTEN.items():
        odd = [value for value in filled if not re.search(pattern, value)]
        if len(odd) * 2 > len(filled) or not filled:
            continue
        if not odd and len(values) > FEW:
            sql = f"SELECT {key} FROM data WHERE NOT matches({key}, $1) LIMIT 1"
            odd = [value for (value,) in source.fetch(sql, [pattern])]
        if not odd:
            _wrap(source, key, source.engine.functions["as_float" if kind == "number" else f"as_{kind}"])
            return kind
        if not odd[0].isdigit():  # which is a code
            doubt = f"{shown(odd[0])!r} is not a {kind}"
    source.stored[key] = as_stored
    if doubt:
        notes.append(f"Column {name!r} stays text, since {doubt}. If that means empty, pass --missing VALUE.")
    elif not all(re.fullmatch(r"[\d ]*", value) for value in filled):
        for what, pattern in _OTHERWISE_WRITTEN.items():
            if all(re.fullmatch(pattern, value) for value in filled):
                notes.append(
                    f"Column {name!r} stays text, since {what} such as {shown(filled[0])!r} are not read"
                    " in a database. Convert them in a view, or export the table to a file."
                )
    return "text"


def _read_clock(source: Source, key: str) -> str | None:
    """The unit of a column of Unix times, if it is one. There, 0 means never."""
    [(low, high)] = source.fetch(f"SELECT min({key}), max({key}) FROM data WHERE {key} != 0")
    first, last = _THIS_CENTURY
    for clock, each_second in _CLOCKS.items():
        if low and first * each_second <= low and high <= last * each_second:
            _wrap(source, key, f"nullif({{0}}, 0) / {each_second}.0")
            _wrap(source, key, source.engine.functions["from_unix"])
            return clock
    return None


def _holds_for_all(source: Source, condition: str) -> bool:
    return not source.fetch(f"SELECT 1 FROM data WHERE NOT ({condition}) LIMIT 1")


def _is_whole(source: Source, key: str) -> bool:
    return _holds_for_all(source, f"{key} = round({key}) OR abs({key}) > 1e15")


def _read_floats(source: Source, key: str, may_be_whole: bool) -> str:
    """Money that was stored as floats becomes exact again."""
    if may_be_whole and _is_whole(source, key):
        return "integer"
    [(size,)] = source.fetch(f"SELECT sum(abs(CAST({key} AS float8))) FROM data WHERE abs({key}) < 1e11")
    if not size:  # nothing yet shows how fine its values will be
        return "float"
    for places in (2, 4, 6):
        scale = max(places, 4)  # with room for finer values that are written later
        if size * 10**scale > 1e18:  # a sum might not fit in 64 bits
            break
        scaled = f"{key} * 1e{places}"
        is_exact = f"abs({key}) < 1e11 AND abs({scaled} - round({scaled})) <= abs({scaled}) * 1e-15"
        if _holds_for_all(source, is_exact):
            _wrap(source, key, f"CAST(round(({{0}}) * 1e{scale}) AS BIGINT)")
            source.stored[key] = replace(source.stored[key], scale=scale, places=places)
            return "decimal"
    return "float"


def _is_named_like_a_contact(name: str, field: Field) -> bool:
    """The last link has a say, so `address.line1` is one. But `address.city` is as public as `city`."""
    own = words(field.name)
    link = name.removesuffix(field.name).removesuffix(".").rpartition(".")[2]
    return not re.fullmatch(_AREA, own) and bool(re.search(_CONTACT_NAME, words(f"{link} {own}")))


def _private_values(source: Source, key: str, values: list[str]) -> list[str]:
    """One address is enough: a column of notes can leak a customer as well as a column of emails."""
    found = list(filter(looks_private, values))
    if found or len(values) <= FEW:
        return found
    sql = f"SELECT {key} FROM data WHERE matches({key}, $1) LIMIT 1"
    return [value for (value,) in source.fetch(sql, [source.engine.pattern(PRIVATE)])]
