"""Parts of the Gemini API, which are told apart by their key, in camel or snake case."""

from typing import Any

from ctx_audit.model import Content, Origin, Text, Thinking, ToolCall, ToolResult
from ctx_audit.readers.dialects.media import media
from ctx_audit.readers.dialects.parsed import PartParser
from ctx_audit.readers.shapes import as_dict, as_str, as_text, first_key


def _text(part: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    text = as_text(part["text"])
    return Thinking(text) if part.get("thought") else Text(text), origin.child("text")


def _media(part: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    blob = as_dict(part[first_key(part, "inlineData", "inline_data", "fileData", "file_data")])
    media_type = as_str(blob.get(first_key(blob, "mimeType", "mime_type")))
    kind = media_type.split("/")[0]
    source = as_str(blob.get(first_key(blob, "data", "fileUri", "file_uri")))
    return media(kind if kind in ("image", "audio", "video") else "document", source, media_type), origin


def _call(part: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    call = as_dict(part[first_key(part, "functionCall", "function_call")])
    return ToolCall(as_str(call.get("name")), as_text(call.get("args")), as_str(call.get("id"))), origin


def _response(part: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    key = first_key(part, "functionResponse", "function_response")
    result = as_dict(part[key])
    parts = (Text(as_text(result.get("response"))),)
    return ToolResult(parts, as_str(result.get("id")), as_str(result.get("name"))), origin.child(key)


PARTS: dict[str, PartParser] = {
    "text": _text,
    **dict.fromkeys(("inlineData", "inline_data", "fileData", "file_data"), _media),
    **dict.fromkeys(("functionCall", "function_call"), _call),
    **dict.fromkeys(("functionResponse", "function_response"), _response),
}
