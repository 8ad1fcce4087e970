"""How a call's history relates to that of the call before it in its conversation."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ctx_audit.measure.cache.prefixes import Prefix
from ctx_audit.measure.cache.results import Break, Fault
from ctx_audit.measure.cache.text_changes import common_start, excerpt, kind_of_change
from ctx_audit.measure.components import component_of
from ctx_audit.model import Block, History, Media, Role, Text, Thinking, ToolCall, ToolResult

_LAST_BLOCKS = 8  # of the earlier call, which are looked for in the later one
_DISTINCT = 200  # characters
_FURTHEST = 400  # blocks
_CAUSES = {
    "window": "the oldest turns are dropped as new ones come",
    "dropped": "a message is dropped from the middle of the history",
    "thinking": "reasoning is dropped from an earlier reply",
    "inserted": "a message is put in ahead of turns that were already sent",
    "result": "an earlier tool result is rewritten",
    "media": "an earlier image or file is dropped or replaced",
    "ids": "the ids of earlier tool calls change",
    "edit": "an earlier message is edited",
    "spacing": "an earlier message is sent again with different white space",
    "keys": "an earlier tool call or result is sent again with its keys in a different order",
    "value": "a value in an earlier message changes between calls",
}


class Continuation(NamedTuple):
    """Lengths are in blocks of history."""

    shared: int  # the start that both calls have
    reusable: int  # up to the last block of this call that the earlier one had too
    settled: int  # the same block in the earlier call
    rewrite: Break | None = None
    fresh: int = 0  # tokens ahead of `reusable` that the earlier call did not have
    cut: bool = False  # on purpose, by a compaction or a branch


def continuation(before: Prefix, prefix: Prefix) -> Continuation:
    old, new = before.call.history, prefix.call.history
    shared = old.shared_with(new).length
    if shared == old.length:
        return Continuation(shared, shared, shared)
    # The newest message may change freely; a branch or a compaction keeps nothing behind the difference.
    last = {link.block.content: link.length for link in islice(_links(old, shared), _LAST_BLOCKS) if link.block}
    reply = next((link for link in _links(old, shared) if link.block and link.block.role is Role.ASSISTANT), None)
    kept = [
        (last[link.block.content], -link.length)
        for link in islice(_links(new, shared), _FURTHEST)
        if link.block and link.block.content in last and _is_kept(link, old.first(last[link.block.content]), reply)
    ]
    if reply is None or not kept:
        return Continuation(shared, shared, shared, cut=reply is not None)
    settled, reusable = max(kept)[0], -max(kept)[1]
    had = {block.content for block in islice(reversed(old), old.length - shared)}
    between = islice(reversed(new.first(reusable)), reusable - shared)
    fresh = sum(prefix.meter.content(block.content) for block in between if block.content not in had)
    was, now = old.first(shared + 1).block, new.first(shared + 1).block
    assert was is not None and now is not None
    is_kept = any(block.content == was.content for block in islice(reversed(new.first(reusable)), reusable - shared))
    kind = _kind(was, now, moved_up=now.content in had, pushed_down=is_kept, at_front=shared <= 2)
    if kind == "thinking" and prefix.traits.turn > shared and not prefix.meter.model.keeps_thinking:
        return Continuation(shared, shared, shared, cut=True)  # the provider drops it anyway
    if kind in ("edit", "value") and reusable < settled and shared <= 2:
        kind = "window"
    return Continuation(shared, reusable, settled, _break(before, was, prefix, now, shared, kind), fresh)


def _links(link: History, length: int) -> Iterator[History]:
    """From the last link back to the first one that is longer than `length`."""
    while link.length > length and link.parent is not None:
        yield link
        link = link.parent


def _is_kept(link: History, earlier: History, reply: History | None) -> bool:
    """A short block such as "Thanks" can recur by chance, and a closing note recurs behind every turn."""
    mine, theirs = _before(link), _before(earlier)
    if mine and theirs and mine.content == theirs.content:
        return True
    if earlier is reply or (link.block and isinstance(link.block.content, ToolResult)):
        return True
    return link.length == 1 or bool(link.block and len(link.block.text) > _DISTINCT and link.length <= earlier.length)


def _before(link: History) -> Block | None:
    return None if link.parent is None else link.parent.block


def _kind(was: Block, now: Block, moved_up: bool, pushed_down: bool, at_front: bool) -> str:
    old, new = was.content, now.content
    if isinstance(old, Thinking) and not isinstance(new, Thinking):
        return "thinking"
    if isinstance(old, Media):
        return "media"
    if moved_up and not pushed_down:
        return "window" if at_front else "dropped"
    if pushed_down and old != new:
        return "inserted"
    if was.text == now.text:
        return "ids" if isinstance(old, ToolCall) else "media" if isinstance(old, ToolResult) else "edit"
    change = kind_of_change(was.text, now.text)
    if change in ("order", "spacing"):
        return "keys" if change == "order" else change
    if isinstance(old, ToolResult):
        return "result"
    is_value = isinstance(old, Text) and (change == "clock" or (at_front and change not in ("text", "field")))
    return "value" if is_value else "edit"


def _break(before: Prefix, was: Block, prefix: Prefix, now: Block, shared: int, kind: str) -> Break:
    at = common_start(was.text, now.text) if kind not in ("window", "dropped", "inserted") else 0
    old, new = (_shown(block, at, kind) for block in (was, now))
    return Break(
        Fault.ORDER if kind == "keys" else Fault.VOLATILE if kind == "value" else Fault.REWRITTEN,
        kind,
        "the history" if kind in ("window", "dropped", "inserted", "edit") else f"the history, its {kind}",
        _CAUSES[kind],
        component_of(now),
        prefix.call.place(now.origin_at(at) if at else now.origin),
        at,
        old,
        new,
        before.call.place(was.origin_at(at) if at else was.origin),
        prefix.head + shared,
    )


def _shown(block: Block, at: int, kind: str) -> str:
    if kind == "ids" and isinstance(block.content, ToolCall):
        return block.content.id
    return excerpt(block.text, at) or type(block.content).__name__.lower()
