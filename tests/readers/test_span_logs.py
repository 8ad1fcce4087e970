"""GenAI messages that are sent as OpenTelemetry log records, and records that no reader knows."""

import pytest
from readers.samples import SAMPLES, calls_of, read, story, texts
from readers.samples.traces import otlp, span

pytestmark = pytest.mark.usefixtures("project")

EVENTS = [
    ("gen_ai.system.message", {"content": "Be brief."}),
    ("gen_ai.user.message", {"content": "Weather?"}),
    ("gen_ai.assistant.message", {"tool_calls": [story.TOOL_CALL]}),
    ("gen_ai.tool.message", {"id": "c1", "content": "Rain."}),
    ("gen_ai.choice", {"index": 0, "message": {"role": "assistant", "content": "It rains."}}),
]
SHOWN = ["Be brief.", "Weather?", story.ARGUMENTS, "Rain."]
CHAT = span("a", {"gen_ai.operation.name": "chat", "gen_ai.request.model": "gpt-4o", "gen_ai.usage.input_tokens": 70})
IDS = {"traceId": CHAT["traceId"], "spanId": CHAT["spanId"]}


def typed(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": [{"key": key, "value": typed(item)} for key, item in value.items()]}}
    if isinstance(value, list):
        return {"arrayValue": {"values": list(map(typed, value))}}
    return {"stringValue": value} if isinstance(value, str) else {"intValue": str(value)}


def exported(records):
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}


def logs(events):
    return exported([IDS | {"eventName": name, "body": typed(body)} for name, body in events])


@pytest.mark.parametrize("order", [1, -1])
def test_log_records_join_their_span(order):
    (call,) = calls_of("t.jsonl", [otlp(CHAT), logs(EVENTS)][::order])
    assert (texts(call.blocks), texts(call.reply)) == (SHOWN, ["It rains."])
    assert (call.model, call.usage.input, call.history.block.content.call_id) == ("gpt-4o", 70, "c1")


def test_records_without_content_leave_the_span_its_call():
    (call,) = calls_of("t.jsonl", [otlp(CHAT), logs((name, {}) for name, _ in EVENTS)])
    assert (call.usage.input, call.blocks) == (70, [])


def test_an_sdks_records_without_spans_are_a_call_for_each_reply():
    records = [{"body": body, "attributes": {"event.name": name}} for name, body in [*EVENTS[:2], EVENTS[-1], *EVENTS]]
    assert [texts(call.blocks) for call in calls_of("t.jsonl", records)] == [SHOWN[:2], SHOWN]


def test_one_record_may_hold_a_whole_call():
    messages = [{"role": "user", "parts": [{"type": "text", "content": "Weather?"}]}]
    attributes = typed({"gen_ai.input.messages": messages, "gen_ai.usage.input_tokens": 70})["kvlistValue"]["values"]
    record = IDS | {"eventName": "gen_ai.client.inference.operation.details", "attributes": attributes}
    (call,) = calls_of("t.jsonl", [otlp(CHAT), exported([record])])
    assert (texts(call.blocks), call.model, call.usage.input) == (["Weather?"], "gpt-4o", 70)


@pytest.mark.parametrize("name", [name for name in SAMPLES if name.endswith(".jsonl")])
def test_a_record_of_an_unknown_type_is_counted(name):
    assert not [notice for context in read(name, SAMPLES[name]) for notice in context.notices if "unknown" in notice]
    contexts = read(name, [*SAMPLES[name], {"type": "hologram", "payload": {"depth": 3}}])
    assert "passed over 1 record of unknown type: hologram (1)" in contexts[0].notices
