"""The service's own records, in one SQLite file that its processes share. The library saves the runs."""

import hashlib
import secrets
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from fivesteps import Turn, User

TABLES = [
    "people (name TEXT PRIMARY KEY, role TEXT, token_hash TEXT UNIQUE, slack_id TEXT UNIQUE)",
    "turns (id TEXT PRIMARY KEY, name TEXT, time REAL, input_tokens INT, output_tokens INT, dollars REAL)",
    "refunds (order_id INT PRIMARY KEY, reason TEXT, asked_by TEXT)",
    "seen (key TEXT PRIMARY KEY)",
]


class Books:
    """Every method blocks for a moment, so async code calls it with asyncio.to_thread."""

    def __init__(self, path: Path) -> None:
        self.path = path
        path.touch(mode=0o600)
        for table in TABLES:
            self._sql(f"CREATE TABLE IF NOT EXISTS {table}")
        self._sql("CREATE INDEX IF NOT EXISTS turns_by_name ON turns (name, time)")

    # Who is who. A person with no role can't get in.

    def set_person(self, name: str, role: str | None, slack_id: str | None = None) -> None:
        self._sql(
            """INSERT INTO people (name, role, slack_id) VALUES (?, ?, ?) ON CONFLICT (name)
               DO UPDATE SET role = excluded.role, slack_id = coalesce(excluded.slack_id, slack_id)""",
            name,
            role,
            slack_id,
        )

    def new_token(self, name: str) -> str:
        """It replaces the person's old one. Only its hash is kept, so a copy of this file signs nobody in."""
        token = secrets.token_urlsafe(32)
        self._sql("UPDATE people SET token_hash = ? WHERE name = ?", _hash(token), name)
        return token

    def by_token(self, token: str) -> User | None:
        return self._person("SELECT * FROM people WHERE token_hash = ?", _hash(token))

    def by_slack_id(self, slack_id: str) -> User | None:
        return self._person("SELECT * FROM people WHERE slack_id = ?", slack_id)

    def everyone(self) -> dict[str, User]:
        return {row["name"]: User(row["name"], row["role"]) for row in self._sql("SELECT * FROM people")}

    # What each person has used.

    def add_turn(self, user: User, turn: Turn, dollars: float | None) -> None:
        row = (turn.id, user.id, time.time(), turn.usage.input_tokens, turn.usage.output_tokens, dollars)
        self._sql("INSERT OR IGNORE INTO turns VALUES (?, ?, ?, ?, ?, ?)", *row)

    def tokens_since(self, user: User, moment: float) -> int:
        query = "SELECT total(input_tokens + output_tokens) AS n FROM turns WHERE name = ? AND time > ?"
        return int(self._sql(query, user.id, moment)[0]["n"])

    def costs(self) -> list[dict[str, Any]]:
        """A request to a model with no listed price is counted as unpriced, and never as free."""
        return self._sql(
            """SELECT name, count(*) AS requests, sum(input_tokens) AS input_tokens,
                      sum(output_tokens) AS output_tokens, round(sum(dollars), 6) AS dollars,
                      count(*) - count(dollars) AS unpriced
               FROM turns GROUP BY name ORDER BY name"""
        )

    # What must happen once. The primary key decides, so it holds among processes.

    def add_refund(self, order_id: int, reason: str, user: User) -> bool:
        insert = "INSERT OR IGNORE INTO refunds VALUES (?, ?, ?) RETURNING order_id"
        return bool(self._sql(insert, order_id, reason, user.id))

    def refunded_orders(self) -> list[int]:
        return [row["order_id"] for row in self._sql("SELECT order_id FROM refunds")]

    def first_time(self, key: str) -> bool:
        return bool(self._sql("INSERT OR IGNORE INTO seen VALUES (?) RETURNING key", key))

    def _person(self, query: str, value: str) -> User | None:
        rows = self._sql(query, value)
        if not rows or rows[0]["role"] is None:
            return None
        return User(rows[0]["name"], rows[0]["role"])

    def _sql(self, statement: str, *values: object) -> list[dict[str, Any]]:
        """A connection for each statement, so that threads share nothing."""
        with closing(sqlite3.connect(self.path, timeout=30)) as connection, connection:
            connection.row_factory = sqlite3.Row
            return [dict(row) for row in connection.execute(statement, values)]


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
