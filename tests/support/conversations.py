"""One conversation, written in each provider's dialect."""

import json

SYSTEM = "You look after library loans."
SCHEMA = {"type": "object", "properties": {"shelf": {"type": "integer"}}}
DIALECTS = ("anthropic", "chat", "responses", "gemini", "bedrock")


def shelf_listing(number, books=12):
    return json.dumps([{"title": f"Book {number}-{n}", "due": None, "copies": n} for n in range(books)], indent=2)


def turn(number, steps=1, books=12):
    """Events: ("user" | "assistant", text) and ("tool", id, result)."""
    lookups = [("tool", f"call_{number}_{step}", shelf_listing(f"{number}.{step}", books)) for step in range(steps)]
    return [("user", f"What is on shelf {number}?"), *lookups, ("assistant", f"Shelf {number} holds {books} books.")]


def request(dialect, events):
    messages = [message for event in events for message in _messages(dialect, *event)]
    tool = {"name": "list_shelf", "description": "List a shelf."}
    if dialect == "anthropic":
        tools = [tool | {"input_schema": SCHEMA}]
        return {"model": "claude-sonnet-4-6", "max_tokens": 9, "system": SYSTEM, "tools": tools, "messages": messages}
    if dialect == "bedrock":
        tools = {"tools": [{"toolSpec": tool | {"inputSchema": {"json": SCHEMA}}}]}
        model = "anthropic.claude-sonnet-4-6"
        return {"modelId": model, "system": [{"text": SYSTEM}], "toolConfig": tools, "messages": messages}
    tool |= {"parameters": SCHEMA}
    if dialect == "gemini":
        system, tools = {"parts": [{"text": SYSTEM}]}, [{"functionDeclarations": [tool]}]
        return {"model": "gemini-2.5-flash", "systemInstruction": system, "tools": tools, "contents": messages}
    if dialect == "responses":
        return {"model": "gpt-5", "instructions": SYSTEM, "tools": [{"type": "function", **tool}], "input": messages}
    messages = [{"role": "system", "content": SYSTEM}, *messages]
    return {"model": "gpt-4o", "tools": [{"type": "function", "function": tool}], "messages": messages}


def messages_of(body):
    return body.get("messages") or body.get("contents") or body["input"]


def _messages(dialect, kind, text, result=None):
    if kind == "tool":
        return _exchange(dialect, text, result)
    if dialect == "gemini":
        return [{"role": "model" if kind == "assistant" else kind, "parts": [{"text": text}]}]
    return [{"role": kind, "content": [{"text": text}] if dialect == "bedrock" else text}]


def _exchange(dialect, call_id, result):
    name, arguments = "list_shelf", {"shelf": 1}
    if dialect == "responses":
        return [
            {"type": "function_call", "call_id": call_id, "name": name, "arguments": json.dumps(arguments)},
            {"type": "function_call_output", "call_id": call_id, "output": result},
        ]
    if dialect == "chat":
        call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        return [
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": call_id, "content": result},
        ]
    if dialect == "gemini":
        return [
            {"role": "model", "parts": [{"functionCall": {"name": name, "args": arguments}}]},
            {"role": "user", "parts": [{"functionResponse": {"name": name, "response": {"output": result}}}]},
        ]
    use = {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
    answer = {"type": "tool_result", "tool_use_id": call_id, "content": result}
    if dialect == "bedrock":
        use = {"toolUse": {"toolUseId": call_id, "name": name, "input": arguments}}
        answer = {"toolResult": {"toolUseId": call_id, "content": [{"text": result}]}}
    return [{"role": "assistant", "content": [use]}, {"role": "user", "content": [answer]}]
