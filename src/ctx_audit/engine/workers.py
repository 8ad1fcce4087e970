"""What the process pool and the cluster have in common."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from ctx_audit.engine.discovery import Input
from ctx_audit.engine.files import FileResult, audit_file
from ctx_audit.engine.remote import fetch
from ctx_audit.engine.results import Audit, Probe
from ctx_audit.model import AuditError, Problem
from ctx_audit.settings import Settings

Pending: TypeAlias = Callable[[], list[FileResult]]  # waits for a batch's results


class Job(NamedTuple):
    settings: Settings
    probe: Probe | None

    def run(self, batch: Sequence[Input]) -> list[FileResult]:
        return [self._audit(input) for input in batch]

    def _audit(self, input: Input) -> FileResult:
        try:
            input = input._replace(data=fetch(input.path)) if input.remote else input
        except AuditError as error:
            return failure(input, error.problem.message)
        return audit_file(input, self.settings, self.probe)


class Workers(NamedTuple):
    start: Callable[[Sequence[Input]], Pending]
    ahead: int  # batches to keep under way


def failure(input: Input, message: str) -> FileResult:
    return FileResult(Audit(errors=[Problem(input.path, message)]), [])
