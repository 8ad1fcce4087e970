"""Stacked charts by call, as SVG paths whose size does not grow with the number of calls."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import floor, log10
from statistics import fmean
from typing import NamedTuple

from ctx_audit.measure.cache.results import Replay, Row
from ctx_audit.measure.growth import Growth
from ctx_audit.model import Component
from ctx_audit.wording import percent

_MOST_COLUMNS = 400
# What stays the same lies at the bottom, so that what grows can be seen to.
_STACKED = tuple(dict.fromkeys([Component.UNSEEN, Component.OVERHEAD, Component.TOOLS, *Component]))
_CACHE_SERIES = ("read", "written", "lost", "uncached")


class Column(NamedTuple):
    end: int  # the last call that it stands for, from 1
    values: Mapping[str, float]


@dataclass
class Chart:
    """It is drawn in a square of 100, with the origin at the top left."""

    calls: int
    top: int
    areas: dict[str, str]  # the path of each series
    levels: dict[str, float] = field(default_factory=dict)  # horizontal lines, by label
    cuts: list[float] = field(default_factory=list)  # vertical lines


def growth_chart(growth: Growth) -> Chart:
    columns = [Column(point.call, {str(name): n for name, n in point.components.items()}) for point in growth.points]
    peak = max(point.total for point in growth.points)
    # Lines far above the data would flatten it.
    lines = [line for line in growth.lines if line.tokens <= 2 * peak]
    chart = _stacked(columns, _STACKED, max([peak, *(line.tokens for line in lines)]))
    chart.levels = {percent(line.share): 100 - 100 * line.tokens / chart.top for line in lines}
    chart.cuts = [100 * before.call / growth.calls for before, point in pairwise(growth.points) if point.compactions]
    return chart


def cache_chart(replay: Replay) -> Chart:
    count = min(len(replay.rows), _MOST_COLUMNS)
    columns = []
    for start, end in pairwise(len(replay.rows) * number // count for number in range(count + 1)):
        means = map(fmean, zip(*map(_shares, replay.rows[start:end]), strict=True))
        columns.append(Column(end, dict(zip(_CACHE_SERIES, means, strict=True))))
    return _stacked(columns, _CACHE_SERIES, max(sum(column.values.values()) for column in columns))


def _shares(row: Row) -> tuple[int, int, int, int]:
    """Lost tokens were sent again, and often written again; here they are only lost."""
    lost = min(row.lost, row.usage.input - row.read)
    written = max((row.usage.cache_write or 0) - lost, 0)
    return row.read, written, lost, max(row.usage.input - row.read - written - lost, 0)


def _stacked(columns: Sequence[Column], series: Sequence[str], peak: float) -> Chart:
    step = 10 ** floor(log10(max(peak, 10))) // 2
    top, calls = int(peak // step + 1) * step, columns[-1].end
    edges = [100 * end / calls for end in (0, *(column.end for column in columns))]
    heights = [0.0] * len(columns)
    areas: dict[str, str] = {}
    for name in series:
        raised = [
            height + 100 * column.values.get(name, 0) / top for height, column in zip(heights, columns, strict=True)
        ]
        if raised != heights:
            there = "".join(f"V{100 - height:.2f}H{edge:.2f}" for height, edge in zip(raised, edges[1:], strict=True))
            back = [f"V{100 - height:.2f}H{edge:.2f}" for height, edge in zip(heights, edges, strict=False)]
            areas[str(name)] = f"M0 {100 - heights[0]:.2f}{there}{''.join(reversed(back))}Z"
        heights = raised
    return Chart(calls, top, areas)
