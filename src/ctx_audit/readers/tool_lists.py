"""Files of tool definitions, in any provider's or MCP's form."""

from collections.abc import Iterator
from typing import Any

from ctx_audit.model import AuditError, Call, Context, Kind, Origin
from ctx_audit.readers.dialects.tools import is_tool, parse_tools
from ctx_audit.readers.input_file import InputFile
from ctx_audit.readers.lone_call import lone_call
from ctx_audit.readers.reader import Reader
from ctx_audit.readers.shapes import as_dict, as_list

_WRAPPERS = ("tools", "result", "toolConfig", "functions", "functionDeclarations", "function_declarations")
_DEEPEST_WRAPPING = 4


def _lists_in(value: Any, origin: Origin, name: str = "", depth: int = 0) -> Iterator[tuple[str, list[Any], Origin]]:
    """Each list of tools, with the name of its server where a catalogue holds several."""
    if any(map(is_tool, as_list(value))):
        yield name, value, origin
    elif depth <= _DEEPEST_WRAPPING:
        for index, item in enumerate(as_list(value)):
            yield from _lists_in(as_dict(item).get("tools"), origin.child(index, "tools"), str(index), depth + 1)
        for key, item in as_dict(value).items():
            if key in _WRAPPERS or (depth and "tools" in as_dict(item)):
                yield from _lists_in(item, origin.child(key), name if key in _WRAPPERS else key, depth + 1)


def _recognises(file: InputFile) -> bool:
    return any(_lists_in(file.document, Origin(file.path)))


def _read(file: InputFile) -> Iterator[Context]:
    if not _recognises(file):
        raise AuditError("holds no tool definitions", file.path)
    for record_origin, record in file.records():
        for name, tools, origin in _lists_in(record, record_origin):
            call = Call(origin, tools=parse_tools(tools, origin).blocks, all_tools_known=True)
            yield lone_call(call, file, "tools", Kind.TOOLS, name)


READER = Reader("tools", Kind.TOOLS, _recognises, _read)
