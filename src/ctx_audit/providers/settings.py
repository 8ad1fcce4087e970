"""Lenient access to a request's settings and schemas, in which any field may be of any type."""

from collections.abc import Mapping
from typing import Any, NamedTuple


def dig(value: Any, *keys: str) -> Any:
    """The value at a path of keys; None where the path ends early."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def members(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def elements(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


class ToolChoice(NamedTuple):
    forced: bool = False  # the reply must call a tool
    name: str = ""  # the one that it must call


def tool_choice(settings: Mapping[str, Any]) -> ToolChoice:
    """The choice in Anthropic's, OpenAI's or Bedrock's spelling."""
    choice = settings.get("tool_choice") or settings.get("function_call") or dig(settings, "toolConfig", "toolChoice")
    name = string(dig(choice, "name") or dig(choice, "function", "name") or dig(choice, "tool", "name"))
    mode = string(choice) or dig(choice, "type") or next(iter(members(choice)), "")
    return ToolChoice(bool(name) or mode in ("any", "required"), name)


def claude_setting(settings: Mapping[str, Any], name: str) -> Any:
    """Bedrock's Converse API passes Claude's own settings in a field of their own."""
    return settings.get(name) or dig(settings, "additionalModelRequestFields", name)


def media_resolution(settings: Mapping[str, Any]) -> str:
    config = settings.get("generationConfig") or settings.get("generation_config")
    return string(dig(config, "mediaResolution") or dig(config, "media_resolution")) if config else ""
