"""What the prompt formats share: messages that are templates, and the call that they make."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

from ctx_audit.model import Block, Call, History, Origin, OutputSchema, Role, Text, to_json
from ctx_audit.readers.dialects.messages import is_message, parse_message
from ctx_audit.shapes import as_dict, as_list, as_str


class Marker(NamedTuple):
    """A stretch of text that starts a message."""

    start: int
    end: int
    role: Role


def template_block(text: str, role: Role, origin: Origin, syntax: str | None = None) -> Block:
    from ctx_audit.readers.templates import parse_template

    origin = origin._replace(offset=origin.offset or 0)
    return Block.from_template(parse_template(text, origin, syntax), role, origin)


def are_messages(value: Any) -> bool:
    first = as_list(value)[:5]
    return all("role" in as_dict(message) for message in first) and any(map(is_message, first))


def message_blocks(messages: Sequence[Any], origin: Origin, syntax: str | None = None) -> Iterator[Block]:
    """A list of messages whose texts are templates."""
    for index, message in enumerate(messages):
        for block in parse_message(message, origin.child(index)).blocks:
            if isinstance(block.content, Text):
                parsed = template_block(block.text, block.role, block.origin, syntax)
                yield replace(block, content=parsed.content, spans=parsed.spans)
            else:
                yield block


def split_at(whole: Block, markers: Iterable[Marker]) -> Iterator[Block]:
    """Cuts a parsed template into messages. Parsing comes first because a loop may span several of them."""
    text, spans = whole.text, list(reversed(whole.spans))
    for marker, following in pairwise([Marker(0, 0, whole.role), *markers, Marker(len(text), 0, whole.role)]):
        stretch = text[marker.end : following.start]
        start = following.start - len(stretch.lstrip())
        end = start + len(stretch.strip())
        inside = []
        while spans and spans[-1].start < following.start:
            span = spans[-1]
            first, last = min(max(span.start, start), end), max(min(span.end, end), start)
            if first < last or span.start == span.end:
                origin = span.origin if span.hole else whole.origin_at(first)
                inside.append(span._replace(start=first - start, end=last - start, origin=origin))
            if span.end > following.start:
                break
            spans.pop()
        if start < end:
            yield Block(Text(text[start:end]), marker.role, whole.origin_at(start), spans=tuple(inside))


def prompt_call(origin: Origin, blocks: Iterable[Block], model: Any = None) -> Call:
    every = list(blocks)
    system = tuple(takewhile(lambda block: block.role is Role.SYSTEM, every))
    name = as_str(model)
    is_variable = "{" in name or "$" in name
    history = History().then(every[len(system) :])
    return Call(origin, system=system, history=history, model=None if is_variable else name or None)


def offer(call: Call, tools: Sequence[Block]) -> None:
    call.tools, call.all_tools_known = tuple(tools), bool(tools)


def output_block(schema: Any, origin: Origin) -> Block | None:
    return Block(OutputSchema(to_json(schema)), Role.SYSTEM, origin) if isinstance(schema, dict) and schema else None
