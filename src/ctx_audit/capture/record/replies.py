"""The smallest valid replies of the Anthropic and OpenAI APIs. They carry no usage worth recording."""

import json
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from ctx_audit.capture.record.examples import example_of
from ctx_audit.model import Call, OutputSchema, Tool
from ctx_audit.shapes import as_dict, as_str

_Json = dict[str, Any]


class _Answer(NamedTuple):
    """Text, or the arguments of a tool that the request forces."""

    text: str
    tool: str
    model: str
    number: int


def reply_to(path: str, call: Call, number: int) -> tuple[str, bytes]:
    """The content type and body."""
    answer = _answer(call, number)
    whole, events = _ENDPOINTS[path.rpartition("/")[2]]
    if not call.settings.get("stream"):
        return "application/json", json.dumps(whole(answer)).encode()
    stream = "".join(map(_framed, events(answer))) + ("data: [DONE]\n\n" if events is _chat_events else "")
    return "text/event-stream", stream.encode()


def is_model_call(path: str) -> bool:
    return path.endswith(("/messages", "/chat/completions", "/responses")) and "/threads/" not in path


def _framed(event: _Json) -> str:
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def _answer(call: Call, number: int) -> _Answer:
    """Programs parse structured replies, so a forced tool or an output schema gets a value that fits."""
    choice = call.settings.get("tool_choice")
    named = as_str(as_dict(choice).get("name") or as_dict(as_dict(choice).get("function")).get("name"))
    tools = [block.content for block in call.tools if isinstance(block.content, Tool) and not block.content.builtin]
    if named or choice == "required" or as_dict(choice).get("type") == "any":
        # Frameworks list their final-answer tool last; an earlier one would make the agent loop.
        for tool in [tool for tool in tools if tool.name == named] or tools[-1:]:
            return _Answer(json.dumps(example_of(tool.schema) or {}), tool.name, call.model or "", number)
    wanted = as_dict(call.settings.get("response_format") or as_dict(call.settings.get("text")).get("format"))
    text = "{}" if wanted.get("type") == "json_object" else "OK"
    if call.output_schema and isinstance(call.output_schema.content, OutputSchema):
        text = json.dumps(example_of(call.output_schema.content.schema))
    return _Answer(text, "", call.model or "", number)


def _message(answer: _Answer) -> _Json:
    block: _Json = {"type": "text", "text": answer.text}
    if answer.tool:
        block = {
            "type": "tool_use",
            "id": f"toolu_{answer.number}",
            "name": answer.tool,
            "input": json.loads(answer.text),
        }
    return {
        "id": f"msg_{answer.number}",
        "type": "message",
        "role": "assistant",
        "model": answer.model,
        "content": [block],
        "stop_reason": "tool_use" if answer.tool else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": 0, "output_tokens": 0},
    }


def _message_events(answer: _Answer) -> Iterator[_Json]:
    message = _message(answer)
    empty: _Json = {"input": {}} if answer.tool else {"text": ""}
    delta = {"type": "text_delta", "text": answer.text}
    if answer.tool:
        delta = {"type": "input_json_delta", "partial_json": answer.text}
    yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None}}
    yield {"type": "content_block_start", "index": 0, "content_block": message["content"][0] | empty}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    stop = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": 0}}
    yield {"type": "message_stop"}


def _chat(answer: _Answer) -> _Json:
    message: _Json = {"role": "assistant", "content": None if answer.tool else answer.text}
    if answer.tool:
        function = {"name": answer.tool, "arguments": answer.text}
        message["tool_calls"] = [{"index": 0, "id": f"call_{answer.number}", "type": "function", "function": function}]
    return {
        "id": f"chatcmpl-{answer.number}",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": answer.model,
        "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if answer.tool else "stop"}],
        "usage": {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
    }


def _chat_events(answer: _Answer) -> Iterator[_Json]:
    whole = _chat(answer) | {"object": "chat.completion.chunk"}
    choice = _chat(answer)["choices"][0]
    yield whole | {"choices": [{"index": 0, "delta": choice["message"], "finish_reason": None}], "usage": None}
    yield whole | {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}


def _response(answer: _Answer) -> _Json:
    part = {"type": "output_text", "text": answer.text, "annotations": []}
    item: _Json = {"type": "message", "id": f"msg_{answer.number}", "role": "assistant", "content": [part]}
    if answer.tool:
        item = {"type": "function_call", "id": f"fc_{answer.number}", "call_id": f"call_{answer.number}"}
        item |= {"name": answer.tool, "arguments": answer.text}
    details = {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
    return {
        "id": f"resp_{answer.number}",
        "object": "response",
        "created_at": int(time.time()),
        "model": answer.model,
        "status": "completed",
        "output": [item | {"status": "completed"}],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {"input_tokens": 0, "output_tokens": 0, "total_tokens": 0, **details},
    }


def _response_events(answer: _Answer) -> Iterator[_Json]:
    response = _response(answer)
    [item] = response["output"]
    at = {"output_index": 0, "item_id": item["id"]}
    middle: list[tuple[str, _Json]] = [
        ("function_call_arguments.delta", at | {"delta": answer.text}),
        ("function_call_arguments.done", at | {"arguments": answer.text, "name": answer.tool}),
    ]
    if not answer.tool:
        at, part = at | {"content_index": 0}, item["content"][0]
        middle = [
            ("content_part.added", at | {"part": part | {"text": ""}}),
            ("output_text.delta", at | {"delta": answer.text, "logprobs": []}),
            ("output_text.done", at | {"text": answer.text, "logprobs": []}),
            ("content_part.done", at | {"part": part}),
        ]
    empty: _Json = {"arguments": ""} if answer.tool else {"content": []}
    events = [
        ("created", {"response": response | {"output": [], "status": "in_progress", "usage": None}}),
        ("output_item.added", {"output_index": 0, "item": item | empty | {"status": "in_progress"}}),
        *middle,
        ("output_item.done", {"output_index": 0, "item": item}),
        ("completed", {"response": response}),
    ]
    for number, (kind, fields) in enumerate(events):
        yield {"type": f"response.{kind}", "sequence_number": number, **fields}


_ENDPOINTS = {
    "messages": (_message, _message_events),
    "completions": (_chat, _chat_events),
    "responses": (_response, _response_events),
}
