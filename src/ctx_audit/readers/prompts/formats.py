"""The prompt formats, most specific first."""

from ctx_audit.readers.prompts import plain

PROMPT_READERS = (plain.READER,)
