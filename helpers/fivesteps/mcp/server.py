"""Serve a toolbox. The protocol only carries calls: the toolbox still checks, runs and records each one."""

from collections.abc import Callable
from typing import Any

import anyio
from anyio import to_thread
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from fivesteps.conversation import Call
from fivesteps.tools import Tool, Toolbox, User, Waiting
from fivesteps.tools.access import as_user


def mcp_server(
    toolbox: Toolbox,
    *,
    user: User | int | str | None = None,
    name: str = "fivesteps",
    approve: Callable[[Call], bool] | None = None,
    approver: User | int | str | None = None,
) -> Server[Any]:
    """An MCP server that makes every call as `user`. Nothing that a client sends can change who that is.

    Args:
        approve: Asks a person about one write, and may block. Without it, no write is listed or run.
        approver: Who that person is, for the audit log.
    """
    if not isinstance(toolbox, Toolbox):
        raise TypeError("mcp_server takes a Toolbox: mcp_server(Toolbox([your_tool])).")
    user, approver = as_user(user), as_user(approver)

    async def list_tools(context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        offered = [tool for tool in toolbox.offered_to(user) if approve or not tool.writes]
        return types.ListToolsResult(tools=[_listing(tool) for tool in offered])

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        call = Call(f"mcp_{context.request_id}", params.name, params.arguments)
        [result] = await toolbox.call_all_async([call], user=user)
        if approve and isinstance(result, Waiting):
            # If the client cancels while the person thinks, a late yes runs nothing.
            decision = await to_thread.run_sync(approve, result.call, abandon_on_cancel=True)
            result = await result.decide_async(decision, approver)
        return types.CallToolResult(content=[types.TextContent(text=result.content)], is_error=not result.ok)

    return Server(name, on_list_tools=list_tools, on_call_tool=call_tool)


def serve_stdio(server: Server[Any]) -> None:
    """Serve the program that started this one, over stdin and stdout, until it hangs up."""

    async def serve() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(serve)


def _listing(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.schema,
        annotations=types.ToolAnnotations(read_only_hint=not tool.writes),
    )
