"""Tells the user what a reader did not understand."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from ctx_audit.model import Context
from ctx_audit.readers.placed import Placed

_NAMES_SHOWN = 5
_LONGEST_NAME = 40


_Found = TypeVar("_Found")


def found_in(
    rows: Iterable[Placed], find: Callable[[Placed], Iterable[_Found]], unknown: Counter[str]
) -> Iterator[_Found]:
    """All that `find` finds in the rows. A row that gives nothing is counted as unknown."""
    for row in rows:
        if not (found := list(find(row))):
            unknown[row.get("type").text] += 1
        yield from found


def noting_unknown(contexts: list[Context], unknown: Counter[str]) -> list[Context]:
    """The same contexts, the first with a notice of the record types that were passed over."""
    if contexts and unknown:
        total = unknown.total()
        names = [f"{name[:_LONGEST_NAME] or 'untyped'} ({count})" for name, count in unknown.most_common(_NAMES_SHOWN)]
        listed = ", ".join(names + ["..."] * (len(unknown) > _NAMES_SHOWN))
        contexts[0].notices.append(f"passed over {total:,} record{'s' * (total > 1)} of unknown type: {listed}")
    return contexts
