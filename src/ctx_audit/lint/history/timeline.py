"""Every block of a context's histories, once, with the calls that carried it and what they paid for a token of it."""

from bisect import bisect_right
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from ctx_audit.lint.facts import Facts
from ctx_audit.lint.history.prices import prices_by_call
from ctx_audit.model import (
    Block,
    Call,
    Context,
    Conversation,
    History,
    Kind,
    Location,
    Role,
    Text,
    Thinking,
    ToolCall,
    ToolResult,
    text_of,
)

_LEAST_FRAMING = 3  # what every provider bills around a message

_WITH_TEXT = (Text, ToolResult)

_Value = TypeVar("_Value")


@dataclass(slots=True, eq=False)
class Entry:
    """A block at its place in a history. Histories fork, so entries make a tree."""

    block: Block
    parent: "Entry | None"
    conversation: Conversation  # the first to hold it
    first_call: Call
    text: str
    tokens: int
    through: int  # tokens of the history up to and including it
    is_reply: bool = False  # text that the model wrote
    is_typed: bool = False  # a user's own words, not something that the harness put in their place
    order: int = 0
    size: int = 1  # of its subtree: what follows it has the orders above its own and below `order + size`
    asked: "Entry | None" = None  # for a result: the tool call, or the reply that held the command
    calls: int = 0  # that carried it
    cached: int = 0  # of those, the ones that read it from cache
    sends: float = 0.0  # `calls`, less where a bill shows that the harness sent less than it recorded
    price: float = 0.0  # US dollars for one of its tokens, over all those calls
    lost_price: float = 0.0  # the part of `price` that is due to a cache break
    reach: int = 0  # `through` at the end of the longest history that holds it
    peak: int = 0  # tokens of the largest call that carried it

    def leads_to(self, other: "Entry") -> bool:
        return self.order <= other.order < self.order + self.size

    def back(self) -> Iterator["Entry"]:
        """What came before it, newest first."""
        entry = self.parent
        while entry:
            yield entry
            entry = entry.parent

    def at(self, label: str = "", start: int = 0, length: int = 0) -> Location:
        block = self.block
        origin = block.origin_at(start, length) if length and isinstance(block.content, Text) else block.origin
        return Location(origin, label)

    @property
    def is_result(self) -> bool:
        return isinstance(self.block.content, ToolResult)

    @property
    def is_current(self) -> bool:
        """Whether it is a user's message that no later call has sent again, and so nobody's fault."""
        return self.is_typed and self.size == 1


class Earlier(Generic[_Value]):
    """Values left by the entries ahead of the present one in its own history. Visit entries in order."""

    def __init__(self) -> None:
        self._left: dict[Hashable, list[tuple[Entry, _Value]]] = {}

    def leave(self, key: Hashable, entry: Entry, value: _Value) -> None:
        self._left.setdefault(key, []).append((entry, value))

    def latest(self, key: Hashable, entry: Entry) -> _Value | None:
        left = self._left.get(key)
        while left:
            earlier, value = left[-1]
            if entry.order < earlier.order + earlier.size:
                return value
            left.pop()
        return None


@dataclass
class Timeline:
    entries: list[Entry]  # each is followed at once by all that comes after it in any history
    ends: dict[History, Entry]
    inputs: dict[Conversation, int]  # tokens sent in all its calls


def timeline_of(context: Context, facts: Facts) -> Timeline:
    """Empty for prompts and code, whose turns are examples."""
    if context.kind not in (Kind.REQUEST, Kind.LOG):
        return Timeline([], {}, {})
    ends = _entries(context, facts)
    timeline = Timeline(_in_order(list(ends.values())), ends, dict.fromkeys(context.conversations, 0))
    _pair(timeline.entries)
    _charge(timeline, context, facts)
    return timeline


def _entries(context: Context, facts: Facts) -> dict[History, Entry]:
    ends: dict[History, Entry] = {}
    count, keeps_thinking = facts.meter.content, facts.model.keeps_thinking
    for conversation in context.conversations:
        for call in conversation.calls:
            link = call.history
            new: list[tuple[History, Block]] = []
            while link.block and link.parent is not None and link not in ends:
                new.append((link, link.block))
                link = link.parent
            entry = ends.get(link)
            for link, block in reversed(new):
                content = block.content
                is_sent = keeps_thinking or not isinstance(content, Thinking)
                tokens = count(content) + _LEAST_FRAMING * block.opens_message if is_sent else 0
                through = tokens + (entry.through if entry else 0)
                text = content.text if isinstance(content, _WITH_TEXT) else text_of(content)
                entry = ends[link] = Entry(block, entry, conversation, call, text, tokens, through)
                if isinstance(content, Text):
                    entry.is_reply = block.role is Role.ASSISTANT
                    entry.is_typed = block.role is Role.USER and not block.component and not _is_tagged(text)
    return ends


def _is_tagged(text: str) -> bool:
    return text.startswith("<") and text[-9:].rstrip().endswith(">")


def _in_order(entries: list[Entry]) -> list[Entry]:
    """Depth first, given that each entry comes after its parent."""
    for entry in reversed(entries):
        if entry.parent:
            entry.parent.size += entry.size
    ordered = list(entries)
    vacant = list(range(len(entries) + 1))  # the next order below each entry, from 1; below none at 0
    for entry in entries:
        above = entry.parent.order + 1 if entry.parent else 0
        entry.order = vacant[above]
        vacant[above] += entry.size
        ordered[entry.order] = entry
    return ordered


def _pair(entries: list[Entry]) -> None:
    """Ids can repeat or be missing, so a result answers the best match among the latest reply's open calls."""
    waiting: list[tuple[tuple[ToolCall, Entry], ...]] = []  # after each entry
    for entry in entries:
        content, parent = entry.block.content, entry.parent
        calls = waiting[parent.order] if parent else ()
        if entry.block.role is Role.ASSISTANT and parent and parent.block.role is not Role.ASSISTANT:
            calls = ()
        if isinstance(content, ToolCall):
            calls += ((content, entry),)
        elif isinstance(content, ToolResult) and calls:
            for index, (call, asked) in enumerate(calls):
                if _answers(content, call):
                    entry.asked, calls = asked, calls[:index] + calls[index + 1 :]
                    break
        elif isinstance(content, ToolResult) and parent and parent.is_reply:
            entry.asked = parent
        waiting.append(calls)


def _answers(result: ToolResult, call: ToolCall) -> bool:
    return result.call_id == call.id if result.call_id and call.id else result.name in ("", call.name)


def _charge(timeline: Timeline, context: Context, facts: Facts) -> None:
    """Each call is booked at its last entry and at the last one that it read from cache, then summed backwards."""
    ending: dict[Entry, list[tuple[Conversation, Call]]] = {}
    for conversation in context.conversations:
        for call in conversation.calls:
            if call.history:
                ending.setdefault(timeline.ends[call.history], []).append((conversation, call))
    prices = prices_by_call(context, facts)
    path: list[Entry] = []
    for entry in timeline.entries:
        while path and path[-1] is not entry.parent:
            path.pop()
        path.append(entry)
        for conversation, call in ending.get(entry, ()):
            size, uncached, lost, fresh_price, cached_price = prices[call]
            timeline.inputs[conversation] += size
            share = min(1.0, size / (entry.through or 1))
            entry.calls += 1
            entry.sends += share
            entry.price += fresh_price * share
            entry.reach, entry.peak = entry.through, max(entry.peak, size)
            discount = (fresh_price - cached_price) * share
            read = _last_before(path, uncached / share) if uncached < size else None
            if read:
                read.cached += 1
                read.price -= discount
            if lost and (readable := _last_before(path, (uncached - lost) / share)):
                readable.lost_price += discount
                if read:
                    read.lost_price -= discount
    for entry in reversed(timeline.entries):
        if parent := entry.parent:
            parent.calls += entry.calls
            parent.cached += entry.cached
            parent.sends += entry.sends
            parent.price += entry.price
            parent.lost_price += entry.lost_price
            if entry.reach > parent.reach:
                parent.reach = entry.reach
            if entry.peak > parent.peak:
                parent.peak = entry.peak


def _last_before(path: list[Entry], tokens: float) -> Entry | None:
    """The last entry that lies mostly ahead of a history's last so many tokens."""
    position = path[-1].through - tokens
    near = max(len(path) - 8, 0)  # where a working cache ends
    count = bisect_right(path, position, near if _middle(path[near]) <= position else 0, key=_middle)
    return path[count - 1] if count else None


def _middle(entry: Entry) -> float:
    return entry.through - entry.tokens / 2
