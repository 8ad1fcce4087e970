"""The names in a JSON Schema, read leniently."""

from typing import Any

from ctx_audit.providers.schemas import subschemas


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
    return {name for _, part in subschemas(schema) for name in (*properties_of(part), *choices_of(part))}


def descriptions_in(schema: Any) -> list[str]:
    return [text for _, part in subschemas(schema) if isinstance(text := part.get("description"), str)]


def enums_in(schema: Any) -> dict[str, list[str]]:
    """The values of each property that lists some, at any depth."""
    fields = (field for _, part in subschemas(schema) for field in properties_of(part).items())
    return {name: choices for name, field in fields if (choices := choices_of(field))}
