"""The request log that a recording builds. It never sees a header."""

import json
import threading
from datetime import UTC, datetime
from typing import Any

from ctx_audit.shapes import as_dict, as_list

VERSION = 1
# Remote MCP servers are given their credentials in the body.
_CREDENTIALS = {"authorization_token", "authorization", "headers"}


class Recording:
    """Calls keep the order in which they began, whenever they end."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._records: dict[int, dict[str, Any]] = {}
        self._begun = 0

    def begin(self, url: str, body: dict[str, Any]) -> int:
        timestamp = datetime.now(UTC).isoformat(timespec="milliseconds")
        record = {"version": VERSION, "timestamp": timestamp, "url": url, "request": _without_credentials(body)}
        with self._lock:
            self._begun += 1
            self._records[self._begun] = record
            return self._begun

    def answer(self, number: int, response: str) -> None:
        """A JSON reply is kept as an object, an event stream as its text."""
        try:
            kept = _without_credentials(as_dict(json.loads(response)))
        except ValueError:
            kept = None
        with self._lock:
            self._records[number]["response"] = kept or "\n".join(map(_event_line, response.split("\n")))

    def discard(self, number: int) -> None:
        with self._lock:
            del self._records[number]

    def as_log(self) -> bytes:
        with self._lock:
            return "".join(f"{json.dumps(record)}\n" for record in self._records.values()).encode()


def _without_credentials(body: dict[str, Any]) -> dict[str, Any]:
    def cleaned(entry: Any) -> Any:
        return {key: value for key, value in entry.items() if key not in _CREDENTIALS} if as_dict(entry) else entry

    lists = {key: list(map(cleaned, body[key])) for key in ("tools", "mcp_servers") if as_list(body.get(key))}
    return {key: value for key, value in (body | lists).items() if key != "api_key"}


def _event_line(line: str) -> str:
    """Events of the Responses API echo the request's tools."""
    try:
        event = as_dict(json.loads(line.removeprefix("data:"))) if '"tools"' in line else {}
    except ValueError:
        return line
    if "response" not in event:
        return line
    return f"data: {json.dumps(event | {'response': _without_credentials(as_dict(event['response']))})}"
