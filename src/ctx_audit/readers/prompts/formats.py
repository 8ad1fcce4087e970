"""The prompt formats, most specific first."""

from collections.abc import Callable, Iterable
from importlib import import_module

from ctx_audit.model import Context, Kind
from ctx_audit.readers import mcp_configs, mcp_snapshots, tool_lists
from ctx_audit.readers.harnesses.conventions import place_meant_for
from ctx_audit.readers.input_file import InputFile
from ctx_audit.readers.prompts import chat_templates, crewai, embedded, plain
from ctx_audit.readers.reader import Reader
from ctx_audit.shapes import as_dict


def _lazy(name: str, module: str, recognises: Callable[[InputFile], bool], kind: Kind = Kind.PROMPT) -> Reader:
    """Every run asks each reader, but few need the module that reads."""

    def read(file: InputFile) -> Iterable[Context]:
        contexts: Iterable[Context] = import_module(f"ctx_audit.readers.{module}").read(file)
        return contexts

    return Reader(name, kind, recognises, read)


def _is_promptfoo_config(file: InputFile) -> bool:
    config = as_dict(file.document)
    has_runs = bool(config.keys() & {"providers", "targets"}) or "promptfoo" in file.stem
    return has_runs and "prompts" in config


# These would pass for requests or message lists, so they are asked ahead of those.
TEMPLATE_READERS = (
    _lazy("instructions", "harnesses.lone_file", lambda file: bool(place_meant_for(file.path)), Kind.INSTRUCTIONS),
    _lazy("dotprompt", "prompts.dotprompt", lambda file: file.suffix == ".prompt"),
    _lazy("prompty", "prompts.prompty", lambda file: file.suffix == ".prompty"),
    chat_templates.UNRENDERED_JSON,
    chat_templates.GITHUB_MODELS,
    chat_templates.CHAT_TEMPLATE,
)
# These look through any document, so they are asked last.
PROMPT_READERS = (
    mcp_snapshots.READER,
    _lazy("promptfoo", "prompts.promptfoo", _is_promptfoo_config),
    crewai.READER,
    embedded.READER,
    tool_lists.READER,
    mcp_configs.READER,
    plain.READER,
)
