"""What Slack's payloads become."""

import pytest

from adapters.inbound import Attachment, Command, Said
from adapters.slack.fields import Fields
from adapters.slack.markup import as_typed
from adapters.slack.payloads import read_command, read_form, read_message, read_press

MENTION = {"type": "app_mention", "user": "U1", "channel": "C1", "ts": "2.0", "text": "<@U0BOT> Why?"}
DIRECT = {"type": "message", "channel": "D1", "channel_type": "im"}
PRESS = {
    "user": {"id": "U1"},
    "team": {"id": "T1"},
    "channel": {"id": "C1"},
    "container": {"message_ts": "2.0"},
    "actions": [{"action_id": "button-0", "block_id": "b", "value": "cancel", "action_ts": "3.0"}],
}


def message(envelope=(), bot="U0BOT", **fields):
    body = {"team_id": "T1", "event_id": "Ev1", "event": MENTION | fields, **dict(envelope)}
    return read_message(Fields(body), bot, ["research"])


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("a &lt;b&gt; &amp;amp; c", "a <b> &amp; c"),
        ("<https://a.example/?x=1&amp;y=2>", "https://a.example/?x=1&y=2"),
        ("site:<http://sqlite.org|sqlite.org>", "site:sqlite.org"),
        ("<https://a.example/p|https://a.example/p>", "https://a.example/p"),
        ("<https://a.example/long/path/x|a.example/long/…/x>", "https://a.example/long/path/x"),
        ("read <https://a.example/p|this page>", "read this page (https://a.example/p)"),
        ("<mailto:a@b.example|a@b.example> <tel:123>", "a@b.example 123"),
        ("<@U2> <@U2|member> <#C1|general> <#C1|>", "@U2 @member #general #C1"),
        ("<!here> <!subteam^S1|@ops> <!date^1^{date}|1 May>", "@here @ops 1 May"),
        ("std::vector<int> or <!DOCTYPE html>, a<b & c>d", "std::vector<int> or <!DOCTYPE html>, a<b & c>d"),
        ("&lt;@U2&gt;", "<@U2>"),
    ],
)
def test_markup_is_undone_once(sent, typed):
    assert as_typed(sent) == typed


@pytest.mark.parametrize(
    ("text", "content"),
    [
        ("<@U0BOT>: Why?", Said("Why?")),
        ("<@U0BOT|footnotes>\u00a0Why?", Said("Why?")),
        ("Tell <@U0BOT> and <@U2> why", Said("Tell and @U2 why")),
        ("<@U0BOT>", Said("")),
        ("<@U0BOT> /Research deep Why?\nAnd how?", Command("research", "deep Why?\nAnd how?")),
        ("<@U0BOT> /etc holds what?", Said("/etc holds what?")),
    ],
)
def test_the_mention_of_the_bot_is_left_out_and_a_command_may_follow_it(text, content):
    assert message(text=text).content == content


def test_a_mention_is_read_before_slack_has_said_who_the_bot_is():
    assert message(bot=None).content == Said("Why?")
    named = message({"authorizations": [{"user_id": "U0BOT"}]}, bot=None, text="<@U2> ask <@U0BOT>")
    assert named.content == Said("@U2 ask")


@pytest.mark.parametrize(
    "fields",
    [
        {"bot_id": "B2"},
        {"edited": {"ts": "3.0"}},
        {"type": "message", "channel_type": "channel"},
        {"type": "app_home_opened", "channel": "D1"},
        {"channel": "D1"},
        DIRECT | {"user": "U0BOT"},
        DIRECT | {"user": "USLACKBOT"},
        *(DIRECT | {"subtype": subtype} for subtype in ("message_changed", "message_deleted", "bot_message")),
    ],
    ids=str,
)
def test_bots_edits_other_talk_and_the_second_copy_of_a_direct_mention_are_ignored(fields):
    assert message(**fields) is None


@pytest.mark.parametrize(
    ("fields", "thread", "replies_to"),
    [
        ({}, "2.0", ()),
        ({"thread_ts": "2.0"}, "2.0", ()),
        ({"thread_ts": "1.0"}, "1.0", ("1.0",)),
        ({"thread_ts": "1.0", "subtype": "thread_broadcast"}, "1.0", ("1.0",)),
        (DIRECT, None, ()),
        (DIRECT | {"thread_ts": "1.0"}, "1.0", ("1.0",)),
    ],
)
def test_an_answer_belongs_under_the_root_of_the_thread(fields, thread, replies_to):
    arrival = message(**fields)
    assert (arrival.thread, arrival.content.replies_to) == (thread, replies_to)


@pytest.mark.parametrize(
    ("container", "thread", "shown_in"),
    [({}, "2.0", None), ({"thread_ts": "1.0"}, "1.0", "1.0"), ({"is_ephemeral": True}, None, None)],
)
def test_a_press_belongs_to_the_thread_of_its_message(container, thread, shown_in):
    arrival = read_press(Fields(PRESS | {"container": PRESS["container"] | container}))
    assert (arrival.thread, arrival.shown_in_thread) == (thread, shown_in)


@pytest.mark.parametrize(
    ("shared", "fields", "groups"),
    [
        (False, {}, ("slack:T1",)),
        (True, {"team": "T1"}, ("slack:T1",)),
        (True, {"team": "T2"}, ("slack:T2",)),
        (True, {"team": "T1", "user_team": "T2"}, ("slack:T2",)),
        (True, {}, ()),
    ],
)
def test_an_author_from_another_workspace_does_not_pass_for_ours(shared, fields, groups):
    assert message({"is_ext_shared_channel": shared}, **fields).sender.groups == groups


def test_a_presser_from_another_workspace_does_not_pass_for_ours():
    assert read_press(Fields(PRESS)).sender.groups == ("slack:T1",)
    guest = read_press(Fields(PRESS | {"user": {"id": "U9", "team_id": "T2", "username": "guest"}})).sender
    assert (guest.name, guest.groups) == ("guest", ("slack:T2",))


def test_a_sender_is_named_as_well_as_the_payload_allows():
    assert message().sender.name == "U1"
    assert message(user_profile={"display_name": "", "real_name": "Member"}).sender.name == "Member"


def test_a_file_from_a_shared_channel_is_known_by_its_id_alone():
    arrival = message(files=[{"id": "F1", "file_access": "check_file_info"}])
    assert arrival.attachments == (Attachment("F1", None, None, "F1"),)


@pytest.mark.parametrize("odd", [None, 7, "text", [], [None], {"id": 7}], ids=repr)
def test_a_payload_of_an_odd_shape_is_ignored(odd):
    body = Fields(dict.fromkeys(["user", "user_id", "channel", "event", "actions", "view", "team"], odd))
    assert [read_command(body), read_press(body), read_form(body), read_message(body, None, [])] == [None] * 4
