"""The panel for a test: over plain HTTP as a browser without scripts, or in Chromium."""

import os
import shutil
import subprocess
import tempfile
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import aiohttp
import lxml.html
import pytest

from adapters.inbound import Sender
from config.addresses import TERMINAL, Account
from gateway.panel import sessions

OPERATOR = Sender(Account(TERMINAL, "operator"), "operator")
CHROMIUM = shutil.which("chromium")
AXE = os.environ.get("TEST_AXE")
DESKTOP, PHONE = {"width": 1440, "height": 900}, {"width": 390, "height": 844}
_FLAGS = (
    *("--headless", "--hide-scrollbars", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"),
    *("--no-first-run", "--disable-background-networking", "--disable-component-update"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--remote-debugging-port=0",
)


@dataclass
class Shown:
    status: int
    url: object
    headers: object
    body: bytes

    @property
    def tree(self):
        return lxml.html.fromstring(self.body.decode())

    @property
    def text(self):
        """What `<main>` says, with single spaces."""
        return " ".join(self.tree.find(".//main").text_content().split())

    def all(self, xpath):
        return self.tree.xpath(xpath)


class Visitor:
    """Redirects are followed and cookies kept."""

    def __init__(self, http):
        self.http = http
        self.page = None

    async def get(self, path, **options):
        return await self._request("GET", path, **options)

    async def post(self, path, fields=(), **options):
        """As if from the page that was got last. A value may be a list, or a file as (name, bytes)."""
        page = self.page or await self.get("/panel/")
        ours = {name: page.all(f"//input[@name='{name}']/@value")[0] for name in ("_csrf", "_page")}
        form = aiohttp.FormData()
        for name, values in (ours | dict(fields)).items():
            for value in values if isinstance(values, list) else [values]:
                if isinstance(value, tuple):
                    form.add_field(name, value[1], filename=value[0])
                else:
                    form.add_field(name, str(value))
        return await self._request("POST", path, data=form, **options)

    async def _request(self, method, path, **options):
        async with self.http.request(method, path, **options) as response:
            shown = Shown(response.status, response.url, response.headers, await response.read())
        if b'name="_csrf"' in shown.body and b"<main" in shown.body:
            self.page = shown
        return shown


async def link_for(gateway, who=OPERATOR):
    """`who` is an account, such as `slack.member`, or a `Sender`."""
    sender = Sender(who, who.user) if isinstance(who, Account) else who
    return await gateway.app.database.write(sessions.invite, sender)


@asynccontextmanager
async def visiting(gateway, who=OPERATOR):
    """Signed in, unless `who` is None."""
    async with aiohttp.ClientSession(gateway.url, cookie_jar=aiohttp.CookieJar(unsafe=True)) as http:
        visitor = Visitor(http)
        if who:
            link = await link_for(gateway, who)
            await visitor.get(link)
            entered = await visitor.post("/panel/sign-in", {"link": link.rpartition("/")[2]})
            assert entered.url.path == "/panel/", entered.text
        yield visitor


def stored_bytes(folder):
    """All that a thief of the database would have."""
    return b"".join(path.read_bytes() for path in (folder / "data").glob("footnotes.db*"))


@contextmanager
def chromium_process():
    """Yields its DevTools address. Each test has an event loop of its own, so each connects anew."""
    if not CHROMIUM:
        pytest.skip("install Debian's package chromium")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [CHROMIUM, *_FLAGS, f"--user-data-dir={profile}"]
        with subprocess.Popen([*command, "about:blank"], stderr=subprocess.PIPE, text=True) as process:
            try:
                address = next(line.split()[-1] for line in process.stderr if "DevTools listening" in line)
                process.stderr.close()
                yield address
            finally:
                process.terminate()


@asynccontextmanager
async def browsing(address, gateway, who=OPERATOR, *, viewport=DESKTOP, **options):
    """A Playwright page whose paths are the gateway's. A script's error or a breach of the CSP fails."""
    from playwright.async_api import async_playwright

    async with async_playwright() as playwright:
        browser = await playwright.chromium.connect_over_cdp(address)
        context = await browser.new_context(
            base_url=gateway.url, viewport=viewport, reduced_motion="reduce", **options
        )
        page, faults = await context.new_page(), []
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        try:
            if who:
                await page.goto(await link_for(gateway, who))
                await page.click("main button")
                await page.wait_for_url("**/panel/")
            yield page
        finally:
            await context.close()
        assert faults == []


async def serious_faults(page):
    """What axe-core finds on the page as it stands."""
    if not AXE:
        pytest.skip("set TEST_AXE to the path of axe-core's axe.min.js")
    await page.evaluate(Path(AXE).read_text())
    found = await page.evaluate(
        "axe.run({preload: false, resultTypes: ['violations']}).then(r => r.violations)"
    )
    return [
        f"{page.url} {fault['id']}: {node['html'][:120]} {node['failureSummary']}"
        for fault in found
        if fault["impact"] in ("serious", "critical")
        for node in fault["nodes"]
    ]
