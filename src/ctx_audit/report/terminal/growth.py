"""Growth: a bar for each call shown, stacked by component, with compactions and the lines where trimming is due."""

from collections.abc import Sequence

from ctx_audit.measure.growth import Growth, Point
from ctx_audit.model import Component
from ctx_audit.report.terminal.page import Page, Piece
from ctx_audit.wording import clipped, percent, plural

_ROWS = 8
_MOST_COMPACTIONS = 3
_WIDTH = 44
_NEAR = 0.4  # of the ceiling: from here the lines fit the chart without flattening the bars
_MARKS = {
    Component.UNSEEN: "?",
    Component.OVERHEAD: "_",
    Component.TOOLS: "T",
    Component.OUTPUT_SCHEMA: "O",
    Component.SYSTEM: "S",
    Component.MEMORY: "M",
    Component.RETRIEVED: "R",
    Component.STATE: "+",
    Component.HISTORY: "=",
    Component.SCRATCHPAD: "~",
    Component.TOOL_RESULTS: "#",
    Component.USER: "u",
}


def write_growth(page: Page, growth: Growth, everything: bool = False) -> None:
    points = growth.points if everything else _chosen(growth.points)
    peak = max(point.total for point in points)
    is_near = growth.ceiling is not None and peak >= _NEAR * growth.ceiling
    scale = max(peak, growth.ceiling or 0) if is_near else peak or 1
    width = min(_WIDTH, page.width - 36)
    lines = [width * line.tokens // scale for line in growth.lines] if is_near else []
    rows: list[Sequence[Piece]] = []
    drawn: set[str] = set()
    previous = 0
    for point in points:
        bar = _bar(point, round(width * point.total / scale))
        drawn.update(bar)
        compactions = sum(other.compactions for other in growth.points if previous < other.call <= point.call)
        remark = "" if not compactions else "compacted" + f" x{compactions:,}" * (compactions > 1)
        rows.append((f"{point.call:,}", f"{point.total:,}", (_ruled(bar, lines), "cyan"), (remark, "yellow")))
        previous = point.call
    page.gap()
    name = f" of {clipped(growth.conversation, 40)}" if growth.conversation else ""
    page.wrapped(("growth", "bold"), f" over {plural(growth.calls, 'call')}{name}", indent=2)
    page.table(rows, "rrll", header=("call", "tokens", "", ""))
    legend = "  ".join(f"{mark} {component}" for component, mark in _MARKS.items() if mark in drawn)
    page.wrapped((legend, "dim"), indent=2)
    if growth.lines:
        page.wrapped((_about_lines(growth, is_near), "dim"), indent=2)


def _chosen(points: Sequence[Point]) -> list[Point]:
    """Evenly spread, with the peak and both sides of the first compactions."""
    last = len(points) - 1
    indices = {last * row // (_ROWS - 1) for row in range(_ROWS)}
    indices.add(max(range(len(points)), key=lambda index: points[index].total))
    for index in [index for index, point in enumerate(points) if point.compactions][:_MOST_COMPACTIONS]:
        indices |= {index - 1, index}
    return [points[index] for index in sorted(indices)]


def _bar(point: Point, length: int) -> str:
    bar, tokens = "", 0
    for component, mark in _MARKS.items():
        tokens += point.components.get(component, 0)
        bar = bar.ljust(round(max(length, 1) * tokens / (point.total or 1)), mark)
    return bar


def _ruled(bar: str, lines: Sequence[int]) -> str:
    for column in lines:
        bar = f"{bar[:column]:{column}}|{bar[column + 1 :]}"
    return bar


def _about_lines(growth: Growth, are_drawn: bool) -> str:
    shares = " and ".join(percent(line.share) for line in growth.lines)
    reached = [f"{percent(line.share)} at call {line.first_call:,}" for line in growth.lines if line.first_call]
    ceiling = f"{growth.ceiling:,} tokens"
    if not are_drawn:
        return f"far below the lines at {shares} of {ceiling}"
    return f"| marks {shares} of {ceiling}; it reaches {' and '.join(reached) or 'neither'}"
