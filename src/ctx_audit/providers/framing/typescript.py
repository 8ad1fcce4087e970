"""A tool as OpenAI's models read it: a TypeScript type."""

import json
from typing import Any, NamedTuple

from ctx_audit.model import Tool
from ctx_audit.providers.schemas import Inliner, properties_of, required_of, types_of
from ctx_audit.shapes import as_list, as_str

_NUMBER_LIMITS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
_LIMITS = {
    "string": ("minLength", "maxLength", "format", "pattern"),
    "number": _NUMBER_LIMITS,
    "integer": _NUMBER_LIMITS,
    "array": ("minItems", "maxItems"),
}


class _Type(NamedTuple):
    """A schema as it is written, with the comments above and after it."""

    above: str
    text: str
    after: str

    @property
    def is_plain(self) -> bool:
        return not self.above and not self.after and "\n" not in self.text


def declaration(tool: Tool) -> str:
    """It starts with the end of the declaration before it, because one token spans the two."""
    inliner = Inliner(tool.schema)
    schema, trail = inliner.enter(tool.schema, ())
    parameters = f"_: {_above(schema)}{_object(schema, inliner, trail)}" if properties_of(schema) else ""
    return f";\n\n{comment(tool.description)}type {tool.name} = ({parameters}) => any"


def comment(text: Any) -> str:
    return "".join([f"// {line}\n" for line in map(str.strip, as_str(text).split("\n")) if line])


def _above(schema: dict[str, Any]) -> str:
    examples = "".join([f"// - {_literal(example)}\n" for example in as_list(schema.get("examples"))])
    words = comment(schema.get("title")) + comment(schema.get("description"))
    return f"{words}// Examples:\n{examples}" if examples else words


def _after(schema: dict[str, Any], limits: tuple[str, ...] = ()) -> str:
    notes = [f"default: {_literal(schema['default'])}"] if "default" in schema else []
    for limit in limits:
        if (value := schema.get(limit)) is not None:
            notes.append(f"{limit}: {f'/{value}/' if limit == 'pattern' else _literal(value)}")
    return f" // {', '.join(notes)}" if notes else ""


def _literal(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _type(value: Any, inliner: Inliner, trail: tuple[int, ...]) -> _Type:
    schema, trail = inliner.enter(value, trail)
    kinds = list(dict.fromkeys(types_of(schema))) or ["object" if "properties" in schema else "any"]
    choices = as_list(schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"))
    limits: tuple[str, ...] = ()
    if values := as_list(schema.get("enum")) or ([schema["const"]] if "const" in schema else []):
        text = " | ".join(map(_literal, values))
    elif choices and not schema.get("properties"):
        text = _union([_type(choice, inliner, trail) for choice in choices])
    elif len(kinds) > 1:
        # Each member of a list of types repeats the description.
        shared = {key: member for key, member in schema.items() if key != "default"}
        text = _union([_type(shared | {"type": kind}, inliner, trail) for kind in kinds])
    else:
        text, limits = _named(kinds[0], schema, inliner, trail), _LIMITS.get(kinds[0], ())
    return _Type(_above(schema), f"{text} | null" if schema.get("nullable") else text, _after(schema, limits))


def _union(members: list[_Type]) -> str:
    if all(member.is_plain for member in members):
        return " | ".join([member.text for member in members])
    return "\n" + "".join([f"{above} | {text}{after}\n" for above, text, after in members])


def _named(kind: str, schema: dict[str, Any], inliner: Inliner, trail: tuple[int, ...]) -> str:
    if kind == "array" and (leading := as_list(schema.get("prefixItems") or schema.get("items"))):
        return f"[{', '.join([f'item{at}?: {_type(item, inliner, trail).text}' for at, item in enumerate(leading)])}]"
    if kind == "array":
        item = _type(schema.get("items"), inliner, trail)
        if not item.is_plain:
            return f"Array<\n{item.above}{item.text}{item.after}\n>"
        return f"Array<{item.text}>" if " " in item.text else f"{item.text}[]"
    if kind == "object" and (properties_of(schema) or schema.get("additionalProperties")):
        return _object(schema, inliner, trail)
    return "number" if kind == "integer" else kind


def _object(schema: dict[str, Any], inliner: Inliner, trail: tuple[int, ...]) -> str:
    required = set(required_of(schema))
    values = {name + "?" * (name not in required): value for name, value in properties_of(schema).items()}
    fields, lines = [], []
    for name, value in (values or {"[key: string]": schema.get("additionalProperties")}).items():
        above, text, after = _type(value, inliner, trail)
        fields.append(f"{name}:{text}" if text.startswith("\n") else f"{name}: {text}")
        lines.append(f"{above}{fields[-1]},{after}\n")
    body = "".join(lines)
    return f"{{\n{body}}}" if "//" in body else f"{{ {', '.join(fields)} }}"
