"""The parameters of Anthropic's count-tokens endpoint for a call."""

from collections.abc import Mapping
from typing import Any

from ctx_audit.model import HOLE, Block, Call, Content, OutputSchema, Role, Text, Tool, ToolCall, ToolResult
from ctx_audit.providers.framing.base import decoded
from ctx_audit.shapes import as_dict

_ACCEPTED = ("messages", "system", "tools", "tool_choice", "thinking", "output_config", "cache_control", "speed")


def from_body(body: Mapping[str, Any]) -> dict[str, Any]:
    """An Anthropic request, less what the endpoint refuses, such as max_tokens."""
    return {name: body[name] for name in _ACCEPTED if body.get(name) is not None}


def from_call(call: Call) -> dict[str, Any]:
    """Any other call in Anthropic's form. Media and reasoning are left out: only their sizes were kept."""
    parameters: dict[str, Any] = {"messages": _messages(list(call.history))}
    if system := [part for block in call.system if (part := _part(block.content))]:
        parameters["system"] = system
    if tools := [_tool(b.content) for b in call.tools if isinstance(b.content, Tool) and not b.content.builtin]:
        parameters["tools"] = tools
    if call.output_schema and isinstance(output := call.output_schema.content, OutputSchema):
        parameters["output_config"] = {"format": {"type": "json_schema", "schema": output.schema}}
    return parameters


def _messages(blocks: list[Block]) -> list[dict[str, Any]]:
    messages: list[dict[str, Any]] = []
    for block in blocks:
        role = "assistant" if block.role is Role.ASSISTANT else "user"
        if part := _part(block.content):
            if not messages or messages[-1]["role"] != role:
                messages.append({"role": role, "content": []})
            messages[-1]["content"].append(part)
    # The endpoint needs a user turn at the end.
    if not messages or messages[-1]["role"] != "user":
        messages.append({"role": "user", "content": "."})
    return messages


def _part(content: Content) -> dict[str, Any] | None:
    match content:
        case Text() if (text := content.text.replace(HOLE, "")).strip():
            return {"type": "text", "text": text}
        case ToolCall():
            arguments = as_dict(decoded(content.arguments))
            return {"type": "tool_use", "id": content.id or content.name, "name": content.name, "input": arguments}
        case ToolResult():
            return {"type": "tool_result", "tool_use_id": content.call_id or content.name, "content": content.text}
    return None


def _tool(tool: Tool) -> dict[str, Any]:
    definition = {"name": tool.name, "description": tool.description, "input_schema": tool.schema or {"type": "object"}}
    return definition | ({"defer_loading": True} if tool.deferred else {})
