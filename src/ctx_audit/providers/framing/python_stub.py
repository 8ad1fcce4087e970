"""A tool as Gemini 2.5 reads it: a Python function, after a data class for each nested object."""

from typing import Any

from ctx_audit.model import Tool
from ctx_audit.providers.schemas import Inliner, properties_of, required_of, types_of
from ctx_audit.shapes import as_list, as_str

_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "object": "dict", "null": "None"}


def stub(tool: Tool) -> str:
    writer = _Writer(tool.schema)
    schema, trail = writer.inliner.enter(tool.schema, ())
    fields, manual = writer.fields(schema, _class_name(tool.name), trail)
    parameters = "".join([f"    {field},\n" for field in fields])
    docstring = f'  """{tool.description}\n\n  Args:\n{manual}  """\n\n'
    return f"{''.join(writer.classes)}def {tool.name}(\n{parameters}) -> dict:\n{docstring}"


class _Writer:
    def __init__(self, root: Any) -> None:
        self.inliner = Inliner(root)
        self.classes: list[str] = []

    def fields(self, schema: dict[str, Any], owner: str, trail: tuple[int, ...]) -> tuple[list[str], str]:
        """An object's annotated fields, and their lines in its docstring."""
        required = set(required_of(schema))
        fields, manual = [], []
        for name, value in properties_of(schema).items():
            field, inner_trail = self.inliner.enter(value, trail)
            annotation = self._annotation(field, owner + _class_name(name), inner_trail)
            optional = "" if name in required else f" | None = {field.get('default')!r}"
            fields.append(f"{name}: {annotation}{optional}")
            manual.append(f"    {name}: {as_str(field.get('description'))}\n")
        return fields, "".join(manual)

    def _annotation(self, schema: dict[str, Any], name: str, trail: tuple[int, ...]) -> str:
        if values := as_list(schema.get("enum")):
            return f"Literal{values!r}"
        if choices := as_list(schema.get("anyOf") or schema.get("any_of")):
            return f"Union[{', '.join([self._nested(choice, name, trail) for choice in choices])}]"
        kind = next(iter(types_of(schema)), "")
        if kind == "array":
            return f"list[{self._nested(schema.get('items'), name, trail)}]"
        if not properties_of(schema):
            return _TYPES.get(kind, "Any")
        fields, manual = self.fields(schema, name, trail)
        self.classes.append(
            f'@dataclasses.dataclass(kw_only=True)\nclass {name}:\n  """{as_str(schema.get("description"))}\n\n'
            f'  Attributes:\n{manual}  """\n{"".join([f"  {field}{chr(10)}" for field in fields])}\n\n'
        )
        return name

    def _nested(self, schema: Any, name: str, trail: tuple[int, ...]) -> str:
        inner, trail = self.inliner.enter(schema, trail)
        return self._annotation(inner, name, trail)


def _class_name(name: str) -> str:
    return name.title().replace("_", "")
