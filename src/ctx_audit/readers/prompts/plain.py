"""A system prompt as Markdown, text, Jinja or a format string."""

from ctx_audit.model import Block, Call, Context, Kind, Origin, Role
from ctx_audit.readers.input_file import InputFile
from ctx_audit.readers.lone_call import lone_call
from ctx_audit.readers.reader import Reader

JINJA_SUFFIXES = {".j2", ".jinja", ".jinja2"}


def _read(file: InputFile) -> list[Context]:
    from ctx_audit.readers.templates import parse_template

    origin = Origin(file.path, offset=0)
    template = parse_template(file.text, origin, "jinja" if file.suffix in JINJA_SUFFIXES else None)
    call = Call(origin, system=(Block.from_template(template, Role.SYSTEM, origin),))
    return [lone_call(call, file, "prompt", Kind.PROMPT)]


READER = Reader("prompt", Kind.PROMPT, lambda file: file.syntax == "text", _read)
