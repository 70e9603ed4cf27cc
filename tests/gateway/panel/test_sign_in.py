import json
import re

import pytest

from adapters.outbound import Part
from gateway.access.tokens import ADMIN, Tokens, holder_named
from gateway.chat import sealing
from gateway.panel import sessions
from gateway.panel.pages import all_pages
from gateway.panel.throttle import MOST_FAILURES
from tests.gateway.talking import told
from tests.support.gateway import ADMIN_TOKEN, environment, footnotes, in_process
from tests.support.panel import link_for, stored_bytes, visiting
from tests.support.waiting import eventually

SIGN_IN = "/panel/sign-in"


async def is_signed_in(visitor):
    return (await visitor.get("/panel/")).url.path == "/panel/"


async def enter(visitor, link):
    await visitor.get(link)
    return await visitor.post(SIGN_IN, {"link": link.rpartition("/")[2]})


def cookie_of(visitor):
    return next(each.value for each in visitor.http.cookie_jar if each.key == "footnotes_session")


async def test_the_admin_token_signs_in_and_leads_to_the_page_that_was_wanted(start, visit):
    visitor = await visit(await start(), None)
    asked = await visitor.get("/panel/runs?q=tides")
    before, [wanted] = cookie_of(visitor), asked.all("//input[@name='next']/@value")

    refused = await visitor.post(SIGN_IN, {"token": "a guess"})
    assert (refused.status, b"a guess" in refused.body) == (401, False)
    entered = await visitor.post(SIGN_IN, {"token": f" {ADMIN_TOKEN}\n", "next": wanted})
    assert entered.url.path_qs == "/panel/runs?q=tides"
    assert cookie_of(visitor) != before


async def test_without_a_sign_in_every_page_but_the_open_ones_leads_to_it(start, visit):
    visitor = await visit(await start(), None)
    assert (await visitor.get("/")).url.path == SIGN_IN
    assert {page.path.split("/")[2] for page in all_pages() if page.access == "anyone"} == {
        *("sign-in", "enter", "preferences", "shared")
    }
    for page in (page for page in all_pages() if page.access != "anyone"):
        request = visitor.get if page.method == "GET" else visitor.post
        answer = await request(re.sub(r"\{\w+\}", "x", page.path), allow_redirects=False)
        assert (answer.status, answer.headers["Location"].partition("?")[0]) == (303, SIGN_IN), page.path


async def test_a_member_opens_no_page_of_the_admins(start, visit, slack):
    visitor = await visit(await start(slack), slack.member)
    menu = visitor.page.all("//nav[@id='menu']//a/@href")
    for page in (page for page in all_pages() if page.access == "admin"):
        request = visitor.get if page.method == "GET" else visitor.post
        assert (await request(re.sub(r"\{\w+\}", "x", page.path))).status == 403, page.path
        assert not page.nav or page.path not in menu


async def test_nobody_is_sent_off_the_panel(start, visit):
    visitor = await visit(await start())
    for elsewhere in ("https://example.org/panel/", "//example.org", "/panel/\\x", "/panel/\r\nX: y", ""):
        answer = await visitor.get(SIGN_IN, params={"next": elsewhere}, allow_redirects=False)
        assert answer.headers["Location"] == "/panel/"
        answer = await visitor.post("/panel/preferences", {"_page": elsewhere}, allow_redirects=False)
        assert answer.headers["Location"] == "/panel/"


@pytest.mark.thorough
async def test_a_link_from_the_command_line_works_once_with_no_token_set(tmp_path, start, visit):
    gateway = await start(FOOTNOTES_ADMIN_TOKEN="")
    printed = await footnotes(tmp_path, environment(tmp_path), "panel", "--json")
    link = json.loads(printed.out)["url"].removeprefix("http://127.0.0.1:0")
    previewer, visitor = await visit(gateway, None), await visit(gateway, None)

    await previewer.get(link)
    assert not await is_signed_in(previewer)
    assert "Admin" in (await enter(visitor, link)).tree.text_content()
    assert "has been used" in (await enter(previewer, link)).text
    assert not await is_signed_in(previewer)


async def test_links_and_sessions_expire_and_neither_is_stored(tmp_path, start, visit, clock):
    gateway = await start()
    visitor, late, link = await visit(gateway), await visit(gateway, None), await link_for(gateway)
    assert cookie_of(visitor).encode() not in stored_bytes(tmp_path)
    assert link.rpartition("/")[2].encode() not in stored_bytes(tmp_path)
    late.http.cookie_jar.update_cookies({"footnotes_session": link.rpartition("/")[2]})
    assert not await is_signed_in(late)

    clock.advance(minutes=11)
    assert ((await late.get(link)).status, await is_signed_in(visitor)) == (404, True)
    clock.advance(days=14)
    assert not await is_signed_in(visitor)


async def test_a_member_gets_a_link_that_the_group_does_not_see_and_loses_it_with_their_access(
    start, visit, telegram
):
    gateway = await start(telegram, FOOTNOTES_SERVER__PUBLIC_URL="https://footnotes.example.org")
    await telegram.command("/footnotes panel")
    [link] = await eventually(
        lambda: [each.url for m in telegram.messages(telegram.member.direct) for each in m.links]
    )
    assert not any("/panel/" in each.text for each in telegram.messages(telegram.public))
    visitor = await visit(gateway, None)
    entered = await enter(visitor, link.removeprefix("https://footnotes.example.org"))
    assert "Member" in entered.tree.text_content()

    for change in ("revoke", "allow"):
        await told(telegram, f"/footnotes access {change} {telegram.member}", user=telegram.admin)
        assert not await is_signed_in(visitor)


async def test_a_secret_that_goes_through_the_outbox_is_not_readable_there(tmp_path, start, telegram):
    key = (await start(telegram)).app.configuration.key
    direct = {"chat": telegram.member.direct}
    [link] = (await told(telegram, "/footnotes panel", **direct)).links
    [code] = re.findall(r"\w{4}-\w{4}-\w{4}", (await told(telegram, "/footnotes link", **direct)).text)
    secret = link.url.rpartition("/")[2]
    assert sessions.is_secret(secret)
    assert [each for each in (secret, code) if each.encode() in stored_bytes(tmp_path)] == []

    typed = Part({"text": sealing.sealed(key, secret)})
    assert sealing.opened(key, typed, "reply") == typed


async def test_someone_who_is_allowed_only_through_a_chat_is_told_why_they_get_no_link(start, telegram):
    await start(telegram, FOOTNOTES_ACCESS__ALLOW=str(telegram.public))
    answer = await told(telegram, "/footnotes panel")
    assert (f"access allow {telegram.member}" in answer.text, list(answer.links)) == (True, [])


async def test_a_session_ends_with_its_token(start, visit):
    gateway = await start()
    tokens, database = Tokens(gateway.app.services.people), gateway.app.database
    token, secret = await database.write(tokens.issue, holder_named("nightly"), ADMIN)
    visitor = await visit(gateway, None)
    await visitor.post(SIGN_IN, {"token": secret})
    assert await is_signed_in(visitor)
    await database.write(tokens.revoke, token.id, ADMIN)
    assert not await is_signed_in(visitor)


@pytest.mark.thorough
async def test_a_session_outlives_a_restart_and_not_a_new_admin_token(tmp_path, clock):
    cookies = {}
    for token, expected in ((ADMIN_TOKEN, False), (ADMIN_TOKEN, True), (f"{ADMIN_TOKEN}-2", False)):
        async with (
            in_process(tmp_path, clock, FOOTNOTES_ADMIN_TOKEN=token) as gateway,
            visiting(gateway, None) as visitor,
        ):
            visitor.http.cookie_jar.update_cookies(cookies)
            assert await is_signed_in(visitor) == expected
            if not cookies:
                await visitor.post(SIGN_IN, {"token": token})
                cookies = {"footnotes_session": cookie_of(visitor)}


async def test_a_copy_of_the_cookie_is_worth_nothing_after_signing_out(start, visit):
    gateway = await start()
    visitor, copy = await visit(gateway), await visit(gateway, None)
    copy.http.cookie_jar.update_cookies({"footnotes_session": cookie_of(visitor)})
    assert await is_signed_in(copy)
    await visitor.post("/panel/sign-out")
    assert (await is_signed_in(visitor), await is_signed_in(copy)) == (False, False)


async def test_guessing_is_stopped_for_a_while_and_a_link_still_works(start, visit, clock):
    gateway = await start()
    visitor = await visit(gateway, None)
    for _ in range(MOST_FAILURES):
        assert (await visitor.post(SIGN_IN, {"token": "a guess"})).status == 401
    stopped = await visitor.post(SIGN_IN, {"token": ADMIN_TOKEN})
    assert (stopped.status, "5 minutes" in stopped.text) == (429, True)
    assert await is_signed_in(await visit(gateway))
    clock.advance(minutes=5)
    assert (await visitor.post(SIGN_IN, {"token": ADMIN_TOKEN})).url.path == "/panel/"


async def test_a_form_from_elsewhere_changes_nothing(start, visit):
    gateway = await start()
    visitor, other = await visit(gateway), await visit(gateway)
    for token in ("", "é", other.page.all("//input[@name='_csrf']/@value")[0]):
        assert (await visitor.post("/panel/sign-out", {"_csrf": token})).status == 403
    assert (await visitor.post("/panel/sign-out", headers={"Sec-Fetch-Site": "same-site"})).status == 403
    assert (await visitor.get("/panel/sign-out")).status == 404
    without_cookie = await (await visit(gateway, None)).http.post("/panel/preferences")
    assert (without_cookie.status, "Set-Cookie" in without_cookie.headers) == (403, False)
    assert await is_signed_in(visitor)


@pytest.mark.parametrize(
    ("headers", "is_secure"),
    [({}, False), ({"X-Forwarded-Proto": "https"}, True), ({"Host": "footnotes.example.org"}, True)],
)
async def test_the_cookie_is_hidden_from_scripts_and_secure_where_it_can_be(start, visit, headers, is_secure):
    visitor = await visit(await start(FOOTNOTES_SERVER__PUBLIC_URL="https://footnotes.example.org"), None)
    answer = await visitor.get(SIGN_IN, headers=headers)
    marks = answer.headers["Set-Cookie"].split("; ")
    assert ({"HttpOnly", "SameSite=Lax"} <= set(marks), "Secure" in marks) == (True, is_secure)
    assert "unsafe" not in answer.headers["Content-Security-Policy"]
    assert answer.headers["Cache-Control"] == "no-store"
