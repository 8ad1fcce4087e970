"""The file beside a Claude Code sub-agent's transcript that says what type of agent it is."""

import pytest
from readers.samples import read
from readers.samples.agents import claude_code
from support import cli, report, write

from ctx_audit.readers.input_file import InputFile
from ctx_audit.readers.registry import reader_for

pytestmark = pytest.mark.usefixtures("project")

TRANSCRIPT, SIDECAR = "subagents/agent-a1.jsonl", "subagents/agent-a1.meta.json"
RECORDS = [
    claude_code("1", None, {"role": "user", "content": "Find the parser."}, agentId="a1"),
    claude_code("2", "1", {"role": "assistant", "content": "In io.py.", "usage": {"input_tokens": 50}}, agentId="a1"),
]


@pytest.mark.parametrize(
    "named",
    [[TRANSCRIPT], [SIDECAR], [TRANSCRIPT, SIDECAR], [SIDECAR, TRANSCRIPT], ["subagents"], ["subagents", SIDECAR]],
)
def test_a_transcript_and_its_sidecar_are_one_context_however_they_are_named(named):
    write(TRANSCRIPT, RECORDS)
    write(SIDECAR, {"agentType": "Explore", "prompt": "You are a careful explorer of code. Find the parser."})
    audit = report(*named)
    assert [context["paths"] for context in audit["contexts"]] == [[TRANSCRIPT, SIDECAR]]
    assert audit["errors"] == []


@pytest.mark.parametrize(
    ("sidecar", "agent"), [({"agentType": "Explore"}, "Explore"), ({"agentType": 3}, "sub-agent"), (None, "sub-agent")]
)
def test_the_sidecar_names_the_agent(sidecar, agent):
    if sidecar:
        write(SIDECAR, sidecar)
    assert [context.agent for context in read(TRANSCRIPT, RECORDS)] == [agent]


def test_a_broken_sidecar_costs_only_the_name():
    write(SIDECAR, '{"agentType": "Ex')
    [context] = read(TRANSCRIPT, RECORDS)
    assert (context.agent, len(context.calls)) == ("sub-agent", 1)
    assert "not valid JSON" in context.notices[0]


def test_the_sidecar_of_a_fetched_transcript_is_fetched():
    store = {f"s3://logs/{SIDECAR}": b'{"agentType": "Plan"}'}
    file = InputFile(f"s3://logs/{TRANSCRIPT}", write(TRANSCRIPT, RECORDS).read_bytes(), store.__getitem__)
    assert [context.agent for context in reader_for(file).read(file)] == ["Plan"]


def test_a_sidecar_without_its_transcript_is_refused_when_named_and_passed_over_when_found():
    write(SIDECAR, {"agentType": "Explore"})
    write("subagents/agent-b2.jsonl", RECORDS)
    refusal = cli(SIDECAR)
    assert refusal.code == 2
    assert "the transcript agent-a1.jsonl is missing" in refusal.err
    assert report("subagents")["errors"] == []
