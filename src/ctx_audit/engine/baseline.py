"""A file of accepted findings, so that a project with faults can still stop new ones."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from ctx_audit.engine.ranking import project_path
from ctx_audit.engine.results import Audit
from ctx_audit.files import write_atomically
from ctx_audit.model import AuditError, Finding, Severity
from ctx_audit.readers.documents import load_json
from ctx_audit.readers.input_file import InputFile
from ctx_audit.wording import listed, plural

_VERSION = 1
_OVER_BUDGET = "budget/exceeded"


class _Accepted(NamedTuple):
    severity: Severity
    tokens: int
    model: str | None
    counter: str | None
    path: str
    wording: tuple[str, str]  # the rule and the message


def write_baseline(audit: Audit, path: Path, root: str) -> None:
    """It holds no line numbers, so it changes only when the findings do."""
    if path.is_file() and path.stat().st_size:
        _read(str(path))  # a slip must not overwrite some other file
    contexts = {context.name: context for context in audit.contexts}
    entries = [
        {
            "rule": finding.rule,
            "path": project_path(finding.locations[0].origin.path, root) if finding.locations else "",
            "message": finding.message,
            "severity": finding.severity,
            "tokens": finding.tokens,
            "model": contexts[finding.context].model.id if finding.context in contexts else None,
            "counter": contexts[finding.context].counter if finding.context in contexts else None,
            "fingerprint": finding.fingerprint,
        }
        for finding in audit.findings
    ]
    entries.sort(key=lambda entry: (entry["path"], entry["rule"], entry["fingerprint"]))
    write_atomically(path, json.dumps({"version": _VERSION, "findings": entries}, indent=2).encode() + b"\n")


def apply_baseline(audit: Audit, path: str, root: str, whole_project: bool) -> None:
    """An accepted finding comes back when it gets graver, or a budget is pushed further over."""
    accepted = _after_renames(_read(path), audit.findings, root)
    counted = {context.name: (context.model.id, context.counter) for context in audit.contexts}
    gone = accepted.keys() - {finding.fingerprint for finding in audit.findings}
    new: list[Finding] = []
    differences: set[str] = set()
    for finding in audit.findings:
        then = accepted.get(finding.fingerprint)
        now = counted.get(finding.context)
        if then and now and now != (then.model, then.counter):
            differences.add(f"{now[0]} with {now[1]} in place of {then.model} with {then.counter}")
        is_comparable = then and (not now or now[1] == then.counter)
        if then is None or (is_comparable and is_worse(finding, then.severity, then.tokens)):
            new.append(finding)
    if count := len(audit.findings) - len(new):
        audit.notices.append(f"{plural(count, 'finding is', 'findings are')} accepted by {path}.")
    if gone and whole_project:
        audit.notices.append(f"{plural(len(gone), 'accepted finding')} no longer found; --write-baseline drops them.")
    if differences:
        audit.notices.append(f"The baseline was counted otherwise: this run uses {listed(sorted(differences))}.")
    audit.findings = new


def _after_renames(accepted: dict[str, _Accepted], findings: list[Finding], root: str) -> dict[str, _Accepted]:
    """An entry whose file is gone passes to one finding elsewhere that reads the same."""
    today = dict(accepted)
    orphans: dict[tuple[str, str], list[str]] = {}
    for fingerprint, entry in accepted.items():
        if not os.path.lexists(os.path.join(root, entry.path)):
            orphans.setdefault(entry.wording, []).append(fingerprint)
    for finding in findings:
        if finding.fingerprint not in accepted and (former := orphans.get((finding.rule, finding.message))):
            today[finding.fingerprint] = today.pop(former.pop())
    return today


def is_worse(finding: Finding, severity: Severity, tokens: int) -> bool:
    """Whether it is graver than it was, or its budget is further exceeded."""
    return finding.severity.rank > severity.rank or (finding.rule == _OVER_BUDGET and finding.tokens > tokens)


def _read(path: str) -> dict[str, _Accepted]:
    if not os.path.exists(path):
        raise AuditError("the baseline does not exist; --write-baseline makes it", path)
    document: Any = load_json(InputFile(path).text, path)
    try:
        if document["version"] > _VERSION:
            raise AuditError(f"a baseline of version {document['version']} needs a newer ctx-audit", path)
        return {
            entry["fingerprint"]: _Accepted(
                Severity(entry["severity"]),
                int(entry["tokens"]),
                entry["model"],
                entry["counter"],
                str(entry.get("path", "")),
                (str(entry.get("rule")), str(entry.get("message"))),
            )
            for entry in document["findings"]
        }
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise AuditError(f"not a baseline as --write-baseline makes it: {cause}", path) from None
