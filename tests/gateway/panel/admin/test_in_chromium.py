from itertools import cycle

import pytest

from config.phrases import verbatim
from config.settings.alerts import Route
from notifications.model import Notice
from tests.gateway.panel.admin.filling import ADMIN, fill
from tests.gateway.panel.gallery import wear
from tests.support.panel import PHONE, serious_faults

pytestmark = pytest.mark.thorough


async def test_a_route_is_added_tested_and_removed(start, browse, site):
    site.serve("/s3cret", "")
    gateway = await start()
    page = await browse(gateway)
    await page.click("#menu >> text=Routes")
    await page.get_by_label("Name").fill("pager")
    await page.get_by_label("Webhook").check()
    await page.get_by_label("Target", exact=True).fill(site.url("/s3cret"))
    await page.click("text=Add the route")

    site.hold("/s3cret")
    await page.click("button:has-text('Send a test')")
    await page.wait_for_selector("#tested >> text=waiting")
    site.release()
    await page.wait_for_selector("#tested >> text=delivered")
    assert site.paths == ["/s3cret"]
    assert "s3cret" not in await page.content()
    assert not any(b"s3cret" in file.read_bytes() for file in gateway.app.configuration.home.glob("*.db*"))

    await page.click("main >> text=Remove")
    await page.click("dialog button.primary")
    await page.wait_for_selector("text=No routes yet")


async def test_uncertain_receipts_are_settled_from_the_table(start, browse, site):
    site.serve("/hook", "")
    site.serve("/hook", "", status=500, times=2)
    gateway = await start()
    app = gateway.app
    route = Route.model_validate(
        {"name": "pager", "to": f"webhook:{site.url('/hook')}", "events": "storage.*"}
    )
    await app.database.write(app.services.alerting.add_route, route, ADMIN)
    for words in ("The first", "The second"):
        await app.database.write(app.alerts.raise_event, Notice("storage.low", verbatim(words)))
    page = await browse(gateway)
    await page.goto("/panel/receipts")

    await page.click("#unsettled li:nth-child(2) >> text=Mark delivered")
    await page.wait_for_selector("tr:has-text('The first') td[data-label=pager] >> text=delivered")
    assert len(site.paths) == 2
    await page.click("#unsettled >> text=Resend")
    await page.wait_for_selector("tr:has-text('The second') td[data-label=pager] >> text=delivered")
    assert len(site.paths) == 3
    assert await page.locator("#unsettled, .bell-count, .banner").filter(visible=True).count() == 0


async def test_files_are_uploaded_to_a_library_and_found(start, browse):
    page = await browse(await start(), viewport=PHONE)
    await page.goto("/panel/libraries")
    await page.get_by_label("Library's name").fill("handbook")
    files = {
        "المصباح.md": b"# The lamp\n\nThe lamp is lit at dusk.",
        "noise.pdf": b"%PDF-1.7 cut off",
    }
    await page.get_by_label("Files").set_input_files(
        [
            {"name": name, "mimeType": "application/octet-stream", "buffer": each}
            for name, each in files.items()
        ]
    )
    await page.click("button:text-is('Add')")
    await page.wait_for_selector("#work .hint:has-text('noise.pdf')")

    await page.click(".shelf >> text=handbook")
    await page.get_by_label("Search this library").fill("dusk")
    await page.keyboard.press("Enter")
    found = await page.inner_text(".hits")
    assert "The lamp is lit at dusk." in found
    assert "المصباح.md" in found


@pytest.mark.timeout(600)
async def test_no_page_has_a_serious_fault_or_is_wider_than_a_phone(start, browse, slack, site):
    """The pages take turns at the two looks that differ most."""
    gateway = await start(slack)
    paths = await fill(gateway, slack, site, " " + "long" * 12)
    page, faults = await browse(gateway), []
    for path, look in zip(paths.values(), cycle([("phone", "ar", "dark"), ("desktop", "en", "light")])):
        await wear(page, *look)
        await page.goto(path)
        await page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        faults += await serious_faults(page)
        await page.set_viewport_size(PHONE)
        if await page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append(f"{path} is wider than a phone")
    assert faults == []
