"""Content parts, tool calls and items of OpenAI's Chat Completions and Responses APIs."""

from typing import Any

from ctx_audit.model import Content, Origin, Role, Text, Thinking, ToolCall, ToolResult
from ctx_audit.readers.dialects.anthropic import result_parts
from ctx_audit.readers.dialects.media import MEDIA_PARTS
from ctx_audit.readers.dialects.parsed import PartParser
from ctx_audit.readers.fields import as_text, first_key
from ctx_audit.shapes import as_dict, as_list, as_str


def _text(part: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    key = first_key(part, "text", "refusal")
    return Text(as_text(part.get(key))), origin.child(key)


def tool_call(call: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    body = as_dict(call.get("function") or call.get("custom")) or call
    arguments = as_text(body.get(first_key(body, "arguments", "input")))
    call_id = as_str(call.get("call_id") or call.get("id"))
    return ToolCall(as_str(body.get("name")), arguments, call_id, as_str(call.get("namespace"))), origin


def tool_result(item: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    key = first_key(item, "content", "output")
    call_id = as_str(item.get("tool_call_id") or item.get("call_id"))
    return ToolResult(result_parts(item.get(key), origin), call_id, as_str(item.get("name"))), origin.child(key)


def _reasoning(item: dict[str, Any], origin: Origin) -> tuple[Content, Origin]:
    summary = "\n".join(as_str(as_dict(part).get("text")) for part in as_list(item.get("summary")))
    return Thinking(summary, as_str(item.get("encrypted_content") or item.get("id")), as_str(item.get("id"))), origin


PARTS: dict[str, PartParser] = {
    "input_text": _text,
    "output_text": _text,
    "refusal": _text,
    **MEDIA_PARTS,
}

# Responses items that stand in the place of a message.
ITEMS: dict[str, tuple[Role, PartParser]] = {
    "function_call": (Role.ASSISTANT, tool_call),
    "custom_tool_call": (Role.ASSISTANT, tool_call),
    "function_call_output": (Role.TOOL, tool_result),
    "custom_tool_call_output": (Role.TOOL, tool_result),
    "reasoning": (Role.ASSISTANT, _reasoning),
}
