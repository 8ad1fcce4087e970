"""Source files are left out until they can be read."""

from collections.abc import Sequence

from ctx_audit.model import Reading


def is_source(path: str) -> bool:
    return False


def is_left_out(path: str) -> bool:
    return True


def read_sources(paths: Sequence[str], root: str) -> Reading:
    return Reading()
