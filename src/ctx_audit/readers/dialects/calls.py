"""Request bodies become calls that share whatever they have in common."""

import marshal
from collections.abc import Callable
from typing import Any

from ctx_audit.model import Block, Call, History, Mark, Origin, Role
from ctx_audit.readers.dialects.apis import api_of, model_in
from ctx_audit.readers.dialects.messages import is_message, parse_content, parse_message
from ctx_audit.readers.dialects.parsed import Parsed, marks_on
from ctx_audit.readers.dialects.tools import parse_output_schema, parse_tools
from ctx_audit.readers.shapes import as_dict, as_list, as_str, first_key

_HISTORY_KEYS = ("messages", "contents", "input")
_SYSTEM_KEYS = ("system", "instructions", "systemInstruction", "system_instruction")
_CONTENT_KEYS = {"tools", "functions", *_HISTORY_KEYS, *_SYSTEM_KEYS}


def is_request(value: Any) -> bool:
    body = as_dict(value)
    key = first_key(body, *_HISTORY_KEYS)
    turns = body.get(key)
    if key == "input" and "model" in body:
        return isinstance(turns, str | list) and "embed" not in as_str(body["model"])
    return any(map(is_message, turns[:5] if isinstance(turns, list) else [turns]))


class CallParser:
    """Parses the calls of one file. What repeats from call to call is parsed and stored once."""

    def __init__(self) -> None:
        self.no_history = History()
        self._parsed: dict[tuple[str | None, bytes], Parsed] = {}

    def request(self, body: dict[str, Any], origin: Origin, url: str = "", model: str = "") -> Call:
        """A request body, as it was sent."""
        model = as_str(body.get("model") or body.get("modelId")) or model or model_in(url)
        call = Call(origin, model=model or None, url=url, verbatim=True, all_tools_known=True)
        call.api = api_of(body, url, model)
        call.settings = {key: value for key, value in body.items() if key not in _CONTENT_KEYS}
        tools = self._tools(body, origin)
        call.tools, call.marks = tools.blocks, tools.marks
        call.output_schema = parse_output_schema(body, origin)
        key = first_key(body, *_SYSTEM_KEYS)
        system = self._once(_parse_system, body.get(key), origin.child(key))
        call.marks += tuple(system.marks_after(len(call.head)))
        call.system = system.blocks
        key = first_key(body, *_HISTORY_KEYS)
        self._add_messages(call, body.get(key), origin.child(key))
        last = len(call.head) + len(call.history)
        call.marks += tuple(mark._replace(automatic=True) for mark in marks_on(body, origin, last))
        return call

    def messages(self, messages: Any, origin: Origin) -> Call:
        """A list of messages, without the rest of its request."""
        call = Call(origin)
        self._add_messages(call, messages, origin)
        return call

    def _tools(self, body: dict[str, Any], origin: Origin) -> Parsed:
        if "tools" in as_dict(body.get("toolConfig")):
            return self._once(parse_tools, body["toolConfig"]["tools"], origin.child("toolConfig", "tools"))
        key = first_key(body, "tools", "functions")
        return self._once(parse_tools, body.get(key), origin.child(key))

    def _add_messages(self, call: Call, messages: Any, origin: Origin) -> None:
        placed = [(message, origin.child(index)) for index, message in enumerate(as_list(messages))]
        history, position = self.no_history, len(call.head)
        system: list[Block] = []
        marks: list[Mark] = []
        for message, place in placed if isinstance(messages, list) else [(messages, origin)]:
            parsed = self._once(parse_message, message, place)
            marks += parsed.marks_after(position)
            position += len(parsed.blocks)
            if not history and parsed.blocks and parsed.blocks[0].role is Role.SYSTEM:
                system += parsed.blocks
            else:
                history = history.then(parsed.blocks)
        call.history = history
        call.system += tuple(system)
        call.marks += tuple(marks)

    def _once(self, parse: Callable[[Any, Origin], Parsed], value: Any, origin: Origin) -> Parsed:
        # Version 2 writes no back-references, so equal values in the same key order give equal bytes.
        key = (f"{origin.pointer}{origin.inner}", marshal.dumps(value, 2))
        if key not in self._parsed:
            self._parsed[key] = parse(value, origin)
        return self._parsed[key]


def _parse_system(system: Any, origin: Origin) -> Parsed:
    if "parts" in as_dict(system):
        system, origin = system["parts"], origin.child("parts")
    return parse_content(system, Role.SYSTEM, origin)
