"""What each OpenHands event shows the model. The older kind has `action` or `observation`; the SDK's has `kind`."""

from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass

from ctx_audit.model import Block, Call, Component, Origin, Role, Text, ToolResult, Usage
from ctx_audit.readers.dialects.anthropic import result_parts
from ctx_audit.readers.dialects.messages import parse_content, parse_message
from ctx_audit.readers.dialects.responses import add_response
from ctx_audit.readers.dialects.tools import parse_tools
from ctx_audit.readers.dialects.usage import parse_usage
from ctx_audit.readers.fields import as_count, as_text, as_time
from ctx_audit.readers.placed import Placed
from ctx_audit.shapes import as_dict

_NOT_SHOWN = {
    *("null", "recall", "change_agent_state", "agent_state_changed", "condensation_request"),
    *("ConversationStateUpdateEvent", "ConversationErrorEvent", "CondensationRequest", "PauseEvent", "TokenEvent"),
}
_SDK_RESULTS = ("ObservationEvent", "AgentErrorEvent", "UserRejectObservation")


@dataclass
class Event:
    id: object
    origin: Origin
    time: float | None
    blocks: tuple[Block, ...] = ()
    tools: tuple[Block, ...] = ()
    is_reply: bool = False
    is_whole_reply: bool = False  # the other actions of its response repeat the same blocks
    response_id: str = ""
    model: str = ""
    usage: Usage | None = None
    running_total: Usage | None = None
    forgets: Container[object] = ()  # the ids that a condensation drops; its blocks are the summary

    def forgets_event(self, id: object) -> bool:
        # A range looks through every number for anything else.
        return (isinstance(id, int) or not isinstance(self.forgets, range)) and id in self.forgets


def events_in(records: Iterable[Placed], unknown: Counter[str]) -> list[Event]:
    events = []
    total = None  # the SDK states its running total just ahead of each reply
    for record in records:
        id = record.get("id").text or as_count(as_dict(record.value).get("id")) or 0
        event = Event(id, record.origin, as_time(record.get("timestamp").value))
        kind = record.get("kind").text or record.get("action", "observation").text
        if kind == "recall" and record.get("observation"):
            event.blocks = _recalled(record.get("extras"))
        elif kind in _NOT_SHOWN:
            metrics = record.at("value", "usage_to_metrics").get("agent", "default")
            total = parse_usage(metrics.get("accumulated_token_usage").value) or total
            continue
        elif not _fill(event, kind, record):
            unknown[kind] += 1
        event.running_total = event.running_total or total
        events.append(event)
    return events


def _fill(event: Event, kind: str, record: Placed) -> bool:
    arguments = record.get("args") or record
    from_agent = record.get("source").text == "agent"
    if kind in ("system", "SystemPromptEvent"):
        event.blocks = _content(arguments.get("content", "system_prompt"), Role.SYSTEM)
        event.tools = parse_tools(*arguments.get("tools")).blocks
    elif kind in ("condensation", "Condensation"):
        event.blocks, event.forgets = _content(arguments.get("summary"), Role.USER), _forgotten(arguments)
    elif kind in _SDK_RESULTS or record.get("observation"):
        event.blocks = (_result(record),)
    elif from_agent and record.get("action", "tool_call", "llm_message"):
        _fill_reply(event, record)
    elif record.get("action", "llm_message"):
        text = arguments.get("content", "command", "code") or record.at("llm_message", "content")
        event.blocks = _content(text, Role.USER) + _content(record.get("extended_content"), Role.USER)
    else:
        return False
    return True


def _fill_reply(event: Event, record: Placed) -> None:
    event.is_reply, event.response_id = True, record.get("llm_response_id").text
    event.running_total = parse_usage(record.at("llm_metrics", "accumulated_token_usage").value)
    if response := record.at("tool_call_metadata", "model_response"):
        call = Call(record.origin)
        add_response(call, *response)
        event.blocks, event.usage, event.response_id = call.reply, call.usage, call.response_id
        event.model, event.is_whole_reply = call.model or "", True
    elif record.get("tool_call"):
        message = {
            "role": "assistant",
            "content": record.get("thought").value,
            "tool_calls": [record.value["tool_call"]],
        }
        event.blocks = parse_message(*record.standing_for(message)).blocks
    elif record.get("llm_message"):
        event.blocks = _content(record.at("llm_message", "content"), Role.ASSISTANT)
    else:  # before function calling, a command was prose
        texts = (record.at("args", key) for key in ("thought", "content", "command", "code", "browser_actions"))
        event.blocks = tuple(block for text in texts for block in _content(text, Role.ASSISTANT))


def _result(record: Placed) -> Block:
    metadata = record.get("tool_call_metadata") or record
    observation = record.get("observation")
    content = record.get("content", "error", "rejection_reason") or observation.get("content", "output")
    failed = observation.text == "error" or bool(record.get("error") or observation.get("is_error"))
    call_id, name = metadata.get("tool_call_id").text, metadata.get("function_name", "tool_name").text
    result = ToolResult(result_parts(*content), call_id, name, failed)
    return Block(result, Role.TOOL if call_id else Role.USER, content.origin)


def _recalled(extras: Placed) -> tuple[Block, ...]:
    texts = [
        extras.get("repo_instructions"),
        *(x.get("content") for x in extras.get("microagent_knowledge").elements()),
    ]
    return tuple(Block(Text(as_text(t.value)), Role.USER, t.origin, component=Component.MEMORY) for t in texts if t)


def _forgotten(arguments: Placed) -> Container[object]:
    if ids := arguments.get("forgotten_event_ids"):
        return {id.text or as_count(id.value) for id in ids.elements()}
    first, last = (as_count(arguments.get(f"forgotten_events_{end}_id").value) or 0 for end in ("start", "end"))
    return range(first, last + 1) if last else ()


def _content(content: Placed, role: Role) -> tuple[Block, ...]:
    return parse_content(content.value, role, content.origin).blocks
