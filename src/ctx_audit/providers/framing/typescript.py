"""A tool as OpenAI's models read it: a TypeScript type."""

from typing import Any

from ctx_audit.model import Tool, to_json
from ctx_audit.providers.schemas import Inliner, types_of
from ctx_audit.shapes import as_dict, as_list, as_str


def declaration(tool: Tool) -> str:
    """It starts with the end of the declaration before it, because one token spans the two."""
    inliner = Inliner(tool.schema)
    schema, trail = inliner.enter(tool.schema, ())
    parameters = ""
    if as_dict(schema.get("properties")):
        parameters = f"_: {comment(schema.get('title'))}{comment(schema.get('description'))}"
        parameters += _object(schema, inliner, trail)
    return f";\n\n{comment(tool.description)}type {tool.name} = ({parameters}) => any"


def comment(text: Any) -> str:
    return "".join([f"// {line}\n" for line in map(str.strip, as_str(text).split("\n")) if line])


def _type(schema: dict[str, Any], inliner: Inliner, trail: tuple[int, ...]) -> str:
    if values := as_list(schema.get("enum")) or ([schema["const"]] if "const" in schema else []):
        return " | ".join(map(to_json, values))
    if choices := as_list(schema.get("anyOf") or schema.get("oneOf")):
        return " | ".join([_nested(choice, inliner, trail) for choice in choices])
    kinds = dict.fromkeys(types_of(schema)) or ["object" if "properties" in schema else "any"]
    return " | ".join([_named(kind, schema, inliner, trail) for kind in kinds])


def _nested(schema: Any, inliner: Inliner, trail: tuple[int, ...]) -> str:
    inner, trail = inliner.enter(schema, trail)
    return (comment(inner.get("title")) if "properties" in inner else "") + _type(inner, inliner, trail)


def _named(kind: str, schema: dict[str, Any], inliner: Inliner, trail: tuple[int, ...]) -> str:
    if kind == "array":
        item = _nested(schema.get("items"), inliner, trail)
        return f"Array<{item}>" if "{" in item else f"{item}[]"
    if kind == "object" and as_dict(schema.get("properties")):
        return _object(schema, inliner, trail)
    return "number" if kind == "integer" else kind


def _object(schema: dict[str, Any], inliner: Inliner, trail: tuple[int, ...]) -> str:
    required = set(map(as_str, as_list(schema.get("required"))))
    fields, lines = [], []
    for name, value in schema["properties"].items():
        field, inner_trail = inliner.enter(value, trail)
        fields.append(f"{name}{'' if name in required else '?'}: {_type(field, inliner, inner_trail)}")
        default = f" // default: {as_str(field['default']) or to_json(field['default'])}" if "default" in field else ""
        lines.append(f"{comment(field.get('title'))}{comment(field.get('description'))}{fields[-1]},{default}\n")
    body = "".join(lines)
    return f"{{\n{body}}}" if "//" in body else f"{{ {', '.join(fields)} }}"
