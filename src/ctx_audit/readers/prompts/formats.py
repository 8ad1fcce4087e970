"""The prompt formats, most specific first."""

from collections.abc import Iterable
from importlib import import_module

from ctx_audit.model import Context, Kind
from ctx_audit.readers import mcp_configs, mcp_snapshots, tool_lists
from ctx_audit.readers.harnesses import lone_file
from ctx_audit.readers.input_file import InputFile
from ctx_audit.readers.prompts import chat_templates, crewai, embedded, plain, promptfoo
from ctx_audit.readers.reader import Reader


def _by_suffix(name: str, suffix: str) -> Reader:
    """Its module loads the template parsers, so it is imported only when such a file is read."""

    def read(file: InputFile) -> Iterable[Context]:
        contexts: list[Context] = import_module(f"{__package__}.{name}").read(file)
        return contexts

    return Reader(name, Kind.PROMPT, lambda file: file.suffix == suffix, read)


# These would pass for requests or message lists, so they are asked ahead of those.
TEMPLATE_READERS = (
    lone_file.READER,
    _by_suffix("dotprompt", ".prompt"),
    _by_suffix("prompty", ".prompty"),
    chat_templates.UNRENDERED_JSON,
    chat_templates.GITHUB_MODELS,
    chat_templates.CHAT_TEMPLATE,
)
# These look through any document, so they are asked last.
PROMPT_READERS = (
    mcp_snapshots.READER,
    promptfoo.READER,
    crewai.READER,
    embedded.READER,
    tool_lists.READER,
    mcp_configs.READER,
    plain.READER,
)
