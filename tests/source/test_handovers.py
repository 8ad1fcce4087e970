"""Each way of handing a context over gives one agent."""

import pytest

from ctx_audit.model import Api, Role

P = "Help the customer to choose a bicycle that fits."
PYTHON = {
    "anthropic": "c.messages.create(model='m-1', system=[{'type': 'text', 'text': P}], messages=m)",
    "openai": "c.chat.completions.create(model='m-1', messages=[{'role': 'developer', 'content': P}, *m])",
    "responses": "c.responses.create(model='m-1', instructions=P, input=m)",
    "gemini": "c.models.generate_content(model='m-1', contents=m, config=types.Config(system_instruction=P))",
    "bedrock": "c.converse(modelId='m-1', system=[{'text': P}], messages=m)",
    "litellm": "litellm.completion(model='m-1', messages=[{'role': 'system', 'content': P}] + m)",
    "spread": "options = {'model': 'm-1'}\noptions['system'] = P\nc.messages.create(**options)",
    "langchain": "ChatOpenAI(model='m-1').invoke([SystemMessage(content=P), *m])",
    "pipeline": "(ChatPromptTemplate.from_messages([('system', '{p}')]) | Chat(model='m-1')).invoke({'p': P})",
    "langgraph": "create_react_agent('m-1', [], prompt=lambda state: [SystemMessage(P)] + state['messages'])",
    "agents": "Agent(name='shop', model='m-1', instructions=P)",
    "pydantic-ai": "agent = Agent('m-1')\n@agent.system_prompt\ndef rules(): return P",
    "crewai": "Agent(backstory=P, llm='m-1')",
    "own": "Worker(model='m-1', system_prompt=P)",
}
TYPESCRIPT = {
    "vercel": "streamText({ model: openai('m-1'), system: P, messages });",
    "bedrock": "new ConverseCommand({ modelId: 'm-1', system: [{ text: P }], messages });",
    "fetch": "fetch(url, { body: JSON.stringify({ model: 'm-1', messages: [{ role: 'system', content: P }] }) });",
    "own": "const systemPrompt = P; start({ model: 'm-1', systemPrompt });",
}


@pytest.mark.parametrize("code", PYTHON.values(), ids=PYTHON)
def test_python(agents, code):
    [agent] = agents({"app.py": f"P = {P!r}\n{code}"})
    assert (agent.system, agent.call.model) == (P, "m-1")


@pytest.mark.parametrize("code", TYPESCRIPT.values(), ids=TYPESCRIPT)
def test_typescript(agents, code):
    [agent] = agents({"app.ts": f"const P = {P!r};\n{code}"})
    assert (agent.system, agent.call.model, agent.context.format) == (P, "m-1", "typescript")


@pytest.mark.parametrize(
    "code", ["def build_system_prompt(): return P", "bot.set_system_prompt(P)", "SYSTEM_PROMPT = P"]
)
def test_a_projects_own_names(agents, code):
    assert [agent.system for agent in agents({"app.py": f"P = {P!r}\n{code}"})] == [P]


def test_blocks_marks_and_api(agents):
    code = """
        def ask(history, question):
            block = {"type": "text", "text": "Be brief."}
            block["cache_control"] = {"type": "ephemeral", "ttl": "1h"}
            c.messages.create(system=[block], messages=[*history, {"role": "user", "content": question}])
    """
    call = agents({"app.py": code})[0].call
    assert [(block.role, block.spans[0].hole.kind) for block in call.history] == [
        (Role.USER, "history"),
        (Role.USER, ""),
    ]
    assert ([(mark.position, mark.ttl) for mark in call.marks], call.api) == ([(1, "1h")], Api.ANTHROPIC)


def test_each_caller_of_a_wrapper_is_an_agent_with_its_own_tools(agents):
    files = {
        "llm.py": "def ask(rules, offered):\n    c.messages.create(system=rules, tools=offered, messages=[])",
        "app.py": """
            from llm import ask
            def sell(): ask("Sell the customer a new bicycle.", [{"name": "sell", "description": "Sell."}])
            def mend(): ask("Mend the customer's old bicycle.", [{"name": "mend", "description": "Mend."}])
        """,
    }
    found = {agent.context.name: (agent.system[:4], list(agent.tools)) for agent in agents(files)}
    assert found == {"llm:sell": ("Sell", ["sell"]), "llm:mend": ("Mend", ["mend"])}


def test_a_subclass_fills_in_its_base(agents):
    code = f"""
        class Base:
            def rules(self): raise NotImplementedError
            def ask(self): c.messages.create(system=self.rules(), messages=[])
        class Shop(Base):
            def rules(self): return {P!r}
    """
    assert [agent.system for agent in agents({"app.py": code})] == [P]
