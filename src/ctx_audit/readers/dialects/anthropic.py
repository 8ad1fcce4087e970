"""Content blocks of the Anthropic Messages API."""

from typing import Any

from ctx_audit.model import Content, Media, Opaque, Origin, Text, Thinking, ToolCall, ToolResult, to_json
from ctx_audit.model.content import Document
from ctx_audit.readers.dialects.media import MEDIA_PARTS, media
from ctx_audit.readers.dialects.parsed import PartParser
from ctx_audit.readers.fields import as_text, first_key
from ctx_audit.shapes import as_dict, as_str


def _text(part: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    return Text(as_text(part.get("text"))), origin.below("/text")


def _media(part: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    source = as_dict(part.get("source"))
    data = as_str(source.get(first_key(source, "data", "url", "file_id")))
    if source.get("type") == "text":
        return _document(part, data), origin.below("/source/data")
    if source.get("type") == "content":
        parts = result_parts(source.get("content"), origin)
        return _document(part, ToolResult(parts).text), origin.below("/source/content")
    return media(part["type"], data, as_str(source.get("media_type"))), origin


def _search_result(part: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    return _document(part, ToolResult(result_parts(part.get("content"), origin)).text), origin.below("/content")


def _document(part: dict[str, Any], text: str) -> Document:
    context = as_str(part.get("context") or part.get("source"))
    return Document(text, as_str(part.get("title")), context, bool(as_dict(part.get("citations")).get("enabled")))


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
    parser = _text if "text" in part else PARTS.get(part["type"]) or MEDIA_PARTS.get(part["type"])
    content = parser(part, origin)[0] if parser and parser is not _tool_result else None
    return content if isinstance(content, Text | Media) else Opaque(part["type"], to_json(part))


PARTS: dict[str, PartParser] = {
    "text": _text,
    "image": _media,
    "document": _media,
    "search_result": _search_result,
    "thinking": _thinking,
    "redacted_thinking": _thinking,
    "tool_use": _tool_use,
    "tool_result": _tool_result,
}
