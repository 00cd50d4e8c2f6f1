"""Give each column a name and a type. Every value has a say, not only a sample."""

import re
from dataclasses import replace

from tqdm import tqdm

from fivesteps.tables.cells import EXACT, Connection, literal, one
from fivesteps.tables.columns import (
    CODE_NAME,
    CONTACT,
    CONTACT_NAME,
    FEW,
    PHONE_NAME,
    Column,
    distinct_names,
    find_names,
    words,
)
from fivesteps.tables.engines.base import Field
from fivesteps.tables.files.dates import DATE, read_dates, read_day_numbers
from fivesteps.tables.files.numbers import is_number, read_numbers
from fivesteps.tables.files.readings import Reading, example, settle
from fivesteps.tables.files.staging import Cells, values_of
from fivesteps.tables.options import DECIMAL_MARKS, Options
from fivesteps.tables.secrets import SECRET, is_named_like_a_secret

# These mean "no value" only among numbers and dates. Among text, NA may be Namibia.
_MISSING = ["n/a", "n.a.", "na", "nan", "nat", "null", "none", "nil", "\\n", "?", "-", "--", "–", "—", "#n/a"]
_MISSING += [":", "..", "...", "…", "0000-00-00", "0000-00-00 00:00:00"]
_MISSING += ["#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "$-", "$ -", "- €", "£-"]
_DATE_NAME = r"(?<!to )\b(date|datum)\b|^day$"  # but not "Sales to date"
_CURRENCY_NUMBER = r"\bcurrency (id|code)$"  # as text, it keeps sums apart
# Digits that are not for arithmetic: padded, a phone, too long, an IP address, or a part such as 12E3.
_CODE = r"0\d[\d ]*|\+\d[\d ]{8,}|\d{16,}|\d{3} \d{3} \d{4}|(\d{1,3}\.){3}\d\d?|\d+E\d+"


def type_columns(db: Connection, cells: Cells, options: Options) -> list[Column]:
    """Turn the table `cells` into the typed table `data`."""
    counts = one(db, f"SELECT {', '.join(f'count(c{i})' for i in range(len(cells.names)))} FROM cells")
    kept = [i for i, name in enumerate(cells.names) if name or counts[i]]
    names = dict(zip(kept, distinct_names([cells.names[i] or f"column {i + 1}" for i in kept]), strict=True))
    as_text = find_names(options.text, list(names.values()))
    found = {}
    for i in tqdm(kept, "Checking columns", delay=2, leave=False, disable=not options.progress):
        if names[i] in as_text or re.search(_CURRENCY_NUMBER, words(names[i])):
            found[i] = [_text(f"(c{i}::VARCHAR)")]
        elif cells.fields and cells.fields[i].type not in ("text", "binary"):
            found[i] = [_typed(db, f"c{i}", cells.fields[i])]
        else:
            found[i] = [] if options.missing else _plain_reading(db, names[i], f"c{i}")
            found[i] = found[i] or _readings(db, names[i], f"c{i}", options)

    chosen = {options.dates} | {style for style, mark in DECIMAL_MARKS.items() if mark == options.decimal}
    certain = [readings[0] for readings in found.values() if len(readings) == 1]
    readings = {i: settle(names[i], found[i], certain, chosen, cells.separator) for i in kept}
    selected = [f"{reading.sql} AS c{i}" for i, reading in readings.items()]
    selected += [f"{r.unit_sql} AS c{i}_unit" for i, r in readings.items() if len(r.units) > 1]
    with tqdm(desc="Converting", total=2, delay=2, leave=False, disable=not options.progress) as bar:
        db.execute(f"CREATE TABLE data AS SELECT {', '.join(selected)} FROM cells")
        for (table,) in db.execute(
            "SELECT table_name FROM duckdb_tables() WHERE table_name <> 'data'"
        ).fetchall():
            db.execute(f"DROP TABLE {table}")
        bar.update()
        return [_column(db, names[i], f"c{i}", readings[i]) for i in kept]


def _plain_reading(db: Connection, name: str, key: str) -> list[Reading]:
    """A short cut for a column as programs write it, where one pattern shows that a cast is right."""
    values = values_of(db, key, "cells")
    first = [cell for (cell,) in db.execute(f"SELECT {key} FROM cells LIMIT 200").fetchall() if cell]
    name = words(name)

    def all_match(pattern: str, test: str = "") -> bool:
        """The first cells fit the pattern, and so do the rest, unless there is another `test` for them."""
        if not first or not all(re.fullmatch(pattern, cell) for cell in first):
            return False
        fits = test or f"regexp_full_match(cell, '{pattern}')"
        return bool(one(db, f"SELECT bool_and({fits}) FROM {values}")[0])

    if re.search(PHONE_NAME, name):
        return []
    if "DISTINCT" not in values and not any(map(_is_value, first)):
        # Names or ids that all differ are slow to study one by one, and a fair sample shows them to be text.
        drawn = set(db.execute(f"SELECT {key} FROM cells WHERE hash(line) % 500 = 0").fetchall())
        if len(drawn) > 100 and not any(cell and _is_value(cell) for (cell,) in drawn):
            return [_text(key)]
    whole = r"-?(0|[1-9]\d{0,11})"
    if not re.search(_DATE_NAME, name) and all_match(whole, f"strlen(cell) < 13 AND {_survives('BIGINT')}"):
        return [Reading("integer", f"{key}::BIGINT")]
    if re.search(CODE_NAME, name):
        return []
    scale = max((len(cell.partition(".")[2]) for cell in first), default=0)
    if scale in (1, 2, 4, 5) and all_match(rf"{whole}(\.\d{{1,{scale}}})?"):  # 12.500 may be twelve thousand
        return [Reading("decimal", f"{key}::DECIMAL(18, {scale})", "'.' marks decimals", "point")]
    day = r"\d{4}-\d\d-\d\d"
    if all_match(day, f"strlen(cell) = 10 AND {_survives('DATE')}"):
        return [Reading("date", f"{key}::DATE")]
    moment = day + r"[ T]\d\d:\d\d:\d\d(\.\d+)?"
    exists = f"regexp_full_match(cell, '{moment}') AND TRY_CAST(cell AS TIMESTAMP) IS NOT NULL"
    if any(cell[11:].strip("0:.") for cell in first) and all_match(moment, exists):
        return [Reading("timestamp", f"{key}::TIMESTAMP")]
    return []


def _survives(kind: str) -> str:
    """As SQL: the cell is the same when cast and written back, which 007 is not."""
    return f"TRY_CAST(cell AS {kind})::VARCHAR IS NOT DISTINCT FROM cell"


def _is_value(cell: str) -> bool:
    return is_number(cell, ".") or is_number(cell, ",") or bool(re.match(DATE, cell))


def _readings(db: Connection, name: str, key: str, options: Options) -> list[Reading]:
    """Study a column of text through `seen`: each distinct cell, its count `n`, and its first line."""
    missing = ", ".join(literal(marker.lower()) for marker in [*_MISSING, *options.missing])
    db.execute(
        f"""CREATE OR REPLACE TEMP TABLE seen AS
        SELECT {key} AS cell, count(*) AS n, min(line) AS line FROM cells
        WHERE {key} IS NOT NULL GROUP BY 1"""
    )
    dropped = db.execute(f"DELETE FROM seen WHERE lower(cell) IN ({missing}) RETURNING n").fetchall()
    cell = f"if(lower({key}) IN ({missing}), NULL, {key})" if dropped else key
    count, digits, codes, punctuated, wrapped = one(
        db,
        rf"""SELECT sum(n), sum(n * regexp_matches(cell, '\d')::INT),
                    bool_or(regexp_full_match(cell, '{_CODE}')),
                    bool_or(NOT regexp_full_match(cell, '\d+(\.0)?')),
                    bool_or(prefix(cell, '=') OR prefix(cell, '{EXACT}')) FROM seen""",
    )
    text = [_text(key) if wrapped else Reading("text", key)]
    if not count or digits * 2 < count:
        return text
    if punctuated and re.search(CODE_NAME, words(name)):
        return text
    readings = read_day_numbers(db, cell) if re.search(_DATE_NAME, words(name)) else []
    if not readings and punctuated:
        readings = read_dates(db, name, cell, count, options.dates)
    codes = codes or re.search(PHONE_NAME, words(name))
    if not readings and (not codes or example(db, r"regexp_matches(cell, '\d,\d\d?\D*$|^[^.]*\.\d\d?\D*$')")):
        readings = read_numbers(db, name, cell, count)
    if dropped:
        note = f"{sum(n for (n,) in dropped):,} marker(s) such as N/A read as empty"
        readings = [replace(r, note=", ".join(filter(None, [r.note, note]))) for r in readings]
    return readings or text


def _text(cell: str) -> Reading:
    """Exporters write ="007" to stop Excel from dropping the zeros."""
    unwrapped = f"""if({cell} LIKE '="%"', {cell}[3:-2], {cell})"""
    return Reading("text", f"if(starts_with({cell}, '{EXACT}'), {cell}[2:], {unwrapped})")


def _typed(db: Connection, key: str, field: Field) -> Reading:
    if field.type == "float":
        for scale in (2, 4, 6):  # money that was stored as floats becomes exact again
            fits = f"abs({key}) < 1e11 AND abs({key} - round({key}, {scale})) <= abs({key}) * 1e-15"
            if one(db, f"SELECT bool_and({fits}) FROM cells")[0]:
                return Reading("decimal", f"{key}::DECIMAL(18, {scale})")
    return Reading(field.type, key, field.note)


def _column(db: Connection, name: str, key: str, reading: Reading) -> Column:
    is_text = reading.type == "text"
    may_be_a_code = is_text or reading.type == "integer"
    contact = may_be_a_code and bool(re.search(CONTACT_NAME, words(name)))
    secret = may_be_a_code and is_named_like_a_secret(name, is_text)
    if reading.type in ("decimal", "float") and re.search(PHONE_NAME, words(name)):
        contact = one(db, f"SELECT bool_and({key} = round({key})) FROM data")[0] is True  # saved as floats
    values = None
    if is_text:
        # One address is enough: a column of notes can leak a customer as well as a column of emails.
        found = f"bool_or(regexp_matches({key}, ?)) OVER ()"
        common = db.execute(
            f"""SELECT {key}, {found}, {found} FROM data WHERE {key} IS NOT NULL
            GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT {FEW + 1}""",
            [CONTACT, SECRET],
        ).fetchall()
        values = tuple(value for value, _, _ in common) if len(common) <= FEW else None
        contact = contact or any(has_contact for _, has_contact, _ in common)
        secret = secret or any(has_secret for _, _, has_secret in common)
    return Column(name, key, reading.type, reading.note, reading.units, contact, values, secret)
