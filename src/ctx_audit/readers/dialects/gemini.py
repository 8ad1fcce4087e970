"""Parts of the Gemini API, which are told apart by their key, in camel or snake case."""

from typing import Any

from ctx_audit.model import Content, Media, Origin, Text, Thinking, ToolCall, ToolResult
from ctx_audit.model.content import Document, SignedText
from ctx_audit.readers.dialects.media import media, text_file
from ctx_audit.readers.dialects.parsed import PartParser
from ctx_audit.readers.fields import as_text, first_key
from ctx_audit.shapes import as_dict, as_list, as_str


def _text(part: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    text = as_text(part["text"])
    if part.get("thought"):
        return Thinking(text, _signature(part)), origin.child("text")
    return SignedText(text) if _signature(part) else Text(text), origin.child("text")


def _signature(part: dict[str, Any]) -> str:
    return as_str(part.get("thoughtSignature") or part.get("thought_signature"))


def _file(part: dict[str, Any]) -> Media | Document:
    blob = as_dict(part.get(first_key(part, "inlineData", "inline_data", "fileData", "file_data")))
    media_type = as_str(blob.get(first_key(blob, "mimeType", "mime_type")))
    kind = media_type.split("/")[0]
    source = as_str(blob.get(first_key(blob, "data", "fileUri", "file_uri")))
    if kind == "text" and (document := text_file(as_str(blob.get("data")))):
        return document
    level = as_str(as_dict(part.get(first_key(part, "mediaResolution", "media_resolution"))).get("level"))
    return media(kind if kind in ("image", "audio", "video") else "document", source, media_type, level)


def _call(part: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    call = as_dict(part[first_key(part, "functionCall", "function_call")])
    name, arguments = as_str(call.get("name")), as_text(call.get("args"))
    return ToolCall(name, arguments, as_str(call.get("id")), signed=bool(_signature(part))), origin


def _response(part: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    key = first_key(part, "functionResponse", "function_response")
    result = as_dict(part[key])
    parts = (Text(as_text(result.get("response"))), *(_file(as_dict(file)) for file in as_list(result.get("parts"))))
    return ToolResult(parts, as_str(result.get("id")), as_str(result.get("name"))), origin.child(key)


PARTS: dict[str, PartParser] = {
    "text": _text,
    **dict.fromkeys(("inlineData", "inline_data", "fileData", "file_data"), lambda part, origin: (_file(part), origin)),
    **dict.fromkeys(("functionCall", "function_call"), _call),
    **dict.fromkeys(("functionResponse", "function_response"), _response),
}
