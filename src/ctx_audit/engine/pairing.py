"""Joins a prompt and a tool list that belong together into one context."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import PurePath

from ctx_audit.model import Context, Conversation, Kind


def paired(contexts: Sequence[Context], named: Collection[str]) -> list[Context]:
    """They pair when they share a stem, or are the only two in a folder or on the command line."""
    groupings: list[Callable[[Context], object]] = [
        lambda context: (PurePath(context.paths[0]).parent, context.name),
        lambda context: PurePath(context.paths[0]).parent,
        lambda context: context.paths[0] in named or context,
    ]
    joined: dict[Context, Context | None] = {}
    for group_of in groupings:
        groups: defaultdict[object, list[Context]] = defaultdict(list)
        for context in contexts:
            groups[group_of(context)].append(context)
        for group in groups.values():
            if sorted(context.kind for context in group) == [Kind.PROMPT, Kind.TOOLS] and not joined.keys() & group:
                prompt, tools = sorted(group, key=lambda context: context.kind)
                joined[prompt], joined[tools] = join(prompt, tools), None
    return [kept for context in contexts if (kept := joined.get(context, context))]


def join(prompt: Context, tools: Context) -> Context:
    call = replace(prompt.calls[0], tools=prompt.calls[0].tools + tools.calls[0].tools, all_tools_known=True)
    return replace(
        prompt,
        paths=prompt.paths + tools.paths,
        conversations=[Conversation([call])],
        notices=prompt.notices + tools.notices,
    )
