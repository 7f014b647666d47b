"""A context manager for an explicit SQLite transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
import sqlite3


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """Commit what is done within, or roll it back at an error."""
    with connection:
        # Begin explicitly, since sqlite3 does not do so for a statement that starts
        # with WITH.
        connection.execute("BEGIN")
        yield
