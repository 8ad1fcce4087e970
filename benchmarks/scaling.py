"""Ten times the tools, prompt, turns or files. The small size is large enough that start-up does not hide a square."""

import json
from random import Random

from harness import CTX_AUDIT, MODELS, WORDS, Result, prose

NAMES = sorted({word.lower() for word in WORDS if word.isascii() and word.isalpha() and len(word) > 4})


def tool(random, number):
    fields = {name: {"type": "string", "description": prose(random, 8)} for name in random.sample(NAMES, 3)}
    name = f"{random.choice(['get', 'list', 'update', 'delete'])}_{random.choice(NAMES)}_{number}"
    return {"name": name, "description": prose(random, 25), "inputSchema": {"type": "object", "properties": fields}}


def prompt(random, sections, tools):
    def section():
        rules = [f"{random.choice(['Always', 'Never'])} mention {prose(random, 7)}." for _ in range(3)]
        use = f"Call `{random.choice(tools)['name']}` when the user asks about {random.choice(NAMES)}."
        return "\n- ".join([f"## {prose(random, 2)}\n{prose(random, 60)}", *rules, use])

    return "Time: {now}\n\n" + "\n\n".join(section() for _ in range(sections))


def write_agent(folder, random, sections, tool_count):
    folder.mkdir(parents=True)
    tools = [tool(random, number) for number in range(tool_count)]
    (folder / "tools.json").write_text(json.dumps(tools, indent=2))
    (folder / "prompt.md").write_text(prompt(random, sections, tools))


def write_turns(folder, random, turns):
    messages = []
    for number in range(turns):
        call = {"name": "read_file", "arguments": json.dumps({"path": f"{random.choice(NAMES)}.py"})}
        messages += [
            {"role": "user", "content": prose(random, 15)},
            {"role": "assistant", "tool_calls": [{"id": f"c{number}", "type": "function", "function": call}]},
            {"role": "tool", "tool_call_id": f"c{number}", "content": prose(random, 150)},
            {"role": "assistant", "content": prose(random, 30)},
        ]
    folder.mkdir()
    (folder / "messages.json").write_text(json.dumps(messages))


def write_agents(folder, random, count):
    for number in range(count):
        write_agent(folder / str(number), random, 4, 5)


WORKLOADS = {
    "tools": (300, lambda folder, random, size: write_agent(folder, random, 20, size)),
    "prompt sections": (200, lambda folder, random, size: write_agent(folder, random, size, 20)),
    "turns": (500, write_turns),
    "agents in files": (40, write_agents),
}


def results(bench):
    for name, (size, write) in WORKLOADS.items():
        folders = [bench.folder / f"{name} {count}" for count in (10 * size, size)]
        for folder, count in zip(folders, (10 * size, size), strict=True):
            write(folder, Random(1), count)
        for model in MODELS:
            large, small = bench.measure(*([*CTX_AUDIT, folder, "--model", model] for folder in folders))
            yield Result(f"{10 * size:,} {name}, {model}", large, f"{size:,}", small, 12)
