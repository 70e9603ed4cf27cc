"""What the fakes of both protocols share."""

import asyncio
import inspect
import json
from dataclasses import replace

from aiohttp import web
from pydantic import BaseModel

from tests.fakes.models.script import Error, Reply

PIECES = 5


class FakeModel:
    """`script` is a reply, or a function (async too) from `Asked` to one.

    A reply is text, a dict, a pydantic model, a `Reply` or an `Error`.
    """

    def __init__(
        self,
        script="Hello.",
        *,
        key=None,
        delay=0,
        outputs=("json_schema", "json_object", "plain"),
        context_window=None,
        port=0,
    ):
        self.port = port
        self.script, self.key, self.delay = script, key, delay
        self.outputs, self.context_window = outputs, context_window
        self.streams = True
        self.requests = []
        self.active = self.most_active = 0
        self._held = lambda asked: False
        self._released = asyncio.Event()
        self._script_errors = []

    async def __aenter__(self):
        app = web.Application(client_max_size=2**26)
        app.add_routes(self.routes())
        self._runner = web.AppRunner(app, handler_cancellation=True, access_log=None, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port).start()
        self.origin = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.url = f"{self.origin}/v1"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()
        if self._script_errors:  # the client saw only a 500, and may have coped
            raise self._script_errors[0]

    def endpoint(self, **values):
        return {"kind": self.kind, "base_url": self.url, "context_window": 32_000} | values

    def settings(self, *, price=None, **endpoint):
        """The sections that make this server's `fake/model` the default. `price` is (input, output)."""
        prices = {"fake/model": {"input": price[0], "output": price[1]}} if price else {}
        return {
            "endpoints": {"fake": self.endpoint(**endpoint)},
            "models": {"default": "fake/model"},
            "prices": prices,
        }

    def hold(self, which=lambda asked: True):
        """Requests are logged, and get no answer until `release`."""
        self._held = which
        self._released.clear()

    def release(self):
        self._released.set()

    async def handle(self, request):
        asked = self.parse(
            await request.json(), {name.lower(): value for name, value in request.headers.items()}
        )
        self.requests.append(asked)
        self.active += 1
        self.most_active = max(self.most_active, self.active)
        try:
            if self._held(asked):
                await self._released.wait()
            await asyncio.sleep(self.delay)
            reply = self._objection(asked) or await self._scripted(asked)
        finally:
            self.active -= 1
        if isinstance(reply, Error):
            return await self._fail(request, reply)
        if self.streams and asked.body.get("stream"):
            return await self._stream(request, asked, reply)
        if reply.ending not in self.ENDINGS:
            return await self._fail(request, _as_error(reply.ending))
        return web.json_response(self.whole(asked, reply))

    def _objection(self, asked):
        if self.key and self.key not in (
            asked.headers.get("x-api-key"),
            asked.headers.get("authorization", "")[7:],
        ):
            return Error("bad_key")
        if asked.output not in self.outputs:
            return Error("bad_request", f"The format {asked.output} is not supported by this model.")
        if asked.schema and not _is_strict(asked.schema):
            return Error("bad_request", "Invalid schema: every key must be required, and no other allowed.")
        if self.context_window and _tokens(asked.system + asked.user) > self.context_window:
            return Error("too_large")
        return None

    async def _scripted(self, asked):
        try:
            reply = self.script(asked) if callable(self.script) else self.script
            reply = await reply if inspect.isawaitable(reply) else reply
        except Exception as error:
            self._script_errors.append(error)
            raise
        if isinstance(reply, Error):
            return reply
        if isinstance(reply, BaseModel):
            reply = reply.model_dump_json()
        if not isinstance(reply, Reply):
            reply = Reply(reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False))
        counted = (_tokens(asked.system + asked.user), _tokens(reply.reasoning + reply.text))
        return replace(
            reply, model=reply.model or asked.model, usage=counted if reply.usage is True else reply.usage
        )

    async def _fail(self, request, error):
        if error.kind == "hang":
            await asyncio.Event().wait()
        if error.kind == "drop":
            request.transport.abort()
            return web.Response()
        if error.kind == "html":
            return web.Response(
                status=error.status or 502, text="<h1>Bad gateway</h1>", content_type="text/html"
            )
        status, body = self.error(error)
        return web.json_response(body, status=error.status or status, headers=error.headers)

    async def _stream(self, request, asked, reply):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        size = len(reply.text) // PIECES + 1
        for event in self.opening(
            asked, reply, [reply.text[at : at + size] for at in range(0, len(reply.text), size)]
        ):
            await response.write(self.framed(event))
            await asyncio.sleep(reply.pause)
        while reply.ending == "hang":
            await response.write(self.KEEP_ALIVE)
            await asyncio.sleep(0.05)
        if isinstance(reply.ending, Error):
            await response.write(self.framed(self.error(reply.ending)[1]))
        elif reply.ending != "drop":
            await response.write(b"".join(map(self.framed, self.closing(asked, reply))))
        return response


def _as_error(ending):
    return ending if isinstance(ending, Error) else Error(ending)


def _tokens(text):
    return len(text) // 4 + 1


def _is_strict(schema):
    if schema.get("type") == "object":
        keys = set(schema.get("properties", ()))
        if schema.get("additionalProperties") is not False or set(schema.get("required", ())) != keys:
            return False
    inner = [
        *schema.get("properties", {}).values(),
        *schema.get("$defs", {}).values(),
        *schema.get("anyOf", ()),
    ]
    return all(map(_is_strict, inner + ([schema["items"]] if "items" in schema else [])))
