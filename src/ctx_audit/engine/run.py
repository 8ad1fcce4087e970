"""One whole run."""

from collections.abc import Sequence

from ctx_audit.config.project import check_model
from ctx_audit.engine.contexts import audit_contexts
from ctx_audit.engine.discovery import Input, discover
from ctx_audit.engine.locating import located
from ctx_audit.engine.pairing import paired
from ctx_audit.engine.ranking import ranked
from ctx_audit.engine.results import Audit, Probe
from ctx_audit.engine.scheduling import audit_files
from ctx_audit.lint.loading import load_rules
from ctx_audit.lint.running import run_rules
from ctx_audit.lint.selection import selected_rules
from ctx_audit.model import Context, Problem
from ctx_audit.readers.input_file import InputFile
from ctx_audit.readers.registry import reader_named
from ctx_audit.settings import Settings


def run(paths: Sequence[str], settings: Settings, probe: Probe | None = None) -> Audit:
    """Audit files and folders; the project when there are none. Raises AuditError for settings that cannot hold."""
    _check(settings)
    audit = audit_inputs(discover(paths), settings, probe)
    if not audit.contexts and not any(error.fatal for error in audit.errors):
        audit.errors.append(Problem("", "nothing to audit: no prompt, tool list, request or transcript was found"))
    return audit


def audit_inputs(inputs: Sequence[Input], settings: Settings, probe: Probe | None = None) -> Audit:
    audit = Audit(errors=list(load_rules(settings.plugin_folders).problems) if settings.run_rules else [])
    files = {input.path: InputFile(input.path, input.data) for input in inputs if input.data is not None}
    unpaired: list[Context] = []
    for result in audit_files(inputs, settings, probe):
        audit.add(result.audit)
        unpaired += result.unpaired
    contexts = paired(unpaired, {input.path for input in inputs if input.named})
    audit.add(audit_contexts(contexts, settings, files, probe))
    _run_project_rules(audit, settings, files)
    audit.findings = ranked(audit.findings)
    audit.errors = list(dict.fromkeys(audit.errors))
    return audit


def _run_project_rules(audit: Audit, settings: Settings, files: dict[str, InputFile]) -> None:
    for rule in selected_rules(settings):
        if summaries := [summary for name, summary in audit.summaries if name == rule.name]:
            findings, problems = run_rules([rule], summaries, settings, settings)
            audit.add(Audit(findings=located(findings, files), errors=problems))


def _check(settings: Settings) -> None:
    selected_rules(settings)
    if settings.input_format:
        reader_named(settings.input_format)
    check_model(settings.model, settings)
