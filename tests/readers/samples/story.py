"""The conversation in the providers' own dialects. Its two calls are billed 1,200 and 1,300 tokens, 1,024 cached."""

SYSTEM, QUESTION, RESULT, ANSWER = "You plan trips.", "Weather in Tromsø?", "Rain, 9 C", "It rains."
ARGS, ARGUMENTS = {"city": "Tromsø"}, '{"city":"Tromsø"}'
TIMES = ("2026-03-01T10:00:00Z", "2026-03-01T10:00:05Z")
BILLS = ((1200, 0), (1300, 1024))

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
FUNCTION = {"name": "weather", "description": "Today's weather in a city.", "parameters": SCHEMA}
TOOLS = [{"type": "function", "function": FUNCTION}]
TOOL_CALL = {"id": "c1", "type": "function", "function": {"name": "weather", "arguments": ARGUMENTS}}
CHAT = [
    {"role": "system", "content": SYSTEM},
    {"role": "user", "content": QUESTION},
    {"role": "assistant", "content": None, "tool_calls": [TOOL_CALL]},
    {"role": "tool", "tool_call_id": "c1", "content": RESULT},
    {"role": "assistant", "content": ANSWER},
]
CLAUDE = [
    {"role": "user", "content": QUESTION},
    {"role": "assistant", "content": [{"type": "tool_use", "id": "c1", "name": "weather", "input": ARGS}]},
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": RESULT}]},
    {"role": "assistant", "content": [{"type": "text", "text": ANSWER}]},
]


def chat_request(n):
    return {"model": "gpt-4o", "messages": CHAT[: 2 + 2 * n], "tools": TOOLS}


def chat_response(n):
    usage = {"prompt_tokens": BILLS[n][0], "prompt_tokens_details": {"cached_tokens": BILLS[n][1]}}
    return {"id": f"r{n}", "model": "gpt-4o", "choices": [{"message": CHAT[2 + 2 * n]}], "usage": usage}


def claude_request(n):
    tools = [{"name": "weather", "description": FUNCTION["description"], "input_schema": SCHEMA}]
    return {
        "model": "claude-sonnet-4-6",
        "max_tokens": 99,
        "system": SYSTEM,
        "messages": CLAUDE[: 1 + 2 * n],
        "tools": tools,
    }


def claude_response(n):
    usage = {"input_tokens": BILLS[n][0] - BILLS[n][1], "cache_read_input_tokens": BILLS[n][1], "output_tokens": 9}
    return {"id": f"r{n}", "model": "claude-sonnet-4-6", **CLAUDE[1 + 2 * n], "usage": usage}


def claude_events(n):
    response = claude_response(n)
    start = response["content"][0] | ({"text": ""} if n else {"input": {}})
    key, text = ("text", ANSWER) if n else ("partial_json", ARGUMENTS)
    return [
        {"type": "message_start", "message": response | {"content": []}},
        {"type": "content_block_start", "index": 0, "content_block": start},
        *({"type": "content_block_delta", "index": 0, "delta": {key: piece}} for piece in (text[:4], text[4:])),
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 21}},
    ]


def langchain_reply(n):
    usage = {"input_tokens": BILLS[n][0], "input_token_details": {"cache_read": BILLS[n][1]}}
    calls = [] if n else [{"name": "weather", "args": ARGS, "id": "c1", "type": "tool_call"}]
    return {"type": "ai", "content": CLAUDE[1 + 2 * n]["content"], "tool_calls": calls, "usage_metadata": usage}


LANGCHAIN = [
    {"type": "system", "content": SYSTEM},
    {"type": "human", "content": QUESTION},
    langchain_reply(0),
    {"type": "tool", "content": RESULT, "tool_call_id": "c1", "name": "weather"},
    langchain_reply(1),
]
_CLASSES = {"system": "SystemMessage", "human": "HumanMessage", "ai": "AIMessage", "tool": "ToolMessage"}
CONSTRUCTORS = [
    {
        "lc": 1,
        "type": "constructor",
        "id": ["langchain", "schema", "messages", _CLASSES[fields["type"]]],
        "kwargs": fields,
    }
    for fields in LANGCHAIN
]
