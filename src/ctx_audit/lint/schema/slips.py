"""Mistakes that the meta-schemas let through, although the schema cannot mean what it says."""

from collections.abc import Iterator
from typing import Any

from ctx_audit.model import to_json
from ctx_audit.shapes import as_dict, as_list, as_str
from ctx_audit.wording import clipped

_BOUNDS = (("minimum", "maximum"), ("minLength", "maxLength"), ("minItems", "maxItems"))
_VALUES = {"string": (str,), "integer": (int, float), "number": (int, float), "boolean": (bool,), "array": (list,)}
_HOLD_A_SCHEMA = frozenset(
    ("items", "additionalProperties", "unevaluatedProperties", "propertyNames", "not", "if", "then", "else")
)
_HOLD_A_VALUE = frozenset(("default", "const", "example", "examples"))


def slips_in(node: dict[str, Any], protobuf: bool) -> Iterator[tuple[str, str, str]]:
    """The key, the fault and the remedy. About the node itself, not the schemas inside it."""
    kind, values = as_str(node.get("type")), as_list(node.get("enum"))
    is_typed = kind in _VALUES and not (protobuf and kind != "array")  # Gemini's form writes every value as a string
    if node.get("enum") == [] and not protobuf:
        yield "enum", "`enum` is empty, so no value fits", "list the values, or remove it"
    elif values and is_typed and not any(type(value) in _VALUES[kind] for value in values):
        message = f"no value in {clipped(to_json(values), 40)} is of type {kind}, so none fits"
        yield "enum", message, "move `enum` into `items`" if kind == "array" else "make the type and the values agree"
    for low, high in _BOUNDS:
        if type(node.get(low)) in (int, float) and type(node.get(high)) in (int, float) and node[low] > node[high]:
            yield low, f"`{low}` is above `{high}`, so no value fits", "swap or correct them"
    if kind == "object" and "properties" not in node:
        for key, value in node.items():
            is_keyword = key in _HOLD_A_SCHEMA or key in _HOLD_A_VALUE or key.startswith(("x-", "$"))
            if not is_keyword and as_str(as_dict(value).get("type")) in (*_VALUES, "object"):
                yield key, f"`{clipped(key)}` is written as a keyword, not as a property", "put it under `properties`"
                break
