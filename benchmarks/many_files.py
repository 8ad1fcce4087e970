"""CPU time and peak memory of `ctx-audit stats` on a fleet of Claude Code sessions, and on ten times as many.

    python benchmarks/many_files.py [--files 300] [--kilobytes 200] [--jobs 2]

CPU time is that of all processes, and memory that of the largest. Everything runs under `unshare -n`.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from transcripts import HIDDEN_TOKENS, Session, measure

MOST_TIMES_TIME, MOST_TIMES_MEMORY = 11, 1.1


def write_fleet(folder: Path, session: Session, files: int, kilobytes: int) -> None:
    for _ in range(files):
        session.id, session.parent, session.cached, session.size = session.new_id(), None, 0, HIDDEN_TOKENS
        path = folder / session.id[0] / f"{session.id}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            for record in session.records():
                file.write(json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode() + b"\n")
                if file.tell() >= kilobytes * 1000:
                    break


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--files", type=int, default=300)
    parser.add_argument("--kilobytes", type=int, default=200)
    parser.add_argument("--jobs", default="2")
    parser.add_argument("--runs", type=int, default=1)
    options = parser.parse_args()
    results = []
    print("files      MB   CPU s   peak MB")
    with tempfile.TemporaryDirectory() as folder:
        home, session, written = Path(folder), Session(seed=1), 0
        for files in (options.files, 10 * options.files):
            write_fleet(home / "logs", session, files - written, options.kilobytes)
            written = files
            command = [sys.executable, "-m", "ctx_audit", "stats", "logs", "--jobs", options.jobs]
            results.append(measure(command, home, options.runs))
            print(f"{files:5}{files * options.kilobytes // 1000:8}{results[-1][0]:8.1f}{results[-1][1]:10.0f}")
    time, memory = (many / few for few, many in zip(*results, strict=True))
    print(f"ten times the files: {time:.1f} times the time, {memory:.2f} times the memory")
    if time > MOST_TIMES_TIME or memory > MOST_TIMES_MEMORY:
        sys.exit(f"the goal is at most {MOST_TIMES_TIME} times the time and {MOST_TIMES_MEMORY} times the memory")


if __name__ == "__main__":
    main()
