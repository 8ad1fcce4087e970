"""The instruction files of coding agents."""

from ctx_audit.readers.harnesses.conventions import placement_of
from ctx_audit.readers.harnesses.project import ON_DEMAND, read_harnesses

__all__ = ["ON_DEMAND", "is_instruction_file", "read_harnesses"]


def is_instruction_file(path: str) -> bool:
    """Whether a file lies where a harness finds it."""
    return placement_of(path) is not None
