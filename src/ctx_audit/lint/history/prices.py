"""What a call paid for a token that it read from cache, and for one that it did not."""

from typing import NamedTuple

from ctx_audit.lint.facts import Facts
from ctx_audit.model import Call, Context, Usage


class CallPrices(NamedTuple):
    size: int
    uncached: int  # tokens at the call's end that were not read from cache
    fresh_price: float  # US dollars a token; 0 for a model without prices
    cached_price: float


class Prices:
    def __init__(self, context: Context, facts: Facts) -> None:
        self._facts = facts
        self._is_lone = len(context.calls) == 1

    def of(self, call: Call) -> CallPrices:
        model = self._facts.meter_of(call).model
        usage = self._usage(call)
        size = usage.input or 1
        read = min(usage.cache_read or 0, size)
        cached_price = (model.price(Usage(size, size)) or 0) / size
        paid = model.price(Usage(size, read, usage.cache_write, 0, usage.cache_write_long)) or 0
        fresh_price = (paid - read * cached_price) / (size - read) if size > read else cached_price
        return CallPrices(size, size - read, fresh_price, cached_price)

    def _usage(self, call: Call) -> Usage:
        facts = self._facts
        if call.usage and facts.billed_input(call):
            return call.usage
        if self._is_lone and call.marks:  # it stands for many calls, which read what it marks
            return Usage(facts.size(call), facts.meter.prefix(call, max(mark.position for mark in call.marks)))
        return Usage(facts.size(call))
