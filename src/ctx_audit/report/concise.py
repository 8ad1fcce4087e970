"""A line for each finding, as compilers write them."""

from ctx_audit.engine.results import Audit
from ctx_audit.report.annotations import main_path, shown
from ctx_audit.report.printable import printable
from ctx_audit.report.view import View


def render(audit: Audit, view: View) -> str:
    lines = []
    for finding in shown(audit, view):
        path = main_path(finding, audit)
        path = f"./{path}" if path.lstrip().startswith("::") else path  # or a CI runner would take it for a command
        numbers = finding.locations[0].place[:2] if finding.locations else ()
        place = ":".join(str(part) for part in (path, *numbers) if part)
        lines.append(printable(f"{place}: {finding.severity} {finding.rule}: {finding.message}"))
    return "".join(f"{line}\n" for line in lines)
