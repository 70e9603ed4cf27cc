"""Webhooks and Apprise, through the gateway's guarded client, to a receiver on loopback."""

import base64
import hashlib
import hmac
import json
import logging
from contextlib import AsyncExitStack, aclosing

import pytest
from aiohttp import web

from gateway.alerts.building import GuardedPost
from notifications.hooks import ThroughApprise, Webhooks
from tests.fakes.site import Site
from tests.notifications.test_settling import everything_stored

PATH = "/hook/a-secret-path"
SIGNING_KEY = b"twenty-four bytes of key"


@pytest.fixture
async def receiver():
    async def take(request):
        site.taken.append((request.headers, await request.read()))
        status = site.statuses.pop(0) if site.statuses else 200
        if status == "drop":
            request.transport.abort()
            return web.Response()
        return web.Response(status=status, headers={"Location": "/elsewhere"})

    async with Site() as site:
        site.taken, site.statuses = [], []
        site.route(PATH, take)
        yield site


@pytest.fixture
async def hooked(make_office, receiver, db, clock):
    def hooks(office):
        post, book = GuardedPost(office.settings, clock), office.alerts.router.book
        stack.push_async_exit(aclosing(post))
        secret = f"whsec_{base64.b64encode(SIGNING_KEY).decode()}"
        return {"webhook": Webhooks(db, book, clock, secret, post), "apprise": ThroughApprise(db, book)}

    def make(to=None, private_hosts="127.0.0.1"):
        route = {"name": "hook", "to": to or f"webhook:{receiver.url(PATH)}", "events": "run.*"}
        return make_office(routes=[route], hooks=hooks, acquisition={"private_hosts": private_hosts})

    async with AsyncExitStack() as stack:
        yield make


async def test_a_webhook_gets_signed_json_and_of_a_private_run_only_the_fact(hooked, receiver):
    office = hooked()
    public, private = await office.end_run(), await office.end_run(private=True)
    await office.drain(skipping=1)
    for (headers, body), run in zip(receiver.taken, (public, private), strict=True):
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        signature = base64.b64encode(hmac.new(SIGNING_KEY, signed, hashlib.sha256).digest()).decode()
        assert headers["webhook-signature"] == f"v1,{signature}"
        [alert] = json.loads(body)["alerts"]
        assert (alert["event"], alert["run"]) == ("run.completed", run.id)
        assert (b"SQLite" in body) == (run is public)


@pytest.mark.parametrize(
    ("status", "state", "requests"),
    [
        (503, "delivered", 2),
        (404, "refused", 1),
        (302, "refused", 1),
        (500, "uncertain", 1),
        ("drop", "uncertain", 1),
    ],
)
async def test_a_webhook_s_answer_decides_its_receipt_which_never_holds_the_url(
    hooked, receiver, db, status, state, requests
):
    office = hooked()
    receiver.statuses.append(status)
    await office.end_run(origin="cli")
    await office.drain(skipping=1)
    assert ((await office.receipts())[0].state, receiver.paths) == (state, [PATH] * requests)
    assert len({headers["webhook-id"] for headers, _ in receiver.taken}) == 1
    assert (
        PATH
        not in await db.read(everything_stored) + repr(office.settings) + office.settings.model_dump_json()
    )


async def test_a_webhook_at_a_private_address_must_be_listed(hooked, receiver):
    office = hooked(private_hosts=())
    await office.end_run()
    await office.drain()
    receipt = (await office.receipts())[0]
    assert (receipt.state, receiver.requests) == ("refused", [])
    assert "private_hosts" in str(receipt.detail)


async def test_apprise_takes_an_alert_and_its_url_stays_out_of_the_log(hooked, receiver, db, caplog):
    pytest.importorskip("apprise")
    caplog.set_level(logging.DEBUG)
    office = hooked(f"apprise:json://127.0.0.1:{receiver.port}{PATH}")
    receiver.statuses += [200, 500]
    run, _ = await office.end_run(), await office.end_run()
    await office.drain(skipping=1)
    assert run.id in json.loads(receiver.taken[0][1])["message"]
    assert [each.state for each in await office.receipts(route="hook")] == ["delivered", "uncertain"]
    assert PATH not in caplog.text + await db.read(everything_stored)


async def test_a_url_that_apprise_does_not_know_is_refused(hooked):
    pytest.importorskip("apprise")
    office = hooked("apprise:nosuchservice://x")
    await office.end_run()
    await office.drain()
    assert "cannot use" in str((await office.receipts())[0].detail)
