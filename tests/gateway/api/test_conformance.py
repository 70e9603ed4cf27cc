"""schemathesis against the gateway's own OpenAPI document.

`TEST_FUZZ_SECONDS=600` lets it go on for that long, from a new seed.
"""

import asyncio
import os
import sys
from pathlib import Path

import pytest

from acquisition.transport.addresses import AddressGuard
from acquisition.transport.failures import RequestFailed
from adapters.outbound import Refused
from config.phrases import verbatim
from config.settings.search import SearchSettings
from tests.fakes.searxng import Searxng
from tests.gateway.api.client import form
from tests.support.gateway import ADMIN_TOKEN

SECONDS = int(os.environ.get("TEST_FUZZ_SECONDS", "0"))
CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance,ignored_auth"
)
NOT_SENT = verbatim("This test lets nothing out.")


@pytest.fixture
async def sealed(monkeypatch, stack):
    """The options of a gateway in which no generated address is looked up or reached, even on loopback."""

    async def refuse(_guard, _host, *_arguments, **_options):
        raise RequestFailed(NOT_SENT, code="private_address")

    monkeypatch.setattr(AddressGuard, "check", refuse)
    monkeypatch.setattr(
        "notifications.hooks.through_apprise._notify", lambda _: Refused("destination", NOT_SENT)
    )
    searxng = await stack.enter_async_context(Searxng())
    searxng.results = []
    providers = (name for name in SearchSettings.model_fields if name.endswith("_url"))
    return {f"FOOTNOTES_SEARCH__{name.upper()}": searxng.url() for name in providers} | {
        "FOOTNOTES_ACQUISITION__ALLOWED_DOMAINS": "nothing.invalid",
        "FOOTNOTES_ACQUISITION__PRIVATE_HOSTS": "",
        "FOOTNOTES_RUNS__WAITING": "10000",  # a full queue is rightly a 503
    }


@pytest.mark.thorough
@pytest.mark.timeout(600 + 2 * SECONDS)
async def test_no_request_gives_a_5xx_or_a_reply_outside_the_document(
    open_api, sealed, on_either_database, tmp_path
):
    api = await open_api(**sealed, **on_either_database)
    await api.completed("libraries/notes/files", data=form(("tides.txt", b"The spring tide is six metres.")))
    effort = (
        ["--max-time", str(SECONDS), "--phases", "examples,coverage,fuzzing,stateful"]
        if SECONDS
        else ["--seed", "1", "--max-examples", "8", "--phases", "examples,fuzzing"]
    )

    schemathesis = await asyncio.create_subprocess_exec(
        Path(sys.executable).with_name("schemathesis"),
        *("run", f"{api.gateway.url}/api/v1/openapi.json", "--checks", CHECKS, *effort),
        *("--header", f"Authorization: Bearer {ADMIN_TOKEN}", "--max-redirects", "0"),
        *("--suppress-health-check", "all", "--request-timeout", "120", "--no-color"),
        cwd=tmp_path,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    output = (await schemathesis.communicate())[0].decode(errors="replace")

    print(output)  # noqa: T201 - shown on failure, and with -s
    assert schemathesis.returncode == 0
