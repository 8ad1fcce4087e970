"""Counts a call once although several files hold it, as resumed and forked sessions do."""

import sqlite3
from collections.abc import Sequence

from ctx_audit.measure.stats.figures import CallFigures

_CLAIM = "INSERT INTO calls VALUES (?, ?) ON CONFLICT (identity) DO UPDATE SET file = file WHERE file = excluded.file"


class SeenCalls:
    """An unnamed SQLite database spills to a temporary file, so memory stays flat however many calls there are."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE calls (identity BLOB PRIMARY KEY, file INTEGER) WITHOUT ROWID")

    def new_in(self, file: int, calls: Sequence[CallFigures]) -> list[CallFigures]:
        """Those that no other file has shown. What one file records twice was sent twice."""
        return [
            call
            for call in calls
            if not call.identity or self._database.execute(_CLAIM, (call.identity, file)).rowcount
        ]

    def close(self) -> None:
        self._database.close()
