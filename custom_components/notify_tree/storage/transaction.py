"""Statements that take effect together, or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
import sqlite3


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """Commit what is done within, or roll it back at an error."""
    with connection:
        # Left to itself, sqlite3 begins none for a statement that starts with WITH.
        connection.execute("BEGIN")
        yield
