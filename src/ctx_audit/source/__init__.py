"""Contexts rebuilt from Python and TypeScript source, which is evaluated statically and never run."""

import re
from collections.abc import Sequence

from ctx_audit.model import Reading

__all__ = ["is_left_out", "is_source", "read_sources"]

_SUFFIXES = (".py", ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
_LEFT_OUT = re.compile(
    r"(?:^|/)(?:tests?|__tests__|__mocks__|e2e|(?:unit|integration|e2e)[_-]tests?|testdata|_?vendor(?:ed)?"
    r"|third[_-]party|node_modules|(?:site|dist)-packages|\.?venv[^/]*|\.tox|\.nox|\.next|\.yarn|dist|build)/"
    r"|(?:^|/)(?:test_[^/]*|conftest|tests)\.py$|_test\.py$|\.(?:test|spec|min|bundle|d|stories)\.[cm]?[jt]sx?$"
)


def is_source(path: str) -> bool:
    return path.lower().endswith(_SUFFIXES)


def is_left_out(path: str) -> bool:
    """Tests, vendored or built code and virtual environments. `path` is relative to the folder being searched."""
    return _LEFT_OUT.search(path.replace("\\", "/")) is not None


def read_sources(paths: Sequence[str], root: str) -> Reading:
    """One context for each agent in `paths`. Imports and prompt files are followed inside `root`."""
    if not paths:
        return Reading()
    from ctx_audit.source.agents.search import find_agents

    return find_agents(paths, root)
