"""Content parts, tool calls and items of OpenAI's Chat Completions and Responses APIs."""

from typing import Any

from ctx_audit.model import Content, Origin, Role, Text, Thinking, ToolCall, ToolResult
from ctx_audit.readers.dialects.anthropic import result_parts
from ctx_audit.readers.dialects.media import media
from ctx_audit.readers.dialects.parsed import PartParser
from ctx_audit.readers.shapes import as_dict, as_list, as_str, as_text, first_key


def _text(part: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    key = first_key(part, "text", "refusal")
    return Text(as_text(part.get(key))), origin.child(key)


def _image(part: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    image = as_dict(part.get("image_url")) or part
    source = as_str(image.get(first_key(image, "url", "image_url", "file_id")))
    return media("image", source, detail=as_str(image.get("detail"))), origin


def _file(part: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    file = as_dict(part.get("file")) or part
    return media("document", as_str(file.get(first_key(file, "file_data", "file_url", "file_id")))), origin


def tool_call(call: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    body = as_dict(call.get("function") or call.get("custom")) or call
    arguments = as_text(body.get(first_key(body, "arguments", "input")))
    return ToolCall(as_str(body.get("name")), arguments, as_str(call.get("call_id") or call.get("id"))), origin


def tool_result(item: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    key = first_key(item, "content", "output")
    call_id = as_str(item.get("tool_call_id") or item.get("call_id"))
    return ToolResult(result_parts(item.get(key), origin), call_id, as_str(item.get("name"))), origin.child(key)


def _reasoning(item: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    summary = "\n".join(as_str(as_dict(part).get("text")) for part in as_list(item.get("summary")))
    return Thinking(summary, as_str(item.get("encrypted_content") or item.get("id"))), origin


PARTS: dict[str, PartParser] = {
    "input_text": _text,
    "output_text": _text,
    "refusal": _text,
    "image_url": _image,
    "input_image": _image,
    "file": _file,
    "input_file": _file,
}

# Responses items that stand in the place of a message.
ITEMS: dict[str, tuple[Role, PartParser]] = {
    "function_call": (Role.ASSISTANT, tool_call),
    "custom_tool_call": (Role.ASSISTANT, tool_call),
    "function_call_output": (Role.TOOL, tool_result),
    "custom_tool_call_output": (Role.TOOL, tool_result),
    "reasoning": (Role.ASSISTANT, _reasoning),
}
