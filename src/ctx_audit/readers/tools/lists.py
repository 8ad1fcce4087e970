"""Files of tool definitions, in any provider's or MCP's form."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from ctx_audit.model import AuditError, Block, Call, Context, Kind, Origin, Tool
from ctx_audit.readers.dialects.tools import is_tool, parse_tools
from ctx_audit.readers.input_file import InputFile
from ctx_audit.readers.lone_call import lone_call
from ctx_audit.readers.reader import Rank, Reader
from ctx_audit.shapes import as_dict, as_list, as_str

_LIST_KEYS = {"tools", "functions", "functionDeclarations", "function_declarations"}
_WRAPPERS = _LIST_KEYS | {"result", "data", "servers", "mcpServers", "toolConfig", "tool_config", "config"}
_SCHEMA_KEYS = {"inputSchema", "input_schema", "parameters"}
_TOOL_KEYS = _SCHEMA_KEYS | {"name", "description", "type"}
_API_WRAPPERS = ("/function", "/toolSpec")
_DEEPEST_WRAPPING = 6


def _is_definition(value: Any, under_list_key: bool) -> bool:
    """A schema may be missing or empty where the key above says what the list is."""
    entry = as_dict(value)
    has_slot = bool(entry.keys() & _SCHEMA_KEYS)
    return is_tool(entry) or (
        under_list_key and has_slot and bool(as_str(entry.get("name")) and "description" in entry)
    )


def _blocks_of(value: Any, origin: Origin, key: str) -> tuple[Block, ...]:
    if any(_is_definition(entry, key in _LIST_KEYS) for entry in as_list(value)) or (not key and is_tool(value)):
        return parse_tools(value, origin).blocks
    entries = as_dict(value)
    if entries and (not key or key in _LIST_KEYS) and all(map(is_tool, entries.values())):  # a map by name
        return tuple(block for name, tool in entries.items() for block in parse_tools(tool, origin.child(name)).blocks)
    return ()


def _lists_in(
    value: Any, origin: Origin, key: str = "", name: str = "", depth: int = 0
) -> Iterator[tuple[str, tuple[Block, ...], Origin]]:
    """Each list of tools, with the name of its server where a catalogue holds several."""
    if blocks := _blocks_of(value, origin, key):
        yield name, blocks, origin
    elif depth < _DEEPEST_WRAPPING:
        for index, item in enumerate(as_list(value)):
            if as_dict(item).keys() & _WRAPPERS:
                label = as_str(item.get("name") or item.get("server_name")) or str(index)
                yield from _lists_in(item, origin.child(index), "-", label, depth + 1)
        for member, item in as_dict(value).items():
            if member in _WRAPPERS:
                yield from _lists_in(item, origin.child(member), member, name, depth + 1)
            elif (isinstance(item, list) and (not key or key in _WRAPPERS)) or as_dict(item).keys() & _WRAPPERS:
                yield from _lists_in(item, origin.child(member), "-", str(member), depth + 1)


def _recognises(file: InputFile) -> bool:
    records = file.sample if file.syntax == "jsonl" else [file.document]
    # In a capture of MCP traffic the list follows the handshake; in any other log it is a detail.
    candidates = [records[0], *(record for record in records if "jsonrpc" in as_dict(record))]
    return any(any(_lists_in(record, Origin(file.path))) for record in candidates) or any(_list_without_schemas(file))


def _list_without_schemas(file: InputFile) -> Iterator[tuple[str, tuple[Block, ...], Origin]]:
    """A list that is empty or has no parameters could be of anything, so its file's name has to say."""
    value, origin = file.document, Origin(file.path, pointer="")
    if as_dict(value).keys() == {"tools"}:
        value, origin = value["tools"], origin.child("tools")
    is_named = "tool" in PurePath(file.path).name.lower() or file.document == {"tools": []}
    if is_named and isinstance(value, list) and all(map(_could_be_tool, value)):
        yield "", parse_tools(value, origin).blocks, origin


def _could_be_tool(value: Any) -> bool:
    entry = as_dict(value)
    return bool(as_str(entry.get("name"))) and len(entry) > 1 and entry.keys() <= _TOOL_KEYS


def _read(file: InputFile) -> Iterator[Context]:
    lists = [found for origin, record in file.records() for found in _lists_in(record, origin)]
    lists = lists or list(_list_without_schemas(file))
    if not lists:
        raise AuditError("holds no tool definitions", file.path)
    if file.syntax == "jsonl" and all(not name for name, _, _ in lists):  # a tool or a page on each line
        distinct = {block.content: block for _, blocks, _ in reversed(lists) for block in reversed(blocks)}
        lists = [("", tuple(reversed(distinct.values())), lists[0][2])]
    # A file that is one bare definition has its fellows in other files.
    is_list = file.syntax == "jsonl" or len(lists[0][1]) != 1 or not is_tool(file.document)
    seen: Counter[str] = Counter()
    for name, blocks, origin in lists:
        seen[name] += 1
        label = "" if len(lists) == 1 else name if seen[name] == 1 else f"{name}#{seen[name]}"
        context = lone_call(Call(origin, tools=blocks, all_tools_known=is_list), file, "tools", Kind.TOOLS, label)
        context.is_own_format = _is_own_format(blocks)
        yield context


def _is_own_format(blocks: tuple[Block, ...]) -> bool:
    """Most entries have an id beside the name, a list or a text for a schema, or a label for a name. One is a slip."""
    bare = [block.content for block in blocks if not (block.origin.pointer or "").endswith(_API_WRAPPERS)]
    tools = [tool for tool in bare if isinstance(tool, Tool)]
    reshaped = sum("id" in json.loads(tool.extra_json) or tool.schema_json.startswith(("[", '"')) for tool in tools)
    labelled = sum(" " in tool.name for tool in tools)
    return 2 * reshaped > len(blocks) or 2 * labelled > max(len(blocks), 2)


READER = Reader("tools", Kind.TOOLS, _recognises, _read, Rank.ANY_DOCUMENT)
