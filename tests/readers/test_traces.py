"""The traps of traces and recordings."""

import json
import struct
from base64 import b64encode

import pytest
from readers.samples import SAMPLES, calls_of, read, saved, story, texts
from readers.samples.logs import event_stream, interaction
from readers.samples.traces import gen_ai, generation, otlp, span
from support import cli

from ctx_audit.model import Call, Origin, Usage
from ctx_audit.readers.dialects.responses import add_response
from ctx_audit.readers.dialects.usage import parse_usage

pytestmark = pytest.mark.usefixtures("project")


@pytest.mark.parametrize(
    "usage",
    [
        {"input_tokens": 10, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 30},
        {"inputTokens": 10, "cacheReadInputTokens": 60, "cacheReadInputTokenCount": 60, "cacheWriteInputTokens": 30},
        {"prompt_tokens": 100, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 30},
        {"prompt_tokens": 70, "prompt_tokens_details": {"cached_tokens": 60}, "cache_creation_input_tokens": 30},
        {"input_tokens": 100, "input_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 30}},
        {"input_tokens": 100, "cached_input_tokens": 60, "cache_write_input_tokens": 30},
        {"input_tokens": "100", "input_token_details": {"cache_read": 60, "cache_creation": 30}},
    ],
)
def test_input_always_includes_cached_tokens(usage):
    assert parse_usage(usage) == Usage(100, 60, 30)


def test_a_missing_figure_is_unknown():
    assert parse_usage({"promptTokenCount": 7}) == Usage(7, None, None, None)
    assert parse_usage({"output_tokens": 7}) is None


def test_nested_spans_are_one_call_and_calls_below_a_tool_are_their_own():
    outer = {"gen_ai.request.model": "gpt-4o", "gen_ai.usage.input_tokens": 1300}
    spans = [span("outer", outer), span("middle", outer, "outer"), span("inner", gen_ai(1), "middle")]
    spans += [span("tool", {"gen_ai.operation.name": "execute_tool"}, "outer"), span("sub", gen_ai(0), "tool", start=1)]
    assert sorted(call.usage[:2] for call in calls_of("t.json", otlp(*spans))) == list(story.BILLS)


def test_an_inner_span_without_messages_takes_its_wrappers():
    spans = [span("outer", gen_ai(0)), span("inner", {"gen_ai.usage.input_tokens": 1200}, "outer")]
    assert [texts(call.history) for call in calls_of("t.json", otlp(*spans))] == [[story.QUESTION]]


def test_spans_whose_parents_form_a_circle_end():
    spans = [span("a", {"x": 1}, "b"), span("b", {"x": 1}, "a"), span("c", gen_ai(0), "a")]
    assert len(calls_of("t.json", otlp(*spans))) == 1


def test_spread_messages_are_sorted_by_number():
    attributes = {f"llm.input_messages.{n}.message.content": str(n) for n in sorted(range(12), key=str)}
    (call,) = calls_of("t.json", otlp(span("a", attributes | {"openinference.span.kind": "LLM"})))
    assert texts(call.history) == [str(n) for n in range(12)]


def test_nested_attributes_and_messages_as_events():
    nested = {"openinference": {"span": {"kind": "LLM"}}, "llm": {"input_messages": [{"message.content": "nested"}]}}
    events = [{"name": "gen_ai.user.message", "attributes": {"content": '[{"text": "event"}]'}}]
    spans = [
        {"name": "a", "attributes": nested},
        {"name": "b", "attributes": {"gen_ai.operation.name": "chat"}, "events": events},
    ]
    assert [texts(call.history) for call in calls_of("t.json", spans)] == [["nested"], ["event"]]


def test_a_trace_of_tool_spans_alone_says_so():
    attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "ls", "gen_ai.tool.call.result": "a.py"}
    (context,) = read("t.json", otlp(span("a", attributes)))
    assert texts(context.calls[0].history) == ["", "a.py"]
    assert "no model call is recorded" in context.notices[0]


@pytest.mark.parametrize(
    "details",
    [
        {"input": 40, "input_cache_read": 60, "output": 5, "total": 105},
        {"input": 100, "input_cache_read": 60, "output": 5, "total": 105},
        {"input": 100, "prompt_details.cache_read": 60, "output": 5},
        {"input": 40, "cache_read_input_tokens": 60, "output": 5},
    ],
)
def test_langfuse_lists_cached_tokens_within_or_apart(details):
    assert calls_of("t.json", [generation(0) | {"usageDetails": details}])[0].usage[:2] == (100, 60)


def test_a_langfuse_wrapper_without_usage_is_no_call():
    observations = [generation(0) | {"id": "w", "usageDetails": {}}, generation(0) | {"parentObservationId": "w"}]
    assert [call.usage.input for call in calls_of("t.json", {"data": observations})] == [1200]


def test_a_langsmith_patch_without_an_id_finds_its_run():
    order = {"dotted_order": "20260301T100000000001Zabc"}
    post = {"id": "abc", "run_type": "llm", "inputs": story.chat_request(0)} | order
    (call,) = calls_of("t.json", {"post": [post], "patch": [{"outputs": story.chat_response(0)} | order]})
    assert call.usage.input == 1200


def test_the_attributes_of_a_span_alone():
    assert [call.usage.input for call in calls_of("t.json", gen_ai(0))] == [1200]


def test_a_litellm_spend_log_has_a_bill_and_no_text():
    row = SAMPLES["litellm.jsonl"][0] | {"messages": "{}", "response": "{}"}
    calls = calls_of("spend.json", [row, row | {"cache_hit": "True"}, row | {"call_type": "aembedding"}])
    assert [(call.usage.input, len(call.history)) for call in calls] == [(1200, 0)]


STREAMS = {
    "chat": [
        {"choices": [{"delta": {"content": "It "}}], "usage": None},
        {
            "choices": [
                {
                    "delta": {
                        "content": "rains.",
                        "tool_calls": [{"index": 0, "function": {"name": "f", "arguments": "{"}}],
                    }
                }
            ]
        },
        {"choices": [{"delta": {"tool_calls": [{"index": 0, "function": {"arguments": "}"}}]}}]},
        {"choices": [], "usage": {"prompt_tokens": 7}},
    ],
    "responses": [
        {"type": "response.output_item.done", "item": {"type": "message", "role": "assistant", "content": "It rains."}},
        {"type": "response.output_item.done", "item": {"type": "function_call", "name": "f", "arguments": "{}"}},
        {"type": "response.completed", "response": {"output": [], "usage": {"input_tokens": 7}}},
    ],
    "gemini": [
        {"candidates": [{"content": {"parts": [{"text": "It "}]}}], "usageMetadata": {"promptTokenCount": 6}},
        {"candidates": [{"content": {"parts": [{"text": "rains."}, {"functionCall": {"name": "f", "args": {}}}]}}]},
        {"usageMetadata": {"promptTokenCount": 7}},
    ],
    "bedrock": [
        {"contentBlockIndex": 0, "delta": {"text": "It rains."}},
        {"contentBlockIndex": 1, "start": {"toolUse": {"name": "f", "toolUseId": "c"}}},
        {"metrics": {}, "usage": {"inputTokens": 7}},
    ],
}


@pytest.mark.parametrize("api", STREAMS)
def test_streams_are_put_together(api):
    call = Call(Origin("log"))
    add_response(call, event_stream(STREAMS[api]) + 'data: [DONE]\n\ndata: {"cut', Origin("log"))
    assert (texts(call.reply), call.usage.input) == (["It rains.", "{}"], 7)


def test_a_binary_aws_event_stream_in_a_cassette():
    payloads = [json.dumps(event).encode() for event in STREAMS["bedrock"]]
    frames = b"".join(
        struct.pack(">III", len(payload) + 18, 2, 0) + b"hh" + payload + b"\xff" * 4 for payload in payloads
    )
    url = "https://bedrock-runtime.us-east-1.amazonaws.com/model/us.amazon.nova-lite-v1%3A0/converse-stream"
    request = {"messages": [{"role": "user", "content": [{"text": "Weather?"}]}]}
    (call,) = calls_of("c.yaml", {"interactions": [interaction(url, request, frames)]})
    assert (call.model, texts(call.reply), call.usage.input) == ("us.amazon.nova-lite-v1:0", ["It rains.", "{}"], 7)


def test_a_ruby_cassette_and_a_cloudwatch_export():
    response = {"body": {"base64_string": b64encode(json.dumps(story.chat_response(0)).encode()).decode()}}
    request = {
        "uri": "https://api.openai.com/v1/chat/completions",
        "body": {"string": json.dumps(story.chat_request(0))},
    }
    cassette = {"http_interactions": [{"request": request, "response": response}]}
    export = {"events": [{"message": json.dumps(SAMPLES["bedrock-log.jsonl"][1])}]}
    assert [call.usage.input for call in calls_of("c.yaml", cassette) + calls_of("e.json", export)] == [1200, 1200]


def test_a_text_completion_is_a_call():
    exchange = interaction(
        "https://api.openai.com/v1/completions", {"prompt": "Once"}, '{"choices": [{"text": " upon"}]}'
    )
    (call,) = calls_of("c.yaml", {"interactions": [exchange]})
    assert (texts(call.history), texts(call.reply), call.verbatim) == (["Once"], [" upon"], False)


def test_a_mark_inside_a_tool_result_closes_the_result():
    marked = [{"type": "text", "text": "Rain", "cache_control": {"type": "ephemeral"}}]
    for last in (
        {"role": "tool", "content": marked},
        {"role": "user", "content": [{"type": "tool_result", "content": marked}]},
    ):
        (call,) = calls_of("r.json", {"model": "claude-sonnet-4-6", "messages": [*story.CLAUDE[:2], last]})
        assert [mark.position for mark in call.marks] == [3]


def test_a_newer_request_log_is_refused():
    run = cli(saved("log.jsonl", [SAMPLES["request-log.jsonl"][0] | {"version": 2}]))
    assert run.code == 2
    assert "written by a newer ctx-audit" in run.err
