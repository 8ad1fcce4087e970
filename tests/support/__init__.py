"""Running the product and writing its inputs."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from ctx_audit.cli import main

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "fixtures"


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def cli(*args, stdin=""):
    """The real command line, in this process."""
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True) for _ in range(2))
    code = 0
    with redirect_stdout(out), redirect_stderr(err), patch("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()))):
        try:
            main([str(arg) for arg in args])
        except SystemExit as stop:
            code = stop.code or 0
    return Run(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


def report(*args):
    """The JSON report of a run that must get its job done."""
    run = cli(*args, "--format", "json")
    assert run.code != 2, run.err
    return run.json


def findings(rule, *args):
    return [finding for finding in report(*args)["findings"] if finding["rule"] == rule]


def write(path, content):
    """Text and bytes as they are; anything else as JSON, a record a line for .jsonl."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        lines = path.suffix == ".jsonl"
        content = "".join(f"{json.dumps(record)}\n" for record in content) if lines else json.dumps(content, indent=2)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
