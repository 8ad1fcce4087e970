"""Finds the reader for a file."""

from collections.abc import Iterator
from functools import cache

from ctx_audit.model import AuditError
from ctx_audit.readers.dialects.tools import is_tool
from ctx_audit.readers.input_file import InputFile
from ctx_audit.readers.prompts.formats import PROMPT_READERS, TEMPLATE_READERS
from ctx_audit.readers.reader import Reader

_ENTRY_POINTS = "ctx_audit.readers"
_PROMPT_SUFFIXES = {"", ".md", ".mdc", ".txt", ".xml", ".j2", ".jinja", ".jinja2", ".prompt", ".prompty"}


def reader_named(name: str) -> Reader:
    names = []
    for reader in _readers(with_containers=True):
        if reader.name == name:
            return reader
        names.append(reader.name)
    from difflib import get_close_matches

    known = get_close_matches(name, names, n=1) or sorted(names)
    raise AuditError(f"unknown input format {name!r}; try {', '.join(known)}")


def reader_for(file: InputFile) -> Reader | None:
    """The first that recognises the file. Installed readers come last, since finding them is slow."""
    is_text = file.syntax == "text"
    # Any text passes for a prompt, so an installed reader gets the first look at a suffix that prompts do not have.
    first = _installed() if is_text and file.suffix not in _PROMPT_SUFFIXES else ()
    found = next((reader for reader in first if reader.recognises(file)), None)
    # The hook's usual files are prompts and tool lists, which need not wait for the containers to be imported.
    readers = _readers(with_containers=not is_text and not is_tool(file.root.first().value))
    return found or next((reader for reader in readers if reader.recognises(file)), None)


def _readers(with_containers: bool) -> Iterator[Reader]:
    yield from TEMPLATE_READERS
    if with_containers:
        from ctx_audit.readers.containers.formats import CONTAINER_READERS

        yield from CONTAINER_READERS
    yield from PROMPT_READERS
    yield from _installed()


@cache
def _installed() -> tuple[Reader, ...]:
    from importlib.metadata import entry_points

    readers = []
    for entry in sorted(entry_points(group=_ENTRY_POINTS), key=lambda entry: entry.name):
        try:
            reader = entry.load()
        except Exception as error:
            raise AuditError(f"the installed reader {entry.value} does not load: {error}") from error
        if not isinstance(reader, Reader):
            raise AuditError(f"the installed reader {entry.value} is not a Reader")
        readers.append(reader)
    return tuple(readers)
