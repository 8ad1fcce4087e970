"""Content parts of the Vercel AI SDK, OpenTelemetry GenAI, LangChain and data sets, which differ in spelling only."""

from typing import Any

from ctx_audit.model import Content, Origin, Text, Thinking, ToolCall, ToolResult
from ctx_audit.readers.dialects.anthropic import result_parts
from ctx_audit.readers.dialects.media import media
from ctx_audit.readers.dialects.parsed import PartParser
from ctx_audit.readers.fields import as_text, first_key
from ctx_audit.readers.placed import Placed
from ctx_audit.shapes import as_dict, as_str

_OUTPUT_WRAPPERS = ("text", "json", "content", "error-text", "error-json")
_SOURCE_KEYS = ("image", "data", "base64", "content", "url", "uri")


def _text(part: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    key = first_key(part, "text", "content", "value")
    return Text(as_text(part.get(key))), origin.below(f"/{key}")


def _reasoning(part: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    key = first_key(part, "text", "content", "value", "reasoning")
    return Thinking(as_text(part.get(key))), origin.child(key) if key in part else origin


def _id_and_name(part: dict[str, Any]) -> tuple[str, str]:
    call_id = part.get(first_key(part, "toolCallId", "tool_call_id", "call_id", "id"))
    return as_str(call_id), as_str(part.get(first_key(part, "toolName", "name", "tool.name")))


def tool_call(part: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    call = as_dict(Placed(part.get("value"), origin).decoded().value) or part
    call_id, name = _id_and_name(call)
    arguments = call.get(first_key(call, "input", "arguments", "args", "tool.args"))
    return ToolCall(name, as_text(arguments), call_id), origin


def tool_result(part: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    key = first_key(part, "output", "response", "result", "errorText", "content", "value")
    output, failed = part.get(key), bool(part.get("isError")) or key == "errorText"
    if as_dict(output).get("type") in _OUTPUT_WRAPPERS and "value" in as_dict(output):
        output, failed = part[key]["value"], part[key]["type"].startswith("error")
    result = ToolResult(result_parts(output, origin), *_id_and_name(part), is_error=failed)
    return result, origin.child(key) if key in part else origin


def is_attachment(part: dict[str, Any]) -> bool:
    """Whether an `image` or `file` part is a framework's. A provider's keeps its data one level down."""
    return any(isinstance(part.get(key), str) for key in _SOURCE_KEYS)


def attachment(part: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    media_type = as_str(part.get(first_key(part, "mediaType", "mimeType", "mime_type")))
    kind = media_type.split("/")[0] or as_str(part.get("modality") or part.get("type"))
    source = as_str(part.get(first_key(part, *_SOURCE_KEYS)))
    return media(kind if kind in ("image", "audio", "video") else "document", source, media_type), origin


PARTS: dict[str, PartParser] = {
    "text": _text,
    "reasoning": _reasoning,
    "tool-call": tool_call,
    "tool_call": tool_call,
    "function_call": tool_call,
    "tool-result": tool_result,
    "tool_call_response": tool_result,
    "blob": attachment,
    "uri": attachment,
}
