"""PostgreSQL. Each query has a read-only transaction of its own, which is rolled back."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.string import TextLoader

from fivesteps.tables.engines.base import (
    Cursor,
    Engine,
    Field,
    ForeignKey,
    Pool,
    Relation,
    Row,
    fold_sql,
    quoted,
    without_stray_marks,
)
from fivesteps.tables.options import TableError

_TYPES = {
    "int2": ("integer", "{0}"),
    "int4": ("integer", "{0}"),
    "int8": ("integer", "{0}"),
    "numeric": ("decimal", "nullif({0}, 'NaN')"),
    "money": ("decimal", "CAST({0} AS numeric)"),
    "float4": ("float", "nullif(CAST(CAST({0} AS text) AS float8), 'NaN')"),  # so that 19.99 stays 19.99
    "float8": ("float", "nullif({0}, 'NaN')"),
    "date": ("date", "{0}"),
    "timestamp": ("timestamp", "{0}"),
    "timestamptz": ("timestamp", "{0}", "in UTC"),  # the transaction's time zone
    "bytea": ("binary", "{0}"),
}
_RELATION = """(SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = $1 AND c.relname = $2)"""


class PostgreSQL(Engine):
    dialect = "postgres"
    errors = (psycopg.Error,)

    def __init__(self, url: str) -> None:
        self._pool = Pool(partial(_connect, _Settings(url)))
        [(schema, knows_unicode)] = self.fetch(
            """SELECT current_schema(), current_setting('server_encoding') = 'UTF8'
            AND EXISTS (SELECT FROM pg_collation WHERE collname = 'und-x-icu')"""
        )
        self.default_schema = schema
        if knows_unicode:  # the database's own locale may be C, where lower() knows only A to Z
            lowered = 'lower({0} COLLATE "und-x-icu") COLLATE "C"'
            folded = fold_sql("normalize({0})", lowered)
        else:
            folded = without_stray_marks('lower(btrim({0}) COLLATE "default") COLLATE "C"')
            self.notes = ["This server lacks UTF-8 or ICU, so its own locale decides which letters match."]
        self.functions = {
            "fold": folded,
            "matches": '({0} COLLATE "und-x-icu" ~ {1})' if knows_unicode else "({0} ~ {1})",
            "as_text": 'CAST({0} AS text) COLLATE "C"',
            "as_float": "CAST({0} AS float8)",
            "as_date": "CAST({0} AS date)",
            "as_timestamp": "CAST({0} AS timestamptz)",
            "from_unix": "to_timestamp({0})",
        }
        for period in ("day", "week", "month", "quarter", "year"):
            self.functions[f"start_of_{period}"] = f"date_trunc('{period}', CAST({{0}} AS timestamp))"

    @contextmanager
    def cursor(self, timeout: float) -> Iterator[Cursor]:
        connection = self._begin(timeout)

        def run(sql: str, parameters: Sequence[object]) -> list[Row]:
            return list(connection.execute(sql, parameters).fetchall())

        def stop() -> None:
            with suppress(psycopg.Error):
                connection.cancel_safe(timeout=5)

        try:
            yield Cursor(run, stop)
            connection.execute("ROLLBACK")
        except BaseException:
            connection.close()  # a stop may still be on its way, and must not meet another call's query
            raise
        self._pool.give_back(connection)

    def _begin(self, timeout: float) -> Any:
        """The server's own limit ends the query even if this process dies first."""
        milliseconds = min(math.ceil(timeout * 1000) + 1000, 2**31 - 1)
        begin = f"""BEGIN READ ONLY; SET LOCAL statement_timeout = {milliseconds}; SET LOCAL TimeZone = 'UTC';
            SET LOCAL DateStyle = 'ISO'; SET LOCAL standard_conforming_strings = on"""
        connection = self._pool.take()
        try:
            connection.execute(begin)
        except psycopg.OperationalError:  # it was dropped while idle, and so were the others
            connection.close()
            self._pool.discard_idle()
            connection = self._pool.take()
            connection.execute(begin)
        return connection

    def close(self) -> None:
        self._pool.close()

    def pattern(self, pattern: str) -> str:
        pattern = pattern.replace(r"[\pL", "[[:alpha:]").replace(r"\pL", "[[:alpha:]]")
        return pattern.replace(r"\b", r"\y")

    def hides_rows(self, relation: Relation) -> bool:
        return bool(self.fetch(f"SELECT row_security_active({_RELATION})", relation)[0][0])

    def table_sql(self, relation: Relation, joined: bool = False) -> str:
        """A key is unique in its own table, but not across the tables that inherit from it."""
        if joined and self.fetch(f"SELECT FROM pg_class WHERE oid = {_RELATION} AND relkind = 'r'", relation):
            return f"ONLY {quoted(*relation)}"
        return quoted(*relation)

    def relations(self) -> list[Relation]:
        found = self.fetch(
            """SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
            WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^(pg_|information_schema$)'
            AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')"""
        )
        return [Relation(*row) for row in found]

    def fields(self, relation: Relation) -> list[Field]:
        found = self.fetch(
            f"""WITH RECURSIVE typed AS (
                SELECT attnum, attname, atttypid AS type FROM pg_attribute
                WHERE attrelid = {_RELATION} AND attnum > 0 AND NOT attisdropped
                AND has_schema_privilege($3, 'USAGE') AND has_column_privilege(attrelid, attnum, 'SELECT')
                UNION ALL  -- a domain has the type that it is built on
                SELECT attnum, attname, typbasetype FROM typed JOIN pg_type ON oid = type WHERE typtype = 'd')
            SELECT attname, typname FROM typed JOIN pg_type ON oid = type
            WHERE typtype != 'd' ORDER BY attnum""",
            [*relation, relation.schema],
        )
        return [Field(name, *_TYPES.get(declared, ("text", "{0}"))) for name, declared in found]

    def foreign_keys(self, relation: Relation) -> list[ForeignKey]:
        """PostgreSQL accepts a foreign key only to a key that is unique, in the parent's collation."""
        found = self.fetch(
            f"""SELECT nspname, relname, array_agg(child.attname::text ORDER BY place),
                array_agg(parent.attname::text ORDER BY place),
                array_agg(nullif(parent.attcollation, 0)::regcollation::text ORDER BY place)
            FROM pg_constraint k
            CROSS JOIN unnest(conkey, confkey) WITH ORDINALITY AS pair(child_number, parent_number, place)
            JOIN pg_attribute child ON child.attrelid = conrelid AND child.attnum = child_number
            JOIN pg_attribute parent ON parent.attrelid = confrelid AND parent.attnum = parent_number
            JOIN pg_class c ON c.oid = confrelid JOIN pg_namespace n ON n.oid = relnamespace
            WHERE contype = 'f' AND conrelid = {_RELATION}
            -- A key to a partitioned table is repeated for each partition.
            AND NOT EXISTS (SELECT FROM pg_constraint WHERE oid = k.conparentid AND conrelid = k.conrelid)
            GROUP BY k.oid, nspname, relname""",
            relation,
        )
        return [
            ForeignKey(columns, Relation(schema, table), targets, [_comparison(each) for each in collations])
            for schema, table, columns, targets, collations in found
        ]


def _comparison(collation: str | None) -> str:
    if collation is None:
        return "{parent} = {child}"
    return "{parent} COLLATE " + collation.replace("{", "{{").replace("}", "}}") + " = {child}"


class _Settings:
    """What a URL says, in an object that prints none of it."""

    def __init__(self, url: str) -> None:
        # A password with a bare @ or / in it would be taken for a host or a port, and errors repeat those.
        address = url.partition("://")[2]
        before_host = address.rpartition("@")[0]
        self.keywords: dict[str, Any] = {"connect_timeout": 10, "application_name": "fivesteps"}
        with suppress(psycopg.Error, ValueError):  # its message would quote the URL
            parsed = conninfo_to_dict(f"postgresql://{address}")
            if not re.search("[@/]", before_host) and re.fullmatch(r"[\d,]*", str(parsed.get("port", ""))):
                self.keywords |= parsed | {"client_encoding": "utf8"}
                return
        raise TableError(
            "The URL is not valid. Write postgresql://user:password@host:port/database, with %40 for @,"
            " %2F for / and %25 for % in a name or a password. Or leave the password to PGPASSWORD."
            " After a ?, only PostgreSQL's own parameters may follow, such as sslmode."
        )


def _connect(settings: _Settings) -> Any:
    try:
        connection = psycopg.connect(
            autocommit=True, prepare_threshold=None, cursor_factory=psycopg.RawCursor, **settings.keywords
        )
    except psycopg.Error as error:
        cause = str(error).strip().partition("\n")[0]
    else:
        for kind in ("date", "timestamp", "timestamptz"):
            connection.adapters.register_loader(kind, TextLoader)  # Python's dates have no "infinity"
        return connection
    # Raised out here, so that it keeps no link to psycopg's error, which holds the password.
    raise TableError(f"Can't connect to PostgreSQL: {cause}. Check the URL, and that the server is up.")
