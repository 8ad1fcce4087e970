"""Requests as they were sent."""

import gzip
import json

from readers.samples import story
from readers.samples.story import BILLS, TIMES, chat_request, chat_response, claude_events, claude_request

CLAUDE_URL, CHAT_URL = "https://api.anthropic.com/v1/messages", "https://api.openai.com/v1/chat/completions"


def event_stream(events):
    return "".join(f"event: message\r\ndata: {json.dumps(event)}\r\n\r\n" for event in events)


def har_entry(url, request, response, time=TIMES[0]):
    sent = {"url": url, "postData": {"text": json.dumps(request)}}
    return {"startedDateTime": time, "request": sent, "response": {"content": {"text": response}}}


def interaction(url, request, body):
    response = {"body": {"string": body}, "headers": {"Date": ["Sun, 01 Mar 2026 10:00:00 GMT"]}}
    return {"request": {"uri": url, "body": json.dumps(request)}, "response": response}


SAMPLES = {
    "request.json": claude_request(1),
    "request.yaml": chat_request(1),
    "messages.json": story.CHAT[:4],
    "request-log.jsonl": [
        {"version": 1, "timestamp": TIMES[n], "url": CHAT_URL, "request": chat_request(n), "response": chat_response(n)}
        for n in (0, 1)
    ],
    "request-log.claude-trace.jsonl": [
        {
            "request": {"timestamp": 1772359200 + n, "url": CLAUDE_URL, "body": claude_request(n)},
            "response": {"status_code": 200, "body_raw": event_stream(claude_events(n))},
        }
        for n in (0, 1)
    ],
    "batch.jsonl": [{"custom_id": "a", "method": "POST", "url": "/v1/chat/completions", "body": chat_request(1)}],
    "batch.anthropic.json": {"requests": [{"custom_id": "a", "params": claude_request(1)}]},
    "bedrock-log.jsonl": [
        {
            "schemaType": "ModelInvocationLog",
            "timestamp": TIMES[n],
            "operation": "InvokeModelWithResponseStream",
            "modelId": "us.anthropic.claude-sonnet-4-6",
            "input": {"inputBodyJson": claude_request(n)},
            "output": {"outputBodyJson": claude_events(n)},
        }
        for n in (1, 0)
    ],
    "har.har": {
        "log": {
            "entries": [
                har_entry(f"{CLAUDE_URL}/count_tokens", claude_request(0), '{"input_tokens": 1200}'),
                *(har_entry(CLAUDE_URL, claude_request(n), event_stream(claude_events(n)), TIMES[n]) for n in (1, 0)),
            ]
        }
    },
    "vcr.yaml": {
        "interactions": [
            interaction(CHAT_URL, chat_request(0), json.dumps(chat_response(0))),
            interaction(CHAT_URL, chat_request(1), gzip.compress(json.dumps(chat_response(1)).encode(), mtime=0)),
        ]
    },
    "litellm.jsonl": [
        {
            "call_type": "acompletion",
            "startTime": TIMES[n],
            "cache_hit": "None",
            "model": "gpt-4o",
            "prompt_tokens": BILLS[n][0],
            "messages": chat_request(n)["messages"],
            "model_parameters": {"tools": story.TOOLS},
            "response": chat_response(n),
        }
        for n in (0, 1)
    ],
}
