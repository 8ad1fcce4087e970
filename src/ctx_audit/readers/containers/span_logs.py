"""GenAI messages that an instrumentation sends as OpenTelemetry log records, apart from their span."""

from collections.abc import Iterator

from ctx_audit.readers.containers.span_attributes import Attributes, untyped
from ctx_audit.readers.containers.spans import DETAILS_EVENT, Span, span_id_in
from ctx_audit.readers.fields import as_time
from ctx_audit.readers.placed import Placed
from ctx_audit.shapes import as_dict

_HOLDERS = ("resourceLogs", "resource_logs", "scopeLogs", "scope_logs", "logRecords", "log_records")
_TIME = ("timeUnixNano", "time_unix_nano", "timestamp", "observedTimeUnixNano", "observed_timestamp")
_REPLY = "gen_ai.choice"


def logs_in(holder: Placed) -> Iterator[Span]:
    """Each GenAI log record, as a span of one event below the span that it names."""
    for key in _HOLDERS:
        for inner in holder.get(key).each():
            yield from logs_in(inner)
    if as_dict(holder.value).keys().isdisjoint(("body", "eventName", "event_name")):
        return
    attributes = holder.get("attributes")
    name = (holder.get("eventName", "event_name") or Attributes(attributes).get("event.name")).text
    if name.startswith("gen_ai."):
        body = holder.get("body")
        body = untyped(body) if body.get("kvlistValue", "kvlist_value", "stringValue", "string_value") else body
        event = Attributes(body.standing_for({"gen_ai.event.content": body.value}))
        own = Attributes(body, attributes) if name == DETAILS_EVENT else Attributes(attributes)
        time = as_time(holder.get(*_TIME).value)
        yield Span(str(holder.origin), span_id_in(holder), time, own, [(name, event)], holder.origin, is_log=True)


def joined(logs: list[Span]) -> list[Span]:
    """One span for each call: its messages up to its reply. Several calls may be logged below one span, or none."""
    calls: list[Span] = []
    latest: dict[str, Span] = {}
    for log in logs:
        call = latest.get(log.parent)
        if call and _continues(call.events[-1][0], log.events[0][0]):
            call.events.extend(log.events)
        else:
            latest[log.parent] = log
            calls.append(log)
    return calls


def _continues(before: str, event: str) -> bool:
    return DETAILS_EVENT not in (before, event) and (before != _REPLY or event == _REPLY)
