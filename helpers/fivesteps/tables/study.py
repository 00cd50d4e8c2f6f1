"""Learn what a database's column holds, by asking the database. Every value has a say."""

import re
from collections.abc import Sequence
from dataclasses import replace

from fivesteps.tables.cells import literal, shown
from fivesteps.tables.columns import CONTACT, CONTACT_NAME, FEW, Column, words
from fivesteps.tables.engines.base import Field, for_python
from fivesteps.tables.source import Source

_SAMPLE = 20_000  # rows, enough to see that a column has many values without grouping all of it
_DAY = r"[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
_TIME = r"[ T][0-2][0-9]:[0-5][0-9](:[0-5][0-9](\.[0-9]+)?(Z|[+-][0-9]{2}:[0-9]{2})?)?"
# Text is read as another type only where it has one meaning. A leading zero or a 16th digit marks a code.
_WRITTEN = {
    "date": f"^{_DAY}$",
    "timestamp": f"^{_DAY}({_TIME})?$",
    "number": r"^-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?$",
}
_THOUSANDS = r"-?[0-9]{1,3}(\.[0-9]{3})?"  # 12.500 may be twelve thousand five hundred
_SECRET_NAME = r"\b(password|passwd|pwd|passphrase|secret|token|salt|hash|(api|private|access) ?key)\b"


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
    functions = source.engine.functions
    kind, note = field.type, field.note
    if as_text and kind != "text":
        kind, note = "text", ""
    else:
        _wrap(source, key, field.sql)

    values: list[str] = []
    if kind == "text":
        _wrap(source, key, functions["as_text"])
        values = _commonest(source, key, rows)
        if not as_text:
            kind = _read_text(source, name, key, values, missing, notes)
            if kind == "timestamp" and any(re.search(r"(Z|[+-]\d\d:\d\d)$", value) for value in values):
                note = "in UTC"
    if kind in ("number", "float"):
        kind = _read_floats(source, key, may_be_whole=kind == "number")

    own_words = words(field.name)
    private = kind in ("text", "integer") and bool(re.search(CONTACT_NAME, words(name)))
    if kind == "text":
        private = private or bool(re.search(_SECRET_NAME, own_words)) or _holds_contact(source, key, values)
    few = None
    if kind == "text" and len(values) <= FEW:
        few = tuple(values)
    return Column(name=name, key=key, type=kind, note=note, units=(), contact=private, values=few)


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
    return "text"


def _read_floats(source: Source, key: str, may_be_whole: bool) -> str:
    """Money that was stored as floats becomes exact again."""

    def fits(condition: str) -> bool:
        return not source.fetch(f"SELECT 1 FROM data WHERE NOT ({condition}) LIMIT 1")

    if may_be_whole and fits(f"{key} = round({key}) OR abs({key}) > 1e15"):
        return "integer"
    for places in (2, 4, 6):
        scaled = f"{key} * 1e{places}"
        if fits(f"abs({key}) < 1e11 AND abs({scaled} - round({scaled})) <= abs({scaled}) * 1e-15"):
            scale = max(places, 4)  # with room for finer values that are written later
            _wrap(source, key, f"CAST(round(({{0}}) * 1e{scale}) AS BIGINT)")
            source.stored[key] = replace(source.stored[key], scale=scale, places=places)
            return "decimal"
    return "float"


def _holds_contact(source: Source, key: str, values: list[str]) -> bool:
    """One address is enough: a column of notes can leak a customer as well as a column of emails."""
    pattern = re.compile(for_python(CONTACT))
    if any(pattern.search(value) for value in values):
        return True
    if len(values) <= FEW:
        return False
    sql = f"SELECT 1 FROM data WHERE matches({key}, $1) LIMIT 1"
    return bool(source.fetch(sql, [source.engine.pattern(CONTACT)]))
