"""Values as `json.dumps` and `JSON.stringify` write them, with each string still placed where it was written."""

import json
from dataclasses import replace
from typing import NamedTuple

from ctx_audit.model import Literal, Origin, Template
from ctx_audit.source.values.branches import over
from ctx_audit.source.values.core import Arguments, Item, Items, Lazy, Opaque, Record, Scalar, Value, Words
from ctx_audit.source.values.words import join, literal, rewrite, string_of, text_of

_DEEPEST = 12
_WIDEST_INDENT = 10


class _Style(NamedTuple):
    at: Origin
    indent: str | None
    comma: str
    colon: str
    is_ascii: bool


def dumped(arguments: Arguments) -> Value:
    indent, given = _indent(arguments.get(None, "indent")), arguments.get(None, "separators")
    marks = [string_of(item.value.get()) or "" for item in given.items] if isinstance(given, Items) else []
    comma, colon = marks if len(marks) == 2 else (", " if indent is None else ",", ": ")
    is_ascii = arguments.get(None, "ensure_ascii") != Scalar(False)
    return _written(arguments.get(0, "obj"), _Style(arguments.at, indent, comma, colon, is_ascii))


def stringified(arguments: Arguments) -> Value:
    indent = _indent(arguments.get(2)) or None
    return _written(arguments.get(0), _Style(arguments.at, indent, ",", ": " if indent else ":", is_ascii=False))


def _indent(value: Value) -> str | None:
    if isinstance(value, Scalar) and isinstance(value.value, int | float):
        return " " * min(int(value.value), _WIDEST_INDENT)
    return string_of(value)


def _written(value: Value, style: _Style) -> Value:
    return over(value, lambda one: one if isinstance(one, Opaque) else Words(_text(one, style, 0)))


def _text(value: Value, style: _Style, depth: int) -> Template:
    at = style.at
    match value:
        case Words():
            quote = literal('"', at).parts
            return quote + rewrite(value.parts, lambda flat: _escaped(flat, style)) + quote
        case Scalar():
            return literal(json.dumps(value.value), at).parts
        case Items() if depth < _DEEPEST:
            items = (item._replace(value=_member("", item.value, style, depth)) for item in value.items)
            return _enclosed("[]", replace(value, items=tuple(items)), style, depth)
        case Record(start=None) if depth < _DEEPEST:
            entries = [
                Item(_member(json.dumps(key, ensure_ascii=style.is_ascii) + style.colon, field, style, depth))
                for key, field in value.fields.items()
            ]
            entries += [Item(Lazy(value.rest))] if value.rest else []
            return _enclosed("{}", Items(tuple(entries), at), style, depth)
    return text_of(value, at, depth)


def _member(label: str, value: Lazy, style: _Style, depth: int) -> Lazy:
    return Lazy(lambda: Words(literal(label, style.at).parts + _text(value.get(), style, depth + 1)))


def _enclosed(brackets: str, members: Items, style: _Style, depth: int) -> Template:
    outer, inner = ("" if style.indent is None else "\n" + style.indent * level for level in (depth, depth + 1))
    if not (text := join(members, literal(style.comma + inner, style.at).parts, style.at)):
        return literal(brackets, style.at).parts
    return literal(brackets[0] + inner, style.at).parts + text + literal(outer + brackets[1], style.at).parts


def _escaped(parts: Template, style: _Style) -> Template:
    return tuple(
        replace(part, text=json.dumps(part.text, ensure_ascii=style.is_ascii)[1:-1])
        if isinstance(part, Literal)
        else part
        for part in parts
    )
