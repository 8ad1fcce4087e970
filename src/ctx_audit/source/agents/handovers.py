"""Where code hands a context over, as data. A framework is one entry.

A key is a keyword argument, a property of an options object, a dotted path into one, or a position such as "0".
"""

import re
from dataclasses import dataclass

from ctx_audit.model import Api

OWN_SYSTEM_KEYS = tuple(
    key
    for words in (
        "system_prompt",
        "system_message",
        "system_instruction",
        "system_instructions",
        "sys_prompt",
        "system_template",
        "developer_prompt",
    )
    for key in (words, re.sub("_(.)", lambda letter: letter[1].upper(), words))
)


@dataclass(frozen=True)
class Handover:
    callee: str  # a pattern for the end of the callee, as the code spells it
    system: tuple[str, ...] = ("system", "instructions", *OWN_SYSTEM_KEYS)
    messages: tuple[str, ...] = ("messages",)
    tools: tuple[str, ...] = ("tools", "functions")
    model: tuple[str, ...] = ("model", "modelId", "model_name", "llm")
    output: tuple[str, ...] = ("response_format", "output_type", "outputType", "text_format", "response_model")
    api: Api | None = None
    is_agent: bool = False  # it keeps its prompt, and sends it ahead of a growing history
    lists_all_tools: bool = True
    fills_placeholders: bool = False


# With one of these, a framework offers tools that the code does not list.
MORE_TOOLS = (
    "handoffs",
    "mcp_servers",
    "mcpServers",
    "toolsets",
    "middleware",
    "sub_agents",
    "subagents",
    "builtin_tools",
    "capabilities",
)

HANDOVERS = [
    Handover(r"messages\.(?:create|stream|parse|tool_runner|toolRunner)", api=Api.ANTHROPIC),
    Handover(r"completions\.(?:create|stream|parse|runTools)", api=Api.OPENAI_CHAT),
    Handover(r"responses\.(?:create|stream|parse)", messages=("input",), api=Api.OPENAI_RESPONSES),
    Handover(
        r"generate_content\w*|generateContent\w*|chats\.create",
        system=("config.system_instruction", "config.systemInstruction", "systemInstruction"),
        messages=("contents", "history"),
        tools=("config.tools", "tools"),
        api=Api.GEMINI,
    ),
    Handover(r"GenerativeModel|getGenerativeModel", model=("model", "model_name", "0"), api=Api.GEMINI, is_agent=True),
    Handover(r"converse(?:_stream)?|Converse(?:Stream)?Command", tools=("toolConfig.tools",), api=Api.BEDROCK),
    # LiteLLM
    Handover(r"a?completion"),
    # Vercel AI SDK
    Handover(r"(?:generate|stream)(?:Text|Object)", messages=("messages", "prompt"), output=("schema",)),
    # LangChain: the model, its tools and any prompt template are in what the method is called on.
    Handover(r"a?invoke|a?stream", system=(), messages=("0", "input"), model=("receiver",)),
    Handover(r"bind_tools|bindTools", tools=("0", "tools"), model=("receiver",)),
    # LangGraph and LangChain agents
    Handover(
        r"create_(?:react_|tool_calling_|openai_\w+_)?agent|create(?:React|ToolCalling)?Agent",
        system=("prompt", "state_modifier", "stateModifier", "messageModifier", "instructions", "2", *OWN_SYSTEM_KEYS),
        messages=("pre_model_hook", "preModelHook"),
        tools=("tools", "1"),
        model=("model", "llm", "0"),
        is_agent=True,
    ),
    Handover(r"create_deep_agent|createDeepAgent|ClaudeAgentOptions", is_agent=True, lists_all_tools=False),
    # OpenAI Agents, Pydantic AI, CrewAI, Google ADK, AutoGen, Mastra and the AI SDK's agents
    Handover(
        r"(?:Llm|Realtime|Assistant|ToolLoop|Experimental_|Function|Chat)?Agent",
        system=(
            "role",
            "backstory",
            "goal",
            "global_instruction",
            "instruction",
            "system",
            *OWN_SYSTEM_KEYS,
            "instructions",
            "config",
        ),
        model=("model", "llm", "model_client", "0"),
        is_agent=True,
        fills_placeholders=True,
    ),
]

# Any other call or mapping with a key that only a system prompt has, or with keys that together make a request.
OWN = Handover("", lists_all_tools=False)
OWN_KEY_PAIRS = [
    ({"messages"}, {"model", "system", "tools"}),
    ({"system", "instructions"}, {"model", "tools", "prompt"}),
]

# The names of a project's own variables, properties, builders and setters, in snake case.
OWN_NAME = re.compile(
    r"(?:\w+_)?sys(?:tem)?_(?:prompt|message|msg|instructions?|template)"
    r"(?:_(?:str|text|template|content|async|blocks?|for_\w+|with_\w+))?|(?:\w+_)?(?:agent|system)_prompts?"
    r"|(?:build|get|make|create|compose|render)_(?:system|instructions)"
)
PROMPT_NAME = re.compile(r"^(?!.*(?:user|human|task))\w*(?:prompt|instructions|preamble)")
OWN_SETTER = re.compile(
    r"(?:set|(?:add_or_)?update|with|(?:add|append|prepend|inject)(?:_to|_into)?)_sys(?:tem)?_(?:prompt|message|instructions?)"
)
OWN_TOOL_LIST = re.compile(r"(?:\w+_)?tools|tool_(?:definitions|schemas|specs)")

# Decorators and methods that add to the agent or MCP server that they are called on.
ADDS_TOOL = {"tool", "tool_plain", "registerTool", "addTool", "add_tool"}
ADDS_TOOL_LIST = {"list_tools"}
ADDS_PROMPT = {"system_prompt", "instructions"}
# Decorators that make a function a system prompt, or a tool.
MAKES_PROMPT = {"dynamic_prompt"}
MAKES_TOOL = {"tool", "function_tool", "beta_tool", "beta_async_tool"}

# Message classes and helpers, by the start of their names in snake case.
MESSAGE_NAME = re.compile(
    r"(?:chat_completion_|from_)?(system|developer|human|user|ai|assistant)"
    r"(?:_(?:chat_)?(?:message|prompt_part)(?:_param|_prompt_template)?)?"
)
