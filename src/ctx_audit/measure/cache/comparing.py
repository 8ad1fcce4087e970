"""Everything that stands between a call and the reads that the call before it made possible."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ctx_audit.measure.cache.block_breaks import BlockComparer, Found
from ctx_audit.measure.cache.head_breaks import schema_break, setting_breaks, tool_breaks
from ctx_audit.measure.cache.history_breaks import Continuation
from ctx_audit.measure.cache.mark_breaks import expiry_break, mark_break
from ctx_audit.measure.cache.prefixes import Prefix
from ctx_audit.measure.cache.results import Break
from ctx_audit.model import Block, Call, Component, Role
from ctx_audit.providers.caching import Storage

_OPENING_BLOCKS = 12


class Comparison(NamedTuple):
    achievable: int
    breaks: Sequence[Break] = ()  # with their ceilings


class Comparer:
    def __init__(self, section_components: Mapping[str, Component]) -> None:
        self._blocks = BlockComparer(section_components)

    def within(self, before: Prefix, prefix: Prefix, history: Continuation) -> Comparison:
        """A call against the one before it in its conversation."""
        if history.cut:
            return Comparison(0)
        found = self._head(before, prefix)
        if _had_a_closing_note(before.call, prefix.call):
            return self._weighed(before, prefix.head, prefix, prefix.head, found)
        if history.rewrite:
            found.append((history.rewrite, history.fresh))
        return self._weighed(before, before.head + history.settled, prefix, prefix.head + history.reusable, found)

    def across(self, before: Prefix, prefix: Prefix) -> Comparison:
        """A conversation's first call against another conversation: they share the head, and perhaps examples."""
        found = self._head(before, prefix)
        shared = before.call.history.shared_with(prefix.call.history).length
        old, new = _opening(before, shared), _opening(prefix, shared)
        opening = list(self._blocks.blocks(before, old, prefix, new, prefix.head + shared)) if old and new else []
        stable, last = _stable_behind(prefix, shared, len(new), opening)
        if stable >= prefix.rules.minimum:
            found, shared = found + [pair for pair in opening if pair[0].position <= last], last + 1 - prefix.head
        settled = min(before.head + shared, before.end)
        return self._weighed(before, settled, prefix, prefix.head + shared, found)

    def shown_head(self, before: Prefix, prefix: Prefix) -> list[Break]:
        """For rebuilt calls. Readers may reorder keys and leave out tools, so only plain differences count."""
        found = (
            [one for one, _ in self._blocks.system(before, prefix)] if before.call.system and prefix.call.system else []
        )
        if before.call.tools and prefix.call.tools and before.call.all_tools_known and prefix.call.all_tools_known:
            found += [one for one in tool_breaks(before.call, prefix.call) if one.kind != "keys"]
        return [one._replace(ceiling=self._ceiling(prefix, one)) for one in found]

    def _head(self, before: Prefix, prefix: Prefix) -> list[Found]:
        found: list[Found] = [(one, 0) for one in setting_breaks(before, prefix)]
        if before.key(before.head) == prefix.key(prefix.head):
            return found
        for one in tool_breaks(before.call, prefix.call):
            found.append((one, _added_tools(before, prefix) if one.kind == "set" else 0))
        if changed := schema_break(before.call, prefix.call):
            found.append((changed, 0))
        return [*found, *self._blocks.system(before, prefix)]

    def _weighed(self, before: Prefix, settled: int, prefix: Prefix, reusable: int, found: list[Found]) -> Comparison:
        rules = prefix.rules
        last_mark = prefix.marks[-1].position if prefix.marks and before.marks else prefix.end
        # A change behind the last mark is free, and ends what could be read.
        if free := [one.position for one, _ in found if last_mark <= one.position < reusable]:
            reusable = min(free)
            settled = min(reusable, before.end)
        found = [(one, fresh) for one, fresh in found if one.position < reusable]
        achievable = prefix.tokens(reusable) - sum(fresh for _, fresh in found)
        if achievable < rules.minimum:
            return Comparison(0)
        breaks = [one._replace(ceiling=self._ceiling(prefix, one)) for one, _ in found]
        if prefix.call.verbatim and (misplaced := mark_break(before, settled, prefix, reusable)):
            breaks.append(misplaced)
        elif prefix.marks and before.marks:
            achievable -= max(before.tokens(settled) - before.tokens(before.marks[-1].position), 0)
        marks = [mark for mark in before.marks if mark.position <= settled]
        if expired := expiry_break(before.call, prefix.call, rules, rules.is_long(before.call, *marks[-1:])):
            lasting = [mark.position for mark in marks if rules.is_long(before.call, mark)]
            if expired.kind == "idle":
                return Comparison(0)
            breaks.append(expired._replace(ceiling=before.tokens(max(lasting, default=0))))
        return Comparison(achievable - achievable % rules.step, breaks)

    def _ceiling(self, prefix: Prefix, found: Break) -> int:
        tokens = prefix.tokens(found.position)
        if prefix.rules.storage is Storage.EVERYWHERE and found.position >= len(prefix.call.tools):
            tokens += prefix.tokens_within(found.position, found.character or 0)
        return tokens


def _added_tools(before: Prefix, prefix: Prefix) -> int:
    had = {block.content for block in before.call.tools}
    return sum(prefix.meter.content(block.content) for block in prefix.call.tools if block.content not in had)


def _had_a_closing_note(before: Call, call: Call) -> bool:
    """A system message ahead of the newest turn is part of that turn. In a first call it joins the instructions."""
    is_first = len(before.system) > len(call.system) and before.system[len(call.system)].opens_message
    return is_first and all(block.role is not Role.ASSISTANT for block in reversed(before.history))


def _opening(prefix: Prefix, shared: int) -> list[Block]:
    history = prefix.call.history.first(shared + _OPENING_BLOCKS)
    return [block for at in range(shared, history.length) if (block := history.first(at + 1).block)]


def _stable_behind(prefix: Prefix, shared: int, count: int, opening: list[Found]) -> tuple[int, int]:
    """The repeated tokens behind the first difference between two openings, and the last block that is mostly so."""
    start = prefix.head + shared
    if not opening or all(block.role is Role.ASSISTANT for block in _opening(prefix, shared)):
        return 0, 0
    fresh: dict[int, int] = {}
    for one, tokens in opening:
        fresh[one.position] = fresh.get(one.position, 0) + tokens
    stable = last = 0
    for position in range(start, start + count):
        size = prefix.meter.content(block.content) if (block := prefix.block(position)) else 0
        if fresh.get(position, 0) * 2 < size:
            stable, last = stable + size - fresh.get(position, 0), position
    first = opening[0][0]
    return stable - prefix.tokens_within(first.position, first.character or 0), last
