"""Shorter stand-ins for tool results. The result itself stays, so that its call keeps an answer."""

import json
import re
from contextlib import suppress
from typing import Any

from ctx_audit.model import Block, Put, Text, ToolResult, to_json
from ctx_audit.rewrite.edits import value_at

_BASE64 = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{400,}={0,2}")
_TERMINAL_ESCAPE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_BLANK_LINES = re.compile(r"\n{3,}")


def is_all_text(block: Block) -> bool:
    return isinstance(block.content, ToolResult) and all(isinstance(part, Text) for part in block.content.parts)


def without_boilerplate(text: str) -> str:
    """The same information in fewer tokens: no JSON indentation or null fields, terminal colours or base64."""
    text = _BASE64.sub(lambda found: f"[{len(found[0]):,} characters of base64 removed]", text)
    with suppress(ValueError, RecursionError):
        # Numbers stay as they were written: 1.10 and a long decimal must not be rounded.
        if text.lstrip()[:1] in ("{", "["):
            return _minified(json.loads(text, parse_float=_WrittenNumber))
    return _BLANK_LINES.sub("\n\n", _TERMINAL_ESCAPE.sub("", text))


def replacement(document: Any, result: Block, text: str) -> Put:
    """Puts a text in place of a result's content, in the shape that its dialect wants."""
    origin = result.origin
    holder = value_at(document, origin.pointer or "")
    if isinstance(holder, dict):
        if "response" in holder:
            return Put(origin.child("response"), {"output": text})
        if "toolUseId" in holder:
            return Put(origin.child("content"), [{"text": text}])
        if holder.get("type") == "tool_result":
            return Put(origin.child("content"), text)
        if holder.get("type") == "tool-result":
            return Put(origin.child("output"), {"type": "text", "value": text})
        if holder.keys() >= {"type", "value"}:
            return Put(origin, {"type": "text", "value": text})
    return Put(origin, text)


class _WrittenNumber(str):
    pass


def _minified(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{{','.join(f'{to_json(key)}:{_minified(item)}' for key, item in value.items() if item is not None)}}}"
    if isinstance(value, list):
        return f"[{','.join(map(_minified, value))}]"
    return value if isinstance(value, _WrittenNumber) else to_json(value)
