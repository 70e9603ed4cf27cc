import asyncio
from itertools import pairwise

import pytest

from adapters.message import Paragraph, Text
from adapters.outbound import Moved, Pace, Refused, RetryLater
from config.addresses import Account, Address
from config.phrases import verbatim
from notifications.outbox import Fallback, dispatch
from storage import destinations
from tests.notifications.office import NO_ENTRY, TIMED_OUT, PlainPlatform, Platform
from tests.support.waiting import eventually


@pytest.fixture
def db(either_db):
    return either_db


async def shown(office, text, **options):
    delivery = await office.post(text, **options)
    await office.drain(skipping=1)
    return delivery


def kinds(platform):
    return [kind for kind, *_ in platform.requests]


async def test_a_letter_not_yet_sent_goes_out_in_its_newest_form(office):
    delivery = await office.post("queued")
    await office.revise(delivery, "reading")
    await office.drain()
    assert (office.slack.texts(), kinds(office.slack)) == (["reading"], ["send"])


async def test_a_letter_that_waits_for_a_retry_goes_out_in_its_newest_form(office):
    office.slack.faults["C1"].append(RetryLater(verbatim("Busy."), after=600))
    delivery = await office.post("queued|with a tail")
    office.open()
    await eventually(lambda: office.slack.requests)
    await office.revise(delivery, "reading")
    await office.drain(skipping=600)
    assert (office.slack.texts(), kinds(office.slack)) == (["reading"], ["send", "send"])


async def test_one_edit_is_in_flight_and_only_the_newest_follows_it(office):
    delivery = await shown(office, "queued")
    office.slack.faults["C1"].append(slow := asyncio.Event())
    await office.revise(delivery, "searching")
    await eventually(lambda: "edit" in kinds(office.slack))
    for stage in ("reading", "writing", "done"):
        await office.revise(delivery, stage)
    assert kinds(office.slack) == ["send", "edit"]
    slow.set()
    await office.drain()
    assert (office.slack.texts(), kinds(office.slack)) == (["done"], ["send", "edit", "edit"])


async def test_an_edit_yields_to_a_result_and_lands_after_a_restart(make_office, monkeypatch):
    monkeypatch.setattr(dispatch, "GRACE_SECONDS", 0)
    before = make_office()
    delivery = await shown(before, "queued")
    before.slack.faults["C1"].append(asyncio.Event())
    await before.revise(delivery, "done")
    await eventually(lambda: "edit" in kinds(before.slack))
    await before.close()
    after = make_office(before.slack)
    await shown(after, "answer")
    assert (after.slack.texts(), kinds(after.slack)[2:]) == (["done", "answer"], ["send", "edit"])


async def test_a_deleted_message_is_posted_anew_and_later_letters_go_under_the_new_one(make_office):
    office = make_office()
    delivery = await shown(office, "queued")
    deleted = office.slack.posted.pop()
    for stage in ("reading", "done"):
        await office.revise(delivery, stage)
        await office.drain()
    await shown(office, "answer", under=delivery)
    assert [(each.text, each.target.thread) for each in office.slack.posted] == [
        ("done", None),
        ("answer", "2"),
    ]
    assert office.slack.posted[0].key != deleted.key


async def test_a_message_in_a_chat_that_moved_is_posted_anew_there(office):
    delivery = await shown(office, "queued", to=Address("telegram", "-1"))
    office.telegram.faults["-1"].append(Moved(Address("telegram", "-1002")))
    await office.revise(delivery, "done")
    await office.drain()
    assert office.telegram.texts("-1002") == ["done"]


async def test_once_a_chat_is_known_to_have_moved_its_old_ids_are_neither_edited_nor_replied_to(office, db):
    old, new = Address("telegram", "-1"), Address("telegram", "-1002")
    root = await shown(office, "queued", to=old, thread="77")
    await db.write(destinations.move, old, new)
    await office.post("answer", old, under=root)
    await office.revise(root, "done")
    await office.drain()
    assert [(each.text, each.target.thread) for each in office.telegram.posted[1:]] == [
        ("answer", None),
        ("done", None),
    ]
    assert [request[:2] for request in office.telegram.requests[1:]] == [("send", "-1002")] * 2


async def test_a_direct_chat_keeps_its_threads_under_either_name(office, db):
    chat = Address("slack", "D1")
    await db.write(destinations.ensure_direct, Account("slack", "U1"), chat)
    root = await shown(office, "queued", to=chat, thread="77")
    await office.revise(root, "done")
    await office.drain()
    assert [(each.text, each.target.thread) for each in office.slack.posted] == [("done", "77")]


async def test_a_revision_may_need_more_parts_or_fewer(office):
    delivery = await shown(office, "a")
    for text, expected in (("b|c|d", ["b", "c", "d"]), ("e", ["e", "…", "…"]), ("e|f", ["e", "f", "…"])):
        await office.revise(delivery, text)
        await office.drain()
        assert office.slack.texts() == expected


async def test_an_edit_that_is_put_off_is_tried_again_and_a_refused_one_is_not(office):
    delivery = await shown(office, "queued")
    office.slack.faults["C1"] += [
        RetryLater(verbatim("Busy.")),
        None,
        Refused("content", verbatim("Filtered.")),
    ]
    for stage in ("reading", "done"):
        await office.revise(delivery, stage)
        await office.drain(skipping=1)
    receipt = await office.receipt(delivery)
    assert (office.slack.texts(), receipt.state) == (["reading"], "delivered")
    assert "Filtered." in str(receipt.detail)


async def test_nothing_is_sent_for_a_revision_that_cannot_or_need_not_be_shown(make_office, clock):
    office = make_office(PlainPlatform("telegram", clock))
    office.slack.faults["C2"].append(TIMED_OUT)
    for to, revised in (("telegram:1", "done"), ("slack:C1", "queued"), ("slack:C2", "done")):
        await office.revise(await shown(office, "queued", to=Address.parse(to)), revised)
    await office.drain()
    assert kinds(office.slack) + kinds(office.telegram) == ["send"] * 3


async def test_revisions_follow_a_letter_to_its_fallback(office):
    office.slack.faults["C1"].append(NO_ENTRY)
    fallback = Fallback(Address("slack", "@U1"), Paragraph((Text("Instead:"),)))
    await office.revise(await shown(office, "queued", fallback=fallback), "done")
    await office.drain()
    assert office.slack.texts() == [f"Instead:\n{NO_ENTRY.why}\ndone"]


def gaps(requests):
    return [later - earlier for (*_, earlier), (*_, later) in pairwise(requests)]


async def test_a_chat_and_a_group_are_sent_to_no_faster_than_the_platform_allows(make_office, clock):
    office = make_office(Platform("telegram", clock, Pace(in_chat=10, in_group=20)))
    await office.post("a|b|c|d|e", Address("telegram", "-1"))
    await office.db.write(destinations.ensure_direct, Account("telegram", "7"), Address("telegram", "7"))
    await office.post("a|b", Address("telegram", "7"))
    await office.post("c", Address("telegram", "@7"))
    await office.drain(skipping=3)
    group = [each for each in office.telegram.requests if each[1] == "-1"]
    direct = [each for each in office.telegram.requests if each[1] != "-1"]
    assert (len(group), len(direct)) == (5, 3)
    assert min(gaps(group) + gaps(direct)) >= 10
    assert min(gaps(group[::3]) + gaps(group[1::3])) >= 60


async def test_the_platform_wide_pace_holds_across_chats_and_edits_take_turns(make_office, clock):
    office = make_office(Platform("slack", clock, Pace(overall=10, between_edits=50)))
    deliveries = [await office.post("queued", Address("slack", f"C{n}")) for n in range(3)]
    await office.drain(skipping=5)
    for delivery in deliveries:
        await office.revise(delivery, "reading")

    async def busiest_revises_again():
        await office.revise(deliveries[0], f"at {clock.monotonic()}")
        return office.slack.texts()[1:] == ["reading", "reading"]

    await eventually(busiest_revises_again, tick=lambda: office.skip(seconds=5))
    assert min(gaps(office.slack.requests)) > 9
    assert min(gaps([each for each in office.slack.requests if each[0] == "edit"])) > 49
