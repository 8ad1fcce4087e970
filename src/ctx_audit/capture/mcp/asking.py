"""Lists the tools of servers, through the official SDK. No tool is ever called."""

import logging
import os
import signal
import sys
import tempfile
import threading
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any, NamedTuple, TextIO

import anyio
import httpx2
from mcp import Client, Tool
from mcp.client import SendNext
from mcp.client.sse import sse_client
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from pydantic import ValidationError

from ctx_audit.capture.mcp.processes import leaving_nothing
from ctx_audit.capture.mcp.servers import Server
from ctx_audit.model import AuditError
from ctx_audit.shapes import as_dict, as_str

_AT_ONCE = 4
_STDERR_TAIL = 2000


class Listing(NamedTuple):
    tools: list[dict[str, Any]]
    instructions: str
    protocol: str
    faults: list[str]  # of tools that are not valid MCP


def ask(servers: Sequence[Server], timeout: float) -> dict[str, Listing | str]:
    """Each server's listing, or why there is none. Every program that was started has ended on return."""
    # The SDK logs a traceback for each stray line that a server prints.
    logging.getLogger("mcp").addHandler(logging.NullHandler())
    answers: dict[str, Listing | str] = {}
    anyio.run(_ask_all, servers, timeout, answers)
    if len(answers) < len(servers):
        raise AuditError("interrupted")
    return {server.name: answers[server.name] for server in servers}


async def _ask_all(servers: Sequence[Server], timeout: float, answers: dict[str, Listing | str]) -> None:
    slots = anyio.Semaphore(_AT_ONCE)

    async def ask_one(server: Server) -> None:
        async with slots:
            answers[server.name] = await _answer(server, timeout)

    async with anyio.create_task_group() as watch:
        async with anyio.create_task_group() as work:
            if sys.platform != "win32" and threading.current_thread() is threading.main_thread():
                await watch.start(_cancel_on_signal, work.cancel_scope)
            for server in servers:
                work.start_soon(ask_one, server)
        watch.cancel_scope.cancel()


async def _cancel_on_signal(scope: anyio.CancelScope, *, task_status: Any) -> None:
    """A server runs in a session of its own, so a signal that ends this program would leave it running."""
    with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, signal.SIGHUP) as signals:
        task_status.started()
        async for _ in signals:
            scope.cancel()


async def _answer(server: Server, timeout: float) -> Listing | str:
    reasons: list[str] = []
    statuses: list[int] = []
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as stderr, anyio.move_on_after(timeout):
        # Some old servers quit at the new protocol's first request, and some speak only SSE.
        for is_old in (True,) if server.is_sse else (False, True):
            try:
                return await _listing(server, is_old, stderr, statuses)
            except Exception as error:
                reasons.append(_reason(error, server, stderr, statuses))
        return reasons[0]
    return reasons[0] if reasons else f"no answer within {timeout:g} seconds; --timeout allows more"


async def _listing(server: Server, is_old: bool, stderr: TextIO, statuses: list[int]) -> Listing:
    tools: list[Any] = []

    async def take_tools(message: Any, send: SendNext) -> Any:
        """Takes them as they were sent, before the SDK can refuse a whole page for one of them."""
        result = await send(message)
        if message.method != "tools/list" or not isinstance(result.get("tools"), list):
            return result
        tools.extend(result["tools"])
        return {**result, "tools": []}

    transport = _transport(server, is_old, stderr, statuses)
    async with Client(transport, mode="legacy" if is_old else "auto", cache=None, middleware=[take_tools]) as client:
        cursors: list[str | None] = [None] if client.server_capabilities.tools is not None else []
        for cursor in cursors:
            page = await client.list_tools(cursor=cursor)
            if page.next_cursor is not None:  # an empty string is a cursor too
                if page.next_cursor in cursors:
                    raise AuditError("its list of tools never ends: it gives the same page again")
                cursors.append(page.next_cursor)
        named = [tool for tool in tools if as_str(as_dict(tool).get("name"))]
        faults = [f"{as_dict(tool).get('name') or 'a tool'} ({fault})" for tool in tools if (fault := _fault_of(tool))]
        return Listing(named, client.instructions or "", client.protocol_version, faults)


def _fault_of(tool: Any) -> str:
    try:
        schema = Tool.model_validate(tool, by_name=False).input_schema
    except ValidationError as error:
        return _first_fault(error)
    return "" if schema.get("type") == "object" else "inputSchema: its type must be object"


def _first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    return ": ".join(filter(None, (".".join(map(str, fault["loc"])), fault["msg"])))


@asynccontextmanager
async def _transport(server: Server, is_old: bool, stderr: TextIO, statuses: list[int]) -> AsyncIterator[Any]:
    async def note(response: httpx2.Response) -> None:
        statuses.append(response.status_code)

    if server.command:
        env = {**os.environ, **server.env}
        with leaving_nothing(server.command, env, server.cwd) as (program, *arguments):
            parameters = StdioServerParameters(command=program, args=arguments, env=env, cwd=server.cwd)
            async with stdio_client(parameters, stderr) as streams:
                yield streams
    elif is_old:
        async with sse_client(server.url, dict(server.headers)) as streams:
            yield streams
    else:
        async with (
            httpx2.AsyncClient(headers=dict(server.headers), timeout=None, event_hooks={"response": [note]}) as http,
            streamable_http_client(server.url, http_client=http) as streams,
        ):
            yield streams


def _reason(error: BaseException, server: Server, stderr: TextIO, statuses: list[int]) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, httpx2.HTTPStatusError):
        statuses = [error.response.status_code]
    if statuses and statuses[-1] >= 300:
        hint = "; it wants credentials, which a header can give" if statuses[-1] in (401, 403) else ""
        return f"it answered with HTTP {statuses[-1]}{hint}"
    if isinstance(error, ValidationError):
        return f"its answer is not valid MCP: {_first_fault(error)}"
    if isinstance(error, OSError) and server.command:
        return f"{error.filename or server.command[0]} cannot be started: {error.strerror}"
    stderr.seek(max(os.fstat(stderr.fileno()).st_size - _STDERR_TAIL, 0))
    last_words = stderr.read().strip().rpartition("\n")[2]
    return (str(error) or type(error).__name__) + (f"; its last words: {last_words}" if last_words else "")
