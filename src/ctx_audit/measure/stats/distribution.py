"""Quantiles of many values in bounded memory."""

from collections import Counter
from dataclasses import dataclass, field
from math import floor

_DIGITS = 4


def rounded(value: int) -> int:
    """To four significant digits, which bounds the number of distinct values."""
    return round(value, min(0, _DIGITS - len(str(value))))


@dataclass
class Distribution:
    counts: Counter[int] = field(default_factory=Counter)
    total: int = 0
    largest: int = 0

    @classmethod
    def of(cls, value: int) -> "Distribution":
        return cls(Counter({rounded(value): 1}), value, value)

    def add(self, other: "Distribution") -> None:
        self.counts.update(other.counts)
        self.total += other.total
        self.largest = max(self.largest, other.largest)

    @property
    def count(self) -> int:
        return self.counts.total()

    def quantile(self, share: float) -> int:
        """Interpolated between neighbours, as spreadsheets do. There must be a value."""
        position = share * (self.count - 1)
        below, above = self._at(floor(position)), self._at(floor(position) + 1)
        return min(round(below + (above - below) * (position % 1)), self.largest)

    def _at(self, rank: int) -> int:
        for value in sorted(self.counts)[:-1]:
            rank -= self.counts[value]
            if rank < 0:
                return value
        return self.largest if rank >= self.counts[max(self.counts)] - 1 else max(self.counts)
