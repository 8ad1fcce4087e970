"""Amazon Bedrock's model invocation logs."""

from collections import Counter
from collections.abc import Iterator

from ctx_audit.model import Call, Context, Kind
from ctx_audit.readers.containers.steps import in_time_order
from ctx_audit.readers.containers.unknown_records import found_in, noting_unknown
from ctx_audit.readers.dialects.calls import CallParser, is_request
from ctx_audit.readers.dialects.responses import add_response
from ctx_audit.readers.dialects.usage import parse_usage
from ctx_audit.readers.fields import as_time
from ctx_audit.readers.grouping import group_calls
from ctx_audit.readers.input_file import InputFile
from ctx_audit.readers.placed import Placed
from ctx_audit.readers.reader import Reader


def _invocations(row: Placed) -> Iterator[Placed]:
    """As S3 holds them, or as CloudWatch exports them."""
    for event in (row.get("events", "logEvents") or row).each():
        record = event.get("message", "@message").decoded() or event
        if record.get("schemaType").text == "ModelInvocationLog":
            yield record


def _read(file: InputFile) -> list[Context]:
    parser = CallParser()
    calls = []
    unknown: Counter[str] = Counter()
    for record in found_in(file.rows(), _invocations, unknown):
        body, model = record.at("input", "inputBodyJson").decoded(), record.get("modelId").text
        url = "/converse" if record.get("operation").text.startswith("Converse") else "/invoke"
        # A body of over 100 kB is stored elsewhere, and only its size is known.
        call = parser.request(*body, url, model) if is_request(body.value) else Call(record.origin, model=model or None)
        add_response(call, *record.at("output", "outputBodyJson"))
        call.usage = call.usage or parse_usage(record.get("input").value)
        call.time, call.response_id = as_time(record.get("timestamp").value), record.get("requestId").text
        if "embed" not in model and (call.verbatim or call.usage):
            calls.append(call)
    return noting_unknown(group_calls(in_time_order(calls), file, READER.name), unknown) if calls else []


READER = Reader("bedrock-log", Kind.LOG, lambda file: file.has_row(lambda row: any(_invocations(row))), _read)
