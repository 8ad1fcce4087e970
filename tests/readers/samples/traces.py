"""Traces, each with its later call first."""

import json

from readers.samples import story
from readers.samples.story import ANSWER, ARGS, ARGUMENTS, BILLS, QUESTION, RESULT, SYSTEM, TIMES

_PARTS = [
    {"role": "user", "parts": [{"type": "text", "content": QUESTION}]},
    {"role": "assistant", "parts": [{"type": "tool_call", "id": "c1", "name": "weather", "arguments": ARGS}]},
    {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c1", "response": RESULT}]},
    {"role": "assistant", "parts": [{"type": "text", "content": ANSWER}]},
]


def span(id, attributes, parent="", start=0):
    typed = [
        {"key": key, "value": {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}}
        for key, value in attributes.items()
    ]
    time = f"{1772359200 + start}000000000"
    return {
        "traceId": "t",
        "spanId": id,
        "parentSpanId": parent,
        "name": "span",
        "startTimeUnixNano": time,
        "attributes": typed,
    }


def otlp(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


def gen_ai(n):
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "gpt-4o",
        "gen_ai.system_instructions": json.dumps([{"type": "text", "content": SYSTEM}]),
        "gen_ai.input.messages": json.dumps(_PARTS[: 1 + 2 * n]),
        "gen_ai.output.messages": json.dumps([_PARTS[1 + 2 * n]]),
        "gen_ai.tool.definitions": json.dumps(story.TOOLS),
        "gen_ai.usage.input_tokens": BILLS[n][0],
        "gen_ai.usage.cache_read.input_tokens": BILLS[n][1],
    }


def _spread(prefix, messages, member, call):
    attributes = {}
    for index, message in enumerate(messages):
        fields = {key: value for key, value in message.items() if isinstance(value, str)}
        fields |= call if "tool_calls" in message else {}
        attributes |= {f"{prefix}.{index}.{member}{key}": value for key, value in fields.items()}
    return attributes


def _older_gen_ai(n):
    call = {"tool_calls.0.id": "c1", "tool_calls.0.name": "weather", "tool_calls.0.arguments": ARGUMENTS}
    return {
        **_spread("gen_ai.prompt", story.CHAT[: 2 + 2 * n], "", call),
        **_spread("gen_ai.completion", [story.CHAT[2 + 2 * n]], "", call),
        "llm.request.functions.0.name": "weather",
        "llm.request.functions.0.parameters": json.dumps(story.SCHEMA),
        "gen_ai.usage.prompt_tokens": BILLS[n][0],
        "gen_ai.usage.cache_read_input_tokens": BILLS[n][1],
    }


def _openinference(n):
    call = {"id": "c1", "function.name": "weather", "function.arguments": ARGUMENTS}
    call = {f"tool_calls.0.tool_call.{key}": value for key, value in call.items()}
    return {
        "openinference.span.kind": "LLM",
        **_spread("llm.input_messages", story.CHAT[: 2 + 2 * n], "message.", call),
        **_spread("llm.output_messages", [story.CHAT[2 + 2 * n]], "message.", call),
        "llm.tools.0.tool.json_schema": json.dumps(story.TOOLS[0]),
        "llm.token_count.prompt": BILLS[n][0],
        "llm.token_count.prompt_details.cache_read": BILLS[n][1],
    }


def _jaeger(n):
    tags = [{"key": key, "value": value} for key, value in _older_gen_ai(n).items()]
    return {"traceID": "t", "spanID": str(n), "operationName": "chat", "startTime": 1772359200000000 + n, "tags": tags}


def generation(n):
    return {
        "id": str(n),
        "traceId": "t",
        "type": "GENERATION",
        "startTime": TIMES[n],
        "model": "gpt-4o",
        "input": json.dumps(json.dumps(story.chat_request(n))),
        "output": story.CHAT[2 + 2 * n],
        "usageDetails": {"input": BILLS[n][0] - BILLS[n][1], "input_cache_read": BILLS[n][1], "total": BILLS[n][0]},
    }


def _run(n):
    inputs, extra = {"messages": [story.CONSTRUCTORS[: 2 + 2 * n]]}, {"invocation_params": {"tools": story.TOOLS}}
    return [
        {
            "operation": "post",
            "id": str(n),
            "run_type": "llm",
            "start_time": TIMES[n][:-1],
            "inputs": inputs,
            "extra": extra,
        },
        {
            "operation": "patch",
            "id": str(n),
            "outputs": {"generations": [[{"message": story.CONSTRUCTORS[2 + 2 * n]}]]},
        },
    ]


SAMPLES = {
    "otel-genai.json": otlp(span("b", gen_ai(1), start=5), span("a", gen_ai(0))),
    "otel-genai.jaeger.json": {"data": [{"spans": [_jaeger(1), _jaeger(0)]}]},
    "otel-genai.zipkin.json": [
        {"traceId": "t", "id": str(n), "name": "chat", "timestamp": 1772359200000000 + n, "tags": gen_ai(n)}
        for n in (1, 0)
    ],
    "openinference.json": [
        {
            "name": "agent",
            "span_id": "p",
            "attributes": {"openinference.span.kind": "AGENT", "llm.token_count.prompt": 2500},
        },
        *({"name": "llm", "span_id": str(n), "start_time": TIMES[n], "attributes": _openinference(n)} for n in (1, 0)),
    ],
    "langfuse.json": {"trace": {"observations": [generation(0)]}, "observations": [generation(1), generation(0)]},
    "langsmith.jsonl": [
        {"operation": "post", "id": "c", "run_type": "chain", "inputs": {"messages": story.CHAT}},
        *_run(1),
        *_run(0),
    ],
}
