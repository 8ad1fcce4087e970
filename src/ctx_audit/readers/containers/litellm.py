"""LiteLLM's standard logging payloads and spend logs."""

from collections import Counter
from collections.abc import Iterator

from ctx_audit.model import Call, Context, Kind
from ctx_audit.readers.containers.rebuilding import Rebuilder, prompt_in
from ctx_audit.readers.containers.steps import in_time_order
from ctx_audit.readers.containers.unknown_records import found_in, noting_unknown
from ctx_audit.readers.dialects.responses import add_response
from ctx_audit.readers.dialects.usage import parse_usage
from ctx_audit.readers.fields import as_time
from ctx_audit.readers.grouping import group_calls
from ctx_audit.readers.input_file import InputFile
from ctx_audit.readers.placed import Placed
from ctx_audit.readers.reader import Reader
from ctx_audit.shapes import as_dict

_OTHER_WORK = ("embedding", "image", "speech", "transcription", "moderation", "rerank", "batch", "file", "mcp")


def _payloads(row: Placed) -> Iterator[Placed]:
    for entry in (row.get("data") or row).each():
        payload = entry.get("standard_logging_object") or entry
        if "call_type" in as_dict(payload.value) and {"startTime", "prompt_tokens"} & payload.value.keys():
            yield payload


def _reached_a_model(payload: Placed) -> bool:
    """`cache_hit` is about LiteLLM's own store of responses, not the provider's prompt cache."""
    is_stored = payload.get("cache_hit").value in (True, "True", "true")
    return not is_stored and not any(work in payload.get("call_type").text for work in _OTHER_WORK)


def _call(payload: Placed, rebuilder: Rebuilder) -> Call:
    prompt = prompt_in(payload.get("messages")).filled_from(prompt_in(payload.get("model_parameters")))
    prompt = prompt.filled_from(prompt_in(payload.get("proxy_server_request")))
    call = rebuilder.call(prompt, payload.origin, payload.get("model").text)
    add_response(call, *payload.get("response"))
    metadata = payload.get("metadata").decoded()
    details = as_dict(metadata.get("usage_object", "additional_usage_values").value)
    call.usage = call.usage or parse_usage(details | payload.value)
    call.response_id = call.response_id or payload.get("request_id", "id").text
    call.time = as_time(payload.get("startTime").value)
    return call


def _read(file: InputFile) -> list[Context]:
    rebuilder = Rebuilder()
    unknown: Counter[str] = Counter()
    payloads = found_in(file.rows(), _payloads, unknown)
    calls = [_call(payload, rebuilder) for payload in payloads if _reached_a_model(payload)]
    return noting_unknown(group_calls(in_time_order(calls), file, READER.name), unknown) if calls else []


READER = Reader("litellm", Kind.LOG, lambda file: file.has_row(lambda row: any(_payloads(row))), _read)
