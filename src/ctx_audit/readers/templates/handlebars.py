"""Handlebars, Mustache and bare `{{name}}` placeholders. What does not parse stays text."""

import re
from dataclasses import dataclass, field

from ctx_audit.model import Hole, Literal, Origin, Template
from ctx_audit.readers.templates.slots import Cursor, Filler, Slot

_TAG = re.compile(
    r"(?<!\\)\{\{(?:!--.{0,2000}?--\}\}|![^}]{0,2000}\}\}"
    r"|(?P<raw>\{)?~?\s*+(?P<sigil>[#/^>&]?)\s*+(?P<body>[A-Za-z_@$.][^{}\n]{0,300}?)\s*~?(?(raw)\})\}\})",
    re.DOTALL,
)
_NAME = re.compile(r"(?<![\w\"'=])[A-Za-z_@$.][\w.@$/-]*+(?![=\"'])")
_EXPRESSION = re.compile(r"[\w.@$/#-]+(?:\s+[^:,]*)?")
_DEEPEST = 40


@dataclass
class _Section:
    helper: str
    slot: Slot
    arms: list[list[Literal | Hole]] = field(default_factory=lambda: [[]])
    chained: bool = False  # opened by `else if`, and so closed with its parent

    def close(self, filler: Filler) -> Template:
        body, otherwise = tuple(self.arms[0]), tuple(part for arm in self.arms[1:] for part in arm)
        if self.helper == "each":
            return filler.loop(self.slot, body, otherwise)
        if self.helper == "unless":
            body, otherwise = otherwise, body
        return filler.branch(self.slot, body, otherwise)


def parse_handlebars(text: str, origin: Origin, filler: Filler) -> Template:
    cursor = Cursor(text, origin)
    stack = [_Section("", Slot("", origin))]

    def close() -> None:
        while len(stack) > 1:
            section = stack.pop()
            stack[-1].arms[-1] += section.close(filler)
            if not section.chained:
                break

    position = 0
    for tag in _TAG.finditer(text):
        sigil, body = tag["sigil"], tag["body"]
        if body and not _EXPRESSION.fullmatch(body):
            continue
        stack[-1].arms[-1] += cursor.literal(position, tag.start())
        position = tag.end()
        if not body:
            continue
        words = _NAME.findall(body) or [body]
        slot = Slot(words[-1], cursor.origin(tag.start(), len(tag[0])), is_bare=len(words) <= 2)
        if sigil == "/":
            close()
        elif words[0] == "else":
            stack[-1].arms.append([])
            if len(words) > 1 and len(stack) < _DEEPEST:
                stack.append(_Section(words[1], slot, chained=True))
        elif sigil in ("#", "^") and len(stack) < _DEEPEST and not body.endswith("#"):
            stack.append(_Section("unless" if sigil == "^" else words[0], slot))
        else:
            stack[-1].arms[-1] += filler.value(slot)
    stack[-1].arms[-1] += cursor.literal(position, len(text))
    while len(stack) > 1:
        close()
    return tuple(part for arm in stack[0].arms for part in arm)
