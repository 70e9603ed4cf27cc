import asyncio
import gzip
import tracemalloc

from aiohttp import web

from tests.fakes.site import SENTENCE, article, raw
from tests.support.waiting import eventually

PDF = b"%PDF-1.7\n" + b"0" * 30_000


async def test_an_outcome_tells_where_the_page_came_from(start, site):
    site.redirect("/old/a", "../new/caf\u00e9?x=1#top", status=301)
    site.serve("/new/caf\u00e9")

    outcome = await start(contact="ops@example.org").fetch(site.url("old/a"))

    assert (outcome.code, outcome.status, outcome.url) == ("ok", 200, site.url("old/a"))
    assert outcome.final_url == outcome.document.title == site.url("new/caf%C3%A9?x=1")
    assert outcome.bytes_read == len(article())
    assert [attempt.code for attempt in outcome.attempts] == ["redirect", "ok"]
    assert site.requests[-1].headers["User-Agent"].startswith("FootnotesBot/")
    assert "(ops@example.org)" in site.requests[-1].headers["User-Agent"]


async def test_a_bad_url_is_an_outcome_that_holds_no_password(start, site):
    fetcher = start()
    for url in (
        "",
        "file:///notes.txt",
        "http://",
        "http://a b/",
        "\ud800",
        site.url("a", host="me:hunter2@127.0.0.1"),
    ):
        outcome = await fetcher.fetch(url)
        assert outcome.code == "invalid_url", url

    assert "hunter2" not in repr(outcome)
    assert site.requests == []


async def test_each_status_has_its_code(start, site):
    fetcher = start(retries=0)
    codes = {401: "login_required", 403: "blocked", 404: "http_error", 500: "http_error", 206: "http_error"}
    for status, code in (codes | {302: "http_error", 999: "http_error", 429: "origin_throttled"}).items():
        outcome = await fetcher.fetch(site.url(f"bad/status?code={status}"))
        assert (outcome.code, outcome.status, outcome.document) == (code, status, None)
        assert f"HTTP {status}" in str(outcome.detail)


async def test_a_bot_wall_is_reported_and_not_tried_again(start, site):
    site.serve("/wall", status=503, headers={"cf-mitigated": "challenge"})

    assert (await start().fetch(site.url("wall"))).code == "blocked"
    assert site.pages == ["/wall"]


async def test_an_error_page_that_falsely_claims_gzip_reports_its_status(start, site):
    site.serve("/page", "plain", status=500, headers={"Content-Encoding": "gzip"})

    outcome = await start().fetch(site.url("page"))

    assert (outcome.code, outcome.status) == ("http_error", 500)


async def test_a_broken_reply_is_never_a_page(start, site):
    fetcher = start()
    for path in ("drop", "not-http", "cut-short", "broken-chunks"):
        outcome = await fetcher.fetch(site.url(f"bad/{path}"))
        assert (outcome.code, outcome.document) == ("connection_lost", None), path


async def test_a_connection_that_drops_once_is_tried_again(start, site):
    async def drop_once(request):
        site.serve("/page")
        return await raw()(request)

    site.route("/page", drop_once)

    assert (await start().fetch(site.url("page"))).ok


async def test_pages_of_one_site_share_a_connection(start, site):
    async def port_of_the_client(request):
        return web.Response(text=str(request.transport.get_extra_info("peername")[1]))

    site.route("/port", port_of_the_client)
    fetcher = start()

    assert len({(await fetcher.fetch(site.url("port"))).document.text for _ in range(3)}) == 1


async def test_an_unreachable_site_names_the_cause(start, site, unheard):
    fetcher = start()

    refused = await fetcher.fetch(unheard(), asked_for=True)
    unknown = await fetcher.fetch("http://nowhere.invalid/")
    not_tls = await fetcher.fetch(site.url("page").replace("http:", "https:"))

    assert (refused.code, unknown.code, not_tls.code) == ("connection_failed", "dns_failure", "tls_failure")
    assert "Connection refused" in str(refused.detail)


async def test_redirects_end_at_a_circle_or_another_scheme(start, site):
    site.redirect("/file", "file:///notes.txt")
    site.redirect("/garbled", "http://[")
    fetcher = start()

    assert (await fetcher.fetch(site.url("bad/loop"))).code == "too_many_redirects"
    assert (await fetcher.fetch(site.url("file"))).code == "invalid_url"
    assert (await fetcher.fetch(site.url("garbled"))).code == "invalid_url"


async def test_a_cookie_lasts_for_one_fetch_and_one_host(start, site):
    async def gate(request):
        if "seen" in request.cookies:
            return web.Response(status=302, headers={"Location": site.url("page", host="other.test")})
        return web.Response(status=302, headers={"Location": "/gate", "Set-Cookie": "seen=1"})

    site.route("/gate", gate)
    site.serve("/page")
    fetcher = start(robots=False)

    for _ in range(2):
        assert (await fetcher.fetch(site.url("gate", host="docs.test"))).ok

    assert [request.headers.get("Cookie") for request in site.requests] == [None, "seen=1", None] * 2


async def test_a_drip_or_a_hang_ends_at_the_deadline_and_frees_its_slot(start, site):
    fetcher = start(request_seconds=0.2, origin_at_once=1, origin_waiting=0, robots=False)
    for path in ("bad/drip", "bad/hang", "bad/drip"):
        outcome = await fetcher.fetch(site.url(path))
        assert (outcome.code, outcome.document) == ("timeout", None)
        assert "`acquisition.request_seconds`" in str(outcome.detail)


async def test_a_handshake_that_never_ends_leaves_no_connection_open(start):
    closed = []

    async def silent(reader, writer):
        await reader.read()
        closed.append(writer.close())

    async with await asyncio.start_server(silent, "127.0.0.1") as server:
        url = f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        assert (await start(request_seconds=1).fetch(url, asked_for=True)).code == "timeout"
        await eventually(lambda: closed, within=5)


async def test_the_whole_fetch_has_a_deadline_of_its_own(start, site):
    outcome = await start(total_seconds=0.2).fetch(site.url("bad/hang"))

    assert [outcome.code, outcome.attempts[-1].code] == ["timeout", "timeout"]
    assert "`acquisition.total_seconds`" in str(outcome.detail)


async def test_endless_bodies_and_bombs_are_clipped_in_little_memory(start, site):
    fetcher = start(page_megabytes=0.1)
    await fetcher.fetch(site.url("bad/bomb"))  # the site builds it once
    tracemalloc.start()
    outcomes = [
        await fetcher.fetch(site.url(f"bad/{path}")) for path in ("endless", "bomb", "endless-nothing")
    ]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert [(each.truncated, each.bytes_read) for each in outcomes] == [
        (True, 100_000),
        (True, 100_000),
        (True, 0),
    ]
    assert "0.1 MB" in str(outcomes[0].detail)
    assert peak < 8_000_000


async def test_a_pdf_has_its_own_limit_whatever_it_is_called(start, site):
    site.serve("/paper", gzip.compress(PDF), headers={"Content-Encoding": "gzip"})

    whole = await start(page_megabytes=0.01).fetch(site.url("paper"))
    too_large = await start(pdf_megabytes=0.02).fetch(site.url("paper"))

    assert (whole.code, whole.truncated, whole.bytes_read) == ("ok", False, len(PDF))
    assert (too_large.code, too_large.document) == ("resource_limit", None)
    assert "`acquisition.pdf_megabytes`" in str(too_large.detail)


async def test_clipped_json_is_refused(start, site):
    site.serve(
        "/data", f'["{SENTENCE * 500}"]', headers={"Content-Type": "application/ld+JSON; charset=utf-8"}
    )

    outcome = await start(page_megabytes=0.01).fetch(site.url("data"))

    assert (outcome.code, outcome.truncated, outcome.document) == ("resource_limit", True, None)
