"""Where the values of a YAML text lie."""

import re
from itertools import islice
from typing import Any

import yaml

from ctx_audit.readers.documents import yaml_loader
from ctx_audit.readers.json_positions import pointer_keys

_VISIBLE = re.compile(r"\S")
_VISIBLE_IN_DOUBLE_QUOTES = re.compile(r"\\u....|\\x..|\\[nt\s]|\\.|\S")
_VISIBLE_IN_SINGLE_QUOTES = re.compile(r"''|\S")


class YamlPositions:
    def __init__(self, text: str) -> None:
        self.text = text
        self._root: Any = yaml.compose(text, yaml_loader())

    def find(self, pointer: str) -> tuple[int, Any, bool]:
        """The offset of its key, the deepest node along a pointer, and whether it is the one that is named."""
        node = label = self._root
        for key in pointer_keys(pointer):
            if isinstance(node, yaml.MappingNode):
                member = next((pair for pair in node.value if pair[0].value == key), None)
            else:
                is_index = isinstance(node, yaml.SequenceNode) and key.isdecimal() and int(key) < len(node.value)
                member = (node.value[int(key)],) * 2 if is_index else None
            if member is None:
                return label.start_mark.index, node, False
            label, node = member
        return label.start_mark.index, node, True

    def in_scalar(self, node: Any, offset: int) -> int:
        """The place in the text of an offset into a scalar. Folding and indentation change only white space."""
        start: int = node.start_mark.index
        if node.style in ("|", ">"):
            start = self.text.find("\n", start)
        pattern = {'"': _VISIBLE_IN_DOUBLE_QUOTES, "'": _VISIBLE_IN_SINGLE_QUOTES}.get(node.style)
        written = (pattern or _VISIBLE).finditer(self.text, start + bool(pattern), node.end_mark.index)
        visible = (found for found in written if not (pattern and re.fullmatch(r"\\[nt\s]", found[0])))
        found = next(islice(visible, len(_VISIBLE.findall(node.value, 0, offset)), None), None)
        return found.start() if found else start
