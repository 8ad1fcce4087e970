"""TOML, in which Codex keeps its settings."""

from typing import Any

from ctx_audit.model import AuditError
from ctx_audit.readers.input_file import InputFile


def toml_of(file: InputFile) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(file.text)
    except tomllib.TOMLDecodeError as error:
        raise AuditError(f"not valid TOML: {error}", file.path) from None
