"""One message, in any dialect. Logs and traces mix dialects, so each part is recognised by its own shape."""

from typing import Any

from ctx_audit.model import Block, Content, Mark, Opaque, Origin, Role, Text, to_json
from ctx_audit.readers.dialects import anthropic, bedrock, gemini, openai
from ctx_audit.readers.dialects.parsed import Parsed, marks_on
from ctx_audit.readers.shapes import as_dict, as_list, as_str, as_text, first_key

_PARTS_BY_TYPE = anthropic.PARTS | openai.PARTS
_PARTS_BY_KEY = gemini.PARTS | bedrock.PARTS
_ROLES = {
    "system": Role.SYSTEM,
    "developer": Role.SYSTEM,
    "user": Role.USER,
    "assistant": Role.ASSISTANT,
    "model": Role.ASSISTANT,
    "tool": Role.TOOL,
    "function": Role.TOOL,
}


def is_message(value: Any) -> bool:
    message = as_dict(value)
    return as_str(message.get("role")) in _ROLES or as_str(message.get("type")) in openai.ITEMS or "parts" in message


def parse_message(message: Any, origin: Origin) -> Parsed:
    if not isinstance(message, dict):
        return parse_content(message, Role.USER, origin)
    if "role" not in message and (kind := as_str(message.get("type"))) and kind != "message":
        return _item(message, kind, origin)
    role = _ROLES.get(as_str(message.get("role")), Role.USER)
    if role is Role.TOOL and "parts" not in message:
        result, place = openai.tool_result(message, origin)
        return Parsed((Block(result, role, place),), tuple(marks_on(message, origin, 1)))
    key = first_key(message, "content", "parts")
    parsed = parse_content(message.get(key), role, origin.child(key))
    blocks = list(parsed.blocks)
    for index, call in enumerate(as_list(message.get("tool_calls"))):
        content, place = openai.tool_call(as_dict(call), origin.child("tool_calls", index))
        blocks.append(Block(content, role, place, opens_message=not blocks))
    if blocks:
        blocks[0].speaker = as_str(message.get("name"))
    return Parsed(tuple(blocks), (*parsed.marks, *marks_on(message, origin, len(blocks))))


def parse_content(content: Any, role: Role, origin: Origin) -> Parsed:
    """The content of one message: a string, a part or a list of parts."""
    if content is None:
        return Parsed(())
    if not isinstance(content, list | dict):
        return Parsed((Block(Text(as_text(content)), role, origin),))
    blocks: list[Block] = []
    marks: list[Mark] = []
    for index, part in enumerate(content if isinstance(content, list) else [content]):
        part_origin = origin.below(f"/{index}") if isinstance(content, list) else origin
        if "cachePoint" not in as_dict(part):
            parsed, place = _part(part, part_origin)
            blocks.append(Block(parsed, role, place, opens_message=not blocks))
        marks += marks_on(as_dict(part), part_origin, len(blocks))
    return Parsed(tuple(blocks), tuple(marks))


def _part(part: Any, origin: Origin) -> tuple[Content, Origin]:
    if not isinstance(part, dict):
        return Text(as_text(part)), origin
    kind = as_str(part.get("type"))
    keys = (key for key in part if key in _PARTS_BY_KEY and part[key] is not None)
    if parser := _PARTS_BY_TYPE.get(kind) if kind else _PARTS_BY_KEY.get(next(keys, "")):
        return parser(part, origin)
    unmarked = {key: value for key, value in part.items() if key != "cache_control"}
    return Opaque(kind or str(next(iter(part), "part")), to_json(unmarked)), origin


def _item(item: dict[str, Any], kind: str, origin: Origin) -> Parsed:
    if kind not in openai.ITEMS:
        return Parsed((Block(Opaque(kind, to_json(item)), Role.ASSISTANT, origin),))
    role, parser = openai.ITEMS[kind]
    content, place = parser(item, origin)
    return Parsed((Block(content, role, place),))
