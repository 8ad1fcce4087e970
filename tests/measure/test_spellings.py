"""SDKs and frameworks write one request in many ways, which all cost the same."""

import pytest

from ctx_audit.measure.meter import Meter
from ctx_audit.model import Origin
from ctx_audit.providers.models import resolve_model
from ctx_audit.readers.dialects.calls import CallParser

WORDS = "Which train leaves first?"
USER = {"role": "user", "content": WORDS}
SCHEMA = {"type": "object", "properties": {"city": {"type": "string", "description": "Where"}}, "required": ["city"]}
FUNCTION = {"name": "find", "description": "Find a train.", "parameters": SCHEMA}
CALL = {"name": "find", "arguments": '{"city": "Oslo"}'}
CALLING = {"role": "assistant", "tool_calls": [{"id": "c1", "type": "function", "function": CALL}]}
RESULT = {"role": "tool", "tool_call_id": "c1", "content": "08:25"}
CHAT = {"messages": [USER, CALLING, RESULT], "tools": [{"type": "function", "function": FUNCTION}]}
NULLS = dict.fromkeys(("name", "refusal", "audio", "function_call", "tool_calls", "tool_call_id"))
TURN = {"role": "user", "parts": [{"text": WORDS}]}
GEMINI = {"contents": [TURN], "systemInstruction": TURN, "tools": [{"functionDeclarations": [FUNCTION]}]}
VERTEX = "https://us-east5-aiplatform.googleapis.com/"


def total(model, body, url=""):
    return Meter(resolve_model(model)).total(CallParser().request(body, Origin("request.json", pointer=""), url))


def declaring(**fields):
    return GEMINI | {"tools": [{"function_declarations": [FUNCTION | fields], "google_search": None}]}


@pytest.mark.parametrize("model", ["gpt-4o", "gpt-5.4"])
@pytest.mark.parametrize(
    "changes",
    [
        {"messages": [NULLS | USER, NULLS | CALLING | {"content": None}, NULLS | RESULT]},
        {"messages": [USER, CALLING | {"content": ""}, RESULT | {"name": "find"}]},
        {"messages": [USER, CALLING | {"content": []}, RESULT | {"content": [{"type": "text", "text": "08:25"}]}]},
        {"messages": [{"role": "user", "content": [{"type": "text", "text": WORDS}]}, CALLING, RESULT]},
        {"n": 3, "response_format": {"type": "json_object"}, "prediction": {"type": "content", "content": WORDS}},
        {"functions": None, "tool_choice": None, "response_format": None},
        {"tools": [{"function": FUNCTION | {"strict": None, "parameters": SCHEMA | {"$schema": "draft-07"}}}]},
        {
            "tools": None,
            "functions": [FUNCTION],
            "function_call": "auto",
            "messages": [
                USER,
                {"role": "assistant", "content": None, "function_call": CALL},
                {"role": "function", "name": "find", "content": "08:25"},
            ],
        },
    ],
)
def test_chat(model, changes):
    assert total(model, CHAT | changes) == total(model, CHAT)


@pytest.mark.parametrize("changes", [{"input": WORDS}, {"instructions": ""}, {"instructions": None, "tools": []}])
def test_responses(changes):
    assert total("gpt-5.4", {"input": [USER]} | changes) == total("gpt-5.4", {"input": [USER]})


@pytest.mark.parametrize(
    ("model", "url"), [("gemini-3-pro", ""), ("gemini-2.5-pro", ""), ("gemini-2.0-flash", ""), ("gemini-3-pro", VERTEX)]
)
@pytest.mark.parametrize(
    "body",
    [
        GEMINI | {"contents": TURN, "tools": GEMINI["tools"][0]},
        GEMINI | {"systemInstruction": None, "system_instruction": {"parts": {"text": WORDS}}},
        GEMINI | {"contents": [{"parts": [{"functionCall": None, "inlineData": None, "text": WORDS}]}]},
        declaring(parameters=SCHEMA | {"type": "OBJECT", "format": None, "enum": [], "description": ""}),
        declaring(parameters=SCHEMA | {"type": 6, "properties": {"city": {"type": 1, "description": "Where"}}}),
    ],
)
def test_gemini(model, url, body):
    assert total(model, body, url) == total(model, GEMINI, url)


def test_vertex_bills_a_json_schema_in_neither_case():
    spellings = [{"parametersJsonSchema": SCHEMA}, {"parameters_json_schema": SCHEMA}, {}]
    assert len({total("gemini-3-pro", declaring(parameters=None, **field), VERTEX) for field in spellings}) == 1


def test_vertex_bills_the_order_of_properties():
    ordered = declaring(parameters=SCHEMA | {"propertyOrdering": ["city"]})
    assert total("gemini-3-pro", ordered, VERTEX) == total("gemini-3-pro", GEMINI, VERTEX) + 1


def test_claude_bills_examples_of_input():
    plain, shown = (
        total("claude-sonnet-4-6", {"messages": [USER], "tools": [{"name": "find", "input_schema": SCHEMA} | fields]})
        for fields in ({"input_examples": None}, {"input_examples": [{"city": "Oslo"}]})
    )
    assert shown > plain


def test_each_reply_of_gpt_4_names_the_output_schema():
    output = {"response_format": {"type": "json_schema", "json_schema": {"name": "answer", "schema": SCHEMA}}}
    first, second = {"messages": [USER]}, {"messages": [USER, {"role": "assistant", "content": "{}"}, USER]}
    growth = [total("gpt-4o", second | fields) - total("gpt-4o", first | fields) for fields in ({}, output)]
    assert growth[1] == growth[0] + 3


def test_parallel_results_in_json_are_written_again():
    calls = CALLING | {"tool_calls": [{"id": name, "function": CALL} for name in ("c1", "c2")]}
    tight, loose = (
        total("gpt-4o", {"messages": [USER, calls, RESULT, RESULT | {"tool_call_id": "c2", "content": content}]})
        for content in ('{"a":1,"b":2}', '{\n  "a": 1,\n  "b": 2\n}')
    )
    assert tight == loose
