import json

import pytest
from support import cli, findings, report, write

from ctx_audit.model import HOLE, Role
from ctx_audit.readers.input_file import InputFile
from ctx_audit.readers.registry import reader_for

RULES = "You answer questions about tides, and you name the harbour in each answer."
SCHEMA = {"type": "object", "properties": {"port": {"type": "string"}}}
TOOL = {"name": "tides", "description": "High water.", "parameters": SCHEMA}


def read(path, content):
    file = InputFile(str(write(path, content)))
    return list(reader_for(file).read(file))


def turns(context):
    call = context.calls[0]
    return [(block.role, block.text.replace(HOLE, "_")) for block in (*call.system, *call.history)]


def test_dotprompt(project):
    write("_tone.prompt", "Be brief.")
    (context,) = read(
        "tides.prompt",
        "# Licence\n\n---\nmodel: googleai/gemini-2.5-flash\ninput:\n  schema:\n    days: {a: string}[]\n"
        "output:\n  schema:\n    height: number, in metres\n    notes?(array, warnings): string\n---\n"
        '{{! a comment }}\n{{role "system"}}\nAnswer about tides. {{> tone}}\n{{role "user"}}\n{{question}}\n',
    )
    assert turns(context) == [(Role.SYSTEM, "Answer about tides. Be brief."), (Role.USER, "_")]
    call = context.calls[0]
    assert call.model == "googleai/gemini-2.5-flash"
    assert call.system[0].origin_at(len("Answer about tides. ")).path == "_tone.prompt"
    schema = call.output_schema.content.schema
    assert schema["required"] == ["height"]
    assert schema["properties"]["notes"] == {"type": "array", "items": {"type": "string"}, "description": "warnings"}
    assert context.notices == ["tides.prompt: `input` is not valid YAML and is passed over"]


def test_a_partial_that_includes_itself_ends(project):
    write("_loop.prompt", "Again. {{> loop}} {{> loop}}")
    (context,) = read("main.prompt", "{{> loop}}")
    assert turns(context) == [(Role.SYSTEM, "Again. _ _")]


def test_prompty_with_a_loop_over_turns(project):
    (context,) = read(
        "tides.prompty",
        "---\nmodel:\n  id: gpt-4o-mini\ntools:\n  - name: tides\n    kind: function\n    parameters:\n"
        "      - {name: height, kind: float, required: true}\n---\nsystem:\nAnswer about tides.\n\n"
        "{% for turn in history %}\nuser:\n{{turn.question}}\nassistant:\n{{turn.answer}}\n{% endfor %}\n"
        "user:\n{{question}}\n",
    )
    assert [role for role, _ in turns(context)] == [Role.SYSTEM, Role.USER, Role.ASSISTANT, Role.USER]
    assert turns(context)[0] == (Role.SYSTEM, "Answer about tides.")
    schema = context.tools["tides"].content.schema
    assert schema == {"type": "object", "properties": {"height": {"type": "number"}}, "required": ["height"]}


def test_older_prompty_with_tools_in_a_file(project):
    write("functions.json", [{"type": "function", "function": TOOL}])
    (context,) = read(
        "tides.prompty",
        "---\nmodel:\n  api: chat\n  configuration: {azure_deployment: gpt-4o}\n  parameters:\n"
        "    tools: ${file:functions.json}\noutputs:\n  answer: {type: string}\n---\n# system:\nAnswer.\n",
    )
    call = context.calls[0]
    assert (call.model, call.output_schema, list(context.tools)) == ("gpt-4o", None, ["tides"])
    assert context.paths == ("tides.prompty", "functions.json")


def test_a_finding_in_a_prompty_message_has_its_line(project):
    write("a.prompty", "---\nname: a\n---\nsystem:\nBe kind.\nIt is {{ now }}.\n" + f"{RULES}\n" * 200 + "user:\nHi\n")
    (finding,) = findings("cache/volatile-prefix", "a.prompty")
    assert (finding["locations"][0]["line"], finding["locations"][0]["column"]) == (6, 7)


def test_github_models(project):
    (context,) = read(
        "triage.prompt.yml",
        f"model: openai/gpt-4o\njsonSchema: '{json.dumps({'name': 'answer', 'schema': SCHEMA})}'\nmessages:\n"
        "  - {role: system, content: Triage it.}\n  - {role: user, content: '{{input}}'}\ntestData: [{input: x}]\n",
    )
    assert turns(context) == [(Role.SYSTEM, "Triage it."), (Role.USER, "_")]
    assert context.calls[0].output_schema.content.schema == SCHEMA


def test_promptfoo_follows_files_inside_the_project_only(project, monkeypatch):
    write("secret.txt", "Not part of the project.")
    write("evals/prompts/two.txt", "First about {{topic}}\n---\nSecond")
    write("evals/prompts/chat.json", [{"role": "system", "content": "Chat."}, {"role": "user", "content": "{{q}}"}])
    write("evals/tools.json", [TOOL])
    monkeypatch.chdir("evals")
    contexts = read(
        "promptfooconfig.yaml",
        "prompts:\n  - file://prompts/*\n  - {label: inline, raw: 'Say {{word}}'}\n  - file://make.py:build\n"
        "  - file://../secret.txt\nproviders:\n  - echo\n  - id: anthropic:messages:claude-sonnet-4-6\n"
        "    config: {tools: file://tools.json}\n",
    )
    assert [turns(context)[0][1].strip() for context in contexts] == ["Chat.", "First about _", "Second", "Say _"]
    assert {(context.calls[0].model, *context.tools) for context in contexts} == {("claude-sonnet-4-6", "tides")}
    assert [("built by code" in note, "not in the project" in note) for note in contexts[0].notices] == [
        (True, False),
        (False, True),
    ]
    assert len(report()["contexts"]) == 4


def test_crewai_has_a_prompt_for_each_agent_and_task(project):
    agents = read("agents.yaml", "a:\n  role: '{topic} pilot'\n  goal: Steer\n  backstory: Old\n  llm: gpt-4o\n")
    tasks = read("tasks.yaml", "b:\n  description: Dock\n  expected_output: A berth\nc:\n  description: Go\n  agent: a")
    assert [turns(context)[0][1] for context in (*agents, *tasks)] == [
        "_ pilot\n\nOld\n\nSteer",
        "Dock\n\nA berth",
        "Go",
    ]
    assert agents[0].calls[0].model == "gpt-4o"


@pytest.mark.parametrize(
    ("path", "content", "expected"),
    [
        (
            "agent.yaml",
            f"agent:\n  templates:\n    system_template: {RULES}\n    instance_template: 'Fix {{{{task}}}}'\n"
            f"    next_step_template: {RULES}\n",
            [[RULES, "Fix _"]],
        ),
        ("agent.json", {"model": "gpt-4o", "instructions": RULES, "tools": [TOOL]}, [[RULES]]),
        ("crew.json", {"agents": [{"systemPrompt": RULES}, {"systemPrompt": "You row."}]}, [[RULES], ["You row."]]),
        ("prompts.yaml", f"description: {RULES}\ngreeter: {RULES}\n", [[RULES]]),
        ("a.prompt.json", {"note": RULES, "prompt": [{"role": "system", "content": "Row."}]}, [["Row."]]),
    ],
)
def test_prompts_inside_configs(project, path, content, expected):
    assert [[text for _, text in turns(context)] for context in read(path, content)] == expected


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("prompty-release.yml", f"name: {RULES}\n"),
        ("prompts.yml", f"service: {{docs: '{RULES}', method: GET, path: /prompts, auth: basic}}\n"),
        ("tools.json", [{"name": "ruff", "description": "A linter.", "version": "1.0"}]),
        ("recipes.json", [{"instructions": RULES}]),
        ("locales/en.json", {"systemPrompt": RULES}),
        ("hosts.json", {"servers": {"production": {"url": "https://example.com"}}}),
    ],
)
def test_other_configs_are_not_prompts(project, path, content):
    assert reader_for(InputFile(str(write(path, content)))) is None


def test_front_matter_of_a_plain_prompt_is_not_sent(project):
    (context,) = read("prompt.md", "---\nname: tides\nmodel: gpt-4o\n---\nAnswer.")
    assert (turns(context), context.calls[0].model) == ([(Role.SYSTEM, "Answer.")], "gpt-4o")


@pytest.mark.parametrize(
    ("path", "content", "expected"),
    [
        ("one.json", TOOL, [["tides"]]),
        ("reply.json", {"jsonrpc": "2.0", "id": 1, "result": {"tools": [TOOL]}}, [["tides"]]),
        ("by-name.json", {"tools": {"tides": TOOL}}, [["tides"]]),
        ("lines.jsonl", [TOOL, TOOL | {"name": "ferries"}], [["tides", "ferries"]]),
        ("by-server.json", {"sea": [TOOL], "lake": [TOOL]}, [["tides"], ["tides"]]),
        ("catalogue.json", {"servers": [{"name": "sea", "instructions": RULES, "tools": [TOOL]}]}, [["tides"]]),
        ("bare.json", {"tools": [{"name": "now", "description": "The time.", "parameters": {}}]}, [["now"]]),
        ("tools.json", [], [[]]),
        ("tools.json", [{"name": "now", "description": "The time."}], [["now"]]),
    ],
)
def test_tool_lists(project, path, content, expected):
    contexts = read(path, content)
    assert [list(context.tools) for context in contexts] == expected
    assert {context.format for context in contexts} == {"tools"}


def test_a_prompt_file_without_text_is_refused_with_the_cause(project):
    run = cli(write("empty.prompty", "---\nname: empty\n---\n"))
    assert run.code == 2 and "holds no prompt text" in run.err


def test_json_that_is_valid_only_once_rendered_is_a_template(project):
    (context,) = read("prompt.json", '[{"role": "user", "content": {{ question | dump }} }]')
    assert turns(context) == [(Role.SYSTEM, '[{"role": "user", "content": _ }]')]


def test_a_prompty_that_is_not_jinja_is_still_counted(project):
    (context,) = read("a.prompty", 'system:\nReturn {{"a": 1}}.\nuser:\n{{question}}')
    assert turns(context) == [(Role.SYSTEM, 'Return {{"a": 1}}.'), (Role.USER, "_")]
    assert "not a valid Jinja template" in context.notices[0]
