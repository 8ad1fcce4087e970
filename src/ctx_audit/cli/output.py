"""Reports go to standard output or a file, problems to standard error."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from ctx_audit.files import write_atomically
from ctx_audit.model import Problem
from ctx_audit.report.printable import printable

STANDARD_OUTPUT = Path("-")
_MOST_PER_FILE = 3
_STYLE = re.compile("\x1b\\[[0-9;]*m")


def emit(report: str, output: Path | None = None) -> None:
    if output and output != STANDARD_OUTPUT:
        write_atomically(output, _STYLE.sub("", report).encode(errors="replace"))
        return
    try:
        sys.stdout.flush()
        sys.stdout.buffer.write(report.encode(sys.stdout.encoding, errors="replace"))
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        # A reader such as `head` has had enough. The exit status still holds, and the last flush must not fail.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def emit_problems(problems: Sequence[Problem]) -> None:
    by_file: dict[str, list[Problem]] = {}
    for problem in problems:
        by_file.setdefault(problem.path, []).append(problem)
    for path, same_file in by_file.items():
        shown = same_file[:_MOST_PER_FILE] if path else same_file
        for problem in shown:
            place = ":".join(str(part) for part in (path, problem.line) if part)
            message = f"{place}: {problem.message}" if place else problem.message
            print(f"ctx-audit: {'error' if problem.fatal else 'skipped'}: {printable(message)}", file=sys.stderr)
        if len(same_file) > len(shown):
            print(f"ctx-audit: {printable(path)}: and {len(same_file) - len(shown):,} more", file=sys.stderr)
