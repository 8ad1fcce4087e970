"""Results of tau-bench: conversations with a reward."""

from typing import Any

from ctx_audit.model import Context, History, Kind, Role
from ctx_audit.readers.containers.transcript import Transcript, contexts_of
from ctx_audit.readers.dialects.messages import is_message, parse_message
from ctx_audit.readers.input_file import InputFile
from ctx_audit.readers.reader import Reader
from ctx_audit.readers.shapes import as_dict, as_list


def _is_run(value: Any) -> bool:
    return any(map(is_message, as_list(as_dict(value).get("traj"))[:5]))


def _read(file: InputFile) -> list[Context]:
    start = History()
    transcripts = []
    for origin, run in file.rows():
        if not _is_run(run):
            continue
        transcript = Transcript(start, f"{run.get('task_id')}/{run.get('trial')}")
        for index, message in enumerate(run["traj"]):
            place = origin.child("traj", index)
            blocks = parse_message(message, place).blocks
            if blocks and blocks[0].role is Role.ASSISTANT:
                transcript.reply(blocks, place)
            else:
                transcript.add(blocks)
        if isinstance(run.get("reward"), int | float):
            transcript.conversation.outcome = float(run["reward"])
        transcripts.append(transcript)
    return contexts_of({"": transcripts}, file, READER.name)


READER = Reader("tau-bench", Kind.LOG, lambda file: any(map(_is_run, file.first_rows)), _read)
