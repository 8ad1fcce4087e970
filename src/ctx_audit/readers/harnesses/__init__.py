"""The instruction files of coding agents."""

from collections.abc import Sequence

from ctx_audit.model import Reading
from ctx_audit.readers.harnesses.conventions import ON_DEMAND, placement_of

__all__ = ["ON_DEMAND", "is_instruction_file", "read_harnesses"]


def is_instruction_file(path: str) -> bool:
    """Whether a file lies where a harness finds it."""
    return placement_of(path) is not None


def read_harnesses(paths: Sequence[str], root: str) -> Reading:
    """A context for what each harness that starts in `root` loads, then one for each file that loads on demand."""
    from ctx_audit.readers.harnesses.project import read_project

    return read_project(paths, root)
