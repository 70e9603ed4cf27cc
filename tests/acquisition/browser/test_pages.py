"""One Chromium reads all of these pages."""

import asyncio
import struct
import sys

import pytest
import pytest_asyncio

from tests.acquisition.browser.rig import browser_processes, fetching, needs_chromium
from tests.fakes.site import SENTENCE, Site, article, shell
from tests.support.waiting import eventually

pytestmark = [needs_chromium(), pytest.mark.asyncio(loop_scope="module"), pytest.mark.thorough]
LONG = [SENTENCE] * 5


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home with a 'space'")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def fetcher(home):
    async with fetching(home, browser_megabytes=512, request_seconds=80) as fetcher:
        yield fetcher


@pytest_asyncio.fixture(loop_scope="module")
async def site():
    async with Site() as site:
        yield site


async def test_a_page_that_exists_only_after_its_scripts_run_is_read_and_cached(fetcher, site):
    script = "fetch('data', {method: 'POST', body: '?'}).then(r => r.text()).then(t => root.innerHTML = t)"
    site.serve("/app", shell(script), headers={"Set-Cookie": "visit=1", "ETag": '"shell"'})
    site.serve("/data", article("Neap tides", "A café’s almanac, في المد والجزر.", *LONG))

    first, second = await fetcher.fetch(site.url("app")), await fetcher.fetch(site.url("app"))

    assert (first.code, first.backend, first.quality, first.validators) == ("ok", "browser", "full", None)
    assert "A café’s almanac, في المد والجزر." in first.document.text
    assert [attempt.backend for attempt in first.attempts] == ["http", "browser"]
    assert (second.cache, second.backend, second.document) == ("hit", "browser", first.document)
    assert site.pages == ["/app", "/data"]
    assert site.requests[-1].headers["Cookie"] == "visit=1"
    assert all(request.headers["User-Agent"].startswith("FootnotesBot/") for request in site.requests)


async def test_what_computed_styles_hide_is_removed_whatever_the_page_replaces(fetcher, site):
    site.serve(
        "/style.css",
        "main .a + p {display: none} .b {visibility: hidden} .c {font-size: 0}",
        headers={"Content-Type": "text/css"},
    )
    script = """fill();
        document.querySelector('main').insertAdjacentHTML('beforeend', `<link rel=stylesheet href=style.css>
          <p class=a>Seen.</p><p>Secret one.</p><p class=c>Secret two.</p>
          <div class=b>Secret three.<p style="visibility: visible">Seen again.</p></div>
          <div id=host>Seen in a slot.</div>`);
        host.attachShadow({mode: 'open'}).innerHTML = '<p>Seen in a shadow.</p><p><slot></slot></p>';
        getComputedStyle = () => ({display: 'block', visibility: 'visible', fontSize: '9px'});
        alert('Read this'); open('/popup')"""
    site.serve("/app", shell(script))

    document = (await fetcher.fetch(site.url("app"))).document

    assert [block.text for block in document.blocks[6:]] == [
        "Seen.",
        "Seen again.",
        "Seen in a shadow.",
        "Seen in a slot.",
    ]
    assert document.sanitised["hidden_elements"] >= 2
    assert "/popup" not in site.paths


async def test_links_are_resolved_against_where_a_script_and_a_redirect_led(fetcher, site):
    site.serve("/app", shell("document.cookie = 'by=script'; location.replace('/moved')"))
    site.redirect("/moved", "/docs/new/")
    site.serve("/docs/new/", article("Tides", *LONG, "<a href=next.html>Next</a>"))

    outcome = await fetcher.fetch(site.url("app"))

    assert outcome.final_url == site.url("docs/new/")
    assert [link.url for link in outcome.document.links] == [site.url("docs/new/next.html")]
    assert site.pages == ["/app", "/moved", "/docs/new/"]
    assert site.requests[-1].headers["Cookie"] == "by=script"


@pytest.mark.parametrize(
    ("target", "code"),
    [
        ("/to-closed", "robots_disallowed"),
        ("/outside", "out_of_scope"),
        ("/bad/status?code=429", "origin_throttled"),
        ("/bad/loop", "too_many_redirects"),
        ("/notes.txt", "ok"),
    ],
)
async def test_a_navigation_is_a_hop_like_any_other(fetcher, site, target, code):
    site.robots("User-agent: *\nDisallow: /closed")
    site.redirect("/to-closed", "/closed")
    site.serve("/notes.txt", SENTENCE, headers={"Content-Type": "text/plain"})
    site.serve("/bad/status", status=429, headers={"Retry-After": "600"})
    site.serve("/app", shell(f"location = '{target}'"))

    outcome = await fetcher.fetch(site.url("app"), stay_within=lambda url: "outside" not in url)

    assert outcome.code == code
    assert not {"/closed", "/outside"} & set(site.paths)


async def test_a_frame_obeys_robots_even_in_a_page_that_was_asked_for(fetcher, site):
    site.robots("User-agent: *\nDisallow: /\nAllow: /open")
    site.serve("/open")
    site.serve("/app", shell() + "<iframe src=/closed></iframe><iframe src=/open></iframe>")

    assert (await fetcher.fetch(site.url("app"), asked_for=True)).ok
    assert site.pages == ["/app", "/open"]


async def test_a_login_that_a_script_draws_is_reported(fetcher, site):
    site.serve("/app", shell("root.innerHTML = '<h1>Sign in</h1><input type=email><input type=password>'"))

    assert (await fetcher.fetch(site.url("app"))).code == "login_required"


@pytest.mark.skipif(sys.platform != "linux", reason="memory is measured only on Linux")
async def test_a_page_that_eats_memory_costs_one_outcome(fetcher, site, home):
    site.serve("/greedy", shell("kept = []; while (kept.push(new Uint8Array(2 ** 25).fill(1)) < 32); fill()"))
    await fetcher.diagnose()
    chromium = browser_processes(home)[1]

    assert (await fetcher.fetch(site.url("greedy"))).code == "resource_limit"
    assert chromium.is_running()


async def test_two_pages_are_open_at_once_eight_wait_and_the_next_is_refused(fetcher, site, home):
    site.hold("/data")
    site.serve("/app", shell("fetch('/data').then(fill)"))
    fetches = [asyncio.create_task(fetcher.fetch(site.url(f"app?{n}"))) for n in range(11)]

    refused = await next(asyncio.as_completed(fetches))
    await eventually(lambda: site.paths.count("/data") == 2)
    keeper = browser_processes(home)[0]
    for fetch in fetches:
        fetch.cancel()
    await asyncio.gather(*fetches, return_exceptions=True)

    assert refused.code == "no_text"
    assert "waiting for the browser" in str(refused.detail)
    assert site.paths.count("/data") == 2
    site.release()
    assert (await fetcher.fetch(site.url("app"))).ok
    assert browser_processes(home)[0] == keeper


async def test_a_screenshot_is_a_bounded_png_or_says_why_not(fetcher, site):
    site.serve("/tall", article() + "<div style='height: 900000px'></div>" + SENTENCE * 5)
    site.serve("/file", "%PDF-1.7", headers={"Content-Type": "application/pdf"})

    picture = await fetcher.screenshot(site.url("tall"))

    assert picture.startswith(b"\x89PNG")
    assert struct.unpack(">II", picture[16:24]) == (1280, 8000)
    assert (await fetcher.screenshot(site.url("missing"))).code == "http_error"
    assert (await fetcher.screenshot(site.url("file"))).code == "unsupported_type"
    assert (await fetcher.screenshot(site.url("tall", host="denied.test"))).code == "domain_denied"
