"""Why a prefix that two calls share was not stored by the first, or not found by the second."""

from ctx_audit.measure.cache.prefixes import Prefix
from ctx_audit.measure.cache.results import Break, Fault
from ctx_audit.measure.cache.text_changes import excerpt
from ctx_audit.measure.components import component_of
from ctx_audit.model import Block, Call, Location, Mark
from ctx_audit.providers.caching import CacheRules, Storage


def mark_break(before: Prefix, settled: int, prefix: Prefix, reusable: int) -> Break | None:
    """`settled` is where the repeated part ends in the earlier call, and `reusable` where it ends in this one.

    It judges the marks as if the part were unchanged, so that it shows a fault that a changed prefix hides.
    """
    rules, shift = prefix.rules, reusable - settled
    if rules.storage is Storage.EVERYWHERE:
        return None
    if not before.marks or not prefix.marks:
        unmarked = before if prefix.marks else prefix
        cause = "some calls carry no cache mark" if before.marks or prefix.marks else "no call carries a cache mark"
        found = _at_block(unmarked, max(unmarked.head, 1) - 1, "none", cause)
        return found._replace(related=_located(unmarked.call, unmarked.call.history.block, "the newest turn"))
    working = [mark for mark in before.marks if before.tokens(mark.position) >= rules.minimum]
    stored = max([mark.position for mark in working if mark.position <= settled], default=0)
    ceiling = before.tokens(stored)
    if stored and not _is_found(prefix, position := min(stored + shift if stored > before.head else stored, reusable)):
        return _out_of_reach(prefix, position) if not shift else None
    if stored == settled:
        return None
    if (beyond := before.marks[-1]).position > settled:
        return _on_changing_content(before, beyond, settled, prefix)._replace(ceiling=ceiling)
    if not working:
        cause = f"no cache mark closes a prefix of the {rules.minimum:,} tokens that the model needs"
        origin = before.call.place(beyond.origin)
        return Break(Fault.BELOW_MINIMUM, "minimum", "marks", cause, None, origin, position=beyond.position)
    if prefix.marks[-1].position - prefix.head > beyond.position - before.head:
        return None  # a mark that moves on, a little behind the end
    cause = f"{'stable instructions' if stored < before.head else 'repeated turns'} follow the last cache mark"
    return _at_block(prefix, min(stored, reusable - 1), "unmarked", cause)._replace(ceiling=ceiling)


def expiry_break(before: Call, call: Call, rules: CacheRules, is_long: bool) -> Break | None:
    """A break of kind "idle" has no repair: the pause outlasts the longest lifetime."""
    lifetime = rules.long_lifetime if is_long else rules.lifetime
    if before.time is None or call.time is None or lifetime is None or (pause := call.time - before.time) <= lifetime:
        return None
    kind = "lifetime" if pause <= (rules.long_lifetime or 0) else "idle"
    cause = f"calls are further apart than the cache's lifetime of {_duration(lifetime)}"
    was, now = f"kept for {_duration(lifetime)}", f"needed after {_duration(pause)}"
    mark = Location(before.place(before.marks[0].origin), "sets the lifetime") if before.marks else None
    return Break(Fault.EXPIRED, kind, "lifetime", cause, None, call.origin, None, was, now, related=mark)


def _is_found(prefix: Prefix, position: int) -> bool:
    marks = (mark for mark in prefix.marks if mark.position >= position)
    return any(at == position for mark in marks for at, _ in prefix.searched(mark))


def _out_of_reach(prefix: Prefix, position: int) -> Break:
    mark = next((mark for mark in prefix.marks if mark.position >= position), prefix.marks[-1])
    if mark.position < position:
        kind, cause = "backward", "the last cache mark moves back, ahead of what is already stored"
    else:
        kind, cause = "look-back", "a cache mark is too far behind the last stored entry to find it"
    was, now = f"stored at block {position:,}", f"marked at block {mark.position:,}"
    origin = prefix.call.place(mark.origin)
    return Break(Fault.MISPLACED_MARK, kind, kind, cause, None, origin, was=was, now=now, position=position)


def _on_changing_content(before: Prefix, mark: Mark, settled: int, prefix: Prefix) -> Break:
    block, successor = before.block(settled), prefix.block(settled + prefix.head - before.head)
    which = "the automatic cache mark" if mark.automatic else "a cache mark"
    return Break(
        Fault.MISPLACED_MARK,
        "automatic" if mark.automatic else "changing",
        "changing",
        f"{which} sits on content that the next call does not repeat",
        component_of(block) if block else None,
        before.call.place(block.origin if block and mark.origin == before.call.origin else mark.origin),
        was=excerpt(block.text, 0) if block else "",
        now=excerpt(successor.text, 0) if successor else "",
        related=_located(before.call, before.block(settled - 1), "the last block that is repeated"),
        position=settled,
    )


def _at_block(prefix: Prefix, index: int, kind: str, cause: str) -> Break:
    block = prefix.block(index)
    origin = prefix.call.place(block.origin) if block else prefix.call.origin
    component = component_of(block) if block else None
    return Break(Fault.MISSING_MARK, kind, kind, cause, component, origin, position=index if kind != "none" else 0)


def _located(call: Call, block: Block | None, label: str) -> Location | None:
    return Location(call.place(block.origin), label) if block else None


def _duration(seconds: float) -> str:
    size, unit = next((pair for pair in ((3600, "hour"), (60, "minute")) if seconds >= pair[0]), (1, "second"))
    return f"{round(seconds / size, 1):g} {unit}{'' if seconds == size else 's'}"
