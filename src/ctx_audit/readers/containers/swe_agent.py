"""Trajectories of SWE-agent and mini-swe-agent, whose commands are often prose and whose results user messages."""

from ctx_audit.model import Context, History, Kind, Usage
from ctx_audit.readers.containers.chats import is_chat, tell
from ctx_audit.readers.containers.transcript import Transcript, contexts_of
from ctx_audit.readers.fields import as_count, as_score
from ctx_audit.readers.input_file import InputFile
from ctx_audit.readers.placed import Placed
from ctx_audit.readers.reader import Reader
from ctx_audit.shapes import as_dict


def _is_swe_agent(row: Placed) -> bool:
    if row.get("attempts"):
        return any(map(_is_swe_agent, row.get("attempts").elements()))
    history = row.get("history")
    return is_chat(history.value) and bool(row.get("trajectory", "info") or history.first().get("agent"))


def _read_swe_agent(file: InputFile) -> list[Context]:
    start = History()
    runs = (run for row in file.rows() for run in (row.get("attempts") or row).each())
    transcripts = []
    for run in runs:
        model = run.get("replay_config").decoded().at("agent", "model", "name")
        transcripts.append(_transcript(run, run.get("history"), Transcript(start, file.stem, model.text or None)))
    return contexts_of({"": transcripts}, file, SWE_AGENT.name)


def _is_mini_message(message: Placed) -> bool:
    content = message.get("content")
    text = content.text or content.first().get("text").text
    return bool(message.at("extra", "response")) or text.startswith("<returncode>")


def _is_mini_run(row: Placed) -> bool:
    is_labelled = row.get("trajectory_format").text.startswith("mini-swe-agent") or row.at("info", "model_stats")
    return bool(is_labelled) and is_chat(row.get("messages").value)


def _is_bare_run(file: InputFile) -> bool:
    return is_chat(file.document) and file.has_row(_is_mini_message)


def _read_mini(file: InputFile) -> list[Context]:
    start = History()
    transcripts = []
    for run in [file.root] if _is_bare_run(file) else file.rows():
        model = run.at("info", "config", "model", "model_name").text or None
        transcript = Transcript(start, run.get("instance_id").text or file.stem, model)
        transcripts.append(_transcript(run, run.get("messages") or run, transcript))
    return contexts_of({"": transcripts}, file, MINI_SWE_AGENT.name)


def _transcript(run: Placed, messages: Placed, transcript: Transcript) -> Transcript:
    shown = (message for message in messages.elements() if message.get("role").text != "exit")
    tell(transcript, shown, results_as_user=True)
    stats = run.at("info", "model_stats")
    if sent := as_count(stats.get("tokens_sent").value):
        transcript.conversation.billed_total = Usage(sent, output=as_count(stats.get("tokens_received").value))
    transcript.conversation.outcome = as_score(as_dict(run.get("info").value).get("resolved"))
    return transcript


SWE_AGENT = Reader("swe-agent", Kind.LOG, lambda file: file.has_row(_is_swe_agent), _read_swe_agent)
MINI_SWE_AGENT = Reader(
    "mini-swe-agent", Kind.LOG, lambda file: file.has_row(_is_mini_run) or _is_bare_run(file), _read_mini
)
