"""The names in a JSON Schema, read leniently."""

from collections.abc import Iterator
from typing import Any


def schema_parts(schema: Any) -> Iterator[dict[str, Any]]:
    """Every object in a schema, at any depth."""
    pending = [schema]
    while pending:
        part = pending.pop()
        if isinstance(part, dict):
            yield part
            pending += part.values()
        elif isinstance(part, list):
            pending += part


def properties_of(schema: Any) -> dict[str, Any]:
    found = schema.get("properties") if isinstance(schema, dict) else None
    return found if isinstance(found, dict) else {}


def choices_of(schema: Any) -> list[str]:
    found = schema.get("enum") if isinstance(schema, dict) else None
    return [choice for choice in found if isinstance(choice, str)] if isinstance(found, list) else []


def required_of(schema: Any) -> list[str]:
    found = schema.get("required") if isinstance(schema, dict) else None
    return [name for name in found if isinstance(name, str)] if isinstance(found, list) else []


def names_in(schema: Any) -> set[str]:
    """The property names and the enum values of a schema, at any depth."""
    return {name for part in schema_parts(schema) for name in (*properties_of(part), *choices_of(part))}
