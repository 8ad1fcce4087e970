"""`budget --check-bill`: our counts beside the usage that a log reports."""

from statistics import median
from typing import NamedTuple

from ctx_audit.lint.facts import Facts
from ctx_audit.measure.meter import Meter
from ctx_audit.model import Context

CLOSE_SHARE = 0.02
CLOSE_TOKENS = 2


class CheckedCall(NamedTuple):
    number: int  # among the context's calls, from 1
    line: int | None
    model: str
    counted: int
    unseen: int  # billed for a prompt that the log does not show
    billed: int
    uncounted: tuple[str, ...]

    @property
    def difference(self) -> int:
        return self.counted + self.unseen - self.billed

    @property
    def error(self) -> float:
        return abs(self.difference) / self.billed

    @property
    def is_close(self) -> bool:
        return abs(self.difference) <= CLOSE_TOKENS or self.error <= CLOSE_SHARE


def check_bill(context: Context, facts: Facts) -> list[CheckedCall]:
    """A probe. A transcript hides its harness's prompt: a first call measures it, and the later ones are checked."""
    meters: dict[str, Meter] = {}
    checked = []
    number = 0
    for conversation in context.conversations:
        unseen: int | None = None
        for call in conversation.calls:
            number += 1
            if not (billed := facts.billed_input(call)):
                continue
            # The run's own meter may be a quick one, which is scaled to this very bill.
            model = facts.meter_of(call).model
            meter = meters[model.id] = meters.get(model.id) or Meter(model)
            counted = meter.total(call)
            if not call.verbatim and not call.all_tools_known and (unseen is None or call.after_compaction):
                unseen = max(billed - counted, 0)
                if unseen > CLOSE_SHARE * billed:
                    continue
                unseen = 0
            hidden = 0 if call.verbatim else unseen or 0
            checked.append(
                CheckedCall(number, call.origin.line, model.id, counted, hidden, billed, meter.unknown(call))
            )
    return checked


def median_error(calls: list[CheckedCall]) -> float:
    return median(call.error for call in calls)
