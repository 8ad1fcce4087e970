"""All that statistics need of a conversation. It is small, and can cross processes."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

NANO = 1_000_000_000  # costs are whole billionths of a US dollar


class CallFigures(NamedTuple):
    identity: bytes  # the same wherever the call is recorded; empty where the log gives nothing to know it by
    model: str
    input: int
    cache_read: int | None  # as billed
    output: int
    cost: int | None
    is_billed: bool


@dataclass
class Figures:
    id: str
    path: str
    agent: str
    calls: list[CallFigures]
    size: int  # of its largest call, like the next two
    components: dict[str, int]
    sections: dict[str, int]
    limits: dict[str, tuple[int, int]]  # by target: the tokens used and those allowed
    offered: frozenset[str]
    called: frozenset[str]
    outcome: float | None

    @property
    def model(self) -> str:
        """The one that took most of its input."""
        inputs: Counter[str] = Counter()
        for call in self.calls:
            inputs[call.model] += call.input
        return inputs.most_common(1)[0][0]

    @property
    def cost(self) -> int | None:
        """Unknown unless every call has a price."""
        costs = [call.cost for call in self.calls if call.cost is not None]
        return sum(costs) if len(costs) == len(self.calls) else None

    @property
    def is_completed(self) -> bool | None:
        """A partial reward is not completion."""
        return None if self.outcome is None else self.outcome > 0.999
