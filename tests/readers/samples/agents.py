"""Transcripts of agents, and data sets."""

import json

from readers.samples import story
from readers.samples.story import ANSWER, ARGS, ARGUMENTS, BILLS, CHAT, CLAUDE, QUESTION, RESULT, SYSTEM, TIMES


def claude_code(uuid, parent, message, **fields):
    header = {"type": message["role"], "uuid": uuid, "parentUuid": parent, "sessionId": "s", "timestamp": TIMES[0]}
    return header | {"message": message} | fields


def codex(kind, /, **payload):
    return {"timestamp": TIMES[0], "type": kind, "payload": payload}


def codex_says(role, text):
    return codex("response_item", type="message", role=role, content=[{"type": "input_text", "text": text}])


def codex_count(last, total, cached=0):
    usage = {"input_tokens": last, "cached_input_tokens": cached, "output_tokens": 9}
    return codex(
        "event_msg", type="token_count", info={"last_token_usage": usage, "total_token_usage": {"input_tokens": total}}
    )


def gemini(id, kind, content, tokens=None, cached=0, **fields):
    billed = {"tokens": {"input": tokens, "cached": cached}, "model": "gemini-2.5-pro"} if tokens else {}
    return {"id": id, "timestamp": TIMES[0], "type": kind, "content": content, **billed, **fields}


_RESPONSE = {"functionResponse": {"id": "c1", "name": "weather", "response": RESULT}}
_GEMINI_CALL = gemini(
    "2", "gemini", "", 1200, toolCalls=[{"id": "c1", "name": "weather", "args": ARGS, "result": [_RESPONSE]}]
)
_METADATA = {"function_name": "weather", "tool_call_id": "c1", "model_response": story.chat_response(0)}
GEMINI_HEADER = {"sessionId": "s", "projectHash": "p"}
OPENHANDS_EVENTS = [
    {"id": 0, "source": "agent", "action": "system", "args": {"content": SYSTEM, "tools": story.TOOLS}},
    {"id": 1, "source": "user", "action": "message", "args": {"content": QUESTION}},
    {"id": 2, "source": "environment", "observation": "agent_state_changed", "content": ""},
    {"id": 3, "source": "agent", "action": "run", "tool_call_metadata": _METADATA, "timestamp": TIMES[0]},
    {"id": 4, "source": "agent", "observation": "run", "tool_call_metadata": _METADATA, "content": RESULT},
    {"id": 5, "source": "agent", "action": "message", "args": {"content": ANSWER}},
]
_SDK_EVENTS = [
    {"id": "a", "kind": "SystemPromptEvent", "source": "agent", "system_prompt": {"type": "text", "text": SYSTEM}},
    {"id": "b", "kind": "MessageEvent", "source": "user", "llm_message": CHAT[1]},
    {"id": "c", "kind": "ActionEvent", "source": "agent", "tool_call": story.TOOL_CALL, "llm_response_id": "r0"},
    {
        "id": "d",
        "kind": "ObservationEvent",
        "source": "environment",
        "tool_call_id": "c1",
        "observation": {"content": RESULT},
    },
    {"id": "e", "kind": "MessageEvent", "source": "agent", "llm_message": CHAT[4], "llm_response_id": "r1"},
]
_METRICS = {
    "token_usages": [
        {"prompt_tokens": tokens, "cache_read_tokens": cached, "response_id": f"r{n}"}
        for n, (tokens, cached) in enumerate(BILLS)
    ]
}
_VERCEL_CALL = {"type": "tool-call", "toolCallId": "c1", "toolName": "weather", "input": ARGS}
_VERCEL_RESULT = {"type": "tool-result", "toolCallId": "c1", "output": {"type": "text", "value": RESULT}}
_UI_TOOL = {"type": "tool-weather", "toolCallId": "c1", "state": "output-available", "input": ARGS, "output": RESULT}

SAMPLES = {
    "claude-code.jsonl": [
        {"type": "summary", "summary": "Weather", "leafUuid": "4"},
        claude_code("1", None, CLAUDE[0]),
        claude_code("2", "1", story.claude_response(0)),
        claude_code("3", "2", CLAUDE[2], toolUseResult={"stdout": RESULT}),
        {"type": "attachment", "uuid": "a", "parentUuid": "3", "attachment": {"type": "todo_reminder", "content": []}},
        claude_code("4", "a", story.claude_response(1)),
    ],
    "claude-code.stream.jsonl": [
        {"type": "system", "subtype": "init", "session_id": "s"},
        *(
            {"type": message["role"], "message": message, "parent_tool_use_id": None, "session_id": "s"}
            for message in (CLAUDE[0], story.claude_response(0), CLAUDE[2], story.claude_response(1))
        ),
        {"type": "result", "total_cost_usd": 0.01, "session_id": "s"},
    ],
    "codex.jsonl": [
        codex("session_meta", id="s", base_instructions={"text": SYSTEM}),
        codex("turn_context", model="gpt-5"),
        codex_says("user", QUESTION),
        codex("event_msg", type="user_message", message=QUESTION),
        codex("response_item", type="function_call", name="weather", arguments=ARGUMENTS, call_id="c1"),
        codex_count(1200, 1200),
        codex("response_item", type="function_call_output", call_id="c1", output=RESULT),
        codex_count(1200, 1200),
        codex_says("assistant", ANSWER),
        codex_count(1300, 2500, cached=1024),
    ],
    "gemini-cli.jsonl": [
        GEMINI_HEADER,
        {"$set": {"messages": [gemini("1", "user", [{"text": QUESTION}])]}},
        gemini("2", "gemini", "", 1200),
        _GEMINI_CALL,
        gemini("3", "user", [_RESPONSE]),
        gemini("4", "gemini", ANSWER, 1300, 1024),
    ],
    "gemini-cli.json": GEMINI_HEADER
    | {"messages": [gemini("1", "user", QUESTION), _GEMINI_CALL, gemini("4", "gemini", ANSWER, 1300, 1024)]},
    "openhands.jsonl": [
        {"instance_id": "i", "history": OPENHANDS_EVENTS, "metrics": _METRICS, "report": {"resolved": True}}
    ],
    "openhands.sdk.jsonl": [{"instance_id": "i", "history": _SDK_EVENTS, "metrics": _METRICS}],
    "swe-agent.traj": {
        "history": [*CHAT[:3], {"role": "tool", "content": RESULT, "tool_call_ids": ["c1"]}, CHAT[4]],
        "info": {"model_stats": {"tokens_sent": 0}},
    },
    "mini-swe-agent.traj.json": {
        "trajectory_format": "mini-swe-agent-1.1",
        "messages": [
            *CHAT[:2],
            CHAT[2] | {"extra": {"response": story.chat_response(0)}},
            CHAT[3],
            CHAT[4] | {"extra": {"response": story.chat_response(1)}},
            {"role": "exit", "content": "diff"},
        ],
    },
    "tau-bench.json": [{"task_id": 0, "trial": 1, "reward": 0.0, "info": {"task": "the answer key"}, "traj": CHAT}],
    "tau-bench.2.json": {"simulations": [{"task_id": "0", "reward_info": {"reward": 1.0}, "messages": CHAT}]},
    "langchain.json": story.CONSTRUCTORS,
    "langchain.thread.json": {"values": {"messages": story.LANGCHAIN}},
    "message-log.jsonl": CHAT,
    "fine-tuning.jsonl": [{"messages": CHAT, "tools": story.TOOLS}],
    "sharegpt.json": [
        {
            "conversations": [
                {"from": "human", "value": QUESTION},
                {"from": "function_call", "value": json.dumps({"name": "weather", "arguments": ARGS})},
                {"from": "observation", "value": RESULT},
                {"from": "gpt", "value": ANSWER},
            ],
            "tools": json.dumps([story.FUNCTION]),
        }
    ],
    "vercel-ai.json": {
        "system": SYSTEM,
        "messages": [
            CHAT[1],
            {"role": "assistant", "content": [_VERCEL_CALL]},
            {"role": "tool", "content": [_VERCEL_RESULT]},
        ],
    },
    "vercel-ai.ui.json": [
        {"id": "1", "role": "user", "parts": [{"type": "text", "text": QUESTION}]},
        {"id": "2", "role": "assistant", "parts": [{"type": "step-start"}, _UI_TOOL, {"type": "data-map", "data": 1}]},
    ],
}
