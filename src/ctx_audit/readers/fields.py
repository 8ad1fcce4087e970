"""Counts, times and texts, as logs write them."""

from datetime import UTC, datetime
from typing import Any

from ctx_audit.model import to_json


def as_text(value: Any) -> str:
    """A string as it is, anything else as the JSON that would be sent."""
    if isinstance(value, str):
        return value
    return "" if value is None else to_json(value)


def as_count(value: Any) -> int | None:
    """A token count. Traces write numbers as strings."""
    if type(value) is int or type(value) is float:
        return int(value) if 0 <= value < 10**15 else None
    return int(value) if isinstance(value, str) and value.isdecimal() and len(value) < 16 else None


def as_time(value: Any) -> float | None:
    """Seconds since the epoch, from ISO 8601 (UTC unless it says otherwise) or an epoch in s, ms, us or ns."""
    if isinstance(value, str) and not value.replace(".", "", 1).isdecimal():
        try:
            moment = datetime.fromisoformat(value)
        except ValueError:
            return None
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    seconds = float(value) if isinstance(value, str) else value
    if not isinstance(seconds, int | float) or not 0 < seconds < 1e20:
        return None
    while seconds > 1e11:
        seconds /= 1000
    return seconds


def first_key(mapping: dict[str, Any], *keys: str) -> str:
    """The first of these spellings that has a value; the first spelling when none has."""
    for key in keys:
        if mapping.get(key) is not None:
            return key
    return keys[0]


def as_score(value: Any) -> float | None:
    """An outcome from 0 to 1, written as a number or a truth value."""
    return float(value) if isinstance(value, int | float) and 0 <= value <= 1 else None
