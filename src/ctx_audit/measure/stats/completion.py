"""Task completion by context size."""

from collections import Counter
from math import sqrt
from typing import NamedTuple

_Z = 1.959964  # for 95%
_FEWEST_IN_BAND = 2
_FIFTHS_FROM = 500


class Band(NamedTuple):
    """Conversations whose largest call lies between two sizes."""

    smallest: int
    largest: int
    conversations: int
    completed: int

    @property
    def rate(self) -> float:
        return self.completed / self.conversations

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which holds for small counts and for rates near 0 or 1."""
        spread = _Z**2 / self.conversations
        middle = self.rate + spread / 2
        margin = sqrt(spread * self.rate * (1 - self.rate) + spread**2 / 4)
        return max(0, (middle - margin) / (1 + spread)), min(1, (middle + margin) / (1 + spread))


def bands_of(judged: Counter[int], completed: Counter[int]) -> list[Band]:
    """Thirds by size, or fifths of many. Both counts are by size; conversations of one size stay together."""
    count = judged.total()
    wanted = 5 if count >= _FIFTHS_FROM else max(1, min(3, count // _FEWEST_IN_BAND))
    bands: dict[int, Band] = {}
    below = 0
    for size in sorted(judged):
        number = (2 * below + judged[size]) * wanted // (2 * count)
        band = bands.get(number) or Band(size, size, 0, 0)
        bands[number] = Band(band.smallest, size, band.conversations + judged[size], band.completed + completed[size])
        below += judged[size]
    return list(bands.values())
