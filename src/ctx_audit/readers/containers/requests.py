"""Request bodies, bare message lists and request logs."""

from typing import Any

from ctx_audit.model import AuditError, Call, Context, Kind, Origin
from ctx_audit.readers.dialects.calls import CallParser, is_request
from ctx_audit.readers.dialects.messages import is_message
from ctx_audit.readers.dialects.responses import add_response
from ctx_audit.readers.grouping import group_calls
from ctx_audit.readers.input_file import InputFile
from ctx_audit.readers.lone_call import lone_call
from ctx_audit.readers.reader import Reader
from ctx_audit.readers.shapes import as_dict, as_list, as_str, as_time


def _body_key(record: Any) -> str | None:
    return next((key for key in ("request", "body", "params") if is_request(as_dict(record).get(key))), None)


def _holds_request(record: Any) -> bool:
    return is_request(record) or _body_key(record) is not None


def _parse(parser: CallParser, record: Any, origin: Origin) -> Call:
    key = _body_key(record)
    if key is None:
        return parser.request(record, origin)
    call = parser.request(record[key], origin.child(key), as_str(record.get("url")), as_str(record.get("model")))
    call.time = as_time(record.get("timestamp"))
    add_response(call, record.get("response"), origin.child("response"))
    return call


def _read_requests(file: InputFile) -> list[Context]:
    parser = CallParser()
    calls = [_parse(parser, record, origin) for origin, record in file.records() if _holds_request(record)]
    if not calls:
        raise AuditError("holds no request", file.path)
    if file.syntax == "jsonl":
        return group_calls(calls, file, "request-log")
    return [lone_call(calls[0], file, "request", Kind.REQUEST)]


def _is_message_list(value: Any) -> bool:
    return bool(as_list(value)) and all(map(is_message, value[:5]))


def _recognises_messages(file: InputFile) -> bool:
    return _is_message_list(file.document) or _is_message_list(as_dict(file.document).get("data"))


def _read_messages(file: InputFile) -> list[Context]:
    origin = Origin(file.path, pointer="")
    messages = file.document
    if isinstance(messages, dict):
        messages, origin = messages.get("data"), origin.child("data")
    if not _is_message_list(messages):
        raise AuditError("holds no list of messages", file.path)
    return [lone_call(CallParser().messages(messages, origin), file, "messages", Kind.REQUEST)]


REQUEST = Reader(
    "request", Kind.REQUEST, lambda file: file.syntax != "jsonl" and _holds_request(file.document), _read_requests
)
REQUEST_LOG = Reader("request-log", Kind.LOG, lambda file: any(map(_holds_request, file.sample)), _read_requests)
MESSAGES = Reader("messages", Kind.REQUEST, _recognises_messages, _read_messages)
