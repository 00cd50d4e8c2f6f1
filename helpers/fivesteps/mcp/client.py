"""Use an MCP server's tools. They become ordinary Tools, so our toolbox guards them like any other."""

import logging
import math
import sys
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from typing import Any, TextIO, cast

import anyio
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client, types
from mcp.server import MCPServer, Server

from fivesteps.conversation import Json
from fivesteps.mcp.foreign import local_names, value_of
from fivesteps.tools import Tool, ToolError, stop_with
from fivesteps.tools.arguments import clip
from fivesteps.tools.results import OUTCOME_UNKNOWN

MAX_PAGES = 100
MAX_DESCRIPTION = 2000

AnyServer = StdioServerParameters | Server[Any] | MCPServer
Send = Callable[[str, Json], types.CallToolResult]

log = logging.getLogger("fivesteps")


@contextmanager
def mcp_tools(
    server: AnyServer,
    *,
    read_only: Collection[str] = (),
    prefix: str = "",
    timeout: float = 10,
    start_timeout: float = 30,
) -> Iterator[list[Tool]]:
    """Connect, and give the server's tools, which work until the `with` block ends.

    The connection has an event loop on a thread of its own, so this works in scripts and notebooks alike.

    Args:
        server: A command to start, or a server object to use in memory.
        read_only: The server's names for the tools that may run without approval. Its own hints are ignored.
        prefix: Goes before each name, to keep two servers' tools apart.
        timeout: Seconds for each call.
        start_timeout: Seconds for the server to start and list its tools.
    """
    if not isinstance(server, StdioServerParameters | Server | MCPServer):
        raise TypeError("mcp_tools takes mcp.StdioServerParameters(command=..., args=[...]), or a server.")
    if isinstance(read_only, str):
        raise TypeError(f"read_only takes a list, such as [{read_only!r}].")

    with start_blocking_portal() as portal:
        connection = portal.wrap_async_context_manager(_connect(server, start_timeout))
        try:
            client, listed = connection.__enter__()
        except Exception as error:
            raise ConnectionError(
                f"The MCP server did not list its tools ({_cause(error, start_timeout)}). "
                "Check its command, and read what it wrote to stderr."
            ) from error
        connected = True

        def send(name: str, arguments: Json) -> types.CallToolResult:
            if not connected:
                raise ToolError("Not run: the connection to this tool's server has been closed.")
            pending = portal.start_task_soon(client.call_tool, name, arguments)
            with stop_with(pending.cancel):  # at a timeout, the server is told to stop too
                return cast(types.CallToolResult, pending.result())

        try:
            yield _as_tools(listed, send, set(read_only), prefix, timeout)
        finally:
            connected = False
            connection.__exit__(None, None, None)  # given your exception, it would wrap it in a group


@asynccontextmanager
async def _connect(server: AnyServer, seconds: float) -> AsyncIterator[tuple[Client, dict[str, types.Tool]]]:
    # A child process needs a real file for its stderr, and a notebook's sys.stderr is not always one.
    stderr = cast(TextIO, sys.__stderr__)
    target = stdio_client(server, errlog=stderr) if isinstance(server, StdioServerParameters) else server
    with anyio.fail_after(seconds) as starting:
        async with Client(target) as client:
            listed = await _list_tools(client)
            starting.deadline = math.inf
            yield client, listed


async def _list_tools(client: Client) -> dict[str, types.Tool]:
    listed: dict[str, types.Tool] = {}
    cursor = None
    for _ in range(MAX_PAGES):
        page = await client.list_tools(cursor=cursor)
        listed |= {tool.name: tool for tool in page.tools}
        if (cursor := page.next_cursor) is None:
            return listed
    raise ValueError(f"its list has more than {MAX_PAGES} pages")


def _as_tools(
    listed: dict[str, types.Tool], send: Send, read_only: set[str], prefix: str, timeout: float
) -> list[Tool]:
    from fivesteps.mcp.validation import UnusableSchema, validator  # slow to import, and servers need none

    if unknown := read_only - listed.keys():
        raise ValueError(f"read_only names {sorted(unknown)}, but the server's tools are {sorted(listed)}.")
    tools = []
    for name, local_name in local_names(listed, prefix).items():
        schema, writes = listed[name].input_schema, name not in read_only
        try:
            validate = validator(schema)
        except UnusableSchema as problem:
            log.warning("The MCP tool %r is left out: %s", clip(name, 80), problem)
            continue
        description = clip(listed[name].description or "", MAX_DESCRIPTION)
        function = partial(_call, send, name, writes)
        tools.append(
            Tool(function, local_name, description, schema, validate, timeout, writes, parallel=not writes)
        )
    return tools


def _call(send: Send, name: str, writes: bool, /, **arguments: Any) -> Any:
    try:
        result = send(name, arguments)
    except ToolError:
        raise
    except Exception as error:
        if writes:  # the server may have done it, and died before it could say so
            raise ToolError(OUTCOME_UNKNOWN) from error
        raise
    return value_of(result)


def _cause(error: BaseException, seconds: float) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return f"no reply within {seconds:g} s" if isinstance(error, TimeoutError) else clip(error, 200)
