"""Where a table's rows are. Every query is written once, on a table `data` with columns c0, c1, ...

sqlglot puts a query into the engine's dialect. For a database, `data` is then defined as the user's table,
with only those joins that the query needs. So the query that sqlglot reads holds no name and no value.
"""

import math
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any

import sqlglot
from sqlglot import exp

from fivesteps.tables.columns import CONTACT, Column
from fivesteps.tables.engines.base import Engine, Row, for_python
from fivesteps.tables.secrets import SECRET

STUDY_SECONDS = 300  # for each query of a load or a profile
PRIVATE = f"{CONTACT}|{SECRET}"
_WITHHELD = "[left out: it looks private]"


@dataclass(frozen=True)
class Stored:
    """How a database holds one column."""

    sql: str
    origin: tuple[str, ...] = ()  # its schema, table and name, which are the same by whatever link
    joins: tuple[str, ...] = ()
    through: tuple[str, ...] = ()  # the keys of the foreign-key columns that lead to it
    # Money that is stored as floats is counted in whole small units, which add up exactly on every engine.
    scale: int = 0  # `sql` is the value times ten to this power
    places: int = 0  # how many decimals to show


@dataclass(eq=False)
class Source:
    engine: Engine
    table: str | None = None  # as SQL; None for a file, which the engine holds as `data`
    stored: dict[str, Stored] = field(default_factory=dict)

    def fetch(self, sql: str, parameters: Sequence[object] = (), timeout: float = STUDY_SECONDS) -> list[Row]:
        return self.engine.fetch(self.translate(sql), parameters, timeout)

    def count(self, timeout: float = STUDY_SECONDS) -> int:
        return int(self.fetch("SELECT count(*) FROM data", timeout=timeout)[0][0])

    def translate(self, sql: str) -> str:
        translated, names = _translate(sql, self.engine.dialect, tuple(self.engine.functions.items()))
        if self.table is None:
            return translated
        used = {key: stored for key, stored in self.stored.items() if key in names}
        columns = ", ".join(f"{stored.sql} AS {key}" for key, stored in used.items()) or "1 AS one"
        joins = dict.fromkeys(join for stored in used.values() for join in stored.joins)
        return f"WITH data AS (SELECT {columns} FROM {self.table} AS t0 {' '.join(joins)}) {translated}"

    def through(self, column: Column) -> tuple[str, ...]:
        """Empty for the table's own columns."""
        return self._stored(column).through

    def reveals(self, column: Column, others: Sequence[Column]) -> bool:
        """Whether it lies behind one of the others, or is one by another link: `boss.salary` is `salary`."""
        if self.table is None:
            return False
        origins = {self.stored[key].origin for key in (column.key, *self.through(column))}
        return any(self.stored[other.key].origin in origins for other in others)

    def encode(self, column: Column, number: Decimal) -> object:
        """A number, as a parameter to compare with this column."""
        if column.type == "float":
            return float(number)
        number = number.scaleb(self._stored(column).scale)
        if number == number.to_integral_value():
            return int(number)
        return number

    def decode(self, column: Column, value: Any) -> Any:
        """A value of this column, or a sum of some, in the same Python type whatever the engine."""
        if isinstance(value, str) and column.is_date:
            with suppress(ValueError):  # such as "infinity"
                value = datetime.fromisoformat(value)
        if isinstance(value, datetime):
            return value.date() if column.type == "date" else value.replace(tzinfo=None)
        if isinstance(value, str):
            passed_for_public = self.engine.changes and not (column.contact or column.secret)
            if passed_for_public and looks_private(value):  # so it was written after the load
                return _WITHHELD
            return unicodedata.normalize("NFC", value.strip(" ")) or None
        if value is None or not column.is_number:
            return value
        if not math.isfinite(value):
            return float(value)
        stored = self._stored(column)
        if stored.scale:
            exact = Decimal(f"{int(value)}e-{stored.scale}")
            rounded = round(exact, stored.places)
            return rounded if rounded == exact else exact
        if column.type == "integer" and value == int(value):
            return int(value)
        return value

    def _stored(self, column: Column) -> Stored:
        return self.stored.get(column.key) or Stored(column.key)


def looks_private(value: str) -> bool:
    return bool(_private_pattern().search(value))


@cache
def _private_pattern() -> re.Pattern[str]:
    return re.compile(for_python(PRIVATE))


@lru_cache(maxsize=512)
def _translate(sql: str, dialect: str, functions: tuple[tuple[str, str], ...]) -> tuple[str, frozenset[str]]:
    """The query in an engine's dialect, and the columns that it names."""
    templates = dict(functions)
    query = sqlglot.parse_one(sql, read="postgres")
    names = frozenset(column.name for column in query.find_all(exp.Column))
    for call in reversed(list(query.find_all(exp.Anonymous))):  # the innermost first
        if call.name in templates:
            arguments = [argument.sql(dialect) for argument in call.expressions]
            call.replace(exp.Var(this=templates[call.name].format(*arguments)))
    return query.sql(dialect), names
