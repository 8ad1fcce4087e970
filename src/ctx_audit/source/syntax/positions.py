"""From byte offsets in source, and from the text of a string literal, to lines and columns."""

import re
from itertools import accumulate

from ctx_audit.model import Literal, Origin
from ctx_audit.source.syntax.nodes import String

# An escape, or a stretch that is written just as it reads.
_VERBATIM = re.compile(r"""\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)|([^\s\\"'`{}][^\n\\"'`{}]++)""", re.DOTALL)
_WIDEST = 2000


class Positions:
    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data
        self._is_ascii = data.isascii()
        self._starts = [0, 0, *accumulate(len(line) + 1 for line in data.split(b"\n"))]

    def offset(self, line: int, column: int) -> int:
        return self._starts[line] + column

    def origin(self, line: int, column: int, length: int) -> Origin:
        """`column` counts bytes from 0, as both parsers do."""
        if not self._is_ascii and column < _WIDEST:
            start = self._starts[line]
            length = len(self.data[start + column : start + column + length].decode(errors="ignore"))
            column = len(self.data[start : start + column].decode(errors="ignore"))
        return Origin(self.path, line, None, None, None, column + 1, length)


def literals_of(string: String) -> tuple[Literal, ...]:
    """A string's text, cut wherever an escape or a join puts it out of step with the source."""
    text, raw = string.text, string.raw.decode(errors="replace")
    if not text:
        return ()
    if (start := raw.find(text)) >= 0:
        return (Literal(text, string.at.after(raw[:start])),)
    anchors: list[tuple[int, Origin]] = []
    origin, origin_offset, text_end, raw_end = string.at, 0, 0, 0
    for run in _VERBATIM.finditer(raw):
        found = text.find(run[1], text_end, text_end + run.end() - raw_end) if run[1] else -1
        if found < 0:
            continue
        if not anchors or text[text_end:found] != raw[raw_end : run.start()]:
            origin, origin_offset = origin.after(raw[origin_offset : run.start()]), run.start()
            anchors.append((found, origin))
        text_end, raw_end = found + len(run[1]), run.end()
    if not anchors or anchors[0][0]:
        anchors.insert(0, (0, string.at))
    ends = [start for start, _ in anchors[1:]] + [len(text)]
    return tuple(Literal(text[start:end], origin) for (start, origin), end in zip(anchors, ends, strict=True))
