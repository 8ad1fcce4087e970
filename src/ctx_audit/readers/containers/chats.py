"""Tells a stored list of chat messages to a transcript."""

from collections.abc import Iterable
from dataclasses import replace

from ctx_audit.model import Block, Call, Role, Text, ToolCall, ToolResult
from ctx_audit.readers.containers.transcript import Transcript
from ctx_audit.readers.dialects.messages import is_message, parse_message
from ctx_audit.readers.dialects.responses import add_billing, add_response
from ctx_audit.readers.fields import as_time
from ctx_audit.readers.placed import Placed
from ctx_audit.shapes import as_dict, as_list, as_str


def is_chat(value: object) -> bool:
    return any(map(is_message, as_list(value)[:5]))


def tell(transcript: Transcript, messages: Iterable[Placed], results_as_user: bool = False) -> None:
    """`results_as_user` is for agents that write commands in prose and get the output back as a user's message."""
    open_call: Call | None = None
    in_items = False
    for message in messages:
        fields = as_dict(message.value)
        is_response = fields.get("object") == "response"
        blocks = _reply_in(message) if is_response else parse_message(*message).blocks
        # The Responses API spreads one reply over several items.
        is_item = "role" not in fields and as_str(fields.get("type")).endswith(("_call", "reasoning"))
        if not (blocks[0].role is Role.ASSISTANT if blocks else fields.get("role") == "assistant" or is_response):
            if refused := as_dict(message.at("extra", "response").value):
                # mini-swe-agent drops a reply that it cannot parse, and keeps the bill with its complaint.
                add_billing(transcript.reply((), message.origin), message.standing_for(refused))
                open_call = None
            is_result = results_as_user and open_call and not _calls_tools(open_call)
            transcript.add(_as_result(blocks) if is_result else blocks)
            open_call = None
        elif fields.get("is_demo"):
            transcript.add(blocks)
        elif open_call and (is_item or in_items):
            transcript.continue_reply(open_call, blocks)
        else:
            extra = message.get("extra")
            open_call = transcript.reply(blocks, message.origin)
            add_billing(open_call, extra.get("response") or message)
            time = message.get("timestamp") or extra.get("timestamp") or extra.at("response", "created")
            open_call.time = as_time(time.value)
        in_items = is_item


def _reply_in(response: Placed) -> tuple[Block, ...]:
    call = Call(response.origin)
    add_response(call, *response)
    return call.reply


def _calls_tools(call: Call) -> bool:
    return any(isinstance(block.content, ToolCall) for block in call.reply)


def _as_result(blocks: tuple[Block, ...]) -> list[Block]:
    return [
        replace(block, content=ToolResult((block.content,)))
        if isinstance(block.content, Text) and block.role is Role.USER
        else block
        for block in blocks
    ]
