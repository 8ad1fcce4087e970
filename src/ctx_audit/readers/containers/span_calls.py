"""What a span says about a model call, in the conventions of OpenTelemetry GenAI, OpenInference and Vercel."""

from typing import Any

from ctx_audit.model import Block, Call, Role, Usage
from ctx_audit.readers.containers.rebuilding import Prompt, prompt_in
from ctx_audit.readers.containers.span_attributes import Attributes
from ctx_audit.readers.dialects.messages import parse_message
from ctx_audit.readers.dialects.responses import add_response
from ctx_audit.readers.dialects.usage import whole_usage
from ctx_audit.readers.placed import Placed
from ctx_audit.shapes import as_dict, as_list

_INPUT = (
    *("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt", "llm.usage.prompt_tokens"),
    *("ai.usage.inputTokens", "ai.usage.promptTokens"),
)
_OUTPUT = (
    *("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"),
    *("ai.usage.outputTokens", "ai.usage.completionTokens"),
)
_CACHE_READ = (
    *("gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_read_input_tokens", "gen_ai.usage.cached_tokens"),
    *("gen_ai.usage.input_tokens.cached", "gen_ai.usage.details.cache_read_tokens", "gen_ai.usage.cache_read_tokens"),
    *("gen_ai.usage.details.cache_read_input_tokens", "llm.token_count.prompt_details.cache_read"),
    *("ai.usage.cachedInputTokens", "ai.usage.inputTokenDetails.cacheReadTokens"),
)
_CACHE_WRITE = (
    *("gen_ai.usage.cache_creation.input_tokens", "gen_ai.usage.cache_creation_input_tokens"),
    *("gen_ai.usage.cache_write.input_tokens", "gen_ai.usage.cache_write_input_tokens"),
    *("gen_ai.usage.details.cache_write_tokens", "gen_ai.usage.details.cache_creation_input_tokens"),
    *("llm.token_count.prompt_details.cache_write", "ai.usage.inputTokenDetails.cacheWriteTokens"),
)
_PART_TYPES = ("text", "input_text", "output_text", "image", "image_url", "tool_use", "tool_result", "thinking")
_MESSAGES = ("gen_ai.input.messages", "ai.prompt.messages", "gen_ai.prompt", "gen_ai.request.messages")
_REQUESTS = ("gcp.vertex.agent.llm_request", "input.value", "request_data", "llm.invocation_parameters")
_RESPONSES = ("gen_ai.output.messages", "gcp.vertex.agent.llm_response", "output.value", "gen_ai.completion")


def span_usage(span: Attributes) -> Usage | None:
    input, read = span.count(*_INPUT), span.count(*_CACHE_READ)
    if input is None:
        return None
    return whole_usage(input, read, span.count(*_CACHE_WRITE), span.count(*_OUTPUT))


def span_model(span: Attributes) -> str:
    return span.get("gen_ai.request.model", "llm.model_name", "ai.model.id", "gen_ai.response.model").text


def span_prompt(span: Attributes) -> Prompt:
    prompt = prompt_in(span.get(*_MESSAGES))
    spread = span.listed("llm.input_messages") or span.listed("gen_ai.prompt")
    system = span.get("gen_ai.system_instructions").decoded()
    prompt = prompt.filled_from(Prompt(list(map(_message, spread)), [system] if system else [], _tools(span)))
    for name in _REQUESTS:
        if not (prompt.messages and prompt.tools):
            request = prompt_in(span.get(name))
            prompt = prompt.filled_from(request._replace(system=[]) if prompt.messages else request)
    return prompt


def add_span_reply(call: Call, span: Attributes) -> None:
    add_response(call, *span.get(*_RESPONSES))
    spread = span.listed("llm.output_messages") or span.listed("gen_ai.completion")
    text, tool_calls = span.get("ai.response.text", "ai.response.object"), span.get("ai.response.toolCalls").decoded()
    if output := span.get("gen_ai.output").decoded():  # any-agent
        text, tool_calls = (text, output) if output.first().get("tool.name") else (output, tool_calls)
    if text or tool_calls:
        spread = [(text or tool_calls).standing_for({"content": text.value, "tool_calls": tool_calls.value})]
    call.reply = tuple(block for message in spread for block in _reply(_message(message))) or call.reply
    call.response_id = span.get("gen_ai.response.id", "ai.response.id").text or call.response_id
    call.usage = span_usage(span) or call.usage


def _reply(message: Placed) -> tuple[Block, ...]:
    return parse_message(as_dict(message.value) | {"role": Role.ASSISTANT}, message.origin).blocks


def _message(spread: Placed) -> Placed:
    """A message that was spread over attributes, as the chat message that it came from."""
    message = dict(as_dict((spread.get("message") or spread).value))
    if contents := as_list(message.pop("contents", None)):
        message["content"] = [_part(as_dict(as_dict(part).get("message_content"))) for part in contents]
    elif (parts := Placed(message.get("content"), spread.origin).decoded()).first().get("type").text in _PART_TYPES:
        message["content"] = parts.value
    message["tool_calls"] = [as_dict(call).get("tool_call", call) for call in as_list(message.get("tool_calls"))]
    return spread.standing_for({"role": "user"} | message)


def _part(part: dict[str, Any]) -> dict[str, Any]:
    if image := as_dict(part.get("image")):
        return {"type": "image_url", "image_url": image.get("image")}
    return {"type": "text"} | part


def _tools(span: Attributes) -> list[Placed]:
    parameters = span.get("model_request_parameters").decoded()  # Pydantic AI
    tools = [
        *span.get("gen_ai.tool.definitions", "ai.prompt.tools", "gen_ai.request.tools").decoded().elements(),
        *(tool.at("tool", "json_schema") for tool in span.listed("llm.tools")),
    ]
    spread = span.listed("llm.request.functions") or [
        *parameters.get("function_tools").elements(),
        *parameters.get("output_tools").elements(),
    ]
    return tools or [tool.standing_for(_definition(tool)) for tool in spread]


def _definition(tool: Placed) -> dict[str, Any]:
    schema = tool.get("parameters", "input_schema", "parameters_json_schema", "arguments").decoded()
    return {"name": tool.get("name").text, "description": tool.get("description").text, "parameters": schema.value}
