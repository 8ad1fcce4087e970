"""The context of a file that amounts to one call."""

from ctx_audit.model import Call, Context, Conversation, Kind
from ctx_audit.readers.input_file import InputFile


def lone_call(call: Call, file: InputFile, format: str, kind: Kind, name: str = "") -> Context:
    """`name` tells apart the contexts of a file that holds several."""
    full_name = f"{file.stem}:{name}" if name else file.stem
    return Context(full_name, (file.path,), format, kind, [Conversation([call])])
