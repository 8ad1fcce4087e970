"""What changed inside the instructions, or inside a message that opens every conversation."""

from collections.abc import Iterator, Mapping, Sequence

from ctx_audit.measure.cache.prefixes import Prefix
from ctx_audit.measure.cache.results import Break, Fault
from ctx_audit.measure.cache.text_changes import TextChange, changes_between, excerpt
from ctx_audit.measure.components import component_of
from ctx_audit.measure.sections import component_named, sections_of
from ctx_audit.model import Block, Component, Role
from ctx_audit.wording import clipped

_VALUES = {"clock": "a time", "date": "a date", "id": "an id", "counter": "a number", "spacing": "white space"}
_LANDMARK = 30  # characters ahead of a change, by which it is recognised in later calls
_NO_DIGITS = str.maketrans("", "", "0123456789")

# A break, and the tokens that are new there and so could not be read in any place.
Found = tuple[Break, int]


class BlockComparer:
    def __init__(self, section_components: Mapping[str, Component]) -> None:
        self._components = section_components
        self._sections: dict[tuple[int, str], tuple[str, Component | None]] = {}

    def system(self, before: Prefix, prefix: Prefix) -> Iterator[Found]:
        old, new = before.call.system, prefix.call.system
        if [block.content for block in old] != [block.content for block in new]:
            yield from self.blocks(before, old, prefix, new, prefix.head - len(new))

    def blocks(
        self, before: Prefix, old: Sequence[Block], prefix: Prefix, new: Sequence[Block], position: int
    ) -> Iterator[Found]:
        """`position` is that of the first of the `new` blocks."""
        had, has = {block.content for block in old}, {block.content for block in new}
        index = 0
        for offset, block in enumerate(new):
            while index < len(old) and old[index].content not in has and block.content in had:
                yield self._whole(before, old[index], prefix, block, position + offset, "text"), 0
                index += 1
            earlier = old[index] if index < len(old) else None
            if earlier and earlier.content == block.content:
                index += 1
            elif earlier and block.content in had:
                yield self._whole(before, earlier, prefix, block, position + offset, "order"), 0
                return
            elif earlier and earlier.content not in has:
                yield from self.edits(before, earlier, prefix, block, position + offset)
                index += 1
            else:
                size = prefix.meter.content(block.content)
                yield self._whole(before, earlier, prefix, block, position + offset, "text"), size
        if index < len(old):
            yield self._whole(before, old[index], prefix, None, position + len(new), "text"), 0

    def edits(self, before: Prefix, old: Block, prefix: Prefix, new: Block, position: int) -> Iterator[Found]:
        for change in changes_between(old.text, new.text) if old.text != new.text else [TextChange(0, 0, 0, "text")]:
            fresh = 0 if change.kind == "order" else prefix.tokens_within(position, change.end - change.start)
            found = self._break(new, change, position)._replace(
                origin=prefix.call.place(new.origin_at(change.start, min(change.end - change.start, 60))),
                was=excerpt(old.text, change.old_start),
                now=excerpt(new.text, change.start),
                earlier=before.call.place(old.origin_at(change.old_start)),
            )
            yield found, fresh

    def _whole(self, before: Prefix, old: Block | None, prefix: Prefix, new: Block | None, at: int, kind: str) -> Break:
        """A block that was added, dropped or moved."""
        block, call = (new, prefix.call) if new else (old, before.call)
        assert block is not None
        return self._break(block, TextChange(0, 0, 0, kind), at)._replace(
            origin=call.place(block.origin),
            was=excerpt(old.text, 0) if old else "nothing",
            now=excerpt(new.text, 0) if new else "nothing",
            earlier=before.call.place(old.origin) if old and new else None,
        )

    def _break(self, block: Block, change: TextChange, position: int) -> Break:
        section, component = self._section(block, change.start, position)
        whole = "the system prompt" if block.role is Role.SYSTEM else "the opening of the messages"
        if change.kind == "order":
            fault, cause = Fault.ORDER, f"{section or whole} lists the same items in a different order"
        elif change.kind in _VALUES and not component:
            fault, cause = Fault.VOLATILE, f"{_VALUES[change.kind]} in {section or whole} changes between calls"
        else:
            fault, cause = Fault.VOLATILE, f"{section or whole} changes between calls"
        # A daily date is a cause of its own, and a milder one, unless its whole section is meant to change.
        subject = (section or whole) + (", its date" if change.kind == "date" and not component else "")
        component = component or component_of(block)
        return Break(fault, change.kind, subject, cause, component, block.origin, change.start, position=position)

    def _section(self, block: Block, at: int, position: int) -> tuple[str, Component | None]:
        text = block.text
        line = text.rfind("\n", 0, at) + 1
        landmark = (position, text[max(line - _LANDMARK, 0) : min(at, line + _LANDMARK)].translate(_NO_DIGITS))
        if landmark not in self._sections:
            around = [section for section in sections_of(text) if section.start <= at < section.end]
            named = [(one, component_named(one._replace(parent=None), self._components)) for one in around]
            section, component = next((pair for pair in named if pair[1]), named[-1] if named else (None, None))
            label = "" if section is None else section.label if not section.level else f'"{section.label}"'
            # A heading with a number in it may itself be what changes.
            self._sections[landmark] = "" if label != label.translate(_NO_DIGITS) else clipped(label, 40), component
        return self._sections[landmark]
