"""What a variable's name, or a time format, says about how often a value changes."""

import re
from functools import lru_cache

from ctx_audit.model import Volatility

_NOW = r"(?:(?:current|curr|cur|todays?|now|local|utc|system|server|formatted|iso)_)"
_SUFFIX = r"(?:_(?:str|string|text|iso|utc|local|formatted|block|section|context|info|json))*"

# Each pattern is matched against the whole of the last word group, in snake case. The first match counts.
_EVIDENCE = [
    (rf"(?:{_NOW}|date_?time_|time_)*(?:utc)?now|{_NOW}*(?:date_?(?:and_)?time|timestamp)", Volatility.CALL, "clock"),
    (rf"{_NOW}+time|(?:elapsed|remaining)_(?:time|seconds|minutes)", Volatility.CALL, "clock"),
    (rf"{_NOW}*today|{_NOW}+(?:date|day|weekday)|date_(?:today|now)|date|day_of_week", Volatility.DAY, "date"),
    (r"(?:\w+_)?(?:request|trace|span|correlation|message|call|turn)_(?:id|uuid)|nonce", Volatility.CALL, "id"),
    (
        r"(?:(?:current|active|user|agent|parent)_)?(?:session|conversation|thread|chat|run)_(?:id|uuid)|uuid4?",
        Volatility.CONVERSATION,
        "id",
    ),
    (r"random(?:_(?:id|seed|number|value|token))?", Volatility.CALL, "random"),
    (
        r"(?:\w+_)?(?:turn|step|message|iteration)s?_(?:count|counter|number|num|index)"
        r"|(?:current|remaining)_(?:turn|step|iteration|token)s?|(?:turn|step|iteration|token)s_(?:left|remaining|used)",
        Volatility.CALL,
        "counter",
    ),
    (r"(?:conversation|dialog|dialogue|turn|current)_state|tools_called", Volatility.CALL, "state"),
    (r"git_(?:status|diff|log)|recent_commits", Volatility.CONVERSATION, "git"),
    (
        r"(?:retrieved|relevant|rag)_(?:context|docs|documents|chunks|passages|memories)|search_results",
        Volatility.CALL,
        "retrieval",
    ),
    (
        r"(?:(?:user|recalled|stored|long_term)_)?memories|(?:user|long_term)_memory|memory_context",
        Volatility.CONVERSATION,
        "memory",
    ),
]
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+")
_LONGEST_NAME = 80
_STRFTIME_CLOCK = re.compile(r"%[-#_0]?[HIMSfXcTRrsklp+]")
_PATTERN_CLOCK = re.compile(r"[Hh]|mm|ss|LT|LLL|\bp+\b|Pp|^[xX]$")
_QUOTED = re.compile(r"'[^']*'|\[[^\]]*\]")


def snake_case(name: str) -> str:
    return "_".join(_WORD.findall(name)).lower()


@lru_cache(maxsize=4096)
def volatility_of_name(name: str) -> tuple[Volatility, str]:
    """The volatility and kind that a name such as `now`, `requestId` or `state.turn_count` suggests."""
    *owners, last = name[-_LONGEST_NAME:].split(".")
    words = snake_case(last)
    # `order.date` and `message.timestamp` are fields of a record, not the present.
    is_field = bool(owners) and not re.search("runtime|env|sys|context|ctx|self|this", owners[-1].lower())
    if is_field and words in ("date", "timestamp", "datetime", "uuid"):
        return Volatility.UNKNOWN, ""
    for pattern, volatility, kind in _EVIDENCE:
        if re.fullmatch(f"(?:{pattern}){_SUFFIX}", words):
            return volatility, kind
    return Volatility.UNKNOWN, ""


def volatility_of_time_format(time_format: str) -> tuple[Volatility, str]:
    """What is left of a clock after a strftime format, or a pattern such as `yyyy-MM-dd HH:mm`."""
    if "%" in time_format:
        has_time = _STRFTIME_CLOCK.search(time_format)
    else:
        has_time = _PATTERN_CLOCK.search(_QUOTED.sub("", time_format))
    return (Volatility.CALL, "clock") if has_time else (Volatility.DAY, "date")
