"""A JSON value that knows where it lies, for formats that scatter one call over many fields."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from ctx_audit.model import Origin
from ctx_audit.shapes import as_dict, as_list, as_str


class Placed(NamedTuple):
    value: Any
    origin: Origin

    def __bool__(self) -> bool:
        return bool(self.value)

    @property
    def text(self) -> str:
        return as_str(self.value)

    def get(self, *spellings: str) -> "Placed":
        """The first of these members that holds something."""
        members = as_dict(self.value)
        for key in spellings:
            if members.get(key):
                return Placed(members[key], self.origin.child(key))
        return Placed(None, self.origin)

    def at(self, *path: str) -> "Placed":
        found = self
        for key in path:
            found = found.get(key)
        return found

    def elements(self) -> Iterator["Placed"]:
        """The elements of a list."""
        return (Placed(item, self.origin.below(f"/{index}")) for index, item in enumerate(as_list(self.value)))

    def each(self) -> Iterator["Placed"]:
        """The elements of a list; any other value alone."""
        return self.elements() if isinstance(self.value, list) else iter([self] if self else [])

    def first(self) -> "Placed":
        return next(self.each(), Placed(None, self.origin))

    def decoded(self) -> "Placed":
        """The object or list that a string holds as JSON, however often encoded; any other value as it is."""
        value = self.value
        while isinstance(value, str) and value[:20].lstrip()[:1] in ("{", "[", '"'):
            try:
                value = json.loads(value)
            except ValueError:
                break
        return self if value is self.value else Placed(value, self.origin.decoded())

    def standing_for(self, value: Any) -> "Placed":
        """A value that was put together from this one. Everything in it points here."""
        return Placed(value, self.origin.decoded())
