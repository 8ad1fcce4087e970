"""Dotprompt's shorthand for JSON Schema."""

from typing import Any

_SCALARS = {"string", "number", "integer", "boolean", "null"}


def json_schema_of(value: Any) -> dict[str, Any]:
    """A schema that code registers by name stays empty."""
    if isinstance(value, str):
        kind, _, description = (part.strip() for part in value.partition(","))
        return ({"type": kind} if kind in _SCALARS else {}) | _described(description)
    if not isinstance(value, dict):
        return {}
    if value.get("type") in (*_SCALARS, "object", "array") or isinstance(value.get("properties"), dict):
        return value
    schema: dict[str, Any] = {"type": "object", "properties": {}, "required": [], "additionalProperties": False}
    for key, member in value.items():
        if key == "(*)":
            schema["additionalProperties"] = json_schema_of(member)
            continue
        label, _, details = str(key).partition("(")
        kind, _, description = (part.strip() for part in details.removesuffix(")").partition(","))
        name = label.strip().removesuffix("?")
        schema["properties"][name] = _member(kind, member) | _described(description)
        if name == label.strip() and name not in schema["required"]:
            schema["required"].append(name)
    return schema


def _member(kind: str, value: Any) -> dict[str, Any]:
    if kind == "enum":
        return {"enum": value}
    return {"type": "array", "items": json_schema_of(value)} if kind == "array" else json_schema_of(value)


def _described(description: str) -> dict[str, Any]:
    return {"description": description} if description else {}
