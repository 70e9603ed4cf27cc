import pytest

from adapters.outbound import Part
from gateway.panel.sharing import SharedLinks, unsigned_link
from tests.gateway.panel import filling
from tests.gateway.talking import next_result, run_id
from tests.support.panel import stored_bytes

PUBLIC = "https://footnotes.example.org"


@pytest.mark.thorough
async def test_the_result_in_chat_links_to_its_report_and_the_database_holds_no_such_link(
    tmp_path, clock, stack, chat, visit
):
    coast = await stack.enter_async_context(
        filling.coast(tmp_path, clock, chat, FOOTNOTES_SERVER__PUBLIC_URL=PUBLIC)
    )
    answer = await next_result(chat, chat.command(f"/research brief {filling.QUESTION}"))
    [link] = [each.url.removeprefix(PUBLIC) for each in answer.links if each.url.startswith(PUBLIC)]
    stranger = await visit(coast.gateway, None)
    assert "41 metres" in (await stranger.get(link)).text

    stored = unsigned_link(coast.gateway.app.services.settings.server, run_id(answer)).removeprefix(PUBLIC)
    assert (link.encode() in stored_bytes(tmp_path), stored.encode() in stored_bytes(tmp_path)) == (
        False,
        True,
    )
    assert (await stranger.get(stored)).status == 404


async def test_a_link_opens_one_report_until_it_expires_or_the_run_is_deleted(coast, visit, clock):
    admin, stranger = await visit(coast.gateway), await visit(coast.gateway, None)
    first, second = await coast.run(), await coast.run()

    async def share(path):
        return (
            (await admin.get(f"{path}/share"))
            .all("//*[@id='link']/@value")[0]
            .removeprefix(coast.gateway.url)
        )

    link = await share(first)
    report = await stranger.get(link)
    assert report.all("//form/@action") == ["/panel/preferences"]
    source = await stranger.get(report.all("//span[contains(., '41 metres')]/a/@href")[0])
    assert (source.status, "paraffin" in source.text) == (200, False)  # the site is on a private host

    base, _, ticket = link.rpartition("/")
    for altered in (f"{second.replace('runs', 'shared')}/{ticket}", f"{base}/f{ticket[1:]}", f"{link}/log"):
        assert (await stranger.get(altered)).status == 404
    assert (await stranger.get(first)).url.path == "/panel/sign-in"

    other = await share(second)
    await admin.post(f"{second}/delete")
    clock.advance(days=6, hours=23)
    assert [(await stranger.get(each)).status for each in (link, other)] == [200, 404]
    clock.advance(hours=1)
    assert [(await stranger.get(each)).status for each in (link, source.url.path)] == [404, 404]


async def test_a_blank_that_somebody_typed_is_not_signed(start, clock):
    app = (await start(FOOTNOTES_SERVER__PUBLIC_URL=PUBLIC)).app
    part = Part({"text": unsigned_link(app.services.settings.server, "r_theirs")})
    links = SharedLinks(app.configuration, clock)
    assert (links.signed(part, "r_mine") == part, links.signed(part, "r_theirs") == part) == (True, False)


async def test_links_can_be_switched_off(start):
    gateway = await start(FOOTNOTES_SERVER__PUBLIC_URL=PUBLIC, FOOTNOTES_SERVER__SHARED_LINK_DAYS="0")
    assert unsigned_link(gateway.app.services.settings.server, "r_1") is None
