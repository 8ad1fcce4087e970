"""Finds the reader for a file."""

from difflib import get_close_matches

from ctx_audit.model import AuditError
from ctx_audit.readers import tool_lists
from ctx_audit.readers.containers import claude_code, requests, tau_bench
from ctx_audit.readers.input_file import InputFile
from ctx_audit.readers.prompts.formats import PROMPT_READERS
from ctx_audit.readers.reader import Reader

# The first that recognises a file reads it.
_READERS = (
    claude_code.READER,
    tau_bench.READER,
    requests.REQUEST,
    requests.REQUEST_LOG,
    requests.MESSAGES,
    tool_lists.READER,
    *PROMPT_READERS,
)


def reader_named(name: str) -> Reader:
    readers = {reader.name: reader for reader in _READERS}
    if name not in readers:
        known = get_close_matches(name, readers, n=1) or sorted(readers)
        raise AuditError(f"unknown input format {name!r}; try {', '.join(known)}")
    return readers[name]


def reader_for(file: InputFile) -> Reader | None:
    return next((reader for reader in _READERS if reader.recognises(file)), None)
