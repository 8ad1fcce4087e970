"""What changed ahead of the history: the model, settings, tools and the output schema."""

from collections.abc import Iterator
from itertools import islice

from ctx_audit.measure.cache.prefixes import Prefix, is_in_prefix
from ctx_audit.measure.cache.results import Break, Fault
from ctx_audit.measure.cache.text_changes import common_start, excerpt, kind_of_change
from ctx_audit.model import Block, Call, Component, OutputSchema, Tool
from ctx_audit.providers.caching import Level
from ctx_audit.wording import clipped, listed

_MOST_EDITED = 5  # tools of one call
_EDITS = {
    "order": "has its keys or items in a different order",
    "spacing": "differs only in white space",
    "clock": "holds a time",
    "date": "holds a date",
    "id": "holds an id that changes",
}


def model_break(before: str, model: str, call: Call) -> Break:
    origin = call.origin.child("model") if "model" in call.settings else call.origin
    cause = "the model changes in mid-conversation"
    return Break(Fault.SETTING, "model", "model", cause, None, origin, was=before, now=model)


def setting_breaks(before: Prefix, prefix: Prefix) -> Iterator[Break]:
    call = prefix.call
    if before.meter.model.id != prefix.meter.model.id:
        yield model_break(before.meter.model.id, prefix.meter.model.id, call)
        return
    starts = {Level.EVERYTHING: 0, Level.SYSTEM: len(call.tools), Level.MESSAGES: prefix.head}
    for setting, was, now in zip(prefix.rules.settings, before.settings, prefix.settings, strict=True):
        if was != now:
            path, earlier = setting.path_in(call.settings), setting.path_in(before.call.settings)
            yield Break(
                Fault.SETTING,
                "setting",
                setting.name,
                f"{setting.name} changes between calls",
                None,
                call.origin.child(*path),
                was=clipped(was),
                now=clipped(now),
                earlier=before.call.origin.child(*earlier),
                position=starts[setting.level],
            )
    for trait, level in (("citations", Level.SYSTEM), ("images", Level.MESSAGES)) if prefix.rules.media_resets else ():
        if (present := getattr(prefix.traits, trait)) != getattr(before.traits, trait):
            was, now = (f"no {trait}", trait) if present else (trait, f"no {trait}")
            cause = f"{trait} come or go, which changes how the earlier prompt is rendered"
            yield Break(Fault.SETTING, "media", trait, cause, None, call.origin, None, was, now, None, starts[level])


def tool_breaks(before: Call, call: Call) -> Iterator[Break]:
    if before.tools is call.tools:
        return
    old, new = _by_name(before), _by_name(call)
    added, removed = [name for name in new if name not in old], [name for name in old if name not in new]
    if added or removed:
        position, _, block = new[added[0]] if added else old[removed[0]]
        words = [f"{listed(names, 2)} {verb}" for names, verb in ((added, "added"), (removed, "removed")) if names]
        is_builtin = all(tool.builtin for name in (*added, *removed) for _, tool, _ in [new.get(name) or old[name]])
        yield Break(
            Fault.TOOLS,
            "builtin" if is_builtin else "set",
            "the tool list",
            f"the tool list changes between calls ({'; '.join(words)})",
            Component.TOOLS,
            (call if added else before).place(block.origin),
            was=f"{len(old)} tools, {'with' if removed else 'without'} {(removed or added)[0]}",
            now=f"{len(new)} tools, {'with' if added else 'without'} {(added or removed)[0]}",
            position=min(position, len(call.tools)),
        )
    order = zip((name for name in old if name in new), (name for name in new if name in old), strict=True)
    if moved := next((pair for pair in order if pair[0] != pair[1]), None):
        position, _, block = new[moved[1]]
        cause = "the same tools arrive in a different order"
        origin, earlier = call.place(block.origin), before.place(old[moved[0]][2].origin)
        yield Break(
            Fault.ORDER, "tools", "the tool list", cause, Component.TOOLS, origin, None, *moved, earlier, position
        )
    edited = (name for name, (_, tool, _) in new.items() if name in old and old[name][1] != tool)
    for name in islice(edited, _MOST_EDITED):
        yield _edited(before, old[name][2], call, new[name][2], new[name][0])


def schema_break(before: Call, call: Call) -> Break | None:
    old, new = before.output_schema, call.output_schema
    if old and new:
        return _edited(before, old, call, new, len(call.tools)) if old.content != new.content else None
    if (block := old or new) is None:
        return None
    was, now = ("a schema", "none") if old else ("none", "a schema")
    cause, subject = "the output schema comes and goes between calls", "the output schema"
    position = len(call.tools)
    return Break(
        Fault.SETTING, "schema", subject, cause, Component.OUTPUT_SCHEMA, block.origin, None, was, now, None, position
    )


def _by_name(call: Call) -> dict[str, tuple[int, Tool, Block]]:
    return {
        block.content.name: (position, block.content, block)
        for position, block in enumerate(call.tools)
        if isinstance(block.content, Tool) and is_in_prefix(block)
    }


def _edited(before: Call, old: Block, call: Call, new: Block, position: int) -> Break:
    pointer, was, now = next(
        (
            (pointer, was, now)
            for (pointer, was), (_, now) in zip(_fields(old), _fields(new), strict=True)
            if was != now
        ),
        ("", "", " "),
    )
    at, kind = common_start(was, now), kind_of_change(was, now)
    if isinstance(new.content, Tool):
        fault, subject, name, component = (
            Fault.TOOLS,
            "tool definitions",
            f"the tool {new.content.name}",
            Component.TOOLS,
        )
    else:
        fault, subject, name, component = (
            Fault.SETTING,
            "the output schema",
            "the output schema",
            Component.OUTPUT_SCHEMA,
        )
    return Break(
        Fault.ORDER if kind == "order" else fault,
        "keys" if kind == "order" else "schema" if fault is Fault.SETTING else kind,
        subject,
        f"{name} {_EDITS.get(kind, 'changes between calls')}",
        component,
        call.place(new.origin.below(pointer)),
        at,
        excerpt(was, at),
        excerpt(now, at),
        before.place(old.origin.below(pointer)),
        position,
    )


def _fields(block: Block) -> list[tuple[str, str]]:
    """What a definition is made of, each part with its pointer."""
    match block.content:
        case Tool() as tool:
            rest = f"{tool.builtin} strict: {tool.strict} {tool.extra_json}"
            return [("/description", tool.description), (tool.schema_pointer, tool.schema_json), ("", rest)]
        case OutputSchema() as schema:
            return [("", schema.schema_json), ("", f"{schema.name} {schema.description} strict: {schema.strict}")]
    return []
