"""The API as a test calls it. Every reply is held to its operation's declaration, to the last field."""

import json
import re

import aiohttp

from gateway.http.api import PREFIX
from gateway.http.api.document import refusals
from gateway.http.api.resources import OPERATIONS
from tests.gateway.talking import QUESTION
from tests.support.waiting import eventually


def asking(site, **options):
    return {"question": f"{QUESTION} {site.url('/tarn')}", "web": False, **options}


def form(*files):
    data = aiohttp.FormData(quote_fields=False)
    for name, content in files:
        data.add_field("file", content, filename=name)
    return data


class Client:
    def __init__(self, gateway, http):
        self.gateway = gateway
        self.http = http

    async def ask(self, method, path, body=None, **options):
        """The response, with its JSON as `said`."""
        response = await self.http.request(method, path, json=body, **options)
        content = response.content_bytes = await response.read()
        response.said = json.loads(content) if content and "json" in response.content_type else None
        _hold_to_declaration(method, response, content)
        return response

    async def ok(self, method, path, body=None, **options):
        response = await self.ask(method, path, body, **options)
        assert response.ok, response.said
        return response.said

    async def get(self, path, **query):
        return await self.ok("GET", path, params=query)

    async def post(self, path, body=None, **options):
        return await self.ok("POST", path, body, **options)

    async def status(self, method, path, body=None, **options):
        return (await self.ask(method, path, body, **options)).status

    async def listed(self, path, field="id", **query):
        return [each[field] for each in (await self.get(path, **query))["items"]]

    async def until(self, run, status):
        async def probe():
            now = await self.get(f"runs/{run['id']}")
            assert now["status"] == status or not now["finished_at"], now["detail"]
            return now if now["status"] == status else None

        return await eventually(probe)

    async def completed(self, path, body=None, **options):
        return await self.until(await self.post(path, body, **options), "completed")


async def frames(response):
    """Each event of a stream as its fields. A comment is the field without a name."""
    while frame := await response.content.readuntil(b"\n\n"):
        yield dict(line.split(": ", 1) for line in frame.decode().strip().splitlines())


def _hold_to_declaration(method, response, content):
    path = response.url.raw_path.removeprefix(PREFIX)
    for operation in OPERATIONS:
        if operation.method == method and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", operation.path), path):
            assert response.status in (operation.status, *refusals(operation)), response.said
            if response.ok and isinstance(operation.reply, type):
                operation.reply.model_validate_json(content, extra="forbid", strict=True)
            return
