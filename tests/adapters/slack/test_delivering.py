"""Posts, edits and files: what each of Slack's answers comes to, and how a doubt is settled."""

import json
from dataclasses import replace

import pytest
from aiohttp import web

from adapters.inbound import Attachment
from adapters.message import Bullets, Button, File, Link, Mention, Message, Paragraph, Text
from adapters.outbound import Delivered, Part, Refused, RetryLater, Target, Uncertain
from adapters.port import DownloadFailed
from adapters.slack import SlackAdapter
from adapters.slack.api import WebApi
from config.secrets import Secrets
from config.settings import Settings
from tests.adapters.rig import running, send, words
from tests.fakes.platform import Fault
from tests.fakes.slack import error

PAGE = "https://sqlite.example/wal.html?a=1&b=2"
REPORT = File("report.html", "text/html", b"<p>A report</p>")
OUTCOMES = {
    RetryLater: "ratelimited rate_limited request_timeout org_login_required team_added_to_org",
    "destination": "channel_not_found not_in_channel is_archived restricted_action ekm_access_denied"
    " restricted_action_thread_locked messages_tab_disabled",
    "credentials": "invalid_auth not_authed token_revoked token_expired account_inactive missing_scope",
    "content": "invalid_blocks msg_blocks_too_long no_text metadata_too_large",
    "gone": "message_not_found cant_update_message edit_window_closed",
    Uncertain: "fatal_error internal_error service_unavailable never_heard_of",
}


@pytest.mark.parametrize("outcome", OUTCOMES)
async def test_each_error_has_its_outcome_and_its_words(slack, sender, outcome):
    for code in OUTCOMES[outcome].split():
        slack.fail("create", lambda code=code: error(code))
        result = await send(sender, words("An alert"), slack.public)
        assert (result.cause if isinstance(result, Refused) else type(result)) == outcome, code
        assert not any(result.why.render(language).startswith("slack.") for language in ("en", "ar"))


@pytest.mark.parametrize("body", ["{", "[1]", "null", '{"ok": true}', '{"ok": false}', '{"error": 7}'])
async def test_an_answer_that_makes_no_sense_is_uncertain(slack, sender, body):
    slack.fail("create", lambda: web.Response(text=body, content_type="application/json"))
    assert isinstance(await send(sender, words("An alert"), slack.public), Uncertain)


@pytest.mark.parametrize("wait", ["", "soon", "-1", "nan", "inf"])
async def test_a_rate_limit_without_a_usable_wait_gets_one(slack, sender, wait):
    slack.fail("create", lambda: web.Response(status=429, headers={"Retry-After": wait}))
    assert (await send(sender, words("An alert"), slack.public)).after == 5


async def test_a_channel_without_the_bot_says_how_to_invite_it(slack, sender):
    assert "`/invite @footnotes`" in str((await send(sender, words("An alert"), slack.not_joined)).why)


async def test_the_proxy_for_https_is_used_and_its_refusal_posts_nothing(
    slack, clock, bystander, monkeypatch
):
    monkeypatch.setenv("HTTPS_PROXY", bystander.url)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    settings = Settings(slack={"api_url": f"https://127.0.0.1:{slack.port}/api/"})
    adapter = SlackAdapter(settings, Secrets.read(slack.environment()), clock)
    result = await send(adapter, words("An alert"), slack.public)
    await adapter.stop()
    assert (type(result), [each.method for each in bystander.requests]) == (RetryLater, ["CONNECT"])


async def test_the_fallback_text_carries_the_whole_part_with_its_links(slack, sender):
    spans = (Mention(slack.member, "member"), Text(" <!here> & "), Link("[1]>", PAGE))
    await send(sender, Message((Paragraph(spans), Bullets(((Text("one"),), (Text("two"),))))), slack.public)
    assert slack.messages()[0].native["text"] == (
        "<@U0MEMBER> &lt;!here&gt; &amp; <https://sqlite.example/wal.html?a=1&amp;b=2|[1]&gt;>\n• one\n• two"
    )


async def test_many_blocks_many_buttons_and_a_huge_address_all_fit(slack, sender):
    huge = f"{PAGE}&c={'x' * 3200}"
    blocks = (*(Paragraph((Text(f"p{number}"),)) for number in range(100)), Paragraph((Link("[1]", huge),)))
    for part in sender.render(Message(blocks, (Button("Same", "same"),) * 30)):
        assert isinstance(await sender.send(part, Target(slack.public), "key"), Delivered)
    shown = " ".join(each.text for each in slack.messages())
    assert shown.split() == [*(f"p{number}" for number in range(100)), "[1]", huge]
    assert len(slack.messages()[-1].buttons) == 30


async def test_an_edit_keeps_an_address_as_text_because_a_link_could_unfurl(slack, sender):
    sent = await send(sender, words("Searching"), slack.public)
    [part] = sender.render(Message((Bullets(((Link("the page", PAGE),),)),)))
    await sender.edit(sent, part)
    [seen] = slack.messages()
    assert (seen.text, seen.links, seen.previews) == (f"the page ({PAGE})", (), ())


@pytest.mark.parametrize(
    "body",
    [{"text": "x" * 4001, "blocks": []}, {"text": "x", "blocks": [{"type": "rich_text", "elements": []}]}],
    ids=["too long", "bad blocks"],
)
async def test_an_edit_that_breaks_slacks_rules_is_refused_for_its_content(slack, sender, body):
    sent = await send(sender, words("Searching"), slack.public)
    assert (await sender.edit(sent, Part(body))).cause == "content"
    assert (slack.messages()[0].text, len(slack.violations)) == ("Searching", 1)
    slack.violations.clear()


@pytest.mark.parametrize("in_thread", [False, True])
async def test_a_post_stored_before_a_fatal_error_is_found_on_a_later_page(slack, sender, clock, in_thread):
    since, slack.page_size = clock.now(), 2
    thread = (await send(sender, words("A root"), slack.direct)).message_id if in_thread else None
    for number in range(7):
        slack.fails_after_storing = number == 3
        result = await send(sender, words(f"Alert {number}"), slack.direct, thread=thread, key=f"key{number}")
        assert isinstance(result, Uncertain if number == 3 else Delivered)
    found = await sender.find_sent(Target(slack.direct, thread), "key3", since)
    assert (found.chat, slack.find(found.message_id).text) == ("D0MEMBER", "Alert 3")
    assert slack.attempts["conversations.replies" if in_thread else "conversations.history"] > 1


async def test_a_channel_is_read_back_only_with_the_optional_scope(slack, sender, clock):
    since, sent = clock.now(), await send(sender, words("An alert"), slack.public, key="key")
    assert await sender.find_sent(Target(slack.public), "key", since) is None
    assert sender.health().outbound.state == "up"
    slack.allow_reading_back()
    assert await sender.find_sent(Target(slack.public), "key", since) == sent


async def test_another_app_that_copies_our_metadata_proves_nothing(slack, sender, clock):
    since = clock.now()
    await send(sender, words("An alert"), slack.direct, key="key")
    slack.messages()[0].native["user"] = "U0OTHERAPP"
    assert await sender.find_sent(Target(slack.direct), "key", since) is None


@pytest.mark.parametrize("fault", [Fault.STORE_THEN_DROP, Fault.SERVER_ERROR, Fault.LONG_RATE_LIMIT])
@pytest.mark.parametrize("step", ["conversations.open", "files.getUploadURLExternal", "upload bytes"])
async def test_an_upload_that_fails_before_its_last_step_can_simply_be_repeated(slack, sender, step, fault):
    slack.fail(step, fault)
    assert isinstance(await sender.upload(REPORT, Target(slack.direct), "key"), RetryLater)
    assert (slack.attempts[step], slack.messages()) == (1, [])
    assert isinstance(await sender.upload(REPORT, Target(slack.direct), "key"), Delivered)
    assert [file.content for each in slack.messages(slack.direct) for file in each.files] == [REPORT.content]


async def test_a_file_that_slack_will_never_take_is_refused(slack, sender):
    slack.fail("files.getUploadURLExternal", lambda: error("file_uploads_disabled"))
    assert (await sender.upload(REPORT, Target(slack.public), "key")).cause == "destination"
    assert (await sender.upload(replace(REPORT, content=b""), Target(slack.public), "key")).cause == "content"


async def test_an_uncertain_upload_is_settled_after_a_restart(slack, clock, recorder):
    since, target = clock.now(), Target(slack.public)
    async with running(slack, clock, recorder) as adapter:
        for key, fault in ("arrived", Fault.STORE_THEN_DROP), ("lost", Fault.DROP):
            slack.fail("upload", fault)
            assert isinstance(await adapter.upload(REPORT, target, key), Uncertain)
    async with running(slack, clock, recorder) as adapter:
        assert (await adapter.find_sent(target, "arrived", since)).message_id == slack.messages()[0].id
        assert await adapter.find_sent(target, "lost", since) is None


async def test_only_the_latest_uploads_are_remembered(slack, listening, recorder):
    recorder.values["slack.uploads"] = json.dumps({f"old{number}": "F0" for number in range(100)})
    await listening.upload(REPORT, Target(slack.public), "new")
    assert list(json.loads(recorder.values["slack.uploads"])) == [*(f"old{n}" for n in range(1, 100)), "new"]


async def test_a_file_known_by_its_id_alone_is_looked_up(slack, sender):
    assert await sender.download(Attachment("F", None, None, slack.keep_file(REPORT)), 100) == REPORT.content
    with pytest.raises(DownloadFailed, match="file_not_found"):
        await sender.download(Attachment("F", None, None, "F0GONE"), 100)


async def test_a_sign_in_page_is_never_taken_for_the_file(slack, sender):
    url = slack.describe_file(slack.keep_file(REPORT))["url_private"]
    slack.scopes.remove("files:read")
    with pytest.raises(DownloadFailed, match="doctor"):
        await sender.download(Attachment("report.html", None, None, url), 100)


async def test_the_token_does_not_follow_a_file_to_another_server(sender, bystander):
    with pytest.raises(DownloadFailed, match="not stored in Slack"):
        await sender.download(Attachment("notes", None, None, bystander.url), 100)
    assert bystander.requests == []


@pytest.mark.parametrize(
    ("url", "trusted"),
    [
        ("https://files.slack.com/files-pri/T1-F1/a.pdf", True),
        ("https://api.example/files/a.pdf", True),
        ("http://files.slack.com/a", False),
        ("https://files.slack.com:8443/a", False),
        ("https://files.slack.com.other.example/a", False),
        ("https://notslack.com/a", False),
        ("https://files.slack.com@other.example/a", False),
        ("https://name:word@files.slack.com/a", False),
        ("https://[", False),
        ("", False),
    ],
)
def test_only_slack_and_the_configured_server_are_trusted(url, trusted):
    assert WebApi("https://api.example/api/", Secrets(), timeout=1).is_slack(url) is trusted
