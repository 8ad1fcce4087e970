"""Finds the files to audit."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from ctx_audit.model import Kind

STDIN = "-"

_DATA_SUFFIXES = {".json", ".jsonl", ".ndjson", ".yaml", ".yml", ".har", ".traj", ".gz"}
_PROMPT_SUFFIXES = {".prompt", ".prompty"}
_TEXT_SUFFIXES = {".md", ".txt", ".xml", ".j2", ".jinja", ".jinja2"}
_SKIPPED_FOLDERS = {".git", "node_modules", "__pycache__", ".venv", "venv", "site-packages"}
_PROMPT_NAME = re.compile(r"prompt|(?:^|[/_.-])system[_.-]", re.IGNORECASE)


class Input(NamedTuple):
    path: str
    named: bool  # on the command line, not found in a folder
    with_logs: bool = True
    data: bytes | None = None  # standard input


def discover(paths: Sequence[str]) -> list[Input]:
    inputs: dict[str, Input] = {}
    for path in paths or ["."]:
        if path == STDIN:
            inputs[path] = Input("<stdin>", named=True, data=sys.stdin.buffer.read())
        elif os.path.isdir(path):
            for found in _walk(path):
                inputs.setdefault(os.path.abspath(found), Input(found, named=False, with_logs=bool(paths)))
        else:
            inputs[os.path.abspath(path)] = Input(path, named=True)
    return list(inputs.values())


def is_wanted(input: Input, kind: Kind) -> bool:
    return input.named or input.with_logs or kind is not Kind.LOG


def _walk(top: str) -> Iterator[str]:
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = sorted(set(subfolders) - _SKIPPED_FOLDERS)
        paths = (os.path.normpath(os.path.join(folder, name)) for name in sorted(names))
        yield from filter(_may_hold_context, paths)


def _may_hold_context(path: str) -> bool:
    file = PurePath(path)
    if file.suffix in _TEXT_SUFFIXES:
        return bool(_PROMPT_NAME.search(path)) and file.stem.lower() != "readme"
    return file.suffix in _DATA_SUFFIXES | _PROMPT_SUFFIXES
