"""Finds unreadable rows and moves them to the table `damaged`, so the rest stays usable."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
import sqlite3
from typing import Final, NamedTuple

from .transaction import transaction

# The exceptions that decoding raises for JSON with an unexpected shape.
UNREADABLE: Final = (AttributeError, LookupError, TypeError, ValueError)

# For each table, the columns that identify a row and the column that holds its content.
_TABLES: Final[Mapping[str, tuple[str, str]]] = {
    "notifications": ("uid", "body"),
    "plans": ("uid", "body"),
    "facts": ("uid, rowid", "body"),
    "claims": ("uid, site", "body"),
    "deliveries": ("uid, number", "body"),
    "inbox": ("uid, party", "replaced"),
    "unread": ("party", "count"),
    "memory": ("shelf, key", "value"),
}
_RELATED_TABLES: Final = ("plans", "facts", "claims", "deliveries", "inbox")
# Forget a damaged notification's incident, so that its alert raises it again if the
# problem persists.
_FORGET_INCIDENT: Final = """
    DELETE FROM memory WHERE shelf = 'incidents' AND instr(value, ?)"""
_RECOUNT: Final = """
    INSERT INTO unread SELECT :party, count(*) FROM inbox
    WHERE party = :party AND replaced = 0 AND NOT read"""


class StoredRow(NamedTuple):
    """Identifies a row by its table and key."""

    table: str
    key: tuple[object, ...]


class DamageError(Exception):
    """Some rows cannot be read. The job may be run again once they are set aside."""

    def __init__(self, rows: Iterable[StoredRow]) -> None:
        """Keep the rows' keys. Their content may be private, so it is left out."""
        super().__init__()
        self.rows = list(rows)


class Inspection:
    """Gathers the unreadable rows of one job, so that they are set aside together."""

    def __init__(self) -> None:
        """Start with none."""
        self._rows: list[StoredRow] = []

    @contextmanager
    def of(self, table: str, *key: object) -> Iterator[None]:
        """Note a row whose reading fails, and go on."""
        try:
            yield
        except UNREADABLE:
            self._rows.append(StoredRow(table, key))

    def conclude(self) -> None:
        """Raise DamageError if any row was unreadable."""
        if self._rows:
            raise DamageError(self._rows)


@contextmanager
def malformed_json_found(connection: sqlite3.Connection) -> Iterator[None]:
    """Turn SQLite's "malformed JSON" error into a DamageError that identifies the rows."""
    try:
        yield
    except sqlite3.OperationalError as error:
        if "malformed JSON" not in str(error):
            raise
        rows = [
            StoredRow(table, key)
            for table, (columns, content) in _TABLES.items()
            if content == "body"
            for key in connection.execute(
                f"SELECT {columns} FROM {table} WHERE NOT json_valid(body)"
            )
        ]
        if not rows:
            raise
        raise DamageError(rows) from None


def set_aside(connection: sqlite3.Connection, rows: Iterable[StoredRow]) -> int:
    """Move rows to `damaged`, and count them.

    A notification's related rows move with it.
    """
    count = 0
    with transaction(connection):
        for table, key in rows:
            if table == "notifications":
                for related_table in _RELATED_TABLES:
                    _move(connection, related_table, "uid", key)
                connection.execute("DELETE FROM live WHERE uid = ?", key)
                connection.execute(_FORGET_INCIDENT, key)
            count += _move(connection, table, _TABLES[table][0], key)
            if table == "unread":
                connection.execute(_RECOUNT, {"party": key[0]})
    return count


def _move(
    connection: sqlite3.Connection, table: str, columns: str, key: tuple[object, ...]
) -> int:
    key_columns, content = _TABLES[table]
    chosen = f"FROM {table} WHERE ({columns}) = ({', '.join('?' * len(key))})"
    name = " || ' ' || ".join(key_columns.split(", "))
    connection.execute(
        f"INSERT INTO damaged SELECT '{table}', {name}, {content} {chosen}", key
    )
    return connection.execute(f"DELETE {chosen}", key).rowcount
