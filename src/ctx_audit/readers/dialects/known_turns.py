"""The turns of a conversation's latest call, so that the next call is parsed only from where it differs."""

import marshal
from bisect import bisect_left
from typing import Any, NamedTuple

from ctx_audit.model import History, Mark, Text
from ctx_audit.readers.dialects.parsed import Parsed

_LIST_HEADER = 5  # bytes ahead of the elements of a serialised list


def serialised(value: Any) -> bytes:
    """Version 2 writes no back-references, so equal values in the same key order give equal bytes."""
    return marshal.dumps(value, 2)


class Reached(NamedTuple):
    """The state of parsing at the end of a turn."""

    history: History
    marks: tuple[Mark, ...] = ()  # their positions count from the start of the history
    ordered: int = 0  # how many of the turns so far hold JSON, in which the order of keys counts
    size: int = 0  # of those turns, serialised


class KnownTurns:
    def __init__(self, start: History) -> None:
        self._turns: list[Any] = []
        self._reached = [Reached(start)]
        self._ordered: list[int] = []
        self._serialised = bytearray()

    @property
    def end(self) -> Reached:
        return self._reached[-1]

    def keep_start_of(self, turns: list[Any]) -> int:
        """Forgets all but the start that `turns` shares, and returns its length."""
        # Most calls differ from the one before only in where the last mark sits.
        known, most = self._turns, min(len(turns), len(self._turns))
        count = max(most - 2, 0)
        start, last = turns[:count], known[count:]
        del known[count:]
        if start == known:
            while count < most and turns[count] == last[count - len(known)]:
                count += 1
        else:
            count = bisect_left(range(count), True, key=lambda size: start[:size] != known[:size]) - 1
        # `==` is quick, but blind to the order of keys.
        _, _, ordered, size = self._reached[count]
        if serialised([turns[index] for index in self._ordered[:ordered]])[_LIST_HEADER:] != self._serialised[:size]:
            count = ordered = size = 0
        # Keeping the newer objects, which lie close together in memory, makes the next comparison quicker.
        self._turns = turns[:count]
        del self._reached[count + 1 :], self._ordered[ordered:], self._serialised[size:]
        return count

    def add(self, turn: Any, parsed: Parsed) -> None:
        history, marks, _, _ = self.end
        if any(type(block.content) is not Text for block in parsed.blocks):
            self._ordered.append(len(self._turns))
            self._serialised += serialised(turn)
        if parsed.marks:
            marks += tuple(parsed.marks_after(history.length))
        self._turns.append(turn)
        self._reached.append(Reached(history.then(parsed.blocks), marks, len(self._ordered), len(self._serialised)))
