"""The tools, as the protocol lists and calls them."""

import json
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext

from acquisition.fetching.terms import under
from config.errors import FootnotesError
from config.phrases import Phrase, say
from config.spelling import suggestion
from gateway.access.people import Person
from gateway.mcp import pages, runs, searches
from gateway.mcp.shapes import schema_of
from gateway.mcp.tool import Call, Json, Tool
from gateway.mcp.workshop import Workshop
from gateway.runs.clearance import terms_outside_a_run

Context = ServerRequestContext[Any, Any]

TOOLS = {tool.name: tool for tool in (*runs.TOOLS, *searches.TOOLS, *pages.TOOLS)}


def server_of(workshop: Workshop, caller_of: Callable[[Context], Person]) -> Server[Any]:
    listed = types.ListToolsResult(tools=[*map(_declared, TOOLS.values())])

    async def list_tools(_context: Context, _page: object) -> types.ListToolsResult:
        return listed

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        if not (tool := TOOLS.get(params.name)):
            unknown = say("agents.unknown_tool", typed=params.name[:40], mend=suggestion(params.name, TOOLS))
            raise MCPError(types.INVALID_PARAMS, unknown.render())
        call = Call(workshop, caller_of(context), _Progress(context))
        return _result(await workshop.apart(_use(tool, call, params.arguments or {})))

    return Server(
        "footnotes",
        version=version("footnotes"),
        title="Footnotes",
        instructions=say("agents.instructions").render(),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


class _Progress:
    """Tells each change of state. The count only rises, as the protocol demands, toward no known total."""

    def __init__(self, context: Context) -> None:
        self._session = context.session
        self._count = 0
        self._told: Phrase | None = None

    async def __call__(self, state: Phrase) -> None:
        if state != self._told:
            self._count, self._told = self._count + 1, state
            await self._session.report_progress(self._count, message=state.render())


async def _use(tool: Tool, call: Call, arguments: Json) -> Json:
    try:
        await call.app.current.keep_up()  # with what admins have stored since
        with under(terms_outside_a_run(call.person, call.app.configuration.settings)):
            return await tool.use(call, tool.arguments.read(arguments))
    except FootnotesError as error:
        return {"ok": False, "code": error.code, "detail": error.phrase.render()}


def _result(found: Json) -> types.CallToolResult:
    """As text it is JSON too, in which a page's words cannot leave their string."""
    marked = {"untrusted": say("agents.untrusted").render(), "ok": True} | found
    return types.CallToolResult(
        content=[types.TextContent(text=json.dumps(marked, ensure_ascii=False))],
        structured_content=marked,
        is_error=not marked["ok"],
    )


def _declared(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=tool.only_reads,
        destructive_hint=tool.use is runs.cancel,
        open_world_hint=tool.reaches_out,
    )
    schema = tool.arguments.model_json_schema()
    schema.pop("description", None)  # the docstring of a base class, which is not for the agent
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=schema,
        output_schema=schema_of(tool.gives),
        annotations=hints,
    )
