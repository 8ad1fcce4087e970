"""Content blocks of the Anthropic Messages API."""

from typing import Any

from ctx_audit.model import Content, Media, Opaque, Origin, Text, Thinking, ToolCall, ToolResult, to_json
from ctx_audit.readers.dialects.media import media
from ctx_audit.readers.dialects.parsed import PartParser
from ctx_audit.readers.shapes import as_dict, as_str, as_text, first_key


def _text(part: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    return Text(as_text(part.get("text"))), origin.below("/text")


def _media(part: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    source = as_dict(part.get("source"))
    data = as_str(source.get(first_key(source, "data", "url", "file_id")))
    if source.get("type") == "text":
        return Text(data), origin.below("/source/data")
    return media(part["type"], data, as_str(source.get("media_type"))), origin


def _thinking(part: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    signature = as_str(part.get("signature") or part.get("data"))
    return Thinking(as_str(part.get("thinking")), signature), origin.below("/thinking")


def _tool_use(part: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    return ToolCall(as_str(part.get("name")), as_text(part.get("input")), as_str(part.get("id"))), origin


def _tool_result(part: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    content = part.get("content")
    parts = result_parts(content, origin)
    result = ToolResult(parts, as_str(part.get("tool_use_id")), is_error=bool(part.get("is_error")))
    return result, origin if content is None else origin.below("/content")


def result_parts(content: Any, origin: Origin) -> tuple[Text | Media | Opaque, ...]:
    """The parts of a tool result, which is a string, a list of blocks or any other value."""
    if not isinstance(content, list) or not all(as_str(as_dict(part).get("type")) for part in content):
        return (Text(as_text(content)),)
    return tuple(_result_part(part, origin) for part in content)


def _result_part(part: dict[str, Any], origin: Origin) -> Text | Media | Opaque:
    content = Text(as_text(part["text"])) if "text" in part else _media(part, origin)[0] if "source" in part else None
    return content if isinstance(content, Text | Media) else Opaque(part["type"], to_json(part))


PARTS: dict[str, PartParser] = {
    "text": _text,
    "image": _media,
    "document": _media,
    "thinking": _thinking,
    "redacted_thinking": _thinking,
    "tool_use": _tool_use,
    "tool_result": _tool_result,
}
