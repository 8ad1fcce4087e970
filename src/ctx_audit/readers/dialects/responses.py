"""Replies and billed usage, in any dialect."""

from typing import Any

from ctx_audit.model import Block, Call, Origin, Role, Usage
from ctx_audit.readers.dialects.messages import parse_content, parse_message
from ctx_audit.readers.shapes import as_count, as_dict, as_list, as_str, first_key


def add_response(call: Call, response: Any, origin: Origin) -> None:
    body = as_dict(response)
    if isinstance(body.get("body"), dict):
        body, origin = body["body"], origin.child("body")
    call.usage = parse_usage(body.get(first_key(body, "usage", "usageMetadata", "usage_metadata")))
    call.response_id = as_str(body.get("id") or body.get("responseId"))
    call.model = call.model or as_str(body.get("model") or body.get("modelVersion")) or None
    call.reply = _reply(body, origin)


def parse_usage(value: Any) -> Usage | None:
    """A provider's usage object. Anthropic and Bedrock leave cached tokens out of their input figure."""
    usage = as_dict(value)

    def count(*keys: str) -> int | None:
        return as_count(usage.get(first_key(usage, *keys)))

    output = count("output_tokens", "completion_tokens", "outputTokens", "candidatesTokenCount")
    read = count("cache_read_input_tokens", "cacheReadInputTokens", "cachedContentTokenCount")
    write = count("cache_creation_input_tokens", "cacheWriteInputTokens")
    details = as_dict(usage.get("prompt_tokens_details") or usage.get("input_tokens_details"))
    whole = count("prompt_tokens", "promptTokenCount")
    bare = count("input_tokens", "inputTokens")
    if whole is None and details:
        whole = bare
    if whole is not None:
        read = as_count(details.get("cached_tokens")) if read is None else read
        write = as_count(details.get("cache_write_tokens")) if write is None else write
        return Usage(whole, read, write, output)
    if bare is None:
        return None
    long = as_count(as_dict(usage.get("cache_creation")).get("ephemeral_1h_input_tokens"))
    return Usage(bare + (read or 0) + (write or 0), read, write, output, long)


def _reply(body: dict[str, Any], origin: Origin) -> tuple[Block, ...]:
    for key, inner in (("choices", "message"), ("candidates", "content")):
        if as_list(body.get(key)):
            return parse_message(as_dict(body[key][0]).get(inner), origin.child(key, 0, inner)).blocks
    output = body.get("output")
    if isinstance(output, dict):
        return parse_message(output.get("message"), origin.child("output", "message")).blocks
    if isinstance(output, list):
        items = (parse_message(item, origin.child("output", index)) for index, item in enumerate(output))
        return tuple(block for item in items for block in item.blocks)
    return parse_content(body.get("content"), Role.ASSISTANT, origin.child("content")).blocks
