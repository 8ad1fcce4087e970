"""The Vercel AI SDK's UI messages, where one message holds many steps and one part a call with its result."""

from collections.abc import Iterator
from typing import Any

from ctx_audit.model import Block, Origin, Role
from ctx_audit.readers.dialects import frameworks
from ctx_audit.readers.dialects.parsed import PartParser
from ctx_audit.shapes import as_dict, as_str

_FOR_DISPLAY = ("source", "data-")


def is_ui_part(part: Any) -> bool:
    kind = as_str(as_dict(part).get("type"))
    return (
        kind in ("step-start", "tool-invocation")
        or kind.startswith(_FOR_DISPLAY)
        or (_is_tool(kind) and "state" in part)
    )


def ui_blocks(parts: list[Any], role: Role, origin: Origin, parse_part: PartParser) -> Iterator[Block]:
    """The blocks that the SDK would send: for each step the model's turn, then its results."""
    results: list[Block] = []
    opens = True
    for index, part in enumerate(map(as_dict, parts)):
        kind, place = as_str(part.get("type")), origin.child(index)
        if kind == "step-start":
            yield from results
            results, opens = [], True
        elif not kind.startswith(_FOR_DISPLAY):
            if kind == "tool-invocation":
                part, place = as_dict(part.get("toolInvocation")), place.child("toolInvocation")
            if _is_tool(kind):
                part = {"toolName": kind.removeprefix("tool-"), **part}
            content, at = (frameworks.tool_call if _is_tool(kind) else parse_part)(part, place)
            yield Block(content, role, at, opens)
            opens = False
            if _is_tool(kind) and {"output", "result", "errorText"} & part.keys():
                content, at = frameworks.tool_result(part, place)
                results.append(Block(content, Role.TOOL, at, not results))
    yield from results


def _is_tool(kind: str) -> bool:
    return kind == "dynamic-tool" or kind.startswith("tool-")
