"""CPU time and peak memory of a full audit of a large Claude Code transcript.

    python benchmarks/transcripts.py [--megabytes 200] [--replay-doctor PATH] [--ccusage PATH]

The peers are installed apart from the project. Everything runs under `unshare -n`, without a network.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import sysconfig
import tempfile
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

MOST_TIMES_JSON, MOST_MEGABYTES = 4, 450
HIDDEN_TOKENS, COMPACTION_TOKENS = 18_000, 165_000
BARE_PASS = "import json, sys\nfor line in open(sys.argv[1], encoding='utf-8'): json.loads(line)"


class Session:
    """Records as Claude Code 2.1 writes them. The files that the agent reads are Python's standard library."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        library = Path(sysconfig.get_path("stdlib"))
        paths = sorted(library.glob("*.py"))
        self.files = [(path.name, path.read_text(errors="replace").splitlines()) for path in paths]
        self.id, self.parent = self.new_id(), None
        self.time = datetime(2026, 1, 5, tzinfo=UTC)
        self.cached, self.size = 0, HIDDEN_TOKENS

    def new_id(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128)))

    def record(self, kind: str, **fields: Any) -> dict[str, Any]:
        self.time += timedelta(seconds=self.random.uniform(0.2, 6))
        record = {"parentUuid": self.parent, "isSidechain": False, "userType": "external", "cwd": "/work/project"}
        record |= {"sessionId": self.id, "version": "2.1.39", "gitBranch": "main", "type": kind, **fields}
        self.parent = self.new_id()
        return record | {"uuid": self.parent, "timestamp": self.time.isoformat(timespec="milliseconds")[:-6] + "Z"}

    def prose(self, words: int) -> str:
        return " ".join(" ".join(self.random.choice(self.files)[1][:40]).split()[:words])

    def user(self, content: Any, **fields: Any) -> dict[str, Any]:
        self.size += len(json.dumps(content)) * 10 // 33
        return self.record("user", message={"role": "user", "content": content}, **fields)

    def reply(self, *blocks: dict[str, Any]) -> Iterator[dict[str, Any]]:
        written = self.size - self.cached
        usage = {"input_tokens": 3, "cache_creation_input_tokens": written, "cache_read_input_tokens": self.cached}
        usage |= {"cache_creation": {"ephemeral_5m_input_tokens": written, "ephemeral_1h_input_tokens": 0}}
        usage |= {"output_tokens": 90, "service_tier": "standard"}
        message = {"model": "claude-opus-4-6", "id": f"msg_{self.new_id()}", "type": "message", "role": "assistant"}
        request_id = f"req_{self.new_id()}"
        self.cached = self.size
        for block in blocks:
            self.size += len(json.dumps(block)) * 10 // 33
            whole = message | {"content": [block], "stop_reason": None, "stop_sequence": None, "usage": usage}
            yield self.record("assistant", message=whole, requestId=request_id)

    def step(self) -> Iterator[dict[str, Any]]:
        name, lines = self.random.choice(self.files)
        path, first = f"/work/project/{name}", self.random.randrange(len(lines) + 1)
        shown = lines[first : first + int(self.random.lognormvariate(4, 1)) + 1]
        text = "\n".join(shown)
        if self.random.random() < 0.5:
            tool, arguments = "Read", {"file_path": path, "offset": first + 1, "limit": len(shown)}
            result = "\n".join(f"{number:6}→{line}" for number, line in enumerate(shown, first + 1))
            display = {"type": "text", "file": {"filePath": path, "content": text, "numLines": len(shown)}}
        else:
            tool, arguments = "Bash", {"command": f"sed -n {first},+{len(shown)}p {path}", "description": self.prose(6)}
            result, display = text, {"stdout": text, "stderr": "", "interrupted": False, "isImage": False}
        call_id = f"toolu_{self.new_id()}"
        use = {"type": "tool_use", "id": call_id, "name": tool, "input": arguments}
        yield from self.reply({"type": "text", "text": self.prose(25)}, use)
        hook = {"type": "hook_progress", "hookEvent": "PostToolUse", "hookName": f"PostToolUse:{tool}"}
        yield self.record("progress", data=hook, parentToolUseID=call_id, toolUseID=call_id)
        yield self.user([{"tool_use_id": call_id, "type": "tool_result", "content": result}], toolUseResult=display)

    def records(self) -> Iterator[dict[str, Any]]:
        while True:
            yield self.user(self.prose(40))
            for _ in range(self.random.randint(3, 25)):
                yield from self.step()
            yield from self.reply({"type": "text", "text": self.prose(120)})
            if self.size > COMPACTION_TOKENS:
                before, self.parent = self.parent, None
                metadata = {"trigger": "auto", "preTokens": self.size}
                yield self.record(
                    "system", subtype="compact_boundary", logicalParentUuid=before, compactMetadata=metadata
                )
                self.cached = self.size = HIDDEN_TOKENS
                yield self.user(self.prose(400), isCompactSummary=True)


def write_transcript(path: Path, megabytes: int) -> None:
    with path.open("wb") as file:
        for record in Session(seed=1).records():
            file.write(json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode() + b"\n")
            if file.tell() >= megabytes * 1_000_000:
                return


def measure(command: list[str], home: Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes, with an empty count cache."""
    folders = {"HOME": home, "CLAUDE_CONFIG_DIR": home / ".claude", "CTX_AUDIT_CACHE_DIR": tempfile.mkdtemp(dir=home)}
    process = subprocess.Popen(
        ["unshare", "-rn", *command], stdout=subprocess.DEVNULL, env=os.environ | folders, cwd=home
    )
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in ((0, 1) if "ctx_audit" in command else (0,)):  # 1 means findings
        sys.exit(f"{command[0]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=int, default=200)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--replay-doctor")
    parser.add_argument("--ccusage")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        path = home / ".claude" / "projects" / "project" / "session.jsonl"
        path.parent.mkdir(parents=True)
        write_transcript(path, options.megabytes)
        commands = {
            "json.loads": [sys.executable, "-c", BARE_PASS, str(path)],
            "ctx-audit": [sys.executable, "-m", "ctx_audit", str(path)],
            "replay-doctor": [options.replay_doctor, "diff", str(path)],
            "ccusage": [options.ccusage, "claude", "session", "--offline"],
        }
        commands = {name: command for name, command in commands.items() if command[0]}
        # Taking turns spreads the machine's other load evenly.
        rounds = [{name: measure(command, home) for name, command in commands.items()} for _ in range(options.runs)]
    results = {name: min(round[name] for round in rounds) for name in commands}
    bare = results["json.loads"][0]
    print(f"{options.megabytes} MB transcript   CPU s   x json.loads   peak MB")
    for name, (seconds, megabytes) in results.items():
        print(f"{name:18}{seconds:7.2f}{seconds / bare:15.1f}{megabytes:10.0f}")
    seconds, megabytes = results["ctx-audit"]
    if seconds > MOST_TIMES_JSON * bare or megabytes > MOST_MEGABYTES:
        sys.exit(f"the goal is at most {MOST_TIMES_JSON} times json.loads, in at most {MOST_MEGABYTES} MB")


if __name__ == "__main__":
    main()
