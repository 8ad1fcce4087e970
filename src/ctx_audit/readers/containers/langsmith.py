"""LangSmith runs: as sent for ingestion, in two halves, or as exported."""

from collections import Counter
from collections.abc import Iterator

from ctx_audit.model import Call, Context, Kind
from ctx_audit.readers.containers.rebuilding import Rebuilder, prompt_in
from ctx_audit.readers.containers.steps import Step, calls_in
from ctx_audit.readers.containers.unknown_records import found_in, noting_unknown
from ctx_audit.readers.dialects.responses import add_response
from ctx_audit.readers.dialects.usage import parse_usage
from ctx_audit.readers.fields import as_time
from ctx_audit.readers.grouping import group_calls
from ctx_audit.readers.input_file import InputFile
from ctx_audit.readers.placed import Placed
from ctx_audit.readers.reader import Reader


def _runs(holder: Placed) -> Iterator[Placed]:
    if holder.get("run_type", "dotted_order") or holder.get("operation").text == "patch":
        yield holder
    for key in ("post", "patch", "runs", "child_runs"):
        for run in holder.get(key).elements():
            yield from [run] if key == "patch" else _runs(run)


def _step(halves: list[Placed], rebuilder: Rebuilder) -> Step:
    def field(*path: str) -> Placed:
        return next(filter(None, (half.at(*path) for half in reversed(halves))), halves[0].get())

    parent, kind = field("parent_run_id").text, field("run_type").text
    if kind != "llm":
        return Step(parent, runs_code=kind == "tool")
    parameters = field("extra", "invocation_params")
    prompt = prompt_in(field("inputs")).filled_from(prompt_in(parameters))
    model = (
        field("extra", "metadata", "ls_model_name") or parameters.get("model", "model_name") or field("inputs", "model")
    )
    call: Call = rebuilder.call(prompt, halves[0].origin, model.text)
    add_response(call, *field("outputs"))
    totals = (field("extra", "metadata", "usage_metadata"), *reversed(halves))
    call.usage = call.usage or next((usage for total in totals if (usage := parse_usage(total.value))), None)
    call.time = as_time(field("start_time").value)
    return Step(parent, call)


def _read(file: InputFile) -> list[Context]:
    runs: dict[str, list[Placed]] = {}
    unknown: Counter[str] = Counter()
    for run in found_in(file.rows(), _runs, unknown):
        # The JavaScript SDK's patch has no id, but its place in the tree ends with one.
        id = run.get("id", "run_id").text or run.get("dotted_order").text.rpartition("Z")[2]
        runs.setdefault(id or str(run.origin), []).append(run)
    rebuilder = Rebuilder()
    calls = calls_in({id: _step(halves, rebuilder) for id, halves in runs.items()})
    return noting_unknown(group_calls(calls, file, READER.name), unknown) if calls else []


READER = Reader(
    "langsmith", Kind.LOG, lambda file: file.has_row(lambda row: any(run.get("run_type") for run in _runs(row))), _read
)
