"""Walking JSON Schemas as providers do."""

from collections.abc import Iterator
from typing import Any, TypeAlias
from urllib.parse import unquote

from ctx_audit.shapes import as_dict, as_list, as_str, dig

Path: TypeAlias = tuple[str | int, ...]

_MAPS = frozenset({"properties", "$defs", "definitions", "patternProperties", "dependentSchemas", "dependencies"})
_APPLICATORS = frozenset(
    {"items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "contentSchema"}
    | {"additionalProperties", "unevaluatedProperties", "propertyNames"}
    | {"anyOf", "any_of", "oneOf", "allOf", "not", "if", "then", "else"}
)
_PROTOBUF_TYPES = dict(enumerate(("string", "number", "integer", "boolean", "array", "object", "null"), start=1))


def reference_keys(reference: str) -> list[str]:
    """The keys that a local reference such as `#/$defs/Address` walks."""
    return [key.replace("~1", "/").replace("~0", "~") for key in unquote(reference).split("/")[1:]]


def referenced(schema: dict[str, Any], root: Any) -> dict[str, Any] | None:
    """What the schema's `$ref` points to, if that is inside the root."""
    reference = as_str(schema.get("$ref"))
    target = root if reference == "#" or reference.startswith("#/") else None
    for key in reference_keys(reference):
        is_index = isinstance(target, list) and key in map(str, range(len(target)))
        target = as_list(target)[int(key)] if is_index else dig(target, key)
    return target if isinstance(target, dict) else None


def children(schema: dict[str, Any]) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The schemas directly inside one, each with its keys."""
    for key, value in schema.items():
        if key in _MAPS:
            yield from (((key, name), child) for name, child in as_dict(value).items() if isinstance(child, dict))
        elif key in _APPLICATORS and isinstance(value, dict):
            yield (key,), value
        elif key in _APPLICATORS:
            yield from (((key, at), child) for at, child in enumerate(as_list(value)) if isinstance(child, dict))


def subschemas(root: Any) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The root and every schema below it, in document order. References are not followed."""
    pending: list[tuple[Path, dict[str, Any]]] = [((), root)] if isinstance(root, dict) else []
    while pending:
        path, schema = pending.pop()
        yield path, schema
        pending += reversed([((*path, *keys), child) for keys, child in children(schema)])


def properties_of(schema: Any) -> dict[str, Any]:
    return as_dict(dig(schema, "properties"))


def required_of(schema: Any) -> list[str]:
    return [name for name in as_list(dig(schema, "required")) if isinstance(name, str)]


def types_of(schema: dict[str, Any]) -> list[str]:
    """In lower case: Gemini writes them in capitals, and its protobuf clients as numbers."""
    kind = schema.get("type")
    if type(kind) is int:
        kind = _PROTOBUF_TYPES.get(kind)
    return [name.lower() for name in (as_list(kind) or [kind]) if isinstance(name, str)]


class Inliner:
    """Follows references for a renderer. Recursive and exploding schemas are cut short."""

    _DEEPEST = 40
    _MOST_REFERENCES = 5000

    def __init__(self, root: Any) -> None:
        self._root = root
        self._references = 0

    def enter(self, schema: Any, trail: tuple[int, ...]) -> tuple[dict[str, Any], tuple[int, ...]]:
        """The schema with its reference merged in, and the trail to hand to its children."""
        found = as_dict(schema)
        if len(trail) > self._DEEPEST:
            return {}, trail
        if len(wrapped := as_list(found.get("allOf"))) == 1:
            found = as_dict(wrapped[0]) | {key: value for key, value in found.items() if key != "allOf"}
        target = referenced(found, self._root)
        if target is None:
            return found, (*trail, id(schema))
        self._references += 1
        own = {key: value for key, value in found.items() if key != "$ref"}
        if id(target) in trail or self._references > self._MOST_REFERENCES:
            return own, trail
        return target | own, (*trail, id(target))
