import asyncio
from contextlib import suppress
from dataclasses import replace

import pytest
from playwright.async_api import expect

from tests.gateway.panel import gallery
from tests.gateway.panel.filling import QUESTION
from tests.support.gateway import ADMIN_TOKEN
from tests.support.panel import PHONE, serious_faults
from tests.support.waiting import eventually

pytestmark = pytest.mark.thorough
expect.set_options(timeout=30_000)


class Wire:
    """Stands between the browser and the gateway, and can be cut."""

    def __init__(self, gateway):
        self.port = int(gateway.url.rpartition(":")[2])
        self.is_cut = False
        self._ends = set()

    async def carry(self, reader, writer):
        if self.is_cut:
            return writer.transport.abort()
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.port)
        self._ends |= {writer, far_writer}
        await asyncio.gather(self._copy(reader, far_writer), self._copy(far_reader, writer))
        return None

    def cut(self):
        self.is_cut = True
        for end in self._ends:
            end.transport.abort()

    async def _copy(self, reader, writer):
        with suppress(ConnectionError):
            while chunk := await reader.read(65536):
                writer.write(chunk)
        writer.close()


async def test_from_signing_in_to_an_export_through_a_dropped_connection(coast, browse, stack):
    wire = Wire(coast.gateway)
    server = await stack.enter_async_context(await asyncio.start_server(wire.carry, "127.0.0.1"))
    stack.callback(wire.cut)
    page = await browse(
        replace(coast.gateway, url=f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"), None
    )
    await page.goto("/")
    await page.get_by_label("Access token").fill(ADMIN_TOKEN)
    await page.keyboard.press("Enter")

    await page.get_by_label("Question", exact=True).fill(QUESTION)
    await page.get_by_label("Deep", exact=True).check()
    await page.get_by_text("Options").click()
    await page.get_by_label("Model").fill("fake/model")
    await page.keyboard.press("Control+Enter")

    await page.get_by_text("Edit the plan").click()
    await page.get_by_label("What should change?").fill("How far is the foghorn heard?")
    await expect(page.get_by_role("button", name="Approve and start")).to_be_hidden()
    await page.get_by_role("button", name="Make the change").click()
    await expect(page.locator(".plan .task").last).to_have_text("How far is the foghorn heard?")
    assert coast.searxng.queries == []

    coast.searxng.hold("/search")
    coast.site.hold("/slow")
    await page.get_by_role("button", name="Approve and start").click()
    stage = page.locator(".rail [aria-current] .stage")
    await expect(stage).to_have_text("Searching")
    wire.cut()
    await expect(page.get_by_text("cannot be reached")).to_be_visible()
    coast.searxng.release()
    await eventually(lambda: "/slow" in coast.site.paths)
    await expect(stage).to_have_text("Searching")
    wire.is_cut = False
    await expect(stage).to_have_text("Reading")
    await expect(page.locator("#offline:visible, #polling:visible")).to_have_count(0)
    coast.site.release()

    marker = page.locator(".claim", has_text="41 metres").first.locator(".marker")
    await marker.press("Enter")
    pane = page.get_by_role("complementary", name="In the source")
    await expect(pane.locator("mark").first).to_contain_text("41 metres tall")
    await expect(pane).to_contain_text("paraffin")
    async with page.expect_popup() as opened:
        await pane.get_by_role("link").click()
    await expect((await opened.value).locator("h1")).to_have_text("The Tarn lighthouse")
    await (await opened.value).close()
    await page.keyboard.press("j")
    await expect(pane).to_contain_text("2 /")
    await page.keyboard.press("k")
    await page.keyboard.press("Escape")
    await expect(pane).to_be_hidden()
    await expect(marker).to_be_focused()

    await page.get_by_role("link", name="1 kept out").click()
    await expect(page.get_by_text("rebuilt in 1990")).to_be_in_viewport()
    await page.get_by_text("Export").click()
    async with page.expect_download() as downloading:
        await page.get_by_role("link", name="Markdown").click()
    assert "41 metres" in (await (await downloading.value).path()).read_text()


async def test_on_a_phone_behind_a_proxy_that_holds_the_stream_back(coast, browse):
    page = await browse(coast.gateway, viewport=PHONE)
    coast.site.hold("/slow")
    await page.route("**/events?*", lambda route: None)
    await page.goto(f"/panel/runs/{(await coast.begin(question='How tall is the Fog lighthouse?')).id}")
    await expect(page.get_by_text("every 5 seconds")).to_be_visible()
    coast.site.release()
    await page.locator(".claim").first.click()
    await expect(page.locator("#pane mark").first).to_be_in_viewport()
    await expect(page.locator(".claim").first).to_be_in_viewport()
    await page.get_by_label("Close").click()

    await page.get_by_role("button", name="Menu").click()
    await page.get_by_role("link", name="History").click()
    await page.get_by_label("More").click()
    await page.get_by_role("button", name="Delete").click()
    await page.get_by_role("button", name="Never mind").click()
    await page.reload()
    await page.get_by_label("More").click()
    await page.get_by_role("button", name="Delete").click()
    await page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    await expect(page.get_by_text("Nothing has been asked yet")).to_be_visible()


@pytest.mark.timeout(400)
async def test_no_page_has_a_serious_fault_or_is_wider_than_its_screen(coast, browse):
    """The pages take turns at two looks, which between them have each width, language and theme."""
    page, faults = await browse(coast.gateway), []
    await serious_faults(page)  # skips before the filling, if it must
    await coast.fill()
    scenes = await gallery.scenes_of(page, coast) | {"entrance": "/panel/sign-in"}
    for turn, (name, path) in enumerate(scenes.items()):
        if name == "entrance":
            await page.context.clear_cookies()
        await gallery.wear(page, *(("desktop", "en", "light"), ("phone", "ar", "dark"))[turn % 2])
        await gallery.stage(page, name, path)
        await page.evaluate("document.querySelectorAll('.fold').forEach(fold => fold.open = true)")
        faults += await serious_faults(page) + [f"{name} is too wide"] * await gallery.is_too_wide(page)
    assert faults == []
