"""Wrong requests. Each is a problem document that names its cause, and changes nothing."""

import asyncio
import json

from structlog.testing import capture_logs
from yarl import URL

from notifications.monitor import Monitor
from tests.gateway.api.client import form
from tests.support.gateway import ADMIN_TOKEN
from tests.support.waiting import eventually

SKY = {"question": "Why is the sky blue?"}
HUGE = 10**30
WRONG = [
    ("POST runs", {"question": "Why?"}, 422, "at least 10 characters"),
    ("POST runs", {"questoin": "Why is the sky blue?"}, 422, "Did you mean `question`?"),
    ("POST runs", SKY | {"max_rounds": 21}, 422, "20 or less"),
    ("POST runs", SKY | {"max_sources": HUGE}, 422, "200 or less"),
    ("POST runs", SKY | {"budget": 10**400}, 422, "`budget`"),
    ("POST runs", SKY | {"library": "manul"}, 422, "`manual`"),
    ("POST runs", SKY | {"library": "man\0ual"}, 422, "`library`: It holds a NUL"),
    ("POST runs", SKY | {"corpus": "notes"}, 422, "no such name"),
    ("POST runs", SKY | {"outline": ["\ud800"]}, 422, "`outline[0]`"),
    ("POST runs", SKY | {"\udfff": 1}, 422, "surrogate"),
    ("POST runs", SKY | {"kind": ["crawl"]}, 422, "`kind`"),
    ("POST runs", {"kind": "crwal", "url": "http://127.0.0.1/"}, 422, "Did you mean `crawl`?"),
    ("POST runs", {"kind": "crawl", "url": "help", "pages": 0}, 422, "`help` is not a web address"),
    ("POST runs", b"question=why", 400, "not JSON"),
    ("POST runs", b"[]", 400, "not a JSON object"),
    ("POST runs", b'{"depth": ' + b"[" * 900 + b"]" * 900 + b"}", 422, "`depth`"),
    ("POST runs", b"[" * 100_000, 400, "not JSON"),
    ("POST runs", b'{"workers": ' + b"9" * 5000 + b"}", 400, "not JSON"),
    ("POST runs", b" " * 2**20 + b"{}", 413, "larger than 1024 KiB"),
    ("POST runs/r_nothing/approve", {"verdict": "revise", "note": "\0"}, 422, "`note`"),
    ("POST silences", {"duration": "1h", "reason": "a\0"}, 422, "`reason`"),
    ("POST routes", {"name": "ops", "to": "terminal", "projects": ["\0"]}, 422, "`projects[0]`"),
    ("POST routes", {"name": "ops", "to": "slack:\ud800"}, 422, "`to`"),
    ("POST tokens", {"holder": "ci", "days": HUGE}, 422, "3650 or less"),
    ("POST tokens", {"holder": "slack:U0NOBODY1"}, 409, "is not allowed"),
    ("POST tokens", {"holder": "api:admin"}, 422, "api"),
    ("POST watches", {"url": "http://127.0.0.1/"}, 422, "no chat of its own"),
    ("POST watches", {"url": "http://127.0.0.1/", "to": "terminal", "every": "9" * 200}, 422, ""),
    ("POST libraries", {"name": "notes", "urls": ["notes/folder"], "max_pages": HUGE}, 422, "pages"),
    ("POST libraries/notes/files", {}, 400, "multipart/form-data"),
    ("PATCH projects/coast", {"settings": {"dept": "deep"}}, 422, "`depth`"),
    ("PATCH projects/coast", {"settings": {"sources": HUGE}}, 422, "200 or less"),
    ("PATCH projects/%00", {"settings": {}}, 422, "project"),
    ("GET runs/r_nothing%00", None, 404, "There is no run"),
    ("GET runs/%ED%A0%80/events", None, 404, "There is no run"),
    ("GET runs?status=done", None, 422, "`done` is not one of its values"),
    ("GET runs?q=%00", None, 422, "`q`"),
    (f"GET runs?cursor={HUGE}", None, 422, "`cursor`"),
    ("GET receipts?run=r_nothing", None, 404, "There is no run"),
    ("GET receipts?cursor=x", None, 422, "whole number"),
    ("GET libraries/%00/search?q=tide", None, 404, "manual"),
    ("GET search?q=tides", None, 409, "SearXNG"),
    *(
        (f"DELETE {each}/%00", None, 404, "")
        for each in ("routes", "silences", "watches", "tokens", "projects")
    ),
    ("PUT runs", None, 405, "GET, HEAD, POST"),
    ("GET nothing", None, 404, "no such route"),
]


async def test_a_wrong_request_is_a_problem_document(open_api, on_either_database):
    api = await open_api(**on_either_database)
    for request, body, status, expected in WRONG:
        method, path = request.split()
        data = json.dumps(body) if isinstance(body, dict) else body
        response = await api.ask(method, URL(path, encoded=True), data=data)
        assert (response.status, response.said["status"]) == (status, status), (request, response.said)
        assert response.content_type == "application/problem+json"
        assert expected.encode() in response.said["detail"].encode(), request
    for made in ("runs", "routes", "silences", "tokens", "watches", "libraries"):
        assert (await api.get(made))["items"] == []


async def test_an_upload_past_a_limit_or_cut_short_is_refused(api):
    many = form(*((f"{n}.txt", b"Tides.") for n in range(21)))
    large = form(("large.txt", bytes(20 * 2**20 + 1)))
    cut = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\nTid'
    for data, content_type, status in (
        (many, None, 413),
        (large, None, 413),
        (cut, "multipart/form-data; boundary=x", 400),
        (cut, "multipart/form-data", 400),
        (b"--x--\r\n", "multipart/form-data; boundary=x", 422),
    ):
        headers = {"Content-Type": content_type} if content_type else {}
        assert await api.status("POST", "libraries/notes/files", data=data, headers=headers) == status
    assert await api.listed("runs") == []


async def test_only_the_health_routes_are_open(api):
    for authorization in ("", "Bearer wrong", f"Basic {ADMIN_TOKEN}", "Bearer é"):
        headers = {"Authorization": authorization}
        for path in ("runs", "receipts", "openapi.json", "nothing", "../../metrics"):
            assert await api.status("GET", path, headers=headers) == 401
        assert await api.status("GET", "../../healthz", headers=headers) == 200

    async def is_ready():
        return await api.status("GET", "../../readyz", headers=headers) == 200

    await eventually(is_ready)


async def test_with_no_token_the_api_is_closed(open_api):
    api = await open_api(FOOTNOTES_ADMIN_TOKEN="")
    response = await api.ask("GET", "runs", headers={"Authorization": "Bearer "})
    assert response.status == 401
    assert "Set `FOOTNOTES_ADMIN_TOKEN`" in response.said["detail"]


async def test_readiness_waits_for_the_monitors_first_check(monkeypatch, open_api):
    check, first_check, asked = Monitor.check, Monitor.first_check, asyncio.Event()

    async def late_check(monitor):
        await asked.wait()
        await check(monitor)

    monkeypatch.setattr(Monitor, "check", late_check)
    monkeypatch.setattr(Monitor, "first_check", lambda monitor: asked.set() or first_check(monitor))
    monkeypatch.setattr("gateway.http.health.FIRST_CHECK_SECONDS", 60)
    assert await (await open_api()).status("GET", "../../readyz") == 200


async def test_a_fault_is_logged_without_the_secret_of_a_link(monkeypatch, api):
    monkeypatch.setattr("gateway.panel.Panel._site", None)
    with capture_logs() as logs:
        assert await api.status("GET", f"../../panel/enter/{'s3cret' * 7}") == 500
    assert [each["path"] for each in logs if "path" in each] == ["/panel/enter/…"]
