"""A large Python module without the insides of its functions, which are then parsed one by one as they are needed."""

import re
from functools import cache

_DEFINITION = re.compile(rb"\n((?:    ){0,2})(?:async )?def (\w+)")


@cache
def _dedent_to(indent: int) -> re.Pattern[bytes]:
    return re.compile(rb"\n {0,%d}+[^\s#)]" % indent)


def outline(data: bytes) -> tuple[bytes, dict[int, bytes]]:
    """The module with a stub for each function, lines unchanged, and each function's source by its first line.

    Functions are told by indentation alone. A wrong cut shows as a syntax error, and the module is then parsed whole.
    """
    pieces: list[bytes] = []
    functions: dict[int, bytes] = {}
    kept = searched = 0
    line = 1
    while found := _DEFINITION.search(data, searched):
        start, searched = found.start() + 1, found.end()
        if _is_in_string(data, kept, start):
            continue
        end = searched
        while (after := _dedent_to(len(found[1])).search(data, end)) and _is_in_string(data, start, after.start()):
            quotes = [index for quote in (b'"""', b"'''") if (index := data.find(quote, after.start())) >= 0]
            end = min(quotes, default=len(data))
        end = after.start() if after else len(data)
        line += data.count(b"\n", kept, start)
        functions[line], breaks = data[start:end], data.count(b"\n", start, end)
        pieces += [data[kept:start], b"%sdef %s(): 0" % (found[1], found[2]), b"\n" * breaks]
        line += breaks
        kept = searched = end
    return b"".join([*pieces, data[kept:]]), functions


def _is_in_string(data: bytes, start: int, end: int) -> bool:
    return bool(data.count(b'"""', start, end) % 2 or data.count(b"'''", start, end) % 2)
