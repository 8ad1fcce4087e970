"""Claude Code notes a sub-agent's type in `agent-ID.meta.json`, beside its transcript `agent-ID.jsonl`."""

import os
import re

from ctx_audit.model import AuditError
from ctx_audit.readers.input_file import InputFile
from ctx_audit.shapes import as_dict, as_str

_SIDECAR = re.compile(r"agent-[\w-]+\.meta\.json")


def is_sidecar(path: str) -> bool:
    return _SIDECAR.fullmatch(os.path.basename(path)) is not None


def transcript_of(path: str) -> str | None:
    """The transcript that a sidecar describes, if it is on disk."""
    if not (is_sidecar(path) and os.path.isfile(path)):
        return None
    stem = path.removesuffix(".meta.json")
    return next(filter(os.path.isfile, (f"{stem}.jsonl", f"{stem}.jsonl.gz")), None)


def refuse_orphan(file: InputFile) -> None:
    if not transcript_of(file.path) and "agentType" in as_dict(file.document):
        raise AuditError(f"it only describes a sub-agent, and the transcript {file.stem}.jsonl is missing", file.path)


def sidecar_of(transcript: InputFile) -> InputFile | None:
    path = transcript.path.removesuffix(".gz").removesuffix(".jsonl") + ".meta.json"
    return transcript.beside(path) if is_sidecar(path) else None


def agent_type(sidecar: InputFile) -> str:
    return as_str(as_dict(sidecar.document).get("agentType"))
