"""Results of tau-bench and its successor tau2-bench: conversations with a reward."""

from collections.abc import Iterator

from ctx_audit.model import Context, History, Kind
from ctx_audit.readers.containers.chats import is_chat, tell
from ctx_audit.readers.containers.transcript import Transcript, contexts_of
from ctx_audit.readers.fields import as_score
from ctx_audit.readers.input_file import InputFile
from ctx_audit.readers.placed import Placed
from ctx_audit.readers.reader import Reader
from ctx_audit.shapes import as_dict


def _runs(row: Placed) -> Iterator[Placed]:
    if is_chat(row.get("traj").value):
        yield row
    yield from (run for run in row.get("simulations").elements() if is_chat(run.get("messages").value))


def _seen_by_agent(message: Placed) -> bool:
    """In tau2-bench the simulated user has tools too."""
    is_users_call = message.get("role").text == "user" and bool(message.get("tool_calls"))
    return not is_users_call and message.get("requestor").text != "user"


def _read(file: InputFile) -> list[Context]:
    start = History()
    transcripts = []
    for row in file.rows():
        for run in _runs(row):
            name = f"{run.value.get('task_id')}/{run.value.get('trial')}"
            transcript = Transcript(start, name, row.at("info", "agent_info", "llm").text or None)
            tell(transcript, filter(_seen_by_agent, run.get("traj", "messages").elements()))
            transcript.conversation.outcome = as_score(
                (as_dict(run.value.get("reward_info")) or run.value).get("reward")
            )
            transcripts.append(transcript)
    return contexts_of({"": transcripts}, file, READER.name)


READER = Reader("tau-bench", Kind.LOG, lambda file: file.has_row(lambda row: any(_runs(row))), _read)
