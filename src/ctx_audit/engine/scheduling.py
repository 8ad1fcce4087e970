"""Spreads the work on files."""

from collections.abc import Iterator, Sequence

from ctx_audit.engine.discovery import Input
from ctx_audit.engine.files import FileResult, audit_file
from ctx_audit.engine.results import Probe
from ctx_audit.settings import Settings


def audit_files(inputs: Sequence[Input], settings: Settings, probe: Probe | None) -> Iterator[FileResult]:
    """Results come in the order of the inputs."""
    return (audit_file(input, settings, probe) for input in inputs)
