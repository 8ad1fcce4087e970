"""Edits as splices of JSON text, which leave the rest of it as it was written."""

import json
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import Any

from ctx_audit.readers.json_positions import Extent, JsonPositions
from ctx_audit.rewrite.edits import CannotPatch, Splice, split_pointer


class JsonPatcher:
    def __init__(self, text: str) -> None:
        self._text = text
        self._positions = JsonPositions(text)

    def in_string(self, pointer: str, _value: str, splices: Sequence[Splice]) -> Iterator[Splice]:
        extent = self._find(pointer)
        for start, end, text in splices:
            span = (self._positions.in_string(extent, offset) for offset in (start, end))
            yield Splice(next(span), next(span), self._encoded(text)[1:-1])

    def remove(self, parent: str, keys: Collection[str]) -> Iterator[Splice]:
        container = self._find(parent)
        members = self._positions.members(container.value)
        return removals(container, list(members.values()), [key in keys for key in members])

    def put(self, pointer: str, value: Any) -> Splice:
        parent, key = split_pointer(pointer)
        container = self._find(parent)
        members = self._positions.members(container.value)
        if key in members:
            return Splice(members[key].value, members[key].end, self._encoded(value))
        name = f"{self._encoded(key)}: " if self._text[container.value] == "{" else ""
        return addition(self._text, container, list(members.values()), name + self._encoded(value))

    def _find(self, pointer: str) -> Extent:
        extent, exact = self._positions.find(pointer)
        if not exact:
            raise CannotPatch
        return extent

    def _encoded(self, value: Any) -> str:
        return json.dumps(value, ensure_ascii=self._text.isascii())


def removals(container: Extent, members: Sequence[Extent], doomed: Sequence[bool]) -> Iterator[Splice]:
    """Takes members out from between brackets, each run of them with one comma."""
    for is_doomed, run in groupby(range(len(members)), key=doomed.__getitem__):
        if not is_doomed:
            continue
        indices = list(run)
        first, after = indices[0], indices[-1] + 1
        if after < len(members):
            yield Splice(members[first].start, members[after].start)
        elif first:
            yield Splice(members[first - 1].end, members[-1].end)
        else:
            yield Splice(container.value + 1, container.end - 1)


def addition(text: str, container: Extent, members: Sequence[Extent], written: str) -> Splice:
    """Adds a last member between brackets, on a line of its own if the others are."""
    if not members:
        return Splice(container.value + 1, container.value + 1, written)
    lead = text[container.value + 1 : members[0].start]
    gap = lead[lead.rfind("\n") :] if "\n" in lead else " "
    return Splice(members[-1].end, members[-1].end, f",{gap}{written}")
