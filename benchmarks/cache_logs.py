"""CPU time and peak memory of `ctx-audit cache` on large request logs, for a Claude and an OpenAI model.

    python benchmarks/cache_logs.py [--requests 2000] [--tokenprof PATH]

The peer is installed apart from the project. Everything runs under `unshare -n`, without a network.
"""

import argparse
import json
import random
import sys
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any

from transcripts import BARE_PASS, measure

MOST_TIMES_JSON, MOST_MEGABYTES = 3, 300
MODELS = ("claude-sonnet-4-6", "gpt-5")
MARK = {"cache_control": {"type": "ephemeral"}}
WORDS = " ".join(topics.values()).split()


class Traffic:
    """An agent with 12 tools, whose words are those of Python's manual. Each tenth call has a clock up front."""

    def __init__(self, model: str, seed: int = 1) -> None:
        self.model = model
        self.random = random.Random(seed)
        self.system = self.prose(500)
        self.tools = [(f"tool_{number}", self.prose(20)) for number in range(12)]

    def prose(self, words: int) -> str:
        start = self.random.randrange(len(WORDS) - words)
        return " ".join(WORDS[start : start + words])

    def records(self, requests: int, conversations: int, words: int) -> Iterator[dict[str, Any]]:
        histories: list[list[dict[str, Any]]] = [[] for _ in range(conversations)]
        for number in range(requests):
            time = (datetime(2026, 1, 5, tzinfo=UTC) + timedelta(seconds=2 * number)).isoformat()
            history = histories[number % conversations]
            history.append({"role": "user", "content": f"Question {number}: {self.prose(words)}"})
            system = f"Current time: {time}\n{self.system}" if self.random.random() < 0.1 else self.system
            yield {"timestamp": time, "request": self.request(system, history)}
            history.append({"role": "assistant", "content": self.prose(words + 2)})

    def request(self, system: str, history: list[dict[str, Any]]) -> dict[str, Any]:
        schema = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}
        if self.model.startswith("claude"):
            last = {"role": "user", "content": [{"type": "text", "text": history[-1]["content"], **MARK}]}
            tools = [{"name": name, "description": text, "input_schema": schema} for name, text in self.tools]
            blocks = [{"type": "text", "text": system, **MARK}]
            return {"model": self.model, "tools": tools, "system": blocks, "messages": [*history[:-1], last]}
        functions = [{"name": name, "description": text, "parameters": schema} for name, text in self.tools]
        tools = [{"type": "function", "function": function} for function in functions]
        return {"model": self.model, "tools": tools, "messages": [{"role": "system", "content": system}, *history]}


def write_log(path: Path, model: str, requests: int, conversations: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        for record in Traffic(model).records(requests, conversations, words=9 if conversations == 1 else 12):
            file.write(json.dumps(record) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--requests", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--tokenprof")
    options = parser.parse_args()
    missed = False
    print(f"{'':48}CPU s   x the other   peak MB")
    for model, conversations in ((model, count) for count in (40, 1) for model in MODELS):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "calls.jsonl")
            write_log(path, model, options.requests, conversations)
            if conversations > 1 and options.tokenprof:
                name, other, most = "tokenprof cache", [options.tokenprof, "cache", str(path)], 1
            else:
                name, other = "json.loads", [sys.executable, "-c", BARE_PASS, str(path)]
                most = MOST_TIMES_JSON if conversations == 1 else 0
            ours = [sys.executable, "-m", "ctx_audit", "cache", str(path)]
            theirs, (seconds, megabytes) = (measure(command, Path(folder), options.runs) for command in (other, ours))
            print(f"{model}, {conversations} conversation(s), {path.stat().st_size / 1e6:.0f} MB")
        print(f"  {name:46}{theirs[0]:5.2f}{theirs[1]:24.0f}")
        print(f"  {'ctx-audit cache':46}{seconds:5.2f}{seconds / theirs[0]:14.2f}{megabytes:10.0f}")
        missed |= (most > 0 and seconds > most * theirs[0]) or megabytes > MOST_MEGABYTES
    if missed:
        sys.exit("a goal was missed")


if __name__ == "__main__":
    main()
