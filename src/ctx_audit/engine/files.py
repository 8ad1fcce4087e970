"""Reads and audits one file: the unit of work that runs side by side."""

from dataclasses import replace
from typing import NamedTuple

from ctx_audit.engine.contexts import audit_contexts
from ctx_audit.engine.discovery import Input, is_wanted
from ctx_audit.engine.results import Audit, Probe
from ctx_audit.model import AuditError, Context, Kind, Problem
from ctx_audit.readers.input_file import InputFile
from ctx_audit.readers.registry import reader_for, reader_named
from ctx_audit.settings import Settings


class FileResult(NamedTuple):
    audit: Audit
    unpaired: list[Context]  # prompts and tool lists, which are audited once their partners are known


def audit_file(input: Input, settings: Settings, probe: Probe | None = None) -> FileResult:
    file = InputFile(input.path, input.data)
    unpaired: list[Context] = []
    try:
        contexts = _read(file, input, settings)
        unpaired = [context for context in contexts if context.kind in (Kind.PROMPT, Kind.TOOLS)]
        whole = [context for context in contexts if context.kind not in (Kind.PROMPT, Kind.TOOLS)]
        audit = audit_contexts(whole, settings, {file.path: file}, probe) if whole else Audit()
        problems = file.problems
    except AuditError as error:
        audit, problems = Audit(), [replace(error.problem, path=error.problem.path or file.path)]
    except RecursionError:
        audit, problems = Audit(), [Problem(file.path, "it is nested too deeply to read")]
    audit.errors += [replace(problem, fatal=problem.fatal and input.named) for problem in problems]
    return FileResult(audit, unpaired)


def _read(file: InputFile, input: Input, settings: Settings) -> list[Context]:
    reader = reader_named(settings.input_format) if settings.input_format else reader_for(file)
    if reader is None and input.named:
        raise AuditError("not a prompt, tool list, request or transcript in a known format; see --input-format")
    if reader is None or not is_wanted(input, reader.kind):
        return []
    return list(reader.read(file))
