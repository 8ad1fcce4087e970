"""Sorts the calls of a log into agents and conversations."""

from collections.abc import Sequence

from ctx_audit.model import Call, Context, Conversation, History, Kind, Tool
from ctx_audit.readers.input_file import InputFile


def group_calls(calls: Sequence[Call], file: InputFile, format: str) -> list[Context]:
    """Contexts for calls, in the order they were made, that the file does not group itself."""
    agents: dict[frozenset[str], dict[History, Conversation]] = {}
    for call in calls:
        tools = frozenset(block.content.name for block in call.tools if isinstance(block.content, Tool))
        conversations = agents.setdefault(tools, {})
        conversations.setdefault(call.history.first(1), Conversation([])).calls.append(call)
    return [
        Context(
            file.stem if len(agents) == 1 else f"{file.stem}#{number}",
            (file.path,),
            format,
            Kind.LOG,
            list(conversations.values()),
            log=calls,
        )
        for number, conversations in enumerate(agents.values(), 1)
    ]
