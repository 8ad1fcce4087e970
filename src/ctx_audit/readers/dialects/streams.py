"""Puts a streamed response back together, as the one object that the provider would have sent whole."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ctx_audit.readers.fields import as_count
from ctx_audit.shapes import as_dict, as_list, as_str

_DATA_LINE = re.compile(r"^(?:data: ?)?(\{.*)", re.MULTILINE)
_BEDROCK_EVENTS = {"messageStart", "contentBlockDelta", "contentBlockIndex", "messageStop", "stopReason"}


def assembled(stream: Any) -> dict[str, Any] | None:
    """`stream` is the text of server-sent events or JSON lines, or a list of events. None for anything else."""
    events = list(_events(stream) if isinstance(stream, str) else map(as_dict, as_list(stream)))
    for event in events:
        kind = as_str(event.get("type"))
        if kind == "message_start":
            return _anthropic(events)
        if kind.startswith("response."):
            return _responses(events)
        if "choices" in event:
            return _chat(events)
        if "candidates" in event or "candidates" in as_dict(event.get("response")):
            return _gemini([as_dict(event.get("response")) or event for event in events])
        if not _BEDROCK_EVENTS.isdisjoint(event):
            return _bedrock(events)
    return _last_word(events[-1]) if events else None


def _last_word(event: dict[str, Any]) -> dict[str, Any] | None:
    """Of the streams of Ollama, Cohere and Bedrock's other models, only the bill is taken."""
    usage = event.get("amazon-bedrock-invocationMetrics") or as_dict(event.get("delta")).get("usage")
    return {"usage": usage or event} if usage or "prompt_eval_count" in event else None


def _events(text: str) -> Iterator[dict[str, Any]]:
    for line in _DATA_LINE.findall(text):
        try:
            yield json.loads(line)
        except ValueError:  # a recording that stopped in mid-event
            continue


def _given(fields: Any) -> dict[str, Any]:
    return {key: value for key, value in as_dict(fields).items() if value}


def _anthropic(events: list[dict[str, Any]]) -> dict[str, Any]:
    message: dict[str, Any] = {}
    usage: dict[str, Any] = {}
    blocks: dict[int | None, dict[str, Any]] = {}
    pieces: defaultdict[tuple[int | None, str], list[str]] = defaultdict(list)
    for event in events:
        index = as_count(event.get("index"))
        message |= as_dict(event.get("message"))
        usage |= as_dict(as_dict(event.get("message")).get("usage")) | _given(event.get("usage"))
        if "content_block" in event:
            blocks[index] = dict(as_dict(event["content_block"]))
        for key in ("text", "thinking", "signature", "partial_json"):
            if piece := as_str(as_dict(event.get("delta")).get(key)):
                pieces[index, "input" if key == "partial_json" else key].append(piece)
    for (index, key), texts in pieces.items():
        blocks.setdefault(index, {"type": "text"})[key] = "".join(texts)
    return message | {"content": list(blocks.values()), "usage": usage}


def _responses(events: list[dict[str, Any]]) -> dict[str, Any]:
    response: dict[str, Any] = {}
    for event in events:
        response |= _given(event.get("response"))
    items = [event.get("item") for event in events if event.get("type") == "response.output_item.done"]
    return {"output": items} | response


def _chat(events: list[dict[str, Any]]) -> dict[str, Any]:
    response: dict[str, Any] = {}
    texts: list[str] = []
    calls: defaultdict[int | None, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for event in events:
        response |= _given(event) | _given({"usage": as_dict(event.get("x_groq")).get("usage")})
        delta = as_dict(as_dict(next(iter(as_list(event.get("choices"))), None)).get("delta"))
        texts.append(as_str(delta.get("content")))
        for call in map(as_dict, as_list(delta.get("tool_calls"))):
            for key, piece in _given({"id": call.get("id"), **as_dict(call.get("function"))}).items():
                calls[as_count(call.get("index"))][key].append(as_str(piece))
    tool_calls = [
        {key: "".join(pieces) if key == "arguments" else pieces[0] for key, pieces in call.items()}
        for call in calls.values()
    ]
    message = {"role": "assistant", "content": "".join(texts) or None, "tool_calls": tool_calls}
    return response | {"choices": [{"message": message}]}


def _gemini(events: list[dict[str, Any]]) -> dict[str, Any]:
    response: dict[str, Any] = {}
    texts: list[str] = []
    others: list[Any] = []
    for event in events:
        response |= _given(event)
        content = as_dict(as_dict(next(iter(as_list(event.get("candidates"))), None)).get("content"))
        for part in map(as_dict, as_list(content.get("parts"))):
            if "text" in part and not part.get("thought"):
                texts.append(as_str(part["text"]))
            else:
                others.append(part)
    parts = [{"text": "".join(texts)}, *others] if any(texts) else others
    return response | {"candidates": [{"content": {"role": "model", "parts": parts}}]}


def _bedrock(events: list[dict[str, Any]]) -> dict[str, Any]:
    usage = None
    uses: dict[int | None, dict[str, Any]] = {}
    pieces: defaultdict[int | None, list[str]] = defaultdict(list)
    for wrapped in events:
        # The SDK wraps each event in its name; on the wire the name is a header.
        event = as_dict(next(iter(wrapped.values()))) if len(wrapped) == 1 else wrapped
        index, delta = as_count(event.get("contentBlockIndex")), as_dict(event.get("delta"))
        usage = event.get("usage") or usage
        if use := as_dict(as_dict(event.get("start")).get("toolUse")):
            uses[index] = use
        if piece := as_str(delta.get("text") or as_dict(delta.get("toolUse")).get("input")):
            pieces[index].append(piece)
    content = [{"text": "".join(texts)} for index, texts in pieces.items() if index not in uses]
    calls: list[Any] = [{"toolUse": use | {"input": "".join(pieces[index]) or {}}} for index, use in uses.items()]
    return {"output": {"message": {"role": "assistant", "content": [*content, *calls]}}, "usage": usage}
