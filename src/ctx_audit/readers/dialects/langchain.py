"""LangChain's messages: constructors, plain dictionaries, and the `{type, data}` of stored chat histories."""

from typing import Any

from ctx_audit.model import Origin
from ctx_audit.shapes import as_dict, as_list, as_str

_ROLES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool", "function": "tool", "chat": "user"}


def langchain_role(message: dict[str, Any]) -> str:
    """Empty for any other kind of message."""
    if "lc" in message and as_list(message.get("id")):
        kind = as_str(message["id"][-1])
    elif "content" in message or "content" in as_dict(message.get("data")):
        kind = as_str(message.get("type"))
    else:
        return ""
    return _ROLES.get(kind.removesuffix("Chunk").removesuffix("Message").lower(), "")


def langchain_fields(message: dict[str, Any], origin: Origin) -> tuple[dict[str, Any], Origin]:
    """The same message with a role, and its reasoning where providers put it."""
    fields = message
    for key in ("kwargs", "data"):
        if isinstance(message.get(key), dict):
            fields, origin = message[key], origin.child(key)
    reasoning = as_dict(fields.get("additional_kwargs")).get("reasoning_content")
    return {"role": langchain_role(message), "reasoning_content": reasoning, **fields}, origin
