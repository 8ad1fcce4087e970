"""Replays a log against its providers' caches."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from ctx_audit.measure.cache.billed import assumed_usage, compare_bills, extends
from ctx_audit.measure.cache.comparing import Comparer, Comparison
from ctx_audit.measure.cache.history_breaks import Continuation, continuation
from ctx_audit.measure.cache.losses import causes_of, with_losses
from ctx_audit.measure.cache.prefixes import Prefix, Prefixes
from ctx_audit.measure.cache.results import Break, Fault, Replay, Row
from ctx_audit.measure.cache.store import Store
from ctx_audit.measure.meter import Meter
from ctx_audit.model import Call, Component, Context, Conversation, Usage
from ctx_audit.providers.caching import CacheRules, cache_rules, is_replayable

_COMPACTED = 0.9  # a history that shrinks to this share of its size, and not on every call, was cut on purpose
_TOGETHER = 2.0  # seconds


class Replayer:
    """One log's cache. Its agents share it, so its calls are sent once, and each context is then explained."""

    def __init__(
        self,
        log: Sequence[Call],
        meter_of: Callable[[Call], Meter],
        bill_of: Callable[[Call], Usage | None],
        section_components: Mapping[str, Component],
    ) -> None:
        self._meter_of, self._bill_of = meter_of, bill_of
        self._comparer = Comparer(section_components)
        self._prefixes = Prefixes()
        self._rules: dict[Meter, CacheRules | None] = {}
        self._order = {call: index for index, call in enumerate(_in_time_order(log))}
        self._sent: dict[Call, tuple[Prefix, Usage]] = {}
        store = Store()
        for call in self._order:
            if is_replayable(call) and (prefix := self._prefix(call)):
                self._sent[call] = prefix, store.send(prefix)

    def replay(self, context: Context) -> Replay:
        rows: dict[Call, Row] = {}
        earlier = self._other_conversations(context)
        for number, conversation in enumerate(context.conversations):
            rows.update(zip(conversation.calls, self._rows(conversation, number, earlier), strict=True))
        calls = sorted(rows, key=lambda call: self._order.get(call, 0))
        meters = [self._meter_of(call) for call in calls]
        rules = [found for meter in set(meters) if (found := self._rules_of(meter))]
        replay = Replay([rows[call] for call in calls], [meter.model for meter in meters])
        replay.causes = causes_of(replay.rows, replay.models)
        replay.upper_bound = any(one.best_effort for one in rules)
        replay.cacheable = bool(rules)
        replay.assumed = bool(rules) and not all(map(is_replayable, calls))
        return replay

    def _rules_of(self, meter: Meter) -> CacheRules | None:
        if meter not in self._rules:
            self._rules[meter] = cache_rules(meter.model)
        return self._rules[meter]

    def _prefix(self, call: Call) -> Prefix | None:
        if call in self._sent:
            return self._sent[call][0]
        rules = self._rules_of(meter := self._meter_of(call))
        return Prefix(call, meter, rules, self._prefixes) if rules else None

    def _other_conversations(self, context: Context) -> dict[Call, Call]:
        """For each first call, the agent's latest earlier call to the same model."""
        firsts = {conversation.calls[0] for conversation in context.conversations if conversation.calls}
        latest: dict[str, Call] = {}
        earlier = {}
        for call in sorted(context.calls, key=lambda call: self._order.get(call, 0)) if len(firsts) > 1 else ():
            model = self._meter_of(call).model.id
            if call in firsts and model in latest:
                earlier[call] = latest[model]
            latest[model] = call
        return earlier

    def _rows(self, conversation: Conversation, number: int, earlier: Mapping[Call, Call]) -> Iterator[Row]:
        calls = conversation.calls
        histories = self._continuations(calls)
        row: Row | None = None
        is_long = False
        for index, call in enumerate(calls):
            before = calls[index - 1] if index else earlier.get(call)
            meter, billed = self._meter_of(call), self._bill_of(call)
            rules = self._rules_of(meter)
            comparison = Comparison(0)
            if call in self._sent:
                prefix, predicted = self._sent[call]
                if index in histories:
                    comparison = self._comparer.within(self._sent[calls[index - 1]][0], prefix, histories[index])
                elif before in self._sent and not index:
                    comparison = self._comparer.across(self._sent[before][0], prefix)
            else:
                predicted = Usage(billed.input if billed else meter.total(call), 0, 0)
                if rules:
                    if row and before and extends(before, call):
                        models = self._meter_of(before).model.id, meter.model.id
                        comparison = compare_bills(before, row.usage, call, billed or predicted, models, rules, is_long)
                        comparison = self._with_changed_head(before, call, comparison)
                    is_long = bool(billed.cache_write_long) if billed and billed.cache_write else is_long
                    predicted = assumed_usage(predicted.input, comparison, rules, is_long)
                    if not billed or billed.cache_read is None:
                        comparison = _shown_by_the_log(comparison)
            row = Row(call.origin, number, predicted, billed, opens=not index)
            if before and comparison.achievable > row.read:
                row = with_losses(row, comparison, _unexplained(before, call, opens=not index))
            else:
                row = Row(call.origin, number, predicted, billed, row.read, (), not index)
            yield row

    def _continuations(self, calls: Sequence[Call]) -> dict[int, Continuation]:
        found = {
            index: continuation(self._sent[calls[index - 1]][0], self._sent[call][0])
            for index, call in enumerate(calls)
            if index and call in self._sent and calls[index - 1] in self._sent
        }
        rewritten = {index for index, history in found.items() if history.rewrite}
        for index in rewritten:
            before, prefix = (self._sent[call][0] for call in calls[index - 1 : index + 1])
            was, now = (one.tokens(one.end) - one.tokens(one.head) for one in (before, prefix))
            if calls[index].after_compaction or (now <= _COMPACTED * was and not rewritten & {index - 1, index + 1}):
                found[index] = found[index]._replace(cut=True)
        return found

    def _with_changed_head(self, before: Call, call: Call, comparison: Comparison) -> Comparison:
        """A trace may show the instructions and the tools, though not the marks."""
        if (before.system is call.system and before.tools is call.tools) or not comparison.achievable:
            return comparison
        old, new = self._prefix(before), self._prefix(call)
        if not (old and new) or call.verbatim:
            return comparison
        return comparison._replace(breaks=[*comparison.breaks, *self._comparer.shown_head(old, new)])


def _shown_by_the_log(comparison: Comparison) -> Comparison:
    """Without a bill, a pause or a missing mark is a guess. Changed instructions are there to be seen."""
    breaks = [one for one in comparison.breaks if one.component in (Component.SYSTEM, Component.STATE)]
    return Comparison(comparison.achievable if breaks else 0, breaks)


def _unexplained(before: Call, call: Call, opens: bool) -> Break:
    if opens and before.time is not None and call.time is not None and call.time - before.time < _TOGETHER:
        kind, cause = "parallel", "calls start together, before the first has filled the cache"
    else:
        kind, cause = "unexplained", "the bill shows a miss that nothing in the log explains"
    return Break(Fault.UNEXPLAINED, kind, kind, cause, None, call.origin, earlier=before.origin)


def _in_time_order(log: Sequence[Call]) -> Sequence[Call]:
    """A logger writes a call when it ends, which is not always the order in which calls began."""
    return sorted(log, key=lambda call: call.time or 0) if all(call.time for call in log) else log
