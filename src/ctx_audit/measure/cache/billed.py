"""Calls that were rebuilt from a transcript or a trace: only their bills say what the cache did."""

from ctx_audit.measure.cache.comparing import Comparison
from ctx_audit.measure.cache.head_breaks import model_break
from ctx_audit.measure.cache.mark_breaks import expiry_break
from ctx_audit.measure.cache.results import Break, Fault
from ctx_audit.model import Call, Usage
from ctx_audit.providers.caching import CacheRules, Storage


def extends(before: Call, call: Call) -> bool:
    if call.after_compaction:
        return False
    return call.verbatim or call.history.first(before.history.length) is before.history


def compare_bills(
    before: Call, earlier: Usage, call: Call, usage: Usage, models: tuple[str, str], rules: CacheRules, is_long: bool
) -> Comparison:
    """For a call that repeats the one before it and adds to it."""
    cached = (earlier.cache_read or 0) + (earlier.cache_write or 0)
    by_marks = rules.storage is Storage.MARKS
    achievable = cached if by_marks and earlier.cache_write else earlier.input
    if usage.input < earlier.input or achievable < rules.minimum:
        return Comparison(0)
    breaks: list[Break] = []
    if expired := expiry_break(before, call, rules, is_long):
        if expired.kind == "idle":
            return Comparison(0)
        breaks.append(expired)
    if models[0] != models[1]:
        breaks.append(model_break(*models, call))
    if by_marks and earlier.cache_write == usage.cache_write == 0 and not usage.cache_read and not cached:
        cause = "the bill shows neither cache reads nor writes, so no call carries a cache mark"
        breaks.append(Break(Fault.MISSING_MARK, "none", "none", cause, None, call.origin))
    elif by_marks and not earlier.cache_write and earlier.cache_write is not None:
        achievable = cached
    return Comparison(achievable - achievable % rules.step, breaks)


def assumed_usage(size: int, comparison: Comparison, rules: CacheRules, is_long: bool) -> Usage:
    """What the call would be billed if every call were cached to its end."""
    blocked = any(one.fault is not Fault.MISSING_MARK for one in comparison.breaks)
    read = 0 if blocked else min(comparison.achievable, size)
    written = size - read if size >= rules.minimum and rules.storage is not Storage.EVERYWHERE else 0
    return Usage(size, read, written, None, written if is_long else None)
