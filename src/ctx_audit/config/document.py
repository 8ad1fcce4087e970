"""The config as a document that has passed its schema, and that knows the line of each key."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from ctx_audit.model import AuditError, Origin
from ctx_audit.readers.documents import load_yaml, yaml_loader
from ctx_audit.readers.input_file import InputFile
from ctx_audit.readers.yaml_positions import YamlPositions
from ctx_audit.wording import suggestion

if TYPE_CHECKING:
    from jsonschema import ValidationError

SCHEMA_PATH = Path(__file__).with_name("schema.json")

_TYPES = {"object": "a mapping", "array": "a list", "string": "text", "integer": "a whole number"}


class Document:
    def __init__(self, path: Path) -> None:
        self.origin = Origin(str(path), pointer="")
        self._text = InputFile(str(path)).text
        self.values: dict[str, Any] = _tidied(load_yaml(self._text, str(path)) or {})
        self._refuse_repeated_keys(yaml.compose(self._text, yaml_loader()))
        self._validate()

    def error(self, message: str, origin: Origin) -> AuditError:
        return error_at(message, origin, self._text)

    @contextmanager
    def at(self, origin: Origin) -> Iterator[None]:
        """Gives the errors raised inside the line of a key."""
        try:
            yield
        except AuditError as error:
            raise self.error(error.problem.message, origin) from None

    def _validate(self) -> None:
        from jsonschema import Draft202012Validator

        validator = Draft202012Validator(json.loads(SCHEMA_PATH.read_bytes()))
        faults = sorted(validator.iter_errors(self.values), key=lambda fault: fault.validator == "required")
        if faults:
            message, keys = _explained(faults[0])
            raise self.error(message, self.origin.child(*keys))

    def _refuse_repeated_keys(self, node: Any) -> None:
        """YAML would keep the last and silently drop the first."""
        seen: set[str] = set()
        for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
            if str(key.value) in seen:
                raise AuditError(f"{key.value!r} is given twice", self.origin.path, key.start_mark.line + 1)
            seen.add(str(key.value))
            self._refuse_repeated_keys(value)
        for item in node.value if isinstance(node, yaml.SequenceNode) else ():
            self._refuse_repeated_keys(item)


def error_at(message: str, origin: Origin, text: str | None = None) -> AuditError:
    """An error at a key of the config."""
    text = InputFile(origin.path).text if text is None else text
    offset = YamlPositions(text).find(origin.pointer or "")[0]
    return AuditError(message, origin.path, text.count("\n", 0, offset) + 1)


def _tidied(value: Any) -> Any:
    """Keys are text, and one whose entries have all been commented out is as good as absent."""
    if isinstance(value, dict):
        return {str(key): _tidied(item) for key, item in value.items() if item is not None}
    return [_tidied(item) for item in value] if isinstance(value, list) else value


def _explained(fault: "ValidationError") -> tuple[str, list[str | int]]:
    keys = list(fault.absolute_path)
    name = next((key for key in reversed(keys) if isinstance(key, str)), "the config")
    schema: Any = fault.schema
    instance: Any = fault.instance
    expected: Any = fault.validator_value
    if fault.validator == "additionalProperties":
        known, patterns = schema["properties"], schema.get("patternProperties", ())
        key = next(key for key in instance if key not in known and not any(re.match(p, key) for p in patterns))
        choices = ", ".join([*known, *(["section:NAME"] if patterns else [])])
        return f"unknown key {key!r}{suggestion(key, known) or f'; {name} takes {choices}'}", [*keys, key]
    if fault.validator == "enum":
        words = [str(choice) for choice in expected if choice is not False]
        hint = suggestion(str(instance), words) or f"; write {' or '.join(words)}"
        return f"{name} cannot be {instance!r}{hint}", keys
    if fault.validator == "type":
        types = [expected] if isinstance(expected, str) else expected
        return f"{name} must be {' or '.join(_TYPES.get(type_, f'a {type_}') for type_ in types)}", keys
    return f"{name}: {fault.message}", keys
