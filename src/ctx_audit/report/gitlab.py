"""GitLab's Code Quality report."""

import json

from ctx_audit.engine.results import Audit
from ctx_audit.model import Severity
from ctx_audit.report.annotations import main_path, repository_path, sentences, shown
from ctx_audit.report.view import View

_SEVERITIES = {Severity.NOTE: "info", Severity.WARNING: "major", Severity.ERROR: "critical"}


def render(audit: Audit, view: View) -> str:
    issues = [
        {
            "description": "; ".join(sentences(finding)),
            "check_name": finding.rule,
            "fingerprint": finding.fingerprint,
            "severity": _SEVERITIES[finding.severity],
            "location": {
                "path": repository_path(main_path(finding, audit)),
                "lines": {"begin": (finding.locations and finding.locations[0].place.line) or 1},
            },
        }
        for finding in shown(audit, view)
    ]
    return json.dumps(issues, indent=2) + "\n"
