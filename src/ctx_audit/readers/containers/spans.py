"""Finds the spans in an export: OTLP, Tempo, Jaeger, Zipkin, or what an SDK dumps."""

from collections.abc import Iterator
from typing import NamedTuple

from ctx_audit.model import Origin
from ctx_audit.readers.containers.span_attributes import Attributes
from ctx_audit.readers.fields import as_count, as_text, as_time
from ctx_audit.readers.placed import Placed

DETAILS_EVENT = "gen_ai.client.inference.operation.details"

_HOLDERS = (
    *("resourceSpans", "resource_spans", "batches", "scopeSpans", "scope_spans", "instrumentationLibrarySpans"),
    *("data", "result", "trace", "traces", "spans", "children", "child_spans"),
)
_SPAN_ID = ("spanId", "span_id", "spanID", "context.span_id")
_TRACE_ID = ("traceId", "trace_id", "traceID", "context.trace_id")
_PARENT_ID = ("parentSpanId", "parent_span_id", "parentSpanID", "parent_id", "parentId")
_START = ("startTimeUnixNano", "start_time_unix_nano", "startTime", "start_time", "timestamp")


class Span(NamedTuple):
    id: str
    parent: str
    time: float | None
    attributes: Attributes
    events: list[tuple[str, Attributes]]
    origin: Origin
    is_log: bool = False  # made of log records


def spans_in(holder: Placed) -> Iterator[Span]:
    if _is_span(holder):
        yield _span(holder)
    for key in _HOLDERS:
        for inner in holder.get(key).each():
            yield from spans_in(inner)


def span_id_in(record: Placed) -> str:
    """The id of the span that a log record names."""
    return f"{as_text(record.get(*_TRACE_ID).value)}/{as_text(record.get(*_SPAN_ID).value)}"


def _is_span(record: Placed) -> bool:
    if record.get("gen_ai.operation.name", "openinference.span.kind"):  # the attributes alone
        return True
    has_place = record.get(*_SPAN_ID, *_TRACE_ID, "context", "spanContext", "_spanContext", "attributes")
    return bool(
        has_place and (record.get("name", "operationName", "span_name") or record.get("attributes").first().get("key"))
    )


def _span(record: Placed) -> Span:
    context = record.get("context", "spanContext", "_spanContext") or record
    trace = as_text(context.get(*_TRACE_ID).value)
    id = as_text(context.get(*_SPAN_ID, "id").value) or str(record.origin)
    above = record.get("parent", "parentSpanContext") or record.get("references").first()
    parent = as_text((record.get(*_PARENT_ID) or above.get(*_SPAN_ID)).value)
    events = [(event.get("name").text, Attributes(event.get("attributes"))) for event in _events(record)]
    # A table of spans has a column for each attribute. Newer instrumentations put the messages in one event.
    own = record.get("attributes", "span_attributes", "tags").decoded() or record
    details = [event.get("attributes") for event in _events(record) if _is_details(event.get("name").text)]
    return Span(f"{trace}/{id}", f"{trace}/{parent}", _time(record), Attributes(*details, own), events, record.origin)


def _events(record: Placed) -> Iterator[Placed]:
    return record.get("events", "span_events").elements()


def _is_details(name: str) -> bool:
    return name == DETAILS_EVENT or name.startswith("gen_ai.content.")


def _time(record: Placed) -> float | None:
    start = record.get(*_START).value
    if isinstance(start, list) and len(start) == 2:  # JavaScript's seconds and nanoseconds
        return (as_count(start[0]) or 0) + (as_count(start[1]) or 0) / 1e9
    return as_time(start)
