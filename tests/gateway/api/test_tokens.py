"""Tokens, and what a member's token can and cannot do."""

import json
import re

from gateway.http.api.resources import OPERATIONS
from storage import audit
from storage.runs import queries
from tests.fakes.searxng import Searxng, result
from tests.gateway.api.client import asking, form
from tests.gateway.talking import QUESTION, held_run, run_id, told
from tests.support.gateway import environment, footnotes

NOTES = ("tides.txt", b"The spring tide at Tarn harbour rises by six metres, twice in every month.")
OPEN_TO_MEMBERS = {"runs", "libraries", "watches", "search", "tokens", "me", "openapi.json"}


def stored_bytes(tmp_path):
    return b"".join(each.read_bytes() for each in (tmp_path / "data").glob("footnotes.db*"))


async def test_a_token_has_its_holders_present_role_until_they_are_revoked(
    slack, open_api, as_holder, tmp_path
):
    api = await open_api(slack)
    member = await as_holder(api, slack.member, label="laptop")
    assert ((await member.get("me"))["role"], await member.status("GET", "routes")) == ("member", 403)
    assert member.token["id"].encode() in stored_bytes(tmp_path)
    assert member.token["secret"].encode() not in stored_bytes(tmp_path)

    await told(slack, f"/footnotes access admin {slack.member}", user=slack.admin)
    their_program = await as_holder(member, "nightly", admin=True)
    assert await their_program.status("GET", "routes") == 200

    for change in ("revoke", "allow"):
        await told(slack, f"/footnotes access {change} {slack.member}", user=slack.admin)
        assert [await each.status("GET", "me") for each in (member, their_program)] == [401, 401]


async def test_a_former_admin_keeps_their_own_token_and_none_that_they_issued(slack, open_api, as_holder):
    member = await as_holder(await open_api(slack), slack.member)
    await told(slack, f"/footnotes access admin {slack.member}", user=slack.admin)
    issued = [await as_holder(member, "nightly", admin=True), await as_holder(member, slack.admin)]
    await told(slack, f"/footnotes access allow {slack.member}", user=slack.admin)
    assert [await each.status("GET", "me") for each in (member, *issued)] == [200, 401, 401]


async def test_a_token_ends_for_good_with_the_access_of_its_holders_crowd(slack, open_api, as_holder):
    api = await open_api(slack, FOOTNOTES_ACCESS__ALLOW="slack:*")
    member = await as_holder(api, slack.member)
    assert await member.status("GET", "me") == 200
    for change in ("revoke", "allow"):
        await told(slack, f"/footnotes access {change} slack:*", user=slack.admin)
        assert await member.status("GET", "me") == 401


async def test_a_token_expires_or_is_revoked_and_both_are_its_own_affair(api, as_holder, clock):
    brief, other = await as_holder(api, "ci", days=1), await as_holder(api, "Nightly")
    assert await other.listed("tokens", "holder") == ["program:nightly"]
    assert await other.status("DELETE", f"tokens/{brief.token['id']}") == 404
    assert await other.status("POST", "tokens", {"holder": "nightly"}) == 403
    assert await other.status("DELETE", f"tokens/{other.token['id']}") == 204
    assert [await each.status("GET", "me") for each in (brief, other)] == [200, 401]

    clock.advance(days=1)
    assert (await brief.status("GET", "me"), await api.listed("tokens")) == (401, [])
    trail = [each.what.render() for each in await api.gateway.app.database.read(audit.latest, 9)]
    assert [line.split()[0] for line in trail] == ["revoked", "issued", "issued"]


async def test_a_member_sees_and_steers_only_their_own_runs(slack, open_api, as_holder, site):
    api = await open_api(slack)
    member = await as_holder(api, slack.member)
    theirs = run_id(await held_run(slack, site))
    others = run_id(await held_run(slack, site, user=slack.person(1)))

    assert await member.listed("runs") == await member.listed("runs", q="tarn") == [theirs]
    assert await api.listed("runs") == [others, theirs]
    for each in OPERATIONS:
        path = re.sub(r"\{\w+\}", others, each.path).lstrip("/")
        if each.path.startswith("/runs/"):
            assert await member.status(each.method, path) == 404, path
        elif path.split("/")[0] not in OPEN_TO_MEMBERS:
            assert await member.status(each.method, path) == 403, path
    assert await member.status("GET", "../../metrics") == 403
    assert await member.status("POST", f"runs/{theirs}/cancel") == 202


async def test_a_members_limits_are_shared_with_chat_and_a_repeat_is_no_new_run(
    slack, open_api, as_holder, site
):
    member = await as_holder(await open_api(slack), slack.member)
    await held_run(slack, site)
    key = {"Idempotency-Key": "second"}
    second = await member.post("runs", asking(site), headers=key)

    refusal = await member.ask("POST", "runs", asking(site))
    assert (refusal.status, refusal.said["code"]) == (429, "over_limit")
    assert (await member.post("runs", asking(site), headers=key))["id"] == second["id"]
    assert await member.status("POST", "runs", asking(site, project="other")) == 403
    assert await member.status("POST", "runs", {"url": site.url("/"), "max_pages": 1000}) == 422
    run = await member.gateway.app.database.read(queries.get, second["id"])
    assert (run.asker, run.origin, run.private) == (slack.member, "api", True)


async def test_no_issued_token_reads_private_hosts_that_are_limited_to_a_channel(open_api, as_holder, site):
    api = await open_api(FOOTNOTES_ACQUISITION__PRIVATE_HOSTS_CHANNELS="slack:C0CLEARED")
    member = await as_holder(api, "ci")
    await member.until(await member.post("runs", asking(site)), "failed")
    await member.until(await member.post("libraries", {"name": "coast", "urls": [site.url("/")]}), "failed")
    assert site.paths == []
    await api.completed("runs", asking(site))


async def test_a_members_library_is_theirs_alone_until_they_open_it(api, as_holder):
    owner, other = await as_holder(api, "owner"), await as_holder(api, "other")
    await owner.completed("libraries/tides/files", data=form(NOTES))
    question = {"question": "How high is the spring tide?", "library": "tides"}

    assert await other.listed("libraries", "name") == []
    assert [await other.status("GET", f"libraries/tides{each}") for each in ("", "/search?q=tide")] == [
        404,
        404,
    ]
    assert await other.status("POST", "runs", question) == 422
    assert await other.status("POST", "libraries/tides/files", data=form(NOTES)) == 409

    assert await owner.status("PATCH", "libraries/tides", {"local_only": False}) == 403
    await owner.ok("PATCH", "libraries/tides", {"channels": []})
    assert "six metres" in (await other.completed("runs", question))["answer"]
    assert (await other.get("libraries/tides"))["sources"][0]["location"] is None
    assert await other.status("DELETE", "libraries/tides") == 403


async def test_a_member_may_search_the_web_so_often(open_api, as_holder, site, stack, clock):
    searxng = await stack.enter_async_context(Searxng(site))
    searxng.results = [result(site.url("/tarn"), "The Tarn lighthouse", "How tall it is")]
    member = await as_holder(await open_api(searxng=searxng), "ci")
    assert (await member.get("search", q=QUESTION))["results"][0]["url"] == site.url("/tarn")
    assert [await member.status("GET", "search") for _ in range(30)] == [422] * 29 + [429]
    clock.advance(seconds=61)
    assert await member.status("GET", "search") == 422


async def test_chat_hands_over_a_secret_only_where_it_need_not_be_stored(chat, open_api, connect, tmp_path):
    api = await open_api(chat)
    answer = await told(chat, "/footnotes token new my laptop")
    if chat.member.platform == "telegram":
        assert ("footnotes tokens issue" in answer.text, await api.listed("tokens")) == (True, [])
        return
    secret, token = re.search(r"fnt_\w+", answer.text)[0], re.search(r"\bt_\w+", answer.text)[0]
    member = await connect(api.gateway, secret)
    assert (await member.get("me"))["account"] == str(chat.member)
    assert secret.encode() not in stored_bytes(tmp_path)
    assert not any(secret in each.text for each in chat.posted)
    assert "my laptop" in (await told(chat, "/footnotes token")).text
    await told(chat, f"/footnotes token revoke {token}")
    assert await member.status("GET", "me") == 401


async def test_the_command_line_issues_lists_and_revokes(api, connect, tmp_path):
    def tokens(*arguments):
        return footnotes(tmp_path, environment(tmp_path), "tokens", *arguments)

    issued = await tokens("issue", "nightly", "--admin", "--label", "the nightly digest")
    program = await connect(api.gateway, issued.out.strip())
    assert (await program.get("me"))["role"] == "admin"
    [listed] = json.loads((await tokens("list", "--json")).out)["items"]
    assert (listed["id"] in issued.err, listed["label"]) == (True, "the nightly digest")
    assert (await tokens("revoke", listed["id"])).status == 0
    assert await program.status("GET", "me") == 401
