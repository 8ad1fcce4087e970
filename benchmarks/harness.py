"""Runs commands without a network, and holds their CPU time and memory against a goal."""

import os
import subprocess
import sys
from pathlib import Path
from pydoc_data.topics import topics
from typing import NamedTuple

CTX_AUDIT = [str(Path(sys.executable).with_name("ctx-audit"))]
MODELS = ("claude-sonnet-4-6", "gpt-5")
# Real English that every machine has.
WORDS = " ".join(topics.values()).split()
_BARE_PASS = "import json, sys\nfor line in open(sys.argv[1], encoding='utf-8'): json.loads(line)"


class Cost(NamedTuple):
    seconds: float  # of CPU, worker processes included
    megabytes: float  # at the peak, of the largest process


class Result(NamedTuple):
    work: str
    ours: Cost
    versus: str
    theirs: Cost
    most_times: float | None = None
    most_megabytes: float | None = None

    @property
    def times(self):
        return self.ours.seconds / self.theirs.seconds

    @property
    def holds(self):
        return self.times <= (self.most_times or self.times) and self.ours.megabytes <= (self.most_megabytes or 1e9)


class Bench(NamedTuple):
    folder: Path  # scratch space; the commands' home and working directory
    runs: int
    peers: list[Path]  # folders that hold the peers' programs

    def peer(self, name):
        """The start of a peer's command line. Without the peer its rows are left out, and that is said."""
        for folder in self.peers:
            if (folder / name).exists():
                return [str(folder / name)]
        print(f"({name} is not among the peers, so it is not compared)", file=sys.stderr)
        return None

    def measure(self, *commands, warm=False):
        """Each command's cheapest run. They take turns, so that a busy spell of the machine hits all alike."""
        rounds = [[self._run(command, warm) for command in commands] for _ in range(self.runs + warm)]
        return [min(costs[warm:]) for costs in zip(*rounds, strict=True)]

    def _run(self, command, warm):
        counts = self.folder / ("counts" if warm else f"counts-{os.urandom(4).hex()}")
        environment = os.environ | {"HOME": str(self.folder), "CTX_AUDIT_CACHE_DIR": str(counts)}
        environment["CLAUDE_CONFIG_DIR"] = str(self.folder / ".claude")
        process = subprocess.Popen(
            ["unshare", "-rn", *map(str, command)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=environment,
            cwd=self.folder,
        )
        complaints = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 1) or "Traceback" in complaints:
            sys.exit(f"{command[0]} failed:\n{complaints[-2000:]}")
        return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def bare_pass(path):
    return [sys.executable, "-c", _BARE_PASS, path]


def prose(random, words):
    start = random.randrange(len(WORDS) - words)
    return " ".join(WORDS[start : start + words])
