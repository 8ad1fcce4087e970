"""JSON and YAML text to values, with errors that name the line."""

import json
from functools import cache
from typing import Any

from ctx_audit.model import AuditError


def load_json(text: str, path: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        cut = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        reason = "it ends in the middle of a value" if cut else f"{error.msg} at column {error.colno}"
        line = first_line + min(error.lineno - 1, text.rstrip().count("\n"))
        raise AuditError(f"not valid JSON: {reason}", path, line) from None


def load_yaml(text: str, path: str, first_line: int = 1) -> Any:
    import yaml

    try:
        return yaml.load(text, yaml_loader())
    except yaml.MarkedYAMLError as error:
        line = first_line + error.problem_mark.line if error.problem_mark else None
        raise AuditError(f"not valid YAML: {error.problem}", path, line) from None
    except yaml.YAMLError as error:
        raise AuditError(f"not valid YAML: {str(error).splitlines()[0]}", path) from None


@cache
def yaml_loader() -> Any:
    """A safe loader that leaves dates as the text that a model would be sent."""
    import yaml

    class Loader(yaml.CSafeLoader):
        pass

    Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
    return Loader
