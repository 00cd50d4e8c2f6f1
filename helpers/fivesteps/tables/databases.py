"""Open one table of a database where it is, with the columns that its foreign keys lead to."""

import os
import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from fivesteps.tables.columns import Column, distinct_names, find_names, words
from fivesteps.tables.currencies import currency_column, currency_notes
from fivesteps.tables.engines.base import Engine, Field, ForeignKey, Relation, quoted
from fivesteps.tables.engines.duck import DuckDB
from fivesteps.tables.engines.sqlite import SQLite
from fivesteps.tables.options import MAX_COLUMNS, TableError
from fivesteps.tables.source import Source, Stored
from fivesteps.tables.study import study
from fivesteps.tables.table import Table

MAX_LINKS = 3  # in a row: an order line's order's customer's country
MAX_LINKED_COLUMNS = 100  # each is paid for in every request
_TABLES_LISTED = 100
_CURRENCY_KEY = r"\bcurrency( ?(id|key))?$"
_DELETED = r"(is )?(deleted|discarded)( (at|on))?"


def is_database(where: str | os.PathLike[str]) -> bool:
    """Anything like a URL counts, so that no message about a missing file repeats a password."""
    text = os.fspath(where)
    path = Path(text).expanduser()
    if os.path.isfile(path):  # noqa: PTH113, as Path.is_file raises on a long name
        return _file_engine(path) is not None
    return bool(re.search(r"^\W*\w[\w+:]+:[/\\]|://|password\s*=|:.*@", text, re.IGNORECASE))


def open_database(
    where: str | os.PathLike[str], table: str | None, text: Sequence[str] = (), missing: Sequence[str] = ()
) -> Table:
    engine = _connect(os.fspath(where))
    try:
        return _read(engine, _choose(engine, table), text, missing)
    except BaseException:
        engine.close()
        raise


def _file_engine(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            start = file.read(16)
    except OSError:
        return None  # the reader of files says why
    if start == b"SQLite format 3\0":
        return "sqlite"
    return "duckdb" if start[8:12] == b"DUCK" else None


def _connect(where: str) -> Engine:
    if re.match(r"\s*postgres(ql)?(\+\w+)?://", where, re.IGNORECASE):
        try:
            from fivesteps.tables.engines.postgres import PostgreSQL
        except ImportError as error:
            raise TableError("To read PostgreSQL, run `pip install 'psycopg[binary]'`.") from error
        return PostgreSQL(where.strip())  # a URL from a file of secrets ends in a line break
    path = Path(re.sub(r"^(sqlite|duckdb)(\+\w+)?:///", "", where)).expanduser().absolute()
    kind = _file_engine(path)
    if kind == "sqlite":
        return SQLite(path)
    if kind == "duckdb":
        return DuckDB.open(path)
    raise TableError(
        "There is no database there. Give the path of a SQLite or DuckDB file,"
        " or a URL such as postgresql://user@host/database. From any other engine, export a file."
    )


def _choose(engine: Engine, wanted: str | None) -> Relation:
    relations = engine.relations()
    if not relations:
        raise TableError("The database has no table that this user may read.")
    if wanted is None and len(relations) == 1:
        return relations[0]
    usual = {each: ".".join(each).removeprefix(f"{engine.default_schema}.") for each in relations}
    full = {each: ".".join(each) for each in relations}
    bare = {each: each.name for each in relations}
    in_quotes = {each: quoted(*each) for each in relations}
    for names in (usual, full, bare, in_quotes):
        for spell in (str, str.casefold):
            matches = [each for each, name in names.items() if wanted and spell(name) == spell(wanted)]
            if len(matches) == 1:
                return matches[0]
    listed = sorted(usual.values())
    if wanted and len(listed) > _TABLES_LISTED:
        listed = get_close_matches(wanted, listed, n=len(listed), cutoff=0)
    choices = ", ".join(map(repr, listed[:_TABLES_LISTED]))
    if len(listed) > _TABLES_LISTED:
        choices += f" and {len(listed) - _TABLES_LISTED:,} more"
    problem = f"{wanted!r} does not name one table that this user may read. " if wanted else ""
    raise TableError(f"{problem}Choose a table with --table NAME. The database has: {choices}.")


@dataclass(frozen=True)
class _Reached:
    """The chosen table, or one that a chain of foreign keys leads to."""

    relation: Relation
    fields: list[Field]
    alias: str = "t0"
    prefix: str = ""  # of its columns' names, such as "customer."
    joins: tuple[str, ...] = ()
    through: tuple[str, ...] = ()
    path: tuple[Relation, ...] = ()  # the tables that were joined on the way, this one included
    known: tuple[str, ...] = ()  # its key, whose values the foreign key already has


def _read(engine: Engine, relation: Relation, text: Sequence[str], missing: Sequence[str]) -> Table:
    source, notes = Source(engine, engine.table_sql(relation)), list(engine.notes)
    own = engine.fields(relation)
    if len(own) > MAX_COLUMNS:
        raise TableError(f"The table has {len(own):,} columns, and the limit is {MAX_COLUMNS}. Use a view.")
    found = _walk(source, _Reached(relation, own), notes)
    if not found:
        raise TableError("The table has no column of text, numbers or dates.")
    names = distinct_names([name for name, _ in found.values()])
    as_text = find_names(text, names)
    followed = {key for stored in source.stored.values() for key in stored.through}
    rows = source.count()
    columns = []
    for name, (key, (_, field)) in zip(names, found.items(), strict=True):
        # Where nothing gives the currency's name, its number must keep sums apart.
        is_currency = bool(re.search(_CURRENCY_KEY, words(field.name))) and key not in followed
        is_text = name in as_text or (is_currency and field.type in ("integer", "number"))
        columns.append(study(source, name, key, field, rows, is_text, missing, notes))
    own_columns = [column for column in columns if not source.through(column)]
    notes += _currency_notes(source, own_columns, columns) + _deletion_notes(source, own_columns)
    return Table(source, columns, name=relation.name, notes=notes, remarks=notes)


def _currency_notes(source: Source, own: list[Column], columns: list[Column]) -> list[str]:
    """An order's lines are in the order's currency, but a sale need not be in that of the buyer's country."""
    currencies = [currency_column(column, columns) for column in own]
    linked = dict.fromkeys(each.name for each in currencies if each and source.through(each))
    notes = [
        f"Took amounts to be in {name!r}. If they are not, use a view without that link." for name in linked
    ]
    return notes or currency_notes(own)


def _deletion_notes(source: Source, own: list[Column]) -> list[str]:
    """An application hides the rows that it has marked as deleted, so its own totals are lower than ours."""
    notes = []
    for column in own:
        if re.fullmatch(_DELETED, words(column.name)):
            marked = f"fold(CAST({column.key} AS text)) NOT IN ('0', 'false', 'f', 'no', 'n')"
            [(count,)] = source.fetch(f"SELECT count(*) FROM data WHERE {marked}")
            if count:
                notes.append(
                    f"{count:,} row(s) are marked in {column.name!r}, and count like any other."
                    " To leave them out, use a view."
                )
    return notes


def _walk(source: Source, start: _Reached, notes: list[str]) -> dict[str, tuple[str, Field]]:
    """Give each column a key and a name, the nearest first, and tell the source where it is."""
    engine = source.engine
    found: dict[str, tuple[str, Field]] = {}
    waiting, aliases, linked = deque([start]), 0, 0
    while waiting:
        table = waiting.popleft()
        if engine.hides_rows(table.relation):
            effect = f"under {table.prefix}*, the others are empty" if table.prefix else "only those count"
            notes.append(f"This user may see only some rows of {table.relation.name!r}: {effect}.")
        keys = {}
        for field in table.fields:
            name = table.prefix + field.name
            if field.type == "binary":
                notes.append(f"Column {name!r} holds binary data, and is not read.")
            elif field.name.lower() not in table.known:
                key = keys[field.name.lower()] = f"c{len(found)}"
                found[key] = (name, field)
                origin = (*table.relation, field.name)
                sql = f"{table.alias}.{quoted(field.name)}"
                source.stored[key] = Stored(sql, origin, table.joins, table.through)
        if len(table.path) == MAX_LINKS:
            continue
        for label, link in _links(engine, table):
            name = table.prefix + label
            fields = engine.fields(link.parent) if link.unique else []
            if not link.unique:
                notes.append(f"{name!r} is not followed: it leads to no unique key of {link.parent.name!r}.")
            elif not (_has(table.fields, link.columns) and _has(fields, link.parent_columns)):
                notes.append(f"{name!r} is not followed: this user may not read its key.")
            elif linked + len(fields) > MAX_LINKED_COLUMNS:
                notes.append(f"{name!r} is not followed: the limit is {MAX_LINKED_COLUMNS} linked columns.")
            else:
                aliases, linked = aliases + 1, linked + len(fields)
                alias = f"t{aliases}"
                own_keys = [keys[column.lower()] for column in link.columns if column.lower() in keys]
                reached = _Reached(
                    link.parent,
                    fields,
                    alias,
                    prefix=f"{name}.",
                    joins=(*table.joins, _join(engine, link, table.alias, alias)),
                    through=(*table.through, *own_keys),
                    path=(*table.path, link.parent),
                    known=tuple(column.lower() for column in link.parent_columns),
                )
                waiting.append(reached)
    return found


def _links(engine: Engine, table: _Reached) -> list[tuple[str, ForeignKey]]:
    """Foreign keys with labels: `buyer_id` gives `buyer`, and a key of several columns its table."""
    links = [link for link in engine.foreign_keys(table.relation) if link.parent not in table.path]
    links = list({(*link.columns, link.parent): link for link in links}.values())  # one may be declared twice
    labels = []
    for link in links:
        label = link.parent.name
        if len(link.columns) == 1:
            label = re.sub(r"(?:^|[_ ])(?i:id)$|(?<=[a-z])(?:Id|ID)$", "", link.columns[0]) or label
        labels.append(label)
    labelled = []
    for label, link in zip(labels, links, strict=True):
        if labels.count(label) > 1:
            label = f"{link.parent.name}({', '.join(link.columns)})"
        labelled.append((label, link))
    return sorted(labelled, key=lambda pair: pair[0])


def _has(fields: Sequence[Field], names: Sequence[str]) -> bool:
    return {name.lower() for name in names} <= {field.name.lower() for field in fields}


def _join(engine: Engine, link: ForeignKey, child: str, parent: str) -> str:
    """A left join keeps every row, and a unique key gives each at most one partner."""
    conditions = [
        comparison.format(child=f"{child}.{quoted(column)}", parent=f"{parent}.{quoted(target)}")
        for comparison, column, target in zip(
            link.comparisons, link.columns, link.parent_columns, strict=True
        )
    ]
    return f"LEFT JOIN {engine.table_sql(link.parent, joined=True)} AS {parent} ON {' AND '.join(conditions)}"
