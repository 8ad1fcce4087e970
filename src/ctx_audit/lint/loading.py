"""Loads rules: the built-in ones, a team's folders and installed entry points, all alike."""

import importlib.util
import sys
from functools import cache
from hashlib import blake2b
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from ctx_audit.lint.rule import Rule
from ctx_audit.model import Problem

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the rules inside the package; a checkout keeps them at its top level.
BUILT_IN_FOLDER = _PACKAGE / "rules" if (_PACKAGE / "rules").is_dir() else _PACKAGE.parent.parent / "rules"


class Loaded(NamedTuple):
    rules: dict[str, Rule]
    problems: list[Problem]


@cache
def load_rules(plugin_folders: tuple[str, ...] = ()) -> Loaded:
    loaded = Loaded({}, [])
    for folder in (BUILT_IN_FOLDER, *map(Path, plugin_folders)):
        for path in sorted(folder.rglob("[!_]*.py")):
            try:
                rules = [value for value in vars(_import(path)).values() if isinstance(value, Rule)]
            except Exception as error:
                loaded.problems.append(Problem(str(path), f"the plugin failed to load: {error!r}"))
            else:
                loaded.rules.update({rule.name: rule for rule in rules})
    return loaded


def _import(path: Path) -> ModuleType:
    # Named after the whole path, since every family has its own rejected.py.
    name = f"ctx_audit_rule_{path.stem}_{blake2b(bytes(path.resolve()), digest_size=4).hexdigest()}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
