import asyncio

import pytest
from sqlalchemy.exc import OperationalError

from adapters.message import File, Paragraph, Text
from adapters.outbound import Moved, Refused, RetryLater
from config.addresses import Address
from config.errors import Invalid
from config.phrases import verbatim
from notifications import receipts
from notifications.outbox import Fallback, dispatch, run_behind
from notifications.outbox.sends import Sends
from storage.database import StorageFailed
from storage.runs.tables import runs
from tests.notifications.office import CHANNEL, NO_ENTRY, TIMED_OUT, PlainPlatform, SearchablePlatform, Stored
from tests.support.runs import running_run
from tests.support.waiting import eventually

BUSY = RetryLater(verbatim("The platform is busy."))
REPORT = File("report.html", "text/html", b"all of it")
DIRECT = Address("slack", "@U1")
TO_THE_ASKER = Fallback(DIRECT, Paragraph((Text("Sent to you instead."),)))


@pytest.fixture
def db(either_db):
    return either_db


async def test_parts_and_files_arrive_in_order_and_a_delivered_part_is_not_sent_again(make_office):
    office = make_office()
    office.slack.faults["C1"] += [None, BUSY]
    first = await office.post("one|two|three", files=(REPORT,))
    await office.post("later")
    await office.drain(skipping=1)

    assert office.slack.texts() == ["one", "two", "three", "report.html: all of it", "later"]
    receipt = await office.receipt(first)
    assert (receipt.state, receipt.detail, receipt.message_ids) == ("delivered", None, ("1", "2", "3", "4"))
    assert [(part.attempts, part.is_file) for part in receipt.parts] == [(1, 0), (2, 0), (1, 0), (1, 1)]
    keys = {each.key for each in office.slack.posted}
    assert len(keys) == 5
    assert all(key.isascii() and len(key) <= 25 for key in keys)


async def test_a_file_is_skipped_where_nothing_can_be_uploaded(make_office, clock):
    office = make_office(PlainPlatform("terminal", clock))
    delivery = await office.post("answer", Address("terminal"), files=(REPORT,))
    await office.drain()
    receipt = await office.receipt(delivery)
    assert (office.terminal.texts(), receipt.state, len(receipt.parts)) == (["answer"], "delivered", 1)


async def test_a_hanging_or_failing_destination_delays_no_other(office):
    office.slack.faults["C1"].append(hang := asyncio.Event())
    office.slack.faults["C2"].append(RetryLater(BUSY.why, after=3600))
    for chat in ("C1", "C2", "C3"):
        await office.post(chat, Address("slack", chat))
    office.open()
    assert await eventually(office.slack.texts) == ["C3"]
    hang.set()


async def test_the_wait_that_a_platform_names_is_kept(office):
    office.slack.faults["C1"].append(RetryLater(BUSY.why, after=600))
    await office.post("answer")
    await office.drain(skipping=100)
    (*_, first), (*_, second) = office.slack.requests
    assert second - first >= 600


async def test_a_clock_that_is_put_back_holds_up_nothing(office):
    await office.post("answer")
    office.skip(hours=-1)
    await office.drain()
    assert office.slack.texts() == ["answer"]


async def test_text_that_is_not_valid_unicode_blocks_nothing(office):
    await office.post("half a pair \ud83d, and a \x00")
    await office.post("later")
    await office.drain()
    assert len(office.slack.texts()) == 2


async def test_a_platform_is_settled_once_nothing_waits_for_it_whatever_waits_for_another(office):
    office.slack.faults["C1"].append(RetryLater(BUSY.why, after=3600))
    await office.post("waits")
    await office.post("one|two", Address("telegram", "1"))
    office.open()
    slack = asyncio.create_task(office.outbox.settled("slack"))
    await office.outbox.settled("telegram")
    assert (office.telegram.texts(), slack.done()) == (["one", "two"], False)
    await eventually(slack.done, tick=lambda: office.skip(hours=1))
    assert office.slack.texts() == ["waits"]


async def test_a_day_of_retries_ends_in_a_refusal_that_keeps_the_last_answer(office):
    office.slack.faults["C1"] += [BUSY] * 1000
    delivery = await office.post("answer")
    await office.drain(skipping=3 * 3600)
    receipt = await office.receipt(delivery)
    assert receipt.state == "refused"
    assert (receipt.settled_at - receipt.created_at).days >= 1
    assert "24 hours" in str(receipt.detail)
    assert "The platform is busy." in str(receipt.detail)


@pytest.mark.parametrize(("to", "mend"), [("discord:1", "DISCORD_BOT_TOKEN"), ("terminal", "footnotes chat")])
async def test_a_platform_that_is_off_refuses_and_names_the_mend(office, to, mend):
    delivery = await office.post("answer", Address.parse(to))
    await office.drain()
    receipt = await office.receipt(delivery)
    assert receipt.state == "refused"
    assert mend in str(receipt.detail)


async def test_a_moved_chat_is_followed_without_its_old_thread(make_office):
    office = make_office()
    old, new = Address("telegram", "-1"), Address("telegram", "-1002")
    office.telegram.faults["-1"].append(Moved(new))
    first = await office.post("one", old, thread="77")
    await office.post("two", old)
    await office.drain(skipping=1)
    assert office.telegram.texts("-1002") == ["one", "two"]
    assert office.telegram.posted[0].target.thread is None
    assert (await office.receipt(first)).to == new


async def test_a_refused_letter_goes_to_its_fallback_with_the_reason_in_front(make_office):
    office = make_office()
    office.slack.faults["C1"].append(NO_ENTRY)
    await office.post("answer|more", files=(REPORT,), fallback=TO_THE_ASKER)
    await office.drain()
    preface = "Sent to you instead.\nThe bot is not in the channel. Invite it."
    assert office.slack.texts("@U1") == [f"{preface}\nanswer", "more", "report.html: all of it"]
    assert [(each.to, each.state) for each in await office.receipts()] == [
        (CHANNEL, "refused"),
        (DIRECT, "delivered"),
    ]
    assert [chat for _, chat, _ in office.slack.requests].count("C1") == 1


async def test_when_only_the_file_is_refused_only_the_file_falls_back(office):
    office.slack.faults["C1"] += [None, NO_ENTRY]
    await office.post("answer", files=(REPORT,), fallback=TO_THE_ASKER)
    await office.drain()
    assert office.slack.texts("@U1") == [f"Sent to you instead.\n{NO_ENTRY.why}", "report.html: all of it"]


async def test_a_part_refused_for_its_content_does_not_take_the_others_with_it(office):
    office.slack.faults["C1"] += [None, Refused("content", verbatim("A filter stopped it."))]
    delivery = await office.post("one|two|three")
    await office.drain()
    receipt = await office.receipt(delivery)
    assert office.slack.texts() == ["one", "three"]
    assert (receipt.state, str(receipt.detail)) == ("refused", "A filter stopped it.")
    assert [part.state for part in receipt.parts] == ["delivered", "refused", "delivered"]


async def test_a_message_that_cannot_be_rendered_is_refused_and_blocks_nothing(office):
    render = office.slack.render
    office.slack.render = lambda message: 1 / 0 if "bad" in repr(message) else render(message)
    await office.post("bad")
    await office.post("good")
    await office.drain()
    assert [each.state for each in await office.receipts()] == ["refused", "delivered"]


@pytest.mark.parametrize("fault", [TIMED_OUT, Stored(TIMED_OUT), RuntimeError("a bug")])
async def test_an_uncertain_part_is_never_sent_again_and_holds_up_nothing(office, fault):
    office.slack.faults["C1"].append(fault)
    await office.post("one|two")
    await office.post("later")
    await office.drain()
    office.skip(days=2)
    await office.drain()
    assert len(office.slack.requests) == 3
    assert office.slack.texts()[-2:] == ["two", "later"]
    assert [each.state for each in await office.receipts()] == ["uncertain", "delivered"]


async def killed_in_mid_send(office, monkeypatch):
    monkeypatch.setattr(dispatch, "GRACE_SECONDS", 0)
    office.slack.faults["C1"].append(Stored(asyncio.Event()))
    delivery = await office.post("question")
    office.open()
    await eventually(office.slack.texts)
    await office.close()
    return delivery


async def test_an_attempt_found_unanswered_after_a_crash_is_uncertain(make_office, monkeypatch):
    before = make_office()
    root = await killed_in_mid_send(before, monkeypatch)
    after = make_office(before.slack)
    await after.post("answer", under=root)
    await after.drain()
    assert [(each.text, each.target.thread) for each in after.slack.posted] == [
        ("question", None),
        ("answer", None),
    ]
    assert (await after.receipt(root)).state == "uncertain"


async def test_a_gateway_that_wakes_after_its_successor_began_sends_nothing_twice(make_office):
    frozen, thawed, leads = make_office(), asyncio.Event(), [True]
    frozen.outbox._courier.fence = lambda _: leads.pop() if leads else False
    frozen.slack.faults["C1"].append(thawed)
    first = await frozen.post("question")
    frozen.open()
    await eventually(lambda: frozen.slack.requests)
    successor = make_office(frozen.slack)
    await successor.drain()
    await successor.close()
    assert (await successor.receipt(first)).state == "uncertain"

    second = await successor.post("answer")
    thawed.set()
    await eventually(lambda: _is_delivered(frozen, first))
    await frozen.outbox._courier._send(second, frozen.outbox._lines["slack"])

    assert frozen.slack.texts() == ["question"]
    assert (await frozen.receipt(second)).state == "requested"


async def _is_delivered(office, delivery):
    return (await office.receipt(delivery)).state == "delivered"


async def test_a_late_word_to_try_again_does_not_reopen_what_a_successor_has_closed(make_office):
    frozen, successor = make_office(), make_office()
    delivery = await frozen.post("question")
    sends = Sends(frozen.slack, frozen.alerts)
    attempt = await frozen.db.write(sends.begin, delivery)
    await successor.drain()
    await successor.close()

    await frozen.db.write(sends.record, attempt.part, BUSY)

    assert (await frozen.receipt(delivery)).state == "uncertain"


async def test_the_platform_is_asked_about_an_unanswered_attempt(make_office, clock, monkeypatch):
    slack = SearchablePlatform("slack", clock)
    root = await killed_in_mid_send(make_office(slack), monkeypatch)
    after = make_office(slack, access={"admins": ["telegram:1"]})
    await after.revise(root, "question, done")
    await after.post("answer", under=root)
    await after.drain()
    assert [(each.text, each.target.thread) for each in slack.posted] == [
        ("question, done", None),
        ("answer", "1"),
    ]
    assert [(each.state, each.message_ids) for each in await after.receipts()] == [
        ("delivered", ("1",)),
        ("delivered", ("2",)),
    ]


async def test_a_miss_proves_nothing_so_the_platform_is_asked_again_before_people_are(make_office, clock):
    office = make_office(SearchablePlatform("slack", clock), access={"admins": ["telegram:1"]})
    office.slack.faults["C1"].append(TIMED_OUT)
    delivery = await office.post("answer")
    office.open()
    [told] = await eventually(office.telegram.texts, tick=lambda: office.skip(seconds=10))
    assert f"Delivery {delivery} is uncertain" in told
    assert [kind for kind, *_ in office.slack.requests] == ["send", "look", "look", "look"]


async def test_a_send_under_way_at_shutdown_is_recorded_and_no_other_begins(office):
    office.slack.faults["C1"].append(Stored(answer := asyncio.Event()))
    await office.post("one")
    await office.post("two")
    office.open()
    await eventually(office.slack.texts)
    closing = asyncio.create_task(office.close())
    await asyncio.sleep(0.05)
    answer.set()
    await closing
    assert [(each.state, each.attempts) for each in await office.receipts()] == [
        ("delivered", 1),
        ("requested", 0),
    ]


async def test_an_answer_is_kept_until_a_failing_database_takes_it(office, db, monkeypatch):
    office.slack.faults["C1"].append(Stored(answer := asyncio.Event()))
    await office.post("one|two")
    office.open()
    await eventually(office.slack.texts)
    failures = []

    async def fail(work, *_):
        failures.append(work.__name__)
        raise StorageFailed(OperationalError("", None, Exception("disk full")))

    with monkeypatch.context() as broken:
        broken.setattr(db, "write", fail)
        broken.setattr(db, "read", fail)
        answer.set()
        await eventually(lambda: len(set(failures)) == 2, tick=lambda: office.skip(seconds=1))
    await office.drain(skipping=1)
    assert office.slack.texts() == ["one", "two"]
    assert [each.state for each in await office.receipts()] == ["delivered"]


async def test_a_run_deleted_in_mid_send_takes_its_unsent_messages_with_it(make_office):
    office = make_office()
    run = await running_run(office.db)
    office.slack.faults["C1"].append(Stored(answer := asyncio.Event()))
    await office.post("one|two", run_id=run.id, files=(REPORT,))
    await office.post("other")
    office.open()
    await eventually(office.slack.texts)
    await office.db.write(lambda tx: tx.execute(runs.delete()))
    answer.set()
    await office.drain()
    assert office.slack.texts() == ["one", "other"]


async def test_a_letter_goes_under_an_earlier_one_or_in_the_thread_that_it_was_in(office):
    root = await office.post("root|tail")
    child = await office.post("child", under=root)
    await office.post("grandchild", under=child)
    await office.post("sibling", under=await office.post("reply", thread="77"))
    await office.drain()
    assert [each.target.thread for each in office.slack.posted] == [None, None, "1", "1", "77", "77"]


async def test_a_reply_leads_to_the_run_behind_our_message_in_that_chat_alone(make_office):
    office = make_office()
    first, second = await running_run(office.db), await running_run(office.db)
    for run, to in ((first, CHANNEL), (second, CHANNEL), (second, DIRECT)):
        await office.post("answer", to, run_id=run.id)
        await office.drain()

    async def behind(address, *ids):
        return await office.db.read(run_behind, Address.stored(address), ids)

    assert await behind("slack:C1", "theirs", "2", "1") == second.id
    assert await behind("slack:C1", "1", "2") == first.id
    assert await behind("slack:D1", "3") == await behind("slack:@U1", "3") == second.id
    assert (
        await behind("slack:C2", "1") is await behind("telegram:C1", "1") is await behind("slack:C1") is None
    )


async def test_receipts_come_in_pages_newest_first(make_office):
    office = make_office()
    run = await running_run(office.db)
    posted = [await office.post("answer", run_id=run.id) for _ in range(4)]
    await office.post("about no run")
    first, cursor = await office.db.read(receipts.page, run=run.id, state="Requested", limit=2)
    second, end = await office.db.read(receipts.page, run=run.id, before=cursor, limit=2)
    assert ([each.id for each in first + second], end) == (posted[::-1], None)
    assert await office.receipts(state="delivered") == []


@pytest.mark.parametrize(
    ("filters", "mend"),
    [({"state": "deliverd"}, "`delivered`"), ({"before": "x"}, "`next`"), ({"before": "9" * 30}, "`next`")],
)
async def test_a_wrong_filter_of_receipts_names_the_mend(office, filters, mend):
    with pytest.raises(Invalid, match=mend):
        await office.receipts(**filters)
