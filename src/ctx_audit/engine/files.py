"""Reads and audits one file: the unit of work that runs side by side."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from ctx_audit.engine.contexts import audit_contexts
from ctx_audit.engine.conventions import has_our_keys
from ctx_audit.engine.discovery import Input, is_wanted
from ctx_audit.engine.naming import label_of
from ctx_audit.engine.results import Audit, Probe
from ctx_audit.model import AuditError, Context, Kind, Problem
from ctx_audit.providers.claude_api import Unreachable
from ctx_audit.readers.input_file import InputFile
from ctx_audit.readers.mcp_configs import ServersOnlyError, servers_in
from ctx_audit.readers.reader import Reader
from ctx_audit.readers.registry import reader_for, reader_named
from ctx_audit.settings import Settings

_GLANCE = 65_536  # characters


class FileResult(NamedTuple):
    audit: Audit
    unpaired: list[Context]  # prompts and tool lists, which are audited once their partners are known


def audit_file(input: Input, settings: Settings, probe: Probe | None = None) -> FileResult:
    file = InputFile(input.path, input.data, input.fetch)
    audit = Audit()
    unpaired: list[Context] = []
    try:
        whole: list[Context] = []
        for context in _read(file, input, settings):
            waits = context.kind is not Kind.LOG and (input.held_back or context.kind is not Kind.REQUEST)
            (unpaired if waits else whole).append(context)
        if whole and input.held_back and input.named:
            raise AuditError("it is a log, so the config must name it under `logs`")
        if whole and not input.held_back:
            owner = next((named for named in settings.contexts if named.name == input.log_of), None)
            labels = list(map(label_of, whole))
            for context in whole if owner else ():
                context.name = f"{input.log_of}:{context.name}"
            audit = audit_contexts(whole, settings.within(owner), {file.path: file}, probe)
            for report, label in zip(audit.contexts, labels, strict=True):
                report.entry, report.label = input.log_of, label
        problems = file.problems
    except Unreachable:
        raise
    except AuditError as error:
        problems = [replace(error.problem, path=error.problem.path or file.path)]
        if isinstance(error, ServersOnlyError) and not input.named:
            audit.notices, problems = [] if input.held_back else [str(error)], []
    except RecursionError:
        problems = [Problem(file.path, "it is nested too deeply to read")]
    except Exception as error:
        problems = [unexpected(error, file.path)]
    audit.errors += [replace(problem, fatal=problem.fatal and input.named) for problem in problems]
    return FileResult(audit, unpaired)


def unexpected(error: Exception, path: str) -> Problem:
    return Problem(path, f"a fault in ctx-audit stopped the reading: {type(error).__name__}: {error}")


def _read(file: InputFile, input: Input, settings: Settings) -> list[Context]:
    if settings.input_format:
        reader: Reader | None = reader_named(settings.input_format)
    else:
        reader = reader_for(file) if input.named else _reader_of_found(file)
    if reader is None and input.named:
        raise AuditError("not a prompt, tool list, request or transcript in a known format; see --input-format")
    if reader is None or not is_wanted(input, reader.kind):
        return []
    contexts = list(reader.read(file))
    if input.named and not contexts and not any(problem.fatal for problem in file.problems):
        raise AuditError(f"read as {reader.name}, it holds no prompt, tool or call")
    return contexts


def _reader_of_found(file: InputFile) -> Reader | None:
    """Most JSON and YAML in a repository is not ours. Its faults are its own, and YAML is slow to parse."""
    if file.suffix in (".yaml", ".yml") and not _looks_like_ours(file):
        return None
    if file.suffix == ".toml" and not servers_in(file):  # or it would be taken for a prompt
        return None
    try:
        return reader_for(file)
    except (AuditError, RecursionError):
        if _looks_like_ours(file):
            raise
        return None


def _looks_like_ours(file: InputFile) -> bool:
    with suppress(AuditError), file.open() as stream:
        return has_our_keys(stream.read(_GLANCE))
    return any(word in file.path.lower().rpartition("/")[2] for word in ("prompt", "tools"))
