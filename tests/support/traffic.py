"""Requests in each provider's shape, for tests that need a log."""

import random
from datetime import UTC, datetime, timedelta

from support import report, write

WORDS = ["the", "a", "of", "to", "and", "hire", "deposit", "ladder", "drill", "week", "day", "fee", "staff", "yard"]
CLAUDE = "claude-sonnet-4-6"


def prose(words, seed=0):
    pick = random.Random(seed)
    lines = (" ".join(pick.choices(WORDS, k=10)).capitalize() + "." for _ in range(words // 10))
    return "\n".join(lines)


HANDBOOK = f"You are the clerk of a hire yard.\n{prose(4500)}"


def turns(count, seed=0, words=150):
    """So many user turns, with the replies between them."""
    texts = [prose(words, f"{seed}/{index}") for index in range(2 * count - 1)]
    return [{"role": "assistant" if index % 2 else "user", "content": text} for index, text in enumerate(texts)]


def tool(name, description="Looks something up.", keys=("item", "days")):
    schema = {"type": "object", "properties": {key: {"type": "string"} for key in keys}}
    return {"name": name, "description": description, "input_schema": schema}


TOOLS = [tool("stock"), tool("quote"), tool("book")]


def text(words, marked=False, ttl=None):
    mark = {"cache_control": {"type": "ephemeral", **({"ttl": ttl} if ttl else {})}} if marked else {}
    return {"type": "text", "text": words, **mark}


def claude(messages, system=HANDBOOK, tools=TOOLS, mark_last=True, ttl=None, **settings):
    """With marks as they should be, unless `system` or the last message is given as blocks."""
    *earlier, last = messages
    if mark_last and isinstance(last["content"], str):
        last = {**last, "content": [text(last["content"], True, ttl)]}
    blocks = [text(system, True, ttl)] if isinstance(system, str) else system
    return {
        "model": CLAUDE,
        "max_tokens": 99,
        "tools": tools,
        "system": blocks,
        "messages": [*earlier, last],
        **settings,
    }


def openai(messages, system=HANDBOOK, model="gpt-5", **settings):
    return {"model": model, "messages": [{"role": "system", "content": system}, *messages], **settings}


def gemini(messages, system=HANDBOOK, **settings):
    contents = [{"role": m["role"].replace("assistant", "model"), "parts": [{"text": m["content"]}]} for m in messages]
    body = {"systemInstruction": {"parts": [{"text": system}]}, "contents": contents, **settings}
    return {"model": "gemini-2.5-flash", "request": body}


def bedrock(messages, system=HANDBOOK, marked=True):
    point = [{"cachePoint": {"type": "default"}}] * marked
    messages = [{"role": message["role"], "content": [{"text": message["content"]}]} for message in messages]
    messages[-1]["content"] += point
    return {"modelId": f"us.anthropic.{CLAUDE}-v1:0", "system": [{"text": system}, *point], "messages": messages}


def at(minutes, request, **usage):
    time = datetime(2026, 3, 2, 9, tzinfo=UTC) + timedelta(minutes=minutes)
    return {"timestamp": time.isoformat(), "request": request, **({"response": {"usage": usage}} if usage else {})}


def clock(number):
    return f"Current time: 2026-03-02 09:{10 + number}:{17 + 3 * number}"


def replayed(requests, *flags):
    return report("cache", write("calls.jsonl", requests), *flags)


def faults(audit):
    """The rules that warn or fail, without their family."""
    failing = (finding for finding in audit["findings"] if finding["severity"] != "note")
    return sorted(finding["rule"].removeprefix("cache/") for finding in failing)


def rows(audit):
    return sorted((row for context in audit["contexts"] for row in context["replay"]), key=lambda row: row["line"])
