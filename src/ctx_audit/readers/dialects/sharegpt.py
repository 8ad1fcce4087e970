"""ShareGPT's `{from, value}` turns."""

from typing import Any

from ctx_audit.model import Block, Origin, Role, Text, ToolResult
from ctx_audit.readers.dialects.frameworks import tool_call
from ctx_audit.readers.fields import as_text
from ctx_audit.readers.placed import Placed
from ctx_audit.shapes import as_dict


def is_turn(message: dict[str, Any]) -> bool:
    return isinstance(message.get("from"), str) and "value" in message


def turn_blocks(turn: dict[str, Any], role: Role, origin: Origin) -> tuple[Block, ...]:
    value = Placed(turn["value"], origin.child("value"))
    if turn["from"] in ("function_call", "tool_call"):
        calls = [as_dict(call.value) for call in value.decoded().each()]
        if calls and all("name" in call for call in calls):
            contents = (tool_call(call, origin)[0] for call in calls)
            return tuple(Block(content, role, value.origin, not index) for index, content in enumerate(contents))
    text = Text(as_text(value.value))
    return (Block(ToolResult((text,)) if role is Role.TOOL else text, role, value.origin),)
